//! The loop: ask, tell, and ask again.

mod detach;
mod grow;
mod guess;
mod ledger;
mod models;
mod pending;
mod predict;
mod sample;

pub use guess::Guess;
pub use predict::{Predictions, Reason};

use crate::select::Selector;
use crate::{
    Answer, Draws, Entry, Order, Outcome, Policy, Pool, Query, Reward, Round, Scorer, Seed, Step,
    Strategy, Target,
};
use anyhow::{Context, Result, bail, ensure};
use ledger::Ledger;
use models::Models;
use serde::{Deserialize, Serialize};

/// What a session is given besides its strategy and its pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Decides ties and every random choice.
    pub seed: u64,
    /// The most queries to make.
    pub budget: Option<usize>,
    /// The only rows to ask about, if not all: this leaves out test rows and duplicates.
    pub candidates: Option<Vec<u32>>,
    /// What the labels are.
    #[serde(default)]
    pub target: Target,
}

/// One call that changed a session. The same calls on a new session lead to the same state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// [`Session::ask`].
    Ask(usize),
    /// [`Session::tell`].
    Tell(u32, Answer),
    /// [`Session::withdraw`].
    Withdraw(u32),
    /// [`Session::hold`].
    Hold(Query),
    /// [`Session::restore`].
    Restore(Entry),
    /// [`Session::fit`]. It counts because the next fit starts from this one.
    Fit,
}

struct Arm {
    scorer: Box<dyn Scorer>,
    selector: Selector,
}

/// One search, with no I/O and no expert inside.
///
/// The policy draws an arm, the arm's scorer picks rows, the caller tells their labels, and the
/// arm is rewarded. A model is refitted only when something needs it.
pub struct Session {
    strategy: Strategy,
    pool: Pool,
    settings: Settings,
    models: Models,
    arms: Vec<Arm>,
    policy: Option<Box<dyn Policy>>,
    reward: Option<Box<dyn Reward>>,
    ledger: Ledger,
    actions: Vec<Action>,
    /// The candidates in the order in which samples take them, once one has been taken.
    shuffled: Vec<u32>,
}

impl Session {
    /// Starts with no labels. `pool` must have been built for `strategy`.
    pub fn new(strategy: &Strategy, pool: Pool, settings: Settings) -> Result<Self> {
        ensure!(pool.views().len() == strategy.views.len(), "the pool is for another strategy");
        strategy.check_target(settings.target.kind())?;
        let (arms, policy) = Self::start_bandit(strategy, settings.budget, Seed(settings.seed))?;
        Ok(Self {
            models: Models::new(strategy, &pool, &settings)?,
            reward: strategy.reward.as_ref().map(|spec| spec.reward()).transpose()?,
            ledger: Ledger::new(pool.rows(), settings.candidates.clone(), settings.target)?,
            strategy: strategy.clone(),
            actions: Vec::new(),
            shuffled: Vec::new(),
            pool,
            settings,
            arms,
            policy,
        })
    }

    /// Says, before any data is read, why a strategy cannot run with this budget.
    pub fn check(strategy: &Strategy, budget: Option<usize>) -> Result<()> {
        Self::start_bandit(strategy, budget, Seed(0)).map(drop)
    }

    #[expect(clippy::type_complexity, reason = "a pair that is taken apart at once")]
    fn start_bandit(
        strategy: &Strategy,
        budget: Option<usize>,
        seed: Seed,
    ) -> Result<(Vec<Arm>, Option<Box<dyn Policy>>)> {
        let mut arms = Vec::new();
        for arm in &strategy.arms {
            let scorer = arm.scorer.scorer()?;
            if scorer.needs().budget && budget.is_none() {
                bail!("the scorer `{}` needs a budget", arm.scorer.name());
            }
            arms.push(Arm { scorer, selector: Selector::new(seed, 0) });
        }
        let Some(spec) = &strategy.policy else { return Ok((arms, None)) };
        let mut policy = spec.policy()?;
        policy
            .start(arms.len(), budget)
            .with_context(|| format!("the policy `{}`", spec.name()))?;
        Ok((arms, Some(policy)))
    }

