//! Hiding the duplicates among new records. The groups that a project has are never joined or split.

use crate::event::Event;
use crate::project::Change;
use crate::{Choice, Source};
use anyhow::Result;
use rarefind_formats::Records;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

/// The records of a project, some of which are new.
struct Incoming<'a> {
    records: &'a Records,
    first_new: u32,
    /// The label that each came with.
    labels: &'a [Option<Choice>],
    /// The shown rows that a person has told from another.
    parted: BTreeSet<u32>,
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
        labels: &[Option<Choice>],
    ) -> Result<usize> {
        let groups = with_repeated_files(groups, records, self.state.sources.iter());
        let mut members: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (row, best) in (0..).zip(groups) {
            if let Some(best) = best {
                members.entry(best).or_insert_with(|| vec![best]).push(row);
            }
        }
        let parted = self.state.parted_groups().into_iter().flatten().collect();
        let incoming = Incoming { records, first_new, labels, parted };
        let mut kept_apart = 0;
        for group in members.values() {
            kept_apart += self.hide_new_members(group, &incoming)?;
        }
        Ok(kept_apart)
    }

    /// Hides the new rows of a group, whose best comes first, and says how many it left apart.
    fn hide_new_members(&mut self, group: &[u32], incoming: &Incoming) -> Result<usize> {
        let (old, new): (Vec<u32>, Vec<u32>) =
            group.iter().partition(|&&row| row < incoming.first_new);
        let Some(&best) = new.first() else { return Ok(0) };
        let shown: BTreeSet<u32> =
            old.iter().map(|&row| self.state.shown(row)).collect::<Result<_>>()?;
        let Some(&first_shown) = shown.first() else {
            return self.hide_behind(best, &new, incoming);
        };
        if shown.len() > 1 && self.are_told_apart(&shown, incoming) {
            return self.hide_exact_copies(&old, &new, incoming);
        }
        let decided = shown.iter().find(|&&row| self.state.decided(row).next().is_some());
        let host = decided.copied().unwrap_or(first_shown);
        // An old record gives way to a better one only if nobody has seen it.
        let is_unseen = self.state.is_untaken(host) && self.state.remarks(host).next().is_none();
        if best == group[0] && is_unseen && old.contains(&host) {
            self.hide_group(host, best)?;
            return self.hide_behind(best, &new, incoming);
        }
        self.hide_behind(host, &new, incoming)
    }

    /// Whether someone has parted these rows, or decided on them differently.
    fn are_told_apart(&self, shown: &BTreeSet<u32>, incoming: &Incoming) -> bool {
        let mut labels =
            shown.iter().filter_map(|&row| self.state.rows[row as usize].standing.labelled());
        let first = labels.next();
        labels.any(|label| Some(label) != first)
            || shown.iter().filter(|row| incoming.parted.contains(row)).count() > 1
    }

    /// Where the rules take two works for one, they cannot say which of them a new record is. Only
    /// a copy with the very same cells is then hidden behind an old record.
    fn hide_exact_copies(
        &mut self,
        old: &[u32],
        new: &[u32],
        incoming: &Incoming,
    ) -> Result<usize> {
        let cells = |row: u32| Vec::from_iter(incoming.records.row(row as usize));
        let mut first_with: HashMap<Vec<&str>, u32> = HashMap::new();
        let mut kept_apart = 0;
        for &row in old.iter().chain(new) {
            let original = *first_with.entry(cells(row)).or_insert(row);
            if row >= incoming.first_new {
                kept_apart += self.hide_behind(self.state.shown(original)?, &[row], incoming)?;
            }
        }
        Ok(kept_apart)
    }

    /// Hides new rows behind `shown`, but for those whose label is not the group's, which it counts.
    fn hide_behind(&mut self, shown: u32, rows: &[u32], incoming: &Incoming) -> Result<usize> {
        // A lone opinion does not count: to keep a record apart for it would give it away.
        let mut label = self.state.rows[shown as usize].standing.labelled();
        if shown >= incoming.first_new {
            label = label.or(incoming.labels[shown as usize]);
        }
        let mut kept_apart = 0;
        for &row in rows.iter().filter(|&&row| row != shown) {
            match incoming.labels[row as usize] {
                Some(own) if *label.get_or_insert(own) != own => kept_apart += 1,
                _ => self.log(Event::Duplicate { row, of: Some(shown) })?,
            }
        }
        Ok(kept_apart)
    }

    /// Hides a shown row, and those that are hidden behind it, behind another.
    pub(super) fn hide_group(&mut self, hidden: u32, shown: u32) -> Result<()> {
        let rows: Vec<u32> = self.state.duplicates_of(hidden).chain([hidden]).collect();
        rows.into_iter().try_for_each(|row| self.log(Event::Duplicate { row, of: Some(shown) }))
    }
}
