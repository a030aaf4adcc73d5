//! Says what will not be learnt from, where the user may have expected otherwise.

use super::Records;
use crate::cell::{Classes, class_key, listed};
use crate::{ColumnKind, ReadOptions, names};
use std::collections::BTreeSet;

impl Records {
    pub(super) fn note_identifiers(&mut self, options: &ReadOptions) {
        // Nobody expects a database's accession numbers, or an array's row numbers, to be learnt.
        if self.schema.only_vectors || self.schema.with_role(crate::Role::Abstract).is_some() {
            return;
        }
        let guessed = self.columns().iter().filter(|column| {
            column.kind == ColumnKind::Identifier
                && column.role.is_none()
                && !is_chosen(&column.name, options)
        });
        let names: Vec<&str> = guessed.map(|column| column.name.as_str()).collect();
        let what = match names.len() {
            0 => return,
            1 => "is taken for an identifier, and is",
            _ => "are taken for identifiers, and are",
        };
        self.notes.push(format!("{} {what} not learnt from; --kind changes that", listed(&names)));
    }

    /// A project can do without labels, and so it is told why it has none, not refused.
    pub(super) fn note_unused_labels(&mut self) {
        if let Some(why) = self.why_unlabelled.as_ref().filter(|_| self.schema.label().is_some()) {
            self.notes.push(format!("no label is used: {why}"));
        }
    }

    /// The first values of a label column that is not used, as nothing says which is positive.
    /// [`ReadOptions::positive`] takes any of them.
    pub fn unused_labels(&self) -> Vec<String> {
        const MOST: usize = 100;
        let place = self.schema.label().filter(|_| self.schema.classes == Classes::Unknown);
        let mut values = BTreeSet::new();
        for value in place.iter().flat_map(|&place| self.cells[place].iter()).filter_map(class_key)
        {
            values.insert(value);
            if values.len() == MOST {
                break;
            }
        }
        values.into_iter().collect()
    }
}

/// Whether the user gave this column its kind.
pub(super) fn is_chosen(name: &str, options: &ReadOptions) -> bool {
    options.kinds.keys().any(|chosen| is_named(name, chosen))
}

/// Whether what the user typed names this column, in any letter case.
pub(super) fn is_named(name: &str, typed: &str) -> bool {
    let words = names::words(typed);
    name == typed || !words.is_empty() && names::words(name) == words
}
