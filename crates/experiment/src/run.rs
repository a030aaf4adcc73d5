//! One run: the loop, with a column of labels as the expert.

use crate::curves::Curves;
use crate::measure::search;
use crate::trial::Trial;
use crate::{Cancelled, Measure, Protocol, Run, Watcher};
use anyhow::{Result, ensure};
use rarefind_core::{Answer, Pool, Query, Session, Settings, Stopping, Strategy, Target};
use std::collections::BTreeMap;

/// How often a run reports its progress.
const REPORTS: usize = 32;

/// What one run is made of.
pub(crate) struct Job<'a> {
    pub strategy: &'a Strategy,
    pub pool: &'a Pool,
    pub trial: &'a Trial<'a>,
    pub protocol: &'a Protocol,
    pub stopper: Option<&'a Stopping>,
}

impl Job<'_> {
    /// A session that knows the trial's starting rows.
    pub fn begin(&self) -> Result<Session> {
        let trial = self.trial;
        let budget = self.protocol.budget.map(|budget| budget.queries(trial.open));
        let settings = Settings {
            seed: trial.seed,
            budget: budget.or_else(|| needs_budget(self.strategy).then(|| trial.open.rows())),
            candidates: Some(trial.candidates.clone()),
            target: trial.target(),
        };
        let mut session = Session::new(self.strategy, self.pool.clone(), settings)?;
        trial.description.iter().try_for_each(|&row| session.tell(row, Answer::Positive))?;
        trial.start.iter().try_for_each(|&row| session.tell(row, trial.answer(row)))?;
        Ok(session)
    }

    pub fn run(&self, watcher: &dyn Watcher) -> Result<Run> {
        let trial = self.trial;
        let mut progress = Progress { watcher, reported: 0 };
        let mut session = self.begin()?;
        let budget = self.protocol.budget.and(session.settings().budget);
        let ends_with_last_positive = budget.is_none() && self.stopper.is_none();
        let mut curves = Curves::new(trial);
        let mut sought = trial.sought;
        let (mut queries, mut found, mut stopped) = (0, 0, false);

        while queries < budget.unwrap_or(trial.open.rows())
            && !stopped
            && !(ends_with_last_positive && found == trial.open.positives)
        {
            ensure!(!watcher.cancelled(), Cancelled);
            let before = session.history().len();
            stopped = self.step(&mut session)?;
            let answers = &session.history()[before..];
            let asked = answers.len();
            ensure!(asked > 0, "the strategy proposed no row");
            queries += asked;
            found += answers.iter().filter(|entry| sought.take(entry.answer)).count();
            curves.iter_mut().try_for_each(|curves| curves.extend(&mut session, asked))?;
            match budget {
                Some(budget) => progress.reach(queries, budget),
                None => progress.reach(found, trial.open.positives + 1),
            }
        }

        let mut run = self.record(&session);
        if let Some(stopping) = self.stopper {
            let saved = 1.0 - queries as f64 / trial.open.rows().max(1) as f64;
            run.metrics.extend([(Measure::Stopped, stopped.into()), (Measure::WorkSaved, saved)]);
            if run.metrics.contains_key(&Measure::Recall) {
                let short = stopping.is_short(&session.draws(), trial.open.positives - found);
                run.metrics.insert(Measure::Missed, (stopped && short).into());
            }
        }
        curves.into_iter().for_each(|curves| curves.add_to(&mut run));
        Ok(run)
    }

    /// Answers one batch, and says whether the stopper ended the run.
    fn step(&self, session: &mut Session) -> Result<bool> {
        let batch = self.protocol.batch.queries(self.trial.open);
        let queries = match self.stopper {
            Some(stopping) => stopping.ask(session, None, batch)?,
            None => session.ask(batch)?,
        };
        for Query { row, .. } in queries {
            session.tell(row, self.trial.answer(row))?;
            // The stopper looks after every label, as in a live project: fewer looks would flatter it.
            if self.stopper.is_some_and(|stopping| stopping.stops(&session.draws())) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn record(&self, session: &Session) -> Run {
        let trial = self.trial;
        let answered = || session.history().iter().filter(|entry| entry.query.is_some());
        let mut sought = trial.sought;
        let hits = (1..).zip(answered()).filter(|(_, entry)| sought.take(entry.answer));
        let found_at: Vec<usize> = hits.map(|(query, _)| query).collect();
        let queries: Vec<u32> = answered().map(|entry| trial.original(entry.row)).collect();
        let has_choice = self.strategy.arms.len() > 1;
        let arms = answered().filter(|_| has_choice).filter_map(|entry| entry.query);
        let rewards = answered().filter(|_| self.strategy.reward.is_some());
        let mut metrics =
            search::measures(&found_at, queries.len(), trial.open, &self.protocol.recall_at);
        if let Some(top) = trial.top {
            let missed = trial.open.positives - found_at.len();
            metrics.insert(Measure::TopFound, (top - missed) as f64 / top as f64);
        } else if trial.target() != Target::Binary {
            metrics.remove(&Measure::Found);
        }
        Run {
            repeat: trial.repeat,
            seed: trial.seed,
            pool: trial.open,
            start: trial.start.iter().map(|&row| trial.original(row)).collect(),
            metrics,
            queries,
            found_at,
            arms: arms.map(|query| (!query.is_sampled()).then_some(query.arm)).collect(),
            rewards: rewards.map(|entry| entry.reward).collect(),
            curves: BTreeMap::new(),
        }
    }
}

/// Whether a strategy plans by its budget. In a search that has none, that is the whole pool.
pub(crate) fn needs_budget(strategy: &Strategy) -> bool {
    Session::check(strategy, None).is_err()
}

/// Reports exactly one run's worth of progress, however the run ends.
struct Progress<'a> {
    watcher: &'a dyn Watcher,
    reported: usize,
}

impl Progress<'_> {
    fn reach(&mut self, done: usize, total: usize) {
        let reached = REPORTS * done / total;
        if reached > self.reported {
            self.watcher.advance((reached - self.reported) as f64 / REPORTS as f64);
            self.reported = reached;
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.reach(1, 1);
    }
}
