//! CSV and TSV, with any usual separator.

use super::header::{self, GridRow};
use super::plain::PlainRows;
use super::split::{Splitter, UNCLOSED};
use super::text::{Block, Text};
use super::{HEAD, Reading};
use crate::cell::parse_number;
use crate::{DecimalMark, Sheet, limits, names};
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

/// Best first. Commas are last because numbers and sentences have them too.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// For a file of one column: no UTF-8 text has this byte.
const NO_SEPARATOR: u8 = 0xff;

pub(super) fn read(mut text: Text, reading: &Reading) -> Result<Sheet> {
    let mut head = Block { first_line: 1, ..Block::default() };
    while head.text.len() < limits::LINE
        && head.lines().nth(2 * header::SEARCHED).is_none()
        && let Some(block) = text.next_block()?
    {
        head.text += &block.text;
    }
    let separator = match reading.options.separator {
        Some(letter) if letter.is_ascii() && !matches!(letter, '"' | '\n' | '\r') => letter as u8,
        Some(letter) => bail!("{letter:?} cannot be a separator"),
        None => find_separator(&head),
    };
    let mut splitter = Splitter::new(&head, separator);
    let first_rows = first_rows(&mut splitter).with_context(|| reading.source.at(splitter.line))?;
    ensure!(
        !first_rows.is_empty() || splitter.rest.is_empty(),
        "{}: {UNCLOSED}",
        reading.source.at(splitter.line)
    );
    let (mut sheet, records) = header::start(&first_rows, reading)?;
    let headed = sheet.names.iter().enumerate().rposition(|(at, name)| *name != Sheet::unnamed(at));
    let least = headed.map_or(sheet.names.len(), |last| last + 1);
    let above = first_rows.len() - records.len();
    let headings = above.checked_sub(1).map_or(&[][..], |last| &first_rows[last].cells);
    let shape = Shape { reading, separator, least, headings };
    for row in records {
        shape.push(&mut sheet, &row.cells, row.line)?;
    }

    let rest = Block { text: splitter.rest.to_owned(), first_line: splitter.line };
    let mut unfinished = shape.parse(&rest, &mut sheet, true)?;
    text.for_each_batch(|blocks| {
        shape.parse_batch(blocks, &mut sheet, &mut unfinished)?;
        reading.hand_over(&mut sheet)
    })?;
    ensure!(unfinished.text.is_empty(), "{}: {UNCLOSED}", reading.source.at(unfinished.first_line));
    header::finish(&mut sheet);
    Ok(sheet)
}

fn first_rows(splitter: &mut Splitter) -> Result<Vec<GridRow>> {
    let (mut rows, mut cells, mut follows_gap) = (Vec::new(), Vec::new(), false);
    while !header::is_enough(&rows)
        && let Some(line) = splitter.next(&mut cells)?
    {
        limits::check_columns(cells.len())?;
        let empty = header::is_empty(&cells);
        if !empty {
            // Rows may end with a separator that the headings lack.
            let spare = usize::from(cells.last().is_some_and(|cell| cell.is_empty()));
            splitter.width = splitter.width.max(cells.len() - spare);
            let cells = cells.iter().map(|cell| cell.to_string()).collect();
            rows.push(GridRow { line, cells, follows_gap });
        }
        follows_gap = empty;
    }
    Ok(rows)
}

