//! From the columns of a table to rows of numbers.

use crate::{Matrix, Table, Transform};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Turns a table into a matrix with a row for each record and only finite values.
pub trait Features: Send + Sync {
    /// Builds the rows.
    ///
    /// Only the first `fitted_on` records may set ranges, vocabularies and other statistics. The
    /// rest are test records or new ones, and adding them must change no other row.
    fn build(&self, table: Table, fitted_on: usize) -> Result<View>;

    /// The key of each [`Meaning::Term`] that a record has, with the record's own words for it.
    fn terms(&self, _table: &Table, _row: usize) -> Result<Vec<(u64, String)>> {
        Ok(Vec::new())
    }

    /// A [`View::transform`] again, from what it [saved](Transform::save) under any settings.
    fn restore(&self, _saved: &[u8]) -> Result<Arc<dyn Transform>> {
        bail!("these features keep no fit")
    }
}

/// One way of seeing the records.
#[derive(Clone)]
pub struct View {
    /// A row for each record.
    pub matrix: Arc<Matrix>,
    /// What a column stands for, if a person could read it.
    pub meaning: Arc<dyn Fn(usize) -> Option<Meaning> + Send + Sync>,
    /// The rows added after the fit that have nothing in this view's part of the table, as a
    /// description has no numbers. Ascending.
    pub blank_rows: Arc<[u32]>,
    /// What gives later records their rows. Without it, a model cannot score them.
    pub transform: Option<Arc<dyn Transform>>,
}

/// What a column of a view stands for. Only a record can say what it is called there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Meaning {
    /// The numeric column with this name, at this place in [`Table::numbers`].
    Number(String, usize),
    /// A level of the category with this name.
    Level(String),
    /// A word, a stem or a run of them, by its key in [`Features::terms`].
    Term(u64),
}

impl View {
    /// A view whose columns have these meanings.
    pub fn new(
        matrix: Arc<Matrix>,
        meaning: impl Fn(usize) -> Option<Meaning> + Send + Sync + 'static,
    ) -> Self {
        Self { matrix, meaning: Arc::new(meaning), blank_rows: Arc::default(), transform: None }
    }

    /// The same view, with the fit that made it.
    pub fn fitted_by(self, transform: impl Transform) -> Self {
        Self { transform: Some(Arc::new(transform)), ..self }
    }
}

impl From<Arc<Matrix>> for View {
    fn from(matrix: Arc<Matrix>) -> Self {
        Self::new(matrix, |_| None)
    }
}

impl From<Matrix> for View {
    fn from(matrix: Matrix) -> Self {
        Arc::new(matrix).into()
    }
}
