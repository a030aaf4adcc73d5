//! Reading the rows of a file that SQLite cannot read.
//!
//! SQLite reaches a row through a tree of pages, and one bad page hides all below it. This ignores
//! the tree, and tries to read a row at every byte of every page. The checksums tell which are
//! real. The layout is that of <https://sqlite.org/fileformat.html>, under "B-tree Pages".

use super::checksum::checksum;
use super::log::Line;
use super::{PAGE_SIZE, Store};
use crate::cells::Cells;
use anyhow::Result;
use rarefind_core::Matrix;
use rarefind_formats::decode_vectors;
use rusqlite::types::ValueRef::{self, Blob, Integer, Null, Text};
use serde::de::IgnoredAny;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::str::from_utf8;

/// The columns of the widest table.
const MOST_COLUMNS: usize = 7;

/// The sound rows of a file.
#[derive(Default)]
pub(crate) struct Salvage {
    pub entries: BTreeMap<i64, StoredEntry>,
    /// The newest entry, if the file still says which that was.
    pub last_id: Option<i64>,
    /// What stands in the entries that fail their checksums, which may hint at what they were.
    pub altered_events: BTreeMap<i64, String>,
    /// Each record's cells, as JSON.
    pub records: BTreeMap<i64, String>,
    /// The parts of the vectors, by their first rows.
    pub vectors: BTreeMap<i64, Matrix>,
    /// Without them, as in format 1, whatever can be read counts as sound.
    pub has_checksums: bool,
    /// The file's length, which no true count of its rows exceeds.
    pub length: usize,
}

pub(crate) struct StoredEntry {
    pub at: String,
    pub reviewer: String,
    pub request: Option<String>,
    pub event: String,
}

impl StoredEntry {
    pub fn line(&self) -> Line<'_> {
        let Self { at, reviewer, request, event } = self;
        Line { at, reviewer, request: request.as_deref(), event }
    }

    fn of(values: &[ValueRef]) -> Option<Self> {
        let [at, reviewer, request, event] = values else { return None };
        let event = event.as_str().ok()?;
        serde_json::from_str::<IgnoredAny>(event).ok()?;
        Some(Self {
            at: at.as_str().ok()?.to_owned(),
            reviewer: reviewer.as_str().ok()?.to_owned(),
            request: request.as_str_or_null().ok()?.map(str::to_owned),
            event: event.to_owned(),
        })
    }
}

impl Salvage {
    pub fn of(path: &Path) -> Result<Self> {
        // If SQLite can open the file, it takes back a cut-off write, and keeps writers out.
        let store = Store::connect(path)?;
        drop(store.connection.execute_batch("BEGIN; PRAGMA user_version"));
        let bytes = std::fs::read(path)?;
        drop(store);

        let pages = Pages::new(&bytes);
        let mut salvage = Self { has_checksums: true, length: bytes.len(), ..Self::default() };
        pages.visit_rows(|values| salvage.keep(values));
        if salvage.entries.is_empty() && salvage.records.is_empty() {
            salvage.has_checksums = false;
            let mut pieces = BTreeMap::new();
            pages.visit_rows(|values| salvage.keep_of_format_1(values, &mut pieces));
            let mut whole = Vec::new();
            for piece in (1..).map_while(|part| pieces.get(&part)) {
                whole.extend_from_slice(piece);
                if let Ok(vectors) = decode_vectors(&whole) {
                    salvage.vectors.insert(0, vectors);
                    break;
                }
            }
        }
        Ok(salvage)
    }

    /// Keeps a row if it is sound, and says whether it is. Its shape tells its table.
    fn keep(&mut self, row: &[ValueRef]) -> bool {
        let [values @ .., Integer(stored)] = row else { return false };
        if *stored != i64::from(checksum(values.iter().copied())) {
            if let [Integer(id), Text(_), Text(_), _, Text(event), _] = *values {
                self.altered_events.insert(id, String::from_utf8_lossy(event).into_owned());
            }
            return false;
        }
        match *values {
            [Integer(row), Text(cells)] => self.keep_record(row, cells),
            [Integer(id), ref entry @ .., Integer(_)] if entry.len() == 4 => {
                self.keep_entry(id, entry)
            }
            [Integer(first), Blob(npy)] => {
                self.vectors.extend(decode_vectors(npy).map(|part| (first, part)));
                true
            }
            [Integer(1), Integer(last_id), Integer(_)] => {
                self.last_id = self.last_id.max(Some(last_id));
                true
            }
            _ => false,
        }
    }

    /// Format 1 cut one NumPy file into `pieces`. Of two with one number, the shorter is older.
    fn keep_of_format_1(&mut self, row: &[ValueRef], pieces: &mut BTreeMap<i64, Vec<u8>>) -> bool {
        match *row {
            [Integer(row), Text(cells)] => self.keep_record(row, cells),
            [Integer(part), Blob(piece)] => {
                let kept = pieces.entry(part).or_default();
                if piece.len() > kept.len() {
                    *kept = piece.to_vec();
                }
                false
            }
            [Integer(id), ref entry @ ..] => self.keep_entry(id, entry),
            _ => false,
        }
    }

