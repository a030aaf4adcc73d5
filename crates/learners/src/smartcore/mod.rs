//! The learners that come from the smartcore crate.
//!
//! Its logistic regression and forests take only dense rows and have no warm start, so each fit
//! copies the labelled rows and starts afresh.

mod forests;
mod grove;
mod knn;
mod logistic;
#[cfg(test)]
mod tests;

use crate::constant::Constant;
use anyhow::Result;
use rarefind_core::{Example, Matrix, Model, Target, Training};
use smartcore::linalg::basic::matrix::DenseMatrix;

/// The most columns that a learner is given, so that a wide pool is never held densely.
const MOST_COLUMNS: usize = 4096;

/// The columns that are not 0 in some labelled row, ascending: the most often used, if too many.
fn used_columns(training: &Training) -> Vec<u32> {
    let mut uses = vec![0_u32; training.matrix.columns()];
    for example in training.examples {
        let row = training.matrix.row(example.row);
        row.for_each(|column, value| uses[column] += u32::from(value != 0.0));
    }
    let mut used: Vec<u32> = (0..uses.len() as u32).filter(|&at| uses[at as usize] > 0).collect();
    used.sort_by_key(|&column| std::cmp::Reverse(uses[column as usize]));
    used.truncate(MOST_COLUMNS);
    used.sort_unstable();
    used
}

fn gather(matrix: &Matrix, rows: &[u32], columns: &[u32]) -> DenseMatrix<f64> {
    let mut values = vec![0.0; rows.len() * columns.len()];
    for (&row, values) in rows.iter().zip(values.chunks_exact_mut(columns.len())) {
        matrix.row(row).for_each(|column, value| {
            if let Ok(place) = columns.binary_search(&(column as u32)) {
                values[place] = value.into();
            }
        });
    }
    DenseMatrix::new(rows.len(), columns.len(), values, false).expect("a value for every cell")
}

/// The labelled rows as smartcore takes them.
struct Labelled {
    columns: Vec<u32>,
    rows: DenseMatrix<f64>,
    /// 1 for a positive and 0 for a negative, or the number.
    targets: Vec<f64>,
}

impl Labelled {
    /// There are none to learn from unless two rows are labelled, and some value is not 0.
    fn new(training: &Training) -> Option<Self> {
        let columns = used_columns(training);
        if columns.is_empty() || training.examples.len() < 2 {
            return None;
        }
        let target = |example: &Example| match training.target {
            Target::Binary => f64::from(example.positive),
            _ => f64::from(example.value),
        };
        let (rows, targets): (Vec<u32>, Vec<f64>) =
            training.examples.iter().map(|example| (example.row, target(example))).unzip();
        Some(Self { rows: gather(training.matrix, &rows, &columns), columns, targets })
    }
}

/// Calls `fit`, unless the labelled rows hold nothing to learn from.
fn fit_densely(
    training: &Training,
    fit: impl FnOnce(Labelled) -> Result<Box<dyn Model>>,
) -> Result<Box<dyn Model>> {
    if let Some(constant) = Constant::unless_both_classes(training.examples) {
        return Ok(constant);
    }
    Labelled::new(training).map_or_else(|| Ok(Box::new(Constant::new(training.examples)) as _), fit)
}
