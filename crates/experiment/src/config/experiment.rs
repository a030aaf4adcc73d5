//! A checked experiment, and running its data sets in turn.

use super::Entry;
use super::source::Origin;
use crate::simulate::{Journal, simulate_with};
use crate::{Cancelled, Contender, Failure, Results, Simulation, Watcher};
use anyhow::{Context, Result, ensure};
use rarefind_core::Situation;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;
use toml::{Table, Value};

/// A checked experiment: data sets × strategies × repeats.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) data_dir: PathBuf,
    pub(super) table: Table,
    pub(super) origin: Origin,
}

impl Experiment {
    /// Runs it in memory. A data set that cannot be run is listed in the results, and the others go
    /// on; if none can, that is the error.
    pub fn run(&self, watcher: &dyn Watcher) -> Result<Results> {
        self.run_with(watcher, &())
    }

    pub(crate) fn run_with(&self, watcher: &dyn Watcher, journal: &dyn Journal) -> Result<Results> {
        let (title, description) = (self.title.clone(), self.description.clone());
        let mut results = Results { title, description, ..Results::default() };
        let mut lacking = BTreeSet::new();
        for entry in &self.entries {
            if let Some(path) = entry.lacks(&self.data_dir) {
                lacking.insert(path.display().to_string());
                results.passed_over.push(entry.name().to_owned());
            }
        }
        if !lacking.is_empty() {
            let (folder, files) = (self.data_dir.display(), Vec::from_iter(lacking).join(", "));
            watcher.note(&format!("optional data that is not in {folder} is passed over: {files}"));
        }
        let entries: Vec<&Entry> = self.present().collect();
        ensure!(!entries.is_empty(), "none of the data sets is in {}", self.data_dir.display());
        for (place, entry) in entries.iter().enumerate() {
            let last_hope = place + 1 == entries.len() && results.simulations.is_empty();
            match self.simulate(entry, watcher, journal) {
                Ok(simulation) => results.simulations.push(simulation),
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) if last_hope => {
                    results.failures.iter().for_each(|failure| watcher.note(&failure.to_string()));
                    return Err(error);
                }
                Err(error) => results.failures.push(Failure {
                    dataset: entry.name().to_owned(),
                    strategy: None,
                    repeat: None,
                    message: format!("{error:#}"),
                }),
            }
        }
        Ok(results)
    }

    /// The config's table and its overrides, from which another machine can set it up again.
    pub(crate) fn as_written(&self) -> (Table, Vec<(String, Value)>) {
        (self.table.clone(), self.origin.settings.clone())
    }

    /// The data sets but for the optional ones that are missing.
    pub(crate) fn present(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.lacks(&self.data_dir).is_none())
    }

    pub(crate) fn simulate(
        &self,
        entry: &Entry,
        watcher: &dyn Watcher,
        journal: &dyn Journal,
    ) -> Result<Simulation> {
        let began = Instant::now();
        let data = entry.load(&self.data_dir, watcher)?;
        let read = began.elapsed().as_secs_f64();
        let target = data.target().kind();
        let protocol = entry.protocol.settle(target, data.description_row().is_some());
        let protocol = protocol.map_err(|fault| self.origin.blame(fault))?;
        let situation = Situation { goal: protocol.goal, data: data.table().kind(), target };
        let mut contenders: Vec<Contender> = Vec::new();
        for written in &entry.strategies {
            let resolved = written.resolve(situation, &protocol, &entry.features);
            contenders.extend(resolved.map_err(|fault| self.origin.blame(fault))?);
        }
        let source = entry.files().next().map(|path| path.display().to_string());
        let mut simulation =
            simulate_with(entry.name(), data, &protocol, contenders, watcher, journal)
                .with_context(|| source.unwrap_or_else(|| entry.name().to_owned()))?;
        simulation.seconds.read = read;
        Ok(simulation)
    }
}
