//! Dense rows laid out column by column, sixteen at a time.
//!
//! On short rows, [`dense`](crate::dense) spends most of its time adding up each row's lanes. Here a
//! lane is a row, so nothing is added across lanes. The terms are added in the same order as there,
//! and give the same bits.

use crate::dense::{Product, SquaredGap, Term};
use crate::level::level;
use fearless_simd::{dispatch, f32x16, prelude::*};

const LANES: usize = 16;

/// One column of sixteen rows, within one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column([f32; LANES]);

/// A copy of some rows of a matrix, to be compared with many others.
pub struct Panels {
    /// For each sixteen rows, [`padded`] columns in the order of [`reorder`].
    columns: Vec<Column>,
    width: usize,
}

fn padded(width: usize) -> usize {
    if width < LANES { width } else { width.next_multiple_of(LANES) }
}

/// Gives a row's values with their places: zeros, the values beyond the last whole sixteen, and
/// then the others.
#[inline(always)]
fn reorder(row: &[f32], mut put: impl FnMut(usize, f32)) {
    let (whole, beyond) = row.split_at(row.len() - row.len() % LANES);
    let start = padded(row.len()) - whole.len();
    (start - beyond.len()..).zip(beyond).for_each(|(place, &value)| put(place, value));
    (start..).zip(whole).for_each(|(place, &value)| put(place, value));
}

impl Panels {
    /// Past this many columns, the copy gains little.
    pub const MOST_COLUMNS: usize = 128;

    /// Copies `rows` of a row-major matrix with 1 to [`Panels::MOST_COLUMNS`] columns.
    pub fn new(matrix: &[f32], width: usize, rows: &[u32]) -> Self {
        assert!((1..=Self::MOST_COLUMNS).contains(&width));
        let mut columns = vec![Column::default(); rows.len().div_ceil(LANES) * padded(width)];
        for (panel, rows) in columns.chunks_mut(padded(width)).zip(rows.chunks(LANES)) {
            for (lane, &row) in rows.iter().enumerate() {
                let row = &matrix[row as usize * width..][..width];
                reorder(row, |place, value| panel[place].0[lane] = value);
            }
        }
        Self { columns, width }
    }

    /// The dot product of each row with `other`.
    pub fn dots(&self, other: &[f32], out: &mut [f32]) {
        self.sums::<Product>(other, out);
    }

    /// The squared Euclidean distance of each row from `other`.
    pub fn squared_distances(&self, other: &[f32], out: &mut [f32]) {
        self.sums::<SquaredGap>(other, out);
    }

    fn sums<T: Term>(&self, other: &[f32], out: &mut [f32]) {
        let reordered = &mut [0.0; Self::MOST_COLUMNS][..padded(self.width)];
        reorder(&other[..self.width], |place, value| reordered[place] = value);
        dispatch!(level(), simd => self.each_panel::<_, T>(simd, reordered, out));
    }

    #[inline(always)]
    fn each_panel<S: Simd, T: Term>(&self, simd: S, other: &[f32], out: &mut [f32]) {
        for (panel, out) in self.columns.chunks(other.len()).zip(out.chunks_mut(LANES)) {
            let sums: [f32; LANES] = sum::<S, T>(simd, panel, other).into();
            match out.first_chunk_mut() {
                Some(whole) => *whole = sums,
                None => out.copy_from_slice(&sums[..out.len()]),
            }
        }
    }
}

#[inline(always)]
fn term<S: Simd, T: Term>(simd: S, column: &Column, value: f32) -> f32x16<S> {
    T::lanes(f32x16::load_array_ref(simd, &column.0), f32x16::splat(simd, value))
}

#[inline(always)]
fn sum<S: Simd, T: Term>(simd: S, panel: &[Column], other: &[f32]) -> f32x16<S> {
    let mut sums = [f32x16::splat(simd, 0.0); LANES];
    let (groups, values) = (panel.as_chunks::<LANES>().0, other.as_chunks::<LANES>().0);
    if groups.is_empty() {
        let mut total = sums[0];
        for (column, &value) in panel.iter().zip(other) {
            total += term::<S, T>(simd, column, value);
        }
        return total;
    }
    for at in 0..LANES {
        sums[at] = term::<S, T>(simd, &groups[0][at], values[0][at]);
    }
    for group in 1..groups.len() {
        let (columns, values) = (&groups[group], &values[group]);
        for at in 0..LANES {
            sums[at] += term::<S, T>(simd, &columns[at], values[at]);
        }
    }
    for at in 0..8 {
        sums[at] += sums[at + 8];
    }
    for at in 0..4 {
        sums[at] += sums[at + 4];
    }
    // A sum that starts from 0 is never −0.
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + f32x16::splat(simd, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{dense, random_values};

    #[test]
    fn gives_the_same_bits_as_a_row_at_a_time() {
        for width in 1..=Panels::MOST_COLUMNS {
            let (matrix, other) = (random_values(60 * width, 1), random_values(width, 2));
            let rows: Vec<u32> = (0..width as u32 % 50).map(|at| at * 7 % 60).collect();
            let (mut found, mut expected) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
            let panels = Panels::new(&matrix, width, &rows);
            panels.squared_distances(&other, &mut found);
            dense::squared_distances(&matrix, &rows, &other, &mut expected);
            assert_eq!(found, expected, "{width} columns");
            panels.dots(&other, &mut found);
            dense::dots(&matrix, &rows, &other, &mut expected);
            assert_eq!(found, expected, "{width} columns");
        }
    }
}
