//! Hiding the duplicates among a project's records, and showing them again.

use crate::event::Event;
use crate::project::Change;
use crate::refused::require;
use crate::{Origin, Project, Source};
use anyhow::Result;
use rarefind_formats::Records;
use std::collections::BTreeMap;
use std::ops::Range;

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
            let labels = change.store.select(&change.state.import()?.schema, &rows)?.labels();
            if let Some(label) = labels[0] {
                change.log_prior(row, label)?;
            }
            // The group may have had its label from this record alone.
            let prior = change.state.decided(shown).find(|it| it.decision.origin == Origin::Prior);
            let prior =
                prior.map(|it| it.decision.id).filter(|_| labels[1..].iter().all(Option::is_none));
            prior.into_iter().try_for_each(|decision| change.log(Event::Undo { decision }))?;
            if labels[0].is_none() || prior.is_some() { change.log(Event::Recount) } else { Ok(()) }
        })
    }
}

/// Adds to `groups` the records of each file that repeats an earlier one cell for cell. Two equal
/// rows of a table may be two cases, but a whole file twice is a slip.
fn with_repeated_files<'a>(
    groups: &[Option<u32>],
    records: &Records,
    files: impl Iterator<Item = &'a Source>,
) -> Vec<Option<u32>> {
    let (mut groups, mut earlier, mut start) = (groups.to_vec(), Vec::<Range<usize>>::new(), 0);
    // Equal cells say nothing of the vectors beside them.
    for file in files.filter(|_| records.vectors().is_none()) {
        let rows = start..start + file.rows;
        let is_same = |old: &&Range<usize>| {
            let mut pairs = Range::clone(old).zip(rows.clone());
            old.len() == rows.len() && pairs.all(|(a, b)| records.row(a).eq(records.row(b)))
        };
        start = rows.end;
        match earlier.iter().find(is_same) {
            Some(old) => {
                for (old, new) in old.clone().zip(rows) {
                    groups[new] = groups[new].or(groups[old]).or(Some(old as u32));
                }
            }
            None => earlier.push(rows),
        }
    }
    groups
}

impl Change<'_> {
    /// Hides the duplicates among the rows from `first_new` on, and says how many it left apart
    /// because of their labels.
    pub(crate) fn hide_duplicates(
        &mut self,
        groups: &[Option<u32>],
        records: &Records,
        first_new: u32,
        labels: &[Option<bool>],
    ) -> Result<usize> {
        let groups = with_repeated_files(groups, records, self.state.sources.iter());
        let mut members: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (row, best) in (0..).zip(groups) {
            best.iter().for_each(|&best| members.entry(best).or_insert(vec![best]).push(row));
        }
        let mut kept_apart = 0;
        for group in members.values() {
            kept_apart += self.group(group, first_new, labels)?;
        }
        Ok(kept_apart)
    }

    /// Hides the new rows of a group, whose best comes first, and says how many it left apart.
    fn group(&mut self, group: &[u32], first_new: u32, labels: &[Option<bool>]) -> Result<usize> {
        let (best, old) = (group[0], group.iter().find(|&&row| row < first_new));
        let old = old.map(|&row| self.state.shown(row)).transpose()?;
        // An old record gives way to a better one only if nobody has seen it.
        let is_unseen =
            |row: u32| self.state.is_untaken(row) && self.state.remarks(row).next().is_none();
        let displaced = old.filter(|&old| best >= first_new && is_unseen(old));
        let shown = old.filter(|_| displaced.is_none()).unwrap_or(best);
        let mut hidden: Vec<u32> =
            displaced.iter().flat_map(|&old| self.state.duplicates_of(old).chain([old])).collect();

        let mut label = match shown < first_new {
            true => self.state.rows[shown as usize].standing.label(),
            false => labels[shown as usize],
        };
        let mut apart = 0;
        for &row in group.iter().filter(|&&row| row >= first_new && row != shown) {
            match labels[row as usize] {
                Some(own) if *label.get_or_insert(own) != own => apart += 1,
                _ => hidden.push(row),
            }
        }
        hidden
            .into_iter()
            .try_for_each(|row| self.log(Event::Duplicate { row, of: Some(shown) }))?;
        Ok(apart)
    }
}
