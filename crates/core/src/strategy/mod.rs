//! Strategies: named bundles of features, learners, scorers, a policy and a reward.
//!
//! The text of a strategy goes through [`expand`], which fills in what it inherits; then through
//! [`set`], for each override; then through [`Strategy::parse`], which checks it.

mod expand;
mod parse;
mod targets;

pub use expand::{builtin, expand, parse_setting, set};

use crate::{DataKind, KeyError, Seed, Spec, TargetKind};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

/// The name of the view that the key `features` sets, and of the model that `learner` sets.
pub const MAIN: &str = "main";

/// What the labels are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// To find the most positives, or the best numbers.
    #[default]
    Find,
    /// To learn the best model.
    Learn,
}

impl std::str::FromStr for Goal {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word {
            "find" => Ok(Self::Find),
            "learn" => Ok(Self::Learn),
            _ => Err(crate::unknown("goal", word, ["find", "learn"])),
        }
    }
}

impl std::fmt::Display for Goal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if *self == Self::Find { "find" } else { "learn" })
    }
}

/// What a strategy with several cases chooses by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Situation {
    /// The goal.
    pub goal: Goal,
    /// The kind of data.
    pub data: DataKind,
    /// The kind of label.
    pub target: TargetKind,
}

/// A checked strategy. It holds only the views and models that its arms use.
#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    /// The ways of seeing the records. Strategies with equal views can share a pool.
    pub views: Vec<ViewSpec>,
    /// The models.
    pub models: Vec<ModelSpec>,
    /// The arms; at least one.
    pub arms: Vec<ArmSpec>,
    /// Chooses among the arms. One arm needs none.
    pub policy: Option<Spec>,
    /// Pays the arms.
    pub reward: Option<Spec>,
}

/// A named view of the records.
#[derive(Clone, Debug, PartialEq)]
pub struct ViewSpec {
    /// Its name.
    pub name: String,
    /// What builds it.
    pub features: Spec,
}

/// A named model.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelSpec {
    /// Its name.
    pub name: String,
    /// What fits it.
    pub learner: Spec,
    /// Its place in [`Strategy::views`].
    pub view: usize,
}

impl ModelSpec {
    /// What its learner is given as [`Training::seed`](crate::Training::seed), in a session with
    /// this seed.
    pub fn seed(&self, session: Seed) -> Seed {
        session.named("model").named(&self.name)
    }
}

/// A scorer with the models that it reads.
#[derive(Clone, Debug, PartialEq)]
pub struct ArmSpec {
    /// Its name in results, unique within the strategy.
    pub name: String,
    /// Its scorer.
    pub scorer: Spec,
    /// Places in [`Strategy::models`]; at least one.
    pub models: Vec<usize>,
}

impl Strategy {
    /// A built-in strategy.
    pub fn named(name: &str, situation: Situation) -> Result<Self, KeyError> {
        Self::parse(&expand(builtin(name)?, situation)?)
    }

    /// A strategy from its TOML text.
    pub fn from_toml(text: &str, situation: Situation) -> Result<Self, KeyError> {
        Self::parse(&expand(text.parse().map_err(KeyError::new)?, situation)?)
    }

    /// The form that [`Strategy::parse`] reads, with every default written out.
    pub fn to_table(&self) -> Table {
        fn with<const N: usize>(spec: &Spec, keys: [(&str, Value); N]) -> Value {
            let mut table = spec.to_table();
            table.extend(keys.map(|(key, value)| (key.to_owned(), value)));
            table.into()
        }
        let views = self.views.iter().map(|view| (view.name.clone(), with(&view.features, [])));
        let models = self.models.iter().map(|model| {
            let view = self.views[model.view].name.as_str();
            (model.name.clone(), with(&model.learner, [("view", view.into())]))
        });
        let arms = self.arms.iter().map(|arm| {
            let models: Vec<&str> = arm.models.iter().map(|&at| &*self.models[at].name).collect();
            with(&arm.scorer, [("name", arm.name.as_str().into()), ("models", models.into())])
        });
        let mut table = Table::new();
        table.insert("views".to_owned(), Table::from_iter(views).into());
        table.insert("models".to_owned(), Table::from_iter(models).into());
        table.insert("arms".to_owned(), Value::Array(arms.collect()));
        for (key, spec) in [("policy", &self.policy), ("reward", &self.reward)] {
            table.extend(spec.iter().map(|spec| (key.to_owned(), with(spec, []))));
        }
        table
    }
}
