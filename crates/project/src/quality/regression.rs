//! The root mean squared error, from checks that each record had the same chance to be.

use super::{Check, QualityAt, Trial};
use crate::Choice;
use rarefind_core::libm;

/// The least variance of a squared error, over its squared mean. Normal errors have 2, and a few
/// checks seldom meet the outliers that real ones have.
const LEAST_SPREAD: f64 = 4.0;
/// The standard errors on each side.
const REACH: f64 = 2.0;

pub(super) fn estimate(trials: &[Trial], latest: &Check) -> QualityAt {
    let weighted_square = |trial: &Trial| match (trial.check?, trial.predicted, trial.truth) {
        (check, Choice::Value(predicted), Choice::Value(truth)) => {
            // A mean of squares would be ruled by the large errors of the first models.
            Some((check.weight(latest).powi(2), (predicted - truth).powi(2)))
        }
        _ => None,
    };
    let squares: Vec<(f64, f64)> = trials.iter().filter_map(weighted_square).collect();
    let total: f64 = squares.iter().map(|(weight, _)| weight).sum();
    let mean_of = |term: &dyn Fn(f64, f64) -> f64| {
        squares.iter().map(|&(weight, square)| weight * term(weight, square)).sum::<f64>() / total
    };
    let mean = mean_of(&|_, square| square);
    let spread = mean_of(&|_, square| (square / mean - 1.0).powi(2)).max(LEAST_SPREAD);
    let effective_count = total / mean_of(&|weight, _| weight);
    // The interval is even around the logarithm of the root.
    let factor = libm::exp(REACH * (spread / effective_count).sqrt() / 2.0);
    let estimate = mean.sqrt();
    QualityAt { labels: latest.labels, estimate, low: estimate / factor, high: estimate * factor }
}
