//! The posterior of a mixture's weights, on a grid.
//!
//! A search has few positives to judge by, and any weight on a useless view costs queries. The mode
//! under a normal prior, as `blend` takes it, leaves such a view a good part of its weight. A prior
//! with a spike at 0 (Mitchell and Beauchamp 1988) does not, and on a grid it needs no solver.

use rarefind_core::logistic;

/// The log-odds that a member can give to each deviation of its score. Their prior is even.
const WEIGHTS: [f32; 4] = [0.4, 0.85, 1.3, 2.0];
/// A weight is this many times as likely to be 0 as to be any one of those.
const SPIKE: f32 = 10.0;
/// The intercept's places, in deviations of its normal prior.
const INTERCEPTS: [f32; 11] = [-3.0, -2.4, -1.8, -1.2, -0.6, 0.0, 0.6, 1.2, 1.8, 2.4, 3.0];
/// No label is less likely than this, so that one slip of the expert's cannot silence a view.
const LEAST_CHANCE: f32 = 0.003;
/// A posterior mean never quite reaches 0. This share of the greatest is taken off the others.
const NEGLIGIBLE: f32 = 0.15;

/// The mean and the deviation of the intercept's prior.
pub(super) struct Prior {
    pub(super) mean: f32,
    pub(super) deviation: f32,
}

/// A weight for each member.
struct Point {
    weights: Vec<f32>,
    /// For each intercept, the log of the posterior up to a constant.
    log_posterior: [f32; INTERCEPTS.len()],
}

pub(super) struct Grid {
    intercepts: [f32; INTERCEPTS.len()],
    points: Vec<Point>,
}

impl Grid {
    pub(super) fn new(members: usize, intercept: Prior) -> Self {
        let choices = WEIGHTS.len() + 1;
        let point = |number: usize| {
            let choice = |member| number / choices.pow(member) % choices;
            let weight = |member| choice(member).checked_sub(1).map_or(0.0, |at| WEIGHTS[at]);
            let weights: Vec<f32> = (0..members as u32).map(weight).collect();
            let zeros = weights.iter().filter(|&&weight| weight == 0.0).count() as f32;
            let log_posterior = INTERCEPTS.map(|z| zeros * libm::logf(SPIKE) - z * z / 2.0);
            Point { weights, log_posterior }
        };
        Self {
            intercepts: INTERCEPTS.map(|z| intercept.mean + intercept.deviation * z),
            // The first point has only zeros. If no view is of use, the weights do not matter.
            points: (1..choices.pow(members as u32)).map(point).collect(),
        }
    }

    /// Takes a label, with the log-odds that any weights gave it beforehand, less the intercept.
    pub(super) fn record(&mut self, positive: bool, log_odds: impl Fn(&[f32]) -> f32) {
        let sign = if positive { 1.0 } else { -1.0 };
        for Point { weights, log_posterior } in &mut self.points {
            let log_odds = log_odds(weights);
            for (log, intercept) in log_posterior.iter_mut().zip(self.intercepts) {
                *log += libm::logf(LEAST_CHANCE + logistic(sign * (intercept + log_odds)));
            }
        }
    }

    /// The posterior means of the intercept and of the weights.
    pub(super) fn means(&self) -> (f32, Vec<f32>) {
        let logs = self.points.iter().flat_map(|point| point.log_posterior);
        let peak = logs.fold(f32::NEG_INFINITY, f32::max);
        let mut total = 0.0;
        let mut intercept_sum = 0.0;
        let mut sums = vec![0.0; self.points[0].weights.len()];
        for point in &self.points {
            for (log, intercept) in point.log_posterior.into_iter().zip(self.intercepts) {
                let mass = libm::expf(log - peak);
                total += mass;
                intercept_sum += mass * intercept;
                for (sum, weight) in sums.iter_mut().zip(&point.weights) {
                    *sum += mass * weight;
                }
            }
        }
        let floor = NEGLIGIBLE * sums.iter().copied().fold(0.0, f32::max);
        let weight = |sum: &f32| (sum - floor).max(0.0) / (1.0 - NEGLIGIBLE) / total;
        (intercept_sum / total, sums.iter().map(weight).collect())
    }
}
