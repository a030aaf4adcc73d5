//! Finds the table in a grid of cells, between the titles above it and the totals below.

use super::Reading;
use crate::cell::{
    are_images, is_blank, is_image, is_missing, is_one_of, parse_date, parse_number,
};
use crate::sheet::Convention;
use crate::{DateOrder, DecimalMark, Sheet};
use anyhow::Result;

/// How many rows are searched for the headings.
pub(super) const SEARCHED: usize = 60;

/// A row that has at least one value.
pub(super) struct GridRow {
    pub line: u32,
    pub cells: Vec<String>,
    pub follows_gap: bool,
}

impl GridRow {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

/// Whether the headings are among these rows. Each cell here takes much memory, and a few very
/// wide rows say all that more would.
pub(super) fn is_enough(rows: &[GridRow]) -> bool {
    let is_wide = |row: &&GridRow| row.cells.len() > 2000;
    rows.len() >= SEARCHED || rows.iter().filter(is_wide).count() >= 6
}

pub(super) fn is_empty<S: AsRef<str>>(cells: &[S]) -> bool {
    cells.iter().all(|cell| cell.as_ref().trim().is_empty())
}

/// An empty sheet with the right headings, and those of the first rows that are records.
pub(super) fn start<'a>(rows: &'a [GridRow], reading: &Reading) -> Result<(Sheet, &'a [GridRow])> {
    let Some(first) = rows.first() else {
        return Ok((Sheet::new::<&str>(&reading.source, &[])?, rows));
    };
    let mut top = preamble(rows);
    // Short headings above numbers are a fault to report, not a title to skip.
    if top > 0 && is_data(&rows[top..]) && rows[top - 1].filled() > 1 {
        top -= 1;
    }
    let (mut sheet, records) = if is_data(&rows[top..]) {
        let mut sheet = Sheet::new(&reading.source, &vec![""; rows[top].cells.len()])?;
        let is_one_list = rows[top].cells.len() == 1 && starts_list_of_images(&rows[top..], 0);
        sheet.convention = if is_one_list { Convention::None } else { Convention::ClassLast };
        (sheet, &rows[top..])
    } else {
        (Sheet::new(&reading.source, &rows[top].cells)?, &rows[top + 1..])
    };
    if top > 0 && !first.cells[0].starts_with("sep=") {
        let place = reading.source.at(rows[top].line);
        sheet.notes.push(format!("{place}: the table starts here; what is above it is skipped"));
    }
    if let [units, below @ ..] = records
        && is_units(units, below)
    {
        sheet.notes.push(format!("{}: the row of units is skipped", reading.source.at(units.line)));
        return Ok((sheet, below));
    }
    Ok((sheet, records))
}

/// Whether a row has only short words above numbers, and dashes.
fn is_units(row: &GridRow, below: &[GridRow]) -> bool {
    let is_measure = |cell: &str| {
        let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
        is_number(cell) || orders.iter().any(|&order| parse_date(cell, Some(order)).is_some())
    };
    let is_unit = |&(at, cell): &(usize, &str)| {
        let cells = below.iter().filter_map(|row| row.cells.get(at));
        let mut values = cells.filter(|cell| !is_missing(cell)).peekable();
        let is_word = cell.len() <= 16 && !is_blank(cell) && !is_measure(cell);
        is_word && values.peek().is_some() && values.all(|cell| is_measure(cell))
    };
    let filled =
        || row.cells.iter().map(|cell| cell.trim()).enumerate().filter(|it| !it.1.is_empty());
    row.filled() > 1
        && filled().all(|it| it.1 == "-" || is_unit(&it))
        && filled().any(|it| is_unit(&it))
}

/// Whether a row has the headings again, as where files were joined end to end.
#[inline]
pub(super) fn repeats_headings<S: AsRef<str>>(headings: &[String], cells: &[S]) -> bool {
    let is_same =
        |(heading, cell): (&String, &S)| heading == cell.as_ref().trim_start_matches('\u{feff}');
    headings.len() > 1 && headings.len() == cells.len() && headings.iter().zip(cells).all(is_same)
}

