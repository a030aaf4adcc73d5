//! Sharing an experiment out among other machines.
//!
//! A [`Cluster`] only carries text: parts to [`compute`], and its answers back. What a part holds,
//! and that it gives the runs that this machine would, is settled here.

use super::manifest::hash;
use super::{Folder, Input, Record};
use crate::config::find_file;
use crate::simulate::Journal;
use crate::{Cancelled, Config, Run, Watcher};
use anyhow::{Context, Result, ensure};
use rarefind_core::{inventory, plugin};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Each part reads its data anew, so a thread gets only enough of them to even out the load.
const PARTS_PER_THREAD: usize = 2;
/// A batch queue may not have started its workers yet.
const FEWEST_THREADS: usize = 8;

/// Workers that have rarefind.
pub trait Cluster {
    /// How many parts they can work on at once, for now.
    fn threads(&self) -> Result<usize>;

    /// Has a worker [`compute`] a part, and does not wait for it.
    fn submit(&self, part: String) -> Result<()>;

    /// The next answer that a worker sent or returned, or none if there is none for a moment.
    fn receive(&self) -> Result<Option<String>>;
}

/// Connects to the scheduler at an address. The Python package links one.
pub struct Connector(pub fn(&str) -> Result<Box<dyn Cluster>>);
inventory::collect!(Connector);

/// The cluster of a Dask scheduler, if this program can reach one.
pub fn connect(address: &str) -> Result<Box<dyn Cluster>> {
    let connector = inventory::iter::<Connector>().next().context(
        "--scheduler needs Dask, which only the Python package of rarefind can use; \
         run `pip install \"rarefind[dask]\"`, and then the `rarefind` command that it installs",
    )?;
    connector.0(address)
}

/// Some repeats of one strategy on one data set, with all that a worker needs but the files.
#[derive(Clone, Serialize, Deserialize)]
struct Part {
    version: String,
    /// As TOML, which has values that JSON lacks.
    config: String,
    data_dir: PathBuf,
    data: Vec<Input>,
    plugins: Vec<Input>,
    dataset: String,
    strategy: String,
    repeats: Range<usize>,
}

/// A config's table and its overrides.
#[derive(Serialize, Deserialize)]
struct Written {
    settings: Vec<(String, toml::Value)>,
    table: toml::Table,
}

/// What a worker says: each run as it ends, and then all of the part's, in case one was lost.
#[derive(Serialize, Deserialize)]
struct Answer<Runs> {
    runs: Runs,
    ends_part: bool,
}

/// A part while a worker makes its runs.
struct Sender<'a> {
    repeats: Range<usize>,
    send: &'a (dyn Fn(String) -> Result<()> + Sync),
}

impl Journal for Sender<'_> {
    fn repeats(&self, _all: Range<usize>) -> Range<usize> {
        self.repeats.clone()
    }

    fn record(&self, dataset: &str, strategy: &str, run: &Run) -> Result<()> {
        let runs = [Record { dataset, strategy, run }];
        (self.send)(serde_json::to_string(&Answer { runs, ends_part: false })?)
    }
}

/// Consecutive repeats that no worker has been given yet.
struct Span {
    part: Part,
    /// The runs of its whole data set, by which parts are sized.
    dataset_runs: usize,
}

impl Span {
    /// Takes as many of the first repeats as suit a cluster of this size.
    fn cut(&mut self, threads: usize) -> Part {
        let size = self.dataset_runs.div_ceil(PARTS_PER_THREAD * threads.max(FEWEST_THREADS));
        let Range { start, end } = self.part.repeats;
        let middle = end.min(start + size);
        self.part.repeats.start = middle;
        Part { repeats: start..middle, ..self.part.clone() }
    }
}

