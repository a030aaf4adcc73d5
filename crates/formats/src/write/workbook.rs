//! Excel's xlsx. Each cell is given its type, so none can be a formula.

use super::{Export, Written};
use crate::ColumnKind;
use crate::cell::{
    DAY, parse_duration, parse_moment, parse_time, spell_duration, spell_moment, spell_time,
};
use anyhow::{Result, ensure};
use rust_xlsxwriter::{Format, Workbook};
use std::io::{Seek, Write};

const MOST_ROWS: usize = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
/// Excel counts a cell's length in UTF-16 units.
const LONGEST_CELL: usize = 32_767;

pub(super) fn write(export: &Export, out: impl Write + Seek + Send) -> Result<()> {
    // What does not fit in a cell goes on in further columns.
    let span = |column: &Written| {
        (0..export.rows).map(|at| pieces(&column.cell(at)).count()).fold(1, usize::max)
    };
    let spans: Vec<usize> = export.columns.iter().map(span).collect();
    ensure!(
        export.rows <= MOST_ROWS && spans.iter().sum::<usize>() <= MOST_COLUMNS,
        "a sheet holds {MOST_ROWS} records and {MOST_COLUMNS} columns; write CSV or Parquet instead"
    );
    let mut workbook = Workbook::new();
    // Compression is most of the time, and the default level gains little for it.
    workbook.set_zip_compression_level(2);
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    sheet.set_freeze_panes(1, 0)?;
    let (bold, mut starts, mut place) = (Format::new().set_bold(), Vec::new(), 0);
    for (column, span) in export.columns.iter().zip(spans) {
        starts.push(place);
        sheet.set_column_width(place, width(column, export.rows))?;
        for part in 1..=span {
            let name = if part == 1 {
                column.name.clone()
            } else {
                format!("{} (part {part})", column.name)
            };
            sheet.write_string_with_format(0, place, name, &bold)?;
            place += 1;
        }
    }
    let formats = TIME_FORMATS.map(|it| Format::new().set_num_format(it));
    for (at, row) in (0..export.rows).zip(1..) {
        for (column, &start) in export.columns.iter().zip(&starts) {
            let cell = column.cell(at);
            if let Some(number) = column.number(&cell) {
                sheet.write_number(row, start, number)?;
            } else if let Some((days, format)) = days(column, &cell) {
                sheet.write_number_with_format(row, start, days, &formats[format as usize])?;
            } else if let (ColumnKind::Category | ColumnKind::Label, Ok(truth)) =
                (column.kind, cell.parse())
            {
                sheet.write_boolean(row, start, truth)?;
            } else {
                for (piece, place) in pieces(&cell).zip(start..) {
                    sheet.write_string(row, place, piece)?;
                }
            }
        }
    }
    Ok(workbook.save_to_writer(out)?)
}

#[derive(Clone, Copy)]
enum TimeFormat {
    Day,
    Moment,
    Time,
    Duration,
}

const TIME_FORMATS: [&str; 4] = ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss", "[h]:mm:ss"];

/// A date or time as Excel counts it, if that is read back letter for letter, as a workbook's own
/// are. Excel has no time zones, so a time with one stays text.
fn days(column: &Written, cell: &str) -> Option<(f64, TimeFormat)> {
    /// From Excel's day 0 to 1970.
    const EPOCH: i128 = 25_569 * DAY;
    if column.kind != ColumnKind::Date {
        return None;
    }
    let (nanoseconds, spelling, format) = if let Some(time) = parse_time(cell) {
        (time, spell_time(time), TimeFormat::Time)
    } else if let Some(duration) = parse_duration(cell) {
        (duration, spell_duration(duration), TimeFormat::Duration)
    } else {
        // Excel takes 1900 for a leap year, and has no date before it.
        let moment = parse_moment(cell, false).filter(|moment| moment + EPOCH >= 61 * DAY)?;
        let format = if moment % DAY == 0 { TimeFormat::Day } else { TimeFormat::Moment };
        (moment + EPOCH, spell_moment(moment, None)?, format)
    };
    let fits = spelling == cell
        && nanoseconds % 1_000_000 == 0
        && (0..2_958_466 * DAY).contains(&nanoseconds);
    fits.then(|| ((nanoseconds / 1_000_000) as f64 / 86_400_000.0, format))
}

/// In letters, from the first cells. Excel shows `####` for a date or a number that does not fit.
fn width(column: &Written, rows: usize) -> f64 {
    const MOMENT: usize = "2024-01-31 18:00:00".len();
    let least = if column.kind == ColumnKind::Date { MOMENT } else { 7 };
    let longest = (0..rows.min(100)).map(|at| column.cell(at).len()).fold(least, usize::max);
    (longest.max(column.name.len()).min(60) + 2) as f64
}

fn pieces(mut cell: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut units = 0;
        let too_far = |&(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > LONGEST_CELL
        };
        let end = (cell.len() > LONGEST_CELL).then(|| cell.char_indices().find(too_far)).flatten();
        let piece;
        (piece, cell) = cell.split_at(end.map_or(cell.len(), |(at, _)| at));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}
