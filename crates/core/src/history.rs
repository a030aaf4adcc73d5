//! The record of what was asked and answered.

use serde::{Deserialize, Serialize};

/// A row that the strategy proposed, with what it knew at the time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// The row.
    pub row: u32,
    /// The arm that picked it, by its place in the strategy.
    pub arm: usize,
    /// The probability with which the policy drew that arm.
    pub arm_probability: f64,
    /// The arm's score of the row.
    pub score: f32,
    /// What the arm's first model predicted: the probability of a positive, the likeliest of
    /// several classes, or the number. There is none if neither the scorer nor a reward called for
    /// a model.
    pub prediction: Option<f32>,
}

/// What the expert said of a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[repr(C, u8)]
pub enum Answer {
    /// It is what is sought.
    Positive,
    /// It is not.
    Negative,
    /// No label. The row is not asked about again.
    Skip,
    /// One of several classes, numbered from 0.
    Class(u16),
    /// A number.
    Value(f64),
}

impl Answer {
    /// Whether it is positive, if it is one of two classes.
    pub fn label(self) -> Option<bool> {
        matches!(self, Self::Positive | Self::Negative).then_some(self == Self::Positive)
    }
}

impl From<bool> for Answer {
    fn from(positive: bool) -> Self {
        if positive { Self::Positive } else { Self::Negative }
    }
}

/// One answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The row.
    pub row: u32,
    /// What the expert said.
    pub answer: Answer,
    /// The query that it answers. There is none for prior knowledge or a row that the user picked.
    pub query: Option<Query>,
    /// What the arm earned. There is none without a query, a label and a reward function.
    pub reward: Option<f64>,
}
