use crate::diversity::diverse_batches;
use rarefind_core::{
    BLOCK, Group, Range, Result, Scorer, Step, Target, component, rand::seq::IndexedRandom,
};
use rarefind_kernels::{dense, exp_in_place};
use rayon::prelude::*;

/// How many rows stand for the pool.
const SAMPLE: usize = 256;

component! {
    /// An uncertain row in a crowded part of the pool, rather than an outlier.
    ///
    /// score(x) = (1 − |2 p(x) − 1|) · density(x)^β. The density is the mean of exp(−‖x − z‖² / s)
    /// over 256 random rows z of the pool, where s is half their mean squared distance from each
    /// other. With several classes, the lead of the likeliest stands for |2 p − 1|. The information
    /// density of Settles and Craven 2008.
    Scorer "density-weighted" for Binary | Classes => struct DensityWeighted {
        /// β, the weight of the density.
        beta: f64 = 1.0, in Range::between(0.0, 100.0);
    }
    state {
        /// density^β of every row.
        weights: Vec<f32>;
    }
}

impl Scorer for DensityWeighted {
    fn prepare(&mut self, step: &Step) -> Result<()> {
        if !self.weights.is_empty() {
            return Ok(());
        }
        let sample: Vec<u32> =
            step.candidates.sample(&mut step.seed.rng(), SAMPLE).copied().collect();
        let share = 1.0 / sample.len() as f32;
        let mut distances = vec![0.0; sample.len()];
        let mut mean = 0.0;
        for &other in &sample {
            step.matrix.squared_distances(&sample, other, &mut distances);
            mean += distances.iter().map(|distance| distance * share * share).sum::<f32>();
        }
        let scale = -2.0 / mean.max(1e-30);
        self.weights = vec![0.0; step.matrix.rows()];
        self.weights.par_chunks_mut(BLOCK).enumerate().for_each(|(block, weights)| {
            let rows: Vec<u32> = ((block * BLOCK) as u32..).take(weights.len()).collect();
            let mut similarities = vec![0.0; rows.len()];
            let group = Group::new(step.matrix, &rows, sample.len());
            for &other in &sample {
                group.squared_distances(other, &mut similarities);
                exp_in_place(scale, &mut similarities);
                dense::add_scaled(weights, share, &similarities);
            }
            weights.iter_mut().for_each(|weight| *weight = libm::powf(*weight, self.beta as f32));
        });
        Ok(())
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        if step.target == Target::Binary {
            step.model().probability(rows, out);
            out.iter_mut().for_each(|p| *p = 2.0 * p.min(1.0 - *p));
        } else {
            step.model().decide(rows, out);
            out.iter_mut().for_each(|lead| *lead = 1.0 - *lead);
        }
        for (&row, doubt) in rows.iter().zip(out) {
            *doubt *= self.weights[row as usize];
        }
    }

    diverse_batches!();
}
