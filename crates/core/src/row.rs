//! One row of a matrix, whatever its storage.

use rarefind_kernels::{bits, dense, precise, prefetch, sparse};

/// The features of one record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row<'a> {
    /// A value for every column.
    Dense(&'a [f32]),
    /// Ascending column numbers, and their values.
    Sparse(&'a [u32], &'a [f32]),
    /// A bit for every column.
    Bits(&'a [u64]),
}

impl Row<'_> {
    /// The value in one column.
    #[inline(always)]
    pub fn value(self, column: u32) -> f32 {
        match self {
            Self::Dense(values) => values[column as usize],
            Self::Sparse(columns, values) => {
                columns.binary_search(&column).map_or(0.0, |at| values[at])
            }
            Self::Bits(words) => (words[column as usize / 64] >> (column % 64) & 1) as f32,
        }
    }

    /// Calls `visit` with each stored column and its value, in ascending order.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize, f32)) {
        match self {
            Self::Dense(values) => (0..).zip(values).for_each(|(at, &value)| visit(at, value)),
            Self::Sparse(columns, values) => {
                columns.iter().zip(values).for_each(|(&at, &value)| visit(at as usize, value));
            }
            Self::Bits(words) => bits::ones(words).for_each(|at| visit(at, 1.0)),
        }
    }

    /// The dot product with a vector that has a value for every column.
    #[inline]
    pub fn dot(self, weights: &[f32]) -> f32 {
        match self {
            Self::Dense(values) => dense::dot(values, weights),
            Self::Sparse(columns, values) => sparse::dot(columns, values, weights),
            Self::Bits(words) => bits::dot(words, weights),
        }
    }

    /// [`Row::dot`] in double precision.
    #[inline]
    pub fn precise_dot(self, weights: &[f64]) -> f64 {
        if let Self::Dense(values) = self {
            return precise::widened_dot(values, weights);
        }
        let mut total = 0.0;
        self.for_each(|column, value| total += f64::from(value) * weights[column]);
        total
    }

    /// target += scale · row.
    #[inline]
    pub fn add_to(self, target: &mut [f32], scale: f32) {
        match self {
            Self::Dense(values) => dense::add_scaled(target, scale, values),
            _ => self.for_each(|column, value| target[column] += scale * value),
        }
    }

    /// [`Row::add_to`] in double precision.
    #[inline]
    pub fn precise_add_to(self, target: &mut [f64], scale: f64) {
        match self {
            Self::Dense(values) => precise::add_scaled(target, scale, values),
            _ => self.for_each(|column, value| target[column] += scale * f64::from(value)),
        }
    }

    /// Starts to load the row, for a loop that will read it soon.
    #[inline]
    pub fn prefetch(self) {
        match self {
            Self::Dense(values) => prefetch(values),
            Self::Sparse(columns, values) => {
                prefetch(columns);
                prefetch(values);
            }
            Self::Bits(words) => prefetch(words),
        }
    }

    /// ‖row‖².
    pub fn squared_norm(self) -> f32 {
        match self {
            Self::Dense(values) | Self::Sparse(_, values) => dense::dot(values, values),
            Self::Bits(words) => words.iter().map(|word| word.count_ones()).sum::<u32>() as f32,
        }
    }

    /// The row with a value for each of `columns` columns.
    pub fn to_dense(self, columns: usize) -> Vec<f32> {
        let mut values = vec![0.0; columns];
        self.add_to(&mut values, 1.0);
        values
    }
}
