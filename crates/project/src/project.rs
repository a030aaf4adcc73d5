//! An open project, and the transactions in which it changes.

use crate::engine::Engine;
use crate::event::{Entry, Event};
use crate::refused::{Ground, Refused, checked_name};
use crate::state::State;
use crate::store::{Link, Store, Unconfirmed, damaged, explain};
use anyhow::{Context, Result, ensure};
use rarefind_formats::Records;
use std::path::{Path, PathBuf};

const REPLACED: &str = "nothing was saved: the project's file was replaced by another copy, such as \
    a backup, which lacks some of the latest work. That copy is now in use; look at it before you \
    go on";

/// A live project. Any number of these, in any processes, may have one file open.
///
/// Each call first catches up with what others wrote. A change is on disk when its call returns,
/// and after an error nothing has changed, unless the error says that this is not known. If a backup
/// takes the file's place, it is read afresh, and the next change is refused to say so.
pub struct Project {
    pub(crate) path: PathBuf,
    pub(crate) store: Store,
    pub(crate) state: State,
    /// The newest entry that is known to have been committed.
    pub(crate) seen: Link,
    /// Whether `state` has gone past `seen`, as after a change that failed.
    state_is_ahead: bool,
    /// Whether the log has lost entries that were seen, and no writer has been told yet.
    was_replaced: bool,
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
    /// The newest entry, its own included.
    end: Link,
    has_logged: &'a mut bool,
}

impl Project {
    /// Opens a project. It reads the log, and the records only to check a file that something else
    /// has written, or that nobody has checked today.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let store = Store::open(path)?;
            let path = store.path().to_owned();
            let mut project = Self::new(store, path);
            project.read_log()?;
            project.state.import().map_err(damaged)?;
            anyhow::Ok(project)
        };
        open().map_err(explain).with_context(|| path.display().to_string())
    }

    pub(crate) fn new(store: Store, path: PathBuf) -> Self {
        Self {
            path,
            store,
            state: State::default(),
            seen: Link::default(),
            state_is_ahead: false,
            was_replaced: false,
            engine: None,
            in_memory: None,
        }
    }

    /// The project's file, as a path without links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn catch_up(&mut self) -> Result<()> {
        self.store.follow_file()?;
        self.read_log()
    }

    /// Applies the new entries, or reads the log afresh if it does not extend what was seen of it.
    fn read_log(&mut self) -> Result<()> {
        let store = &self.store;
        store.at_once(|| {
            store.check()?;
            let is_extended = store.link_at(self.seen.id)? == Some(self.seen);
            if is_extended && !self.state_is_ahead {
                self.state_is_ahead = true;
                self.seen = replay(store, &mut self.state, self.seen)?;
            } else {
                let mut state = State::default();
                let end = replay(store, &mut state, Link::default())?;
                ensure!(
                    is_extended || numbers_rows_alike(&self.state, &state)?,
                    "another project has taken the place of {}; open it again, or restart `rarefind \
                     serve`",
                    self.path.display()
                );
                self.state = state;
                self.seen = end;
                if let Some(engine) = &mut self.engine {
                    engine.forget();
                }
                if !is_extended {
                    self.was_replaced = true;
                    self.in_memory = None;
                }
            }
            self.state_is_ahead = false;
            Ok(())
        })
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
        let attempt = || {
            self.store.begin()?;
            self.read_log()?;
            if std::mem::take(&mut self.was_replaced) {
                return Err(Refused::new(Ground::Stale, REPLACED).into());
            }
            let reviewer = reviewer.map_or(Ok(String::new()), |name| self.state.reviewer(name))?;
            self.store.upgrade()?;
            let mut change = Change {
                store: &self.store,
                state: &mut self.state,
                engine: &mut self.engine,
                reviewer,
                request,
                end: self.seen,
                has_logged: &mut self.state_is_ahead,
            };
            let outcome = work(&mut change)?;
            let end = change.end;
            if end != self.seen {
                self.store.end_log_at(end)?;
            }
            self.store.commit(end)?;
            self.seen = end;
            self.state_is_ahead = false;
            Ok(outcome)
        };
        rarefind_core::plugin::catch(attempt).map_err(|error| {
            self.store.roll_back();
            if error.is::<Refused>() || error.is::<Unconfirmed>() {
                error
            } else {
                self.store.heed(error).context("nothing was saved")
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

/// Applies the entries after `start`, and returns the last.
fn replay(store: &Store, state: &mut State, start: Link) -> Result<Link> {
    store.read_after(start, |entry| {
        let id = entry.id;
        if let Event::Import(import) = &entry.event {
            let counts = import.sources.iter().map(|source| source.rows);
            let claimed = counts.fold(state.rows.len(), usize::saturating_add);
            ensure!(claimed <= store.row_count()?, damaged("some of the records are missing"));
        }
        let misfit = |fault| damaged(format_args!("entry {id} does not fit the log ({fault})"));
        state.apply(entry).map_err(misfit)
    })
}

/// Whether a row that both have is the same record in each, as in a project and its backup.
fn numbers_rows_alike(one: &State, other: &State) -> Result<bool> {
    if one.sources.len() == other.sources.len() {
        return Ok(one.import()?.identity == other.import()?.identity);
    }
    Ok(one.sources.iter().zip(&other.sources).all(|(one, other)| one == other))
}

impl Change<'_> {
    pub fn log(&mut self, event: Event) -> Result<()> {
        let entry = self.store.append(&mut self.end, &self.reviewer, self.request, &event)?;
        *self.has_logged = true;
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
        if !*self.has_logged && self.request.is_some() { self.log(Event::Nothing) } else { Ok(()) }
    }
}
