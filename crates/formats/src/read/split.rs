//! Splits lines of CSV into cells.

use super::text::Block;
use crate::cell::unguarded;
use anyhow::{Result, ensure};
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use memchr::{memchr, memchr_iter, memchr2};
use std::borrow::Cow;

pub(super) const UNCLOSED: &str =
    "a cell opens a quote that is not closed; write a quote inside a cell twice (\"\")";

/// The records of one block. Cells without quotes are borrowed from it.
pub(super) struct Splitter<'a> {
    /// What is left. After the last record, it is the start of one that goes on in the next block.
    pub rest: &'a str,
    pub line: u32,
    /// The cells in a record, once that is known.
    pub width: usize,
    separator: u8,
    /// Made when a cell first has a quote inside, as that takes as long as splitting many lines.
    quoted: Option<Reader>,
    unquoted: Vec<u8>,
}

impl<'a> Splitter<'a> {
    pub fn new(block: &'a Block, separator: u8) -> Self {
        let (rest, line) = (&block.text, block.first_line);
        Self { rest, line, width: 0, separator, quoted: None, unquoted: Vec::new() }
    }

    /// Fills `cells` with the next whole record, and returns the line on which it starts.
    pub fn next(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<u32>> {
        let (start, line) = (self.rest, self.line);
        let outcome = self.next_by_quotes(cells);
        let is_whole_line = self.line == line.saturating_add(1) && cells.len() >= self.width;
        if !is_whole_line && let Some((row, rest)) = self.row_with_stray_quote(start) {
            cells.clear();
            cells.extend(row.split(char::from(self.separator)).map(Cow::from));
            (self.rest, self.line) = (rest, line.saturating_add(1));
            return Ok(Some(line));
        }
        outcome
    }

    /// The first line and the rest, if that line is a whole record whatever its quotes say. Web of
    /// Science and others quote no cell, so a title may open a quote that a later record closes.
    fn row_with_stray_quote(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let (row, rest) = text.split_once('\n').filter(|_| self.separator.is_ascii())?;
        let separator = char::from(self.separator);
        let cells = |line: &'a str| line.split(separator);
        // Cells hardly ever have tabs, but they have commas, so those need more evidence.
        let is_whole = |line: &'a str| {
            let count = cells(line).count();
            let fits = count == self.width || count == self.width + 1 && line.ends_with(separator);
            let is_bare =
                || line.matches('"').count() <= 1 && !cells(line).any(|cell| cell.starts_with(' '));
            fits && if separator == '\t' { count >= 3 } else { count >= 4 && is_bare() }
        };
        if !is_whole(row) || !row.contains('"') {
            return None;
        }
        let is_stray = match rest.lines().find(|line| !line.trim().is_empty()) {
            Some(next) => is_whole(next),
            None => separator == '\t' && !cells(row).next_back()?.starts_with('"'),
        };
        is_stray.then_some((row, rest))
    }

    #[inline]
    fn next_by_quotes(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<u32>> {
        cells.clear();
        let (mut rest, mut lines) = (self.rest, 1);
        if rest.is_empty() {
            return Ok(None);
        }
        loop {
            let mut length = self.cell_length(rest.as_bytes());
            let raw = &rest[..length];
            if matches!(raw.as_bytes(), [b'"' | b' ', ..])
                && raw.trim_ascii_start().starts_with('"')
            {
                rest = rest.trim_ascii_start();
                let Some((cell, raw)) = self.quoted_cell(rest)? else { return Ok(None) };
                lines += memchr_iter(b'\n', raw.as_bytes()).count() as u32;
                length = raw.len();
                cells.push(cell);
            } else if !raw.is_empty() || self.separator != b' ' {
                // A run of spaces is one separator.
                cells.push(unguarded(raw).into());
            }
            let ends_record = rest.as_bytes()[length] == b'\n';
            rest = &rest[length + 1..];
            if ends_record {
                let line = self.line;
                (self.rest, self.line) = (rest, line.saturating_add(lines));
                return Ok(Some(line));
            }
        }
    }

    #[inline]
    fn cell_length(&self, bytes: &[u8]) -> usize {
        // Most cells of a table of numbers end before a vector search would pay.
        let ends = |&byte: &u8| byte == self.separator || byte == b'\n';
        let near = bytes.iter().take(8).position(ends);
        near.or_else(|| memchr2(self.separator, b'\n', bytes))
            .expect("a block ends with a line end")
    }

    /// The cell at the start of `text` and its spelling there, or none if it does not end there.
    fn quoted_cell(&mut self, text: &'a str) -> Result<Option<(Cow<'a, str>, &'a str)>> {
        // Most have no quote inside, and need no walk through their bytes.
        if let Some(close) = memchr(b'"', &text.as_bytes()[1..]).map(|at| at + 1)
            && [self.separator, b'\n'].contains(&text.as_bytes()[close + 1])
        {
            return Ok(Some((unguarded(&text[1..close]).into(), &text[..=close])));
        }
        if self.unquoted.len() < text.len() {
            self.unquoted = vec![0; text.len()];
        }
        let build = || ReaderBuilder::new().delimiter(self.separator).build();
        let quoted = self.quoted.get_or_insert_with(build);
        quoted.reset();
        let (result, read, written) = quoted.read_field(text.as_bytes(), &mut self.unquoted);
        if !matches!(result, ReadFieldResult::Field { .. }) {
            return Ok(None);
        }
        let raw = &text[..read - 1];
        let quotes = memchr_iter(b'"', &self.unquoted[..written]).count();
        let closed = raw.trim_ascii_end()[1..].strip_suffix('"');
        let cell = match closed.filter(|_| raw.len() == written + quotes + 2).map(unguarded) {
            Some(inner) if quotes == 0 => inner.into(),
            Some(inner) => inner.replace("\"\"", "\"").into(),
            // The quotes of `"Best" of five` are part of the text. Over several lines, it is more
            // likely that a stray quote has swallowed other records.
            None => {
                ensure!(!raw.contains('\n'), UNCLOSED);
                raw.into()
            }
        };
        Ok(Some((cell, raw)))
    }
}
