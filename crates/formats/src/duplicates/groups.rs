//! Joins pairs into groups, without letting a record that lacks a field bridge two that differ in it.

use super::candidates::Pair;
use super::comparison::Comparison;
use super::verdict::Verdict;
use super::work::Work;
use crate::Role;
use std::collections::HashMap;

/// Disjoint sets of rows.
pub(super) struct Groups<'a> {
    works: &'a [Work<'a>],
    parents: Vec<usize>,
    /// For each root that has members, a few that between them have every field that any has.
    /// Comparing these alone keeps the time of a join constant.
    witnesses: HashMap<usize, Vec<usize>>,
}

impl<'a> Groups<'a> {
    pub fn new(works: &'a [Work]) -> Self {
        Self { works, parents: (0..works.len()).collect(), witnesses: HashMap::new() }
    }

    pub fn root(&mut self, mut row: usize) -> usize {
        while self.parents[row] != row {
            self.parents[row] = self.parents[self.parents[row]];
            row = self.parents[row];
        }
        row
    }

    /// Joins the groups of a pair that is one work, unless other members of them are not.
    pub fn join_if_one_work(&mut self, pair: &Pair) {
        let [a, b] = pair.rows.map(|row| self.root(row));
        if a == b || pair.verdict > Verdict::Consistent {
            return;
        }
        let [ours, theirs] =
            [a, b].map(|root| self.witnesses.get(&root).cloned().unwrap_or(vec![root]));
        let rules_out = |a: usize, b: usize| {
            [a.min(b), a.max(b)] != pair.rows
                && Comparison::new(&self.works[a], &self.works[b]).rules_out(pair.verdict)
        };
        if !ours.iter().any(|&a| theirs.iter().any(|&b| rules_out(a, b))) {
            self.parents[b] = a;
            self.witnesses.remove(&b);
            self.witnesses.insert(a, self.witnesses_among(&[ours, theirs].concat()));
        }
    }

    fn witnesses_among(&self, rows: &[usize]) -> Vec<usize> {
        let fields: [fn(&Work) -> bool; 8] = [
            |work| work.doi.is_some(),
            |work| work.year.is_some(),
            |work| work.volume.is_some(),
            |work| work.pages.is_some_and(|pages| !pages.start_at_one()),
            |work| work.authors().is_some(),
            |work| work.has_abstract(),
            |work| !work.cell(Role::Journal).is_empty(),
            |work| !work.cell(Role::Issue).is_empty(),
        ];
        let with_field =
            |has: &fn(&Work) -> bool| rows.iter().copied().find(|&row| has(&self.works[row]));
        let longest_title =
            rows.iter().copied().rev().max_by_key(|&row| self.works[row].title.letters.len());
        let mut witnesses: Vec<usize> =
            fields.iter().filter_map(with_field).chain(longest_title).collect();
        witnesses.sort_unstable();
        witnesses.dedup();
        witnesses
    }

    /// For each row, the one that is shown in its place: the group's first with an abstract, and
    /// with a title if there is one.
    pub fn duplicate_of(mut self) -> Vec<Option<u32>> {
        let works = self.works;
        let worth = |row: usize| (works[row].has_abstract(), !works[row].title.letters.is_empty());
        let mut shown: Vec<Option<usize>> = vec![None; works.len()];
        for row in 0..works.len() {
            let best = shown[self.root(row)].get_or_insert(row);
            if *best != row && worth(row) > worth(*best) {
                *best = row;
            }
        }
        let shown_for =
            |row| shown[self.root(row)].filter(|&best| best != row).map(|best| best as u32);
        (0..works.len()).map(shown_for).collect()
    }
}
