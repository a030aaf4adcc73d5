//! The SQLite file.
//!
//! It uses a rollback journal, not a write-ahead log. The one file then holds every acknowledged
//! decision at all times, so a copy of it is a whole backup, and it opens on a full or read-only
//! disk.

use crate::cells::Cells;
use crate::event::{Entry, Event};
use crate::{FORMAT, Reason};
use anyhow::{Context, Result, bail, ensure};
use rarefind_formats::{Records, Schema, decode_vectors, encode_vectors};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// "RRFD", which marks a SQLite file as a project.
const APPLICATION: i32 = 0x5252_4644;
/// How long to wait for another writer. Storing a large file takes seconds.
const PATIENCE: Duration = Duration::from_secs(60);
/// SQLite holds at most a gigabyte in one value.
const VECTOR_PART: usize = 64 << 20;

pub(crate) struct Store(Connection);

impl Store {
    /// Lays the tables out in an empty file, which is not a project until it is renamed.
    pub fn create(path: &Path) -> Result<Self> {
        let store = Self::connect(path)?;
        store.0.pragma_update(None, "journal_mode", "MEMORY")?;
        store.0.pragma_update(None, "page_size", 8192)?;
        store.0.pragma_update(None, "application_id", APPLICATION)?;
        store.0.pragma_update(None, "user_version", FORMAT)?;
        store.0.execute_batch(include_str!("tables.sql"))?;
        Ok(store)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let store = Self::connect(path)?;
        match store.number("PRAGMA application_id") {
            Ok(number) if number == i64::from(APPLICATION) => store.check_format()?,
            Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
                return Err(error.into());
            }
            _ => bail!("it is not a rarefind project; `rarefind init` makes one"),
        }
        // EXTRA also syncs the journal's removal, which is the commit. A plain sync on macOS
        // stops at the drive's cache.
        store.0.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        Ok(store)
    }

    fn connect(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        Ok(Self(connection))
    }

    fn number(&self, query: &str) -> rusqlite::Result<i64> {
        self.0.prepare_cached(query)?.query_row([], |row| row.get(0))
    }

    /// A later version may upgrade the file at any time, so this precedes every use.
    pub fn check_format(&self) -> Result<()> {
        let format = self.number("PRAGMA user_version")?;
        ensure!(
            format <= FORMAT.into(),
            "it has format {format}, from a newer version of rarefind, and this one reads up to \
             {FORMAT}; upgrade rarefind to open it"
        );
        Ok(())
    }

    /// Waits for other writers, and keeps them out until a commit or a rollback.
    pub fn begin(&self) -> Result<()> {
        Ok(self.0.execute_batch("BEGIN IMMEDIATE")?)
    }

    pub fn commit(&self) -> Result<()> {
        Ok(self.0.execute_batch("COMMIT")?)
    }

    /// It fails only where SQLite has already rolled back, or will when the file is next read.
    pub fn roll_back(&self) {
        drop(self.0.execute_batch("ROLLBACK"));
    }

    /// Does many small reads under one lock on the file. Locking takes longer than each of them.
    pub fn at_once<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.0.execute_batch("SAVEPOINT reading")?;
        let outcome = rarefind_core::plugin::catch(read);
        let released = self.0.execute_batch("RELEASE reading");
        outcome.and_then(|outcome| Ok(released.map(|()| outcome)?))
    }

    /// Returns the entry as a later reader will see it, so that nothing unreadable is committed.
    pub fn append(&self, reviewer: &str, request: Option<&str>, event: &Event) -> Result<Entry> {
        let text = serde_json::to_string(event)?;
        let insert = "INSERT INTO log (reviewer, request, event) VALUES (?, ?, ?) RETURNING id, at";
        let (id, at) = self
            .0
            .prepare_cached(insert)?
            .query_row(params![reviewer, request, text], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(Entry { id, at, reviewer: reviewer.to_owned(), event: Event::parse(&text)? })
    }

    pub fn entries_after(&self, id: i64) -> Result<Vec<Entry>> {
        self.entries("SELECT id, at, reviewer, event FROM log WHERE id > ? ORDER BY id", id)
    }

    pub fn entries_of(&self, request: &str) -> Result<Vec<Entry>> {
        let query = "SELECT id, at, reviewer, event FROM log WHERE request = ? ORDER BY id";
        self.entries(query, request)
    }

    fn entries(&self, query: &str, value: impl rusqlite::ToSql) -> Result<Vec<Entry>> {
        let mut statement = self.0.prepare_cached(query)?;
        let entries = statement.query_and_then([value], |row| {
            let id = row.get(0)?;
            let event =
                Event::parse(row.get_ref(3)?.as_str()?).with_context(|| damaged_entry(id))?;
            Ok(Entry { id, at: row.get(1)?, reviewer: row.get(2)?, event })
        })?;
        entries.collect()
    }

    /// The reasons that a strategy gave with an offer.
    pub fn reasons(&self, offer: i64) -> Result<Vec<Reason>> {
        let query = "SELECT event -> '$.cause.reasons' FROM log WHERE id = ?";
        let text: String = self.0.prepare_cached(query)?.query_row([offer], |row| row.get(0))?;
        serde_json::from_str(&text).with_context(|| damaged_entry(offer))
    }

    /// The time a day ago, as the log writes times.
    pub fn yesterday(&self) -> Result<String> {
        self.text("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-1 day')")
    }

    pub fn random_name(&self) -> Result<String> {
        self.text("SELECT hex(randomblob(16))")
    }

    fn text(&self, query: &str) -> Result<String> {
        Ok(self.0.prepare_cached(query)?.query_row([], |row| row.get(0))?)
    }

    pub fn row_count(&self) -> Result<usize> {
        Ok(self.number("SELECT coalesce(max(row) + 1, 0) FROM records")?.try_into()?)
    }

    /// Stores the records from `first` on, and the vectors of all.
    pub fn insert(&self, records: &Records, first: usize) -> Result<()> {
        let mut insert = self.0.prepare("INSERT INTO records VALUES (?, ?)")?;
        for row in first..records.len() {
            let cells: Vec<&str> = records.row(row).collect();
            insert.execute(params![row as u32, serde_json::to_string(&cells)?])?;
        }
        if let Some(vectors) = records.vectors() {
            let mut bytes = Vec::new();
            encode_vectors(vectors, &mut bytes)?;
            self.0.execute("DELETE FROM vectors", [])?;
            for part in bytes.chunks(VECTOR_PART) {
                self.0.execute("INSERT INTO vectors (npy) VALUES (?)", [part])?;
            }
        }
        Ok(())
    }

    /// Some records, numbered from 0 in the order given, without their vectors.
    pub fn select(&self, schema: &Schema, rows: &[u32]) -> Result<Records> {
        let mut select = self.0.prepare_cached("SELECT cells FROM records WHERE row = ?")?;
        let mut cells = Cells::new(schema);
        let mut read = |&row: &u32| {
            let text: Option<String> = select.query_row([row], |row| row.get(0)).optional()?;
            let text = text.with_context(|| format!("row {row} is missing"))?;
            cells.push(&text).with_context(|| damaged(row))
        };
        self.at_once(|| rows.iter().try_for_each(&mut read))?;
        cells.into_records()
    }

    /// The first `count` records. Another writer may have added more.
    pub fn records(&self, schema: &Schema, count: usize) -> Result<Records> {
        let query = "SELECT cells, row FROM records WHERE row < ? ORDER BY row";
        let (mut select, mut cells) = (self.0.prepare(query)?, Cells::new(schema));
        let mut stored = select.query([count as u32])?;
        while let Some(record) = stored.next()? {
            let row = record.get(1)?;
            cells.push(record.get_ref(0)?.as_str()?).with_context(|| damaged(row))?;
        }
        let records = cells.into_records()?;
        ensure!(records.len() == count, "some of the records are missing");

        let mut bytes = Vec::new();
        let mut select = self.0.prepare("SELECT npy FROM vectors ORDER BY part")?;
        let mut parts = select.query([])?;
        while let Some(part) = parts.next()? {
            bytes.extend_from_slice(part.get_ref(0)?.as_blob()?);
        }
        if bytes.is_empty() {
            return Ok(records);
        }
        let mut vectors = decode_vectors(&bytes)?;
        if vectors.rows() > count {
            vectors = vectors.select(&(0..count as u32).collect::<Vec<_>>());
        }
        records.with_vectors(Arc::new(vectors))
    }
}

pub(crate) fn damaged_entry(id: i64) -> String {
    format!("entry {id} of the log is damaged")
}

fn damaged(row: u32) -> String {
    format!("the stored record of row {row} cannot be read")
}

/// SQLite's errors give their own message again as their cause.
pub(crate) fn said_once(error: anyhow::Error) -> anyhow::Error {
    let is_sqlite = error.chain().next().is_some_and(|top| top.is::<rusqlite::Error>());
    if is_sqlite { anyhow::anyhow!("{error}") } else { error }
}
