//! What one member of a mixture says of a row, on a scale that the members share.
//!
//! A member's own probabilities will not do. It also learns from the rows that the other
//! members found, so that even a useless one comes to expect their rate of hits everywhere. How far a
//! row stands out from the pool is free of that.

use anyhow::Result;
use rarefind_core::formula::{Curve, Formula, Source};
use rarefind_core::{Belief, Example, Matrix, Member, Model, Posterior, Training};
use std::sync::Arc;

/// How many rows of the pool give the mean and the deviation of a member's scores.
const SAMPLE: usize = 512;
/// Scores that vary less than this over the pool are as good as equal.
const LEAST_SPREAD: f32 = 1e-3;
/// A member that tells no rows apart would put its boundary any number of deviations away.
const FARTHEST_BOUNDARY: f32 = 8.0;
/// Past about this many deviations, an opinion grows as the logarithm of the score.
const KNEE: f32 = 4.0;

pub(super) struct Opinion {
    pub(super) matrix: Arc<Matrix>,
    pub(super) has_positive: bool,
    model: Option<Box<dyn Model>>,
    /// Those of the first `seen` examples that are not blank in this view.
    examples: Vec<Example>,
    seen: usize,
    /// Rows that stand for the pool.
    sample: Vec<u32>,
    standard: Standard,
}

/// How a member's scores lie over the pool.
#[derive(Clone, Copy, Default)]
struct Standard {
    mean: f32,
    spread: f32,
    /// The mean of the posterior deviations, where the member has them.
    usual_deviation: f32,
}

impl Standard {
    /// The z-score, bent so that a long tail grows as log-odds do.
    fn curves(self) -> [Curve; 4] {
        [Curve::Plus(-self.mean), Curve::Over(self.spread * KNEE), Curve::Asinh, Curve::Times(KNEE)]
    }

    fn opinion(self, score: f32) -> f32 {
        Curve::chain(&self.curves(), score)
    }

    /// The slope of [`Standard::opinion`].
    fn slope(self, score: f32) -> f32 {
        1.0 / libm::hypotf(self.spread, (score - self.mean) / KNEE)
    }

    /// Only a deviation beyond the usual one sets a row apart.
    fn bound(self, Belief { mean, deviation }: Belief, deviations: f32) -> f32 {
        self.opinion(mean + deviations * (deviation - self.usual_deviation))
    }
}

impl Opinion {
    pub(super) fn new(matrix: Arc<Matrix>, training: &Training) -> Self {
        let sample = training.sample(SAMPLE);
        let standard = Standard::default();
        Self {
            matrix,
            has_positive: false,
            model: None,
            examples: Vec::new(),
            seen: 0,
            sample,
            standard,
        }
    }

    /// Catches up with the examples, which begin with those of the last call.
    pub(super) fn update(&mut self, member: &Member, training: &Training) -> Result<()> {
        let known = self.examples.len();
        for &example in &training.examples[self.seen..] {
            if member.view.blank_rows.binary_search(&example.row).is_err() {
                self.has_positive |= example.positive;
                self.examples.push(example);
            }
        }
        self.seen = training.examples.len();
        if self.model.is_some() && self.examples.len() == known {
            return Ok(());
        }
        let own = Training { matrix: &self.matrix, examples: &self.examples, ..*training };
        self.model = Some(member.learner.fit(&own, self.model.take())?);
        self.standard = self.standardise();
        Ok(())
    }

    fn standardise(&self) -> Standard {
        let mut scores = vec![0.0; self.sample.len()];
        self.scores(&self.sample, &mut scores);
        let (mean, variance) = moments(&scores);
        // Before the first positive the means are all 0, and only the deviations tell rows apart.
        let (usual_deviation, of_deviations) = self.posterior().map_or((0.0, 0.0), |posterior| {
            let promising = posterior.promising();
            let rows = promising.iter().step_by(promising.len().div_ceil(SAMPLE).max(1));
            let beliefs = posterior.known(&rows.copied().collect::<Vec<_>>()).into_iter().flatten();
            moments(&beliefs.map(|belief| belief.deviation).collect::<Vec<_>>())
        });
        let variance = if self.has_positive { variance } else { variance + of_deviations };
        Standard { mean, spread: variance.sqrt() + LEAST_SPREAD, usual_deviation }
    }

