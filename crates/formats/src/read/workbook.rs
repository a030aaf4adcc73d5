//! Excel's xlsx workbooks.

use super::Reading;
use super::header::{self, GridRow};
use crate::cell::{listed, spell_number};
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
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
    while let Some(cell) = cells.next_cell()? {
        let ((number, place), text) = (cell.get_position(), text_of(cell.get_value()));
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
    Ok(sheet)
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

/// With no exponent, so that a long identifier keeps its look.
fn in_full(number: f64) -> String {
    let mut text = String::new();
    spell_number(number, &mut text);
    if text.contains('e') { number.to_string() } else { text }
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
        // A duration or a time of day is a number of days. Excel's last date is in the year 9999.
        DataRef::DateTime(time)
            if time.is_duration() || !(1.0..2_958_466.0).contains(&time.as_f64()) =>
        {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
            }
        },
    }
}
