//! A model apart from its pool, and the reading of new records for it.

use crate::calls::{detached, interruptible, parse};
use crate::frame::{self, Column};
use crate::matrix::{Matrix, bytes, narrowed, share};
use crate::session::Session;
use crate::table::Table;
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rarefind_core::{Buffer, Scores, Storage};
use rarefind_formats::{ModelFile, ModelHeader, ReadOptions};
use std::path::PathBuf;
use std::sync::Arc;

/// The decision values and the probabilities of [`Scores`].
type ScoreBytes<'py> = (Bound<'py, PyByteArray>, Bound<'py, PyByteArray>);

fn score_bytes<'py>(py: Python<'py>, scores: &Scores) -> ScoreBytes<'py> {
    (bytes(py, &scores.decisions), bytes(py, &scores.probabilities))
}

/// Makes tables of new records.
#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct ModelReader(Arc<ModelHeader>);

#[pymethods]
impl ModelReader {
    /// `template` is from [`Table::template`].
    #[new]
    fn new(
        py: Python,
        template: &str,
        classes: Vec<String>,
        embed: Option<String>,
    ) -> PyResult<Self> {
        let template = detached(py, || Ok(serde_json::from_str(template)?))?;
        Ok(Self(Arc::new(ModelHeader { template, classes, embed })))
    }

    #[getter]
    fn headings(&self) -> Vec<&str> {
        self.0.template.headings()
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.classes.clone()
    }

    fn of_files(&self, py: Python, paths: Vec<PathBuf>, options: String) -> PyResult<Table> {
        let header = self.0.clone();
        interruptible(py, 0, move |_| {
            Ok(header.template.read(&paths, &parse(&options)?)?.table.into())
        })
    }

    fn of_frame(
        &self,
        py: Python,
        columns: Vec<(String, Bound<PyAny>)>,
        vectors: Vec<PyRef<Matrix>>,
        options: &str,
    ) -> PyResult<Table> {
        let columns = columns.into_iter().map(|(name, cells)| Column::new(name, &cells));
        let columns: Vec<Column> = columns.collect::<PyResult<_>>()?;
        let vectors: Vec<_> = vectors.iter().map(|matrix| matrix.0.clone()).collect();
        detached(py, || {
            let (names, cells) = frame::parts(&columns);
            Ok(self.0.template.read_frame(&names, &cells, vectors, &parse(options)?)?.into())
        })
    }

    /// `exact` has each value that `array` stores, as `float64`, if single precision may lose any.
    fn of_array(
        &self,
        py: Python,
        array: &Matrix,
        exact: Option<Bound<PyAny>>,
        vectors: Vec<PyRef<Matrix>>,
        options: &str,
    ) -> PyResult<Table> {
        let exact = exact.map(|values| share::<f64>(&values)).transpose()?;
        let exact = exact.filter(|_| !matches!(array.0.storage(), Storage::Bits(_)));
        let vectors: Vec<_> = vectors.iter().map(|matrix| matrix.0.clone()).collect();
        detached(py, || {
            let ReadOptions { uint8, .. } = parse(options)?;
            let array = match &exact {
                Some(exact) => Arc::new(with_values(&array.0, narrowed(exact))?),
                None => array.0.clone(),
            };
            if let Storage::Dense(values) | Storage::Sparse { values, .. } = array.storage() {
                let is_infinite = values.iter().any(|value| value.is_infinite());
                ensure!(!is_infinite, "the data holds a value that is infinite");
            }
            let cell = |row: usize, column: usize| match &exact {
                Some(exact) => stored_at(&array, row, column).map_or(0.0, |place| exact[place]),
                None => array.row(row as u32).value(column as u32).into(),
            };
            Ok(self.0.template.read_array(array.clone(), cell, vectors, uint8)?.into())
        })
    }

    /// The scores of a session's models, whatever their learners.
    fn score<'py>(
        &self,
        py: Python<'py>,
        session: &mut Session,
        table: &Table,
    ) -> PyResult<ScoreBytes<'py>> {
        let scores =
            detached(py, || session.session.score_new(&self.0.embedded(table.table.clone())?))?;
        Ok(score_bytes(py, &scores))
    }

    fn detach(&self, py: Python, session: &mut Session) -> PyResult<Model> {
        let predictor = detached(py, || session.session.predictor())?;
        Ok(ModelFile { header: (*self.0).clone(), predictor }.into())
    }
}

fn with_values(
    matrix: &rarefind_core::Matrix,
    values: Buffer<f32>,
) -> Result<rarefind_core::Matrix> {
    let storage = match matrix.storage() {
        Storage::Sparse { starts, columns, .. } => {
            Storage::Sparse { starts: starts.clone(), columns: columns.clone(), values }
        }
        _ => Storage::Dense(values),
    };
    rarefind_core::Matrix::new(matrix.rows(), matrix.columns(), storage)
}

/// The place of a cell among the values that a dense or sparse matrix stores.
fn stored_at(matrix: &rarefind_core::Matrix, row: usize, column: usize) -> Option<usize> {
    let Storage::Sparse { starts, columns, .. } = matrix.storage() else {
        return Some(row * matrix.columns() + column);
    };
    let place = columns[starts[row]..starts[row + 1]].binary_search(&(column as u32)).ok()?;
    Some(starts[row] + place)
}

#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct Model(Arc<ModelFile>);

impl From<ModelFile> for Model {
    fn from(model: ModelFile) -> Self {
        Self(Arc::new(model))
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || ModelFile::open(&path).map(Self::from))
    }

    #[staticmethod]
    fn from_bytes(py: Python, content: &[u8]) -> PyResult<Self> {
        detached(py, || ModelFile::from_bytes(content).map(Self::from))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        detached(py, || self.0.to_bytes())
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<usize> {
        detached(py, || self.0.save(&path))
    }

    fn reader(&self) -> ModelReader {
        ModelReader(Arc::new(self.0.header.clone()))
    }

    /// As JSON.
    fn target(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(serde_json::to_string(&self.0.predictor.target())?))
    }

    #[getter]
    fn kept_rows(&self) -> usize {
        self.0.predictor.kept_rows()
    }

    /// What whoever shares its file should know.
    fn notes(&self) -> Vec<String> {
        self.0.notes()
    }

    fn score<'py>(&self, py: Python<'py>, table: &Table) -> PyResult<ScoreBytes<'py>> {
        let scores = detached(py, || self.0.predict(table.table.clone()))?;
        Ok(score_bytes(py, &scores))
    }
}
