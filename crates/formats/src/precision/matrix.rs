//! Matrices whose columns have no names: those of LIBSVM files, and arrays.

use super::{LARGE, Spread, narrow, offset_of};
use anyhow::Result;
use rarefind_core::{Matrix, Numbers, SparseBuilder, Storage};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Whether `f32` may have rounded a whole number.
pub(crate) fn has_large_values(values: &[f32]) -> bool {
    // `fold` has no early exit, and so is vectorised.
    values.iter().fold(false, |any, value| any | (value.abs() >= LARGE))
}

/// Subtracts an offset from the columns that need one. `matrix` has each value as [`narrow`] gives
/// it, and `exact` gives those of a row in some ascending columns as they were. Returns those
/// columns too, each with its offset.
pub fn with_offsets(
    matrix: Matrix,
    exact: impl Fn(usize, &[usize]) -> Vec<f64>,
) -> Result<(Matrix, Vec<(usize, f64)>)> {
    let (rows, width) = (matrix.rows(), matrix.columns());
    let suspects = suspects(&matrix);
    if suspects.is_empty() {
        return Ok((matrix, Vec::new()));
    }
    let mut columns = vec![Vec::with_capacity(rows); suspects.len()];
    for row in 0..rows {
        for (column, value) in columns.iter_mut().zip(exact(row, &suspects)) {
            column.push(value);
        }
    }
    let mut offsets = Vec::new();
    let mut shifted = Vec::new();
    for (column, values) in suspects.into_iter().zip(columns) {
        let offset = offset_of(values.clone());
        offsets.push((column, offset));
        shifted.push((column, Vec::from_iter(values.into_iter().map(|it| narrow(it - offset)))));
    }

    if matches!(matrix.storage(), Storage::Sparse { .. }) {
        let mut builder = SparseBuilder::default();
        for row in 0..rows {
            let mut cells = BTreeMap::new();
            matrix.row(row as u32).for_each(|column, value| cells.extend([(column, value)]));
            cells.extend(shifted.iter().map(|(column, values)| (*column, values[row])));
            cells.into_iter().for_each(|(column, value)| builder.push(column as u32, value));
            builder.end_row();
        }
        return Ok((builder.finish(width)?, offsets));
    }
    let Storage::Dense(values) = matrix.into_storage() else { unreachable!("bits are exact") };
    let mut values = values.into_vec();
    for (row, cells) in values.chunks_exact_mut(width).enumerate() {
        for (column, shifted) in &shifted {
            cells[*column] = shifted[row];
        }
    }
    Ok((Matrix::dense(rows, width, values), offsets))
}

/// The columns that may need an offset, ascending.
fn suspects(matrix: &Matrix) -> Vec<usize> {
    /// An offset fills the zeros of a sparse column, which may make it this many times as large.
    const MOST_GROWTH: usize = 32;
    match matrix.storage() {
        Storage::Dense(values) => {
            let spread = Spread::of(values, matrix.columns());
            (0..matrix.columns()).filter(|&column| spread.may_need_offset(column, false)).collect()
        }
        Storage::Sparse { columns, values, .. } => {
            let mut large = BTreeMap::new();
            for (&column, _) in columns.iter().zip(&values[..]).filter(|it| it.1.abs() >= LARGE) {
                *large.entry(column as usize).or_insert(0) += 1;
            }
            large.retain(|_, count| *count * MOST_GROWTH >= matrix.rows());
            large.into_keys().collect()
        }
        Storage::Bits(_) => Vec::new(),
    }
}

/// A table's numbers. Models keep something for each column, so if most of very many columns are
/// empty, only the others are kept, under the numbers that they had.
pub fn used_columns(matrix: Arc<Matrix>) -> Result<Numbers> {
    const WIDEST_KEPT_WHOLE: usize = 1 << 16;
    let whole = Numbers { names: Arc::default(), matrix: matrix.clone() };
    let Storage::Sparse { starts, columns, values } = matrix.storage() else { return Ok(whole) };
    if matrix.columns() <= WIDEST_KEPT_WHOLE || columns.is_empty() {
        return Ok(whole);
    }
    let mut is_used = vec![0_u64; matrix.columns().div_ceil(64)];
    for &column in &columns[..] {
        is_used[column as usize / 64] |= 1 << (column % 64);
    }
    let mut used = Vec::new();
    let mut used_before = Vec::with_capacity(is_used.len());
    for (at, &word) in is_used.iter().enumerate() {
        used_before.push(used.len() as u32);
        if word != 0 {
            used.extend((0..64).filter(|bit| word >> bit & 1 == 1).map(|bit| 64 * at + bit));
        }
    }
    if 2 * used.len() > matrix.columns() {
        return Ok(whole);
    }
    let renumbered = columns.iter().map(|&column| {
        let (at, lower_bits) = (column as usize / 64, (1 << (column % 64)) - 1);
        used_before[at] + (is_used[at] & lower_bits).count_ones()
    });
    let columns = renumbered.collect::<Vec<_>>().into();
    let storage = Storage::Sparse { starts: starts.clone(), columns, values: values.clone() };
    Ok(Numbers {
        names: used.iter().map(|&column| crate::Sheet::unnamed(column)).collect(),
        matrix: Arc::new(Matrix::new(matrix.rows(), used.len(), storage)?),
    })
}
