//! Rewards: what an answered query was worth.

use crate::{Entry, Fitted, Query};

/// An answered query.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    /// The query, with the model's prediction from before the label.
    pub query: &'a Query,
    /// The label, of two classes. Any other is the answer of the last entry of `history`.
    pub positive: bool,
    /// Every answer so far. This one is last, and has no reward yet.
    pub history: &'a [Entry],
    /// The arm's first model, fitted with this label, if the reward [asks](Reward::needs_refit).
    pub refitted: Option<Fitted<'a>>,
}

/// A reward function.
pub trait Reward: Send + Sync {
    /// Whether it reads [`Outcome::refitted`].
    fn needs_refit(&self) -> bool {
        false
    }

    /// The reward, in [0, 1].
    fn reward(&self, outcome: &Outcome) -> f64;
}
