//! What a label is: yes or no, one of several classes, or a number.

use crate::{Answer, Example};
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What the expert tells of a row.
///
/// To find one class of several is a search with two: that class, and the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "kebab-case")]
#[repr(C, u8)]
pub enum Target {
    /// Positive or negative.
    #[default]
    Binary,
    /// One of several classes, numbered from 0.
    Classes {
        /// How many there are.
        count: u16,
    },
    /// A number.
    Value {
        /// Whether the lowest are sought. Components then see each number negated.
        lower_is_better: bool,
    },
}

/// A [`Target`] without its details: what a component declares, and a strategy chooses by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TargetKind {
    /// See [`Target::Binary`].
    #[default]
    Binary,
    /// See [`Target::Classes`].
    Classes,
    /// See [`Target::Value`].
    Value,
}

impl TargetKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Binary, Self::Classes, Self::Value];
}

impl fmt::Display for TargetKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Binary => "two classes",
            Self::Classes => "several classes",
            Self::Value => "a number",
        })
    }
}

impl Target {
    /// The most classes.
    pub const MOST_CLASSES: usize = 1000;
    /// The greatest size of a number. Models predict in single precision.
    pub const LARGEST_VALUE: f64 = 1e30;

    /// So many classes.
    pub fn classes(count: usize) -> Result<Self> {
        let most = Self::MOST_CLASSES;
        ensure!((2..=most).contains(&count), "there must be 2 to {most} classes, not {count}");
        Ok(Self::Classes { count: count as u16 })
    }

    /// Its kind.
    pub fn kind(self) -> TargetKind {
        match self {
            Self::Binary => TargetKind::Binary,
            Self::Classes { .. } => TargetKind::Classes,
            Self::Value { .. } => TargetKind::Value,
        }
    }

    /// The number of classes: 2 for yes or no, and 0 for a number.
    pub fn class_count(self) -> usize {
        match self {
            Self::Binary => 2,
            Self::Classes { count } => count.into(),
            Self::Value { .. } => 0,
        }
    }

    /// Turns the expert's number into the one that components see, and back.
    pub fn oriented(self, value: f64) -> f64 {
        if self == (Self::Value { lower_is_better: true }) { -value } else { value }
    }

    /// What components learn from an answer: nothing from a skip. An answer to another kind of
    /// target is an error.
    pub fn example(self, row: u32, answer: Answer) -> Result<Option<Example>> {
        Ok(Some(match (self, answer) {
            (_, Answer::Skip) => return Ok(None),
            (Self::Binary, Answer::Positive) => Example::new(row, true),
            (Self::Binary, Answer::Negative) => Example::new(row, false),
            (Self::Classes { count }, Answer::Class(class)) => {
                ensure!(class < count, "there is no class {class}: they are 0 to {}", count - 1);
                Example::of_class(row, class)
            }
            (Self::Value { .. }, Answer::Value(value)) => {
                let largest = Self::LARGEST_VALUE;
                ensure!(value.abs() <= largest, "{value:e} is not a number within ±{largest:e}");
                Example::of_value(row, self.oriented(value) as f32)
            }
            (Self::Binary, _) => bail!("the label of row {row} must be yes or no"),
            (Self::Classes { .. }, _) => bail!("the label of row {row} must be a class"),
            (Self::Value { .. }, _) => bail!("the label of row {row} must be a number"),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_must_suit_the_target() {
        let targets =
            [Target::Binary, Target::Classes { count: 3 }, Target::Value { lower_is_better: true }];
        let answers = [Answer::Positive, Answer::Class(2), Answer::Value(-7.5)];
        for (at, target) in targets.into_iter().enumerate() {
            assert_eq!(target.example(0, Answer::Skip).unwrap(), None);
            assert_eq!(
                answers.map(|answer| target.example(0, answer).is_ok()),
                [0, 1, 2].map(|it| it == at)
            );
        }
        assert_eq!(targets[2].example(4, answers[2]).unwrap(), Some(Example::of_value(4, 7.5)));
        assert!(targets[1].example(0, Answer::Class(3)).is_err());
        for value in [f64::NAN, f64::INFINITY, -1e31] {
            assert!(targets[2].example(0, Answer::Value(value)).is_err());
        }
    }
}
