//! Storing records, with their duplicates and the labels that they come with.

use crate::engine::build_pool;
use crate::event::{Decided, Event, Import};
use crate::project::Change;
use crate::refused::{refused, require};
use crate::unusual::Usual;
use crate::{Origin, Project};
use anyhow::{Result, ensure};
use rarefind_formats::{ReadOptions, Records, duplicates};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A file that records came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its name, without its folder.
    pub name: String,
    /// The number of its records.
    pub rows: usize,
}

/// What came into a project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Added {
    /// The number of records.
    pub rows: usize,
    /// How many more records are now hidden behind another.
    pub duplicates: usize,
    /// The positive labels that became prior knowledge.
    pub positives: usize,
    /// The negative ones.
    pub negatives: usize,
    /// What the user should hear of.
    pub notes: Vec<String>,
}

impl Source {
    /// The files that gave the last of the records.
    pub(crate) fn of(files: &[PathBuf], records: &Records) -> Vec<Self> {
        let counts = &records.file_rows()[records.file_rows().len() - files.len()..];
        let name = |file: &PathBuf| file.file_name().unwrap_or_default().display().to_string();
        files.iter().zip(counts).map(|(file, &rows)| Self { name: name(file), rows }).collect()
    }
}

impl Project {
    /// Adds the records of more files after those that are there, whose rows stay as they are.
    pub fn add(&mut self, files: &[PathBuf], reading: &ReadOptions) -> Result<Added> {
        require!(!files.is_empty(), "no file was given");
        self.catch_up()?;
        let (mut records, settings) = (self.records()?, self.state.settings.clone());
        let before = records.len();
        records.append_files(files, reading).map_err(refused)?;
        let table = records.dataset().map_err(refused)?.table;
        let (usual, groups) =
            (Usual::new(&table), settings.group_duplicates.then(|| duplicates(&records)));
        let added = self.change(None, None, |change| {
            ensure!(
                change.state.rows.len() == before,
                "someone else just added records; try again"
            );
            change.import(&records, Source::of(files, &records), usual, groups.as_deref())
        })?;
        // The records are in. If the strategy cannot run here, `next` will say so.
        if let Ok(pool) = build_pool(&self.state.settings, table, records.len()) {
            self.adopt(pool)?;
        }
        Ok(added)
    }
}

impl Change<'_> {
    /// Stores those of `records` that are new. `groups` has the duplicates among them all.
    pub(crate) fn import(
        &mut self,
        records: &Records,
        sources: Vec<Source>,
        usual: Usual,
        groups: Option<&[Option<u32>]>,
    ) -> Result<Added> {
        let (first, labels) = (self.state.rows.len(), records.labels());
        let mut added = Added { rows: records.len() - first, ..Added::default() };
        added.notes.extend_from_slice(records.notes());
        let again = sources.iter().filter(|source| self.state.sources.contains(source));
        added.notes.extend(again.map(|it| format!("a file like {} was added before", it.name)));
        let shown_before = self.state.shown_rows().count();

        self.store.insert(records, first)?;
        let (identity, schema) = (self.store.random_name()?, records.schema().clone());
        let vector_columns = records.vectors().map(|vectors| vectors.columns());
        let import = Import { sources, identity, schema, usual, vector_columns };
        self.log(Event::Import(Box::new(import)))?;
        let kept_apart = match groups {
            Some(groups) => self.hide_duplicates(groups, records, first as u32, &labels)?,
            None => 0,
        };
        if kept_apart > 0 {
            let what = "records look like duplicates but are kept apart, as their labels differ";
            added.notes.push(format!("{kept_apart} {what}"));
        }
        added.duplicates = shown_before + added.rows - self.state.shown_rows().count();

        for (row, label) in (0..).zip(labels).skip(first) {
            let shown = self.state.shown(row)?;
            if let (Some(label), None) = (label, self.state.rows[shown as usize].standing.label()) {
                self.log_prior(shown, label)?;
                *(if label { &mut added.positives } else { &mut added.negatives }) += 1;
            }
        }
        let is_new_work = |row: u32| {
            let is_new = |row: u32| row as usize >= first;
            is_new(row)
                && self.state.rows[row as usize].standing.label().is_none()
                && self.state.duplicates_of(row).all(is_new)
        };
        if first > 0 && self.state.shown_rows().any(is_new_work) {
            self.log(Event::Recount)?;
            added.notes.push("the evidence for stopping starts afresh".to_owned());
        }
        Ok(added)
    }

    pub(crate) fn log_prior(&mut self, row: u32, label: bool) -> Result<()> {
        let (choice, origin) = (label.into(), Origin::Prior);
        self.log(Event::Decision(Decided {
            row,
            choice,
            origin,
            vote: false,
            offer: None,
            strategy: None,
        }))
    }
}
