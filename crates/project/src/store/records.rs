//! The records' cells.

use super::checksum::is_sound;
use super::{Store, damaged};
use crate::cells::Cells;
use anyhow::{Result, ensure};
use rarefind_formats::{Records, Schema};
use rusqlite::Row;
use rusqlite::types::ValueRef;
use std::sync::Arc;

impl Store {
    pub fn row_count(&self) -> Result<usize> {
        Ok(self.number("SELECT coalesce(max(row) + 1, 0) FROM records")?.max(0) as usize)
    }

    /// Stores the records from `first` on, with their vectors.
    pub fn insert(&self, records: &Records, first: usize) -> Result<()> {
        for row in first..records.len() {
            let cells: Vec<&str> = records.row(row).collect();
            self.insert_cells(row as u32, &serde_json::to_string(&cells)?)?;
        }
        records.vectors().map_or(Ok(()), |vectors| self.insert_vectors(vectors, first))
    }

    pub fn insert_cells(&self, row: u32, json: &str) -> Result<()> {
        let values = [ValueRef::Integer(row.into()), json.into()];
        self.put("INSERT INTO records VALUES (?, ?, ?)", &values).map(drop)
    }

    /// Some records, numbered from 0 in the order given, without their vectors.
    pub fn select(&self, schema: &Schema, rows: &[u32]) -> Result<Records> {
        let mut cells = Cells::new(schema);
        self.at_once(|| {
            let has_checksums = self.has_checksums()?;
            let mut select =
                self.connection.prepare_cached("SELECT * FROM records WHERE row = ?")?;
            for &row in rows {
                let mut found = select.query([row])?;
                cells
                    .push(json_of(found.next()?, row, has_checksums)?)
                    .map_err(|_| altered(row))?;
            }
            Ok(())
        })?;
        cells.into_records()
    }

    /// The first `count` records. Another writer may have added more.
    pub fn records(&self, schema: &Schema, count: usize) -> Result<Records> {
        self.at_once(|| {
            let mut cells = Cells::new(schema);
            self.visit_records(count, |json| cells.push(json).is_ok())?;
            let records = cells.into_records()?;
            match self.vectors(count)? {
                Some(vectors) => records.with_vectors(Arc::new(vectors)).map_err(damaged),
                None => Ok(records),
            }
        })
    }

    pub(super) fn check_records(&self) -> Result<()> {
        let has_checksums = self.has_checksums()?;
        self.visit_records(self.row_count()?, |json| has_checksums || Cells::is_readable(json))
    }

    /// `read` says whether it could read a record's cells.
    fn visit_records(&self, count: usize, mut read: impl FnMut(&str) -> bool) -> Result<()> {
        let has_checksums = self.has_checksums()?;
        let mut select = self.connection.prepare("SELECT * FROM records ORDER BY row")?;
        let mut stored = select.query([])?;
        for row in (0..=u32::MAX).take(count) {
            ensure!(read(json_of(stored.next()?, row, has_checksums)?), altered(row));
        }
        Ok(())
    }
}

/// The cells of `row`, if that is what was found.
fn json_of<'a>(found: Option<&'a Row>, row: u32, has_checksums: bool) -> Result<&'a str> {
    let found = found.filter(|found| found.get(0) == Ok(row));
    let found = found.ok_or_else(|| damaged(format_args!("the record of row {row} is missing")))?;
    ensure!(!has_checksums || is_sound(found, 2), altered(row));
    found.get_ref(1)?.as_str().map_err(|_| altered(row))
}

fn altered(row: u32) -> anyhow::Error {
    damaged(format_args!("the record of row {row} is not as it was written"))
}
