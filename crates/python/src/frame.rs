//! A data frame's columns, recognised as a file's would be.
//!
//! Recognition reads text. Spelling out every number of a large frame would take longer than the
//! search, so a sample says which columns are plain numbers, and those are copied as they are.

use crate::matrix::share;
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;
use rarefind_core::{Buffer, Matrix, Numbers, Strings};
use rarefind_formats::{ColumnKind, Dataset, ReadOptions, Records};
use rayon::prelude::*;
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

const SAMPLE: usize = 1000;
/// A reader may subtract an offset from larger numbers, such as times, to keep their precision.
const LARGEST_PLAIN: f64 = 1e6;

pub(crate) struct Column {
    pub(crate) name: String,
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

    fn len(&self) -> usize {
        match &self.cells {
            Cells::Numbers(values) => values.len(),
            Cells::Text(cells) => cells.len(),
        }
    }

    fn numbers(&self) -> Option<&[f64]> {
        match &self.cells {
            Cells::Numbers(values) => Some(values),
            Cells::Text(_) => None,
        }
    }

    /// The text of every `step`th cell.
    pub(crate) fn spell(&self, step: usize) -> Strings {
        let values = match &self.cells {
            Cells::Numbers(values) => values,
            Cells::Text(cells) => return cells.iter().step_by(step).collect(),
        };
        let (mut cells, mut cell) = (Strings::default(), String::new());
        for value in values.iter().step_by(step) {
            cell.clear();
            if !value.is_nan() {
                write!(cell, "{value}").expect("a string takes any text");
            }
            cells.push(&cell);
        }
        cells
    }
}

/// Recognises every `step`th row of some columns.
fn recognise(columns: &[&Column], step: usize, options: &ReadOptions) -> Result<Records> {
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let cells = columns.par_iter().map(|column| column.spell(step)).collect();
    Records::from_columns(&names, cells, options)
}

/// `categorical` names the columns whose type says that they hold categories.
pub(crate) fn read(
    columns: &[Column],
    categorical: &[String],
    mut options: ReadOptions,
) -> Result<Dataset> {
    let all: Vec<&Column> = columns.iter().collect();
    let rows = all.first().map_or(0, |column| column.len());
    ensure!(all.iter().all(|column| column.len() == rows), "the columns differ in length");
    // Python writes a decimal point, and 1.234 must not be taken for a thousand.
    options.decimal.get_or_insert(rarefind_formats::DecimalMark::Point);
    let step = rows.div_ceil(SAMPLE).max(1);
    // The sample may lack a rare class, and so is not asked to find it.
    let any_class = ReadOptions { positive: None, ..options.clone() };
    let sample = recognise(&all, step, if step == 1 { &options } else { &any_class })?;

    let mut is_plain = vec![false; all.len()];
    for (place, (column, found)) in all.iter().zip(sample.columns()).enumerate() {
        let is_number = found.learnt && found.kind == ColumnKind::Number;
        let is_open = !options.kinds.contains_key(&column.name);
        if is_number && is_open && categorical.contains(&column.name) {
            options.kinds.insert(column.name.clone(), ColumnKind::Category);
        } else {
            // Only all of its rows show whether the first column just counts them.
            is_plain[place] = is_number && is_open && step > 1 && place > 0;
        }
    }
    let mut labels = Vec::new();
    if let Some(place) = sample.schema().label().filter(|_| step > 1) {
        options.label = Some(all[place].name.clone());
        let alone = ReadOptions {
            kinds: Default::default(),
            title_column: None,
            abstract_column: None,
            ..options.clone()
        };
        labels = recognise(&all[place..=place], 1, &alone)?.labels();
    } else if step > 1 {
        options.no_label = options.positive.is_none();
    }
    is_plain.par_iter_mut().zip(&all).for_each(|(is_plain, column)| {
        *is_plain &= column.numbers().is_some_and(|values| needs_no_reading(values, &labels));
    });

    let others: Vec<&Column> =
        (0..all.len()).filter(|&at| !is_plain[at]).map(|at| all[at]).collect();
    let mut dataset = recognise(&others, 1, &options)?.dataset()?;
    if others.len() < all.len() {
        let read = dataset.table.numbers.take();
        let names = sample.columns().iter().map(|column| column.name.as_str());
        let plain = all.iter().zip(is_plain).map(|(one, plain)| one.numbers().filter(|_| plain));
        dataset.table.numbers = Some(side_by_side(rows, names.zip(plain), read)?);
    }
    Ok(dataset)
}

/// Whether the values are of an everyday size, and cannot be the labels in disguise.
fn needs_no_reading(values: &[f64], labels: &[Option<bool>]) -> bool {
    let given = |class| {
        let pairs = values.iter().zip(labels);
        let of_class =
            pairs.filter(move |(value, label)| **label == Some(class) && !value.is_nan());
        of_class.map(|(&value, _)| value)
    };
    let varies = |class| given(class).next().map(|first| given(class).any(|value| value != first));
    let is_innocent = varies(true).zip(varies(false)).is_some_and(|(one, other)| one || other);
    (labels.is_empty() || is_innocent) && !values.iter().any(|value| value.abs() > LARGEST_PLAIN)
}

/// The plain columns and those that were `read`, in the frame's order.
fn side_by_side<'a>(
    rows: usize,
    columns: impl Iterator<Item = (&'a str, Option<&'a [f64]>)>,
    read: Option<Numbers>,
) -> Result<Numbers> {
    const ROWS_AT_ONCE: usize = 256;
    enum Source<'a> {
        Plain(&'a [f64]),
        Read(usize),
    }

    let read_names = read.iter().flat_map(|read| read.names.iter().map(String::as_str));
    let places: HashMap<&str, usize> = read_names.zip(0..).collect();
    let read_width = read.as_ref().map_or(0, |read| read.matrix.columns());
    ensure!(places.len() == read_width, "a column of index:value pairs cannot go with numbers");
    let sources = columns.filter_map(|(name, plain)| {
        let source = plain.map(Source::Plain).or(places.get(name).copied().map(Source::Read));
        Some((name.to_owned(), source?))
    });
    let (names, sources): (Vec<String>, Vec<Source>) = sources.unzip();

    let width = sources.len();
    let mut values = vec![0.0; rows * width];
    values.par_chunks_mut(ROWS_AT_ONCE * width).enumerate().for_each(|(block, out)| {
        let span = block * ROWS_AT_ONCE..rows.min((block + 1) * ROWS_AT_ONCE);
        let read: Vec<f32> = (read.iter())
            .flat_map(|read| {
                span.clone().flat_map(|row| read.matrix.row(row as u32).to_dense(read_width))
            })
            .collect();
        for (place, source) in sources.iter().enumerate() {
            let cells = out[place..].iter_mut().step_by(width);
            match *source {
                Source::Plain(column) => {
                    cells.zip(&column[span.clone()]).for_each(|(cell, &value)| *cell = value as f32)
                }
                Source::Read(at) => (cells.zip(read[at..].iter().step_by(read_width)))
                    .for_each(|(cell, &value)| *cell = value),
            }
        }
    });
    Ok(Numbers { names: names.into(), matrix: Arc::new(Matrix::dense(rows, width, values)) })
}
