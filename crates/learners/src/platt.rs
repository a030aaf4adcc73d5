//! A logistic curve from a score to the chance of a positive (Platt 1999), with a normal prior.

use rarefind_core::logistic;

/// The log-odds are `offset + slope · score`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Curve {
    pub(crate) offset: f64,
    pub(crate) slope: f64,
}

/// So many positives among so many labels, at one score.
pub(crate) struct Evidence {
    pub(crate) score: f64,
    pub(crate) positives: f64,
    pub(crate) labels: f64,
}

/// What is believed of a curve before any label.
pub(crate) struct Prior {
    pub(crate) mean: Curve,
    /// One over the variance, of the offset and of the slope.
    pub(crate) precisions: [f64; 2],
    /// Above 0, so that the probabilities rank rows as the scores do, whatever the labels say.
    pub(crate) least_slope: f64,
}

impl Prior {
    /// The most probable curve, by Newton's method from `curve`, until a step is under `tolerance`.
    pub(crate) fn fit(&self, mut curve: Curve, evidence: &[Evidence], tolerance: f64) -> Curve {
        for _ in 0..50 {
            let mut curvature = self.precisions;
            let gaps = [self.mean.offset - curve.offset, self.mean.slope - curve.slope];
            let (mut rise, mut mixed) = ([0, 1].map(|at| gaps[at] * curvature[at]), 0.0);
            for &Evidence { score, positives, labels } in evidence {
                let p = f64::from(logistic((curve.offset + curve.slope * score) as f32));
                let (miss, spread) = (positives - labels * p, labels * p * (1.0 - p));
                rise = [rise[0] + miss, rise[1] + miss * score];
                curvature = [curvature[0] + spread, curvature[1] + spread * score * score];
                mixed += spread * score;
            }
            let determinant = curvature[0] * curvature[1] - mixed * mixed;
            let mut step = [0, 1]
                .map(|at| (curvature[1 - at] * rise[at] - mixed * rise[1 - at]) / determinant);
            if curve.slope + step[1] < self.least_slope {
                step[1] = self.least_slope - curve.slope;
                step[0] = (rise[0] - mixed * step[1]) / curvature[0];
            }
            let length = step[0].abs().max(step[1].abs());
            if !length.is_finite() {
                break;
            }
            curve.offset += step[0] / length.max(1.0);
            curve.slope += step[1] / length.max(1.0);
            if length < tolerance {
                break;
            }
        }
        curve
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(least_slope: f64, positives: [f64; 3]) -> Curve {
        let prior = Prior { mean: Curve::default(), precisions: [1.0, 1.0], least_slope };
        let evidence = [-1.0, 0.5, 2.0].into_iter().zip(positives);
        let evidence =
            evidence.map(|(score, positives)| Evidence { score, positives, labels: 10.0 });
        prior.fit(Curve { offset: 3.0, slope: 3.0 }, &evidence.collect::<Vec<_>>(), 1e-6)
    }

    #[test]
    fn matches_scikit_learn() {
        // LogisticRegression(fit_intercept=False, tol=1e-10) on the columns 1 and score.
        let Curve { offset, slope } = fitted(0.1, [1.0, 3.0, 8.0]);
        assert!((offset + 0.868).abs() < 1e-4 && (slope - 0.96772).abs() < 1e-4);
    }

    #[test]
    fn the_slope_stays_above_its_floor() {
        assert!((fitted(0.1, [8.0, 3.0, 1.0]).slope - 0.1).abs() < 1e-9);
    }
}
