//! The sheet that every format of publications fills, a field at a time.

use super::tags::{COLUMN_NOTE, LABEL_NOTES, joiner};
use crate::Sheet;
use crate::sheet::{Convention, Source};
use anyhow::Result;

const FIRST_COLUMNS: [&str; 5] = ["title", "abstract", "authors", "year", "doi"];

pub(super) struct Citations {
    pub sheet: Sheet,
    /// The row that is being made.
    cells: Vec<String>,
    given: usize,
}

impl Citations {
    pub fn new(source: &Source) -> Result<Self> {
        let mut sheet = Sheet::new(source, &FIRST_COLUMNS)?;
        sheet.convention = Convention::Literature;
        Ok(Self { sheet, cells: Vec::new(), given: 0 })
    }

    /// Adds a value to the record's cell at a place of the sheet.
    pub fn add_at(&mut self, place: usize, value: &str) {
        self.cells.resize(self.sheet.names.len(), String::new());
        if !self.cells[place].is_empty() {
            self.cells[place] += joiner(&self.sheet.names[place]);
        }
        self.cells[place] += value;
        self.given += 1;
    }

    /// Adds a value to the record's cell in a column. An empty value makes no column.
    pub fn add(&mut self, column: &str, value: &str) -> Result<()> {
        if !value.trim().is_empty() {
            let place = self.sheet.place_of(column)?;
            self.add_at(place, value.trim());
        }
        Ok(())
    }

    /// Adds a value only if the record has none in that column yet.
    pub fn fill(&mut self, column: &str, value: &str) -> Result<()> {
        if self.has(column) { Ok(()) } else { self.add(column, value) }
    }

    pub fn has(&self, column: &str) -> bool {
        let cell = self.sheet.known_place(column, 0).and_then(|place| self.cells.get(place));
        cell.is_some_and(|cell| !cell.is_empty())
    }

    /// Adds a note. The lines that ASReview or rarefind wrote go back to their own columns.
    pub fn add_note(&mut self, note: &str) -> Result<()> {
        // Zotero makes a paragraph of each note, with breaks between its lines.
        let paragraph = note.strip_prefix("<p>").and_then(|note| note.strip_suffix("</p>"));
        let text = paragraph.map(|text| text.replace("<br/>", "\n").replace("<br>", "\n"));
        let text = text.as_deref().unwrap_or(note);
        if !text.lines().any(|line| label_in(line).is_some() || column_in(line).is_some()) {
            return self.add("notes", note);
        }
        for line in text.lines() {
            if let Some(label) = label_in(line) {
                // The column is made even for a record that was not seen. The newest note is first.
                self.sheet.place_of("label")?;
                self.fill("label", label)?;
            } else if let Some((column, cell)) = column_in(line) {
                self.add(column, cell)?;
            } else {
                self.add("notes", line)?;
            }
        }
        Ok(())
    }

    pub fn end_record(&mut self, line: u32) -> Result<()> {
        self.sheet.push_sparse_row(&self.cells, std::mem::take(&mut self.given), line)?;
        self.cells.iter_mut().for_each(String::clear);
        Ok(())
    }
}

fn label_in(line: &str) -> Option<&'static str> {
    LABEL_NOTES.iter().find(|(note, _)| *note == line.trim()).map(|(_, cell)| *cell)
}

fn column_in(line: &str) -> Option<(&str, &str)> {
    line.trim_start().strip_prefix(COLUMN_NOTE)?.split_once(" = ")
}
