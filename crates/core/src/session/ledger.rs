//! Which rows are open, pending and answered.

use super::pending::Pending;
use crate::{Draws, Entry, Example, Order, Query, Target};
use anyhow::{Context, Result, ensure};

pub(super) struct Ledger {
    target: Target,
    candidates: Vec<u32>,
    open: Vec<bool>,
    open_count: usize,
    labelled: Vec<bool>,
    pending: Pending,
    history: Vec<Entry>,
    examples: Vec<Example>,
    answered_queries: usize,
    draws: Vec<bool>,
    orders: Vec<Order>,
    unseen: usize,
    other_positives: usize,
}

impl Ledger {
    pub(super) fn new(rows: usize, candidates: Option<Vec<u32>>, target: Target) -> Result<Self> {
        let mut candidates = candidates.unwrap_or_else(|| (0..rows as u32).collect());
        candidates.sort_unstable();
        candidates.dedup();
        let mut open = vec![false; rows];
        for &row in &candidates {
            *open.get_mut(row as usize).with_context(|| no_such_row(row, rows))? = true;
        }
        Ok(Self {
            target,
            open_count: candidates.len(),
            unseen: candidates.len(),
            candidates,
            open,
            labelled: vec![false; rows],
            pending: Pending::default(),
            history: Vec::new(),
            examples: Vec::new(),
            answered_queries: 0,
            draws: Vec::new(),
            orders: Vec::new(),
            other_positives: 0,
        })
    }

    /// Adds open candidates, up to so many rows.
    pub(super) fn grow(&mut self, rows: usize) {
        let added = self.open.len() as u32..rows as u32;
        self.open_count += added.len();
        self.unseen += added.len();
        self.candidates.extend(added);
        self.open.resize(rows, true);
        self.labelled.resize(rows, false);
    }

    pub(super) fn hold(&mut self, query: Query) -> Result<()> {
        let row = query.row;
        ensure!(self.open.get(row as usize) == Some(&true), "row {row} is not open to a query");
        self.close(row);
        self.pending.push(query);
        Ok(())
    }

    pub(super) fn withdraw(&mut self, row: u32) -> Result<()> {
        ensure!(self.pending.remove(row), "row {row} is not pending");
        self.open[row as usize] = true;
        self.open_count += 1;
        Ok(())
    }

    /// `order` is that of the entry's query, if it has one.
    pub(super) fn record(&mut self, entry: Entry, order: Option<Order>) -> Result<()> {
        let row = entry.row;
        let labelled = self.labelled.get(row as usize);
        let labelled = *labelled.with_context(|| no_such_row(row, self.open.len()))?;
        ensure!(!labelled, "row {row} already has a label");
        let example = self.target.example(row, entry.answer)?;
        if !self.open[row as usize] {
            self.pending.remove(row);
        }
        self.close(row);
        self.answered_queries += usize::from(entry.query.is_some());
        self.history.push(entry);
        let Some(example) = example else { return Ok(()) };
        self.labelled[row as usize] = true;
        self.examples.push(example);
        if self.candidates.binary_search(&row).is_ok() {
            self.unseen -= 1;
            match order {
                Some(order) => {
                    self.draws.push(example.positive);
                    self.orders.push(order);
                }
                None => self.other_positives += usize::from(example.positive),
            }
        }
        Ok(())
    }

    fn close(&mut self, row: u32) {
        self.open_count -= usize::from(std::mem::take(&mut self.open[row as usize]));
    }

    /// Completes the newest entry.
    pub(super) fn note_reward(&mut self, reward: f64) {
        if let Some(newest) = self.history.last_mut() {
            newest.reward = Some(reward);
        }
    }

    pub(super) fn asked(&self) -> usize {
        self.answered_queries + self.pending().len()
    }

    pub(super) fn draws(&self) -> Draws<'_> {
        let draws = Draws::new(&self.draws, &self.orders, self.unseen);
        Draws { other_positives: self.other_positives, ..draws }
    }

    pub(super) fn candidates(&self) -> &[u32] {
        &self.candidates
    }

    pub(super) fn open(&self) -> &[bool] {
        &self.open
    }

    pub(super) fn open_count(&self) -> usize {
        self.open_count
    }

    pub(super) fn pending(&self) -> &[Query] {
        self.pending.as_slice()
    }

    /// The pending query of a row. An open row has none, and costs no search.
    pub(super) fn query(&self, row: u32) -> Option<Query> {
        self.open.get(row as usize).filter(|&&open| !open)?;
        self.pending().iter().find(|query| query.row == row).copied()
    }

    pub(super) fn is_labelled(&self, row: u32) -> bool {
        self.labelled.get(row as usize) == Some(&true)
    }

    pub(super) fn history(&self) -> &[Entry] {
        &self.history
    }

    pub(super) fn examples(&self) -> &[Example] {
        &self.examples
    }
}

pub(super) fn no_such_row(row: u32, rows: usize) -> String {
    format!("there is no row {row}: the pool has {rows} rows, counted from 0")
}
