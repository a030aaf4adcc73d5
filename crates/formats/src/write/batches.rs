//! CSV and TSV, written while the records still come.
//!
//! A later file may bring more columns, and a later cell may call for a byte order mark. So the rows
//! wait in a nameless file, with the extra cells first, until the headings are certain.

use super::{Export, ExtraColumn, replace, unfinished};
use crate::{Records, names, spreadsheet_safe};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

/// Writes one batch of records after another. The file appears whole or not at all.
pub struct BatchWriter {
    path: PathBuf,
    separator: u8,
    waiting: csv::Writer<File>,
    own_names: Vec<String>,
    extra_names: Vec<String>,
    is_ascii: bool,
}

impl BatchWriter {
    /// None unless the path ends in `.csv` or `.tsv`.
    pub fn new(path: &Path) -> Result<Option<Self>> {
        let separator = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => b',',
            Some("tsv") => b'\t',
            _ => return Ok(None),
        };
        let file = tempfile::tempfile_in(unfinished::folder_of(path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Some(Self {
            path: path.to_owned(),
            separator,
            waiting: csv::WriterBuilder::new().flexible(true).from_writer(file),
            own_names: Vec::new(),
            extra_names: Vec::new(),
            is_ascii: true,
        }))
    }

    /// The records have the columns of the batch before, and perhaps more after them.
    pub fn write(&mut self, records: &Records, extra: &[ExtraColumn]) -> Result<()> {
        let rows: Vec<u32> = (0..records.len() as u32).collect();
        let export = Export::new(records, &rows, &[])?;
        self.own_names = export.columns.iter().map(|column| column.name.clone()).collect();
        self.extra_names = extra.iter().map(|column| column.name.clone()).collect();
        let mut record = csv::ByteRecord::new();
        for row in 0..records.len() {
            record.clear();
            let extra = extra.iter().map(|column| column.cells.get(row).into());
            for cell in extra.chain(export.columns.iter().map(|column| column.cell(row))) {
                record.push_field(spreadsheet_safe(&cell).as_bytes());
            }
            self.is_ascii &= record.as_slice().is_ascii();
            self.waiting.write_byte_record(&record)?;
        }
        Ok(())
    }

    /// Puts the file in place. A column with the name of an extra one gets `_input` after it.
    pub fn finish(self) -> Result<()> {
        let headings = self.headings();
        let Self { path, separator, waiting, extra_names, is_ascii, .. } = self;
        let written = replace(&path, |out| {
            let mut waiting = waiting.into_inner().map_err(|error| error.into_error())?;
            waiting.rewind()?;
            if !is_ascii || !headings.iter().all(|name| name.is_ascii()) {
                out.write_all("\u{feff}".as_bytes())?;
            }
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(out);
            writer.write_record(headings.iter().map(|name| spreadsheet_safe(name).into_owned()))?;
            let mut reader =
                csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(waiting);
            let mut waited = csv::ByteRecord::new();
            let mut record = csv::ByteRecord::new();
            while reader.read_byte_record(&mut waited)? {
                record.clear();
                for place in (extra_names.len()..headings.len()).chain(0..extra_names.len()) {
                    record.push_field(waited.get(place).unwrap_or_default());
                }
                writer.write_byte_record(&record)?;
            }
            Ok(writer.flush()?)
        });
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    fn headings(&self) -> Vec<String> {
        let mut headings = [&self.own_names[..], &self.extra_names].concat();
        let count = |all: &[String], name: &str| {
            all.iter().filter(|other| names::words(other) == names::words(name)).count()
        };
        for place in 0..self.own_names.len() {
            if count(&self.extra_names, &headings[place]) > 0 {
                while count(&headings, &headings[place]) > 1 {
                    headings[place] += "_input";
                }
            }
        }
        headings
    }
}
