//! Decides which record each field belongs to.
//!
//! Exporters put tags before a record's opening tag and after its end, repeat the opening tag, and
//! leave out the end. So a record is held back until the next one shows itself to be one.

use super::columns::Columns;
use super::record::{Record, Tag};
use crate::read::tags::Dialect;
use anyhow::Result;

pub(super) struct Boundaries {
    pub columns: Columns,
    pub record: Record,
    dialect: Dialect,
    previous: Record,
    /// Whether nothing but a second opening tag stands between the two.
    adjoins: bool,
    /// How many fields the record had at the last line that was no field, if there was one.
    last_break: Option<usize>,
}

impl Boundaries {
    pub fn new(dialect: Dialect, columns: Columns) -> Self {
        let (record, previous) = Default::default();
        Self { columns, record, dialect, previous, adjoins: false, last_break: None }
    }

    /// Takes note of an empty line, or of text between records.
    pub fn add_break(&mut self) {
        self.last_break = Some(self.record.len());
    }

    pub fn add_field(&mut self, line: u32, tag: &str, value: &str) -> Result<()> {
        if self.starts_without_opening(tag) {
            self.end_record()?;
        }
        let opens = self.opens(tag);
        if opens && self.record.is_opened {
            let adjoins = self.last_break != Some(self.record.len());
            self.end_record()?;
            self.adjoins = adjoins;
        } else if opens && !self.record.is_started() {
            self.hand_back_trailing_fields();
            self.last_break = None;
        }
        if self.record.is_empty() {
            self.record.line = line;
        }
        let tag = Tag::new(tag);
        self.record.is_opened |= opens;
        if let Some(column) = self.columns.name_of(tag).filter(|_| !value.is_empty()) {
            self.record.content.add(column);
        }
        self.record.push(tag, value);
        Ok(())
    }

    /// Where records have no opening tag, as in ERIC's, the next starts as this one did.
    fn starts_without_opening(&self, tag: &str) -> bool {
        !self.record.is_opened
            && self.record.is_started()
            && self.last_break == Some(self.record.len())
            && self.record.starts_with(tag)
    }

    fn opens(&self, tag: &str) -> bool {
        match (self.dialect, tag) {
            (Dialect::Ris, "TY") | (Dialect::WebOfScience, "PT") => true,
            (Dialect::EndNote, "%0") | (Dialect::Cochrane, "ID") => true,
            // PubMed starts a record with `PMID` and PubMed Central with `PMC`, and each has the
            // other further down.
            (Dialect::Medline, "PMID" | "PMC") => {
                let after_break = self.last_break == Some(self.record.len());
                !self.record.is_opened
                    || self.record.starts_with(tag)
                    || after_break && self.record.len() > 1 && tag == "PMID"
                    || after_break && self.record.has("PMC")
            }
            _ => false,
        }
    }

    /// Of the tags between an end and an opening, those that adjoin the end belong to the record
    /// that ended, unless this file's records start with other tags than the opening one.
    fn hand_back_trailing_fields(&mut self) {
        if self.record.is_empty() {
            return;
        }
        if self.previous.iter().next().is_some_and(|first| self.opens(first.0.as_str())) {
            let count = self.last_break.unwrap_or(self.record.len());
            self.record.move_first_fields(count, &mut self.previous);
        }
    }

    pub fn end_record(&mut self) -> Result<()> {
        if self.record.is_started() && !self.continues_previous() {
            self.write_previous()?;
            std::mem::swap(&mut self.previous, &mut self.record);
        } else if !self.previous.is_empty() {
            self.previous.content.extend(self.record.content);
            self.record.move_first_fields(self.record.len(), &mut self.previous);
            crate::limits::check_cell(self.previous.size())?;
        }
        self.record.clear();
        (self.adjoins, self.last_break) = (false, None);
        Ok(())
    }

    /// Whether the opening tag was only repeated within a record. Where its value is an identifier,
    /// that must be repeated too.
    fn continues_previous(&self) -> bool {
        let is_identifier = matches!(self.dialect, Dialect::Medline | Dialect::Cochrane);
        self.adjoins
            && !self.record.content.overlaps(self.previous.content)
            && (!is_identifier || self.record.iter().next() == self.previous.iter().next())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.end_record()?;
        self.write_previous()
    }

    fn write_previous(&mut self) -> Result<()> {
        if !self.previous.is_empty() {
            self.columns.push(&self.previous)?;
            self.previous.clear();
        }
        Ok(())
    }
}
