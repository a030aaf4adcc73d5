//! Normal scores: a value becomes Φ⁻¹ of the share of its column that lies below it.

use super::summary::Summary;
use rarefind_core::rand::RngExt;
use rarefind_core::{Matrix, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::f64::consts::{SQRT_2, TAU};

/// The most by which interpolating can move a score.
const TOLERANCE: f64 = 1.0 / 128.0;

/// A rising, piecewise linear map from the values of a column to their scores.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NormalScores {
    values: Vec<f32>,
    scores: Vec<f32>,
    #[serde(skip)]
    middle_span: f64,
}

impl NormalScores {
    /// The scores of each column, from the first `rows` rows or a sample of them.
    pub fn fit(matrix: &Matrix, rows: usize, summaries: &[Summary]) -> Vec<Self> {
        let per_row = matrix.stored() / matrix.rows().max(1) + 1;
        let sampled = ((1 << 22) / per_row.next_power_of_two()).clamp(1 << 12, 1 << 17).min(rows);
        let mut columns = vec![(Vec::new(), sampled); matrix.columns()];
        let mut rng = Seed(0).rng();
        for stratum in 0..sampled {
            let span = (rows * stratum / sampled) as u32..(rows * (stratum + 1) / sampled) as u32;
            matrix.row(rng.random_range(span)).for_each(|column, value| {
                let (others, zeros) = &mut columns[column];
                *zeros -= usize::from(value != 0.0);
                if value != 0.0 && value.is_finite() {
                    others.push(value);
                }
            });
        }
        let of_column = |((mut others, zeros), summary): ((Vec<f32>, usize), &Summary)| {
            others.sort_unstable_by(f32::total_cmp);
            let mut ties: Vec<_> =
                others.chunk_by(|a, b| a == b).map(|tie| (tie[0], tie.len())).collect();
            // A sample can miss the extremes, which in a search for the rare must stay apart.
            for (value, count) in [(0.0, zeros), (summary.min, 1), (summary.max, 1)] {
                let place = ties.partition_point(|tie| tie.0 < value);
                let is_new = ties.get(place).is_none_or(|tie| tie.0 != value);
                if is_new && count > 0 && value.is_finite() {
                    ties.insert(place, (value, count));
                }
            }
            Self::from_ties(&ties)
        };
        columns.into_par_iter().zip(summaries).map(of_column).collect()
    }

    /// From each distinct value, ascending, and how often it occurs.
    fn from_ties(ties: &[(f32, usize)]) -> Self {
        let total = ties.iter().map(|tie| tie.1).sum::<usize>() as f64;
        let value_at = |place: usize| ties.get(place).map_or(0.0, |tie| f64::from(tie.0));
        let quarter = ties.len() / 4;
        let middle_span = value_at(ties.len().saturating_sub(quarter + 1)) - value_at(quarter);
        let mut knots = Self { middle_span, ..Self::default() };
        let (mut below, mut reach) = (0.0, 0.0);
        for (place, &(value, count)) in ties.iter().enumerate() {
            let share = (below + count as f64 / 2.0) / total;
            below += count as f64;
            let next_share = ties.get(place + 1).map(|next| (below + next.1 as f64 / 2.0) / total);
            if next_share.is_none_or(|next| next > reach) {
                let score = normal_quantile(share);
                knots.values.push(value);
                knots.scores.push(score as f32);
                reach = normal_share(score + TOLERANCE);
            }
        }
        knots
    }

    /// The interquartile range of the different values, each counted once.
    pub fn middle_span(&self) -> f64 {
        self.middle_span
    }

    pub fn is_sound(&self) -> bool {
        self.values.len() == self.scores.len()
    }

    pub fn has_two_values(&self) -> bool {
        self.values.len() == 2
    }

    /// The score of a finite value. Past either end it is the score of that end.
    #[inline]
    pub fn of(&self, value: f32) -> f64 {
        let above = self.values.partition_point(|&knot| knot <= value);
        if above == 0 || above == self.values.len() {
            return self.scores.get(above.saturating_sub(1)).map_or(0.0, |&score| score.into());
        }
        let around = |knots: &[f32]| (f64::from(knots[above - 1]), f64::from(knots[above]));
        let ((from, to), (low, high)) = (around(&self.values), around(&self.scores));
        low + (high - low) * (f64::from(value) - from) / (to - from)
    }
}

/// Φ(z).
fn normal_share(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

/// Φ⁻¹(share), by Newton's method. Φ bends away from 0 on either side, so no step overshoots.
fn normal_quantile(share: f64) -> f64 {
    let mut z = 0.0;
    loop {
        let step = (share - normal_share(z)) * TAU.sqrt() * libm::exp(z * z / 2.0);
        z += step;
        if step.abs() < 1e-5 {
            return z;
        }
    }
}
