//! Files that are read and not yet a project.

use crate::engine::build_pool;
use crate::event::Event;
use crate::refused::{refused, require};
use crate::store::Store;
use crate::unusual::Usual;
use crate::{Added, Options, Preview, Project, Settings, Source};
use anyhow::{Context, Result};
use rarefind_core::{Goal, TargetKind};
use rarefind_formats::{ReadOptions, Records, Unfinished, duplicates, require_something_to_learn};
use std::path::{Path, PathBuf};

/// Records that can be looked at, and then made a project.
pub struct Draft {
    sources: Vec<Source>,
    records: Records,
}

impl Draft {
    /// Reads files into one pool.
    pub fn read(files: &[PathBuf], reading: &ReadOptions) -> Result<Self> {
        let records = Records::read_for_labelling(files, reading).map_err(refused)?;
        Ok(Self { sources: Source::of(files, &records), records })
    }

    /// The same for a goal. To learn, a label with over two values has them as its classes.
    pub fn read_for(goal: Option<Goal>, files: &[PathBuf], reading: &ReadOptions) -> Result<Self> {
        Self::read(
            files,
            &ReadOptions { finds_classes: goal == Some(Goal::Learn), ..reading.clone() },
        )
    }

    /// How the files were read, and which duplicates they hold.
    pub fn preview(&self) -> Preview {
        Preview::new(self.sources.clone(), &self.records, &duplicates(&self.records))
    }

    /// Makes the project, which appears whole or not at all. It never replaces a file.
    pub fn create(self, path: &Path, options: &Options) -> Result<(Project, Added)> {
        check_is_free(path)?;
        let Self { sources, records } = self;
        require!(!records.is_empty(), "there are no records");
        let table = records.dataset().map_err(refused)?.table;
        require_something_to_learn(&table, records.columns()).map_err(refused)?;
        let target = records.schema().target().kind();
        let goal = if target == TargetKind::Classes { Goal::Learn } else { Goal::Find };
        let initial = Settings { goal, ..Settings::initial(path) };
        let settings = initial.with(options, &table, target).map_err(refused)?;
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
        Draft::read_for(options.goal, files, reading)?.create(path, options)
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
