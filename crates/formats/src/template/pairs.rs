//! Where each index of a LIBSVM line, or column of a sparse array, lies in a table.

use crate::Sheet;
use crate::cell::is_blank;
use crate::limits;
use crate::pairs::{Pairs, exact_values};
use crate::precision::narrow;
use anyhow::{Context, Result, ensure};
use rarefind_core::{Matrix, Numbers, Row, SparseBuilder, Strings};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PairColumns {
    /// The index of the first column: 0 or 1.
    first_index: usize,
    width: usize,
    /// What is subtracted from some columns, ascending.
    offsets: Vec<(usize, f64)>,
    /// The columns that are kept, ascending, if the empty ones were dropped.
    used: Option<Vec<usize>>,
}

impl PairColumns {
    /// `numbers` is what [`used_columns`](crate::used_columns) left of `width` columns.
    pub fn new(
        first_index: usize,
        width: usize,
        offsets: Vec<(usize, f64)>,
        numbers: &Numbers,
    ) -> Self {
        let places = numbers.names.iter().filter_map(|name| Sheet::place_of_unnamed(name));
        let used = (numbers.matrix.columns() < width).then(|| places.collect());
        Self { first_index, width, offsets, used }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.first_index <= 1
            && self.width < u32::MAX as usize
            && self.offsets.len() <= limits::COLUMNS
            && self.offsets.is_sorted_by(|a, b| a.0 < b.0)
            && self.offsets.last().is_none_or(|last| last.0 < self.width)
            && self.used.iter().all(|used| used.is_sorted_by(|a, b| a < b))
    }

    /// An index that no earlier record had says nothing to a model, and is dropped.
    pub(super) fn of_cells(&self, cells: &Strings) -> Result<Matrix> {
        let indices: Vec<usize> = self.offsets.iter().map(|it| self.first_index + it.0).collect();
        let mut builder = SparseBuilder::default();
        for (row, cell) in cells.iter().enumerate() {
            let cell = if is_blank(cell) { "" } else { cell };
            let mut pairs = Pairs::default();
            pairs.push_row(cell).with_context(|| format!("record {row}"))?;
            let (given, values) = pairs.row(0);
            let exact = if indices.is_empty() { Vec::new() } else { exact_values(cell, &indices) };
            self.push(Row::Sparse(given, values), self.first_index, &exact, &mut builder);
        }
        self.finish(builder)
    }

    pub(super) fn of_array(
        &self,
        array: &Matrix,
        exact: impl Fn(usize, usize) -> f64,
    ) -> Result<Matrix> {
        // A LIBSVM file ends with the last column that it uses.
        let (given, width) = (array.columns(), self.width);
        ensure!(given >= width, "the array has {given} columns, and the model {width}");
        let mut builder = SparseBuilder::default();
        for row in 0..array.rows() {
            let exact: Vec<f64> = self.offsets.iter().map(|it| exact(row, it.0)).collect();
            self.push(array.row(row as u32), 0, &exact, &mut builder);
        }
        self.finish(builder)
    }

    /// `exact` has the row's value in each column that has an offset.
    fn push(&self, row: Row, first_index: usize, exact: &[f64], builder: &mut SparseBuilder) {
        let shifted = self.offsets.iter().zip(exact);
        let mut cells: Vec<(usize, f32)> =
            shifted.map(|(&(column, offset), value)| (column, narrow(value - offset))).collect();
        row.for_each(|index, value| cells.extend(index.checked_sub(first_index).zip(Some(value))));
        cells.sort_by_key(|cell| cell.0);
        cells.dedup_by_key(|cell| cell.0);
        for (column, value) in cells {
            let place = match &self.used {
                Some(used) => used.binary_search(&column).ok(),
                None => (column < self.width).then_some(column),
            };
            if let Some(place) = place {
                builder.push(place as u32, value);
            }
        }
        builder.end_row();
    }

    fn finish(&self, builder: SparseBuilder) -> Result<Matrix> {
        builder.finish(self.used.as_ref().map_or(self.width, Vec::len))
    }
}
