//! Files that are read and not yet a project.

use crate::engine::build_pool;
use crate::event::Event;
use crate::refused::{refused, require};
use crate::store::Store;
use crate::unusual::Usual;
use crate::{Added, Options, Project, Settings, Source};
use anyhow::{Context, Result};
use rarefind_formats::{Column, ReadOptions, Records, Role, Unfinished, duplicates, read_records};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const SAMPLE_ROWS: usize = 5;
const SAMPLE_GROUPS: usize = 50;
const SAMPLE_LETTERS: usize = 300;

/// Records that can be looked at, and then made a project.
pub struct Draft {
    sources: Vec<Source>,
    records: Records,
}

/// How some files were read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Preview {
    /// The number of records.
    pub rows: usize,
    /// Those that came with a positive label.
    pub positives: usize,
    /// Those that came with a negative one.
    pub negatives: usize,
    /// The files.
    pub files: Vec<Source>,
    /// The columns.
    pub columns: Vec<Column>,
    /// The first records, with their long cells cut.
    pub sample: Vec<Vec<String>>,
    /// The records that would be hidden behind another.
    pub duplicates: usize,
    /// The first groups of duplicates, each led by the record that would be shown.
    pub groups: Vec<Vec<Brief>>,
    /// What was decided while reading that the user should hear of.
    pub notes: Vec<String>,
}

/// Enough to recognise a record by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Brief {
    /// Its row.
    pub row: u32,
    /// The start of its title.
    pub title: String,
}

impl Draft {
    /// Reads files into one pool.
    pub fn read(files: &[PathBuf], reading: &ReadOptions) -> Result<Self> {
        let records = read_records(files, reading).map_err(refused)?;
        Ok(Self { sources: Source::of(files, &records), records })
    }

    /// How the files were read, and which duplicates they hold.
    pub fn preview(&self) -> Preview {
        let (records, labels) = (&self.records, self.records.labels());
        let cut = |cell: &str| cell.chars().take(SAMPLE_LETTERS).collect();
        let brief = |row: u32| Brief { row, title: cut(records.field(row as usize, Role::Title)) };
        let mut groups: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (row, shown) in (0..).zip(duplicates(records)).filter_map(|(row, it)| Some((row, it?)))
        {
            groups.entry(shown).or_insert_with(|| vec![shown]).push(row);
        }
        let listed =
            |group: &Vec<u32>| group.iter().take(SAMPLE_GROUPS).copied().map(brief).collect();
        let sampled = 0..records.len().min(SAMPLE_ROWS);
        Preview {
            rows: records.len(),
            positives: labels.iter().filter(|&&label| label == Some(true)).count(),
            negatives: labels.iter().filter(|&&label| label == Some(false)).count(),
            files: self.sources.clone(),
            columns: records.columns().to_vec(),
            sample: sampled.map(|row| records.row(row).map(cut).collect()).collect(),
            duplicates: groups.values().map(|group| group.len() - 1).sum(),
            groups: groups.values().take(SAMPLE_GROUPS).map(listed).collect(),
            notes: records.notes().to_vec(),
        }
    }

    /// Makes the project, which appears whole or not at all. It never replaces a file.
    pub fn create(self, path: &Path, options: &Options) -> Result<(Project, Added)> {
        check_is_free(path)?;
        let Self { sources, records } = self;
        require!(!records.is_empty(), "there are no records");
        let table = records.dataset().map_err(refused)?.table;
        let settings = Settings::initial(path).with(options, &table).map_err(refused)?;
        let usual = Usual::new(&table);
        let groups = settings.group_duplicates.then(|| duplicates(&records));

        let (for_features, path) = (settings.clone(), std::path::absolute(path)?);
        let write = || {
            let file = Unfinished::beside(&path)?;
            let added = Project::new(Store::create(&file.path())?, path.clone()).change(
                None,
                None,
                |change| {
                    change.log(Event::Settings(Box::new(settings)))?;
                    change.import(&records, sources, usual, groups.as_deref())
                },
            )?;
            anyhow::Ok((file, added))
        };
        let (pool, written) =
            rayon::join(|| build_pool(&for_features, table, records.len()), write);
        let pool = pool.map_err(refused)?;
        let published = written.and_then(|(file, added)| publish(file).map(|()| added));
        let added = published.with_context(|| format!("cannot write {}", path.display()))?;
        let mut project = Project::open(&path)?;
        project.adopt(pool)?;
        Ok((project, added))
    }
}

impl Project {
    /// Reads files and makes a project of them. See [`Draft::create`].
    pub fn create(
        path: &Path,
        files: &[PathBuf],
        reading: &ReadOptions,
        options: &Options,
    ) -> Result<(Self, Added)> {
        check_is_free(path)?;
        Draft::read(files, reading)?.create(path, options)
    }
}

/// Gives a new project its name. Its [`Store`] must be closed.
pub(crate) fn publish(file: Unfinished) -> Result<()> {
    rarefind_formats::sync(&file.open()?)?;
    Ok(file.finish_as_new()?)
}

pub(crate) fn check_is_free(path: &Path) -> Result<()> {
    let (name, journal) = (path.display(), Project::beside(path, "-journal"));
    require!(
        path.symlink_metadata().is_err(),
        "{name} already exists; choose another name, or use `rarefind add` to add records to it"
    );
    // SQLite would take it for the new project's, and write its pages there.
    require!(
        !journal.exists(),
        "{} belongs to an earlier project of this name; move it to that project, or choose \
         another name",
        journal.display()
    );
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    require!(folder.is_none_or(Path::is_dir), "{name}: there is no such folder");
    Ok(())
}
