//! The SQLite file.
//!
//! It uses a rollback journal, not a write-ahead log. The one file then holds every acknowledged
//! decision at all times, so a copy of it is a whole backup, and it opens on a full or read-only
//! disk.
//!
//! Every row is compared with its checksum whenever it is read. The whole file is checked before
//! any use, unless its [`Stamp`] shows that only rarefind has written it since a check that day.

mod checksum;
mod damage;
mod log;
mod records;
mod salvage;
mod stamp;
mod upgrade;
mod vectors;

pub(crate) use damage::{damaged, explain};
pub(crate) use log::{Link, Mark};
pub(crate) use salvage::{Salvage, StoredEntry};
pub(crate) use vectors::joined;

use crate::FORMAT;
use anyhow::{Result, bail, ensure};
use damage::Damaged;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use stamp::Stamp;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// "RRFD", which marks a SQLite file as a project.
const APPLICATION: i32 = 0x5252_4644;
const PAGE_SIZE: u32 = 8192;
const TABLES: &str = include_str!("../tables.sql");
/// How long to wait for another writer. Storing a large file takes seconds.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
    /// Which file the connection has open. Another may take its name.
    inode: u64,
    /// The file when it was last known to be sound.
    sound: Cell<Option<Stamp>>,
    /// Whether the connection has been told how to sync.
    is_set_to_write: bool,
}

/// A commit failed, and the file could not be read to see whether it took effect.
#[derive(Debug, thiserror::Error)]
#[error("the disk failed, and the change may or may not be saved; look before you repeat it")]
pub(crate) struct Unconfirmed;

impl Store {
    /// Lays the tables out in an empty file, which is not a project until it is synced and renamed.
    pub fn create(path: &Path) -> Result<Self> {
        let store = Self { is_set_to_write: true, ..Self::connect(path)? };
        let connection = &store.connection;
        connection.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
        connection.pragma_update(None, "page_size", PAGE_SIZE)?;
        connection.pragma_update(None, "application_id", APPLICATION)?;
        connection.pragma_update(None, "user_version", FORMAT)?;
        connection.execute_batch(TABLES)?;
        store.end_log_at(Link::default())?;
        store.vouch(store.stamp()?);
        Ok(store)
    }

