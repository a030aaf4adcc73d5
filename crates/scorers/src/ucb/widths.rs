//! √(xᵀ(DᵀD + I)⁻¹x) of every row, brought up to date only when it is needed.
//!
//! Each label takes (u · x)² from the square. A row takes the terms that it has missed in their
//! order, so its width has the same bits however late it catches up.

use super::directions::Directions;
use super::waiting::Waiting;
use rarefind_core::{BLOCK, Example, Matrix};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// Atomic only so that threads can share the list. No two of them score one row at once.
#[derive(Default)]
struct Progress {
    /// The bits of the squared width. It needs `f64`: it is a small difference of large sums.
    square: AtomicU64,
    /// How many terms it has taken in: ‖x‖², and then one for each label.
    terms: AtomicU32,
}

pub(super) struct Widths {
    directions: Directions,
    /// The u of each of the latest labels.
    waiting: Waiting,
    labels: usize,
    progress: Vec<Progress>,
    /// The bits of each row's width when it last caught up.
    last: Vec<AtomicU32>,
}

impl Widths {
    pub(super) fn new(matrix: &Matrix) -> Self {
        // The margin covers the rounding of the `f32` norms.
        let ceiling = |square: &f32| AtomicU32::new((square.sqrt() * 1.001).to_bits());
        Self {
            directions: Directions::new(matrix.columns()),
            waiting: Waiting::new(matrix),
            labels: 0,
            progress: (0..matrix.rows()).map(|_| Progress::default()).collect(),
            last: matrix.squared_norms().iter().map(ceiling).collect(),
        }
    }

    pub(super) fn learn(&mut self, matrix: &Matrix, examples: &[Example]) {
        for example in &examples[self.labels..] {
            if self.waiting.is_full() {
                self.settle(matrix);
            }
            self.waiting.push(&self.directions.add(matrix, example.row));
            self.labels += 1;
        }
    }

    /// How many labels every row has taken in.
    fn settled(&self) -> usize {
        self.labels - self.waiting.count()
    }

    /// Makes every row catch up, with a few vectors at a time.
    fn settle(&mut self, matrix: &Matrix) {
        let stage = self.waiting.cached();
        (0..matrix.rows()).into_par_iter().step_by(BLOCK).for_each(|first| {
            for from in (self.settled()..self.labels).step_by(stage) {
                for row in first..matrix.rows().min(first + BLOCK) {
                    self.catch_up(matrix, row as u32, self.labels.min(from + stage));
                }
            }
        });
        self.waiting.clear();
    }

    /// At least the width.
    #[inline]
    pub(super) fn ceiling(&self, row: u32) -> f32 {
        f32::from_bits(self.last[row as usize].load(Relaxed))
    }

    pub(super) fn exact(&self, matrix: &Matrix, row: u32) -> f32 {
        self.catch_up(matrix, row, self.labels)
    }

    /// The width after so many labels, or after more if the row has already taken them in.
    fn catch_up(&self, matrix: &Matrix, row: u32, labels: usize) -> f32 {
        let (progress, x) = (&self.progress[row as usize], matrix.row(row));
        let mut square = f64::from_bits(progress.square.load(Relaxed));
        let terms = progress.terms.load(Relaxed) as usize;
        if terms > labels {
            return self.ceiling(row);
        }
        if terms == 0 {
            x.for_each(|_, value| square += f64::from(value) * f64::from(value));
        }
        square = self.waiting.shrink(
            square,
            x,
            terms.max(1) - 1 - self.settled()..labels - self.settled(),
        );
        let width = square.max(0.0).sqrt() as f32;
        progress.square.store(square.to_bits(), Relaxed);
        progress.terms.store(labels as u32 + 1, Relaxed);
        self.last[row as usize].store(width.to_bits(), Relaxed);
        width
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rarefind_core::{Seed, SparseBuilder};
    use rarefind_kernels::precise;

    fn sparse_pool(rows: u64, columns: u32, used: u32, scale: f64) -> Matrix {
        let mut builder = SparseBuilder::default();
        for row in 0..rows {
            for column in 0..used {
                let draw = Seed(row).at(column.into());
                if draw.at(0).unit() < 0.3 {
                    builder.push(column * (columns / used), (scale * draw.unit()) as f32);
                }
            }
            builder.end_row();
        }
        builder.finish(columns as usize).unwrap()
    }

    /// The formula as it stands, by Gaussian elimination, on the `used` columns that hold values.
    fn direct(matrix: &Matrix, labelled: u32, used: usize, row: u32) -> f64 {
        let compact = |row: u32| {
            let mut x = vec![0.0; used];
            matrix
                .row(row)
                .for_each(|at, value| x[at / (matrix.columns() / used)] += f64::from(value));
            x
        };
        let mut a: Vec<Vec<f64>> =
            (0..used).map(|i| (0..used).map(|j| f64::from(i == j)).collect()).collect();
        for d in (0..labelled).map(compact) {
            a.iter_mut().zip(&d).for_each(|(a, &left)| precise::add_scaled(a, left, &d));
        }
        let (mut x, mut square) = (compact(row), 0.0);
        for pivot in 0..used {
            let top = a[pivot].clone();
            square += x[pivot] * x[pivot] / top[pivot];
            for below in pivot + 1..used {
                let factor = a[below][pivot] / top[pivot];
                precise::add_scaled(&mut a[below], -factor, &top);
                x[below] -= factor * x[pivot];
            }
        }
        square.sqrt()
    }

    fn check(matrix: &Matrix, labelled: u32, used: usize) {
        let examples: Vec<_> = (0..labelled).map(|row| Example::new(row, true)).collect();
        let mut widths = Widths::new(matrix);
        for seen in 0..=examples.len() {
            widths.learn(matrix, &examples[..seen]);
            widths.exact(matrix, labelled);
        }
        let mut late = Widths::new(matrix);
        late.learn(matrix, &examples);
        assert_eq!(late.exact(matrix, labelled), widths.ceiling(labelled));
        for row in labelled..labelled + 3 {
            let ceiling = widths.ceiling(row);
            let (found, expected) =
                (widths.exact(matrix, row), direct(matrix, labelled, used, row));
            assert!((f64::from(found) / expected - 1.0).abs() < 1e-4, "{found} is not {expected}");
            assert!(found <= ceiling);
        }
    }

    #[test]
    fn dense_widths_match_the_formula_after_thousands_of_labels() {
        for scale in [1.0, 1000.0] {
            let sparse = sparse_pool(5003, 20, 20, scale);
            let values = (0..5003).flat_map(|row| sparse.row(row).to_dense(20)).collect();
            check(&Matrix::dense(5003, 20, values), 5000, 20);
        }
    }

    #[test]
    fn wide_widths_match_the_formula_before_and_after_labels_outnumber_columns() {
        let matrix = sparse_pool(2003, 600, 30, 1.0);
        check(&matrix, 1000, 30);
        check(&matrix, 2000, 30);
    }

    #[test]
    fn a_million_columns_need_no_square_matrix() {
        check(&sparse_pool(43, 1_000_000, 50, 1.0), 40, 50);
    }
}
