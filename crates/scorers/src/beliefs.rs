//! What the first model of an arm believes of rows.

use anyhow::{Context, Result};
use rarefind_core::{Posterior, Step};

/// The probability of each class, row after row.
pub(crate) fn class_probabilities(step: &Step, rows: &[u32]) -> Vec<f32> {
    let mut probabilities = vec![0.0; rows.len() * step.target.class_count()];
    step.model().class_probabilities(rows, &mut probabilities);
    probabilities
}

pub(crate) fn posterior<'a>(step: &Step<'a>) -> Result<&'a dyn Posterior> {
    let posterior = step.model().model.posterior();
    posterior.context("it needs a learner that knows its doubt, such as `gaussian-process`")
}
