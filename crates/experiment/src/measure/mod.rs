//! What is measured of a run.

pub(crate) mod classes;
pub(crate) mod classifier;
pub(crate) mod regression;
pub(crate) mod search;

use rarefind_core::TargetKind;
use serde::{Deserialize, Serialize};
use std::fmt;

/// One number that describes a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Measure {
    /// The sum of a quality over the queries.
    Area(Quality),
    /// A quality after the last query.
    Final(Quality),
    /// The share of the best rows that is known in the end, starting rows included.
    TopFound,
    /// The share of the positives that the queries found.
    Recall,
    /// The number of positives that they found.
    Found,
    /// The number of queries.
    Queries,
    /// The area over the recall curve, scaled so that the best order has 0 and the worst 1.
    Loss,
    /// The share of the pool that is spared, compared with random order, at 95% recall.
    Wss95,
    /// The recall once this percentage of the pool has been asked about.
    RecallAt(u8),
    /// 1 if the stopper ended the run, or else 0.
    Stopped,
    /// 1 if the stopper ended the run below the recall that it aims at, or else 0.
    Missed,
    /// The share of the pool that a run with a stopper never asked about.
    WorkSaved,
}

/// How good a model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// The Matthews correlation coefficient.
    Mcc,
    /// The mean of the recall of each class.
    BalancedAccuracy,
    /// The harmonic mean of precision and recall. With several classes, the mean of each one's.
    F1,
    /// The chance that a positive scores above a negative, with ties counting half.
    RocAuc,
    /// The share of rows whose class is predicted.
    Accuracy,
    /// The root mean squared error.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// The share of the variance that is explained.
    R2,
}

impl Quality {
    /// Those that are measured for a target, the main one first.
    pub fn of(target: TargetKind) -> &'static [Self] {
        match target {
            TargetKind::Binary => &[Self::Mcc, Self::BalancedAccuracy, Self::F1, Self::RocAuc],
            TargetKind::Classes => &[Self::Accuracy, Self::BalancedAccuracy, Self::F1, Self::Mcc],
            TargetKind::Value => &[Self::Rmse, Self::Mae, Self::R2],
        }
    }

    /// Whether it is an error, in the target's own unit.
    pub fn is_error(self) -> bool {
        matches!(self, Self::Rmse | Self::Mae)
    }

    fn key_and_title(self) -> (&'static str, &'static str) {
        match self {
            Self::Mcc => ("mcc", "MCC"),
            Self::BalancedAccuracy => ("balanced_accuracy", "balanced accuracy"),
            Self::F1 => ("f1", "F1"),
            Self::RocAuc => ("roc_auc", "ROC AUC"),
            Self::Accuracy => ("accuracy", "accuracy"),
            Self::Rmse => ("rmse", "RMSE"),
            Self::Mae => ("mae", "MAE"),
            Self::R2 => ("r2", "R²"),
        }
    }
}

impl Measure {
    /// Its heading in a table. [`Display`](fmt::Display) gives its key in JSON.
    pub fn title(self) -> String {
        match self {
            Self::Area(quality) => format!("area under {}", quality.key_and_title().1),
            Self::Final(quality) => quality.key_and_title().1.to_owned(),
            Self::Wss95 => "WSS@95".to_owned(),
            Self::RecallAt(percent) => format!("recall at {percent}%"),
            _ => self.to_string().replace('_', " "),
        }
    }

    /// Whether the lower of two values is the better.
    pub fn lower_is_better(self) -> bool {
        self.is_error() || matches!(self, Self::Loss | Self::Queries | Self::Missed)
    }

    fn is_error(self) -> bool {
        matches!(self, Self::Area(quality) | Self::Final(quality) if quality.is_error())
    }

    /// The number of decimals that are worth showing.
    pub fn decimals(self) -> usize {
        match self {
            Self::Found | Self::Queries => 1,
            Self::Area(_) | Self::Stopped => 2,
            Self::Missed => 3,
            _ => 4,
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Area(quality) => return write!(formatter, "{}_auc", Self::Final(*quality)),
            Self::RecallAt(percent) => return write!(formatter, "recall_at_{percent}"),
            Self::Final(quality) => quality.key_and_title().0,
            Self::TopFound => "top_found",
            Self::Recall => "recall",
            Self::Found => "found",
            Self::Queries => "queries",
            Self::Loss => "loss",
            Self::Wss95 => "wss95",
            Self::Stopped => "stopped",
            Self::Missed => "missed",
            Self::WorkSaved => "work_saved",
        })
    }
}

impl From<Measure> for String {
    fn from(measure: Measure) -> Self {
        measure.to_string()
    }
}

impl TryFrom<String> for Measure {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        use Measure::*;
        let percent = key.strip_prefix("recall_at_").and_then(|percent| percent.parse().ok());
        let qualities = TargetKind::ALL.into_iter().flat_map(Quality::of);
        (percent.map(RecallAt).into_iter())
            .chain([TopFound, Recall, Found, Queries, Loss, Wss95, Stopped, Missed, WorkSaved])
            .chain(qualities.flat_map(|&quality| [Area(quality), Final(quality)]))
            .find(|measure| measure.to_string() == key)
            .ok_or_else(|| format!("unknown measure `{key}`"))
    }
}

/// The mean of a measure over the repeats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error, or 0 for a single value.
    pub se: f64,
    /// The number of values.
    pub runs: usize,
}

impl Estimate {
    /// The estimate from some values, unless there are none.
    pub fn of(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let se = (squares / (count - 1.0).max(1.0) / count).sqrt();
        (!values.is_empty()).then_some(Self { mean, se, runs: values.len() })
    }

    /// `mean ± se`, or the mean alone for a single run.
    pub fn show(self, measure: Measure) -> String {
        let Self { mean, se, runs } = self;
        let mut decimals = measure.decimals();
        if measure.is_error() && mean.is_normal() {
            // Its unit may be anything, so it gets four digits that count.
            decimals = (3.0 - mean.abs().log10().floor()).max(0.0) as usize;
        }
        if runs == 1 {
            format!("{mean:.decimals$}")
        } else {
            format!("{mean:.decimals$} ± {se:.decimals$}")
        }
    }
}
