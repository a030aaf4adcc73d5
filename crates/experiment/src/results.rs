//! What an experiment gives.

use crate::{Budget, Contender, Counts, Estimate, Map, Measure, Protocol, Quality};
use rarefind_core::strategy::ModelSpec;
use rarefind_core::{Goal, Labels, Target};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The outcome of an experiment.
#[derive(Clone, Default)]
pub struct Results {
    /// The experiment's title.
    pub title: String,
    /// What the config says it is about.
    pub description: String,
    /// The data sets that could be run, in the config's order.
    pub simulations: Vec<Simulation>,
    /// The data sets that could not.
    pub failures: Vec<Failure>,
    /// The optional data sets whose files are missing.
    pub passed_over: Vec<String>,
}

impl Results {
    /// The data sets and the runs that failed.
    pub fn all_failures(&self) -> impl Iterator<Item = &Failure> {
        self.failures.iter().chain(self.simulations.iter().flat_map(Simulation::failures))
    }
}

/// The runs of every strategy on one data set.
#[derive(Clone)]
pub struct Simulation {
    /// The data set's name.
    pub name: String,
    /// The protocol, with its defaults written out.
    pub protocol: Protocol,
    /// What its labels are.
    pub target: Target,
    /// The labels that played the expert.
    pub labels: Labels,
    /// The records that took no part, because they have no label or are duplicates.
    pub left_out: usize,
    /// A cell for each strategy.
    pub cells: Vec<Cell>,
    /// The first repeat in the plane, for data with two columns and a protocol that asks for it.
    pub map: Option<Map>,
    /// Where the time went.
    pub seconds: Seconds,
}

impl Simulation {
    /// The measure by which its strategies are compared.
    pub fn headline(&self) -> Measure {
        match &self.protocol {
            Protocol { goal: Goal::Learn, .. } => Measure::Area(self.main_quality()),
            Protocol { budget: Some(_), top: Some(_), .. } => Measure::TopFound,
            Protocol { budget: Some(_), .. } => Measure::Recall,
            Protocol { stop: Some(_), .. } => Measure::WorkSaved,
            _ => Measure::Loss,
        }
    }

    /// The quality by which its models are compared.
    pub fn main_quality(&self) -> Quality {
        Quality::of(self.target.kind())[0]
    }

    /// The measures that sum up its strategies, the headline first.
    pub fn main_measures(&self) -> Vec<Measure> {
        use Measure::*;
        let qualities = Vec::from_iter(Quality::of(self.target.kind()).iter().copied().map(Final));
        let others: &[Measure] = match self.headline() {
            Area(_) => &qualities,
            Recall | TopFound => &[Found, Final(self.main_quality())],
            WorkSaved => &[Recall, Missed, Queries, Stopped],
            _ => &[Wss95, RecallAt(10), Queries],
        };
        let mut measures = [&[self.headline()], others].concat();
        match (&self.protocol.stop, self.headline()) {
            (None, _) | (_, WorkSaved) => {}
            // Learning is not meant to go through the pool, or to find its positives.
            (_, Area(_)) => measures.extend([Queries, Stopped]),
            _ => measures.extend([WorkSaved, Missed, Stopped]),
        }
        measures.retain(|&measure| self.cells.iter().any(|cell| cell.estimate(measure).is_some()));
        measures
    }

    /// Its set-up in a few words.
    pub fn describe(&self) -> String {
        let Protocol { goal, budget, repeats, batch, top, .. } = &self.protocol;
        let mut parts = vec![format!("goal {goal}")];
        if let Some(Run { pool, .. }) = self.cells.iter().find_map(|cell| cell.runs.first()) {
            let (positives, rows) = (pool.positives, pool.rows());
            parts.push(match (self.target, top) {
                (Target::Binary, _) => format!("{positives} positives among {rows} rows"),
                (Target::Classes { count }, _) => format!("{count} classes among {rows} rows"),
                (Target::Value { lower_is_better: true }, Some(top)) => {
                    format!("the lowest {top} of {rows} rows")
                }
                (Target::Value { .. }, Some(top)) => format!("the highest {top} of {rows} rows"),
                (Target::Value { .. }, None) => format!("a number for each of {rows} rows"),
            });
            parts.extend(budget.map(|budget| format!("budget {}", budget.queries(*pool))));
        }
        parts.extend((*batch != Budget::Queries(1)).then(|| format!("batches of {batch}")));
        parts.push(match repeats {
            1 => "1 repeat".to_owned(),
            _ => format!("mean ± standard error of {repeats} repeats"),
        });
        parts.join(", ")
    }

