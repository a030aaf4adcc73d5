//! The entries of the log, as they are stored.
//!
//! Projects on users' disks hold these for ever. Never rename a key or change what it means, and
//! give a new one a default. A new kind of event needs a new [`FORMAT`](crate::FORMAT).

use crate::quality::Check;
use crate::unusual::Usual;
use crate::{Choice, Origin, Reason, Settings, Source};
use rarefind_core::Target;
use rarefind_formats::Schema;
use serde::{Deserialize, Serialize};

/// An event with its place in the log, its time and its author.
pub(crate) struct Entry {
    pub id: i64,
    pub at: String,
    pub reviewer: String,
    pub event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub(crate) enum Event {
    /// Records were stored after those before or, with no source, classes were added.
    Import(Box<Import>),
    /// All the settings from here on.
    Settings(Box<Settings>),
    /// A person said that two records are different works.
    Distinct {
        row: u32,
        other: u32,
    },
    /// A record is hidden behind another, or shown again.
    Duplicate {
        row: u32,
        of: Option<u32>,
    },
    /// No earlier draw says anything of what is left, and all the records are one cohort again.
    Recount,
    /// These records came too late for the earlier draws to speak of them.
    Late {
        rows: std::ops::Range<u32>,
        /// Whether they are a new cohort. If not, they join the latest, whose draws start afresh.
        apart: bool,
    },
    /// A record was handed to the entry's reviewer.
    Offer {
        row: u32,
        /// Whether it went out in a spreadsheet, and so stays theirs until it is answered.
        sent: bool,
        cause: Cause,
    },
    /// An offer went out in a spreadsheet after all.
    Sent {
        offer: i64,
    },
    /// An offer lapsed.
    Release {
        offer: i64,
    },
    Decision(Decided),
    /// What the arm of an offer earned for this choice.
    Reward {
        offer: i64,
        choice: Choice,
        value: f64,
    },
    /// A decision was taken back.
    Undo {
        decision: i64,
    },
    Note {
        row: u32,
        text: String,
    },
    Tags {
        row: u32,
        tags: Vec<String>,
    },
    /// A reviewer got a personal link, in place of any earlier one.
    Invite {
        name: String,
        /// The SHA-256 of the link's token.
        hash: String,
    },
    /// A reviewer's link stopped working.
    Revoke {
        name: String,
    },
    /// All that is a reviewer's went to another name, which may be in use already.
    Rename {
        name: String,
        to: String,
    },
    /// The entry's reviewer chose to see every opinion so far.
    Unblind,
    /// A request that changed nothing, and so must change nothing if it comes again.
    Nothing,
}

impl Event {
    /// Every command reads the whole log, and serde copies an object to look for its tag. The two
    /// kinds that make up nearly all of a log are therefore read directly, three times as fast.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Proposed {
            row: u32,
            sent: bool,
            cause: Picked,
        }

        if json.starts_with(r#"{"event":"decision","#) {
            serde_json::from_str(json).map(Self::Decision)
        } else if json.starts_with(r#"{"event":"offer","#)
            && let Ok(Proposed { row, sent, cause }) = serde_json::from_str(json)
        {
            Ok(Self::Offer { row, sent, cause: Cause::Strategy(cause) })
        } else {
            serde_json::from_str(json)
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Import {
    pub sources: Vec<Source>,
    /// A random name for all the records so far, which ties a cache to them.
    pub identity: String,
    pub schema: Schema,
    pub usual: Usual,
    /// The length of the records' vectors, so that a rescue can tell when it has found none.
    #[serde(default)]
    pub vector_columns: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Decided {
    pub row: u32,
    pub choice: Choice,
    pub origin: Origin,
    /// Whether it is one of two opinions, rather than final.
    pub vote: bool,
    /// The offer that it answers.
    pub offer: Option<i64>,
    /// The strategy that proposed the record.
    pub strategy: Option<String>,
}

/// Why a record was handed out.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Cause {
    Strategy(Picked),
    /// The stopper wanted a random one.
    Audit,
    /// It was drawn to check the model.
    Check(Check),
    /// It needs a second opinion. `first` is the offer that began it, unless a reviewer picked it.
    Second {
        first: Option<i64>,
    },
}

/// What the strategy knew when it picked a record.
#[derive(Serialize, Deserialize)]
pub(crate) struct Picked {
    pub strategy: String,
    pub arm: usize,
    pub arm_name: String,
    pub arm_probability: f64,
    pub score: f32,
    pub prediction: Option<f32>,
    /// They are most of the log, so they are read back only for a record that is shown.
    #[serde(skip_deserializing)]
    pub reasons: Vec<Reason>,
}

impl Picked {
    /// The label that the model expected.
    pub fn predicted(&self, target: Target) -> Option<Choice> {
        let prediction = self.prediction?;
        Some(match target {
            Target::Binary => (prediction > 0.5).into(),
            Target::Classes { .. } => Choice::Class(prediction as u16),
            Target::Value { .. } => Choice::Value(prediction.into()),
        })
    }
}
