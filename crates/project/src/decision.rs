//! Decisions, as they are given and as they are shown.

use rarefind_core::Answer;
use serde::{Deserialize, Serialize};

/// What a reviewer says of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// It is what is sought.
    Yes,
    /// It is not.
    No,
    /// It stays without a label, and is not proposed again.
    Skip,
}

impl Choice {
    /// The label, unless the record was skipped.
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
        }
    }
}

impl std::str::FromStr for Choice {
    type Err = String;

    /// Reads `yes`, `no` and `skip`, and the other usual words for them.
    fn from_str(word: &str) -> Result<Self, String> {
        if word.trim() == "?" || rarefind_formats::is_undecided(word) {
            return Ok(Self::Skip);
        }
        let label = rarefind_formats::parse_label(word).map(Self::from);
        label.ok_or_else(|| format!("`{word:.40}` is not yes, no or skip"))
    }
}

/// Where a record stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

impl Standing {
    /// The record's label, if it has one.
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
    /// The stopper drew it at random.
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

display_as_serialized!(Choice, Standing, Origin, crate::Unusual);

/// A change to one record. What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
    /// How it came about.
    pub origin: Origin,
    /// The strategy that proposed the record, if one did.
    pub strategy: Option<String>,
}
