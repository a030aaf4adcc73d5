//! Every strategy and repeat on one data set.

use crate::run::{Job, needs_budget};
use crate::trial::{Trial, Trials};
use crate::{Cancelled, Cell, Data, Failure, Map, Protocol, Run, Seconds, Simulation, Watcher};
use anyhow::{Context, Result, ensure};
use rarefind_core::{Pool, Session, Stopping, Strategy, Target, TargetKind, plugin::catch};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

/// A strategy under the name that it has in the results.
#[derive(Clone, Debug)]
pub struct Contender {
    /// Its name, with the values of any sweep: `ucb alpha=0.2`.
    pub name: String,
    /// Its name without them.
    pub family: String,
    /// The parameters that are swept, with their values here.
    pub swept: Vec<(String, toml::Value)>,
    /// The strategy.
    pub strategy: Strategy,
}

impl Contender {
    /// A strategy that is part of no sweep.
    pub fn new(name: &str, strategy: Strategy) -> Self {
        Self { name: name.to_owned(), family: name.to_owned(), swept: Vec::new(), strategy }
    }

    /// One point of a strategy's sweeps.
    pub fn swept(family: &str, swept: Vec<(String, toml::Value)>, strategy: Strategy) -> Self {
        let unnamed = Self { swept, ..Self::new(family, strategy) };
        Self { name: unnamed.name_without(""), ..unnamed }
    }

    /// The name that it shares with those that differ from it in just this parameter.
    pub fn name_without(&self, parameter: &str) -> String {
        let others = self.swept.iter().filter(|(key, _)| key != parameter);
        others.fold(self.family.clone(), |name, (key, value)| {
            format!("{name} {key}={}", value.to_string().trim_matches('"'))
        })
    }
}

/// Where finished runs are kept, so that an interrupted experiment can go on.
pub(crate) trait Journal: Sync {
    /// Those of all the repeats that are wanted.
    fn repeats(&self, all: Range<usize>) -> Range<usize> {
        all
    }

    fn recall(&self, _dataset: &str, _strategy: &str, _repeat: usize) -> Option<Run> {
        None
    }

    fn record(&self, _dataset: &str, _strategy: &str, _run: &Run) -> Result<()> {
        Ok(())
    }
}

impl Journal for () {}

/// Runs each strategy on data in memory, with the repeats spread over the current rayon pool.
///
/// A run that fails or panics is listed in its [`Cell`], and the others go on.
pub fn simulate(
    name: &str,
    data: Data,
    protocol: &Protocol,
    contenders: Vec<Contender>,
    watcher: &dyn Watcher,
) -> Result<Simulation> {
    simulate_with(name, data, protocol, contenders, watcher, &())
}

pub(crate) fn simulate_with(
    name: &str,
    data: Data,
    protocol: &Protocol,
    contenders: Vec<Contender>,
    watcher: &dyn Watcher,
    journal: &dyn Journal,
) -> Result<Simulation> {
    let target = data.target();
    let protocol = protocol.settle(target.kind(), data.description_row().is_some())?;
    for Contender { name, strategy, .. } in &contenders {
        check(strategy, &protocol, target.kind())
            .with_context(|| format!("the strategy `{name}`"))?;
    }
    let trials = Trials::new(&data.labels, data.rows(), &protocol)?;
    let planners = contenders.iter().filter(|one| needs_budget(&one.strategy));
    let planners: BTreeSet<&str> = planners.map(|one| one.family.as_str()).collect();
    for family in planners.iter().filter(|_| protocol.budget.is_none()) {
        watcher.note(&format!("{name} has no budget, so `{family}` plans for the whole pool"));
    }
    let stopping = |rule| Stopping::new(&rule, data.table.has_abstracts());
    let stopper = protocol.stopper()?.map(stopping).transpose()?;
    watcher.begin(name, journal.repeats(0..protocol.repeats).len() * contenders.len());
    let runner = Runner { name, protocol: &protocol, trials: &trials, stopper, watcher, journal };
    let plane = (!protocol.plot_at.is_empty() && target == Target::Binary).then(|| data.clone());
    let left_out = (0..data.pool_rows as u32).filter(|&row| data.labels.get(row).is_none()).count();

    let new_cell = |contender| Cell { contender, runs: Vec::new(), failures: Vec::new() };
    let mut cells: Vec<Cell> = contenders.into_iter().map(new_cell).collect();
    let mut seconds = Seconds::default();
    // A resumed experiment builds no features for the cells that it has whole.
    cells.iter_mut().for_each(|cell| runner.recall_whole(cell));
    let groups = by_views(cells.iter_mut().filter(|cell| cell.runs.is_empty()));
    // The last group gets the table itself rather than a clone, and so can scale it in place.
    let tables = std::iter::repeat_n(data.table, groups.len());
    for (mut group, table) in groups.into_iter().zip(tables) {
        let began = Instant::now();
        let pool = catch(|| Pool::build(&group[0].contender.strategy, table, data.pool_rows));
        let built = Instant::now();
        match pool {
            Ok(pool) => runner.fill(&mut group, &pool)?,
            Err(error) => group.iter_mut().for_each(|cell| runner.fail(cell, None, &error)),
        }
        seconds.features += (built - began).as_secs_f64();
        seconds.queries += built.elapsed().as_secs_f64();
    }
    let map = plane.and_then(|data| Map::draw(data, &protocol, &trials.draw(0), &cells));
    if map.is_none() && !protocol.plot_at.is_empty() {
        watcher.note(&format!(
            "{name} is not two columns of numbers in two classes, so `plot-at` draws nothing"
        ));
    }
    let labels = data.labels;
    Ok(Simulation {
        name: name.to_owned(),
        protocol,
        target,
        labels,
        left_out,
        cells,
        map,
        seconds,
    })
}