    /// Proposes `batch` more rows, or as many as the pool and the budget still allow.
    ///
    /// They stay pending, and are not proposed again, until they are told or withdrawn.
    pub fn ask(&mut self, batch: usize) -> Result<Vec<Query>> {
        let asked = self.ledger.asked();
        let batch = self.allowed(batch);
        let draws = (asked..asked + batch).map(|round| self.draw_arm(round));
        let draws: Vec<(usize, f64)> = draws.collect::<Result<_>>()?;

        // Each arm picks its whole share at once, so that it can spread its rows out.
        let mut queries = vec![None; batch];
        for arm in 0..self.arms.len() {
            let slots: Vec<usize> = (0..batch).filter(|&slot| draws[slot].0 == arm).collect();
            if slots.is_empty() {
                continue;
            }
            let picked = self.pick(arm, slots.len()).inspect_err(|_| {
                queries
                    .iter()
                    .flatten()
                    .for_each(|query: &Query| drop(self.ledger.withdraw(query.row)));
            });
            let picked =
                picked.with_context(|| format!("the arm `{}`", self.strategy.arms[arm].name))?;
            for (slot, query) in slots.into_iter().zip(picked) {
                let query = Query { arm_probability: draws[slot].1, ..query };
                self.ledger.hold(query)?;
                queries[slot] = Some(query);
            }
        }
        self.actions.push(Action::Ask(batch));
        Ok(queries.into_iter().flatten().collect())
    }

    /// As much of a batch as the pool and the budget allow.
    fn allowed(&self, batch: usize) -> usize {
        let budget = self.settings.budget.unwrap_or(usize::MAX);
        batch.min(budget.saturating_sub(self.ledger.asked())).min(self.ledger.open_count())
    }

    fn draw_arm(&self, index: usize) -> Result<(usize, f64)> {
        let Some(policy) = &self.policy else { return Ok((0, 1.0)) };
        let seed = Seed(self.settings.seed).named("policy").at(index as u64);
        let mut chances = vec![0.0; self.arms.len()];
        policy.probabilities(Round { index, seed: seed.at(0) }, &mut chances);
        let total: f64 = chances.iter().sum();
        ensure!(
            chances.iter().all(|&chance| chance >= 0.0) && (total - 1.0).abs() < 1e-6,
            "the policy's probabilities {chances:?} do not add up to 1"
        );
        let mut left = seed.at(1).unit() * total;
        let mut drawn = 0;
        for (arm, &chance) in chances.iter().enumerate() {
            if chance > 0.0 && left >= 0.0 {
                drawn = arm;
            }
            left -= chance;
        }
        Ok((drawn, chances[drawn]))
    }

    fn pick(&mut self, arm: usize, batch: usize) -> Result<Vec<Query>> {
        let Arm { scorer, selector } = &mut self.arms[arm];
        let places = &self.strategy.arms[arm].models;
        let needs_model = scorer.needs().model;
        let needed = match (needs_model, &self.reward) {
            (true, _) => places.as_slice(),
            (false, Some(_)) => &places[..1],
            (false, None) => &[],
        };
        self.models.fit(needed, &self.ledger)?;
        let fitted: Vec<_> = needed.iter().map(|&place| self.models.fitted(place)).collect();
        let seed = Seed(self.settings.seed);
        let pending: Vec<u32> = self.ledger.pending().iter().map(|query| query.row).collect();
        let step = Step {
            matrix: self.models.matrix(places[0]),
            models: if needs_model { &fitted } else { &[] },
            examples: self.ledger.examples(),
            candidates: self.ledger.candidates(),
            open: self.ledger.open(),
            pending: &pending,
            asked: self.ledger.asked(),
            budget: self.settings.budget,
            seed: seed.named("arm").at(arm as u64),
            target: self.settings.target,
        };
        scorer.prepare(&step)?;
        let wanted = (batch, scorer.shortlist(batch).max(batch));
        let shortlist = selector.best(&**scorer, &step, wanted)?;
        let chosen = scorer.choose(&step, &shortlist, batch)?;
        ensure!(chosen.len() == batch, "it chose {} rows for a batch of {batch}", chosen.len());

        let mut unused: std::collections::BTreeMap<u32, f32> =
            shortlist.iter().map(|ranked| (ranked.row, ranked.score)).collect();
        let query = |row: u32| {
            let score =
                unused.remove(&row).context("it chose a row twice, or off its shortlist")?;
            let prediction = fitted.first().map(|first| guess::prediction(step.target, first, row));
            Ok(Query { row, arm, arm_probability: 1.0, score, prediction })
        };
        chosen.into_iter().map(query).collect()
    }

