use crate::diversity::diverse_batches;
use rarefind_core::{Group, Scorer, Step, component};

component! {
    /// The row furthest from every labelled one, in its features and its predicted number at once.
    ///
    /// score(x) = the least ‖x − z‖ |f(x) − y| over the labelled rows z with the numbers y: the
    /// improved greedy sampling of Wu, Lin and Huang 2019. On the features alone it is `core-set`.
    Scorer "greedy-sampling" for Value => struct GreedySampling {}
}

impl Scorer for GreedySampling {
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let mut predictions = vec![0.0; rows.len()];
        step.model().decide(rows, &mut predictions);
        let group = Group::new(step.matrix, rows, step.examples.len());
        let mut distances = vec![0.0; rows.len()];
        out.fill(f32::MAX);
        for example in step.examples {
            group.squared_distances(example.row, &mut distances);
            for ((least, distance), prediction) in out.iter_mut().zip(&distances).zip(&predictions)
            {
                *least = least.min(distance.sqrt() * (prediction - example.value).abs());
            }
        }
    }

    diverse_batches!();
}
