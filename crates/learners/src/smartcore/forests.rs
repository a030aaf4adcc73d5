use super::grove::{self, JITTER};
use super::{Labelled, fit_densely};
use crate::trees::{self, Tree};
use anyhow::Result;
use rarefind_core::{Learner, Matrix, Model, Range, Seed, Training, component};
use rayon::prelude::*;
use smartcore::ensemble::extra_trees_regressor::{
    ExtraTreesRegressor, ExtraTreesRegressorParameters,
};
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};

/// Threads grow groves of so many trees side by side.
const GROVE: usize = 25;

struct Forest(Vec<Tree>);

/// smartcore has no rule against splitting rows of one class. With equal targets it would peel
/// them off one at a time, in quadratic time.
fn jittered(targets: Vec<f64>, seed: Seed) -> Vec<f64> {
    (0..).zip(targets).map(|(at, target)| (target - JITTER * seed.at(at).unit()).abs()).collect()
}

impl Model for Forest {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        trees::total_shares(&self.0, matrix, rows, out);
        out.iter_mut().for_each(|total| *total = 2.0 * *total / self.0.len() as f32 - 1.0);
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        trees::contributions(&self.0, matrix.row(row), 2.0)
    }

    fn probability_at(&self, decision: f32) -> Option<f32> {
        Some(decision.midpoint(1.0))
    }
}

/// The two forests take the same settings, in types that share no trait.
macro_rules! forest_learner {
    ($learner:ty, $regressor:ident, $parameters:ident) => {
        impl Learner for $learner {
            fn fit(
                &self,
                training: &Training,
                _: Option<Box<dyn Model>>,
            ) -> Result<Box<dyn Model>> {
                fit_densely(training, |Labelled { columns, rows, targets }| {
                    let targets = jittered(targets, training.seed.named("jitter"));
                    let grow = |first: usize| {
                        let parameters = $parameters::default()
                            .with_n_trees(GROVE.min(self.trees - first))
                            .with_min_samples_leaf(self.min_leaf)
                            .with_seed(training.seed.at(first as u64).0);
                        grove::trees(&$regressor::fit(&rows, &targets, parameters)?, &columns)
                    };
                    let firsts = (0..self.trees).into_par_iter().step_by(GROVE);
                    let groves = firsts.map(grow).collect::<Result<Vec<_>>>()?;
                    Ok(Box::new(Forest(groves.into_iter().flatten().collect())))
                })
            }
        }
    };
}

component! {
    /// A random forest, from smartcore.
    ///
    /// Each tree is grown on a bootstrap sample, and takes the best split among √d of the d columns.
    /// The probability is the mean of the leaves' shares of positives. Breiman 2001.
    Learner "random-forest" => struct RandomForest {
        /// The number of trees.
        trees: usize = 100, in Range::between(1.0, 10_000.0);
        /// The fewest labelled rows in a leaf.
        min_leaf: usize = 1, in Range::between(1.0, 1e6);
    }
}

component! {
    /// Extremely randomised trees, from smartcore.
    ///
    /// Each tree is grown on every label, and takes the best of random thresholds in √d of the d
    /// columns. The probability is the mean of the leaves' shares of positives. Geurts, Ernst and
    /// Wehenkel 2006. `blend` with `linear = 0` and `kernel = 0` is a much faster forest of the kind.
    Learner "extra-trees" => struct ExtraTrees {
        /// The number of trees.
        trees: usize = 100, in Range::between(1.0, 10_000.0);
        /// The fewest labelled rows in a leaf.
        min_leaf: usize = 1, in Range::between(1.0, 1e6);
    }
}

forest_learner!(RandomForest, RandomForestRegressor, RandomForestRegressorParameters);
forest_learner!(ExtraTrees, ExtraTreesRegressor, ExtraTreesRegressorParameters);
