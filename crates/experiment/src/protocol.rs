//! How the runs on one data set are set up and measured.

use crate::Budget;
use rarefind_core::{Goal, KeyError, Kind, Spec, TargetKind};
use serde::{Deserialize, Serialize};
use toml::Value;

/// The most repeats of one strategy on one data set.
const MOST_REPEATS: usize = 1_000_000;
/// The number of queries that `learn` makes when it is given no budget.
const LEARNING_BUDGET: usize = 100;
/// The number of random rows that a run starts from where the target is a number.
const STARTING_VALUES: usize = 5;

/// Everything about a simulation but its data and its strategies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Protocol {
    /// What the labels are for.
    pub goal: Goal,
    /// The most queries in a run. With none, `find` goes on until it has every positive or its
    /// stopper ends it, and `learn` makes 100.
    pub budget: Option<Budget>,
    /// The number of runs of each strategy.
    pub repeats: usize,
    /// Decides the samples, the starting rows and every choice of the strategies.
    pub seed: u64,
    /// The number of rows asked for between two fits.
    pub batch: Budget,
    /// Where the target is a number, how many of the best rows `find` seeks: 1% by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top: Option<Budget>,
    /// The pool that each repeat draws, besides its starting rows, if not the whole data set.
    pub sample: Option<Counts>,
    /// The rows whose labels are known at first: by default one of each class for `find`, five
    /// for `learn`, and none if there is a description. Several classes start from one of each, and
    /// a number from five random rows.
    pub start: Option<Start>,
    /// The share of each class that `learn` holds out to measure on, unless there is a test file.
    /// With 0 it measures on the whole pool, labelled rows included.
    pub holdout: f64,
    /// The stopper, as a name or a table.
    pub stop: Option<Value>,
    /// The percentages of the pool at which recall is reported.
    pub recall_at: Vec<u8>,
    /// For data with two columns, the numbers of queries after which the boundary is drawn.
    pub plot_at: Vec<usize>,
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            goal: Goal::Find,
            budget: None,
            repeats: 1,
            seed: 0,
            batch: Budget::Queries(1),
            top: None,
            sample: None,
            start: None,
            holdout: 0.3,
            stop: None,
            recall_at: vec![5, 10, 25, 50],
            plot_at: Vec::new(),
        }
    }
}

impl Protocol {
    /// Its keys in a config.
    pub const KEYS: [&str; 12] = [
        "goal",
        "budget",
        "repeats",
        "seed",
        "batch",
        "top",
        "sample",
        "start",
        "holdout",
        "stop",
        "recall-at",
        "plot-at",
    ];

    /// Refuses values that are out of range, and writes out the defaults that depend on the goal and
    /// the target.
    pub(crate) fn settle(&self, target: TargetKind, described: bool) -> Result<Self, KeyError> {
        let is_binary = target == TargetKind::Binary;
        let seeks_values = target == TargetKind::Value && self.goal == Goal::Find;
        let empty_class = |sample: Counts| sample.positives == 0 || sample.negatives == 0;
        let faults = [
            ("repeats", !(1..=MOST_REPEATS).contains(&self.repeats), "must be from 1 to 1000000"),
            ("batch", self.batch == Budget::Queries(0), "must be at least 1"),
            (
                "goal",
                target == TargetKind::Classes && self.goal == Goal::Find,
                "must be `learn` for several classes; to find one, name it with `positive`",
            ),
            ("top", self.top.is_some() && !seeks_values, "is for finding the best of a number"),
            (
                "top",
                matches!(self.top, Some(Budget::PerPositive(_))),
                "must be a count or a percentage",
            ),
            ("sample", self.sample.is_some() && !is_binary, "is for two classes"),
            (
                "start",
                matches!(self.start, Some(Start::Drawn(_))) && !is_binary,
                "counts positives and negatives, which needs two classes",
            ),
            (
                "start",
                matches!(self.start, Some(Start::Each { .. })) && target == TargetKind::Value,
                "counts the rows of each class, and a number has none",
            ),
            ("seed", i64::try_from(self.seed).is_err(), "must be below 2^63"),
            ("sample", self.sample.is_some_and(empty_class), "needs a row of each class"),
            ("holdout", !(0.0..1.0).contains(&self.holdout), "must be at least 0 and below 1"),
            (
                "recall-at",
                self.recall_at.iter().any(|percent| !(1..=100).contains(percent)),
                "must be percentages from 1 to 100",
            ),
        ];
        if let Some((key, _, message)) = faults.iter().find(|(_, faulty, _)| *faulty) {
            return Err(KeyError::new(message).under(key));
        }
        let learns = self.goal == Goal::Learn;
        let of_both = |each| Start::Drawn(Counts { positives: each, negatives: each });
        let usual_start = match target {
            TargetKind::Binary if described => of_both(0),
            TargetKind::Binary => of_both(if learns { 5 } else { 1 }),
            TargetKind::Classes => Start::Each { each: 1 },
            TargetKind::Value => Start::Random { random: Budget::Queries(STARTING_VALUES) },
        };
        let stopper = self.stopper()?;
        if let Some(stopper) = &stopper {
            stopper.check_target(target).map_err(|fault| fault.under("stop"))?;
        }
        Ok(Self {
            budget: self.budget.or(learns.then_some(Budget::Queries(LEARNING_BUDGET))),
            start: Some(self.start.clone().unwrap_or(usual_start)),
            top: self.top.or(seeks_values.then_some(Budget::Percent(1.0))),
            stop: stopper.map(|stopper| stopper.to_table().into()),
            ..self.clone()
        })
    }

    pub(crate) fn stopper(&self) -> Result<Option<Spec>, KeyError> {
        let parse = |stop| Spec::parse(Kind::Stopper, stop).map_err(|fault| fault.under("stop"));
        self.stop.as_ref().map(parse).transpose()
    }
}

/// A number of rows of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counts {
    /// The positive rows.
    pub positives: usize,
    /// The negative rows.
    pub negatives: usize,
}

impl Counts {
    /// The rows of both classes.
    pub fn rows(self) -> usize {
        self.positives + self.negatives
    }
}

/// The rows whose labels are known before the first query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, try_from = "Value")]
pub enum Start {
    /// So many positives and negatives, drawn anew for each repeat.
    Drawn(Counts),
    /// The same number of every class.
    Each {
        /// That number.
        each: usize,
    },
    /// Rows drawn with no regard to their labels.
    Random {
        /// How many.
        random: Budget,
    },
    /// These rows.
    Rows(Vec<u32>),
}

impl TryFrom<Value> for Start {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let only = |key| value.as_table().filter(|table| table.len() == 1)?.get(key).cloned();
        if let Some(random) = only("random") {
            return Ok(Self::Random { random: random.try_into().map_err(message)? });
        }
        if let Some(each) = only("each") {
            return Ok(Self::Each { each: each.try_into().map_err(message)? });
        }
        let start = match value {
            Value::String(word) if word == "none" => Ok(Self::Rows(Vec::new())),
            Value::Table(_) => value.try_into().map(Self::Drawn),
            Value::Array(_) => value.try_into().map(Self::Rows),
            _ => Err(serde::de::Error::custom(
                "must be \"none\", a list of rows, { positives = P, negatives = N }, { each = N } \
                 or { random = N }",
            )),
        };
        start.map_err(message)
    }
}

fn message(fault: toml::de::Error) -> String {
    fault.message().to_owned()
}