/// The separator that puts the most text in rows of one width. Counting rows would favour one that
/// splits the lines inside a quoted cell.
fn find_separator(head: &Block) -> u8 {
    let first = head.text.lines().next().unwrap_or_default().trim_matches('"');
    if let Some(&[declared]) = first.strip_prefix("sep=").map(str::as_bytes) {
        return declared;
    }
    let agreeing = |separator: u8| {
        let (mut splitter, mut cells) = (Splitter::new(head, separator), Vec::new());
        let rows = std::iter::from_fn(|| {
            let before = splitter.rest.len();
            splitter.next(&mut cells).ok()??;
            splitter.width = splitter.width.max(cells.len());
            Some((cells.len(), before - splitter.rest.len()))
        });
        let mut rows: Vec<_> = rows.take(2 * header::SEARCHED).filter(|row| row.0 > 1).collect();
        rows.sort_unstable();
        let bytes = |same: &[(usize, usize)]| same.iter().map(|row| row.1).sum::<usize>();
        rows.chunk_by(|a, b| a.0 == b.0).map(bytes).max()
    };
    let present = SEPARATORS.into_iter().filter(|&byte| head.text.as_bytes().contains(&byte));
    let best =
        present.rev().filter_map(|byte| Some((agreeing(byte)?, byte))).max_by_key(|best| best.0);
    let is_numbers = |line: &str| {
        line.trim().contains(' ')
            && line.split_ascii_whitespace().all(|n| parse_number(n, DecimalMark::Point).is_some())
    };
    let one_heading =
        first.chars().all(char::is_alphabetic) && names::is_text(&names::words(first));
    match best {
        Some((_, separator)) if !one_heading => separator,
        None if head.text.lines().nth(1).is_some_and(is_numbers) => b' ',
        _ => NO_SEPARATOR,
    }
}

struct Shape<'a> {
    reading: &'a Reading<'a>,
    separator: u8,
    /// The fewest cells that a record may have.
    least: usize,
    headings: &'a [String],
}

impl Shape<'_> {
    #[inline]
    fn push<S: AsRef<str>>(&self, sheet: &mut Sheet, cells: &[S], line: u32) -> Result<()> {
        let place = || self.reading.source.at(line);
        if header::repeats_headings(self.headings, cells) {
            return Ok(());
        }
        let plural = |count| if count == 1 { "" } else { "s" };
        let spare = cells.get(sheet.columns.len()..).unwrap_or_default();
        ensure!(
            cells.len() >= self.least && header::is_empty(spare),
            "{}: the row has {} cell{}, but the table has {} column{}",
            place(),
            cells.len(),
            plural(cells.len()),
            self.least,
            plural(self.least)
        );
        sheet.push_row(cells, line).with_context(place)
    }

    /// Adds the records of a block, and returns the start of one that it leaves unfinished.
    fn parse(&self, block: &Block, sheet: &mut Sheet, is_whole_sheet: bool) -> Result<Block> {
        let (mut splitter, mut cells) = (Splitter::new(block, self.separator), Vec::new());
        splitter.width = self.least;
        let place = |line| self.reading.source.at(line);
        let mut plain = PlainRows::new(self.separator);
        loop {
            plain.read(&mut splitter, sheet);
            let next = splitter.next(&mut cells).with_context(|| place(splitter.line))?;
            let Some(line) = next else { break };
            if !header::is_empty(&cells) {
                self.push(sheet, &cells, line)?;
                if is_whole_sheet {
                    self.reading.plan(sheet)?;
                }
            }
        }
        ensure!(
            splitter.rest.len() <= limits::CELL,
            "{}: a cell is past the limit of {} MiB, or {UNCLOSED}",
            place(splitter.line),
            limits::CELL >> 20
        );
        Ok(Block { text: splitter.rest.to_owned(), first_line: splitter.line })
    }

    /// Parses blocks side by side on the guess that each starts with a record. Where a quoted line
    /// break proves the guess wrong, that block is parsed again.
    fn parse_batch(
        &self,
        blocks: Vec<Block>,
        sheet: &mut Sheet,
        unfinished: &mut Block,
    ) -> Result<()> {
        let guessing = blocks.len() > 1 && sheet.rows >= HEAD;
        let guess = |block| {
            let mut fragment = sheet.fragment();
            self.parse(block, &mut fragment, false).ok().map(|rest| (fragment, rest))
        };
        let guesses: Vec<_> =
            blocks.par_iter().map(|block| guessing.then(|| guess(block))?).collect();
        for (block, guess) in blocks.iter().zip(guesses) {
            *unfinished = if !unfinished.text.is_empty() {
                unfinished.text += &block.text;
                self.parse(unfinished, sheet, true)?
            } else if let Some((fragment, rest)) = guess {
                sheet.append(fragment);
                rest
            } else {
                self.parse(block, sheet, true)?
            };
        }
        Ok(())
    }
}
