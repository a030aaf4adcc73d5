//! The features and the session: all that can be made again from the file.

use crate::event::{Cause, Event, Picked};
use crate::state::{Offer, State};
use crate::store::Store;
use crate::{Choice, Project, Reason, Settings, cache};
use anyhow::{Context, Result};
use rarefind_core::{Answer, Entry, Pool, Query, Session, Strategy, Table};
use std::collections::BTreeSet;

/// How many reasons are kept with an offer.
const REASONS: usize = 8;

pub(crate) struct Engine {
    /// Names everything that `pool` depends on.
    key: String,
    pool: Pool,
    follower: Option<Follower>,
    /// Untaken rows that the session must not ask about, ascending.
    resting: Vec<u32>,
}

/// A session that keeps in step with the log.
pub(crate) struct Follower {
    pub session: Session,
    /// [`State::ranking_since`] when it began.
    since: i64,
    /// How much of [`State::touched`] it has seen.
    seen: usize,
    told: Vec<Option<Choice>>,
    /// The rewards that it paid and that are not yet in the log.
    pub unlogged: Vec<Event>,
}

impl Project {
    /// Loads the features and fits the models, which `next` would otherwise do when first called.
    pub fn warm_up(&mut self) -> Result<()> {
        self.catch_up()?;
        self.session()?.fit()
    }

    /// A session with every label so far.
    pub(crate) fn session(&mut self) -> Result<&mut Session> {
        let key = key(&self.state)?;
        let engine = match self.engine.take().filter(|engine| engine.key == key) {
            Some(engine) => engine,
            None => match cache::read(
                &Self::beside(&self.path, "-cache"),
                &key,
                &self.state.settings.parsed_strategy()?,
            ) {
                Ok(pool) => Engine { key, pool, follower: None, resting: Vec::new() },
                Err(_) => {
                    let table = self.records()?.dataset()?.table;
                    self.cached(build_pool(&self.state.settings, table, self.state.rows.len())?)?
                }
            },
        };
        Ok(&mut self.engine.insert(engine).follow(&self.state)?.session)
    }

    /// Takes a pool that was built for the present state.
    pub(crate) fn adopt(&mut self, pool: Pool) -> Result<()> {
        self.engine = Some(self.cached(pool)?);
        Ok(())
    }

    fn cached(&self, pool: Pool) -> Result<Engine> {
        let key = key(&self.state)?;
        // A full or read-only disk only makes the next start slower.
        drop(cache::write(&Self::beside(&self.path, "-cache"), &self.path, &key, &pool));
        Ok(Engine { key, pool, follower: None, resting: Vec::new() })
    }
}

impl Settings {
    pub(crate) fn parsed_strategy(&self) -> Result<Strategy> {
        Strategy::parse(&self.strategy_toml.parse()?).with_context(|| {
            format!(
                "the strategy `{}` is not available; load its plugin with --plugin, or choose \
                 another with `rarefind set --strategy`",
                self.strategy
            )
        })
    }
}

fn key(state: &State) -> Result<String> {
    let Settings { describe, embed, .. } = &state.settings;
    let views = state.settings.parsed_strategy()?.views;
    let machine = (usize::BITS, cfg!(target_endian = "little"));
    let (version, records) = (env!("CARGO_PKG_VERSION"), &state.import()?.identity);
    Ok(format!("{:?}", (version, cache::FORMAT, machine, records, describe, embed, views)))
}

/// The features of a table whose first `own` records are the project's. A description comes last.
pub(crate) fn build_pool(settings: &Settings, mut table: Table, own: usize) -> Result<Pool> {
    let strategy = settings.parsed_strategy()?;
    if !settings.describe.is_empty() {
        table = table.with_description(&settings.describe)?;
    }
    if !settings.embed.is_empty() {
        table = table.with_embedding(&settings.embed)?;
    }
    Pool::build(&strategy, table, own)
}

impl Engine {
    /// Whether another process has left its features as they were.
    pub fn suits(&self, state: &State) -> bool {
        key(state).is_ok_and(|key| key == self.key)
    }

    pub fn forget(&mut self) {
        self.follower = None;
    }

    /// Keeps these untaken rows from the session, in place of any that were before.
    pub fn rest(&mut self, rows: &[u32]) {
        if self.resting != rows {
            self.resting = rows.to_vec();
            self.forget();
        }
    }

    /// Brings the session up to date. A label that changed means a new one: undo never subtracts.
    pub fn follow(&mut self, state: &State) -> Result<&mut Follower> {
        if !self.resting.iter().all(|&row| state.is_untaken(row)) {
            self.rest(&[]);
        }
        let follower = match self.follower.take().filter(|follower| follower.can_follow(state)) {
            Some(follower) => follower.follow(state)?,
            None => Follower::without(&self.resting, state, self.pool.clone())?,
        };
        Ok(self.follower.insert(follower))
    }
}

