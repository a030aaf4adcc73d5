//! How many positives are still to be found. It needs no model.

use crate::evidence::Evidence;
use crate::state::State;
use crate::status::proven_rule;
use anyhow::Result;
use rarefind_core::Estimate;
use serde::Serialize;

/// Up to one in so many of the unseen records may be in cohorts that are too new to have an
/// estimate. They then only widen the interval.
const UNJUDGED: usize = 10;

/// The positives among the records with no label.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Left {
    /// A guess from the shape of the found curve. There is none while it is too early.
    pub estimate: Option<usize>,
    /// The lower end of an interval around it, which held the truth about nine times in ten.
    pub low: Option<usize>,
    /// Its upper end.
    pub high: Option<usize>,
    /// The bound of the project's rule if it gives one, or else that of `hypergeometric`.
    pub at_most: usize,
    /// About how many more records must be read before the project's rule is met.
    pub to_read: Option<usize>,
}

impl Left {
    pub(crate) fn is_absent(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn new(state: &State, evidence: &Evidence) -> Result<Self> {
        let unseen: usize = evidence.unfinished().map(|draws| draws.unseen).sum();
        if !state.is_search() {
            return Ok(Self::default());
        }
        let proven = state.stopping(&proven_rule(&state.settings.stop))?;
        let calibrated = state.stopping(&toml::toml! { use = "calibrated" })?;
        let own = state.steering_rule();

        let mut total = Estimate::default();
        let (mut at_most, mut to_read, mut unjudged) = (0, 0, 0);
        for draws in evidence.unfinished() {
            let bound = own.iter().chain([&proven]).find_map(|rule| rule.at_most(&draws));
            let bound = bound.unwrap_or(draws.unseen);
            let estimate = own.iter().chain([&calibrated]).find_map(|rule| rule.estimate(&draws));
            if estimate.is_none() && bound > 0 {
                unjudged += draws.unseen;
            }
            let Estimate { median, low, high } =
                estimate.unwrap_or(Estimate { median: 0, low: 0, high: bound });
            at_most += bound;
            total.median += median.min(bound);
            total.low += low.min(bound);
            total.high += high.min(bound);
            to_read += own.as_ref().map_or(0, |rule| rule.to_read(&draws, median.min(bound)));
        }
        if unjudged * UNJUDGED > unseen {
            return Ok(Self { at_most, ..Self::default() });
        }
        Ok(Self {
            estimate: Some(total.median),
            low: Some(total.low),
            high: Some(total.high),
            at_most,
            to_read: own.is_some().then_some(to_read),
        })
    }
}
