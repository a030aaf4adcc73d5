//! A data frame's columns, recognised as a file's would be.

use crate::matrix::share;
use anyhow::Result;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;
use rarefind_core::{Buffer, Strings};
use rarefind_formats::{ColumnKind, Dataset, DecimalMark, FrameColumn, ReadOptions, read_frame};

pub(crate) struct Column {
    name: String,
    cells: Cells,
}

enum Cells {
    /// NaN marks a missing one.
    Numbers(Buffer<f64>),
    Text(Strings),
}

pub(crate) fn strings(cells: &Bound<PyAny>) -> PyResult<Strings> {
    cells.try_iter()?.map(|cell| cell?.extract::<PyBackedStr>()).collect()
}

impl Column {
    /// `cells` is a list of strings or an array of `float64`.
    pub(crate) fn new(name: String, cells: &Bound<PyAny>) -> PyResult<Self> {
        let cells = match cells.is_instance_of::<PyList>() {
            true => Cells::Text(strings(cells)?),
            false => Cells::Numbers(share(cells)?),
        };
        Ok(Self { name, cells })
    }
}

/// The names and the cells.
pub(crate) fn parts(columns: &[Column]) -> (Vec<String>, Vec<FrameColumn<'_>>) {
    let cells = columns.iter().map(|column| match &column.cells {
        Cells::Numbers(values) => FrameColumn::Numbers(values),
        Cells::Text(cells) => FrameColumn::Text(cells),
    });
    (columns.iter().map(|column| column.name.clone()).collect(), cells.collect())
}

/// `categorical` names the columns whose type says that they hold categories.
pub(crate) fn read(
    columns: &[Column],
    categorical: &[String],
    mut options: ReadOptions,
) -> Result<Dataset> {
    let (names, cells) = parts(columns);
    // Python writes a decimal point, and 1.234 must not be taken for a thousand.
    options.decimal.get_or_insert(DecimalMark::Point);
    let dataset = read_frame(&names, &cells, &options)?;
    // Only reading shows which of them are not the label or an identifier.
    let chosen = options.kinds.len();
    for (name, found) in names.iter().zip(&dataset.columns) {
        if found.learnt && found.kind == ColumnKind::Number && categorical.contains(name) {
            options.kinds.entry(name.clone()).or_insert(ColumnKind::Category);
        }
    }
    if options.kinds.len() == chosen {
        return Ok(dataset);
    }
    drop(dataset);
    read_frame(&names, &cells, &options)
}
