//! RIS, MEDLINE, Web of Science, EndNote and Cochrane: a tag at the start of each field.
//!
//! Citation libraries keep the fields that they know and tidy them, but an export must give back
//! every field as it came.

mod boundaries;
mod columns;
mod record;

use super::Reading;
use super::tags::Dialect;
use super::text::Text;
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail};
use boundaries::Boundaries;
use columns::Columns;
use record::Tag;

pub(super) fn read(text: Text, dialect: Dialect, reading: &Reading) -> Result<Sheet> {
    let records = Boundaries::new(dialect, Columns::new(dialect, &reading.source)?);
    let mut parser =
        Parser { dialect, records, after_gap: false, is_strict: false, doubtful_end: None };
    text.for_each_line(|number, line| parser.line(number, line))?;
    let Parser { mut records, doubtful_end, .. } = parser;
    let last = reading.source.at(records.record.line);
    if dialect.has_end_tag() && records.record.is_started() && doubtful_end.is_none() {
        let note = format!("{last}: the last record has no `ER`; is the file cut short?");
        records.columns.citations.sheet.notes.push(note);
    }
    records.finish().context(last)?;
    Ok(records.columns.citations.sheet)
}

struct Parser {
    dialect: Dialect,
    records: Boundaries,
    /// Whether the last line was empty.
    after_gap: bool,
    /// Whether the record's first line has the two spaces that RIS prescribes.
    is_strict: bool,
    /// The lines from an `ER` on that may be a keyword. The next tag shows whether it was.
    doubtful_end: Option<String>,
}

/// What a line is.
enum Line<'a> {
    Empty,
    Text,
    Field(&'a str, &'a str),
    /// The end of a record, and what follows it on the line.
    End(&'a str),
    DoubtfulEnd,
}

impl Parser {
    fn line(&mut self, number: u32, line: &str) -> Result<()> {
        // Files that were joined end to end have a byte order mark at each seam.
        let line = line.trim_start_matches('\u{feff}');
        let kind = self.classify(line);
        let after_gap = std::mem::replace(&mut self.after_gap, matches!(kind, Line::Empty));
        match kind {
            Line::Empty => self.records.add_break(),
            Line::Text => self.text(line, after_gap)?,
            Line::Field(tag, value) => {
                self.settle_end(Some(tag))?;
                if !self.records.record.is_started() || tag == "TY" {
                    self.is_strict = is_strict(line.trim_start());
                }
                if self.dialect == Dialect::Medline && tag == "TY" {
                    bail!(MIXED);
                }
                self.records.add_field(number, tag, value)?;
            }
            Line::DoubtfulEnd => {
                self.settle_end(None)?;
                self.doubtful_end = Some(format!("{line}\n"));
            }
            Line::End(rest) => {
                self.settle_end(None)?;
                self.records.end_record()?;
                if let Some(("TY", value)) = self.dialect.split(rest) {
                    self.records.add_field(number, "TY", value)?;
                }
            }
        }
        let held = self.doubtful_end.as_ref().map_or(0, String::len);
        limits::check_cell(self.records.record.size() + held)
    }

    fn classify<'a>(&self, line: &'a str) -> Line<'a> {
        use Dialect::{Cochrane, Ris, WebOfScience};
        let inside = self.records.record.is_started();
        let field = self.dialect.split(if inside { line } else { line.trim_start() });
        let is_loose = self.dialect == Ris && self.is_strict && inside && !is_strict(line);
        match (self.dialect, field) {
            (Ris, Some(("ER", _))) if is_loose => Line::DoubtfulEnd,
            (Ris, Some(("ER", rest))) => Line::End(rest.trim_start_matches('\u{feff}')),
            (Ris, Some((tag, _))) if is_loose && self.is_likely_text(tag) => Line::Text,
            (WebOfScience, Some(("ER" | "EF", ""))) => Line::End(""),
            (WebOfScience, Some(("ER" | "EF", _))) => Line::Text,
            (WebOfScience, Some(("FN" | "VR", _))) if !inside => Line::Text,
            (_, Some((tag, value))) => Line::Field(tag, value),
            (Ris, None) if inside && matches!(line.trim_end(), "ER" | "ER-") => Line::DoubtfulEnd,
            (Cochrane, None) if Dialect::is_cochrane_counter(line) => Line::End(""),
            _ if line.trim().is_empty() => Line::Empty,
            _ => Line::Text,
        }
    }

    /// Whether a tag with too few spaces is the start of a line of text, as in `CT - a scan`.
    fn is_likely_text(&self, tag: &str) -> bool {
        let (columns, record) = (&self.records.columns, &self.records.record);
        let last = record.iter().next_back().and_then(|field| columns.name_of(field.0));
        matches!(last, Some("title" | "abstract" | "keywords" | "notes"))
            && columns.name_of(Tag::new(tag)).is_none_or(|_| record.has(tag))
            && !matches!(tag, "AU" | "A1" | "KW")
            && !(tag == "TY" && (self.after_gap || self.doubtful_end.is_some()))
    }

    fn text(&mut self, line: &str, after_gap: bool) -> Result<()> {
        let is_stray =
            self.dialect == Dialect::Medline && after_gap && !line.starts_with(char::is_whitespace);
        if let Some(held) = &mut self.doubtful_end {
            held.extend([line, "\n"]);
        } else if self.records.record.is_started() && !is_stray {
            self.continue_field(line);
        } else if Dialect::opened_by(line).is_some_and(|other| other != self.dialect) {
            bail!(MIXED);
        } else {
            // Outside a record, a line with no tag is a number, a link or the provider's name.
            self.records.add_break();
        }
        Ok(())
    }

    /// A doubtful `ER` was an end if a record starts next, and else a line of the field above it.
    fn settle_end(&mut self, next_tag: Option<&str>) -> Result<()> {
        let Some(held) = self.doubtful_end.take() else { return Ok(()) };
        if next_tag.is_some_and(|tag| tag == "TY" || self.records.record.starts_with(tag)) {
            return self.records.end_record();
        }
        for line in held.lines() {
            self.continue_field(line);
        }
        Ok(())
    }

    fn continue_field(&mut self, line: &str) {
        let record = &mut self.records.record;
        let Some((tag, value)) = record.iter().next_back() else { return };
        if value.is_empty() {
            record.text += line.trim();
        } else if self.dialect.lists_on_lines(tag.as_str(), line.starts_with(char::is_whitespace)) {
            record.push(tag, line.trim());
        } else {
            record.text.extend([" ", line.trim()]);
        }
    }
}

const MIXED: &str = "a record in another format starts here; give each export as a file of its own";

fn is_strict(line: &str) -> bool {
    let tag = line.bytes().take_while(u8::is_ascii_alphanumeric).count();
    line[tag..].starts_with("  -")
}
