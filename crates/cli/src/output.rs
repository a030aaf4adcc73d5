//! Writing to the terminal, or to whatever stands in for it.

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

/// The reader of standard output closed it, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
struct ReaderLeft;

pub(crate) fn reader_left(error: &anyhow::Error) -> bool {
    error.is::<ReaderLeft>()
}

/// Writes lines to standard output.
pub(crate) fn print(text: impl Display) -> Result<()> {
    write_line(&harmless(&text.to_string()))
}

/// Writes one JSON value to standard output.
pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    write_line(&json_line(value)?)
}

/// Writes some items of a JSON list, of which there is at least one. The caller closes the list.
pub(crate) fn json_items(items: impl Iterator<Item: Serialize>, are_first: bool) -> Result<()> {
    let items = items.map(|item| json_line(&item)).collect::<Result<Vec<_>>>()?;
    write_line(&format!("{}{}", if are_first { '[' } else { ',' }, items.join(",")))
}

fn json_line(value: &impl Serialize) -> Result<String> {
    let mut line = String::new();
    // Such letters can only be inside strings, where an escape means the same to a program.
    for letter in serde_json::to_string(value)?.chars() {
        match steers_terminal(letter) {
            true => line += &format!("\\u{:04x}", u32::from(letter)),
            false => line.push(letter),
        }
    }
    Ok(line)
}

/// Writes a message to standard error. If that is closed, there is nobody left to tell.
pub(crate) fn note(text: impl Display) {
    drop(writeln!(io::stderr(), "{}", harmless(&text.to_string())));
}

/// Says that records went to a file.
pub(crate) fn wrote(records: usize, file: &Path) -> Result<()> {
    print(format_args!("Wrote {records} records to {}.", file.display()))
}

/// Aligns cells under their headings. The columns from `first_number` on are right-aligned.
pub(crate) fn table(
    headings: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
    first_number: usize,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(headings).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if place >= first_number {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// One line of at most so many letters.
pub(crate) fn cut(text: &str, letters: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn write_line(line: &str) -> Result<()> {
    writeln!(io::stdout().lock(), "{line}").map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => ReaderLeft.into(),
        _ => error.into(),
    })
}

fn harmless(text: &str) -> String {
    text.replace(steers_terminal, " ")
}

/// Text from a user's file must neither start an escape sequence nor reorder what is shown.
fn steers_terminal(letter: char) -> bool {
    let sets_direction = matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    letter.is_control() && !matches!(letter, '\n' | '\t') || sets_direction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_cannot_steer_the_terminal() {
        assert_eq!(harmless("a\u{1b}b\u{9b}c\u{202e}d\u{2067}e\r\n\tשלום"), "a b c d e \n\tשלום");
    }
}
