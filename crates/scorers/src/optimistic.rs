use rarefind_core::{Order, Range, Ranked, Result, Scorer, Step, component, kernels::dense};

component! {
    /// The row that could most plausibly be positive or the best, for a model that knows how unsure it is.
    ///
    /// score(x) = μ(x) + α σ(x), with the model's posterior mean and deviation (Srinivas et al.
    /// 2010). In a batch, each pick shrinks σ around it before the next (Desautels et al. 2014).
    /// With a model that has no posterior, this is `greedy`.
    Scorer "optimistic" for Binary | Value => struct Optimistic {
        /// α, the weight of the deviation.
        alpha: f64 = 1.25, in Range::between(0.0, 100.0);
    }
    state {
        promising: Option<Vec<u32>>;
    }
}

/// The most rows of a batch that are spread out. Any more follow in the order of their scores.
const MOST_SPREAD: usize = 128;
/// The noise with which a pick counts as seen, as a share of its variance. It is small, so that a
/// copy of it loses its bonus.
const PICK_NOISE: f32 = 0.1;

impl Scorer for Optimistic {
    fn order(&self) -> Order {
        Order::Likeliest
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.promising =
            step.model().model.posterior().map(|posterior| posterior.promising().to_vec());
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        self.promising.as_deref()
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        match step.model().model.posterior() {
            Some(posterior) => posterior.bounds(step.matrix, rows, self.alpha as f32, out),
            None => step.model().decide(rows, out),
        }
    }

    fn shortlist(&self, batch: usize) -> usize {
        if batch > 1 { batch + 128 + 6 * batch.min(MOST_SPREAD) } else { batch }
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let mut rows: Vec<u32> = shortlist.iter().map(|ranked| ranked.row).collect();
        if let Some(posterior) = step.model().model.posterior().filter(|_| batch > 1) {
            let head = &shortlist[..shortlist.len().min(self.shortlist(batch.min(MOST_SPREAD)))];
            let covariances = posterior.covariances(step.matrix, &rows[..head.len()]);
            let picks = self.spread(head, &covariances, batch.min(MOST_SPREAD));
            rows.retain(|row| !picks.contains(row));
            rows.splice(..0, picks);
        }
        rows.truncate(batch);
        Ok(rows)
    }
}

impl Optimistic {
    /// A pivoted Cholesky factorisation of the covariances, with the best score as the next pivot.
    fn spread(&self, shortlist: &[Ranked], covariances: &[f32], batch: usize) -> Vec<u32> {
        let size = shortlist.len();
        let bonus = |variance: f32| self.alpha as f32 * variance.max(0.0).sqrt();
        let mut variances: Vec<f32> = covariances.iter().step_by(size + 1).copied().collect();
        let means: Vec<f32> = shortlist
            .iter()
            .zip(&variances)
            .map(|(ranked, &variance)| ranked.score - bonus(variance))
            .collect();
        let mut left: Vec<usize> = (0..size).rev().collect();
        let mut factors: Vec<Vec<f32>> = Vec::new();
        let mut picks = Vec::new();
        while picks.len() < batch {
            let score = |place: &usize| means[*place] + bonus(variances[*place]);
            // Of equal rows `max_by` takes the last, which here is the best ranked.
            let Some(pick) = left.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b)))
            else {
                break;
            };
            left.retain(|&place| place != pick);
            picks.push(shortlist[pick].row);

            let mut factor = covariances[pick * size..][..size].to_vec();
            factors
                .iter()
                .for_each(|earlier| dense::add_scaled(&mut factor, -earlier[pick], earlier));
            let pivot = (variances[pick] * (1.0 + PICK_NOISE)).max(1e-12).sqrt();
            for (factor, variance) in factor.iter_mut().zip(&mut variances) {
                *factor /= pivot;
                *variance -= *factor * *factor;
            }
            factors.push(factor);
        }
        picks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_a_pick_gives_way_to_a_slightly_worse_stranger() {
        let shortlist =
            [(4, 1.0), (5, 1.0), (6, 0.9)].map(|(row, score)| Ranked { row, score, tie: 0 });
        let covariances = [1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        let scorer = Optimistic { alpha: 0.5, promising: None };
        assert_eq!(scorer.spread(&shortlist, &covariances, 3), [4, 6, 5]);
    }
}
