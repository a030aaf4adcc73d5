//! Columns that are already in memory, such as a data frame's, read as those of a file are.

use crate::cell::in_full;
use crate::precision::narrow;
use crate::read::{HEAD, Planner};
use crate::sheet::Source;
use crate::streamed::NeedsText;
use crate::{Dataset, ReadOptions, Records, Sheet};
use anyhow::{Result, ensure};
use rarefind_core::Strings;
use rayon::prelude::*;

/// The cells of one column.
#[derive(Clone, Copy, Debug)]
pub enum FrameColumn<'a> {
    /// NaN marks a missing one.
    Numbers(&'a [f64]),
    /// An empty one is missing.
    Text(&'a Strings),
}

impl FrameColumn<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text(cells) => cells.len(),
        }
    }

    /// The text of the first cells.
    fn spell(&self, rows: usize) -> Strings {
        match self {
            Self::Numbers(values) => {
                values.iter().take(rows).map(|&value| in_full(value)).collect()
            }
            Self::Text(cells) => cells.iter().take(rows).collect(),
        }
    }
}

/// What [`read_dataset`](crate::read_dataset) gives for a file of these columns, but that every
/// row is kept, even an empty one. Plain numbers are never spelt out.
pub fn read_frame(
    names: &[String],
    columns: &[FrameColumn],
    options: &ReadOptions,
) -> Result<Dataset> {
    let read = |planner: Option<Planner>| Records::of_frame(names, columns, options, planner);
    Records::lean(options, read)?.into_dataset()
}

impl Records {
    /// Recognises columns that are already in memory as those of a file would be. Every row is
    /// kept, even an empty one.
    pub fn from_columns(
        names: &[String],
        columns: &[FrameColumn],
        options: &ReadOptions,
    ) -> Result<Self> {
        Self::of_frame(names, columns, options, None)
    }

    fn of_frame(
        names: &[String],
        columns: &[FrameColumn],
        options: &ReadOptions,
        planner: Option<Planner>,
    ) -> Result<Self> {
        let mut records = Self::from_sheet(sheet(names, columns, planner)?, options)?;
        records.finish(options)?;
        Ok(records)
    }
}

pub(crate) fn sheet(
    names: &[String],
    columns: &[FrameColumn],
    planner: Option<Planner>,
) -> Result<Sheet> {
    const ROWS_AT_ONCE: usize = 256;
    let source = Source { name: "the data frame".to_owned(), has_rows: true };
    let mut sheet = Sheet::new(&source, names)?;
    let rows = columns.first().map_or(0, FrameColumn::len);
    ensure!(rows > 0, "the data frame has no records");
    ensure!(
        columns.len() == names.len() && columns.iter().all(|column| column.len() == rows),
        "the columns of the data frame do not each have a name and {rows} cells"
    );
    let mut numbers = Vec::new();
    if let Some(planner) = planner.filter(|_| rows > HEAD) {
        sheet.columns = columns.par_iter().map(|column| column.spell(HEAD)).collect();
        sheet.rows = HEAD;
        let mut plan = planner(&sheet);
        plan.list = None;
        plan.scalars.retain(|(place, scalar)| match columns[*place] {
            FrameColumn::Numbers(values) if scalar.is_plain() => {
                numbers.push(values);
                true
            }
            _ => false,
        });
        sheet.stream(plan)?;
    }
    let text = |(place, column): (usize, &FrameColumn)| {
        column.spell(if sheet.streamed.slot(place).is_some() { 0 } else { rows })
    };
    sheet.columns = columns.par_iter().enumerate().map(text).collect();
    sheet.rows = rows;

    let width = numbers.len();
    let mut values = vec![0.0; rows * width];
    values.par_chunks_mut(ROWS_AT_ONCE * width.max(1)).enumerate().try_for_each(
        |(block, out)| {
            for (slot, column) in numbers.iter().enumerate() {
                for (row, &value) in
                    out.chunks_exact_mut(width).zip(&column[block * ROWS_AT_ONCE..])
                {
                    row[slot] = narrow(value);
                }
            }
            ensure!(!out.iter().fold(false, |any, value| any | value.is_infinite()), NeedsText);
            Ok(())
        },
    )?;
    sheet.streamed.values = values;
    Ok(sheet)
}
