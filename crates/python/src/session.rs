//! The ask/tell loop.

use crate::calls::{detached, interruptible, parse};
use crate::labels::answer;
use crate::matrix::{fill, share};
use crate::strategy::Recipe;
use crate::table::Table;
use anyhow::{Context, Result, ensure};
use pyo3::prelude::*;
use rarefind_core::{
    Action, Answer, Buffer, Entry, Goal, Kind, Pool, Query, Settings, Situation, Spec, Stopping,
    Target, toml,
};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

#[derive(Deserialize)]
struct Options {
    goal: Goal,
    #[serde(default)]
    target: Target,
    strategy: Recipe,
    budget: Option<usize>,
    seed: u64,
    describe: Option<String>,
    embed: Option<String>,
}

/// What a pickle holds of a session. The package puts a version number beside it.
#[derive(Serialize, Deserialize)]
struct State {
    actions: Vec<Action>,
    history: Vec<Entry>,
    pending: Vec<Query>,
    sampler: Option<toml::Table>,
}

#[pyclass(module = "rarefind._native")]
pub(crate) struct Session {
    pub(crate) session: rarefind_core::Session,
    /// The records, in whose own words and values reasons are given.
    records: rarefind_core::Table,
    /// The user's rows. A description is one more, after them.
    #[pyo3(get)]
    rows: u32,
    abstracts: bool,
    /// The last stopper that called for random rows, which `ask` supplies for as long as it does.
    sampler: Option<Spec>,
}

impl Session {
    fn check_row(&self, row: i64) -> Result<u32> {
        let rows = self.rows;
        let exists = (0..i64::from(rows)).contains(&row);
        ensure!(exists, "there is no row {row}: the pool has {rows} rows, counted from 0");
        Ok(row as u32)
    }

    /// The answer that a code stands for, if it suits the target.
    fn checked_answer(&self, row: u32, code: f64) -> Result<Answer> {
        let target = self.session.settings().target;
        let answer = answer(target, code);
        target.example(row, answer)?;
        Ok(answer)
    }

    fn own_history(&self) -> &[Entry] {
        &self.session.history()[self.session.pool().rows() - self.rows as usize..]
    }

    fn restart(&self) -> Result<rarefind_core::Session> {
        let old = &self.session;
        rarefind_core::Session::new(old.strategy(), old.pool().clone(), old.settings().clone())
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(
        py: Python,
        table: &Table,
        options: String,
        candidates: Option<Bound<PyAny>>,
    ) -> PyResult<Self> {
        let mut table = table.table.clone();
        let mut candidates =
            candidates.map(|rows| share::<u32>(&rows)).transpose()?.map(Buffer::into_vec);
        interruptible(py, 0, move |_| {
            let Options { goal, target, strategy, budget, seed, describe, embed } =
                parse(&options)?;
            let rows = table.rows as u32;
            let records = table.clone();
            if let Some(words) = &describe {
                table = table.with_description(words)?;
                candidates.get_or_insert_with(|| (0..rows).collect());
            }
            if let Some(model) = &embed {
                table = table.with_embedding(model)?;
            }
            let abstracts = table.has_abstracts();
            let strategy =
                strategy.resolve(Situation { goal, data: table.kind(), target: target.kind() })?;
            strategy.check_target(target.kind())?;
            let pool = Pool::build(&strategy, table, rows as usize)?;
            let settings = Settings { seed, budget, candidates, target };
            let mut session = rarefind_core::Session::new(&strategy, pool, settings)?;
            if describe.is_some() {
                session.tell(rows, Answer::Positive)?;
            }
            Ok(Self { session, records, rows, abstracts, sampler: None })
        })
    }

    fn ask(&mut self, py: Python, count: usize) -> PyResult<Vec<u32>> {
        detached(py, || {
            let queries = match &self.sampler {
                Some(rule) => {
                    Stopping::new(rule, self.abstracts)?.ask(&mut self.session, None, count)?
                }
                None => self.session.ask(count)?,
            };
            Ok(queries.iter().map(|query| query.row).collect())
        })
    }

    fn tell(&mut self, py: Python, row: i64, code: f64) -> PyResult<()> {
        let target = self.session.settings().target;
        detached(py, || self.session.tell(self.check_row(row)?, answer(target, code)))
    }

    /// Takes every answer, or none if one is at fault.
    fn tell_many(&mut self, py: Python, rows: Vec<i64>, codes: Vec<f64>) -> PyResult<()> {
        detached(py, || {
            let mut met = HashSet::new();
            let mut answers = Vec::new();
            for (row, code) in rows.into_iter().zip(codes) {
                let row = self.check_row(row)?;
                ensure!(
                    !self.session.is_labelled(row) && met.insert(row),
                    "row {row} already has a label"
                );
                answers.push((row, self.checked_answer(row, code)?));
            }
            answers.into_iter().try_for_each(|(row, answer)| self.session.tell(row, answer))
        })
    }

    /// Models and scorers count on labels that only grow, so a new session takes the amended log.
    fn correct(&mut self, py: Python, row: i64, code: f64) -> PyResult<()> {
        detached(py, || {
            let row = self.check_row(row)?;
            let answer = self.checked_answer(row, code)?;
            let history = self.session.history();
            let wrong = history.iter().rposition(|entry| entry.row == row);
            let wrong = wrong.with_context(|| format!("row {row} has no answer to correct"))?;
            let mut session = self.restart()?;
            history[..wrong].iter().try_for_each(|&entry| session.restore(entry))?;
            // Told anew, its arm is paid for the right label.
            if let Some(query) = history[wrong].query {
                session.hold(query)?;
            }
            session.tell(row, answer)?;
            history[wrong + 1..].iter().try_for_each(|&entry| session.restore(entry))?;
            self.session.pending().iter().try_for_each(|&query| session.hold(query))?;
            self.session = session;
            Ok(())
        })
    }

    fn withdraw(&mut self, py: Python, row: i64) -> PyResult<()> {
        detached(py, || self.session.withdraw(self.check_row(row)?))
    }

    fn undo(&mut self, py: Python) -> PyResult<Option<u32>> {
        detached(py, || match self.own_history() {
            [] => Ok(None),
            _ => Ok(self.session.undo()?.map(|entry| entry.row)),
        })
    }

    fn pending(&self) -> Vec<u32> {
        self.session.pending().iter().map(|query| query.row).collect()
    }

    fn strategy(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(serde_json::to_string(&self.session.strategy().to_table())?))
    }

