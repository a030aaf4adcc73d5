//! A linear support vector machine, warm-started from one label to the next.
//!
//! With a constant feature of 1 for the bias, as in LIBLINEAR (Fan et al. 2008), it minimises
//!
//! ½ (‖w‖² + b²) + Σ Cᵢ ξᵢᵖ, where ξᵢ = max(0, 1 − yᵢ (w · xᵢ + b)),
//!
//! and p is 1 for the hinge or 2 for its square. Three solvers reach that one optimum. Which of
//! them runs depends only on the shape of the problem.

mod dual;
mod gram;
mod pool_scores;
mod ridge;
mod sweep;
#[cfg(test)]
mod tests;

use crate::newton::{self, Newton, SquaredHinge};
use anyhow::Result;
use dual::Dual;
use gram::Gram;
use pool_scores::PoolScores;
use rarefind_core::formula::{Curve, Detached, Source};
use rarefind_core::{
    Example, Learner, Linear, Matrix, Model, Range, Seed, Target, Training, choice, component,
    logistic, reuse,
};

choice! {
    /// What a row pays for lying inside the margin.
    pub(crate) enum Loss {
        Hinge = "hinge",
        SquaredHinge = "squared-hinge",
    }
}

component! {
    /// A linear support vector machine.
    ///
    /// Minimises ½ (‖w‖² + b²) + C Σ weight(y) loss(y (w · x + b)), as LIBLINEAR does. For a number
    /// the loss is (y − ȳ − w · x − b)², which makes it ridge regression.
    Learner "linear-svm" for Binary | Value => struct LinearSvm {
        /// C, the weight of the loss against the size of w.
        c: f64 = 1.0, in Range::between(1e-9, 1e9);
        /// The loss.
        loss: Loss = Loss::SquaredHinge;
        /// Weights the classes so that the positives, together, count this many times as much as
        /// the negatives; 1 is the usual "balanced". The weights average 1. Unset, all rows count
        /// the same.
        balance: Option<f64> = None, in Range::between(1e-6, 1e6);
        /// How far a labelled row's margin may be from optimal.
        tolerance: f64 = 1e-3, in Range::between(1e-6, 0.5);
    }
}

impl Learner for LinearSvm {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        if let Target::Value { .. } = training.target {
            let mut model: Box<ridge::Ridge> = reuse(previous).unwrap_or_default();
            model.solve(training, self.c, self.tolerance);
            return Ok(model);
        }
        let mut model: Box<Svm> = reuse(previous).unwrap_or_default();
        model.solve(&Problem {
            matrix: training.matrix,
            examples: training.examples,
            costs: &class_costs(training.examples, self.c, self.balance),
            loss: self.loss,
            tolerance: self.tolerance as f32,
            seed: training.seed,
        });
        Ok(model)
    }
}

/// Cᵢ of each example. See the parameter `balance`.
pub(crate) fn class_costs(examples: &[Example], c: f64, balance: Option<f64>) -> Vec<f32> {
    let all = examples.len() as f64;
    let positives = examples.iter().filter(|example| example.positive).count() as f64;
    let by_class = match balance {
        Some(ratio) if 0.0 < positives && positives < all => {
            let share = all / (1.0 + ratio);
            [c * share / (all - positives), c * share * ratio / positives]
        }
        _ => [c, c],
    };
    examples.iter().map(|example| by_class[usize::from(example.positive)] as f32).collect()
}

/// One fit.
pub(crate) struct Problem<'a> {
    pub(crate) matrix: &'a Matrix,
    /// Must begin with the examples of the previous fit.
    pub(crate) examples: &'a [Example],
    /// Cᵢ of each example, above 0. Any of them may change from one fit to the next.
    pub(crate) costs: &'a [f32],
    pub(crate) loss: Loss,
    pub(crate) tolerance: f32,
    pub(crate) seed: Seed,
}

/// A fitted machine, with what its solver needs to go on from here. The default has seen nothing.
#[derive(Default)]
pub(crate) struct Svm {
    weights: Vec<f32>,
    bias: f32,
    newton: Option<Newton<SquaredHinge>>,
    dual: Dual,
    gram: Option<Gram>,
    /// Where this is kept, it stands in for `weights`, which then lag behind.
    pool_scores: Option<PoolScores>,
}

impl Svm {
    /// w.
    pub(crate) fn weights(&self, matrix: &Matrix) -> Vec<f32> {
        self.plane(matrix).0
    }

    /// w and b.
    fn plane(&self, matrix: &Matrix) -> (Vec<f32>, f32) {
        let mut weights = self.weights.clone();
        let mut bias = self.bias;
        self.dual.clone().update_weights(matrix, &mut weights, &mut bias);
        (weights, bias)
    }

    /// Moves to the optimum of `problem`.
    pub(crate) fn solve(&mut self, problem: &Problem) {
        let Problem { matrix, examples, .. } = *problem;
        self.weights.resize(matrix.columns(), 0.0);
        if problem.loss == Loss::SquaredHinge && matrix.columns() <= newton::MOST_COLUMNS {
            let newton = self.newton.get_or_insert_with(|| Newton::new(matrix.columns()));
            self.bias =
                newton.solve(matrix, examples, problem.costs, problem.tolerance, &mut self.weights);
            return;
        }

        // The products of all pairs pay off only over many small refits, not for a cold start.
        if self.dual.len() == 0 && examples.len() <= gram::MOST_COLD_EXAMPLES {
            self.gram = Some(Gram::default());
            self.pool_scores = PoolScores::new(matrix);
        }
        self.gram.take_if(|_| examples.len() > gram::MOST_EXAMPLES);
        self.pool_scores.take_if(|scores| self.gram.is_none() || !scores.has_room(examples.len()));
        let known = self.dual.len();
        self.dual.pose(problem);

        if let Some(gram) = &mut self.gram {
            let rows: Vec<u32> = examples.iter().map(|example| example.row).collect();
            for newest in gram.len()..examples.len() {
                let mut products = vec![0.0; newest + 1];
                match &mut self.pool_scores {
                    Some(scores) => scores.add(matrix, &rows[..=newest], &mut products),
                    None => matrix.dots_with_row(&rows[..=newest], rows[newest], &mut products),
                }
                gram.add(products, examples);
            }
            gram.solve(&mut self.dual, problem.tolerance);
        }
        if let Some(scores) = &mut self.pool_scores {
            return scores.follow(&self.dual);
        }
        self.dual.update_weights(matrix, &mut self.weights, &mut self.bias);
        if self.gram.is_none() {
            sweep::solve(problem, &mut self.dual, known, &mut self.weights, &mut self.bias);
        }
    }
}

impl Model for Svm {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        if let Some(scores) = &self.pool_scores {
            return scores.read(rows, out);
        }
        matrix.dots(rows, &self.weights, out);
        out.iter_mut().for_each(|value| *value += self.bias);
    }

    fn probability_at(&self, decision: f32) -> Option<f32> {
        Some(logistic(2.0 * decision))
    }

    fn linear(&self) -> Option<Linear<'_>> {
        self.pool_scores.is_none().then_some(Linear { weights: &self.weights, bias: self.bias })
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let (weights, mut parts) = (self.weights(matrix), Vec::new());
        matrix.row(row).for_each(|column, value| parts.push((column, weights[column] * value)));
        parts
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let (weights, bias) = self.plane(source.matrix());
        Some(Detached::new(source.linear(weights, bias), &[Curve::Times(2.0), Curve::Logistic]))
    }
}
