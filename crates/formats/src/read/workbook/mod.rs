//! Workbooks: Excel's xlsx and xls, and OpenDocument's ods.

mod ods;

use super::Reading;
use super::archive::Archive;
use super::header::{self, GridRow};
use crate::cell::{DAY, in_full, listed, parse_moment, spell_duration, spell_moment, spell_time};
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, DataRef, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Xls, Xlsx};
use std::io::{BufReader, Cursor};

const DAMAGED: &str = "the workbook is damaged or has a password";

pub(super) fn read_xlsx(bytes: &[u8], reading: &Reading) -> Result<Sheet> {
    let workbook = Xlsx::new(Cursor::new(bytes)).context(DAMAGED)?;
    choose_sheet(workbook, reading, |workbook, name| {
        let mut cells = workbook.worksheet_cells_reader(name)?;
        let (mut grid, mut formulas) = (Grid::new(reading, bytes), Formulas::default());
        while let Some(cell) = cells.next_cell_with_formula_metadata()? {
            if cell.formula.is_some() {
                formulas.add(cell.pos.0.saturating_add(1), &cell.value);
            }
            grid.add_cell(cell.pos, &cell.value)?;
        }
        let mut sheet = grid.finish()?;
        sheet.notes.extend(formulas.note(reading));
        Ok(sheet)
    })
}

pub(super) fn read_xls(bytes: &[u8], reading: &Reading) -> Result<Sheet> {
    read_whole(Xls::new(Cursor::new(bytes)).context(DAMAGED)?, bytes, reading)
}

pub(super) fn read_ods(bytes: &[u8], archive: &mut Archive, reading: &Reading) -> Result<Sheet> {
    ods::check_repeats(BufReader::new(archive.by_name("content.xml")?), bytes.len() as u64)?;
    read_whole(Ods::new(Cursor::new(bytes)).context(DAMAGED)?, bytes, reading)
}

/// Reads a workbook whose library holds all its cells at once.
fn read_whole<'a, W>(workbook: W, bytes: &[u8], reading: &Reading) -> Result<Sheet>
where
    W: Reader<Cursor<&'a [u8]>, Error: std::error::Error + Send + Sync + 'static>,
{
    choose_sheet(workbook, reading, |workbook, name| {
        let (range, mut grid) = (workbook.worksheet_range(name)?, Grid::new(reading, bytes));
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            grid.add_cell((top + row as u32, left + column as u32), &borrowed(value))?;
        }
        grid.finish()
    })
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Empty => DataRef::Empty,
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::String(text) => DataRef::SharedString(text),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// Reads the sheet that was named, or else the one that holds the records.
fn choose_sheet<'a, W: Reader<Cursor<&'a [u8]>>>(
    mut workbook: W,
    reading: &Reading,
    read_sheet: impl Fn(&mut W, &str) -> Result<Sheet>,
) -> Result<Sheet> {
    if let Some(wanted) = &reading.options.sheet {
        let names = workbook.sheet_names();
        let Some(name) = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase())
        else {
            bail!(rarefind_core::unknown("sheet", wanted, names.iter().map(String::as_str)));
        };
        return read_sheet(&mut workbook, name);
    }
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let mut tables = Vec::new();
    for name in names {
        let sheet = read_sheet(&mut workbook, &name)?;
        if sheet.rows > 0 {
            tables.push((name, sheet));
        }
    }
    // Notes and search strategies are small beside the records. Anything closer is for the user.
    let cells = |sheet: &Sheet| sheet.rows * sheet.names.len();
    tables.sort_by_key(|(_, sheet)| std::cmp::Reverse(cells(sheet)));
    let names: Vec<_> = tables.iter().map(|(name, _)| name.clone()).collect();
    let mut tables = tables.into_iter().map(|(_, sheet)| sheet);
    let mut largest = tables.next().context("the workbook has no records")?;
    for other in tables {
        ensure!(
            other.names != largest.names
                && (other.names.len() == 1 || cells(&largest) >= 4 * cells(&other)),
            "several sheets hold tables: {}; choose one with --sheet",
            listed(&names)
        );
    }
    if names.len() > 1 {
        let (file, name) = (&reading.source.name, &names[0]);
        largest
            .notes
            .push(format!("{file}: only the sheet `{name}` is read; --sheet chooses another"));
    }
    Ok(largest)
}

/// A program that writes a workbook computes no formula. It stores no value, or 0 for every one.
#[derive(Default)]
struct Formulas {
    all: usize,
    zeros: usize,
    unstored: usize,
    first_unstored_row: u32,
}

impl Formulas {
    fn add(&mut self, row: u32, value: &DataRef) {
        self.all += 1;
        self.zeros += usize::from(*value == DataRef::Float(0.0));
        if *value == DataRef::Empty {
            self.first_unstored_row =
                if self.unstored == 0 { row } else { self.first_unstored_row };
            self.unstored += 1;
        }
    }

