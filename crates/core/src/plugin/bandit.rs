//! Policies and rewards across the boundary.

use super::library::Side;
use super::matrix::MatrixRef;
use super::model::SentFitted;
use super::object::{Interface, Object};
use super::wire::{Maybe, Slice, SliceMut};
use crate::{Answer, Entry, Outcome, Policy, Query, Reward, Round, Seed};
use anyhow::Result;
use std::sync::{Mutex, PoisonError};

#[repr(C, u8)]
pub(super) enum PolicyCall<'a> {
    Start(usize, Maybe<usize>),
    Learns(&'a mut bool),
    Probabilities(usize, u64, SliceMut<'a, f64>),
    Update(usize, f64, f64),
}

#[warn(clippy::missing_trait_methods)]
impl Policy for Object<dyn Policy> {
    fn start(&mut self, arms: usize, budget: Option<usize>) -> Result<()> {
        self.attempt(PolicyCall::Start(arms, budget.into()))
    }

    fn learns(&self) -> bool {
        let mut learns = false;
        self.call(PolicyCall::Learns(&mut learns));
        learns
    }

    fn probabilities(&self, round: Round, out: &mut [f64]) {
        self.call(PolicyCall::Probabilities(round.index, round.seed.0, out.into()));
    }

    fn update(&mut self, arm: usize, probability: f64, reward: f64) {
        self.call(PolicyCall::Update(arm, probability, reward));
    }
}

impl Interface for dyn Policy {
    type Call<'a> = PolicyCall<'a>;

    unsafe fn answer(this: *mut Self, call: PolicyCall, _caller: Side) -> Result<()> {
        // SAFETY: `this` is valid.
        let shared = || unsafe { &*this };
        // SAFETY: it is unshared in the methods that take `&mut self`.
        let unique = || unsafe { &mut *this };
        match call {
            PolicyCall::Start(arms, budget) => unique().start(arms, budget.get())?,
            PolicyCall::Learns(out) => *out = shared().learns(),
            PolicyCall::Probabilities(index, seed, out) => {
                shared().probabilities(Round { index, seed: Seed(seed) }, out.get());
            }
            PolicyCall::Update(arm, probability, reward) => {
                unique().update(arm, probability, reward)
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct SentQuery(u32, usize, f64, f32, Maybe<f32>);

impl SentQuery {
    fn send(Query { row, arm, arm_probability, score, prediction }: Query) -> Self {
        Self(row, arm, arm_probability, score, prediction.into())
    }

    fn receive(self) -> Query {
        let Self(row, arm, arm_probability, score, prediction) = self;
        Query { row, arm, arm_probability, score, prediction: prediction.get() }
    }
}

#[repr(C)]
pub(super) struct SentEntry(u32, Answer, Maybe<SentQuery>, Maybe<f64>);

impl SentEntry {
    fn send(&Entry { row, answer, query, reward }: &Entry) -> Self {
        Self(row, answer, query.map(SentQuery::send).into(), reward.into())
    }

    fn receive(&self) -> Entry {
        let &Self(row, answer, query, reward) = self;
        Entry { row, answer, query: query.get().map(SentQuery::receive), reward: reward.get() }
    }
}

#[repr(C, u8)]
pub(super) enum RewardCall<'a> {
    NeedsRefit(&'a mut bool),
    Reward {
        query: SentQuery,
        positive: bool,
        /// How much of the last call's history still stands.
        kept: usize,
        added: Slice<'a, SentEntry>,
        refitted: Maybe<SentFitted<'a>>,
        out: &'a mut f64,
    },
}

/// The program's end of a reward. Sending the whole history each time would take quadratic time.
pub(super) struct RemoteReward {
    object: Object<ServedReward>,
    /// How many entries the other end has for good. The newest still lacked its reward.
    settled: Mutex<usize>,
}

impl RemoteReward {
    pub(super) fn new(object: Object<ServedReward>) -> Self {
        Self { object, settled: Mutex::new(0) }
    }
}

#[warn(clippy::missing_trait_methods)]
impl Reward for RemoteReward {
    fn needs_refit(&self) -> bool {
        let mut needs_refit = false;
        self.object.call(RewardCall::NeedsRefit(&mut needs_refit));
        needs_refit
    }

    fn reward(&self, outcome: &Outcome) -> f64 {
        let mut settled = self.settled.lock().unwrap_or_else(PoisonError::into_inner);
        // An instance serves one session, whose history only grows.
        let kept = if *settled + 1 < outcome.history.len() { *settled } else { 0 };
        let added: Vec<SentEntry> = outcome.history[kept..].iter().map(SentEntry::send).collect();
        let refitted = outcome.refitted.as_ref().map(|fitted| {
            SentFitted::new(fitted, MatrixRef::send(fitted.matrix, self.object.side))
        });
        let mut reward = 0.0;
        self.object.call(RewardCall::Reward {
            query: SentQuery::send(*outcome.query),
            positive: outcome.positive,
            kept,
            added: added[..].into(),
            refitted: refitted.into(),
            out: &mut reward,
        });
        *settled = outcome.history.len().saturating_sub(1);
        reward
    }
}

/// The plugin's end of a reward.
pub(super) struct ServedReward {
    reward: Box<dyn Reward>,
    history: Mutex<Vec<Entry>>,
}

impl ServedReward {
    pub(super) fn export(reward: Box<dyn Reward>) -> Object<Self> {
        Object::own(Box::new(Self { reward, history: Mutex::default() }))
    }
}

impl Interface for ServedReward {
    type Call<'a> = RewardCall<'a>;

    unsafe fn answer(this: *mut Self, call: RewardCall, _caller: Side) -> Result<()> {
        // SAFETY: `this` is valid.
        let Self { reward, history } = unsafe { &*this };
        match call {
            RewardCall::NeedsRefit(out) => *out = reward.needs_refit(),
            RewardCall::Reward { query, positive, kept, added, refitted, out } => {
                let mut history = history.lock().unwrap_or_else(PoisonError::into_inner);
                history.truncate(kept);
                history.extend(added.get().iter().map(SentEntry::receive));
                let refitted = refitted.get();
                *out = reward.reward(&Outcome {
                    query: &query.receive(),
                    positive,
                    history: &history,
                    refitted: refitted.as_ref().map(SentFitted::receive),
                });
            }
        }
        Ok(())
    }
}