impl Folder {
    /// Has a cluster make the runs that are missing. [`Folder::run`] then only writes them up, and
    /// tries again those that failed, so that they are reported as on one machine.
    ///
    /// A part is cut only when a thread is about to be free, so workers that come late get work too.
    pub fn share_out(&mut self, cluster: &dyn Cluster, watcher: &dyn Watcher) -> Result<()> {
        let mut spans = self.missing_spans()?;
        watcher.begin("on the cluster", spans.iter().map(|span| span.part.repeats.len()).sum());
        let mut parts_out = 0;
        while parts_out > 0 || !spans.is_empty() {
            ensure!(!watcher.cancelled(), Cancelled);
            let threads = if spans.is_empty() { 0 } else { cluster.threads()? };
            // A few parts wait at the scheduler, which is how an adaptive cluster knows to grow.
            while parts_out <= threads + threads / 4 {
                let Some(span) = spans.front_mut() else { break };
                cluster.submit(serde_json::to_string(&span.cut(threads))?)?;
                parts_out += 1;
                if span.part.repeats.is_empty() {
                    spans.pop_front();
                }
            }
            if let Some(answer) = cluster.receive()? {
                let answer: Answer<Vec<Record>> = serde_json::from_str(&answer)?;
                parts_out -= usize::from(answer.ends_part);
                self.keep(answer.runs, watcher)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, records: Vec<Record>, watcher: &dyn Watcher) -> Result<()> {
        for Record { dataset, strategy, run } in records {
            let key = (dataset, run.repeat, strategy);
            if !self.log.earlier.contains_key(&key) {
                self.log.record(&key.0, &key.2, &run)?;
                self.log.earlier.insert(key, run);
                watcher.advance(1.0);
            }
        }
        Ok(())
    }

    fn missing_spans(&self) -> Result<VecDeque<Span>> {
        let (table, settings) = self.experiment.as_written();
        let config = toml::to_string(&Written { settings, table })?;
        let mut spans = VecDeque::new();
        for entry in self.experiment.present() {
            let (dataset, all) = (entry.name(), entry.protocol.repeats);
            let mut data = self.manifest.data.clone();
            data.retain(|input| entry.files().any(|path| *path == input.path));
            let dataset_runs = all * entry.by_strategy().count();
            for (strategy, _) in entry.by_strategy() {
                let missing: Vec<usize> =
                    (0..all).filter(|&repeat| !self.has_run(dataset, strategy, repeat)).collect();
                for repeats in missing.chunk_by(|a, b| a + 1 == *b) {
                    let part = Part {
                        version: self.manifest.version.clone(),
                        config: config.clone(),
                        data_dir: self.manifest.data_dir.clone(),
                        data: data.clone(),
                        plugins: self.manifest.plugins.clone(),
                        dataset: dataset.to_owned(),
                        strategy: strategy.to_owned(),
                        repeats: repeats[0]..repeats[0] + repeats.len(),
                    };
                    spans.push_back(Span { part, dataset_runs });
                }
            }
        }
        Ok(spans)
    }

    /// The runs of a sweep have its values after the strategy's name.
    fn has_run(&self, dataset: &str, strategy: &str, repeat: usize) -> bool {
        let key = |name: String| (dataset.to_owned(), repeat, name);
        let mut names = self.log.earlier.range(key(strategy.into())..key(format!("{strategy}!")));
        names.next().is_some()
    }
}

/// Makes the runs of one part of [`Folder::share_out`], on a worker. It gives `send` an answer as
/// each run ends, and returns the last.
///
/// It fails if the worker has another version or other files, as its runs could then differ.
pub fn compute(
    part: &str,
    watcher: &dyn Watcher,
    send: &(dyn Fn(String) -> Result<()> + Sync),
) -> Result<String> {
    let version = env!("CARGO_PKG_VERSION");
    let theirs = serde_json::from_str::<serde_json::Value>(part)?["version"].take();
    ensure!(theirs == version, "a worker has rarefind {version}, and not {theirs}");
    let part: Part = serde_json::from_str(part)?;
    for input in &part.data {
        check_same(&find_file(&part.data_dir, &input.path)?, input)?;
    }
    for input in &part.plugins {
        check_same(&input.path, input)?;
        plugin::load(&input.path)?;
    }

    let Written { settings, table } = toml::from_str(&part.config)?;
    let mut config = Config::from_table(table);
    config.set_data_dir(part.data_dir.clone());
    settings.into_iter().for_each(|(key, value)| config.set(key, value));
    let experiment = config.check()?;
    let entries = experiment.entries.iter().filter(|entry| entry.name() == part.dataset);
    let mut entries = entries.flat_map(|entry| entry.by_strategy());
    let found = entries.find(|(strategy, _)| *strategy == part.strategy);
    let (_, mut entry) = found.context("the part is not of this experiment")?;
    entry.protocol.plot_at.clear();

    let sender = Sender { repeats: part.repeats.clone(), send };
    let cells = match experiment.simulate(&entry, watcher, &sender) {
        Ok(simulation) => simulation.cells,
        Err(error) if error.is::<Cancelled>() => return Err(error),
        // The same input fails in the same way on the machine that asked, which reports it.
        Err(_) => Vec::new(),
    };
    let records = cells.iter().flat_map(|cell| {
        let (dataset, strategy) = (&part.dataset, &cell.contender.name);
        cell.runs.iter().map(move |run| Record { dataset, strategy, run })
    });
    Ok(serde_json::to_string(&Answer { runs: records.collect::<Vec<_>>(), ends_part: true })?)
}

fn check_same(path: &Path, input: &Input) -> Result<()> {
    let found =
        hash(path).context("the workers need the files at the same path as this machine")?;
    ensure!(found == input.sha256, "{} is another file on a worker than here", path.display());
    Ok(())
}
