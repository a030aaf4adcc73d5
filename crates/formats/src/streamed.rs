//! Columns that become numbers as they are read, so that their text is never held.
//!
//! They are chosen from the first rows. If a later cell does not fit, the files are read again.
//! None has an offset, as that is chosen from all of a column's exact values.

use crate::DecimalMark;
use crate::cell::{Scalar, is_nan, is_padded_code, parse_number};
use crate::pairs::PairRows;
use crate::precision::narrow;
use crate::recognise::Marks;
use crate::vectors::List;
use anyhow::Result;
use std::sync::Arc;

/// The columns to stream, by their places in the sheet.
#[derive(Default)]
pub(crate) struct Plan {
    /// In the order in which they make a row.
    pub scalars: Vec<(usize, Scalar)>,
    /// A column of vectors, and their length.
    pub list: Option<(usize, usize)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Streamed {
    /// For each column of scalars, its place in a row of `values`, and how it is written.
    pub slots: Arc<[Option<(usize, Scalar)>]>,
    pub width: usize,
    pub values: Vec<f32>,
    /// The first record with a cell that says NaN.
    pub first_nan: Option<usize>,
    /// What the first rows said before their text was dropped. None until there is a plan.
    pub head: Option<Head>,
    /// The features of a LIBSVM file.
    pub pairs: Option<PairRows>,
    pub list: Option<List>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Head {
    /// The decimal marks that all the columns showed, and those that the streamed ones did.
    pub marks: Marks,
    pub streamed_marks: Marks,
    /// The first value of each column.
    pub examples: Vec<String>,
}

impl Streamed {
    #[inline]
    pub fn slot(&self, column: usize) -> Option<&(usize, Scalar)> {
        self.slots.get(column)?.as_ref()
    }

    pub fn list_at(&self, column: usize) -> Option<&List> {
        self.list.as_ref().filter(|list| list.place == column)
    }

    /// The same plan with no rows.
    pub fn emptied(&self) -> Self {
        let list = self.list.as_ref().map(|list| List::new(list.place, list.length));
        Self { slots: self.slots.clone(), width: self.width, list, ..Self::default() }
    }

    /// Adds the values of further rows, which start at the row `first`.
    pub fn append(&mut self, more: Self, first: usize) {
        self.first_nan = self.first_nan.or(more.first_nan.map(|row| first + row));
        self.values.extend(more.values);
        if let Some((list, more)) = self.list.as_mut().zip(more.list) {
            list.append(more);
        }
    }

    pub fn truncate(&mut self, rows: usize) {
        self.values.truncate(rows * self.width);
        self.list.iter_mut().for_each(|list| list.truncate(rows));
    }
}

/// A streamed column was not what its first rows promised.
#[derive(Debug, thiserror::Error)]
#[error("a column of numbers holds something else")]
pub(crate) struct NeedsText;

/// The value of a cell in a streamed column.
#[inline]
pub(crate) fn convert(
    scalar: &Scalar,
    cell: &str,
    row: usize,
    first_nan: &mut Option<usize>,
) -> Result<f32> {
    let value = scalar.value(cell).filter(|_| !needs_text(scalar, cell)).ok_or(NeedsText)?;
    if value.is_nan() && is_nan(cell) && first_nan.is_none_or(|first| row < first) {
        *first_nan = Some(row);
    }
    Ok(value)
}

/// Whether only the rest of the table can say what a cell such as `007` or `1,234` is.
#[inline]
pub(crate) fn needs_text(scalar: &Scalar, cell: &str) -> bool {
    let has_comma = || cell.bytes().any(|byte| byte == b',');
    is_padded_code(cell)
        || scalar.is_plain() && has_comma() && parse_number(cell, DecimalMark::Comma).is_some()
}

/// What [`convert`] would make of a number's spelling.
#[inline]
pub(crate) fn narrowed(scalar: &Scalar, value: f64) -> Result<f32, NeedsText> {
    let value = narrow(value);
    if scalar.is_plain() && !value.is_infinite() { Ok(value) } else { Err(NeedsText) }
}
