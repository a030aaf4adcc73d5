//! Strategies: named bundles of features, learners, scorers, a policy and a reward.
//!
//! The text of a strategy goes through [`expand`], which fills in what it inherits; then through
//! [`set`], for each override; then through [`Strategy::parse`], which checks it.

mod expand;
mod parse;
mod targets;

pub use expand::{builtin, expand, parse_setting, set};

use crate::classes::OneAgainstRest;
use crate::{
    DataKind, KeyError, Learner, Meaning, Member, Part, Pool, Seed, Spec, Target, TargetKind,
};
use anyhow::{Context, Result};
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
    /// The only part of the table that it reads, if not all of it.
    pub part: Option<Part>,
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
    /// The models that its learner [combines](Learner::combine). They have none of their own.
    pub members: Vec<ModelSpec>,
}

impl ModelSpec {
    /// A fresh learner, which holds any members with their views of `pool`.
    pub fn build(&self, pool: &Pool, target: Target) -> Result<Box<dyn Learner>> {
        if self.members.is_empty() {
            return self.learner.learner_of(target);
        }
        self.learner.check_target(target.kind())?;
        let is_declared = self.learner.component.targets.contains(&target.kind());
        let mut members = Vec::new();
        for member in &self.members {
            let learner = member.build(pool, if is_declared { target } else { Target::Binary })?;
            members.push(Member { learner, view: pool.views()[member.view].clone() });
        }
        let mut learner = self.learner.learner()?;
        learner
            .combine(members)
            .with_context(|| format!("the learner `{}`", self.learner.name()))?;
        Ok(if is_declared { learner } else { Box::new(OneAgainstRest(learner)) })
    }

    /// What a column of its model's [contributions](crate::Model::contributions) stands for.
    pub(crate) fn meaning(&self, pool: &Pool, mut column: usize) -> Option<Meaning> {
        let alone = std::slice::from_ref(self);
        for model in if self.members.is_empty() { alone } else { &self.members } {
            let view = &pool.views()[model.view];
            match column.checked_sub(view.matrix.columns()) {
                Some(beyond) => column = beyond,
                None => return (view.meaning)(column),
            }
        }
        None
    }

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
        fn with<'a>(spec: &Spec, keys: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
            let mut table = spec.to_table();
            table.extend(keys.into_iter().map(|(key, value)| (key.to_owned(), value)));
            table.into()
        }
        let views = self.views.iter().map(|view| {
            let part = view.part.map(|part| ("part", part.word().into()));
            (view.name.clone(), with(&view.features, part))
        });
        let members = self.models.iter().flat_map(|model| &model.members);
        let models = self.models.iter().chain(members).map(|model| {
            let mut keys = vec![("view", self.views[model.view].name.as_str().into())];
            if !model.members.is_empty() {
                let names: Vec<&str> = model.members.iter().map(|member| &*member.name).collect();
                keys.push(("members", names.into()));
            }
            (model.name.clone(), with(&model.learner, keys))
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
