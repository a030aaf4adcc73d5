//! A new project from what is sound in a damaged one.

mod log;
mod records;

use crate::Project;
use crate::draft::{check_is_free, publish};
use crate::store::{Link, Salvage, Store, explain};
use anyhow::{Context, Result, ensure};
use log::MendedLog;
use rarefind_formats::Unfinished;
use records::MendedRecords;
use serde::Serialize;
use std::path::Path;

/// What a rescue saved, and what it could not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rescued {
    /// The number of records, the lost ones included.
    pub rows: usize,
    /// The decisions that were saved, without those that were undone.
    pub decisions: usize,
    /// The stretches of the log that are lost.
    pub lost_entries: Vec<LostEntries>,
    /// The rows whose cells are lost. They are empty, and keep their numbers and their decisions.
    pub lost_records: Vec<u32>,
    /// The rows whose vectors are lost, and are zero.
    pub lost_vectors: Vec<u32>,
    /// The reviewers whose links no longer work, as a lost entry may have revoked them.
    pub revoked: Vec<String>,
    /// Whether the file still said where its log ended. If not, the newest entries may be lost too.
    pub end_is_known: bool,
    /// When the newest entry that was saved was written, in UTC.
    pub last_at: String,
    /// Whether the file had checksums. In one of format 1, a changed letter does not show.
    pub had_checksums: bool,
}

/// Entries of the log that follow one another, and are unreadable or depend on one that is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LostEntries {
    /// The number of the first.
    pub first: i64,
    /// The number of the last.
    pub last: i64,
    /// The time of the entry before them, if there is one.
    pub after: Option<String>,
    /// The time of the entry after them, if there is one.
    pub before: Option<String>,
    /// The rows that their remains seem to name.
    pub rows: Vec<u32>,
}

impl Project {
    /// Makes the project `new` of every sound entry, record and vector in the file `damaged`,
    /// whether or not SQLite can read that.
    ///
    /// Lost records and vectors come from the project `records_from`: a backup, or one that was
    /// made again from the same files.
    pub fn rescue(damaged: &Path, new: &Path, records_from: Option<&Path>) -> Result<Rescued> {
        check_is_free(new)?;
        let name = || damaged.display().to_string();
        ensure!(damaged.is_file(), "{}: there is no such file", name());
        let mut salvage = Salvage::of(damaged).map_err(explain).with_context(name)?;
        let mut log = MendedLog::new(&mut salvage).with_context(name)?;
        let records = MendedRecords::new(&mut salvage, &log.state, records_from)?;
        if !records.lost_records.is_empty() || !records.lost_vectors.is_empty() {
            log.rename_records()?;
        }
        write(new, &log, &records)
            .map_err(explain)
            .with_context(|| format!("cannot write {}", new.display()))?;
        let state = Self::open(new)?.state;
        Ok(Rescued {
            rows: state.rows.len(),
            decisions: state.decisions.iter().filter(|logged| !logged.undone).count(),
            lost_entries: log.lost,
            lost_records: records.lost_records,
            lost_vectors: records.lost_vectors,
            revoked: log.revoked,
            end_is_known: salvage.last_id.is_some(),
            last_at: log.last_at,
            had_checksums: salvage.has_checksums,
        })
    }
}

fn write(path: &Path, log: &MendedLog, records: &MendedRecords) -> Result<()> {
    let file = Unfinished::beside(path)?;
    let mut store = Store::create(&file.path())?;
    store.begin()?;
    for (row, cells) in (0..).zip(&records.cells) {
        store.insert_cells(row, cells)?;
    }
    if let Some(vectors) = &records.vectors {
        store.insert_vectors(vectors, 0)?;
    }
    let mut end = Link::default();
    for entry in &log.entries {
        end = store.append_line(end, &entry.line())?;
    }
    store.end_log_at(end)?;
    store.commit(end)?;
    drop(store);
    publish(file)
}
