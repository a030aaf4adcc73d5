//! Refuses the cells that do not fit their columns.

use crate::cell::{Classes, is_blank, is_nan, parse_list, quoted};
use crate::pairs::Pairs;
use crate::schema::Spelling;
use crate::sheet::Convention;
use crate::{Column, ColumnKind, Schema, Sheet};
use anyhow::{Context, Result, bail, ensure};
use rarefind_core::Strings;
use rayon::prelude::*;

/// Checks that each cell that will be learnt from can be read. `places` has the sheet's column
/// for each of the schema's.
pub(super) fn check(schema: &Schema, places: &[Option<usize>], sheet: &mut Sheet) -> Result<()> {
    let checked = schema.columns.par_iter().zip(places).map(|(column, place)| {
        place.map_or(Ok(None), |place| {
            check_column(column, &schema.classes, &sheet.columns[place], sheet)
        })
    });
    let nans = checked.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    if let Some(row) = nans.into_iter().flatten().chain(sheet.streamed.first_nan).min() {
        sheet.notes.push(format!("{}: NaN is read as a missing value", sheet.place(row)));
    }
    Ok(())
}

/// Returns the first row that says NaN.
fn check_column(
    column: &Column,
    classes: &Classes,
    cells: &Strings,
    sheet: &Sheet,
) -> Result<Option<usize>> {
    let place = |row| format!("{}, column `{}`", sheet.place(row), column.name);
    if column.kind == ColumnKind::Label {
        for (row, label) in classes.labels(cells.iter()).enumerate() {
            label.with_context(|| place(row))?;
        }
    }
    let is_checked = match column.spelling {
        Spelling::Words => true,
        Spelling::Pairs => sheet.convention == Convention::Libsvm,
        _ => !column.learnt,
    };
    let mut first_nan = None;
    for (row, cell) in cells.iter().enumerate().take_while(|_| !is_checked) {
        match &column.spelling {
            Spelling::Scalar(scalar) => match scalar.value(cell) {
                Some(value) if value.is_nan() && is_nan(cell) => {
                    first_nan = first_nan.or(Some(row))
                }
                Some(_) => {}
                None if scalar.notation.parse(cell).is_some() => {
                    bail!(
                        "{}: {} is infinite; leave the cell empty if it has no value",
                        place(row),
                        quoted(cell)
                    )
                }
                None => bail!("{}: {} is not a {}", place(row), quoted(cell), column.kind),
            },
            Spelling::List(length) => ensure!(
                is_blank(cell) || parse_list(cell, &mut Vec::new()) == Some(*length),
                "{}: the cell is not a list of {length} numbers",
                place(row)
            ),
            _ => Pairs::default().push_row(cell).with_context(|| place(row))?,
        }
    }
    Ok(first_nan)
}