    /// Its opinion of a row on its own boundary between the classes.
    pub(super) fn boundary(&self) -> f32 {
        let score = if self.posterior().is_some() { 0.5 } else { 0.0 };
        self.standard.opinion(score).clamp(-FARTHEST_BOUNDARY, FARTHEST_BOUNDARY)
    }

    fn model(&self) -> &dyn Model {
        self.model.as_deref().expect("a member is updated before it is read")
    }

    pub(super) fn posterior(&self) -> Option<&dyn Posterior> {
        self.model().posterior()
    }

    /// The posterior mean, to which a deviation can be added, or else the decision value.
    fn scores(&self, rows: &[u32], out: &mut [f32]) {
        match self.posterior() {
            Some(posterior) => posterior.bounds(&self.matrix, rows, 0.0, out),
            None => self.model().decide(&self.matrix, rows, out),
        }
    }

    /// Its opinion of each row.
    pub(super) fn of(&self, rows: &[u32], out: &mut [f32]) {
        self.scores(rows, out);
        out.iter_mut().for_each(|score| *score = self.standard.opinion(*score));
    }

    /// [`Opinion::of`] as a formula. `source` is any view of its pool.
    pub(super) fn formula(&self, source: Source) -> Option<Formula> {
        Some(self.model().detach(source.of(&self.matrix)?)?.score.then(&self.standard.curves()))
    }

    /// Its opinion of each row with so many deviations added, where that is cheap to tell.
    pub(super) fn cheap_bounds(&self, rows: &[u32], deviations: f32) -> Vec<Option<f32>> {
        if let Some(posterior) = self.posterior() {
            let beliefs = posterior.known(rows).into_iter();
            return beliefs.map(|belief| Some(self.standard.bound(belief?, deviations))).collect();
        }
        let mut opinions = vec![0.0; rows.len()];
        self.of(rows, &mut opinions);
        opinions.into_iter().map(Some).collect()
    }

    /// [`Opinion::cheap_bounds`], where any other row counts as having the usual deviation.
    pub(super) fn bounds(&self, rows: &[u32], deviations: f32, out: &mut [f32]) {
        let cheap = self.cheap_bounds(rows, deviations);
        let others = rows.iter().zip(&cheap).filter(|(_, bound)| bound.is_none());
        let others: Vec<u32> = others.map(|(&row, _)| row).collect();
        let mut opinions = vec![0.0; others.len()];
        self.of(&others, &mut opinions);
        let mut opinions = opinions.into_iter();
        for (out, bound) in out.iter_mut().zip(cheap) {
            *out = bound.or_else(|| opinions.next()).unwrap_or_default();
        }
    }

    /// The covariances of its opinions, to first order, if it has a posterior.
    pub(super) fn covariances(&self, rows: &[u32]) -> Option<Vec<f32>> {
        let posterior = self.posterior()?;
        let mut slopes = vec![0.0; rows.len()];
        self.scores(rows, &mut slopes);
        slopes.iter_mut().for_each(|score| *score = self.standard.slope(*score));
        let mut all = posterior.covariances(&self.matrix, rows);
        for (place, covariance) in all.iter_mut().enumerate() {
            *covariance *= slopes[place / rows.len()] * slopes[place % rows.len()];
        }
        Some(all)
    }

    /// The member's own contributions, on the scale of its opinion.
    pub(super) fn contributions(&self, row: u32) -> Vec<(usize, f32)> {
        let mut decisions = vec![0.0; self.sample.len()];
        self.model().decide(&self.matrix, &self.sample, &mut decisions);
        let scale = 1.0 / (moments(&decisions).1.sqrt() + LEAST_SPREAD);
        let parts = self.model().contributions(&self.matrix, row).into_iter();
        parts.map(|(column, part)| (column, scale * part)).collect()
    }
}

/// The mean and the variance.
fn moments(values: &[f32]) -> (f32, f32) {
    let count = values.len().max(1) as f32;
    let mean = values.iter().sum::<f32>() / count;
    (mean, values.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / count)
}
