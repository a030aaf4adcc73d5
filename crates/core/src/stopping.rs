//! The one driver of stoppers. Simulations, projects and Python all stop through it, so the error
//! rates of a simulation are those of a real search.

use crate::{Draws, Estimate, Order, Query, Session, Spec, Stopper, Table, TextRole, Verdict};
use anyhow::Result;

/// The recall that a stopper is held to if it has no parameter `recall`.
const USUAL_TARGET: f64 = 0.95;
/// [`Stopping::to_read`] asks the rule after so small a part of the rows that it has played
/// through, and of the unseen ones. That is some 50 times, however large the pool.
const STEP_OF_READ: usize = 8;
const STEP_OF_UNSEEN: usize = 1024;

/// A stopping rule at work on one pool. It keeps no state, so an undo needs nothing of it.
pub struct Stopping {
    stopper: Box<dyn Stopper>,
    target: f64,
    abstracts: bool,
}

impl Table {
    /// Whether the records have abstracts, which a [`Stopping`] must be told.
    pub fn has_abstracts(&self) -> bool {
        self.texts.iter().any(|text| text.role == TextRole::Abstract)
    }
}

impl Stopping {
    /// The rule `spec`, for records with or without [abstracts](Table::has_abstracts).
    pub fn new(spec: &Spec, abstracts: bool) -> Result<Self> {
        let target = spec.to_table().get("recall").and_then(toml::Value::as_float);
        Ok(Self { stopper: spec.stopper()?, target: target.unwrap_or(USUAL_TARGET), abstracts })
    }

    /// What the stopper is shown.
    ///
    /// The positive that a search starts from was never at risk of being missed, and counting it
    /// would excuse a miss among 19 others. Further known positives do count, so that a review
    /// that was begun elsewhere gets the credit for them.
    fn shown<'a>(&self, draws: &Draws<'a>) -> Draws<'a> {
        let other_positives = draws.other_positives.saturating_sub(1);
        Draws { other_positives, abstracts: self.abstracts, ..*draws }
    }

    /// Whether the search may end, and why.
    pub fn verdict(&self, draws: &Draws) -> Verdict {
        if draws.unseen == 0 {
            let message = "Every record has a label.".to_owned();
            return Verdict { stop: true, statistic: None, message };
        }
        self.stopper.assess(&self.shown(draws))
    }

    /// Only whether the search may end.
    pub fn stops(&self, draws: &Draws) -> bool {
        draws.unseen == 0 || self.stopper.stops(&self.shown(draws))
    }

    /// Whether the next batch must be drawn at random.
    pub fn samples(&self, draws: &Draws) -> bool {
        draws.unseen > 0 && self.stopper.sample(&self.shown(draws)) > 0
    }

    /// The next batch: random rows while the rule wants them, or else the strategy's.
    ///
    /// The evidence is the session's unless `draws` is given. A project has its own, since its
    /// answers come in another order than its records went out.
    pub fn ask(
        &self,
        session: &mut Session,
        draws: Option<&Draws>,
        batch: usize,
    ) -> Result<Vec<Query>> {
        if self.samples(draws.unwrap_or(&session.draws())) {
            session.ask_at_random(batch)
        } else {
            session.ask(batch)
        }
    }

    /// The rule's bound on the positives among the unseen rows, if it gives one.
    pub fn at_most(&self, draws: &Draws) -> Option<usize> {
        self.stopper.at_most(&self.shown(draws))
    }

    /// The rule's estimate of the positives among the unseen rows, if it gives one.
    pub fn estimate(&self, draws: &Draws) -> Option<Estimate> {
        self.stopper.estimate(&self.shown(draws))
    }

    /// Whether a search that ends with `left` positives unseen is under the rule's target.
    pub fn is_short(&self, draws: &Draws, left: usize) -> bool {
        let found = self.shown(draws).found();
        left > 0 && (found as f64 / (found + left) as f64) < self.target
    }

    /// About how many more rows must be read before the rule is met, if `left` positives are unseen.
    ///
    /// It plays the rest of the search through. A ranking is taken to find half of what is left
    /// each time that the draws double, on top of what chance would find.
    pub fn to_read(&self, draws: &Draws, left: usize) -> usize {
        let mut labels = draws.labels.to_vec();
        let mut orders = draws.orders.to_vec();
        let chosen = draws.orders.iter().rfind(|&&order| order != Order::Random);
        let strategy = chosen.copied().unwrap_or(Order::Random);
        let start = draws.labels.len().max(1) as f64;
        let (mut read, mut ranked, mut found) = (0, 0, 0);
        let mut step = 0;
        loop {
            let unseen = draws.unseen - read;
            let future = Draws { labels: &labels, orders: &orders, unseen, ..*draws };
            if self.stops(&future) {
                return read - step / 2;
            }
            let order = if self.samples(&future) { Order::Random } else { strategy };
            step = (1 + read / STEP_OF_READ + unseen / STEP_OF_UNSEEN).min(unseen);
            for _ in 0..step {
                read += 1;
                ranked += usize::from(order == Order::Likeliest);
                let unfound =
                    (1.0 - read as f64 / draws.unseen as f64) * start / (start + ranked as f64);
                let positive = left as f64 * (1.0 - unfound) > found as f64 + 0.5;
                found += usize::from(positive);
                labels.push(positive);
                orders.push(order);
            }
        }
    }
}