impl Follower {
    pub fn start(state: &State, pool: Pool) -> Result<Self> {
        Self::without(&[], state, pool)
    }

    fn without(resting: &[u32], state: &State, pool: Pool) -> Result<Self> {
        let Settings { seed, budget, ref describe, .. } = state.settings;
        let candidates = state.shown_rows().filter(|row| resting.binary_search(row).is_err());
        let candidates = Some(candidates.collect());
        let description = (!describe.is_empty()).then(|| pool.rows() as u32 - 1);
        let settings = rarefind_core::Settings { seed, budget, candidates, target: state.target() };
        let mut session = Session::new(&state.settings.parsed_strategy()?, pool, settings)?;
        description.into_iter().try_for_each(|row| session.tell(row, Answer::Positive))?;
        let (since, told) = (state.ranking_since, vec![None; state.rows.len()]);
        Self { session, since, seen: 0, told, unlogged: Vec::new() }.follow(state)
    }

    fn can_follow(&self, state: &State) -> bool {
        let only_gains = |&row: &u32| match (self.told[row as usize], state.taught(row)) {
            (None, _) | (Some(Choice::Skip), Some(_)) => true,
            (told, taught) => told == taught,
        };
        self.since == state.ranking_since && state.touched[self.seen..].iter().all(only_gains)
    }

    fn follow(mut self, state: &State) -> Result<Self> {
        // A record that another reviewer holds must be neither picked nor lost.
        let held = state.waiting().map(|offer| offer.row);
        let mut held: BTreeSet<u32> = held.filter(|&row| state.taught(row).is_none()).collect();
        let pending: Vec<u32> = self.session.pending().iter().map(|query| query.row).collect();
        for row in pending.into_iter().filter(|row| !held.remove(row)) {
            self.session.withdraw(row)?;
        }
        for &row in &state.touched[self.seen..] {
            if let Some(choice) =
                state.taught(row).filter(|&it| Some(it) != self.told[row as usize])
            {
                self.tell(state, row, choice)?;
            }
        }
        self.seen = state.touched.len();
        for row in held {
            self.session.hold(Query::sampled(row))?;
        }
        Ok(self)
    }

    fn tell(&mut self, state: &State, row: u32, choice: Choice) -> Result<()> {
        let was_skipped = self.told[row as usize].replace(choice).is_some();
        let offer = state.proposal(row).map(|place| &state.offers[place]);
        let offer = offer.filter(|offer| offer.id > state.strategy_since && !was_skipped);
        let query = offer.and_then(query_of);
        let logged = offer.and_then(|offer| offer.reward).filter(|paid| paid.0 == choice);
        let is_owed = logged.is_none() && self.session.strategy().reward.is_some();
        let answer = choice.into();
        let Some((offer, query)) = offer.zip(query).filter(|_| is_owed) else {
            let reward = logged.map(|paid| paid.1);
            return self.session.restore(Entry { row, answer, query, reward });
        };
        self.session.hold(query)?;
        self.session.tell(row, answer)?;
        let reward = self.session.history().last().and_then(|entry| entry.reward);
        self.unlogged.extend(reward.map(|value| Event::Reward { offer: offer.id, choice, value }));
        Ok(())
    }

    /// The rows of some queries, with what the strategy knew of each.
    pub fn describe(
        &mut self,
        state: &State,
        store: &Store,
        queries: Vec<Query>,
    ) -> Result<Vec<(u32, Cause)>> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let rows: Vec<u32> = queries.iter().map(|query| query.row).collect();
        let table = store.select(&state.import()?.schema, &rows)?.dataset()?.table;
        let describe = |(place, query): (usize, Query)| {
            let Query { row, arm, arm_probability, score, prediction } = query;
            if query.is_sampled() {
                return Ok((row, Cause::Audit));
            }
            let reasons = match prediction {
                Some(_) => self.session.explain_record(row, &table, place, REASONS)?,
                None => Vec::new(),
            };
            let reasons = reasons.into_iter().filter(|reason| reason.weight.is_finite());
            let picked = Picked {
                strategy: state.settings.strategy.clone(),
                arm,
                arm_name: self.session.strategy().arms[arm].name.clone(),
                arm_probability,
                // JSON has no infinity.
                score: if score.is_nan() { 0.0 } else { score.clamp(f32::MIN, f32::MAX) },
                prediction,
                reasons: reasons.map(|it| Reason { name: it.name, weight: it.weight }).collect(),
            };
            Ok((row, Cause::Strategy(picked)))
        };
        queries.into_iter().enumerate().map(describe).collect()
    }
}

fn query_of(offer: &Offer) -> Option<Query> {
    match offer.cause {
        Cause::Strategy(Picked { arm, arm_probability, score, prediction, .. }) => {
            Some(Query { row: offer.row, arm, arm_probability, score, prediction })
        }
        Cause::Audit | Cause::Check(_) => Some(Query::sampled(offer.row)),
        Cause::Second { .. } => None,
    }
}
