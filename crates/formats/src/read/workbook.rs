//! Excel's xlsx workbooks.

use super::Reading;
use super::header::{self, GridRow};
use crate::cell::{DAY, in_full, listed, parse_moment, spell_duration, spell_moment, spell_time};
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use std::io::{self, Cursor, Read};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], reading: &Reading) -> Result<Sheet> {
    check_archive(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).context("the workbook is damaged")?;
    let size = bytes.len() as u64;
    if let Some(wanted) = &reading.options.sheet {
        let names = workbook.sheet_names();
        let Some(name) = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase())
        else {
            bail!(rarefind_core::unknown("sheet", wanted, names.iter().map(String::as_str)));
        };
        return read_sheet(&mut workbook, name, size, reading);
    }
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let mut tables = Vec::new();
    for name in names {
        let sheet = read_sheet(&mut workbook, &name, size, reading)?;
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

/// Unpacks each part once without keeping it, as the sizes that an archive states may be false.
fn check_archive(bytes: &[u8]) -> Result<()> {
    const DAMAGED: &str = "the workbook is damaged or cut short";
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).context(DAMAGED)?;
    ensure!(
        archive.index_for_name("xl/workbook.xml").is_some(),
        "the file is a zip archive but not an .xlsx workbook; unpack it, or save it as .xlsx, CSV or .npy"
    );
    let (packed, mut unpacked) = (bytes.len() as u64, 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index(index).context(DAMAGED)?;
        limits::check_unpacked(packed, unpacked.saturating_add(part.size()))?;
        let mut part = part.take(limits::unpacked(packed) + 1);
        unpacked += io::copy(&mut part, &mut io::sink()).context(DAMAGED)?;
        limits::check_unpacked(packed, unpacked)?;
    }
    Ok(())
}

fn read_sheet(workbook: &mut Workbook, name: &str, size: u64, reading: &Reading) -> Result<Sheet> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let mut grid = Grid { reading, first_rows: Vec::new(), sheet: None };
    let (mut row, mut line, mut bytes) = (Vec::new(), 0, 0);
    let mut formulas = Formulas::default();
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        let ((number, place), text) = (cell.pos, text_of(&cell.value));
        if cell.formula.is_some() {
            formulas.add(number.saturating_add(1), &cell.value);
        }
        // Many cells can point to one long string.
        bytes += text.len() as u64;
        limits::check_unpacked(size, bytes)?;
        limits::check_columns(place as usize)?;
        if number.saturating_add(1) != line {
            grid.push(&mut row, line)?;
            row.clear();
            line = number.saturating_add(1);
        }
        if !text.trim().is_empty() {
            row.push((place as usize, text));
        }
    }
    grid.push(&mut row, line)?;
    let mut sheet = match grid.sheet {
        Some(sheet) => sheet,
        None => grid.start()?,
    };
    header::finish(&mut sheet);
    sheet.notes.extend(formulas.note(reading));
    Ok(sheet)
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
}

impl Grid<'_> {
    fn push(&mut self, fields: &mut Vec<(usize, String)>, line: u32) -> Result<()> {
        let Some(width) = fields.iter().map(|field| field.0 + 1).max() else { return Ok(()) };
        if let Some(sheet) = &mut self.sheet {
            return Self::add(sheet, fields, line, self.reading);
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
