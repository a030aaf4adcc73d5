use crate::beliefs::class_probabilities;
use rarefind_core::{Scorer, Step, component};

component! {
    /// The row whose class is least predictable.
    ///
    /// score(x) = −Σ p ln p over the classes, and a batch is simply the best rows. Settles 2009.
    Scorer "entropy" for Binary | Classes => struct Entropy {}
}

impl Scorer for Entropy {
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let probabilities = class_probabilities(step, rows);
        for (out, of_row) in out.iter_mut().zip(probabilities.chunks(step.target.class_count())) {
            *out = entropy(of_row);
        }
    }
}

pub(crate) fn entropy(probabilities: &[f32]) -> f32 {
    probabilities.iter().map(|&p| if p > 0.0 { -p * libm::logf(p) } else { 0.0 }).sum()
}
