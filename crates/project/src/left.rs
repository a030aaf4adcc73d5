//! How many positives are still to be found. It needs no model.

use rarefind_core::{Draws, Kind, Spec, first_passing, libm, positives};
use serde::Serialize;

/// With fewer draws or positives than these, a curve has no shape to extend.
const FEWEST_DRAWS: usize = 50;
const FEWEST_POSITIVES: usize = 5;
/// What a doubling of the draws usually finds, as a share of what the one before found, and how
/// many positives that belief is worth.
const USUAL_SHARE: f64 = 0.5;
const USUAL_WEIGHT: f64 = 20.0;

/// The positives among the records with no label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Left {
    /// A rough guess from the shape of the found curve. There is none while it is too early.
    pub estimate: Option<usize>,
    /// The most that the hypergeometric test allows, with 95% confidence.
    pub at_most: usize,
}

impl Left {
    pub(crate) fn new(draws: &Draws) -> Self {
        let at_most = at_most(draws);
        let estimate = estimate(draws).map(|left| (left.round() as usize).min(at_most));
        Self { estimate: estimate.or((at_most == 0).then_some(0)), at_most }
    }
}

/// The least number that is left for which the test rules out one more.
fn at_most(draws: &Draws) -> usize {
    let found = draws.found() as f64;
    let rules_out_more = |left: usize| {
        let recall = found / (found + left as f64 + 0.5);
        let rule = toml::toml! { use = "hypergeometric" recall = recall };
        let rule = Spec::parse(Kind::Stopper, &rule.into()).ok();
        rule.and_then(|rule| rule.stopper().ok()).is_some_and(|rule| rule.stops(draws))
    };
    first_passing(0..draws.unseen, rules_out_more)
}

/// Extends the found curve: each doubling of the draws finds a fixed share of what the last found.
fn estimate(Draws { labels, unseen, .. }: &Draws) -> Option<f64> {
    let drawn = labels.len();
    if drawn < FEWEST_DRAWS || positives(labels) < FEWEST_POSITIVES {
        return None;
    }
    let [before, last] =
        [drawn / 4..drawn / 2, drawn / 2..drawn].map(|stretch| positives(&labels[stretch]) as f64);
    let share = (last + USUAL_SHARE * USUAL_WEIGHT) / (before + USUAL_WEIGHT);
    let doublings = libm::log2(1.0 + *unseen as f64 / drawn as f64);
    let sum = match share < 1.0 {
        true => share * (1.0 - libm::pow(share, doublings)) / (1.0 - share),
        false => doublings,
    };
    Some((last + 0.5) * sum)
}
