//! The log. Each entry's checksum covers that of the entry before, and so the whole history.

use super::checksum::{checksum, is_sound};
use super::{Store, damaged};
use crate::Reason;
use crate::event::{Entry, Event};
use anyhow::{Result, ensure};
use rusqlite::Row;
use rusqlite::types::ValueRef;
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// The values of an entry before its checksum.
const COLUMNS: usize = 6;

/// An entry as it stands in one history. The default one comes before the first entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Link {
    pub id: i64,
    pub checksum: u32,
}

/// A [`Link`] that may be shown to a reviewer. From two checksums, they could work out the blind
/// vote between them, so this is a hash of the checksum and of something that they never see.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Mark {
    pub id: i64,
    pub digest: u32,
}

/// An entry as it is stored, but for its place.
pub(crate) struct Line<'a> {
    pub at: &'a str,
    pub reviewer: &'a str,
    pub request: Option<&'a str>,
    pub event: &'a str,
}

impl<'a> Line<'a> {
    fn of(row: &'a Row) -> Result<Self> {
        Ok(Self {
            at: row.get_ref(1)?.as_str()?,
            reviewer: row.get_ref(2)?.as_str()?,
            request: row.get_ref(3)?.as_str_or_null()?,
            event: row.get_ref(4)?.as_str()?,
        })
    }

    fn values_after(&self, previous: Link) -> [ValueRef<'a>; COLUMNS] {
        [
            ValueRef::Integer(previous.id + 1),
            self.at.into(),
            self.reviewer.into(),
            self.request.map_or(ValueRef::Null, ValueRef::from),
            self.event.into(),
            ValueRef::Integer(previous.checksum.into()),
        ]
    }

    pub fn entry(&self, id: i64) -> serde_json::Result<Entry> {
        let event = Event::parse(self.event)?;
        Ok(Entry { id, at: self.at.to_owned(), reviewer: self.reviewer.to_owned(), event })
    }
}

impl Store {
    /// Appends an event after `end`, and moves that on. It returns the entry as a later reader will
    /// see it, so that nothing unreadable is committed.
    pub fn append(
        &self,
        end: &mut Link,
        reviewer: &str,
        request: Option<&str>,
        event: &Event,
    ) -> Result<Entry> {
        let at = self.text("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now')")?;
        let line = Line { at: &at, reviewer, request, event: &serde_json::to_string(event)? };
        *end = self.append_line(*end, &line)?;
        Ok(line.entry(end.id)?)
    }

    pub fn append_line(&self, end: Link, line: &Line) -> Result<Link> {
        let insert = "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)";
        let link = Link { id: end.id + 1, checksum: self.put(insert, &line.values_after(end))? };
        self.keep_spare(link.id, line)?;
        Ok(link)
    }

    pub(super) fn keep_spare(&self, id: i64, line: &Line) -> Result<()> {
        if id == 1 || line.event.starts_with(r#"{"event":"import","#) {
            self.connection
                .execute("INSERT INTO log_spares SELECT * FROM log WHERE id = ?", [id])?;
        }
        Ok(())
    }

    pub fn end_log_at(&self, Link { id, checksum }: Link) -> Result<()> {
        let values = [1, id, checksum.into()].map(ValueRef::Integer);
        self.put("REPLACE INTO log_end VALUES (?, ?, ?, ?)", &values).map(drop)
    }

