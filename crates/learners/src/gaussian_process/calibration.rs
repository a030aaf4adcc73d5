//! From a posterior mean to the log-odds of a positive (Platt 1999), fitted on left-out means.
//!
//! A search labels only promising rows, so the labels say nothing of the rest, and a curve through
//! them alone promises several times the positives that are there. As positives are rare, the less
//! promising rows of a sample count as nearly sure negatives.

use super::regression::Regression;
use crate::platt::{Curve, Evidence, Prior};

const PRIOR: Prior =
    Prior { mean: Curve { offset: 0.0, slope: 1.5 }, precisions: [1.0, 3.0], least_slope: 0.2 };
/// Each fit goes on from the last, so one step is usually enough.
const TOLERANCE: f64 = 0.05;
/// How many labels each of the lower three quarters of the sample counts as, and their rate.
const IMAGINED: (f64, f64) = (3.0, 0.005);

/// A curve in the [`soft_logit`] of the mean.
#[derive(Clone, Copy)]
pub(super) struct Calibration(Curve);

impl Default for Calibration {
    fn default() -> Self {
        Self(PRIOR.mean)
    }
}

impl Calibration {
    pub(super) fn log_odds(self, mean: f32) -> f32 {
        (self.0.slope * soft_logit(mean.into()) + self.0.offset) as f32
    }

    /// `sample` holds the means of some random unlabelled rows.
    pub(super) fn refit(&mut self, regression: &Regression, mut sample: Vec<f32>) {
        sample.sort_by(f32::total_cmp);
        sample.truncate(sample.len() * 3 / 4);
        let imagined = sample.into_iter().map(|mean| Evidence {
            score: soft_logit(mean.into()),
            positives: IMAGINED.0 * IMAGINED.1,
            labels: IMAGINED.0,
        });
        let seen = regression.left_out().map(|(site, mean)| Evidence {
            score: soft_logit(mean),
            positives: site.positives.into(),
            labels: site.labels.into(),
        });
        self.0 = PRIOR.fit(self.0, &seen.chain(imagined).collect::<Vec<_>>(), TOLERANCE);
    }
}

/// ln(m / (1 − m)), bent so that it goes on rising where a mean m lies outside 0 to 1.
fn soft_logit(mean: f64) -> f64 {
    let above_zero = |value: f64| value + (value * value + 0.01).sqrt();
    libm::log(above_zero(mean) / above_zero(1.0 - mean))
}
