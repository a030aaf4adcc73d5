use crate::diversity::diverse_batches;
use rarefind_core::{Follows, Scorer, Shortcuts, Step, component};

component! {
    /// The row furthest from the decision boundary, where a mistake would teach the most.
    ///
    /// score(x) = |f(x)|. The exploring arm of Czarnecki and Podolak 2014.
    Scorer "certain" for Binary | Classes => struct Certain {}
}

impl Scorer for Certain {
    fn shortcuts(&self) -> Shortcuts {
        Shortcuts { follows: Follows::DecisionEitherWay, ceiling: false }
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        step.model().decide(rows, out);
        out.iter_mut().for_each(|f| *f = f.abs());
    }

    diverse_batches!();
}
