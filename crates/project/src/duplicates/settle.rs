//! The pairs that may be duplicates, and a person's word on which records are one work.

use super::pair;
use crate::event::Event;
use crate::project::Change;
use crate::refused::require;
use crate::{Choice, Origin, Project, Remark};
use anyhow::Result;
use rarefind_formats::{DoubtfulPair, Duplicates, Role, find_duplicates, is_abstract};
use std::collections::BTreeSet;

impl Project {
    /// The pairs of shown records that may be one work, and that nobody has merged or told apart.
    ///
    /// They are worked out afresh, and so include what the rules would group but the project has
    /// not, such as two copies that came with different labels.
    pub fn doubtful_pairs(&mut self) -> Result<Vec<DoubtfulPair>> {
        self.catch_up()?;
        let records = self.records()?;
        let Duplicates { duplicate_of, doubtful } = find_duplicates(&records);
        let certain = (0..).zip(duplicate_of).filter_map(|(row, shown)| Some([row, shown?]));
        let parted = self.state.parted_groups();
        let mut pairs = BTreeSet::new();
        for [a, b] in doubtful.into_iter().map(|pair| pair.rows).chain(certain) {
            let rows = pair(self.state.shown(a)?, self.state.shown(b)?);
            if rows[0] != rows[1] && !parted.contains(&rows) {
                pairs.insert(rows);
            }
        }
        Ok(DoubtfulPair::compare(&records, pairs))
    }

    /// Makes one group of two records and their duplicates, and returns the row that is shown for it:
    /// the one with a decision, or else with an abstract, or else `row`.
    ///
    /// If both have one label, the decisions on the one that is hidden are taken back. Records that
    /// were decided on otherwise are refused. Notes and tags go to the record that is shown.
    pub fn merge(&mut self, reviewer: &str, row: u32, other: u32) -> Result<u32> {
        self.change(Some(reviewer), None, |change| {
            let [shown, hidden] = change.shown_and_hidden(row, other)?;
            let decisions: Vec<i64> =
                change.state.decided(hidden).map(|it| it.decision.id).collect();
            for decision in decisions.into_iter().rev() {
                change.log(Event::Undo { decision })?;
            }
            let offers: Vec<i64> = change.state.holders(hidden).map(|offer| offer.id).collect();
            for offer in offers {
                change.log(Event::Release { offer })?;
            }
            change.copy_remarks(hidden, shown)?;
            change.hide_group(hidden, shown)?;
            Ok(shown)
        })
    }

    /// Says that two records are different works, so that they are no longer a doubtful pair. If
    /// they are in one group, one of them leaves it.
    pub fn tell_apart(&mut self, reviewer: &str, row: u32, other: u32) -> Result<()> {
        require!(row != other, "a record cannot be told apart from itself");
        self.catch_up()?;
        let shown = self.state.shown(row)?;
        if shown == self.state.shown(other)? {
            return self.separate(reviewer, if row == shown { other } else { row });
        }
        self.change(Some(reviewer), None, |change| change.log(Event::Distinct { row, other }))
    }
}

impl Change<'_> {
    /// Which of two records' groups would be shown after a merge, and which hidden.
    fn shown_and_hidden(&self, row: u32, other: u32) -> Result<[u32; 2]> {
        let state = &*self.state;
        let rows = [state.shown(row)?, state.shown(other)?];
        require!(rows[0] != rows[1], "rows {row} and {other} are one record already");
        let has_opinion =
            rows.map(|row| state.decided(row).any(|it| it.decision.choice != Choice::Skip));
        let labels = rows.map(|row| state.rows[row as usize].standing.labelled());
        // The message is the same whatever a blind reviewer may not know.
        require!(
            has_opinion != [true; 2] || labels[0].is_some() && labels[0] == labels[1],
            "rows {row} and {other} are not decided alike; give both one label, then merge them"
        );
        let records = self.store.select(&state.import()?.schema, &rows)?;
        let worth = |at: usize| {
            let is_reviewed = state.decided(rows[at]).any(|it| it.decision.origin != Origin::Prior);
            (has_opinion[at], is_reviewed, is_abstract(records.field(at, Role::Abstract)))
        };
        Ok(if worth(1) > worth(0) { [rows[1], rows[0]] } else { rows })
    }

    /// Adds each reviewer's note and tags on one row to theirs on another.
    fn copy_remarks(&mut self, from: u32, row: u32) -> Result<()> {
        for remark in Vec::from_iter(self.state.remarks(from).cloned()) {
            let reviewer = remark.reviewer.clone();
            let mut joined = self.state.own_remark(row, &reviewer).cloned().unwrap_or_default();
            joined.absorb(remark, self.state.last);
            let Remark { note, tags, .. } = joined;
            // They stay their author's.
            let merger = std::mem::replace(&mut self.reviewer, reviewer);
            self.log(Event::Note { row, text: note })?;
            self.log(Event::Tags { row, tags })?;
            self.reviewer = merger;
        }
        Ok(())
    }
}
