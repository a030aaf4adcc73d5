//! From format 1, which had no checksums, to format 2.

use super::checksum::checksum_of;
use super::{Link, Store, TABLES};
use crate::FORMAT;
use anyhow::Result;
use rusqlite::params;

/// Leaves `records` and `log` with the columns of format 2. All else is made anew.
const CLEAR_THE_WAY: &str = "
    DROP VIEW IF EXISTS decisions;
    DROP TRIGGER IF EXISTS log_is_never_changed;
    DROP TRIGGER IF EXISTS log_is_never_cut;
    DROP TABLE vectors;
    ALTER TABLE records ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE log ADD COLUMN previous INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE log ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;";

impl Store {
    /// Upgrades an older file within the present transaction, and so with its change or not at all.
    pub fn upgrade(&self) -> Result<()> {
        if self.has_checksums()? {
            return Ok(());
        }
        let vectors = self.vectors(self.row_count()?)?;
        self.connection.execute_batch(CLEAR_THE_WAY)?;
        self.add_record_checksums()?;
        self.add_log_checksums()?;
        self.connection.execute_batch(TABLES)?;
        let end = self.walk(Link::default(), |link, line| self.keep_spare(link.id, line))?;
        self.end_log_at(end)?;
        if let Some(vectors) = vectors {
            self.insert_vectors(&vectors, 0)?;
        }
        Ok(self.connection.pragma_update(None, "user_version", FORMAT)?)
    }

    fn add_record_checksums(&self) -> Result<()> {
        let mut select = self.connection.prepare("SELECT row, cells FROM records")?;
        let checksums =
            select.query_map([], |record| Ok((checksum_of(record, 2), record.get(0)?)))?;
        let checksums: Vec<(u32, i64)> = checksums.collect::<Result<_, _>>()?;
        let mut update =
            self.connection.prepare("UPDATE records SET checksum = ? WHERE row = ?")?;
        for checksum_and_row in checksums {
            update.execute(checksum_and_row)?;
        }
        Ok(())
    }

    fn add_log_checksums(&self) -> Result<()> {
        let mut links = vec![Link::default()];
        self.walk(Link::default(), |link, _| {
            links.push(link);
            Ok(())
        })?;
        let update = "UPDATE log SET previous = ?, checksum = ? WHERE id = ?";
        let mut update = self.connection.prepare(update)?;
        for (previous, link) in links.iter().zip(&links[1..]) {
            update.execute(params![previous.checksum, link.checksum, link.id])?;
        }
        Ok(())
    }
}
