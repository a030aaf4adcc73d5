//! Storing records, with their duplicates and the labels that they come with.

use crate::engine::build_pool;
use crate::event::{Decided, Event, Import};
use crate::project::Change;
use crate::refused::{refused, require};
use crate::target::given_labels;
use crate::unusual::Usual;
use crate::{Choice, Origin, Preview, Project};
use anyhow::{Result, ensure};
use rarefind_core::Table;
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
    /// The labels that became prior knowledge.
    pub labelled: usize,
    /// The positive ones among them.
    pub positives: usize,
    /// The negative ones.
    pub negatives: usize,
    /// The labels that are not used, since a reviewer has decided on their record or skipped it.
    pub kept: usize,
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

/// A project's records with those of more files after them, ready to be stored.
struct Addition {
    records: Records,
    sources: Vec<Source>,
    table: Table,
    usual: Usual,
    groups: Option<Vec<Option<u32>>>,
}

impl Addition {
    fn store(&self, change: &mut Change) -> Result<Added> {
        let Self { records, sources, usual, groups, .. } = self;
        let new: usize = sources.iter().map(|source| source.rows).sum();
        ensure!(
            change.state.rows.len() + new == records.len(),
            "someone else just added records; try again"
        );
        ensure!(
            change.state.target() == records.schema().target(),
            "someone else just added a class; try again"
        );
        change.import(records, sources.clone(), usual.clone(), groups.as_deref())
    }
}

impl Project {
    /// Adds the records of more files after those that are there, whose rows stay as they are.
    pub fn add(&mut self, files: &[PathBuf], reading: &ReadOptions) -> Result<Added> {
        let addition = self.read_more(files, reading)?;
        let added = self.change(None, None, |change| addition.store(change))?;
        // The records are in. If the strategy cannot run here, `next` will say so.
        if let Ok(pool) = build_pool(&self.state.settings, addition.table, addition.records.len()) {
            self.adopt(pool)?;
        }
        Ok(added)
    }

    /// What [`add`](Self::add) would do now. It changes nothing.
    pub fn preview(&mut self, files: &[PathBuf], reading: &ReadOptions) -> Result<Preview> {
        let addition = self.read_more(files, reading)?;
        let columns_before = self.state.import()?.schema.columns.len();
        let mut preview = None;
        // The records are really added and the change is given up, so the two cannot disagree.
        let given_up = self.change(None, None, |change| {
            let added = addition.store(change)?;
            let hidden: Vec<_> = change.state.rows.iter().map(|row| row.duplicate_of).collect();
            preview = Some(Preview {
                columns_before,
                duplicates: added.duplicates,
                notes: added.notes.clone(),
                added: Some(added),
                ..Preview::new(addition.sources.clone(), &addition.records, &hidden)
            });
            Err(refused("this is only a preview"))
        });
        preview.map_or(given_up, Ok)
    }

    fn read_more(&mut self, files: &[PathBuf], reading: &ReadOptions) -> Result<Addition> {
        require!(!files.is_empty(), "no file was given");
        self.catch_up()?;
        self.state.check_reading(reading)?;
        let mut records = self.records()?;
        records.append_files(files, reading).map_err(refused)?;
        let table = records.dataset().map_err(refused)?.table;
        Ok(Addition {
            sources: Source::of(files, &records),
            usual: Usual::new(&table),
            groups: self.state.settings.group_duplicates.then(|| duplicates(&records)),
            records,
            table,
        })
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
        let (first, labels) = (self.state.rows.len(), given_labels(records));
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
            let Some(label) = label else { continue };
            let shown = self.state.shown(row)?;
            if self.state.decided(shown).next().is_none() {
                self.log_prior(shown, label)?;
                added.labelled += 1;
                added.positives += usize::from(label == Choice::Yes);
                added.negatives += usize::from(label == Choice::No);
            } else if !self.state.is_prior(shown) {
                added.kept += 1;
            }
        }
        if added.kept > 0 {
            let what =
                "labels left unused, since a reviewer has decided on the record or skipped it";
            added.notes.push(format!("{what}: {}", added.kept));
        }
        let is_new_work = |row: u32| {
            let is_new = |row: u32| row as usize >= first;
            is_new(row)
                && self.state.rows[row as usize].standing.label().is_none()
                && self.state.duplicates_of(row).all(is_new)
        };
        if first > 0 && self.state.shown_rows().any(is_new_work) {
            let note = match self.admit(first as u32..self.state.rows.len() as u32)? {
                true => "the evidence for stopping stands, and the new records need their own",
                false => "the evidence for stopping starts afresh",
            };
            if self.state.is_search() {
                added.notes.push(note.to_owned());
            }
        }
        Ok(added)
    }

    pub(crate) fn log_prior(&mut self, row: u32, choice: Choice) -> Result<()> {
        self.log(Event::Decision(Decided {
            row,
            choice,
            origin: Origin::Prior,
            vote: false,
            offer: None,
            strategy: None,
        }))
    }
}
