use super::grove::{self, JITTER};
use super::{Labelled, fit_densely};
use crate::trees::{self, Tree, ValueTrees};
use anyhow::Result;
use rarefind_core::formula::{Curve, Detached, Source};
use rarefind_core::{Learner, Matrix, Model, Posterior, Range, Seed, Target, Training, component};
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

    fn detach(&self, source: Source) -> Option<Detached> {
        let decision = [Curve::Times(2.0), Curve::Over(self.0.len() as f32), Curve::Plus(-1.0)];
        Some(Detached::new(trees::formula(&self.0, source, 0).then(&decision), &Curve::ONTO_UNIT))
    }
}

/// The tree of labelled rows that hold nothing to tell apart.
fn mean_leaf(training: &Training) -> Tree {
    let count = training.examples.len() as f32;
    Tree::leaf(training.examples.iter().map(|example| example.value / count).sum())
}

struct ValueForest(Vec<Tree>);

impl Model for ValueForest {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        ValueTrees(&self.0).means(matrix, rows, out);
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        trees::contributions(&self.0, matrix.row(row), 1.0)
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        Some(self)
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        Some(ValueTrees(&self.0).detach(source))
    }
}

impl Posterior for ValueForest {
    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        ValueTrees(&self.0).bounds(matrix, rows, deviations, out);
    }

    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        ValueTrees(&self.0).covariances(matrix, rows)
    }

    fn promising(&self) -> &[u32] {
        &[]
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
                let is_binary = training.target == Target::Binary;
                let grow_forest = |Labelled { columns, rows, targets }| -> Result<Vec<Tree>> {
                    let jitter = training.seed.named("jitter");
                    let targets = if is_binary { jittered(targets, jitter) } else { targets };
                    let grow = |first: usize| {
                        let mut parameters = $parameters::default()
                            .with_n_trees(GROVE.min(self.trees - first))
                            .with_min_samples_leaf(self.min_leaf)
                            .with_seed(training.seed.at(first as u64).0);
                        parameters.m = (!is_binary).then_some(columns.len());
                        let regressor = $regressor::fit(&rows, &targets, parameters)?;
                        grove::trees(&regressor, &columns, is_binary)
                    };
                    let firsts = (0..self.trees).into_par_iter().step_by(GROVE);
                    let groves = firsts.map(grow).collect::<Result<Vec<_>>>()?;
                    Ok(groves.into_iter().flatten().collect())
                };
                if is_binary {
                    return fit_densely(training, |it| Ok(Box::new(Forest(grow_forest(it)?))));
                }
                let trees = Labelled::new(training).map(grow_forest).transpose()?;
                Ok(Box::new(ValueForest(trees.unwrap_or_else(|| vec![mean_leaf(training)]))))
            }
        }
    };
}

component! {
    /// A random forest, from smartcore.
    ///
    /// Each tree is grown on a bootstrap sample, and takes the best split among √d of the d columns.
    /// The probability is the mean of the leaves' shares of positives. Breiman 2001. For a number, a
    /// split is the best of all columns, and the posterior is the trees' mean and spread.
    Learner "random-forest" for Binary | Value => struct RandomForest {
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
    /// A number is learnt as by `random-forest`.
    Learner "extra-trees" for Binary | Value => struct ExtraTrees {
        /// The number of trees.
        trees: usize = 100, in Range::between(1.0, 10_000.0);
        /// The fewest labelled rows in a leaf.
        min_leaf: usize = 1, in Range::between(1.0, 1e6);
    }
}

forest_learner!(RandomForest, RandomForestRegressor, RandomForestRegressorParameters);
forest_learner!(ExtraTrees, ExtraTreesRegressor, ExtraTreesRegressorParameters);
