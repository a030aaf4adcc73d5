use crate::beliefs::posterior;
use crate::rotation::Rotation;
use rarefind_core::kernels::dense;
use rarefind_core::{Range, Ranked, Result, Scorer, Step, component};

/// The noise of a label, as a share of the mean variance.
const NOISE: f32 = 0.3;

component! {
    /// The row whose label would do most to shrink the model's doubt about the whole pool.
    ///
    /// It maximises Σ cov(x, z)² / (var(x) + noise) over the rows z of a random sample, from the
    /// model's posterior (Cohn, Ghahramani and Jordan 1996). Pending rows and the earlier ones of a
    /// batch count as labelled. What a batch wants beyond half the sample is random.
    Scorer "variance-reduction" for Value => struct VarianceReduction {
        /// The number of rows that stand for the pool in a step, and of which one is chosen.
        sample: usize = 384, in Range::between(16.0, 4096.0);
    }
    state {
        rotation: Rotation;
    }
}

impl Scorer for VarianceReduction {
    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.rotation.advance(step, self.sample);
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        self.rotation.rows()
    }

    /// A row's worth depends on the others of the sample, so [`Scorer::choose`] does the work.
    fn score(&self, _step: &Step, _rows: &[u32], out: &mut [f32]) {
        out.fill(0.0);
    }

    fn shortlist(&self, batch: usize) -> usize {
        batch.max(self.sample)
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let mut rows: Vec<u32> = shortlist.iter().map(|ranked| ranked.row).collect();
        let sample = &rows[..rows.len().min(self.sample)];
        let pending = &step.pending[step.pending.len().saturating_sub(self.sample / 2)..];
        let all = [sample, pending].concat();
        let mut doubt = Covariances::new(posterior(step)?.covariances(step.matrix, &all));
        (sample.len()..all.len()).for_each(|place| doubt.observe(place));

        let mut free: Vec<usize> = (0..sample.len()).collect();
        let mut picks = Vec::new();
        for remaining in (0..batch.min(self.sample / 2)).rev() {
            let gains = free.iter().map(|&place| doubt.gain(place)).enumerate();
            let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let place = free.remove(best);
            picks.push(sample[place]);
            if remaining > 0 {
                doubt.observe(place);
            }
        }
        rows.retain(|row| !picks.contains(row));
        picks.extend(rows.into_iter().take(batch - picks.len()));
        Ok(picks)
    }
}

/// A square matrix of covariances, scaled to a mean variance of 1.
struct Covariances {
    values: Vec<f32>,
    size: usize,
}

impl Covariances {
    fn new(mut values: Vec<f32>) -> Self {
        let size = values.len().isqrt();
        let mean = values.iter().step_by(size + 1).sum::<f32>() / size as f32;
        if mean.is_normal() {
            values.iter_mut().for_each(|value| *value /= mean);
        }
        Self { values, size }
    }

    fn row(&self, place: usize) -> &[f32] {
        &self.values[place * self.size..][..self.size]
    }

    /// The variance of a row's label.
    fn variance(&self, place: usize) -> f32 {
        self.row(place)[place].max(0.0) + NOISE
    }

    /// By how much a row's label would lower the sum of the variances.
    fn gain(&self, place: usize) -> f32 {
        dense::dot(self.row(place), self.row(place)) / self.variance(place)
    }

    fn observe(&mut self, place: usize) {
        let (observed, variance) = (self.row(place).to_vec(), self.variance(place));
        for (row, covariance) in self.values.chunks_mut(self.size).zip(&observed) {
            dense::add_scaled(row, -covariance / variance, &observed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_gains_what_it_takes_from_the_variances() {
        let mut doubt = Covariances::new(vec![2.0, 1.8, 0.0, 1.8, 2.0, 0.4, 0.0, 0.4, 2.0]);
        let total = |doubt: &Covariances| (0..3).map(|place| doubt.variance(place)).sum::<f32>();
        let (before, gain) = (total(&doubt), doubt.gain(1));
        assert!(gain > doubt.gain(0) && doubt.gain(0) > doubt.gain(2));
        doubt.observe(1);
        assert!((before - total(&doubt) - gain).abs() < 1e-6);
        assert!(doubt.gain(2) > doubt.gain(0));
    }
}