/// How many rows come before the table.
fn preamble(rows: &[GridRow]) -> usize {
    let filled: Vec<usize> = rows.iter().map(GridRow::filled).collect();
    let mut sorted = filled.clone();
    sorted.sort_unstable_by(|a, b| b.cmp(a));
    // The second fullest row, so that one ragged row does not set the width.
    let width = sorted[usize::from(sorted.len() > 1)];
    // An export of no records has only its headings below the title.
    let last = &rows[rows.len() - 1];
    if last.follows_gap && width <= 2 && last.filled() > 2 * width {
        return rows.len() - 1;
    }
    let is_title = |&at: &usize| {
        // pandas leaves the heading of its index empty.
        let indexed = matches!(&rows[at].cells[..], [index, _] if index.is_empty());
        let fuller = (at + 1..rows.len()).find(|&below| filled[below] > filled[at]);
        let set_apart = filled[at] <= 2 && fuller.is_some_and(|below| rows[below].follows_gap);
        set_apart && filled[at] < width || 2 * filled[at] <= width && !(indexed && width == 2)
    };
    (0..rows.len() - 1).take_while(is_title).count()
}

fn is_number(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|&mark| parse_number(cell, mark).is_some())
}

/// Whether the first row is a record, so that there are no headings.
fn is_data(rows: &[GridRow]) -> bool {
    let cells = &rows[0].cells;
    let numbers: Vec<_> = cells.iter().filter(|cell| is_number(cell)).collect();
    // pandas numbers its columns from 0 where they have no names.
    let counts =
        numbers.len() > 2 && numbers.iter().enumerate().all(|(at, n)| **n == at.to_string());
    let recurs = |at: usize| rows[1..].iter().any(|row| row.cells.get(at) == Some(&cells[at]));
    let is_value = |at: usize| is_number(&cells[at]) || is_missing(&cells[at]) || recurs(at);
    !counts && !numbers.is_empty() && (0..cells.len()).all(is_value)
        || (0..cells.len()).any(|at| starts_list_of_images(rows, at))
}

/// Whether a column's first cell is one more path, though perhaps of another kind of file.
fn starts_list_of_images(rows: &[GridRow], place: usize) -> bool {
    const OTHER_FILES: &[&str] =
        &["pdf", "heic", "svg", "dcm", "txt", "csv", "db", "ini", "ds_store"];
    let first = rows[0].cells[place].trim();
    let below = || rows[1..].iter().filter_map(|row| Some(row.cells.get(place)?.trim()));
    let folder = first.rfind(['/', '\\']).map(|end| &first[..=end]);
    let is_path = first.rsplit_once('.').is_some_and(|(_, ending)| is_one_of(ending, OTHER_FILES))
        || folder.is_some_and(|folder| below().any(|path| path.starts_with(folder)));
    is_image(first) || is_path && are_images(below())
}

/// Removes columns with nothing in them, and a last row of totals.
pub(super) fn finish(sheet: &mut Sheet) {
    sheet.remove_empty_columns();
    let Some(last) = sheet.rows.checked_sub(1).filter(|&last| last > 0) else { return };
    let Some(first) = sheet.columns.first().filter(|cells| !cells.is_empty()) else { return };
    let is_total = |cell: &str| {
        is_one_of(cell.trim().trim_end_matches(':'), &["total", "totals", "grand total", "sum"])
    };
    let texts = sheet.columns[1..].iter().filter(|cells| !cells.is_empty());
    let sums: Vec<_> =
        texts.map(|cells| cells.get(last)).filter(|cell| !is_missing(cell)).collect();
    if is_total(first.get(last))
        && sums.iter().all(|cell| is_number(cell) || cell.starts_with('='))
        && sums.len() + sheet.streamed.width > 0
        && !first.iter().take(last).any(is_total)
    {
        sheet.notes.push(format!("{}: the row of totals is skipped", sheet.place(last)));
        sheet.truncate(last);
    }
}
