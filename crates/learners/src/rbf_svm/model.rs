//! A fitted RBF SVM.

use super::gram::Distances;
use super::search::Search;
use rarefind_core::formula::{
    Curve, Detached, Function, KernelShape, KernelSum, Source, exp_minus_one,
};
use rarefind_core::{Example, Group, Matrix, Model, logistic};
use rarefind_kernels::{exp_in_place, precise, vectorised};
use std::sync::OnceLock;

/// The most distances between a row of the pool and an example that are kept: 64 MB of them.
const MOST_CACHED: usize = 1 << 24;
/// A pool so large that fewer examples than this would be cached has no cache: a step seldom reads
/// all of it.
const FEWEST_CACHED_EXAMPLES: usize = 256;
/// A call with fewer rows than this is no sign that the whole pool will be wanted.
const FEWEST_TO_CACHE: usize = 128;
/// How many rows meet each support vector in turn.
const GROUP: usize = 256;

/// What one fit hands to the next.
pub(super) struct Memory {
    pub(super) distances: Distances,
    pub(super) search: Search,
    /// For the first examples, the squared distance to every row of the pool, once it is needed.
    pub(super) cache: Vec<OnceLock<Vec<f32>>>,
}

struct SupportVector {
    example: usize,
    row: u32,
    coefficient: f64,
}

/// f(x) = Σ βᵢ (exp(−γ ‖x − xᵢ‖²) − 1) + b. The −1 changes nothing but the rounding, as Σ β = 0.
pub(super) struct Machine {
    support: Vec<SupportVector>,
    gamma: f32,
    bias: f64,
    /// The greatest |f| of an example, or 1 if one reaches the margin.
    reach: f32,
    pub(super) memory: Memory,
}

impl Machine {
    /// Fits the best cell of the search.
    pub(super) fn fit(mut memory: Memory, matrix: &Matrix, examples: &[Example]) -> Self {
        let gamma = memory.search.chosen().1 as f32;
        let (fit, gram) = memory.search.fit(&memory.distances, examples);
        let support = (examples.iter().zip(&fit.coefficients).enumerate())
            .filter(|&(_, (_, &coefficient))| coefficient != 0.0)
            .map(|(example, (&Example { row, .. }, &coefficient))| SupportVector {
                example,
                row,
                coefficient,
            })
            .collect();
        let bias = fit.bias - precise::dot(&fit.coefficients, &gram.to_anchor);
        let reach = fit.decisions(examples).map(f64::abs).fold(0.0, f64::max).clamp(1e-30, 1.0);
        if let room @ FEWEST_CACHED_EXAMPLES.. = MOST_CACHED / matrix.rows() {
            memory.cache.resize_with(examples.len().min(room), OnceLock::new);
        }
        Self { support, gamma, bias, reach: reach as f32, memory }
    }

    fn distances(&self, matrix: &Matrix, vector: &SupportVector, group: &Group, out: &mut [f32]) {
        let rows = group.rows();
        let to_every_row = || {
            let all: Vec<u32> = (0..matrix.rows() as u32).collect();
            let mut distances = vec![0.0; all.len()];
            matrix.squared_distances(&all, vector.row, &mut distances);
            distances
        };
        let cached = self.memory.cache.get(vector.example).and_then(|slot| match rows.len() {
            ..FEWEST_TO_CACHE => slot.get(),
            _ => Some(slot.get_or_init(to_every_row)),
        });
        match cached {
            Some(all) => rows.iter().zip(out).for_each(|(&row, out)| *out = all[row as usize]),
            None => group.squared_distances(vector.row, out),
        }
    }
}

impl Model for Machine {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let cached = self.support.partition_point(|it| it.example < self.memory.cache.len());
        for (rows, out) in rows.chunks(GROUP).zip(out.chunks_mut(GROUP)) {
            let group = Group::new(matrix, rows, self.support.len() - cached);
            let totals = &mut [self.bias; GROUP][..rows.len()];
            let powers = &mut [0.0; GROUP][..rows.len()];
            for vector in &self.support {
                self.distances(matrix, vector, &group, out);
                powers.copy_from_slice(out);
                exp_in_place(-self.gamma, powers);
                vectorised(
                    #[inline(always)]
                    || {
                        for ((total, &distance), &power) in
                            totals.iter_mut().zip(&*out).zip(&*powers)
                        {
                            let kernel = exp_minus_one(-self.gamma * distance, power);
                            *total += vector.coefficient * f64::from(kernel);
                        }
                    },
                );
            }
            out.iter_mut().zip(totals).for_each(|(out, total)| *out = *total as f32);
        }
    }

    /// At a tiny C every f is tiny too, and would round to a probability of exactly ½.
    fn probability_at(&self, decision: f32) -> Option<f32> {
        Some(logistic(2.0 * decision / self.reach))
    }

    /// Each value times the mean slope of f along its column, on the line from 0 to the row
    /// (integrated gradients, Sundararajan, Taly and Yan 2017). They add up to f(x) − f(0).
    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        const POINTS: u8 = 16;
        let (gamma, own) = (f64::from(self.gamma), matrix.row(row));
        let own_norm = f64::from(own.squared_norm());
        // The slope at t x is 2γ Σ βᵢ k(t x, xᵢ) (xᵢ − t x).
        let (mut pull, mut push) = (vec![0.0; matrix.columns()], 0.0);
        for vector in &self.support {
            let (other, mut product) = (matrix.row(vector.row), [0.0]);
            matrix.dots_with_row(&[row], vector.row, &mut product);
            let (norm, product) = (f64::from(other.squared_norm()), f64::from(product[0]));
            let mut weight = 0.0;
            for t in (0..POINTS).map(|point| (f64::from(point) + 0.5) / f64::from(POINTS)) {
                let distance = (t * t * own_norm - 2.0 * t * product + norm).max(0.0);
                let term = vector.coefficient * libm::exp(-gamma * distance) / f64::from(POINTS);
                (weight, push) = (weight + term, push + t * term);
            }
            other.precise_add_to(&mut pull, weight);
        }
        let mut parts = Vec::new();
        own.for_each(|column, value| {
            let slope = 2.0 * gamma * (pull[column] - push * f64::from(value));
            parts.push((column, slope as f32 * value));
        });
        parts
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let rows: Vec<u32> = self.support.iter().map(|vector| vector.row).collect();
        let sum = KernelSum {
            shape: KernelShape::Gaussian(self.gamma),
            scales: None,
            rows: source.matrix().select(&rows),
            coefficients: vec![self.support.iter().map(|vector| vector.coefficient).collect()],
            bias: self.bias,
        };
        let to_probability = [Curve::Times(2.0), Curve::Over(self.reach), Curve::Logistic];
        Some(Detached::new(source.read(Function::Kernel(sum)), &to_probability))
    }
}