    /// The runs that failed.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.cells.iter().flat_map(|cell| &cell.failures)
    }
}

/// The runs of one strategy on one data set.
#[derive(Clone)]
pub struct Cell {
    /// The strategy.
    pub contender: Contender,
    /// The runs that ended well, by repeat.
    pub runs: Vec<Run>,
    /// The runs that did not.
    pub failures: Vec<Failure>,
}

impl Cell {
    /// What fits its strategy's models, or `none` if they are neither consulted nor measured.
    pub fn learner(&self) -> String {
        let strategy = &self.contender.strategy;
        let mut scorers = strategy.arms.iter().flat_map(|arm| arm.scorer.scorer());
        let is_consulted = strategy.reward.is_some() || scorers.any(|one| one.needs().model);
        let is_measured = self.runs.iter().any(|run| !run.curves.is_empty());
        if is_consulted || is_measured { learners(&strategy.models) } else { "none".to_owned() }
    }

    /// The mean of a measure, if every run has it: a mean over the luckier runs would flatter.
    pub fn estimate(&self, measure: Measure) -> Option<Estimate> {
        let values = self.runs.iter().map(|run| run.metrics.get(&measure).copied());
        Estimate::of(&values.collect::<Option<Vec<_>>>()?)
    }

    /// The mean of each measure that every run has.
    pub fn estimates(&self) -> BTreeMap<Measure, Estimate> {
        let measures = self.runs.iter().take(1).flat_map(|run| run.metrics.keys());
        measures.filter_map(|&measure| Some((measure, self.estimate(measure)?))).collect()
    }
}

/// Each learner once, with its members. One that stands for a caller's `object` has that name.
fn learners(models: &[ModelSpec]) -> String {
    let mut names: Vec<String> = Vec::new();
    for model in models {
        let parameters = model.learner.to_table();
        let object = parameters.get("object").and_then(toml::Value::as_str);
        let mut name = object.unwrap_or(model.learner.name()).to_owned();
        if !model.members.is_empty() {
            name = format!("{name} of {}", learners(&model.members));
        }
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(", ")
}

/// One strategy on one repeat. Rows are the data set's own, also under a sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The repeat, counted from 0.
    pub repeat: usize,
    /// The seed of its session.
    pub seed: u64,
    /// The rows that it could ask about.
    pub pool: Counts,
    /// The rows whose labels it was given.
    pub start: Vec<u32>,
    /// The rows that it asked about, in order.
    pub queries: Vec<u32>,
    /// The queries that were positive, or among the best numbers, counted from 1.
    pub found_at: Vec<usize>,
    /// The arm of each query, by its place in the strategy, if there are several. A row of
    /// a stopper's random sample has neither an arm nor a reward.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arms: Vec<Option<usize>>,
    /// The reward of each query, if the strategy has a reward function.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewards: Vec<Option<f64>>,
    /// Its measures.
    pub metrics: BTreeMap<Measure, f64>,
    /// The qualities of the model after each batch, if it was measured.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub curves: BTreeMap<Quality, Vec<f32>>,
}

/// A run, a strategy or a whole data set that failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The data set.
    pub dataset: String,
    /// The strategy, unless the data set failed as a whole.
    pub strategy: Option<String>,
    /// The repeat, unless they all failed before they began.
    pub repeat: Option<usize>,
    /// The cause.
    pub message: String,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.dataset)?;
        self.strategy.iter().try_for_each(|strategy| write!(formatter, ", {strategy}"))?;
        self.repeat.iter().try_for_each(|repeat| write!(formatter, ", repeat {repeat}"))?;
        write!(formatter, ": {}", self.message)
    }
}

/// Wall time by stage.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Seconds {
    /// Reading or generating the data.
    pub read: f64,
    /// Building the features.
    pub features: f64,
    /// The runs, with their sampling and measuring.
    pub queries: f64,
}
