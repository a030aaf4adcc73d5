//! A project's duplicates: those that come in with its files, and what a person says of them.

mod incoming;
mod settle;

use crate::event::Event;
use crate::refused::require;
use crate::state::State;
use crate::target::given_labels;
use crate::{Origin, Project};
use anyhow::Result;
use std::collections::BTreeSet;

impl Project {
    /// Shows a record that was wrongly taken for a duplicate as one of its own.
    pub fn separate(&mut self, reviewer: &str, row: u32) -> Result<()> {
        self.meet(reviewer)?;
        self.change(None, None, |change| {
            let shown = change.state.shown(row)?;
            require!(shown != row, "row {row} is not a duplicate");
            change.log(Event::Duplicate { row, of: None })?;
            let rows: Vec<u32> =
                [row, shown].into_iter().chain(change.state.duplicates_of(shown)).collect();
            let labels = given_labels(&change.store.select(&change.state.import()?.schema, &rows)?);
            if let Some(label) = labels[0] {
                change.log_prior(row, label)?;
            }
            // The group may have had its label from this record alone.
            let prior = change.state.decided(shown).find(|it| it.decision.origin == Origin::Prior);
            let prior =
                prior.map(|it| it.decision.id).filter(|_| labels[1..].iter().all(Option::is_none));
            prior.into_iter().try_for_each(|decision| change.log(Event::Undo { decision }))?;
            for (row, is_unseen) in [(row, labels[0].is_none()), (shown, prior.is_some())] {
                if is_unseen {
                    change.admit(row..row + 1)?;
                }
            }
            Ok(())
        })
    }
}

/// Two rows, the lower first.
fn pair(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl State {
    /// The pairs of shown rows whose groups a person has told apart.
    fn parted_groups(&self) -> BTreeSet<[u32; 2]> {
        let shown = |row: u32| self.rows[row as usize].duplicate_of.unwrap_or(row);
        let groups = self.parted.iter().map(|&[a, b]| pair(shown(a), shown(b)));
        groups.filter(|[a, b]| a != b).collect()
    }
}
