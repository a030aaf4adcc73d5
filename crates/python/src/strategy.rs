//! A strategy as the Python package describes it.

use anyhow::{Context, Result};
use rarefind_core::{Situation, Strategy, strategy};
use serde::Deserialize;

#[derive(Deserialize)]
pub(crate) struct Recipe {
    pub(crate) name: String,
    /// What a strategy file would hold.
    table: toml::Table,
    /// Overrides at dotted keys, as `--set` gives them.
    settings: toml::Table,
    /// The learner that all the strategies of a comparison are given.
    learner: Option<toml::Value>,
}

impl Recipe {
    pub(crate) fn resolve(&self, situation: Situation) -> Result<Strategy> {
        let resolve = || {
            let mut table = strategy::expand(self.table.clone(), situation)?;
            if let Some(learner) = &self.learner {
                rarefind_experiment::share_learner(&mut table, learner, situation)?;
            }
            for (key, value) in &self.settings {
                strategy::set(&mut table, key, value.clone())?;
            }
            Strategy::parse(&table)
        };
        resolve().with_context(|| format!("the strategy `{}`", self.name))
    }
}
