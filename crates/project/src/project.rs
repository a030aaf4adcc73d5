//! An open project, and the transactions in which it changes.

use crate::engine::Engine;
use crate::event::{Entry, Event};
use crate::refused::{Refused, checked_name};
use crate::state::State;
use crate::store::{Store, damaged_entry, said_once};
use anyhow::{Context, Result, ensure};
use rarefind_formats::Records;
use std::path::{Path, PathBuf};

/// A live project. Any number of these, in any processes, may have one file open.
///
/// Each call first catches up with what others wrote. A change is on disk when its call returns,
/// and after an error nothing has changed.
pub struct Project {
    pub(crate) path: PathBuf,
    pub(crate) store: Store,
    pub(crate) state: State,
    pub(crate) engine: Option<Engine>,
    /// Every record, once a search has needed them.
    pub(crate) in_memory: Option<Records>,
}

/// A change in the making. `state` already reflects what it has logged.
pub(crate) struct Change<'a> {
    pub store: &'a Store,
    pub state: &'a mut State,
    pub engine: &'a mut Option<Engine>,
    /// The author of its entries.
    pub reviewer: String,
    request: Option<&'a str>,
    /// How many entries it has logged.
    logged: usize,
}

impl Project {
    /// Opens a project. It reads the log, and neither the records nor the features.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            ensure!(path.try_exists()?, "there is no such project; `rarefind init` makes one");
            ensure!(path.is_file(), "it is not a file");
            let path = path.canonicalize()?;
            let mut project = Self::new(Store::open(&path)?, path);
            project.catch_up()?;
            project.state.import()?;
            Ok(project)
        };
        open().map_err(said_once).with_context(|| path.display().to_string())
    }

    pub(crate) fn new(store: Store, path: PathBuf) -> Self {
        Self { path, store, state: State::default(), engine: None, in_memory: None }
    }

    /// The project's file, as a path without links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn catch_up(&mut self) -> Result<()> {
        self.store.check_format()?;
        for entry in self.store.entries_after(self.state.last)? {
            let id = entry.id;
            let applied = self.check_size(&entry).and_then(|()| self.state.apply(entry));
            applied.map_err(|fault| anyhow::anyhow!("{}: {fault}", damaged_entry(id)))?;
        }
        Ok(())
    }

    fn check_size(&self, entry: &Entry) -> Result<()> {
        let Event::Import(import) = &entry.event else { return Ok(()) };
        let counts = import.sources.iter().map(|source| source.rows);
        let claimed = counts.fold(self.state.rows.len(), usize::saturating_add);
        ensure!(claimed <= self.store.row_count()?, "its records are missing");
        Ok(())
    }

    /// Catches up, and returns a reviewer's name as the log spells it.
    pub(crate) fn meet(&mut self, reviewer: &str) -> Result<String> {
        self.catch_up()?;
        self.state.reviewer(reviewer)
    }

    /// Does some work on the latest state with other writers kept out, and commits what it logs.
    pub(crate) fn change<T>(
        &mut self,
        reviewer: Option<&str>,
        request: Option<&str>,
        work: impl FnOnce(&mut Change) -> Result<T>,
    ) -> Result<T> {
        let request = request.map(|id| checked_name("the request's identifier", id)).transpose()?;
        let mut logged = 0;
        let attempt = || {
            self.store.begin()?;
            self.catch_up()?;
            let reviewer = reviewer.map_or(Ok(String::new()), |name| self.state.reviewer(name))?;
            let Self { store, state, engine, .. } = self;
            let mut change = Change { store, state, engine, reviewer, request, logged: 0 };
            let outcome = work(&mut change);
            logged = change.logged;
            outcome.and_then(|outcome| store.commit().map(|()| outcome))
        };
        rarefind_core::plugin::catch(attempt).map_err(|error| {
            self.store.roll_back();
            if logged > 0 {
                // The next call reads the log afresh.
                self.state = State::default();
                self.engine.iter_mut().for_each(Engine::forget);
            }
            if error.is::<Refused>() {
                error
            } else {
                said_once(error).context("nothing was saved")
            }
        })
    }

    /// Every record.
    pub(crate) fn records(&self) -> Result<Records> {
        let count = self.state.rows.len();
        match &self.in_memory {
            Some(records) if records.len() == count => Ok(records.clone()),
            _ => self.store.records(&self.state.import()?.schema, count),
        }
    }

    /// A file that belongs to the project, named as SQLite names its journal.
    pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    }
}

impl Change<'_> {
    pub fn log(&mut self, event: Event) -> Result<()> {
        let entry = self.store.append(&self.reviewer, self.request, &event)?;
        self.logged += 1;
        self.state.apply(entry)
    }

    /// What this request logged when it came before, if it did.
    pub fn earlier(&self) -> Result<Option<Vec<Entry>>> {
        let mut entries = self.request.map_or(Ok(Vec::new()), |id| self.store.entries_of(id))?;
        entries.retain(|entry| entry.reviewer == self.reviewer);
        Ok(Some(entries).filter(|entries| !entries.is_empty()))
    }

    /// Leaves a trace of a request even if it had no effect.
    pub fn acknowledge(&mut self) -> Result<()> {
        if self.logged == 0 && self.request.is_some() { self.log(Event::Nothing) } else { Ok(()) }
    }
}
