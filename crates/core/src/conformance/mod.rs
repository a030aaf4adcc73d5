//! One check that every component should pass.
//!
//! Learners, scorers, policies and rewards are run in small searches, among stand-ins for the other
//! parts: on dense, sparse and packed rows; from no labels, one class and both; with batches, skips
//! and withdrawals; and until the pool runs out; for each target that they declare. Each search must give finite values, keep the
//! promises of its trait, and come out the same again, on more threads, and after an undo.

mod audit;
mod features;
mod search;
mod stand_ins;
mod stopper;

use crate::{Kind, Spec, plugin};
use anyhow::{Context, Result};

/// Checks a component in one line of a test.
///
/// `component` is a name, or a table with parameters as a config would have it.
///
/// ```
/// use rarefind_core::{Kind, Outcome, Reward, component, conformance};
///
/// component! {
///     /// Pays for a positive.
///     Reward "found" => struct Found {
///         /// What a negative earns.
///         otherwise: f64 = 0.0;
///     }
/// }
///
/// impl Reward for Found {
///     fn reward(&self, outcome: &Outcome) -> f64 {
///         if outcome.positive { 1.0 } else { self.otherwise }
///     }
/// }
///
/// conformance::check(Kind::Reward, "found");
/// conformance::check(Kind::Reward, r#"{ use = "found", otherwise = 0.1 }"#);
/// ```
///
/// # Panics
/// With the broken rule and the circumstances, if the component does not conform.
#[track_caller]
pub fn check(kind: Kind, component: &str) {
    let value = component.parse().unwrap_or_else(|_| component.into());
    let spec = Spec::parse(kind, &value).map_err(anyhow::Error::from);
    if let Err(fault) = spec.and_then(|spec| examine(&spec)) {
        panic!("{fault:#}");
    }
}

/// [`check`], with the first fault as an error.
pub fn examine(spec: &Spec) -> Result<()> {
    let kind = spec.component.kind;
    plugin::catch(|| match kind {
        Kind::Features => features::examine(spec),
        Kind::Stopper => stopper::examine(spec),
        Kind::Learner | Kind::Scorer | Kind::Policy | Kind::Reward => search::examine(spec),
    })
    .with_context(|| format!("the {} `{}` does not conform", kind.word(), spec.name()))
}