    fn note(&self, reading: &Reading) -> Option<String> {
        const REMEDY: &str = "open the workbook in a spreadsheet and save it again";
        if self.unstored > 0 {
            let (place, count) = (reading.source.at(self.first_unstored_row), self.unstored);
            return Some(format!(
                "{place}: a formula has no stored value, and is read as empty ({count} in all); {REMEDY}"
            ));
        }
        (self.all > 1 && self.zeros == self.all).then(|| {
            let file = &reading.source.name;
            format!(
                "{file}: every formula has the stored value 0, as if none was computed; {REMEDY}"
            )
        })
    }
}

/// Holds rows back until there are enough to find the headings among them.
struct Grid<'a> {
    reading: &'a Reading<'a>,
    first_rows: Vec<GridRow>,
    sheet: Option<Sheet>,
    /// The filled cells of the present row, with their places.
    row: Vec<(usize, String)>,
    line: u32,
    /// The size of the file, and of the text so far.
    packed: u64,
    unpacked: u64,
}

impl<'a> Grid<'a> {
    fn new(reading: &'a Reading<'a>, file: &[u8]) -> Self {
        let packed = file.len() as u64;
        Self {
            reading,
            first_rows: Vec::new(),
            sheet: None,
            row: Vec::new(),
            line: 0,
            packed,
            unpacked: 0,
        }
    }

    /// Adds the cells in the order in which they are read.
    fn add_cell(&mut self, (number, place): (u32, u32), value: &DataRef) -> Result<()> {
        let text = text_of(value);
        // Many cells can point to one long string.
        self.unpacked += text.len() as u64;
        limits::check_unpacked(self.packed, self.unpacked)?;
        limits::check_columns(place as usize)?;
        if number.saturating_add(1) != self.line {
            self.end_row()?;
            self.line = number.saturating_add(1);
        }
        if !text.trim().is_empty() {
            self.row.push((place as usize, text));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Sheet> {
        self.end_row()?;
        let mut sheet = match self.sheet.take() {
            Some(sheet) => sheet,
            None => self.start()?,
        };
        header::finish(&mut sheet);
        Ok(sheet)
    }

    fn end_row(&mut self) -> Result<()> {
        let (fields, line) = (&mut self.row, self.line);
        let Some(width) = fields.iter().map(|field| field.0 + 1).max() else { return Ok(()) };
        if let Some(sheet) = &mut self.sheet {
            Self::add(sheet, fields, line, self.reading)?;
            fields.clear();
            return Ok(());
        }
        let mut cells = vec![String::new(); width];
        fields.drain(..).for_each(|(place, text)| cells[place] = text);
        let follows_gap = self.first_rows.last().is_some_and(|above| line.abs_diff(above.line) > 1);
        self.first_rows.push(GridRow { line, cells, follows_gap });
        if header::is_enough(&self.first_rows) {
            self.sheet = Some(self.start()?);
        }
        Ok(())
    }

    fn start(&self) -> Result<Sheet> {
        let (mut sheet, records) = header::start(&self.first_rows, self.reading)?;
        for row in records {
            let fields: Vec<_> = row.cells.iter().enumerate().collect();
            Self::add(&mut sheet, &fields, row.line, self.reading)?;
        }
        Ok(sheet)
    }

    fn add<S: AsRef<str>>(
        sheet: &mut Sheet,
        fields: &[(usize, S)],
        line: u32,
        reading: &Reading,
    ) -> Result<()> {
        sheet.widen(fields.iter().map(|field| field.0 + 1).max().unwrap_or(0))?;
        sheet.push_fields(fields, line).with_context(|| reading.source.at(line))?;
        reading.plan(sheet)
    }
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => in_full(*number),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => text_of_time(time).unwrap_or_else(|| in_full(time.as_f64())),
    }
}

/// Excel counts days, to the millisecond, up to the year 9999.
fn text_of_time(time: &ExcelDateTime) -> Option<String> {
    let days = Some(time.as_f64()).filter(|days| days.abs() < 2_958_466.0)?;
    let nanoseconds = (days * 86_400_000.0).round() as i128 * 1_000_000;
    if time.is_duration() || nanoseconds < 0 {
        return Some(spell_duration(nanoseconds));
    }
    if nanoseconds < DAY {
        return Some(spell_time(nanoseconds));
    }
    // The library knows whether the workbook counts from 1900 or from 1904.
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let day = parse_moment(&format!("{year}-{month:02}-{day:02}"), false)?;
    let seconds = (i128::from(hour) * 60 + i128::from(minute)) * 60 + i128::from(second);
    spell_moment(day + (seconds * 1000 + i128::from(milli)) * 1_000_000, None)
}
