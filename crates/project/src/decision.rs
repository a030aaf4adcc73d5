//! Decisions, as they are given and as they are shown.

use rarefind_core::Answer;
use serde::{Deserialize, Serialize};

/// What a reviewer says of a record.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// It is what is sought.
    Yes,
    /// It is not.
    No,
    /// It stays without a label, and is not proposed again.
    Skip,
    /// One of several classes, by its place among the project's.
    Class(u16),
    /// A number.
    Value(f64),
}

impl Choice {
    /// Whether it is yes, if it is yes or no.
    pub fn label(self) -> Option<bool> {
        Answer::from(self).label()
    }
}

impl From<bool> for Choice {
    fn from(positive: bool) -> Self {
        if positive { Self::Yes } else { Self::No }
    }
}

impl From<Choice> for Answer {
    fn from(choice: Choice) -> Self {
        match choice {
            Choice::Yes => Self::Positive,
            Choice::No => Self::Negative,
            Choice::Skip => Self::Skip,
            Choice::Class(class) => Self::Class(class),
            Choice::Value(value) => Self::Value(value),
        }
    }
}

impl From<Answer> for Choice {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Positive => Self::Yes,
            Answer::Negative => Self::No,
            Answer::Skip => Self::Skip,
            Answer::Class(class) => Self::Class(class),
            Answer::Value(value) => Self::Value(value),
        }
    }
}

/// Where a record stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Nobody has decided on it.
    #[default]
    Open,
    /// It is a positive.
    Yes,
    /// It is a negative.
    No,
    /// It was skipped.
    Skip,
    /// One reviewer of two has decided.
    Awaiting,
    /// Two reviewers differ.
    Conflict,
    /// It has this class.
    Class(u16),
    /// It has this number.
    Value(f64),
}

impl Standing {
    /// The record's label, of whichever target, if it has one.
    pub fn labelled(self) -> Option<Choice> {
        match self {
            Self::Class(class) => Some(Choice::Class(class)),
            Self::Value(value) => Some(Choice::Value(value)),
            _ => self.label().map(Choice::from),
        }
    }

    /// Whether it is a positive, if it is that or a negative.
    pub fn label(self) -> Option<bool> {
        matches!(self, Self::Yes | Self::No).then_some(self == Self::Yes)
    }
}

impl From<Choice> for Standing {
    fn from(choice: Choice) -> Self {
        match choice {
            Choice::Yes => Self::Yes,
            Choice::No => Self::No,
            Choice::Skip => Self::Skip,
            Choice::Class(class) => Self::Class(class),
            Choice::Value(value) => Self::Value(value),
        }
    }
}

/// How a record came to be decided on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// Its label was in a file.
    Prior,
    /// The strategy proposed it.
    Proposed,
    /// It was drawn at random, for the stopper or to check the model.
    Audit,
    /// The reviewer picked it, or changed an earlier decision.
    Picked,
    /// The decision settles a conflict.
    Resolution,
}

macro_rules! display_as_serialized {
    ($($type:ty),+) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.serialize(formatter)
            }
        }
    )+};
}

display_as_serialized!(Origin, crate::Unusual);

/// Only [`Project::word`](crate::Project::word) knows a class's name.
impl std::fmt::Display for Standing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Class(class) => write!(formatter, "class {class}"),
            Self::Value(value) => write!(formatter, "{value}"),
            _ => self.serialize(formatter),
        }
    }
}

impl std::fmt::Display for Choice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", Standing::from(*self))
    }
}

/// A change to one record. What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// The record. An edit of a duplicate goes to the record that is shown in its place.
    pub row: u32,
    /// The state in which its author saw the record: [`Project::as_of`](crate::Project::as_of).
    /// The edit is refused if it would replace a decision, note or tags that have changed since.
    /// Without it, it replaces whatever is there.
    #[serde(default)]
    pub based_on: Option<i64>,
    /// A first decision, or one that replaces an earlier one.
    #[serde(default)]
    pub choice: Option<Choice>,
    /// Makes `choice` final under double screening, which settles a conflict.
    #[serde(default)]
    pub resolve: bool,
    /// The reviewer's note. An empty one removes it.
    #[serde(default)]
    pub note: Option<String>,
    /// All of the reviewer's tags.
    #[serde(default)]
    pub tags: Option<Vec<String>>,
}

impl Edit {
    /// A decision, and nothing else.
    pub fn decide(row: u32, choice: Choice) -> Self {
        Self { row, choice: Some(choice), ..Self::default() }
    }
}

/// What is on disk once a call returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Saved {
    /// The new decisions. Saying the same again is not one.
    pub decisions: usize,
    /// The notes and sets of tags that changed.
    pub remarks: usize,
    /// Whether this request had been saved before, so that nothing was done now.
    pub repeated: bool,
}

/// One decision in the log.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    /// Its place in the log.
    pub id: i64,
    /// The record.
    pub row: u32,
    /// Who made it. Empty for a label from a file.
    pub reviewer: String,
    /// When, in UTC, as `2025-01-31T12:00:00Z`.
    pub at: String,
    /// What was decided.
    pub choice: Choice,
    /// The name of its class, or its number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// How it came about.
    pub origin: Origin,
    /// The strategy that proposed the record, if one did.
    pub strategy: Option<String>,
}
