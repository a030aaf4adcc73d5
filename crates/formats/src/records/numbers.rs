//! The columns of some records that are held as numbers only.

use crate::Sheet;
use crate::pairs::PairRows;
use crate::streamed::NeedsText;
use crate::vectors::List;
use anyhow::{Result, bail, ensure};

/// The columns that were streamed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbers {
    /// The schema's column for each value of a row.
    pub columns: Vec<usize>,
    pub values: Vec<f32>,
    pub pairs: Option<PairRows>,
    /// Its place is the schema's.
    pub list: Option<List>,
    /// The first value of each column of the first file.
    pub examples: Vec<String>,
}

impl Numbers {
    /// Whether one of the schema's columns is here, and so has no cells.
    pub(super) fn holds(&self, column: usize) -> bool {
        self.columns.binary_search(&column).is_ok()
            || self.list.as_ref().is_some_and(|list| list.place == column)
    }

    /// Adds the streamed values of a later sheet, which must have streamed the same things.
    pub(super) fn append(&mut self, sheet: &mut Sheet) -> Result<()> {
        ensure!(sheet.streamed.width == self.columns.len(), NeedsText);
        self.values.append(&mut sheet.streamed.values);
        match (&mut self.list, sheet.streamed.list.take()) {
            (Some(list), Some(later)) if list.has_bytes() == later.has_bytes() => {
                list.append(later)
            }
            (None, None) => {}
            _ => bail!(NeedsText),
        }
        match (&mut self.pairs, sheet.streamed.pairs.take()) {
            (Some(pairs), Some(later)) => pairs.append(later),
            (None, None) => {}
            _ => bail!(NeedsText),
        }
        Ok(())
    }
}
