//! `cargo xtask reproduce`: runs the papers' experiments, and prints our figures beside theirs.
//!
//! A paper is a folder in `configs` with a `published.toml`. Every other file in it is a config.

mod comparison;

use crate::workspace::{rarefind, root};
use anyhow::{Context, Result, ensure};
use comparison::{Published, Summary, compare};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const PUBLISHED: &str = "published.toml";

#[derive(clap::Args)]
pub struct Arguments {
    /// The papers or single configs to run, such as chou-lin or chou-lin/p50 [default: all]
    names: Vec<String>,
    /// The folder of public data sets
    #[arg(long, default_value = "data")]
    data_dir: PathBuf,
    /// The folder for the results and their reports
    #[arg(long, default_value = "results/reproduce")]
    out: PathBuf,
    /// Keep the runs that the folder already has
    #[arg(long)]
    resume: bool,
    /// Override a key of every config, as in repeats=20
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<u16>,
}

#[derive(Deserialize)]
struct Paper {
    source: String,
    #[serde(flatten)]
    configs: BTreeMap<String, Published>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let binary = rarefind()?;
    let (mut tried, mut failed) = (0, Vec::new());
    for folder in sorted_entries(&root().join("configs"))? {
        let Ok(text) = fs::read_to_string(folder.join(PUBLISHED)) else { continue };
        let mut paper: Paper = toml::from_str(&text)
            .with_context(|| format!("cannot read {}", folder.join(PUBLISHED).display()))?;
        let is_config = |path: &PathBuf| {
            path.extension().is_some_and(|kind| kind == "toml") && !path.ends_with(PUBLISHED)
        };
        for config in sorted_entries(&folder)?.into_iter().filter(is_config) {
            let name = Path::new(&stem(&folder)).join(stem(&config));
            let names = &arguments.names;
            if !names.is_empty() && !names.iter().any(|wanted| name.starts_with(wanted)) {
                continue;
            }
            tried += 1;
            let (summary, complete) = run_config(&binary, &config, &name, &arguments)?;
            if let Some(summary) = summary {
                println!("\n{}: {}\n{}\n", name.display(), summary.title, paper.source);
                compare(&summary, &paper.configs.remove(&stem(&config)).unwrap_or_default());
            }
            failed.extend((!complete).then(|| name.display().to_string()));
        }
    }
    ensure!(tried > 0, "no paper or config is named {}", arguments.names.join(" or "));
    ensure!(failed.is_empty(), "these did not run in full: {}", failed.join(", "));
    Ok(())
}

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<PathBuf> = paths.collect::<Result<_>>()?;
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

/// The summary, if anything ran, and whether everything did.
fn run_config(
    binary: &Path,
    config: &Path,
    name: &Path,
    arguments: &Arguments,
) -> Result<(Option<Summary>, bool)> {
    let output = Command::new(binary)
        .args(["run".as_ref(), config.as_os_str(), "--json".as_ref()])
        .args(["--data-dir".as_ref(), arguments.data_dir.as_os_str()])
        .args(["--out".as_ref(), arguments.out.join(name).as_os_str()])
        .args((!arguments.resume).then_some("--overwrite"))
        .args(arguments.settings.iter().map(|setting| format!("--set={setting}")))
        .args(arguments.threads.map(|threads| format!("--threads={threads}")))
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start {}", binary.display()))?;
    let summary = (!output.stdout.is_empty()).then(|| serde_json::from_slice(&output.stdout));
    Ok((summary.transpose()?, output.status.success()))
}