    fn keep_record(&mut self, row: i64, cells: &[u8]) -> bool {
        let Some(cells) = from_utf8(cells).ok().filter(|json| Cells::is_readable(json)) else {
            return false;
        };
        self.records.entry(row).or_insert_with(|| cells.to_owned());
        true
    }

    fn keep_entry(&mut self, id: i64, values: &[ValueRef]) -> bool {
        let is_possible = (1..self.length as i64).contains(&id);
        let Some(entry) = StoredEntry::of(values).filter(|_| is_possible) else { return false };
        self.entries.entry(id).or_insert(entry);
        true
    }
}

struct Pages<'a> {
    bytes: &'a [u8],
    size: usize,
}

/// A row as a page holds it.
struct Cell<'a> {
    rowid: i64,
    /// The kind and length of each value after the first, which the rowid stands for.
    serial_types: Vec<u64>,
    /// Where the values start in `payload`.
    body: usize,
    payload: Cow<'a, [u8]>,
    /// How much of its page it takes.
    length: usize,
}

impl<'a> Pages<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let stated = bytes.get(16..18).map(|it| usize::from(it[0]) << 8 | usize::from(it[1]) << 16);
        let size = stated.filter(|&size| size.is_power_of_two() && (512..=1 << 16).contains(&size));
        Self { bytes, size: size.unwrap_or(PAGE_SIZE as usize) }
    }

    /// `take` says whether a row is real, so that its bytes need not be tried.
    fn visit_rows(&self, mut take: impl FnMut(&[ValueRef]) -> bool) {
        for mut rest in self.bytes.chunks(self.size) {
            while !rest.is_empty() {
                let taken = self.cell(rest).filter(|cell| take(&cell.values()));
                rest = &rest[taken.map_or(1, |cell| cell.length)..];
            }
        }
    }

    /// The cell that `start` begins with, if its header adds up to its length.
    fn cell(&self, start: &'a [u8]) -> Option<Cell<'a>> {
        let mut rest = start;
        let size = usize::try_from(varint(&mut rest)?).ok().filter(|&it| it <= self.bytes.len())?;
        let rowid = varint(&mut rest)? as i64;
        let body = usize::from(*rest.first()?);
        let [_, 0, header @ ..] = rest.get(..body)? else { return None };
        let mut header = header;
        let mut serial_types = Vec::new();
        while !header.is_empty() && serial_types.len() < MOST_COLUMNS - 1 {
            serial_types.push(varint(&mut header)?);
        }
        let sum = serial_types.iter().try_fold(body, |sum, &it| sum.checked_add(width(it)))?;
        if sum != size || !header.is_empty() {
            return None;
        }
        let local = self.local_share(size);
        let mut payload = Cow::Borrowed(rest.split_off(..local)?);
        if local < size {
            let mut next = rest.split_off(..4)?;
            while payload.len() < size {
                let number = u32::from_be_bytes(next.try_into().ok()?).checked_sub(1)?;
                let mut page = self.bytes.chunks(self.size).nth(number as usize)?;
                next = page.split_off(..4)?;
                let share = (size - payload.len()).min(self.size - 4);
                payload.to_mut().extend_from_slice(page.get(..share)?);
            }
        }
        Some(Cell { rowid, serial_types, body, payload, length: start.len() - rest.len() })
    }

    /// How much of a payload lies in its cell. The rest is in a chain of overflow pages.
    fn local_share(&self, size: usize) -> usize {
        let most = self.size - 35;
        let least = (self.size - 12) * 32 / 255 - 23;
        if size <= most {
            return size;
        }
        let filling = least + (size - least) % (self.size - 4);
        if filling <= most { filling } else { least }
    }
}

impl Cell<'_> {
    fn values(&self) -> Vec<ValueRef<'_>> {
        let mut values = vec![Integer(self.rowid)];
        let mut rest = &self.payload[self.body..];
        for &serial_type in &self.serial_types {
            let bytes;
            (bytes, rest) = rest.split_at(width(serial_type));
            values.push(match serial_type {
                // No table holds a negative number.
                1..=6 => Integer(bytes.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte))),
                8 | 9 => Integer(serial_type as i64 - 8),
                12.. if serial_type.is_multiple_of(2) => Blob(bytes),
                12.. => Text(bytes),
                _ => Null,
            });
        }
        values
    }
}

/// The bytes that a value takes.
fn width(serial_type: u64) -> usize {
    match serial_type {
        0..=4 => serial_type as usize,
        5 => 6,
        6 | 7 => 8,
        8..=11 => 0,
        _ => usize::try_from((serial_type - 12) / 2).unwrap_or(usize::MAX),
    }
}

/// Takes a number off the front: seven bits a byte, the highest first. None in a project needs more
/// than five bytes, and SQLite starts none with a zero.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    if bytes.first() == Some(&0x80) {
        return None;
    }
    let last = bytes.iter().take(5).position(|&byte| byte < 0x80)?;
    let digits = bytes.split_off(..=last)?;
    Some(digits.iter().fold(0, |sum, &byte| sum << 7 | u64::from(byte & 0x7f)))
}
