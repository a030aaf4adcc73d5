//! A Python estimator as a learner, and a Python function or query strategy as a scorer.
//!
//! Each calls Python from one thread, once a step, and keeps a value for every row. Scoring then
//! needs no GIL and cannot fail.

use crate::calls::{Error, attach};
use crate::matrix::{bytes, parts, share};
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rarefind_core::{
    Example, Learner, Matrix, Model, Needs, Ranked, Scorer, Step, Target, Training, classes,
    component,
};
use rarefind_formats::narrow;
use std::sync::{Mutex, PoisonError};

/// The most values that are handed to a classifier at once.
const VALUES_AT_ONCE: usize = 1 << 22;

fn hook(py: Python<'_>, key: usize) -> PyResult<Bound<'_, PyAny>> {
    py.import("rarefind._hooks")?.call_method1("find", (key,))
}

/// The rows, and the class or the number of each.
fn split(examples: &[Example], target: Target) -> (Vec<u32>, Vec<f32>) {
    let label = |example: &Example| match target {
        Target::Value { .. } => example.value,
        _ => f32::from(example.class),
    };
    examples.iter().map(|example| (example.row, label(example))).unzip()
}

/// The kind of target and its number of classes, as `_hooks` names them.
fn described(target: Target) -> (&'static str, usize) {
    let kind = match target {
        Target::Binary => "binary",
        Target::Classes { .. } => "classes",
        Target::Value { .. } => "value",
    };
    (kind, target.class_count())
}

fn look_up(values: &[f32], rows: &[u32], out: &mut [f32]) {
    rows.iter().zip(out).for_each(|(&row, out)| *out = values[row as usize]);
}

component! {
    /// The classifier or regressor that a Python program gives as `learner`.
    Learner "python" for Binary | Classes | Value => struct Estimator {
        /// Set by the Python package.
        hook: usize = 0;
        /// Its name in results.
        object: String = "python".to_owned();
    }
}

struct Decisions(Vec<f32>);

/// The probability of each class, row after row.
struct ClassProbabilities {
    values: Vec<f32>,
    classes: usize,
}

impl Learner for Estimator {
    fn fit(&self, training: &Training, _: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let Training { matrix, target, .. } = *training;
        // A regressor may need the numbers as they were told, such as counts or their logarithm.
        let turn = |values: &mut [f32]| {
            for value in values {
                *value = target.oriented(f64::from(*value)) as f32;
            }
        };
        let (rows, mut labels) = split(training.examples, target);
        turn(&mut labels);
        let labelled = matrix.select(&rows);
        let all: Vec<u32> = (0..matrix.rows() as u32).collect();
        let at_once = VALUES_AT_ONCE / (matrix.stored() / matrix.rows().max(1) + 1) + 1;
        let mut values: Vec<f32> = attach(|py| {
            let arguments =
                (parts(py, &labelled)?, bytes(py, &labels), described(target), training.seed.0);
            let predict = hook(py, self.hook)?.call_method1("fit", arguments)?;
            let mut values = Vec::with_capacity(all.len());
            for rows in all.chunks(at_once) {
                let some = predict.call1((parts(py, &matrix.select(rows))?,))?;
                values.extend_from_slice(&share::<f32>(&some)?);
            }
            Ok(values)
        })?;
        let width = if let Target::Classes { count } = target { usize::from(count) } else { 1 };
        ensure!(values.len() == width * all.len(), "{} gave no value for some rows", self.object);
        if width > 1 {
            return Ok(Box::new(ClassProbabilities { values, classes: width }));
        }
        turn(&mut values);
        Ok(Box::new(Decisions(values)))
    }
}

impl Model for ClassProbabilities {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        classes::margins(self, self.classes, matrix, rows, out);
    }

    fn class_probabilities(&self, _matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        for (&row, out) in rows.iter().zip(out.chunks_mut(self.classes)) {
            out.copy_from_slice(&self.values[row as usize * self.classes..][..self.classes]);
        }
    }
}

impl Model for Decisions {
    fn decide(&self, _matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        look_up(&self.0, rows, out);
    }
}

