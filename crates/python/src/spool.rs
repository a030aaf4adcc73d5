//! Data in memory as files, which is how a project takes its records.

use crate::calls::{detached, interruptible};
use crate::frame::{self, Column};
use crate::matrix::Matrix;
use pyo3::prelude::*;
use rarefind_formats::{ColumnKind, ReadOptions, Records, encode_vectors, write_records};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

/// Writes columns as Parquet, with every cell as it is spelt: they are recognised when read.
#[pyfunction]
pub(crate) fn spool_columns(
    py: Python,
    path: PathBuf,
    columns: Vec<(String, Bound<PyAny>)>,
) -> PyResult<()> {
    let columns = columns.into_iter().map(|(name, cells)| Column::new(name, &cells));
    let columns: Vec<Column> = columns.collect::<PyResult<_>>()?;
    interruptible(py, 0, move |_| {
        let (names, cells) = frame::parts(&columns);
        let kinds = names.iter().map(|name| (name.clone(), ColumnKind::Identifier)).collect();
        let as_they_are = ReadOptions { kinds, no_label: true, ..ReadOptions::default() };
        write_records(&path, &Records::from_columns(&names, &cells, &as_they_are)?, &[])
    })
}

/// Writes vectors as a `.npy` file.
#[pyfunction]
pub(crate) fn spool_vectors(py: Python, path: PathBuf, vectors: &Matrix) -> PyResult<()> {
    detached(py, || {
        let mut out = BufWriter::new(File::create_new(path)?);
        encode_vectors(&vectors.0, &mut out)?;
        Ok(out.flush()?)
    })
}