/// Says why a strategy cannot run with the target, or with the protocol's budget.
pub(crate) fn check(strategy: &Strategy, protocol: &Protocol, target: TargetKind) -> Result<()> {
    strategy.check_target(target)?;
    let any_pool = crate::Counts { positives: 100, negatives: 1_000_000 };
    Session::check(
        strategy,
        Some(protocol.budget.map_or(any_pool.rows(), |budget| budget.queries(any_pool))),
    )
}

/// Groups the cells whose strategies can share a pool.
fn by_views<'a>(cells: impl Iterator<Item = &'a mut Cell>) -> Vec<Vec<&'a mut Cell>> {
    let mut groups: Vec<Vec<&mut Cell>> = Vec::new();
    for cell in cells {
        let views = &cell.contender.strategy.views;
        match groups.iter_mut().find(|group| group[0].contender.strategy.views == *views) {
            Some(group) => group.push(cell),
            None => groups.push(vec![cell]),
        }
    }
    groups
}

struct Runner<'a> {
    name: &'a str,
    protocol: &'a Protocol,
    trials: &'a Trials<'a>,
    stopper: Option<Stopping>,
    watcher: &'a dyn Watcher,
    journal: &'a dyn Journal,
}

impl Runner<'_> {
    /// Gives a cell its runs from the journal, if that has them all.
    fn recall_whole(&self, cell: &mut Cell) {
        let repeats = self.journal.repeats(0..self.protocol.repeats);
        let runs = repeats.map(|at| self.journal.recall(self.name, &cell.contender.name, at));
        cell.runs = runs.collect::<Option<_>>().unwrap_or_default();
        self.watcher.advance(cell.runs.len() as f64);
    }

    fn fill(&self, cells: &mut [&mut Cell], pool: &Pool) -> Result<()> {
        let repeats = self.journal.repeats(0..self.protocol.repeats);
        let tasks = repeats.clone().into_par_iter().with_max_len(1);
        let outcomes: Vec<_> =
            tasks.map(|repeat| self.repeat(repeat, cells, pool)).collect::<Result<_>>()?;
        for (repeat, outcomes) in repeats.zip(outcomes) {
            for (cell, outcome) in cells.iter_mut().zip(outcomes) {
                match outcome {
                    Ok(run) => cell.runs.push(run),
                    Err(error) => self.fail(cell, Some(repeat), &error),
                }
            }
        }
        Ok(())
    }

    /// The outer error ends the experiment; an inner one only its own run.
    fn repeat(&self, repeat: usize, cells: &[&mut Cell], pool: &Pool) -> Result<Vec<Result<Run>>> {
        let drawn: OnceLock<(Trial, Pool)> = OnceLock::new();
        let draw = || {
            let trial = self.trials.draw(repeat);
            let pool = trial.sample.as_ref().map_or_else(|| pool.clone(), |rows| pool.select(rows));
            (trial, pool)
        };
        let run = |cell: &&mut Cell| {
            let Contender { name, strategy, .. } = &cell.contender;
            if let Some(run) = self.journal.recall(self.name, name, repeat) {
                self.watcher.advance(1.0);
                return Ok(Ok(run));
            }
            let (trial, pool) = drawn.get_or_init(draw);
            let (protocol, stopper) = (self.protocol, self.stopper.as_ref());
            let job = Job { strategy, pool, trial, protocol, stopper };
            let outcome = catch(|| job.run(self.watcher));
            match &outcome {
                Ok(run) => self.journal.record(self.name, name, run)?,
                Err(error) => ensure!(!error.is::<Cancelled>(), Cancelled),
            }
            Ok(outcome)
        };
        cells.par_iter().with_max_len(1).map(run).collect()
    }

    fn fail(&self, cell: &mut Cell, repeat: Option<usize>, error: &anyhow::Error) {
        cell.failures.push(Failure {
            dataset: self.name.to_owned(),
            strategy: Some(cell.contender.name.clone()),
            repeat,
            message: format!("{error:#}"),
        });
    }
}
