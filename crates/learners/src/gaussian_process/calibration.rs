//! From a posterior mean to the log-odds of a positive (Platt 1999), fitted on left-out means.
//!
//! A search labels only promising rows, so the labels say nothing of the rest, and a curve through
//! them alone promises several times the positives that are there. As positives are rare, the less
//! promising rows of a sample count as nearly sure negatives. A search also uses up the easy
//! positives, so the open rows are like the latest labels and unlike the first.

use super::regression::Regression;
use crate::platt::{Curve, Evidence, Prior};
use rarefind_core::formula;

const PRIOR: Prior =
    Prior { mean: Curve { offset: -1.35, slope: 0.5 }, precisions: [0.8, 4.0], least_slope: 0.2 };
/// Each fit goes on from the last, so one step is usually enough.
const TOLERANCE: f64 = 0.05;
/// What a label weighs unless it is in the newest quarter.
const OLD_WEIGHT: f64 = 0.1;
/// How many labels each of the lower three quarters of the sample counts as.
const IMAGINED_LABELS: f64 = 22.0;
/// Their rate of positives, at least and at most.
const IMAGINED_RATE: [f64; 2] = [0.0095, 0.05];
/// A search that has found many and goes on finding has positives further down too. The rate rises
/// by this for each that was found, times the share of positives among the newest labels.
const RATE_PER_POSITIVE: f64 = 1.8e-4;

/// How far [`soft_logit`] is bent.
const SOFTNESS: f64 = 0.15;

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

    /// [`Calibration::log_odds`], for a formula.
    pub(super) fn curves(self) -> Vec<formula::Curve> {
        use formula::Curve::{Plus, SoftLogit, Times};
        vec![SoftLogit(SOFTNESS), Times(self.0.slope as f32), Plus(self.0.offset as f32)]
    }

    /// `sample` holds the means of some random unlabelled rows.
    pub(super) fn refit(&mut self, regression: &Regression, mut sample: Vec<f32>) {
        sample.sort_by(f32::total_cmp);
        sample.truncate(sample.len() * 3 / 4);
        let sites = &regression.sites;
        let newest = sites.len() * 3 / 4;
        let found: f64 = sites.iter().map(|site| site.total).sum();
        let hits: f64 = sites[newest..].iter().map(|site| site.target()).sum();
        let hit_rate = hits / (sites.len() - newest).max(1) as f64;
        let rate = (IMAGINED_RATE[0] + RATE_PER_POSITIVE * found * hit_rate).min(IMAGINED_RATE[1]);
        let imagined = sample.into_iter().map(|mean| Evidence {
            score: soft_logit(mean.into()),
            positives: IMAGINED_LABELS * rate,
            labels: IMAGINED_LABELS,
        });
        let seen = regression.left_out().enumerate().map(|(place, (site, mean))| {
            let weight = if place < newest { OLD_WEIGHT } else { 1.0 };
            Evidence {
                score: soft_logit(mean),
                positives: weight * site.total,
                labels: weight * f64::from(site.labels),
            }
        });
        self.0 = PRIOR.fit(self.0, &seen.chain(imagined).collect::<Vec<_>>(), TOLERANCE);
    }
}

/// ln(m / (1 − m)), bent so that it goes on rising where a mean m lies outside 0 to 1.
fn soft_logit(mean: f64) -> f64 {
    formula::Curve::soft_logit(mean, SOFTNESS)
}
