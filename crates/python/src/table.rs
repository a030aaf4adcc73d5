//! Records from arrays, strings, data frames and files.

use crate::calls::{Error, detached, interruptible, parse};
use crate::frame::{self, Column, strings};
use crate::labels::{class_names, code_of_row};
use crate::matrix::{Matrix, Offsets, bytes, share};
use anyhow::ensure;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};
use rarefind_core::{Categories, Labels, Numbers, Storage, Text, TextRole};
use rarefind_formats::{
    ColumnKind, Conversions, Dataset, ReadOptions, Template, duplicates, read_dataset,
    read_records, require_something_to_learn, used_columns,
};
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

/// Below this many values, 16 MB, a scaled copy costs nothing worth saving.
const FEWEST_IN_PLACE: usize = 1 << 22;
/// Columns whose sizes differ by less than this factor gain little from scaling.
const ONE_SCALE: f64 = 10.0;
const ROLES: [(&str, TextRole); 3] =
    [("title", TextRole::Title), ("abstract", TextRole::Abstract), ("other", TextRole::Other)];

#[derive(Clone, Default)]
#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct Table {
    pub(crate) table: rarefind_core::Table,
    /// The column of a data frame or a file that was taken for labels. It is never learnt from.
    #[pyo3(get)]
    label_column: Option<String>,
    labels: Option<Arc<Labels>>,
    #[pyo3(get)]
    why_unlabelled: Option<String>,
    #[pyo3(get)]
    notes: Vec<String>,
    /// How many records each file gave.
    #[pyo3(get)]
    file_rows: Vec<usize>,
    /// The record that each is a duplicate of, if they were looked for.
    pub(crate) duplicate_of: Vec<Option<u32>>,
    /// Those of the data frame or the files, learnt from or not.
    read_columns: Vec<rarefind_formats::Column>,
    conversions: Conversions,
    /// The columns of the array that it was made of, and their offsets.
    array: (usize, Arc<Offsets>),
}

impl From<rarefind_core::Table> for Table {
    fn from(table: rarefind_core::Table) -> Self {
        Self { table, ..Self::default() }
    }
}

impl From<Dataset> for Table {
    fn from(dataset: Dataset) -> Self {
        let Dataset {
            table, labels, notes, why_unlabelled, columns, conversions, file_rows, ..
        } = dataset;
        let labels = Some(Arc::new(labels));
        let label = columns.iter().find(|column| column.kind == ColumnKind::Label);
        let label_column = label.map(|column| column.name.clone());
        Self {
            table,
            label_column,
            labels,
            why_unlabelled,
            notes,
            file_rows,
            duplicate_of: Vec::new(),
            read_columns: columns,
            conversions,
            array: Default::default(),
        }
    }
}

/// A label of two classes, from 1, 0, or -1 for none.
pub(crate) fn label(code: i8) -> Option<bool> {
    (code >= 0).then_some(code > 0)
}

fn read_options(json: &str, finds_classes: bool) -> anyhow::Result<ReadOptions> {
    let options = ReadOptions { finds_classes, ..parse(json)? };
    options.check_labels()?;
    Ok(options)
}

fn all_values(matrix: &rarefind_core::Matrix, holds: impl Fn(f32) -> bool + Sync) -> bool {
    let (Storage::Dense(values) | Storage::Sparse { values, .. }) = matrix.storage() else {
        return true;
    };
    // `fold` has no early exit, and so is vectorised.
    values.par_chunks(1 << 16).all(|part| part.iter().fold(true, |all, &value| all & holds(value)))
}

/// Whether the rows are many, and like embeddings: complete, and on one scale in every column.
fn needs_no_scaling(matrix: &rarefind_core::Matrix) -> bool {
    /// Mean squares outside these belong to times, missing-value codes or e-values.
    const EVERYDAY: std::ops::Range<f64> = 1e-20..1e10;
    let Storage::Dense(values) = matrix.storage() else { return false };
    if values.len() < FEWEST_IN_PLACE {
        return false;
    }
    let width = matrix.columns();
    let of_part = |part: &[f32]| {
        let mut sums = vec![0.0; width];
        for row in part.chunks_exact(width) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value).powi(2));
        }
        sums
    };
    // The parts depend on the shape alone, so the sums do not change with the threads.
    let parts: Vec<_> =
        values.par_chunks(matrix.rows().div_ceil(64) * width).map(of_part).collect();
    let mean =
        |column: usize| parts.iter().map(|sums| sums[column]).sum::<f64>() / matrix.rows() as f64;
    let squares: Vec<f64> = (0..width).map(mean).collect();
    let largest = squares.iter().copied().fold(0.0, f64::max);
    // A missing value makes its square NaN, which is near nothing.
    let is_near = |&square: &f64| square == 0.0 || square * ONE_SCALE.powi(2) >= largest;
    EVERYDAY.contains(&largest) && squares.iter().all(is_near)
}

