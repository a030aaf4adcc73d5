//! The side that keeps the answers and fits the model.

use super::resolve;
use crate::calls::detached;
use crate::labels::{answer, code};
use crate::matrix::{Matrix, parts};
use anyhow::Context;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rarefind_core::{Action, Answer, Entry, Pool, Query, Session, Settings, Target};

/// A session on the rows that have been asked about or told. They are numbered as they came, and
/// such a number is a place.
#[pyclass(module = "rarefind._native")]
pub(crate) struct Fitter {
    session: Session,
    /// Whether a shard needs the labelled rows, besides the model.
    #[pyo3(get)]
    shares_rows: bool,
}

#[pymethods]
impl Fitter {
    #[new]
    fn new(py: Python, recipe: &str, seed: u64) -> PyResult<Self> {
        detached(py, || {
            let strategy = resolve(recipe)?;
            let empty = Pool::new(vec![rarefind_core::Matrix::dense(0, 1, Vec::new()).into()])?;
            let session = Session::new(&strategy, empty, Settings { seed, ..Settings::default() })?;
            Ok(Self { session, shares_rows: strategy.arms[0].scorer.name() != "greedy" })
        })
    }

    /// `rows` begins with those of the last call.
    fn grow(&mut self, py: Python, rows: &Matrix) -> PyResult<()> {
        detached(py, || self.session.grow(Pool::new(vec![rows.0.clone().into()])?))
    }

    /// Makes a row that a shard found pending.
    fn hold(&mut self, py: Python, place: u32, score: f32) -> PyResult<()> {
        let query = Query { row: place, arm: 0, arm_probability: 1.0, score, prediction: None };
        detached(py, || self.session.hold(query))
    }

    fn tell(&mut self, py: Python, place: u32, code: f64) -> PyResult<()> {
        detached(py, || self.session.tell(place, answer(Target::Binary, code)))
    }

    fn is_labelled(&self, place: u32) -> bool {
        self.session.is_labelled(place)
    }

    /// The weights and the bias of the model of every label.
    fn fit(&mut self, py: Python) -> PyResult<(Vec<f32>, f32)> {
        detached(py, || {
            let linear = self.session.linear()?.context("the model has no weights")?;
            Ok((linear.weights.to_vec(), linear.bias))
        })
    }

    /// The number of labels at each fit. The next fit starts from the last.
    fn fits(&self) -> Vec<usize> {
        let mut labels = 0;
        let mut fits = Vec::new();
        for action in self.session.actions() {
            match action {
                Action::Tell(_, answer) => labels += usize::from(*answer != Answer::Skip),
                Action::Fit => fits.push(labels),
                _ => {}
            }
        }
        fits
    }

    /// The labelled rows, oldest first.
    fn labelled<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let entries = self.session.history().iter().filter(|entry| entry.answer != Answer::Skip);
        let places: Vec<u32> = entries.map(|entry| entry.row).collect();
        parts(py, &self.session.pool().views()[0].matrix.select(&places))
    }

    /// The place and the score of each.
    fn pending(&self) -> Vec<(u32, f32)> {
        self.session.pending().iter().map(|query| (query.row, query.score)).collect()
    }

    /// Each answer's place and code, and its score if it was asked for.
    fn history(&self) -> Vec<(u32, f64, Option<f32>)> {
        let plain = |one: &Entry| (one.row, code(one.answer), one.query.map(|query| query.score));
        self.session.history().iter().map(plain).collect()
    }
}