    pub fn open(path: &Path) -> Result<Self> {
        ensure!(path.try_exists()?, "there is no such project; `rarefind init` makes one");
        ensure!(path.is_file(), "it is not a file");
        let store = Self::connect(&path.canonicalize()?)?;
        match store.number("PRAGMA application_id") {
            Ok(number) if number == i64::from(APPLICATION) => Ok(store),
            Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
                Err(explain(error.into()))
            }
            _ => bail!(
                "it is not a rarefind project; `rarefind init` makes one. If it was one, it is \
                 damaged, and `rarefind rescue` saves what is sound in it"
            ),
        }
    }

    fn connect(path: &Path) -> Result<Self> {
        let inode = Stamp::of(path)?.inode;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(PATIENCE)?;
        connection.set_prepared_statement_cache_capacity(32);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        let path = path.to_owned();
        Ok(Self { connection, path, inode, sound: Cell::new(None), is_set_to_write: false })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Connects afresh if anyone else has written the file. SQLite notices what SQLite writes, but
    /// after a copy it would go on with the pages, or the very file, that it had before.
    pub fn follow_file(&mut self) -> Result<()> {
        let is_as_left = self.stamp().is_ok_and(|now| self.sound.get() == Some(now));
        if !is_as_left {
            ensure!(self.path.try_exists()?, "{} was moved or deleted", self.path.display());
            *self = Self::open(&self.path)?;
        }
        Ok(())
    }

    fn stamp(&self) -> Result<Stamp> {
        let stamp = Stamp::of(&self.path)?;
        ensure!(stamp.inode == self.inode, "the project's file was just replaced; try again");
        Ok(stamp)
    }

    fn vouch(&self, stamp: Stamp) {
        stamp.note_on(&self.path);
        self.sound.set(Some(stamp));
    }

    /// Precedes every use, within its transaction: the file may change at any time between two.
    pub fn check(&self) -> Result<()> {
        let format = self.number("PRAGMA user_version")?;
        ensure!(
            format <= FORMAT.into(),
            "it has format {format}, from a newer version of rarefind, and this one reads up to \
             {FORMAT}; upgrade rarefind to open it"
        );
        ensure!(format > 0, damaged("it has no format's number"));
        let stamp = self.stamp()?;
        if self.sound.get() == Some(stamp) || stamp.is_noted_on(&self.path) {
            self.sound.set(Some(stamp));
        } else {
            self.check_whole(stamp.length)?;
            self.vouch(stamp);
        }
        Ok(())
    }

    fn check_whole(&self, length: u64) -> Result<()> {
        let due = self.number("PRAGMA page_count")? * self.number("PRAGMA page_size")?;
        ensure!(
            length as i64 >= due,
            damaged(format!("it is cut short, at {length} of {due} bytes"))
        );
        let verdict = self.text("PRAGMA integrity_check(1)")?;
        let fault = verdict.lines().last().unwrap_or_default();
        ensure!(verdict == "ok", damaged(format!("SQLite finds it malformed ({fault})")));
        self.check_log()?;
        self.check_records()?;
        self.check_vectors()
    }

    /// Format 1 has none. It is read as it is, and upgraded by the first write.
    fn has_checksums(&self) -> Result<bool> {
        Ok(self.number("PRAGMA user_version")? > 1)
    }

    /// Waits for other writers, and keeps them out until a commit or a rollback.
    pub fn begin(&mut self) -> Result<()> {
        self.follow_file()?;
        if !self.is_set_to_write {
            // EXTRA also syncs the journal's removal, which is the commit. A plain sync on macOS
            // stops at the drive's cache.
            self.connection.execute_batch(match rarefind_formats::can_sync_beside(&self.path) {
                true => "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON",
                false => "PRAGMA synchronous = OFF",
            })?;
            self.is_set_to_write = true;
        }
        // Some file systems count time in seconds, so a stamp can miss a copy. A write therefore
        // builds on no page that was read before.
        Ok(self.connection.execute_batch("PRAGMA shrink_memory; BEGIN IMMEDIATE")?)
    }

    /// Commits a transaction after which `end` is the newest entry.
    pub fn commit(&self, end: Link) -> Result<()> {
        if let Err(error) = self.connection.execute_batch("COMMIT") {
            // A step after the one that counts can fail too, such as the sync of the folder.
            self.roll_back();
            match self.at_once(|| self.link_at(end.id)) {
                Ok(found) if found == Some(end) => {}
                Ok(_) => return Err(error.into()),
                Err(_) => return Err(explain(error.into()).context(Unconfirmed)),
            }
        }
        if let Ok(stamp) = self.stamp() {
            self.vouch(stamp);
        }
        Ok(())
    }

    /// It fails only where SQLite has already rolled back, or will when the file is next read.
    pub fn roll_back(&self) {
        drop(self.connection.execute_batch("ROLLBACK"));
    }

    /// Does many small reads under one lock on the file. Locking takes longer than each of them.
    pub fn at_once<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let read = || {
            self.connection.prepare_cached("SAVEPOINT reading")?.execute([])?;
            let outcome = rarefind_core::plugin::catch(read);
            let released = self.connection.execute_batch("RELEASE reading");
            outcome.and_then(|outcome| Ok(released.map(|()| outcome)?))
        };
        read().map_err(|error| self.heed(error))
    }

    /// Explains an error. If it shows damage, nobody trusts the file's stamp from then on.
    pub fn heed(&self, error: anyhow::Error) -> anyhow::Error {
        let error = explain(error);
        if error.is::<Damaged>() {
            self.sound.set(None);
            Stamp::remove_from(&self.path);
        }
        error
    }

    /// The time a day ago, as the log writes times.
    pub fn yesterday(&self) -> Result<String> {
        self.text("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-1 day')")
    }

    pub fn random_name(&self) -> Result<String> {
        self.text("SELECT hex(randomblob(16))")
    }

    fn number(&self, query: &str) -> rusqlite::Result<i64> {
        self.connection.prepare_cached(query)?.query_row([], |row| row.get(0))
    }

    fn text(&self, query: &str) -> Result<String> {
        Ok(self.connection.prepare_cached(query)?.query_row([], |row| row.get(0))?)
    }
}