#[pymethods]
impl Table {
    /// A table from what [`Table::columns`] gave.
    #[new]
    #[pyo3(signature = (rows, numbers=None, categories=vec![], texts=vec![], vectors=vec![]))]
    fn new(
        rows: usize,
        numbers: Option<(Vec<String>, PyRef<Matrix>)>,
        categories: Vec<(String, Vec<String>, Bound<PyAny>)>,
        texts: Vec<(String, String, Bound<PyAny>)>,
        vectors: Vec<PyRef<Matrix>>,
    ) -> PyResult<Self> {
        let numbers = numbers
            .map(|(names, matrix)| Numbers { names: names.into(), matrix: matrix.0.clone() });
        let categories = categories.into_iter().map(|(name, levels, codes)| {
            Ok(Categories { name, levels: levels.into(), codes: share::<u32>(&codes)?[..].into() })
        });
        let texts = texts.into_iter().map(|(name, role, cells)| {
            let role = ROLES.iter().find(|(word, _)| *word == role);
            let role = role.ok_or_else(|| Error::new_err("a text has an unknown role"))?.1;
            Ok(Text { name, role, cells: Arc::new(strings(&cells)?) })
        });
        Ok(Self::from(rarefind_core::Table {
            rows,
            numbers,
            categories: categories.collect::<PyResult<_>>()?,
            texts: texts.collect::<PyResult<_>>()?,
            vectors: vectors.iter().map(|matrix| matrix.0.clone()).collect(),
            embedding: None,
        }))
    }

    /// Every column that is learnt from, in plain values, for a pickle.
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let rarefind_core::Table { rows, numbers, categories, texts, vectors, .. } = &self.table;
        let numbers = numbers.as_ref().map(|one| (&one.names[..], Matrix(one.matrix.clone())));
        let categories =
            categories.iter().map(|one| (&one.name, &one.levels[..], bytes(py, &one.codes)));
        let texts = texts.iter().map(|text| {
            let role = ROLES.iter().find(|(_, role)| *role == text.role).map(|(word, _)| word);
            (&text.name, role, Vec::from_iter(text.cells.iter()))
        });
        let vectors = vectors.iter().cloned().map(Matrix);
        (rows, numbers, Vec::from_iter(categories), Vec::from_iter(texts), Vec::from_iter(vectors))
            .into_pyobject(py)
    }

    /// With `scaled`, the user has asked for a scale, and so the columns are always numbers.
    #[staticmethod]
    fn of_matrix(py: Python, matrix: &Matrix, scaled: bool) -> PyResult<Self> {
        let array = (matrix.0.columns(), matrix.offsets());
        let matrix = &matrix.0;
        detached(py, || {
            ensure!(
                all_values(matrix, |value| !value.is_infinite()),
                "the data holds a value that is infinite"
            );
            let (rows, numbers) =
                (matrix.rows(), Some(used_columns(Arc::new((**matrix).clone()))?));
            let mut table = rarefind_core::Table { rows, numbers, ..Default::default() };
            if matches!(matrix.storage(), Storage::Bits(_))
                || !scaled && array.1.is_empty() && needs_no_scaling(matrix)
            {
                table.vectors.extend(table.numbers.take().map(|numbers| numbers.matrix));
            }
            Ok(Self { array, ..table.into() })
        })
    }

    #[staticmethod]
    fn of_frame(
        py: Python,
        columns: Vec<(String, Bound<PyAny>)>,
        categorical: Vec<String>,
        options: String,
        finds_classes: bool,
    ) -> PyResult<Self> {
        let columns = columns.into_iter().map(|(name, cells)| Column::new(name, &cells));
        let columns: Vec<Column> = columns.collect::<PyResult<_>>()?;
        interruptible(py, 0, move |_| {
            Ok(frame::read(&columns, &categorical, read_options(&options, finds_classes)?)?.into())
        })
    }

    #[staticmethod]
    fn of_files(
        py: Python,
        paths: Vec<PathBuf>,
        options: String,
        finds_classes: bool,
        groups: bool,
    ) -> PyResult<Self> {
        interruptible(py, 0, move |_| {
            let options = read_options(&options, finds_classes)?;
            if !groups {
                return Ok(read_dataset(&paths, &options)?.into());
            }
            let records = read_records(&paths, &options)?;
            Ok(Self { duplicate_of: duplicates(&records), ..records.dataset()?.into() })
        })
    }

    fn with_vectors(&self, py: Python, vectors: &Matrix) -> PyResult<Self> {
        detached(py, || {
            let (rows, given) = (self.table.rows, vectors.0.rows());
            ensure!(rows == given, "there are {given} vectors for {rows} records");
            ensure!(
                all_values(&vectors.0, f32::is_finite),
                "the vectors hold a value that is missing or infinite"
            );
            let mut grown = self.clone();
            grown.table.vectors.push(vectors.0.clone());
            Ok(grown)
        })
    }

    fn require_something_to_learn(&self, py: Python) -> PyResult<()> {
        detached(py, || require_something_to_learn(&self.table, &self.read_columns))
    }

    /// The code of each cell of the label column.
    fn labels<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let Some(labels) = &self.labels else { return bytes::<f64>(py, &[]) };
        bytes(py, &Vec::from_iter((0..labels.rows() as u32).map(|row| code_of_row(labels, row))))
    }

    /// The classes of the label column, if it has several.
    #[getter]
    fn class_names(&self) -> Vec<String> {
        self.labels.as_deref().map_or(Vec::new(), |labels| class_names(labels).to_vec())
    }

    /// How new records become such a table, as JSON.
    fn template(&self, py: Python) -> PyResult<String> {
        let Self { table, read_columns, conversions, array: (width, offsets), .. } = self;
        detached(py, || {
            let template = match read_columns[..] {
                [] => Template::without_headings(table, *width, offsets),
                _ => Template::new(table, read_columns, conversions),
            };
            Ok(serde_json::to_string(&template)?)
        })
    }

    fn __len__(&self) -> usize {
        self.table.rows
    }
}
