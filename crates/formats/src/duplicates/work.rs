//! What identifies a publication, whichever database spelt it.

use super::author::Authors;
use super::columns::Columns;
use super::doi::bare_doi;
use super::locator::{self, Pages};
use super::summary::{WordPairs, is_abstract};
use super::title::Title;
use crate::Role;
use crate::read::tags::year_in;
use std::sync::OnceLock;

/// One record. What takes long to parse is left until it is needed, as most records match no other.
pub(super) struct Work<'a> {
    columns: &'a Columns<'a>,
    row: usize,
    pub title: Title<'a>,
    pub year: Option<u16>,
    pub doi: Option<String>,
    pub volume: Option<u64>,
    pub pages: Option<Pages>,
    authors: OnceLock<Option<Box<Authors>>>,
    summary: OnceLock<Option<Box<WordPairs>>>,
}

impl<'a> Work<'a> {
    pub fn new(columns: &'a Columns<'a>, row: usize) -> Self {
        let cell = |role| columns.cell(row, role);
        let year = year_in(cell(Role::Year)).and_then(|year| year.parse().ok());
        Self {
            columns,
            row,
            title: Title::new(cell(Role::Title)),
            year,
            doi: bare_doi(cell(Role::Doi)),
            volume: locator::volume(cell(Role::Volume), year),
            pages: Pages::new(cell(Role::Pages), cell(Role::LastPage)),
            authors: OnceLock::new(),
            summary: OnceLock::new(),
        }
    }

    pub fn cell(&self, role: Role) -> &'a str {
        self.columns.cell(self.row, role)
    }

    pub fn authors(&self) -> Option<&Authors> {
        self.authors.get_or_init(|| Authors::new(self.cell(Role::Authors)).map(Box::new)).as_deref()
    }

    pub fn surname(&self) -> Option<&str> {
        self.authors().map(Authors::surname)
    }

    pub fn has_abstract(&self) -> bool {
        is_abstract(self.cell(Role::Abstract))
    }

    pub fn summary(&self) -> Option<&WordPairs> {
        let pairs = || Box::new(WordPairs::new(self.cell(Role::Abstract)));
        self.summary.get_or_init(|| self.has_abstract().then(pairs)).as_deref()
    }

    /// Whether a database marks it as being from a meeting, or it is in a supplement.
    pub fn is_from_meeting(&self) -> bool {
        let has = |role, mark: &str| self.cell(role).to_ascii_lowercase().contains(mark);
        has(Role::Journal, "conference:")
            || has(Role::Title, "[abstract")
            || has(Role::Volume, "sup")
            || has(Role::Issue, "sup")
    }

    /// How many pages it has, as far as is known.
    pub fn page_count(&self) -> u64 {
        self.pages.map_or(0, Pages::count)
    }

    pub fn differs_in_other_cells(&self, other: &Self) -> bool {
        self.columns.others_differ([self.row, other.row])
    }
}
