//! A Python classifier as a learner, and a Python function as a scorer.
//!
//! Each calls Python from one thread, once a step, and keeps a value for every row. Scoring then
//! needs no GIL and cannot fail.

use crate::calls::attach;
use crate::matrix::{bytes, parts, share};
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use rarefind_core::{Example, Learner, Matrix, Model, Ranked, Scorer, Step, Training, component};
use rarefind_formats::narrow;

/// The most values that are handed to a classifier at once.
const VALUES_AT_ONCE: usize = 1 << 22;

fn hook(py: Python<'_>, key: usize) -> PyResult<Bound<'_, PyAny>> {
    py.import("rarefind._hooks")?.call_method1("find", (key,))
}

fn split(examples: &[Example]) -> (Vec<u32>, Vec<u8>) {
    examples.iter().map(|example| (example.row, u8::from(example.positive))).unzip()
}

fn look_up(values: &[f32], rows: &[u32], out: &mut [f32]) {
    rows.iter().zip(out).for_each(|(&row, out)| *out = values[row as usize]);
}

component! {
    /// The classifier that a Python program gives as `learner`.
    Learner "python" => struct Classifier {
        /// Set by the Python package.
        hook: usize = 0;
    }
}

struct Decisions(Vec<f32>);

impl Learner for Classifier {
    fn fit(&self, training: &Training, _: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let matrix = training.matrix;
        let (rows, labels) = split(training.examples);
        let labelled = matrix.select(&rows);
        let all: Vec<u32> = (0..matrix.rows() as u32).collect();
        let at_once = VALUES_AT_ONCE / (matrix.stored() / matrix.rows().max(1) + 1) + 1;
        attach(|py| {
            let arguments = (parts(py, &labelled)?, bytes(py, &labels), training.seed.0);
            let decide = hook(py, self.hook)?.call_method1("fit", arguments)?;
            let mut decisions = Vec::with_capacity(all.len());
            for rows in all.chunks(at_once) {
                let values = decide.call1((parts(py, &matrix.select(rows))?,))?;
                decisions.extend_from_slice(&share::<f32>(&values)?);
            }
            ensure!(decisions.len() == all.len(), "it did not give a value for each row");
            Ok(Box::new(Decisions(decisions)) as Box<dyn Model>)
        })
    }
}

impl Model for Decisions {
    fn decide(&self, _matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        look_up(&self.0, rows, out);
    }
}

component! {
    /// The function that a Python program gives as `scorer`.
    Scorer "python" => struct Function {
        /// Set by the Python package.
        hook: usize = 0;
    }
    state {
        scores: Vec<f64>;
        open: Vec<u32>;
    }
}

impl Scorer for Function {
    fn prepare(&mut self, step: &Step) -> Result<()> {
        let open = step.candidates.iter().copied().filter(|&row| step.open[row as usize]);
        let open: Vec<u32> = open.collect();
        let (mut decisions, mut chances) = (vec![0.0; open.len()], vec![0.0; open.len()]);
        step.model().decide(&open, &mut decisions);
        step.model().probability(&open, &mut chances);
        let (labelled, labels) = split(step.examples);
        let scores = attach(|py| {
            let arrays = [
                bytes(py, &open),
                bytes(py, &decisions),
                bytes(py, &chances),
                bytes(py, &labelled),
                bytes(py, &labels),
            ];
            let arguments = (arrays, step.asked, step.budget, step.seed.at(step.asked as u64).0);
            Ok(share::<f64>(&hook(py, self.hook)?.call_method1("score", arguments)?)?.to_vec())
        })?;
        self.scores.resize(step.matrix.rows(), 0.0);
        open.iter().zip(scores).for_each(|(&row, score)| self.scores[row as usize] = score);
        self.open = open;
        Ok(())
    }

    fn score(&self, _step: &Step, rows: &[u32], out: &mut [f32]) {
        rows.iter().zip(out).for_each(|(&row, out)| *out = narrow(self.scores[row as usize]));
    }

    /// The loop compares `f32`, so it must show every row that ties there with the last of a batch.
    fn shortlist(&self, batch: usize) -> usize {
        let mut rounded: Vec<f32> =
            self.open.iter().map(|&row| narrow(self.scores[row as usize])).collect();
        if !(1..rounded.len()).contains(&batch) {
            return batch;
        }
        let last = *rounded.select_nth_unstable_by(batch - 1, |a, b| b.total_cmp(a)).1;
        rounded.iter().filter(|&&score| score >= last).count()
    }

    /// The sort is stable, and so scores that are truly equal stay in the loop's order.
    fn choose(&mut self, _step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let mut rows: Vec<u32> = shortlist.iter().map(|ranked| ranked.row).collect();
        // Adding zero turns -0 into 0.
        let exact = |row: &u32| self.scores[*row as usize] + 0.0;
        rows.sort_by(|a, b| exact(b).total_cmp(&exact(a)));
        rows.truncate(batch);
        Ok(rows)
    }
}