    /// Takes the expert's answer.
    ///
    /// If the row is pending, its arm is rewarded. Any other row counts as prior knowledge. A
    /// skipped row can be told again; a labelled one cannot.
    pub fn tell(&mut self, row: u32, answer: Answer) -> Result<()> {
        let query = self.ledger.query(row);
        self.record(Entry { row, answer, query, reward: None })?;
        self.actions.push(Action::Tell(row, answer));
        let (Some(query), Some(function)) = (query, &self.reward) else { return Ok(()) };
        if answer == Answer::Skip || query.is_sampled() {
            return Ok(());
        }
        let first = self.strategy.arms[query.arm].models[0];
        let mut refitted = None;
        if function.needs_refit() {
            self.models.fit(&[first], &self.ledger)?;
            refitted = Some(self.models.fitted(first));
        }
        let history = self.ledger.history();
        let positive = answer == Answer::Positive;
        let reward = function.reward(&Outcome { query: &query, positive, history, refitted });
        self.pay(query, reward)?;
        self.ledger.note_reward(reward);
        Ok(())
    }

    fn record(&mut self, entry: Entry) -> Result<()> {
        self.ledger.record(entry, entry.query.map(|query| self.order_of(&query)))
    }

    /// How a query was chosen.
    pub fn order_of(&self, query: &Query) -> Order {
        if query.is_sampled() {
            return Order::Random;
        }
        self.arms.get(query.arm).map_or(Order::Other, |arm| arm.scorer.order())
    }

    fn pay(&mut self, query: Query, reward: f64) -> Result<()> {
        ensure!((0.0..=1.0).contains(&reward), "the reward {reward} is not between 0 and 1");
        ensure!(query.arm < self.arms.len(), "the strategy has no arm {}", query.arm);
        if let Some(policy) = &mut self.policy {
            policy.update(query.arm, query.arm_probability, reward);
        }
        Ok(())
    }

    /// Returns a pending row to the pool, as if it had never been proposed.
    pub fn withdraw(&mut self, row: u32) -> Result<()> {
        self.ledger.withdraw(row)?;
        self.actions.push(Action::Withdraw(row));
        Ok(())
    }

    /// Makes a logged query pending again, without scoring anything.
    pub fn hold(&mut self, query: Query) -> Result<()> {
        ensure!(query.arm < self.arms.len(), "the strategy has no arm {}", query.arm);
        self.ledger.hold(query)?;
        self.actions.push(Action::Hold(query));
        Ok(())
    }

    /// Takes a logged answer with its logged reward, without fitting or scoring anything.
    pub fn restore(&mut self, entry: Entry) -> Result<()> {
        self.record(entry)?;
        self.actions.push(Action::Restore(entry));
        entry.query.zip(entry.reward).map_or(Ok(()), |(query, reward)| self.pay(query, reward))
    }

    /// Takes back the last answer and everything since, and returns that answer.
    ///
    /// It replays the session from its start, so the result is exactly the earlier state.
    pub fn undo(&mut self) -> Result<Option<Entry>> {
        let answers = |action: &Action| matches!(action, Action::Tell(..) | Action::Restore(_));
        let Some(last) = self.actions.iter().rposition(answers) else { return Ok(None) };
        let mut earlier = Self::new(&self.strategy, self.pool.clone(), self.settings.clone())?;
        earlier.replay(&self.actions[..last])?;
        Ok(std::mem::replace(self, earlier).history().last().copied())
    }

    /// Makes these calls in order.
    pub fn replay(&mut self, actions: &[Action]) -> Result<()> {
        actions.iter().try_for_each(|action| match *action {
            Action::Ask(batch) => self.ask(batch).map(drop),
            Action::Tell(row, answer) => self.tell(row, answer),
            Action::Withdraw(row) => self.withdraw(row),
            Action::Hold(query) => self.hold(query),
            Action::Restore(entry) => self.restore(entry),
            Action::Fit => self.fit(),
        })
    }

    /// Every call that led to this state.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// Every answer, oldest first.
    pub fn history(&self) -> &[Entry] {
        self.ledger.history()
    }

    /// Whether a row has a label. A skipped one has none.
    pub fn is_labelled(&self, row: u32) -> bool {
        self.ledger.is_labelled(row)
    }

    /// The queries that wait for an answer.
    pub fn pending(&self) -> &[Query] {
        self.ledger.pending()
    }

    /// What a [`Stopper`](crate::Stopper) decides on.
    pub fn draws(&self) -> Draws<'_> {
        self.ledger.draws()
    }

    /// The strategy.
    pub fn strategy(&self) -> &Strategy {
        &self.strategy
    }

    /// The pool.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}
