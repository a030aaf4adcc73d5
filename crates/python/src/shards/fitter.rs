//! The side that fits the model.

use super::resolve;
use crate::calls::detached;
use crate::matrix::Matrix;
use anyhow::Context;
use pyo3::prelude::*;
use rarefind_core::{Example, Learner, Model, Seed, Strategy, Target, Training};

/// The linear model of the labelled rows.
#[pyclass(module = "rarefind._native")]
pub(crate) struct Fitter {
    learner: Box<dyn Learner>,
    seed: Seed,
    model: Option<Box<dyn Model>>,
    seen: usize,
    /// Whether a shard needs the labelled rows, besides the model.
    #[pyo3(get)]
    shares_rows: bool,
}

#[pymethods]
impl Fitter {
    #[new]
    fn new(py: Python, recipe: &str, seed: u64) -> PyResult<Self> {
        detached(py, || {
            let Strategy { models, arms, .. } = resolve(recipe)?;
            Ok(Self {
                learner: models[0].learner.learner()?,
                seed: models[0].seed(Seed(seed)),
                model: None,
                seen: 0,
                shares_rows: arms[0].scorer.name() != "greedy",
            })
        })
    }

    /// `labelled` begins with the rows of the last call. On dense or packed rows `linear-svm` reads
    /// only the labelled ones, and so its warm start carries over to the longer matrix.
    fn fit(
        &mut self,
        py: Python,
        labelled: &Matrix,
        labels: Vec<bool>,
    ) -> PyResult<(Vec<f32>, f32)> {
        detached(py, || {
            let examples = (0..).zip(labels).map(|(row, positive)| Example::new(row, positive));
            let (matrix, examples, seed) = (&*labelled.0, &Vec::from_iter(examples), self.seed);
            if self.model.is_none() || self.seen < examples.len() {
                let training =
                    Training { matrix, examples, candidates: &[], seed, target: Target::Binary };
                self.model = Some(self.learner.fit(&training, self.model.take())?);
                self.seen = examples.len();
            }
            let linear = self.model.as_ref().and_then(|model| model.linear());
            let linear = linear.context("the model has no weights")?;
            Ok((linear.weights.to_vec(), linear.bias))
        })
    }
}
