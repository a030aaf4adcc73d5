//! How good the model is. It needs no model, as each check in the log has its prediction.
//!
//! The strategy's own queries lie where the model is least sure, and so cannot tell.

mod checks;
mod classifier;
mod regression;

pub(crate) use checks::{Check, draw_checks};

use crate::Choice;
use crate::event::Cause;
use crate::state::State;
use rarefind_core::{Goal, Target};
use serde::Serialize;

/// With fewer checks there is no estimate.
const FEWEST_CHECKS: usize = 4;
const CURVE_POINTS: usize = 12;

/// How good the model is on records like the project's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quality {
    /// `mcc` for two classes, `accuracy` for several and `rmse` for a number.
    pub measure: &'static str,
    /// Its value. There is none until a few checks are answered.
    pub estimate: Option<f64>,
    /// The lower end of an interval around it.
    pub low: Option<f64>,
    /// Its upper end.
    pub high: Option<f64>,
    /// The checks that are answered.
    pub checks: usize,
    /// The estimates so far, the latest last.
    pub curve: Vec<QualityAt>,
}

/// The estimate for the model at some time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct QualityAt {
    /// The labels that it had.
    pub labels: usize,
    /// See [`Quality::estimate`].
    pub estimate: f64,
    /// See [`Quality::low`].
    pub low: f64,
    /// See [`Quality::high`].
    pub high: f64,
}

/// A proposed record with its label, and what the model had said of it.
struct Trial<'a> {
    predicted: Choice,
    truth: Choice,
    check: Option<&'a Check>,
}

impl Quality {
    /// There is none unless the goal is to learn.
    pub(crate) fn new(state: &State) -> Option<Self> {
        if state.settings.goal != Goal::Learn {
            return None;
        }
        let (target, trials) = (state.target(), trials(state));
        let checks: Vec<(usize, &Check)> =
            trials.iter().enumerate().filter_map(|(at, trial)| Some((at, trial.check?))).collect();
        let step = checks.len().div_ceil(CURVE_POINTS).max(1);
        let mut curve = Vec::new();
        for &(at, latest) in checks.iter().skip(FEWEST_CHECKS - 1).rev().step_by(step) {
            // The checks of one batch are of one model, and the last of them has them all.
            if curve.last().is_none_or(|later: &QualityAt| latest.labels < later.labels) {
                curve.push(match target {
                    Target::Value { .. } => regression::estimate(&trials[..=at], latest),
                    _ => classifier::estimate(&trials[..=at], latest),
                });
            }
        }
        curve.reverse();
        let now = curve.last().copied();
        Some(Self {
            measure: match target {
                Target::Binary | Target::Classes { count: 2 } => "mcc",
                Target::Classes { .. } => "accuracy",
                Target::Value { .. } => "rmse",
            },
            estimate: now.map(|now| now.estimate),
            low: now.map(|now| now.low),
            high: now.map(|now| now.high),
            checks: checks.len(),
            curve,
        })
    }

    /// The estimate and its interval in words.
    pub fn summary(&self) -> Option<String> {
        let QualityAt { estimate, low, high, .. } = *self.curve.last()?;
        let (name, decimals) = match self.measure {
            "rmse" => ("RMSE", (2.0 - estimate.log10().floor()).clamp(0.0, 12.0) as usize),
            "mcc" => ("MCC", 2),
            other => (other, 2),
        };
        Some(format!(
            "{name} about {estimate:.decimals$}, likely {low:.decimals$} to {high:.decimals$}"
        ))
    }
}

/// In the order in which they were handed out. A lone opinion is none, and so is not given away.
fn trials(state: &State) -> Vec<Trial<'_>> {
    let has_two_classes = state.target().class_count() == 2;
    let mut trials = Vec::new();
    for (place, offer) in state.offers.iter().enumerate() {
        let (predicted, check) = match &offer.cause {
            // The strata of two classes say nothing once a third has been added.
            Cause::Check(check) if check.is_of_two_classes() == has_two_classes => {
                (Some(check.predicted), Some(check))
            }
            Cause::Strategy(picked) => (picked.predicted(state.target()), None),
            _ => continue,
        };
        if let Some(predicted) = predicted
            && let Some(truth) = state.rows[offer.row as usize].standing.labelled()
            && state.proposal(offer.row) == Some(place)
        {
            trials.push(Trial { predicted, truth, check });
        }
    }
    trials
}

/// 1 for a positive or the second class, and 0 for any other label.
fn side_of(label: Choice) -> usize {
    usize::from(matches!(label, Choice::Yes | Choice::Class(1)))
}

impl Check {
    fn is_of_two_classes(&self) -> bool {
        self.sizes.len() == 4
    }

    /// How much it says of a later model: the share of that model's labels that its own had.
    fn weight(&self, latest: &Self) -> f64 {
        (self.labels as f64 / latest.labels as f64).min(1.0)
    }
}
