//! The main directions in which records differ: latent semantic analysis, by subspace iteration.
//!
//! With X a sample of the rows and Q its leading left singular vectors, the topics of x are Qᵀ X x.
//! Each is thus weighted by its singular value, so where the list is cut off hardly matters.

use crate::layout::Layout;
use rarefind_core::{Matrix, Row, Seed};
use rarefind_kernels::{precise, vectorised};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Two AVX-512 registers.
const DIRECTIONS: usize = 32;
const MOST_SAMPLED: usize = 4096;
/// Only the commonest terms, which come first, take part. Their loadings then stay in the cache.
const MOST_TERMS: usize = 1 << 15;
const ITERATIONS: usize = 3;

type Directions = [f32; DIRECTIONS];

/// The leading directions of some rows.
#[derive(Serialize, Deserialize)]
pub struct Topics {
    /// The part of each of the first columns in each direction.
    loadings: Vec<Directions>,
    omits_first: bool,
}

impl Topics {
    /// Finds them from the first `fitted_on` rows.
    ///
    /// Dense rows must be centred. Sparse ones cannot be, and so their first direction, which is
    /// what all of them share, is left out.
    pub fn fit(terms: &Matrix, fitted_on: usize) -> Self {
        let sampled = fitted_on.min(MOST_SAMPLED);
        let sample: Vec<_> =
            (0..sampled).map(|at| terms.row((at * fitted_on / sampled) as u32)).collect();
        let start = |at: usize| {
            let seed = Seed(0).at(at as u64);
            std::array::from_fn(|place| {
                if place == 0 { 1.0 } else { seed.at(place as u64).unit() as f32 - 0.5 }
            })
        };
        let mut basis: Vec<Directions> = (0..sampled).map(start).collect();
        let width = terms.columns().min(MOST_TERMS);
        for _ in 0..ITERATIONS {
            let loadings = loadings(&sample, &basis, width);
            basis =
                sample.par_iter().with_min_len(256).map(|&row| project(row, &loadings)).collect();
            orthonormalise(&mut basis);
        }

        Self {
            loadings: loadings(&sample, &basis, width),
            omits_first: Layout::of(terms) == Layout::Sparse,
        }
    }

    /// The topics of each row, scaled to `squared_length`.
    pub fn of(&self, terms: &Matrix, squared_length: impl Fn(usize) -> f32 + Sync) -> Matrix {
        let first = usize::from(self.omits_first);
        let kept = DIRECTIONS - first;
        let mut values = vec![0.0; terms.rows() * kept];
        values.par_chunks_mut(kept).enumerate().with_min_len(256).for_each(|(row, out)| {
            let topics = Row::Dense(&project(terms.row(row as u32), &self.loadings)[first..]);
            if topics.squared_norm() > 1e-12 {
                topics.add_to(out, (squared_length(row) / topics.squared_norm()).sqrt());
            }
        });
        Matrix::dense(terms.rows(), kept, values)
    }
}

/// Xᵀ Q: the part of each term in each direction.
fn loadings(sample: &[Row], basis: &[Directions], width: usize) -> Vec<Directions> {
    let mut loadings = vec![[0.0; DIRECTIONS]; width];
    vectorised(
        #[inline(always)]
        || {
            for (&row, own) in sample.iter().zip(basis) {
                for (term, value) in leading(row, width) {
                    add_scaled(&mut loadings[term], value, own);
                }
            }
        },
    );
    loadings
}

fn project(row: Row, loadings: &[Directions]) -> Directions {
    vectorised(
        #[inline(always)]
        || {
            let mut total = [0.0; DIRECTIONS];
            for (term, value) in leading(row, loadings.len()) {
                add_scaled(&mut total, value, &loadings[term]);
            }
            total
        },
    )
}

/// The cells of a row in its first `width` columns.
#[inline(always)]
fn leading(row: Row, width: usize) -> impl Iterator<Item = (usize, f32)> {
    let (terms, values) = match row {
        Row::Sparse(terms, values) => (terms, values),
        Row::Dense(values) => (&[][..], values),
        Row::Bits(_) => unreachable!("bits are unpacked first"),
    };
    let term = move |at: usize| terms.get(at).map_or(at, |&term| term as usize);
    let cells = values.iter().enumerate().map(move |(at, &value)| (term(at), value));
    cells.take_while(move |&(term, _)| term < width)
}

#[inline(always)]
fn add_scaled(total: &mut Directions, scale: f32, values: &Directions) {
    for place in 0..DIRECTIONS {
        total[place] += scale * values[place];
    }
}

/// Gram–Schmidt on the columns. One that the earlier ones span becomes 0.
fn orthonormalise(basis: &mut [Directions]) {
    let mut done: Vec<Vec<f64>> = Vec::new();
    for place in 0..DIRECTIONS {
        let mut column: Vec<f64> = basis.iter().map(|row| row[place].into()).collect();
        let before = precise::dot(&column, &column);
        for earlier in &done {
            let shared = precise::dot(&column, earlier);
            precise::add_scaled(&mut column, -shared, earlier);
        }
        let after = precise::dot(&column, &column);
        let scale = if after > 1e-10 * before { 1.0 / after.sqrt() } else { 0.0 };
        for (row, value) in basis.iter_mut().zip(&mut column) {
            *value *= scale;
            row[place] = *value as f32;
        }
        done.push(column);
    }
}