    /// Visits each entry after `start`, checks that they follow one another to the log's end, and
    /// returns that.
    pub(super) fn walk(
        &self,
        start: Link,
        mut visit: impl FnMut(Link, &Line) -> Result<()>,
    ) -> Result<Link> {
        let has_checksums = self.has_checksums()?;
        let query = "SELECT * FROM log WHERE id > ? ORDER BY id";
        let mut select = self.connection.prepare_cached(query)?;
        let mut rows = select.query([start.id])?;
        let mut last = start;
        while let Some(row) = rows.next()? {
            let id = last.id + 1;
            ensure!(
                row.get(0) == Ok(id),
                damaged(format_args!("entry {id} of the log is missing"))
            );
            let line = Line::of(row).map_err(|_| altered(id))?;
            let link = Link { id, checksum: checksum(line.values_after(last)) };
            let stored = || (row.get(COLUMNS - 1), row.get(COLUMNS));
            ensure!(
                !has_checksums || stored() == (Ok(last.checksum), Ok(link.checksum)),
                altered(id)
            );
            visit(link, &line)?;
            last = link;
        }
        if has_checksums {
            let mut select = self.connection.prepare_cached("SELECT * FROM log_end")?;
            let is_last = select.query_row([], |end| {
                Ok(is_sound(end, 3) && last == Link { id: end.get(1)?, checksum: end.get(2)? })
            })?;
            ensure!(is_last, damaged(format_args!("the log should not end at entry {}", last.id)));
        }
        Ok(last)
    }

    pub(super) fn check_log(&self) -> Result<()> {
        self.walk(Link::default(), |_, _| Ok(())).map(drop)
    }

    /// Hands over each entry after `start`, and returns the last.
    pub fn read_after(
        &self,
        start: Link,
        mut take: impl FnMut(Entry) -> Result<()>,
    ) -> Result<Link> {
        self.walk(start, |link, line| take(line.entry(link.id).map_err(|_| altered(link.id))?))
    }

    /// The entry of this number, if the log is that long.
    pub fn link_at(&self, id: i64) -> Result<Option<Link>> {
        if id == 0 {
            return Ok(Some(Link::default()));
        }
        if self.has_checksums()? {
            let read = |row: &Row| Ok(Link { id, checksum: row.get(COLUMNS)? });
            return Ok(self.select_entries("SELECT * FROM log WHERE id = ?", id, read)?.pop());
        }
        let mut found = None;
        self.walk(Link::default(), |link, _| {
            found = found.or(Some(link).filter(|link| link.id == id));
            Ok(())
        })?;
        Ok(found)
    }

    pub fn mark(&self, Link { id, checksum }: Link) -> Result<Mark> {
        // It has the records' random identity.
        const FIRST_IMPORT: i64 = 2;
        let key = |row: &Row| Ok(Sha256::new_with_prefix(Line::of(row)?.event));
        let query = "SELECT * FROM log WHERE id = ?";
        let keyed = self.at_once(|| self.select_entries(query, FIRST_IMPORT, key))?.pop();
        let keyed = keyed.ok_or_else(|| altered(FIRST_IMPORT))?;
        let digest = crc32fast::hash(&keyed.chain_update(checksum.to_le_bytes()).finalize());
        Ok(Mark { id, digest })
    }

    pub fn entries_of(&self, request: &str) -> Result<Vec<Entry>> {
        self.select_entries("SELECT * FROM log WHERE request = ? ORDER BY id", request, |row| {
            let id = row.get(0)?;
            Line::of(row)?.entry(id).map_err(|_| altered(id))
        })
    }

    /// The reasons that a strategy gave with an offer.
    pub fn reasons(&self, offer: i64) -> Result<Vec<Reason>> {
        #[derive(Deserialize)]
        struct Offer {
            cause: Cause,
        }
        #[derive(Deserialize)]
        struct Cause {
            reasons: Vec<Reason>,
        }

        let read = |row: &Row| Ok(serde_json::from_str::<Offer>(Line::of(row)?.event).ok());
        let found = self.select_entries("SELECT * FROM log WHERE id = ?", offer, read)?.pop();
        Ok(found.flatten().ok_or_else(|| altered(offer))?.cause.reasons)
    }

    fn select_entries<T>(
        &self,
        query: &str,
        value: impl rusqlite::ToSql,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let has_checksums = self.has_checksums()?;
        let mut select = self.connection.prepare_cached(query)?;
        let entries = select.query_and_then([value], |row| {
            ensure!(!has_checksums || is_sound(row, COLUMNS), altered(row.get(0)?));
            read(row)
        })?;
        entries.collect()
    }
}

fn altered(id: i64) -> anyhow::Error {
    damaged(format_args!("entry {id} of the log is not as it was written"))
}
