//! Plain components to run the one under test with, so that its crate needs no other.

use crate::{
    Component, Instance, Kind, Learner, Linear, Matrix, Model, Outcome, Policy, Posterior, Reward,
    Round, Scorer, Spec, Step, TargetKind, Training,
};
use anyhow::Result;

/// A component that is not in the registry, and has no parameters.
pub(super) fn unregistered(
    like: &Spec,
    kind: Kind,
    name: &str,
    targets: &[TargetKind],
    build: impl Fn() -> Result<Instance> + Send + Sync + 'static,
) -> Spec {
    let mut spec = like.clone();
    spec.component = Box::leak(Box::new(Component {
        kind,
        name: name.to_owned(),
        description: String::new(),
        targets: targets.to_vec(),
        parameters: Vec::new(),
        build: Box::new(move |_| build()),
    }));
    spec
}

/// The sum of the signed examples, each with a weight that depends on the seed.
pub(super) struct SignedSum;

struct Weights(Vec<f32>);

impl Learner for SignedSum {
    fn fit(&self, training: &Training, _: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let mut weights = vec![0.0; training.matrix.columns()];
        for example in training.examples {
            let weight = 0.1 + 0.1 * training.seed.at(example.row.into()).unit() as f32;
            training
                .matrix
                .row(example.row)
                .add_to(&mut weights, weight * (2.0 * example.value - 1.0));
        }
        Ok(Box::new(Weights(weights)))
    }
}

impl Model for Weights {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        matrix.dots(rows, &self.0, out);
    }

    fn linear(&self) -> Option<Linear<'_>> {
        Some(Linear { weights: &self.0, bias: 0.0 })
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        Some(self)
    }
}

/// Each weight is standard normal around its value.
impl Posterior for Weights {
    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        self.decide(matrix, rows, out);
        for (&row, bound) in rows.iter().zip(out) {
            *bound += deviations * matrix.row(row).squared_norm().sqrt();
        }
    }

    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut all = vec![0.0; rows.len() * rows.len()];
        for (&row, out) in rows.iter().zip(all.chunks_mut(rows.len().max(1))) {
            matrix.dots_with_row(rows, row, out);
        }
        all
    }

    fn promising(&self) -> &[u32] {
        &[]
    }
}

/// The highest decision value.
pub(super) struct Highest;

impl Scorer for Highest {
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        step.model().decide(rows, out);
    }
}

/// Every arm alike.
pub(super) struct Uniform;

impl Policy for Uniform {
    fn start(&mut self, _arms: usize, _budget: Option<usize>) -> Result<()> {
        Ok(())
    }

    fn probabilities(&self, _round: Round, out: &mut [f64]) {
        out.fill(1.0 / out.len() as f64);
    }
}

/// Both ends of the range, and its middle.
pub(super) struct Varied;

impl Reward for Varied {
    fn reward(&self, outcome: &Outcome) -> f64 {
        f64::from(outcome.query.row % 3) / 2.0
    }
}
