//! `rarefind simulate`.

use super::{Destination, Overrides, summary};
use crate::reading::ReadArguments;
use crate::{Global, output};
use anyhow::Result;
use rarefind_core::Goal;
use rarefind_experiment::{Budget, Cell, Config, Counts, Run, Seconds, Simulation, Start};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use toml::Table;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The labelled records. Several files make one pool
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A built-in strategy or a file. Give it several times to compare them
    #[arg(long = "strategy", value_name = "NAME|FILE.toml", default_value = "auto")]
    strategies: Vec<String>,
    #[command(flatten)]
    dataset: DatasetKeys,
    /// Draw so many positives and negatives to start from, or so many rows at random, as 20 or 1%
    #[arg(long, value_name = "P,N|ROWS", value_parser = drawn_start, conflicts_with = "start")]
    start_with: Option<Start>,
    #[command(flatten)]
    overrides: Overrides,
    /// Say how long reading, building the features and the queries took
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    reading: ReadArguments,
}

/// The options that are keys of a config's `[[dataset]]`.
#[derive(clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
struct DatasetKeys {
    /// To find the most positives or the best numbers, or to learn the best model [default: find]
    #[arg(long, value_name = "find|learn")]
    goal: Option<Goal>,
    /// The most queries, as 100, 10% (of the pool) or 2P (twice its positives) [default: until
    /// `find` has every positive; 100 for `learn`]
    #[arg(long, value_name = "T")]
    budget: Option<Budget>,
    /// The number of runs, each with its own sample and starting rows [default: 1]
    #[arg(long, value_name = "R")]
    repeats: Option<u32>,
    /// Decides every random choice [default: 0]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// The number of rows asked for between two fits, as 10 or 1% [default: 1]
    #[arg(long, value_name = "N")]
    batch: Option<Budget>,
    /// How many of the best rows to seek where the target is a number, as 100 or 1% [default: 1%]
    #[arg(long, value_name = "K")]
    top: Option<Budget>,
    /// Search a sample of so many positives and negatives, besides the starting rows
    #[arg(long, value_name = "P,N", value_parser = counts)]
    sample: Option<Counts>,
    /// The rows to start from, counted from 0, or `none` [default: one of each class for `find`,
    /// five for `learn`; one each of several classes; five random rows for a number]
    #[arg(long, value_name = "ROW,…", value_parser = start)]
    start: Option<Start>,
    /// Start from words that describe what is sought, in place of labels
    #[arg(long, value_name = "WORDS")]
    describe: Option<String>,
    /// Measure the model on these records
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The share that `learn` holds out to measure on; 0 measures on the whole pool [default: 0.3]
    #[arg(long, value_name = "SHARE", conflicts_with = "test")]
    holdout: Option<f64>,
    /// End each run when this stopper says so, and report the work saved
    #[arg(long, value_name = "NAME")]
    stop: Option<String>,
    /// Add sentence embeddings of the text, from a model's name or folder
    #[arg(long, value_name = "MODEL")]
    embed: Option<String>,
    /// Ask about each group of duplicate records once
    #[arg(long)]
    group_duplicates: bool,
}

fn counts(text: &str) -> Result<Counts, &'static str> {
    let number = |part: &str| part.trim().parse::<u32>().ok().map(|count| count as usize);
    let pair = text.split_once(',').and_then(|(first, second)| number(first).zip(number(second)));
    let (positives, negatives) = pair.ok_or("expected positives,negatives, as in 50,1000")?;
    Ok(Counts { positives, negatives })
}

fn drawn_start(text: &str) -> Result<Start, &'static str> {
    match text.parse() {
        Ok(random) => Ok(Start::Random { random }),
        Err(_) => counts(text).map(Start::Drawn),
    }
}

fn start(text: &str) -> Result<Start, &'static str> {
    let rows = text.split(',').filter(|_| text != "none").map(|row| row.trim().parse());
    let rows = rows.collect::<Result<_, _>>();
    rows.map(Start::Rows).map_err(|_| "expected row numbers, as in 3,17, or `none`")
}

pub(super) fn execute(mut arguments: Arguments, global: &Global) -> Result<()> {
    let keys = &mut arguments.dataset;
    keys.start = keys.start.take().or(arguments.start_with);
    let mut dataset = Table::try_from(&*keys)?;
    dataset.extend(Table::try_from(arguments.reading.options())?);
    dataset.insert("path".to_owned(), toml::Value::try_from(&arguments.files)?);
    let title = arguments.files[0].file_name().unwrap_or_default().display().to_string();
    let mut config = Config::from_table(toml::toml! { title = title dataset = [dataset] });
    arguments.strategies.iter().try_for_each(|strategy| config.add_strategy(strategy))?;
    arguments.overrides.apply(&mut config);

    let results = arguments.destination.run(config.check()?, None)?;
    let simulation = &results.simulations[0];
    let seconds = arguments.timings.then_some(simulation.seconds);
    if global.json {
        output::json(&Answer::new(simulation, seconds))?;
    } else {
        summary::print_tables(&results)?;
        if let Some(Seconds { read, features, queries }) = seconds {
            output::note(format_args!(
                "reading {read:.3} s, features {features:.3} s, queries {queries:.3} s"
            ));
        }
    }
    summary::conclude(&results)
}

/// The first strategy's results, and those of all if there are several.
#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    first: Outcome<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    strategies: Vec<Outcome<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<Seconds>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    strategy: &'a str,
    learner: String,
    arms: Vec<&'a str>,
    metrics: Value,
    runs: &'a [Run],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failures: &'a [rarefind_experiment::Failure],
}

impl<'a> Answer<'a> {
    fn new(simulation: &'a Simulation, seconds: Option<Seconds>) -> Self {
        let cells = &simulation.cells;
        let strategies = cells.iter().filter(|_| cells.len() > 1).map(Outcome::new).collect();
        Self { first: Outcome::new(&cells[0]), strategies, seconds }
    }
}

impl<'a> Outcome<'a> {
    fn new(cell: &'a Cell) -> Self {
        let mut metrics = json!(cell.estimates());
        // Scripts can count on these four keys, even where a run cannot tell the value.
        for key in ["recall", "loss", "wss95", "mcc_auc"] {
            if metrics[key].is_null() {
                metrics[key] = json!({ "mean": null, "se": null, "runs": 0 });
            }
        }
        Self {
            strategy: &cell.contender.name,
            learner: cell.learner(),
            arms: cell.contender.strategy.arms.iter().map(|arm| &*arm.name).collect(),
            metrics,
            runs: &cell.runs,
            failures: &cell.failures,
        }
    }
}
