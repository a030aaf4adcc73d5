//! Which columns tell one publication from another.

use crate::cell::{is_blank, is_missing};
use crate::publications::{Given, Publications};
use crate::{Column, ColumnKind, LeftOut, Records, Role, Schema, names};
use std::collections::HashSet;

impl Schema {
    /// Whether the records are publications, whose title and abstract are what there is to read,
    /// rather than the rows of a table that happens to have a title.
    pub fn lists_publications(&self) -> bool {
        let is_bibliographic = |column: &Column| column.left_out == Some(LeftOut::Bibliographic);
        self.has_column_of_publications()
            || self.with_role(Role::Title).is_some()
                && self.columns.iter().any(is_bibliographic)
                && !self.columns.iter().any(is_own_value)
    }

    /// Tickets, posts and commits have titles, authors and years too, but none of these.
    fn has_column_of_publications(&self) -> bool {
        [Role::Abstract, Role::Doi, Role::Journal].iter().any(|&it| self.with_role(it).is_some())
    }
}

/// Whether a column says something of the record itself, beyond its citation and where it was found.
fn is_own_value(column: &Column) -> bool {
    const PROVENANCE: &[&str] = &["database", "db", "file", "origin", "search", "source"];
    column.learnt
        && column.role.is_none()
        && !names::words(&column.name).split(' ').any(|word| PROVENANCE.contains(&word))
}

/// The cells of some records, by what they are to a publication.
pub(super) struct Columns<'a> {
    records: &'a Records,
    roles: Vec<(Role, usize)>,
    /// Where a paper in proceedings may have its venue, if not under the journal.
    book_title: Option<usize>,
    /// The columns without a role in which two copies of one work would agree.
    others: Vec<usize>,
}

impl<'a> Columns<'a> {
    /// There are none if the records cannot be publications.
    pub fn new(records: &'a Records) -> Option<Self> {
        let schema = records.schema();
        let has = |role| schema.with_role(role).is_some();
        let is_certain = schema.has_column_of_publications();
        if !(has(Role::Doi) || has(Role::Title) && (is_certain || has(Role::Authors))) {
            return None;
        }
        let headings: Vec<String> =
            schema.columns.iter().map(|it| names::words(&it.name)).collect();
        let mut roles: Vec<(Role, usize)> = (schema.columns.iter().zip(0..))
            .filter_map(|(column, place)| Some((column.role?, place)))
            .collect();
        // The schema of a project in format 1 has no roles for these.
        let by_heading = Publications::new(&headings, Given::default()).roles;
        for role in [Role::Journal, Role::Volume, Role::Issue, Role::Pages, Role::LastPage] {
            if let Some(place) = by_heading.iter().position(|&it| it == Some(role))
                && !has(role)
            {
                roles.push((role, place));
            }
        }
        let is_other = |&place: &usize| {
            let column = &schema.columns[place];
            let names_row = !is_certain && column.kind == ColumnKind::Identifier;
            (names_row || is_own_value(column)) && roles.iter().all(|&(_, other)| other != place)
        };
        let others = (0..headings.len()).filter(is_other).collect();
        roles.retain(|&(role, place)| role != Role::Issue || !numbers_records(records, place));
        let book_title = headings.iter().position(|it| it == "booktitle" || it == "book title");
        Some(Self { records, roles, book_title, others })
    }

    /// The cell that has a role, trimmed. It is empty if it says that there is no value.
    pub fn cell(&self, row: usize, role: Role) -> &'a str {
        let in_column =
            |place| Some(self.records.cell(row, place).trim()).filter(|it| !is_missing(it));
        let own = self.roles.iter().find(|it| it.0 == role).and_then(|it| in_column(it.1));
        own.or_else(|| in_column(self.book_title.filter(|_| role == Role::Journal)?)).unwrap_or("")
    }

    /// Whether two rows have different values in a column that is no part of a citation.
    pub fn others_differ(&self, rows: [usize; 2]) -> bool {
        self.others.iter().any(|&place| {
            let [a, b] = rows.map(|row| self.records.cell(row, place).trim());
            a != b && !is_blank(a) && !is_blank(b)
        })
    }
}

/// A reference manager's "number" is either the issue or its own number for the record. Issues
/// repeat, so among a hundred or more values, next to no repeats mean the latter.
fn numbers_records(records: &Records, place: usize) -> bool {
    let cells = (0..records.len()).map(|row| records.cell(row, place)).filter(|it| !is_blank(it));
    let cells: Vec<&str> = cells.collect();
    let distinct: HashSet<&str> = cells.iter().copied().collect();
    cells.len() >= 100 && distinct.len() * 10 >= cells.len() * 9
}