/// The address of a step's matrix, for the length of one call. Most scorers never read it, and
/// should not pay for a copy.
#[pyclass(frozen, module = "rarefind._native")]
struct LentMatrix(Mutex<Option<usize>>);

#[pymethods]
impl LentMatrix {
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let lent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let address = lent.ok_or_else(|| Error::new_err("`features` is read within its step"))?;
        // SAFETY: `Loan` takes the address back, under this lock, before the matrix's borrow ends.
        parts(py, unsafe { &*std::ptr::with_exposed_provenance::<Matrix>(address) })
    }
}

struct Loan<'py>(Bound<'py, LentMatrix>);

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        *self.0.get().0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

/// What a scorer's hook keeps from one step of a session to the next.
#[derive(Default)]
struct Memory(Option<Py<PyDict>>);

impl Memory {
    /// Has a hook's `respond` take a step with these open rows, and `own`.
    fn consult<'py>(
        &mut self,
        py: Python<'py>,
        key: usize,
        step: &Step,
        open: &[u32],
        own: Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let memory = self.0.get_or_insert_with(|| PyDict::new(py).unbind()).clone_ref(py);
        let address = std::ptr::from_ref(step.matrix).expose_provenance();
        let loan = Loan(Bound::new(py, LentMatrix(Mutex::new(Some(address))))?);
        let (labelled, labels) = split(step.examples, step.target);
        let arrays = [bytes(py, open), bytes(py, &labelled), bytes(py, &labels)];
        let progress = (step.asked, step.budget, step.seed.at(step.asked as u64).0);
        let arguments = (arrays, described(step.target), progress, loan.0.clone(), memory, own);
        hook(py, key)?.call_method1("respond", arguments)
    }
}

fn open_rows(step: &Step) -> Vec<u32> {
    step.candidates.iter().copied().filter(|&row| step.open[row as usize]).collect()
}

component! {
    /// The query strategy of scikit-activeml that a Python program gives as `scorer`.
    Scorer "scikit-activeml" for Binary | Classes | Value => struct QueryStrategy {
        /// Set by the Python package.
        hook: usize = 0;
    }
    state {
        open: Vec<u32>;
        memory: Memory;
    }
}

/// It picks a whole batch itself, and so every open row is on the shortlist.
impl Scorer for QueryStrategy {
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.open = open_rows(step);
        Ok(())
    }

    fn score(&self, _step: &Step, _rows: &[u32], out: &mut [f32]) {
        out.fill(0.0);
    }

    fn shortlist(&self, _batch: usize) -> usize {
        self.open.len()
    }

    fn choose(&mut self, step: &Step, _shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        attach(|py| {
            let own = (bytes(py, step.candidates), batch).into_pyobject(py)?;
            let rows = self.memory.consult(py, self.hook, step, &self.open, own)?;
            Ok(rows.extract::<Vec<u32>>()?)
        })
    }
}

component! {
    /// The function that a Python program gives as `scorer`.
    Scorer "python" for Binary | Classes | Value => struct Function {
        /// Set by the Python package.
        hook: usize = 0;
    }
    state {
        scores: Vec<f64>;
        open: Vec<u32>;
        memory: Memory;
    }
}

impl Scorer for Function {
    fn prepare(&mut self, step: &Step) -> Result<()> {
        let open = open_rows(step);
        let mut decisions = vec![0.0; open.len()];
        step.model().decide(&open, &mut decisions);
        let mut chances = vec![f32::NAN; open.len()];
        match step.target {
            Target::Binary => step.model().probability(&open, &mut chances),
            Target::Classes { count } => {
                chances = vec![0.0; open.len() * usize::from(count)];
                step.model().class_probabilities(&open, &mut chances);
            }
            Target::Value { .. } => {}
        }
        let scores = attach(|py| {
            let own = (bytes(py, &decisions), bytes(py, &chances)).into_pyobject(py)?;
            let scores = self.memory.consult(py, self.hook, step, &open, own)?;
            Ok(share::<f64>(&scores)?.to_vec())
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
