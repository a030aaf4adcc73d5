use super::{Columns, Labelled, fit_densely};
use anyhow::Result;
use rarefind_core::{Learner, Matrix, Model, Range, Training, component};
use rarefind_kernels::precise;
use rayon::prelude::*;
use smartcore::ensemble::extra_trees_regressor::{
    ExtraTreesRegressor, ExtraTreesRegressorParameters,
};
use smartcore::ensemble::random_forest_regressor::{
    RandomForestRegressor, RandomForestRegressorParameters,
};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;

/// A forest is made of groves of so many trees. Threads grow them side by side, and one stays in
/// the cache while a chunk of rows goes through it.
const GROVE: usize = 10;
/// The most values in such a chunk.
const CHUNK_VALUES: usize = 1 << 16;

/// Regressors on targets of 0 and 1, whose predictions are probabilities of a positive.
struct Forest<G> {
    columns: Columns,
    /// Each with its number of trees.
    groves: Vec<(G, usize)>,
    predict: fn(&G, &DenseMatrix<f64>) -> Result<Vec<f64>, Failed>,
}

impl<G: Send + Sync + 'static> Model for Forest<G> {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let all_trees: usize = self.groves.iter().map(|(_, trees)| trees).sum();
        let chunk = CHUNK_VALUES / self.columns.used.len();
        for (rows, out) in rows.chunks(chunk).zip(out.chunks_mut(chunk)) {
            let (values, mut votes) = (self.columns.gather(matrix, rows), vec![0.0; rows.len()]);
            for (grove, trees) in &self.groves {
                let shares = (self.predict)(grove, &values)
                    .expect("a fitted model predicts rows as wide as those it was fitted on");
                precise::add_scaled(&mut votes, *trees as f64, &shares);
            }
            for (out, votes) in out.iter_mut().zip(votes) {
                *out = (2.0 * votes / all_trees as f64 - 1.0).clamp(-1.0, 1.0) as f32;
            }
        }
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
                    let grow = |first: usize| {
                        let trees = GROVE.min(self.trees - first);
                        let parameters = $parameters::default()
                            .with_n_trees(trees)
                            .with_min_samples_leaf(self.min_leaf)
                            .with_seed(training.seed.at(first as u64).0);
                        Ok(($regressor::fit(&rows, &targets, parameters)?, trees))
                    };
                    let firsts = (0..self.trees).into_par_iter().step_by(GROVE);
                    let groves = firsts.map(grow).collect::<Result<_>>()?;
                    Ok(Box::new(Forest { columns, groves, predict: $regressor::predict }))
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
