//! Vectors, such as sentence embeddings, as directions from the pool's mean.

use crate::MISFIT;
use crate::layout::{self, Layout};
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, View};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The point from which directions are taken.
#[derive(Serialize, Deserialize)]
pub struct Centre {
    /// 0 unless the pool's vectors are dense.
    mean: Vec<f64>,
    is_dense: bool,
}

/// The blocks side by side, each row centred and of length 1. Sparse rows and bits are not centred.
/// A row of zeros, as a record without text has, stays as it is.
pub fn directions(
    blocks: Vec<Arc<Matrix>>,
    rows: usize,
    fitted_on: usize,
) -> Result<(Matrix, Centre)> {
    let is_dense = blocks.iter().all(|block| Layout::of(block) == Layout::Dense);
    let given = joined(blocks, rows, is_dense)?;
    let centre = Centre { mean: mean(&given, if is_dense { fitted_on } else { 0 }), is_dense };
    Ok((away_from(&centre.mean, &given)?, centre))
}

impl Centre {
    /// The [`directions`] of later records.
    pub fn directions(&self, blocks: Vec<Arc<Matrix>>, rows: usize) -> Result<Matrix> {
        let columns: usize = blocks.iter().map(|block| block.columns()).sum();
        ensure!(columns > 0 && columns == self.mean.len(), MISFIT);
        away_from(&self.mean, &*joined(blocks, rows, self.is_dense)?)
    }
}

fn joined(blocks: Vec<Arc<Matrix>>, rows: usize, is_dense: bool) -> Result<Arc<Matrix>> {
    let layout = if is_dense { Layout::Dense } else { Layout::Sparse };
    Ok(layout::join(rows, blocks.into_iter().map(View::from).collect(), layout)?.matrix)
}

fn away_from(centre: &[f64], given: &Matrix) -> Result<Matrix> {
    Layout::of(given).collect(given.rows(), given.columns(), |row, cells| {
        if is_blank(given, row) {
            return;
        }
        let centred = |column: usize, value: f32| f64::from(value) - centre[column];
        let mut energy = 0.0;
        given.row(row).for_each(|at, value| energy += centred(at, value) * centred(at, value));
        let scale = if energy > 0.0 { 1.0 / energy.sqrt() } else { 0.0 };
        given.row(row).for_each(|at, value| cells.push((at, (scale * centred(at, value)) as f32)));
    })
}

fn is_blank(matrix: &Matrix, row: u32) -> bool {
    let mut is_blank = true;
    matrix.row(row).for_each(|_, value| is_blank &= value == 0.0);
    is_blank
}

/// The mean of those of the first `rows` rows that are not blank.
fn mean(matrix: &Matrix, rows: usize) -> Vec<f64> {
    let (mut total, mut count) = (vec![0.0; matrix.columns()], 0.0_f64);
    for row in (0..rows as u32).filter(|&row| !is_blank(matrix, row)) {
        matrix.row(row).precise_add_to(&mut total, 1.0);
        count += 1.0;
    }
    total.into_iter().map(|sum| sum / count.max(1.0)).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_near, rows_of};
    use rarefind_core::Matrix;

    fn directions(rows: &[[f32; 2]], fitted_on: usize) -> Vec<f32> {
        let vectors = vec![Matrix::dense(rows.len(), 2, rows.concat()).into()];
        rows_of(&super::directions(vectors, rows.len(), fitted_on).unwrap().0).concat()
    }

    #[test]
    fn rows_point_away_from_the_mean_in_any_unit() {
        for unit in [1e-30, 1.0, 1e30] {
            let rows = [[4.0, 5.0], [0.0, 0.0], [-2.0, -3.0], [1.0, 9.0]];
            let found = directions(&rows.map(|row| row.map(|value| value * unit)), 3);
            assert_near(&found, &[0.6, 0.8, 0.0, 0.0, -0.6, -0.8, 0.0, 1.0], 1e-6);
        }
    }

    #[test]
    fn equal_rows_have_no_direction() {
        assert_eq!(directions(&[[1.0, 2.0]; 2], 2), [0.0; 4]);
    }
}
