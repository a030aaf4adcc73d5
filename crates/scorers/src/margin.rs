use crate::beliefs::class_probabilities;
use rarefind_core::classes::margin;
use rarefind_core::{Scorer, Step, component};

component! {
    /// The row whose two likeliest classes are closest.
    ///
    /// score(x) = −(p₁(x) − p₂(x)), and a batch is simply the best rows. Scheffer, Decomain and
    /// Wrobel 2001.
    Scorer "margin" for Binary | Classes => struct Margin {}
}

impl Scorer for Margin {
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let probabilities = class_probabilities(step, rows);
        for (out, of_row) in out.iter_mut().zip(probabilities.chunks(step.target.class_count())) {
            *out = -margin(of_row);
        }
    }
}
