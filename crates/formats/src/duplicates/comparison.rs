//! The fields of two records, side by side.

use super::author::Authorship;
use super::journal;
use super::locator::{Paging, issues_agree};
use super::title::{Likeness, Specificity};
use super::work::Work;
use crate::Role;
use serde::Serialize;
use std::fmt;

/// Abstracts and letters are shorter, and share their pages with others.
pub(super) const PAGES_OF_A_PAPER: u64 = 3;

/// Something in which two records differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Difference {
    /// Their titles, by more than spelling.
    Title,
    /// Their first authors.
    Authors,
    /// Their years.
    Year,
    /// Their journals.
    Journal,
    /// Their volumes.
    Volume,
    /// Their issues.
    Issue,
    /// Their pages.
    Pages,
    /// Their DOIs.
    Doi,
    /// Their abstracts.
    Abstract,
    /// A cell that is no part of a citation.
    OtherCells,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// How one field compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Agreement {
    Differs,
    /// One of the records lacks it.
    Unknown,
    Agrees,
}

impl Agreement {
    fn of<T: PartialEq>(a: Option<T>, b: Option<T>) -> Self {
        a.zip(b).map(|(a, b)| a == b).into()
    }

    pub fn agrees(self) -> bool {
        self == Self::Agrees
    }

    pub fn differs(self) -> bool {
        self == Self::Differs
    }
}

impl From<Option<bool>> for Agreement {
    fn from(agrees: Option<bool>) -> Self {
        agrees.map_or(Self::Unknown, |agrees| if agrees { Self::Agrees } else { Self::Differs })
    }
}

#[derive(Debug)]
pub(super) struct Comparison {
    pub title: Likeness,
    /// That of the vaguer title.
    pub specificity: Specificity,
    pub may_be_translated: bool,
    pub authors: Authorship,
    pub year: Agreement,
    pub years_apart: u16,
    pub journal: Agreement,
    pub volume: Agreement,
    pub issue: Agreement,
    pub pages: Paging,
    /// Whether the pages of either are counted from 1.
    pub starts_at_one: bool,
    /// How many pages each has, as far as is known, the fewer first.
    pub page_counts: [u64; 2],
    /// Whether either is from a meeting.
    pub is_from_meeting: bool,
    /// Whether one is a meeting's abstract and the other a paper.
    pub is_abstract_and_paper: bool,
    pub doi: Agreement,
    pub summary: Agreement,
    pub other_cells_differ: bool,
}

impl Comparison {
    pub fn new(a: &Work, b: &Work) -> Self {
        let cells = |role| Some([a.cell(role), b.cell(role)]).filter(|both| !both.contains(&""));
        let summaries =
            if a.has_abstract() && b.has_abstract() { a.summary().zip(b.summary()) } else { None };
        let is_abstract = |it: &Work| it.page_count() < PAGES_OF_A_PAPER && it.is_from_meeting();
        let is_paper = |it: &Work| it.page_count() >= PAGES_OF_A_PAPER;
        let mut page_counts = [a.page_count(), b.page_count()];
        page_counts.sort_unstable();
        Self {
            title: a.title.likeness(&b.title),
            specificity: a.title.specificity().min(b.title.specificity()),
            may_be_translated: a.title.may_be_translated() || b.title.may_be_translated(),
            authors: authorship(a, b),
            year: Agreement::of(a.year, b.year),
            years_apart: a.year.zip(b.year).map_or(0, |(a, b)| a.abs_diff(b)),
            journal: cells(Role::Journal).map(|[a, b]| journal::may_be_same(a, b)).into(),
            volume: Agreement::of(a.volume, b.volume),
            issue: cells(Role::Issue).and_then(|[a, b]| issues_agree(a, b)).into(),
            pages: a.pages.zip(b.pages).map_or(Paging::Unknown, |(a, b)| a.compare(b)),
            starts_at_one: [a, b].iter().any(|it| it.pages.is_some_and(|it| it.start_at_one())),
            page_counts,
            is_from_meeting: a.is_from_meeting() || b.is_from_meeting(),
            is_abstract_and_paper: is_paper(a) && is_abstract(b) || is_paper(b) && is_abstract(a),
            doi: Agreement::of(a.doi.as_ref(), b.doi.as_ref()),
            summary: summaries.and_then(|(a, b)| a.agree(b)).into(),
            other_cells_differ: a.differs_in_other_cells(b),
        }
    }

    pub fn differences(&self) -> Vec<Difference> {
        let fields = [
            (Difference::Title, !matches!(self.title, Likeness::Same | Likeness::Unknown)),
            (
                Difference::Authors,
                matches!(self.authors, Authorship::Different | Authorship::Overlapping),
            ),
            (Difference::Year, self.year.differs()),
            (Difference::Journal, self.journal.differs()),
            (Difference::Volume, self.volume.differs()),
            (Difference::Issue, self.issue.differs()),
            (Difference::Pages, matches!(self.pages, Paging::Different | Paging::Overlapping)),
            (Difference::Doi, self.doi.differs()),
            (Difference::Abstract, self.summary.differs()),
            (Difference::OtherCells, self.other_cells_differ),
        ];
        fields.into_iter().filter_map(|(field, differs)| differs.then_some(field)).collect()
    }

    /// How many fields agree.
    pub fn agreements(&self) -> usize {
        let fields = [self.year, self.journal, self.volume, self.issue, self.doi, self.summary];
        let others =
            [self.title == Likeness::Same, self.has_same_first_author(), self.starts_on_one_page()];
        fields.map(Agreement::agrees).iter().chain(&others).filter(|&&agrees| agrees).count()
    }

    pub fn has_same_first_author(&self) -> bool {
        self.authors == Authorship::SameFirst
    }

    pub fn starts_on_one_page(&self) -> bool {
        matches!(self.pages, Paging::SameStart | Paging::SameRange(_) | Paging::SameArticleNumber)
    }

    /// Whether they have pages, or a number, that no second work in the volume can have.
    pub fn is_one_article(&self) -> bool {
        self.shares_range_of(PAGES_OF_A_PAPER) || self.pages == Paging::SameArticleNumber
    }

    /// Whether both have one range of at least so many pages of the journal's own.
    pub fn shares_range_of(&self, least: u64) -> bool {
        matches!(self.pages, Paging::SameRange(length) if length >= least) && !self.starts_at_one
    }
}

pub(super) fn authorship(a: &Work, b: &Work) -> Authorship {
    a.authors().zip(b.authors()).map_or(Authorship::Unknown, |(a, b)| a.compare(b))
}
