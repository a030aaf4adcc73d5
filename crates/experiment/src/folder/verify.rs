//! Running a finished experiment again, to see that its folder tells the truth.

use super::manifest::{Manifest, hash};
use super::{RESOLVED, SUMMARY, log};
use crate::config::find_file;
use crate::{Config, Results, Run, Watcher};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Runs the folder's resolved config, and returns the number of runs, which all came out the same.
///
/// The error names the input that changed, or else the first query that differs. The caller loads
/// the plugins of the [`Manifest`] first. `data_dir` is where the data is now, if it has moved.
pub fn verify(folder: &Path, data_dir: Option<&Path>, watcher: &dyn Watcher) -> Result<usize> {
    let manifest = Manifest::read(folder)?;
    ensure!(
        manifest.finished,
        "{} is unfinished; run its config again to resume it",
        folder.display()
    );
    if manifest.version != env!("CARGO_PKG_VERSION") {
        watcher.note(&format!("these results are from rarefind {}", manifest.version));
    }
    let files = find_data(&manifest, data_dir)?;
    check_plugins(&manifest)?;

    let read = |name: &str| {
        let path = folder.join(name);
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    };
    let mut recorded = log::parse(&read(log::FILE)?, &folder.join(log::FILE))?;
    let count = recorded.len();
    let summary: serde_json::Value =
        serde_json::from_slice(&read(SUMMARY)?).with_context(|| format!("{SUMMARY} is damaged"))?;
    let mut experiment = Config::read(&folder.join(RESOLVED))?.check()?;
    for entry in &mut experiment.entries {
        if let Some(file) = entry.files().find(|file| !files.contains_key(file.as_path())) {
            bail!("{RESOLVED} names {}, of which the manifest has no hash", file.display());
        }
        entry.relocate(|file| files[file].clone());
    }

    let mut results = Results::default();
    for entry in &experiment.entries {
        let simulation = experiment.simulate(entry, watcher, &())?;
        for cell in &simulation.cells {
            let (dataset, strategy) = (&simulation.name, &cell.contender.name);
            for run in &cell.runs {
                let then = recorded.remove(&(dataset.clone(), run.repeat, strategy.clone()));
                (then.context("the folder lacks this run").and_then(|then| compare(&then, run)))
                    .with_context(|| format!("{dataset}, {strategy}, repeat {}", run.repeat))?;
            }
        }
        results.simulations.push(simulation);
    }
    if let Some((dataset, repeat, strategy)) = recorded.keys().next() {
        let mut failures = results.all_failures();
        let failure =
            failures.find(|one| one.dataset == *dataset && one.strategy.as_ref() == Some(strategy));
        let cause = failure.map_or("the config has no such run", |failure| &failure.message);
        bail!("{dataset}, {strategy}, repeat {repeat} cannot be run again: {cause}");
    }
    let mut datasets = results.summary()["datasets"].take();
    if summary["format"] == 1 {
        drop_learners(&mut datasets);
    }
    ensure!(
        summary["datasets"] == datasets,
        "every query is the same, but {SUMMARY} does not follow from them"
    );
    Ok(count)
}

/// A summary of format 1 names no learners.
fn drop_learners(datasets: &mut serde_json::Value) {
    for dataset in datasets.as_array_mut().into_iter().flatten() {
        let cells = dataset["strategies"].as_array_mut().into_iter().flatten();
        for cell in cells.filter_map(serde_json::Value::as_object_mut) {
            cell.remove("learner");
        }
    }
}

/// Where each data file is now, once its hash has been checked.
fn find_data<'a>(
    manifest: &'a Manifest,
    moved: Option<&Path>,
) -> Result<BTreeMap<&'a Path, PathBuf>> {
    let mut files = BTreeMap::new();
    for input in &manifest.data {
        let path = match moved {
            None => find_file(&manifest.data_dir, &input.path)?,
            Some(folder) if input.path.is_relative() && folder.join(&input.path).exists() => {
                folder.join(&input.path)
            }
            // A reviewer has the files, but not the folders that the author kept them in.
            Some(folder) => find_file(folder, input.path.file_name().unwrap_or_default().as_ref())?,
        };
        ensure!(
            path.exists(),
            "there is no {}; name the folder that has it with --data-dir",
            path.display()
        );
        let (then, now) = (&input.sha256, hash(&path)?);
        ensure!(
            *then == now,
            "{} has changed: its SHA-256 was {then}, and is {now}",
            path.display()
        );
        files.insert(input.path.as_path(), std::path::absolute(path)?);
    }
    Ok(files)
}

fn check_plugins(manifest: &Manifest) -> Result<()> {
    let loaded = rarefind_core::plugin::loaded();
    let loaded: Vec<String> = loaded.iter().map(|path| hash(path)).collect::<Result<_>>()?;
    match manifest.plugins.iter().find(|plugin| !loaded.contains(&plugin.sha256)) {
        Some(plugin) => bail!(
            "the plugin {} has changed, or is not loaded: its SHA-256 was {}",
            plugin.path.display(),
            plugin.sha256
        ),
        None => Ok(()),
    }
}

fn compare(then: &Run, now: &Run) -> Result<()> {
    same("starting row", &then.start, &now.start)?;
    same("query", &then.queries, &now.queries)?;
    same("the arm of query", &then.arms, &now.arms)?;
    same("the reward of query", &then.rewards, &now.rewards)?;
    for (measure, value) in &now.metrics {
        let recorded = then.metrics.get(measure).unwrap_or(&f64::NAN);
        ensure!(recorded == value, "{measure} differs: it was {recorded}, and is now {value}");
    }
    ensure!(then == now, "the queries are the same, but the rest of the run's record differs");
    Ok(())
}

fn same<T: PartialEq + Serialize>(what: &str, then: &[T], now: &[T]) -> Result<()> {
    let differs = (0..then.len().max(now.len())).find(|&at| then.get(at) != now.get(at));
    let Some(at) = differs else { return Ok(()) };
    let show = |items: &[T]| {
        items.get(at).map_or("missing".to_owned(), |item| serde_json::json!(item).to_string())
    };
    bail!("{what} {} differs: it was {}, and is now {}", at + 1, show(then), show(now))
}
