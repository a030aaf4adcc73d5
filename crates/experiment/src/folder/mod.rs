//! The result folder: what was run, on what, and every query.

mod cluster;
mod log;
mod manifest;
mod verify;

pub use cluster::{Cluster, Connector, compute, connect};
pub use manifest::{Input, Manifest};
pub use verify::verify;

use crate::config::Outline;
use crate::{Experiment, Results, Watcher};
use anyhow::{Context, Result, bail, ensure};
use log::{Log, Record};
use serde_json::json;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

const RESOLVED: &str = "resolved.toml";
const SUMMARY: &str = "summary.json";
const UNFINISHED: &str = ".unfinished";

/// The folder of one experiment, locked against other processes.
pub struct Folder {
    path: PathBuf,
    experiment: Experiment,
    manifest: Manifest,
    log: Log,
}

impl Folder {
    /// Makes the folder, or takes up the same experiment where it was left.
    ///
    /// A folder that holds anything else is refused and left as it is, unless `overwrite` is set.
    /// Then the experiment starts afresh, and files that it does not write stay.
    pub fn open(path: &Path, experiment: Experiment, overwrite: bool) -> Result<Self> {
        const REMEDY: &str = "choose another folder with --out, or replace them with --overwrite";
        let shown = path.display();
        fs::create_dir_all(path).with_context(|| format!("cannot make the folder {shown}"))?;
        let ours = path.join(manifest::FILE).exists();
        ensure!(overwrite || ours || is_unused(path)?, "{shown} holds other files; {REMEDY}");
        let earlier = (ours && !overwrite).then(|| Manifest::read(path)).transpose()?;

        let manifest = Manifest::of(&experiment)?;
        let mut log = Log::lock(path)?;
        let kept = if earlier.is_some() { log.load()? } else { 0 };
        let has_runs = |name: &str| log.earlier.keys().any(|(dataset, ..)| dataset == name);
        let used = |file: &Path| {
            let mut entries = experiment.entries.iter();
            entries.any(|entry| entry.files().any(|own| own == file) && has_runs(entry.name()))
        };
        let earlier = earlier.filter(|_| kept > 0);
        if let Some(cause) = earlier.and_then(|earlier| manifest.conflict(&earlier, used)) {
            bail!("{shown} holds results from {cause}; {REMEDY}");
        }
        log.truncate(kept)?;
        let folder = Self { path: path.to_owned(), experiment, manifest, log };
        folder.write_json(manifest::FILE, &folder.manifest)?;
        Ok(folder)
    }

    /// The number of runs that the folder already has.
    pub fn runs_done(&self) -> usize {
        self.log.earlier.len()
    }

    /// Makes the runs that are missing, and writes the summary and the resolved config.
    pub fn run(mut self, watcher: &dyn Watcher) -> Result<Results> {
        let results = self.experiment.run_with(watcher, &self.log)?;
        let resolved = self.resolved(&results)?;
        self.write(RESOLVED, |out| Ok(out.write_all(resolved.as_bytes())?))?;
        self.write_json(SUMMARY, &results.summary())?;
        // A data set that fails this time may have runs from before. They stay for the next try.
        self.manifest.finished = self.log.is_within(&results);
        if self.manifest.finished {
            self.write(log::FILE, |out| log::write_in_order(&results, out))?;
        }
        self.write_json(manifest::FILE, &self.manifest)?;
        Ok(results)
    }

    fn resolved(&self, results: &Results) -> Result<String> {
        let entries = self.experiment.entries.iter();
        let datasets = entries.filter_map(|entry| {
            let simulation = results.simulations.iter().find(|one| one.name == entry.name())?;
            let contenders = simulation.cells.iter().map(|cell| &cell.contender);
            Some(entry.resolved(&simulation.protocol, contenders))
        });
        Ok(toml::to_string(&Outline {
            title: results.title.clone(),
            description: results.description.clone(),
            plugins: self.manifest.plugins.iter().map(|plugin| plugin.path.clone()).collect(),
            learner: None,
            dataset: datasets.collect::<Result<_>>()?,
            strategy: toml::Table::new(),
        })?)
    }

    fn write_json(&self, name: &str, value: &impl serde::Serialize) -> Result<()> {
        self.write(name, |out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(value)?)?))
    }

    /// Replaces a file all at once, so that a kill leaves either the old one or the new.
    fn write(&self, name: &str, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let (unfinished, path) = (self.path.join(UNFINISHED), self.path.join(name));
        let write = || -> Result<()> {
            let mut out = BufWriter::new(File::create(&unfinished)?);
            fill(&mut out)?;
            rarefind_formats::sync(&out.into_inner()?)?;
            Ok(fs::rename(&unfinished, &path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Whether a folder is empty, but for what a kill before the first manifest leaves behind.
fn is_unused(folder: &Path) -> Result<bool> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let empty_log = entry.file_name() == log::FILE && entry.metadata()?.len() == 0;
        if !empty_log && entry.file_name() != UNFINISHED {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Results {
    /// The contents of `summary.json`: the mean and standard error of each measure in each cell.
    pub fn summary(&self) -> serde_json::Value {
        let datasets = self.simulations.iter().map(|simulation| {
            let cells = simulation.cells.iter().map(|cell| {
                let name = &cell.contender.name;
                json!({ "name": name, "learner": cell.learner(), "metrics": cell.estimates() })
            });
            json!({
                "name": simulation.name,
                "headline": simulation.headline(),
                "strategies": cells.collect::<Vec<_>>(),
            })
        });
        json!({
            "format": manifest::FORMAT,
            "title": self.title,
            "datasets": datasets.collect::<Vec<_>>(),
            "failures": self.all_failures().collect::<Vec<_>>(),
            "passed_over": self.passed_over,
        })
    }
}
