//! Fits the forecast of what is left to whole searches, and cross-validates it by data set.
//!
//! It takes the result folders of `configs/stopping.toml` and `configs/stopping-tables.toml`, run
//! with no stopper. It prints `src/forecast/fitted.rs`, and the figures on standard error.

use rarefind_core::anyhow::{Context, Result, bail};
use rarefind_core::{Draws, Order, libm, positives};
use rarefind_stoppers::forecast::{Fit, Forecast, RECALL, TERMS, terms};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

/// The shapes. Tables differ more among themselves than reviews do.
const REVIEW_SHAPE: f64 = 1.5;
const TABLE_SHAPE: f64 = 0.7;
/// A search is read after each of so many parts of its pool.
const READINGS: usize = 100;
const NEWTON_STEPS: usize = 40;
/// Reviews that share records, and so are left out together.
const TWINS: [[&str; 2]; 3] = [
    ["hall-2012", "radjenovic-2013"],
    ["clef-cd007394", "clef-cd009551"],
    ["mentesana-2024", "santostefano-2024"],
];

#[derive(Deserialize)]
struct Counts {
    positives: usize,
    negatives: usize,
}

/// A line of `runs.jsonl`.
#[derive(Deserialize)]
struct Run {
    dataset: String,
    pool: Counts,
    found_at: Vec<usize>,
}

/// A whole pool in the order in which it was asked about.
struct Search {
    labels: Vec<bool>,
    orders: Vec<Order>,
}

impl Search {
    fn after(&self, drawn: usize) -> Draws<'_> {
        Draws::new(&self.labels, &self.orders, 0).first(drawn)
    }

    /// The draws at each reading, with the positives that were left then.
    fn readings(&self) -> impl Iterator<Item = (Draws<'_>, usize)> {
        let ends = (1..READINGS).map(|part| (part * self.labels.len()).div_ceil(READINGS));
        ends.map(|drawn| (self.after(drawn), positives(&self.labels[drawn..])))
    }
}

type Searches = BTreeMap<String, Vec<Search>>;

fn read(folder: &str) -> Result<Searches> {
    let path = Path::new(folder).join("runs.jsonl");
    let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let mut searches = Searches::new();
    for line in text.lines() {
        let Run { dataset, pool, found_at } = serde_json::from_str(line)?;
        if found_at.len() < pool.positives {
            bail!("a run on {dataset} ended before its last positive");
        }
        let mut labels = vec![false; pool.positives + pool.negatives];
        for query in found_at {
            labels[query - 1] = true;
        }
        let orders = vec![Order::Likeliest; labels.len()];
        searches.entry(dataset).or_default().push(Search { labels, orders });
    }
    Ok(searches)
}

fn fold(dataset: &str) -> &str {
    TWINS.iter().find(|twins| twins.contains(&dataset)).map_or(dataset, |twins| twins[0])
}

struct Example<'a> {
    fold: &'a str,
    terms: [f64; TERMS],
    left: f64,
    /// Each data set weighs the same, however many runs it has.
    weight: f64,
}

fn examples(all: &Searches) -> Vec<Example<'_>> {
    let mut examples = Vec::new();
    for (dataset, searches) in all {
        let weight = 1.0 / searches.len() as f64;
        for (draws, left) in searches.iter().flat_map(Search::readings) {
            if let Some(terms) = terms(&draws) {
                examples.push(Example { fold: fold(dataset), terms, left: left as f64, weight });
            }
        }
    }
    examples
}

/// Negative binomial regression by Newton's method, to four decimals.
fn regress(examples: &[Example], shape: f64, without: Option<&str>) -> Fit {
    let mut fit = Fit { weights: [0.0; TERMS], shape };
    for _ in 0..NEWTON_STEPS {
        // The curvature, with the gradient as a last column.
        let mut system = [[0.0; TERMS + 1]; TERMS];
        for example in examples.iter().filter(|example| Some(example.fold) != without) {
            let mean = fit.mean(&example.terms);
            let scale = example.weight * shape / (shape + mean);
            let curvature = scale * mean * (example.left + shape) / (shape + mean);
            for (equation, term) in system.iter_mut().zip(example.terms) {
                for (cell, other) in equation.iter_mut().zip(example.terms) {
                    *cell += curvature * term * other;
                }
                equation[TERMS] += scale * (example.left - mean) * term;
            }
        }
        let step = solve(system);
        let length = step.iter().fold(1.0, |longest: f64, part| longest.max(part.abs()));
        for (weight, part) in fit.weights.iter_mut().zip(step) {
            *weight += part / length;
        }
    }
    Fit { weights: fit.weights.map(|weight| libm::round(weight * 1e4) / 1e4), shape }
}

