//! How near one row is to others.

use rarefind_core::{Group, Matrix, Storage, choice};

choice! {
    /// What makes two rows neighbours.
    pub(crate) enum Metric { Auto = "auto", Euclidean = "euclidean", Tanimoto = "tanimoto" }
}

impl Metric {
    /// Settles `Auto`, on the candidates alone: test rows must change nothing.
    pub(crate) fn on(self, matrix: &Matrix, candidates: &[u32]) -> Self {
        let is_binary = |&row: &u32| {
            let mut binary = true;
            matrix.row(row).for_each(|_, value| binary &= value == 0.0 || value == 1.0);
            binary
        };
        match (self, matrix.storage()) {
            (Self::Auto, Storage::Dense(_)) if !candidates.iter().all(is_binary) => Self::Euclidean,
            (Self::Auto, _) => Self::Tanimoto,
            _ => self,
        }
    }

    /// The greater, the nearer `row` is to each of `others`.
    pub(crate) fn likeness(self, matrix: &Matrix, row: u32, others: &Group, out: &mut [f32]) {
        if self == Self::Euclidean && matches!(matrix.storage(), Storage::Dense(_)) {
            others.squared_distances(row, out);
            out.iter_mut().for_each(|distance| *distance = -*distance);
        } else {
            others.dots_with_row(row, out);
            self.convert_dots(matrix, row, others.rows(), out);
        }
    }

    /// Turns dot products into likenesses.
    pub(crate) fn convert_dots(self, matrix: &Matrix, row: u32, others: &[u32], dots: &mut [f32]) {
        let norms = matrix.squared_norms();
        let pairs =
            others.iter().map(|&other| norms[row as usize] + norms[other as usize]).zip(dots);
        if self == Self::Euclidean {
            pairs.for_each(|(both, dot)| *dot = 2.0 * *dot - both);
        } else {
            pairs.for_each(|(both, dot)| *dot /= (both - *dot).max(f32::MIN_POSITIVE));
        }
    }

    /// What the label of a neighbour counts for.
    pub(crate) fn weight(self, likeness: f32) -> f32 {
        if self == Self::Euclidean { 1.0 } else { likeness.max(0.0) }
    }
}

/// Sparse rows by column, so that only the rows that share a column with another are read.
pub(crate) struct Postings(Vec<Vec<(u32, f32)>>);

impl Postings {
    pub(crate) fn of(matrix: &Matrix, rows: &[u32]) -> Self {
        let mut columns = vec![Vec::new(); matrix.columns()];
        for (place, &row) in (0..).zip(rows) {
            matrix.row(row).for_each(|column, value| columns[column].push((place, value)));
        }
        Self(columns)
    }

    /// The dot product of `row` with each of the rows that the postings hold.
    pub(crate) fn dots(&self, matrix: &Matrix, row: u32, out: &mut [f32]) {
        out.fill(0.0);
        matrix.row(row).for_each(|column, value| {
            self.0[column].iter().for_each(|&(place, other)| out[place as usize] += value * other);
        });
    }
}
