//! A pool in shards on other machines: one side fits the model, and each shard finds its best rows.
//!
//! Together they pick what one [`rarefind_core::Session`] on the whole pool would.

mod fitter;
mod shard;

pub(crate) use fitter::Fitter;
pub(crate) use shard::Shard;

use crate::calls::parse;
use crate::strategy::Recipe;
use anyhow::{Result, ensure};
use rarefind_core::{DataKind, Goal, Situation, Strategy, TargetKind};

fn resolve(recipe: &str) -> Result<Strategy> {
    let situation =
        Situation { goal: Goal::Find, data: DataKind::Table, target: TargetKind::Binary };
    let strategy = parse::<Recipe>(recipe)?.resolve(situation)?;
    let fits = match (&strategy.arms[..], &strategy.models[..], &strategy.views[..]) {
        ([arm], [model], [view]) => {
            let features = view.features.to_table();
            let scale = features.get("scale").and_then(toml::Value::as_str);
            matches!(arm.scorer.name(), "greedy" | "ucb")
                && model.learner.name() == "linear-svm"
                && view.features.name() == "columns"
                && matches!(scale, Some("auto" | "none" | "unit" | "symmetric"))
        }
        _ => false,
    };
    ensure!(
        fits,
        "a pool in shards takes the scorer `greedy` or `ucb`, the learner `linear-svm`, and the \
         features `columns` with the scale `auto`, `none`, `unit` or `symmetric`"
    );
    Ok(strategy)
}
