//! Records with the labels that stand in for the expert.

use anyhow::{Result, ensure};
use rarefind_core::{Labels, Table, Target};

/// A labelled data set, in memory.
#[derive(Clone, Debug)]
pub struct Data {
    /// The pool's records, then the test records, then the description if there is one.
    pub(crate) table: Table,
    /// A label for each record of the pool and each test record.
    pub(crate) labels: Labels,
    /// The number of the pool's records.
    pub(crate) pool_rows: usize,
}

impl Data {
    /// Pairs each record with its label. A record with none is never asked about or counted.
    pub fn new(table: Table, labels: impl Into<Labels>) -> Result<Self> {
        let (rows, labels) = (table.rows, labels.into());
        ensure!(labels.rows() == rows, "there are {} labels for {rows} records", labels.rows());
        Ok(Self { table, labels, pool_rows: rows })
    }

    /// Keeps the last `rows` records out of the pool, to measure the model on.
    pub fn with_test_rows(self, rows: usize) -> Result<Self> {
        ensure!(rows < self.labels.rows(), "the test records leave no pool");
        Ok(Self { pool_rows: self.labels.rows() - rows, ..self })
    }

    /// Starts each run as if a record with these words were known to be positive.
    pub fn with_description(self, words: &str) -> Result<Self> {
        ensure!(self.description_row().is_none(), "the data already has a description");
        ensure!(
            self.target() == Target::Binary,
            "a description stands for a positive, and so needs two classes"
        );
        Ok(Self { table: self.table.with_description(words)?, ..self })
    }

    /// Adds sentence embeddings of the text. Any description must have been added before.
    pub fn with_embedding(self, model: &str) -> Result<Self> {
        Ok(Self { table: self.table.with_embedding(model)?, ..self })
    }

    /// Asks about each group of duplicates once, as the record that the others are duplicates of.
    /// A group is positive if any of its records is.
    pub fn with_groups(mut self, duplicate_of: &[Option<u32>]) -> Self {
        for (row, &first) in duplicate_of.iter().enumerate().take(self.pool_rows) {
            let Some(first) = first.filter(|&first| (first as usize) < self.pool_rows) else {
                continue;
            };
            self.labels.merge(row, first as usize);
        }
        self
    }

    /// The records.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// What its labels are.
    pub fn target(&self) -> Target {
        self.labels.target()
    }

    pub(crate) fn description_row(&self) -> Option<u32> {
        (self.table.rows > self.labels.rows()).then_some(self.labels.rows() as u32)
    }
}