/// Gauss–Jordan elimination. A positive definite system needs no pivoting.
fn solve(mut system: [[f64; TERMS + 1]; TERMS]) -> [f64; TERMS] {
    for pivot in 0..TERMS {
        let unit = system[pivot].map(|cell| cell / system[pivot][pivot]);
        for equation in &mut system {
            let factor = equation[pivot];
            *equation = std::array::from_fn(|at| equation[at] - factor * unit[at]);
        }
        system[pivot] = unit;
    }
    system.map(|equation| equation[TERMS])
}

/// What a fit did on searches that it had not seen.
#[derive(Default)]
struct Tally {
    readings: usize,
    /// The estimates within a factor of two, where 0 counts as 1.
    close: usize,
    covered: usize,
}

impl Tally {
    fn add(&mut self, forecast: &Forecast, left: usize) {
        let estimate = forecast.estimate();
        let (guess, truth) = (estimate.median.max(1), left.max(1));
        self.readings += 1;
        self.close += usize::from(guess <= 2 * truth && truth <= 2 * guess);
        self.covered += usize::from((estimate.low..=estimate.high).contains(&left));
    }

    fn report(&self, what: &str) {
        let percent = |count: usize| 100.0 * count as f64 / self.readings.max(1) as f64;
        let [close, covered] = [self.close, self.covered].map(percent);
        eprintln!(
            "{what:32}{:6} readings {close:4.0}% close {covered:4.0}% covered",
            self.readings
        );
    }
}

/// Each data set with the fit from which it was left out.
fn cross_validated(all: &Searches, shape: f64) -> Vec<(&str, &[Search], Fit)> {
    let examples = examples(all);
    let without = |dataset: &str| regress(&examples, shape, Some(fold(dataset)));
    all.iter().map(|(dataset, searches)| (&**dataset, &**searches, without(dataset))).collect()
}

fn report_estimates(folds: &[(&str, &[Search], Fit)]) {
    let [mut all, mut with_some_left] = [Tally::default(), Tally::default()];
    for (dataset, searches, fit) in folds {
        let mut own = Tally::default();
        for (draws, left) in searches.iter().flat_map(Search::readings) {
            let Some(forecast) = Forecast::new(fit, &draws) else { continue };
            own.add(&forecast, left);
            all.add(&forecast, left);
            if left > 0 {
                with_some_left.add(&forecast, left);
            }
        }
        own.report(dataset);
    }
    all.report("all");
    with_some_left.report("all, while some are left");
}

/// The numbers of runs, and of those that a stop by the forecast leaves short.
fn report_stops(folds: &[(&str, &[Search], Fit)]) -> (usize, usize) {
    let (mut runs, mut short, mut saved, mut worst) = (0, 0, 0.0, 1.0_f64);
    for (_, searches, fit) in folds {
        for search in *searches {
            let rows = search.labels.len();
            let stops = |&drawn: &usize| {
                Forecast::new(fit, &search.after(drawn)).is_some_and(|it| it.allows_stop())
            };
            let drawn = (0..rows).find(stops).unwrap_or(rows);
            let recall = search.after(drawn).found() as f64 / positives(&search.labels) as f64;
            runs += 1;
            short += usize::from(recall < RECALL);
            saved += 1.0 - drawn as f64 / rows as f64;
            worst = worst.min(recall);
        }
    }
    let saved = 100.0 * saved / runs as f64;
    eprintln!("stops: {saved:.1}% saved, {short} of {runs} runs short, worst recall {worst:.3}\n");
    (runs, short)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [reviews, tables] = &arguments[..] else {
        bail!("give two result folders: reviews, tables")
    };
    let (reviews, tables) = (read(reviews)?, read(tables)?);

    let folds = cross_validated(&reviews, REVIEW_SHAPE);
    report_estimates(&folds);
    let (runs, short) = report_stops(&folds);
    report_estimates(&cross_validated(&tables, TABLE_SHAPE));

    println!("//! Written by the example `fit`. See `docs/stopping.md`.\n");
    println!("use super::{{Check, Fit}};\n");
    for (name, all, shape) in
        [("REVIEWS", &reviews, REVIEW_SHAPE), ("TABLES", &tables, TABLE_SHAPE)]
    {
        println!("pub(crate) const {name}: Fit =\n    {:?};", regress(&examples(all), shape, None));
    }
    let count = reviews.len();
    println!(
        "pub(crate) const CHECK: Check = Check {{ reviews: {count}, runs: {runs}, short: {short} }};"
    );
    Ok(())
}