    fn history(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(serde_json::to_string(self.own_history())?))
    }

    fn fill_probabilities(&mut self, out: &Bound<PyAny>) -> PyResult<()> {
        fill(out, |out| self.session.fill_probabilities(out))
    }

    fn fill_class_probabilities(&mut self, out: &Bound<PyAny>) -> PyResult<()> {
        fill(out, |out| {
            out.copy_from_slice(&self.session.class_probabilities(&Vec::from_iter(0..self.rows))?);
            Ok(())
        })
    }

    fn fill_decisions(&mut self, out: &Bound<PyAny>) -> PyResult<()> {
        fill(out, |out| self.session.fill_decisions(out))
    }

    fn explain(&mut self, py: Python, row: i64, count: usize) -> PyResult<Vec<(String, f32)>> {
        let reasons = detached(py, || {
            let row = self.check_row(row)?;
            self.session.explain_record(row, &self.records, row as usize, count)
        })?;
        Ok(reasons.into_iter().map(|reason| (reason.name, reason.weight)).collect())
    }

    fn verdict(&mut self, py: Python, stopper: &str) -> PyResult<(bool, Option<f64>, String)> {
        detached(py, || {
            let spec = Spec::parse(Kind::Stopper, &parse(stopper)?)?;
            spec.check_target(self.session.settings().target.kind())?;
            let stopping = Stopping::new(&spec, self.abstracts)?;
            let verdict = stopping.verdict(&self.session.draws());
            if stopping.samples(&self.session.draws()) {
                self.sampler = Some(spec);
            }
            Ok((verdict.stop, verdict.statistic, verdict.message))
        })
    }

    fn state(&self, py: Python) -> PyResult<String> {
        let session = &self.session;
        let (history, pending) = (session.history().to_vec(), session.pending().to_vec());
        let sampler = self.sampler.as_ref().map(Spec::to_table);
        let state = State { actions: session.actions().to_vec(), history, pending, sampler };
        detached(py, || Ok(serde_json::to_string(&state)?))
    }

    /// A replay restores warm starts too. If it asks for other rows, as a later version or a random
    /// Python scorer may, the answers are taken as they were logged.
    fn resume(&mut self, py: Python, state: &str) -> PyResult<()> {
        detached(py, || {
            let State { actions, history, pending, sampler } = serde_json::from_str(state)?;
            let mut session = self.restart()?;
            let replayed = session.replay(&actions).is_ok();
            if !replayed || session.history() != history || session.pending() != pending {
                session = self.restart()?;
                history.into_iter().try_for_each(|entry| session.restore(entry))?;
                pending.into_iter().try_for_each(|query| session.hold(query))?;
            }
            self.session = session;
            self.sampler = sampler.and_then(|rule| Spec::parse(Kind::Stopper, &rule.into()).ok());
            Ok(())
        })
    }
}
