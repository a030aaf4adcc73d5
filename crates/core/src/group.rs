//! Some rows that are to be compared with many others.

use crate::{Matrix, Row, Storage};
use rarefind_kernels::Panels;

/// With fewer rows, or fewer comparisons, a copy costs more than it saves.
const FEWEST: usize = 12;

/// Rows of a matrix, few enough to stay in the cache, laid out for many passes.
pub struct Group<'a> {
    matrix: &'a Matrix,
    rows: &'a [u32],
    panels: Option<Panels>,
}

impl<'a> Group<'a> {
    /// Prepares `rows` to be compared with about so many `others`.
    pub fn new(matrix: &'a Matrix, rows: &'a [u32], others: usize) -> Self {
        let pays = rows.len().min(others) >= FEWEST
            && (1..=Panels::MOST_COLUMNS).contains(&matrix.columns());
        let panels = match matrix.storage() {
            Storage::Dense(values) if pays => Some(Panels::new(values, matrix.columns(), rows)),
            _ => None,
        };
        Self { matrix, rows, panels }
    }

    /// The rows.
    pub fn rows(&self) -> &'a [u32] {
        self.rows
    }

    /// Exactly what [`Matrix::dots`] gives for these rows.
    pub fn dots(&self, weights: &[f32], out: &mut [f32]) {
        match &self.panels {
            Some(panels) => panels.dots(weights, out),
            None => self.matrix.dots(self.rows, weights, out),
        }
    }

    /// Exactly what [`Matrix::dots_with_row`] gives for these rows.
    pub fn dots_with_row(&self, other: u32, out: &mut [f32]) {
        match (&self.panels, self.matrix.row(other)) {
            (Some(panels), Row::Dense(other)) => panels.dots(other, out),
            _ => self.matrix.dots_with_row(self.rows, other, out),
        }
    }

    /// Exactly what [`Matrix::squared_distances`] gives for these rows.
    pub fn squared_distances(&self, other: u32, out: &mut [f32]) {
        match (&self.panels, self.matrix.row(other)) {
            (Some(panels), Row::Dense(other)) => panels.squared_distances(other, out),
            _ => self.matrix.squared_distances(self.rows, other, out),
        }
    }
}
