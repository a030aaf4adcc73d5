//! Makes a table of screened publications one that ASReview opens with the right titles and labels.
//!
//! ASReview goes by headings alone, in any letter case, and refuses a whole file for one that it
//! does not expect.

use super::{Cells, Export, Written};
use crate::{Column, ColumnKind, Records, Role};

/// In place of `duplicate_of`.
const DUPLICATE_OF: &str = "duplicate_of_row";

/// The headings that it takes for its own bookkeeping, or for the label in preference to `label`.
const RESERVED: &[&str] =
    &["included", "asreview_label", "duplicate_of", "group_id", "dataset_id", "dataset_row"];

/// The headings under which it finds each text.
const TEXTS: [(Role, &[&str]); 2] = [
    (Role::Title, &["title", "primary_title"]),
    (Role::Abstract, &["abstract", "notes_abstract", "abstract note"]),
];

/// Whether the records are publications, or a list of titles and nothing else to learn from.
pub(super) fn can_screen(records: &Records) -> bool {
    let is_title = |column: &Column| column.role == Some(Role::Title);
    let columns = records.columns().iter();
    records.schema().lists_publications()
        || columns.clone().any(is_title) && columns.filter(|it| it.learnt).all(is_title)
}

impl Export<'_> {
    /// Changes nothing unless this is a project's export.
    pub(super) fn suit_asreview(&mut self) {
        let Some(duplicates) = self.added("duplicate_of") else { return };
        self.set_aside(DUPLICATE_OF, |_| true);
        self.columns[duplicates].name = DUPLICATE_OF.to_owned();
        for name in RESERVED {
            self.set_aside(name, |_| true);
        }
        let rows = self.rows;
        self.set_aside("year", |column| {
            let is_whole = |cell: &str| cell.is_empty() || cell.trim().parse::<i32>().is_ok();
            !(0..rows).all(|at| is_whole(&column.cell(at)))
        });
        for (role, headings) in TEXTS {
            self.repeat_under_heading(role, headings);
        }
        // After a byte order mark, it misreads the first heading.
        if let Some(row) = self.added("row") {
            self.columns[..=row].rotate_right(1);
        }
    }

    fn added(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|it| matches!(it.cells, Cells::Extra(_)) && it.name == name)
    }

    /// Renames the columns of this name that would mislead it.
    fn set_aside(&mut self, name: &str, misleads: impl Fn(&Written) -> bool) {
        for place in 0..self.columns.len() {
            if is_named(&self.columns[place], name) && misleads(&self.columns[place]) {
                let mut renamed = self.columns[place].name.clone();
                while self.columns.iter().any(|column| is_named(column, &renamed)) {
                    renamed += "_input";
                }
                self.columns[place].name = renamed;
            }
        }
    }

    /// A column keeps the heading that it came with, so it is written again under the usual one.
    fn repeat_under_heading(&mut self, role: Role, headings: &[&str]) {
        let Some(place) = self.columns.iter().position(|it| it.role == Some(role)) else { return };
        self.set_aside(headings[0], |column| column.role != Some(role));
        let column = &self.columns[place];
        if let Cells::Own(cells, rows, spelling) = column.cells
            && !headings.iter().any(|heading| is_named(column, heading))
        {
            let copy = Written {
                name: headings[0].to_owned(),
                role: None,
                kind: ColumnKind::Text,
                is_label: false,
                stored_type: None,
                cells: Cells::Own(cells, rows, spelling),
            };
            self.columns.insert(place, copy);
        }
    }
}

fn is_named(column: &Written, name: &str) -> bool {
    column.name.trim().eq_ignore_ascii_case(name)
}
