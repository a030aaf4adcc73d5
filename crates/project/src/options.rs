//! What a user chooses about a project.

use rarefind_core::Goal;
use serde::{Deserialize, Serialize};

/// Choices for a new project, or changes to one. What is `None` keeps its default or its value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The project's name in the page and in the methods summary. By default, its file's.
    pub title: Option<String>,
    /// What the labels are for. By default to find, or with several classes to learn.
    pub goal: Option<Goal>,
    /// The name of a built-in strategy, or with `strategy_toml` any name. By default `auto`.
    pub strategy: Option<String>,
    /// The text of a strategy file. It is never read from JSON, so a web request cannot set it.
    #[serde(skip)]
    pub strategy_toml: Option<String>,
    /// Overrides of the strategy, such as `learner.c`, and of the stopper, such as `stop.recall`.
    /// They are never read from JSON.
    #[serde(skip)]
    pub set: Vec<(String, toml::Value)>,
    /// The stopper, as `"NAME"` or `{ "use": "NAME", PARAMETER: VALUE }`. By default
    /// `hypergeometric`. A parameter that is not given keeps the value that it last had.
    pub stop: Option<toml::Value>,
    /// The most records to propose, which some strategies plan by. 0 removes the limit.
    pub budget: Option<usize>,
    /// Decides ties and every random choice. By default 0.
    pub seed: Option<u64>,
    /// A few words on what is sought, which count as one positive. Empty for none.
    pub describe: Option<String>,
    /// A sentence-embedding model, by name or folder. Empty for none. It is never read from JSON.
    #[serde(skip)]
    pub embed: Option<String>,
    /// Whether each record goes to two reviewers, blind.
    pub double: Option<bool>,
    /// Whether the records of one work are shown once, from the next file on. By default they are.
    pub group_duplicates: Option<bool>,
    /// The inclusion criteria, as plain text.
    pub criteria: Option<String>,
    /// The words to highlight.
    pub keywords: Option<KeywordChanges>,
    /// The state in which the settings were seen: [`Project::as_of`](crate::Project::as_of). The
    /// changes are refused if one of them would replace a setting that has changed since.
    #[serde(skip)]
    pub based_on: Option<i64>,
}

/// New [`Keywords`]. A list that is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeywordChanges {
    /// Those that speak for a record.
    pub include: Option<Vec<String>>,
    /// Those that speak against it.
    pub exclude: Option<Vec<String>>,
}

/// Words to highlight. The model does not see them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Keywords {
    /// Those that speak for a record.
    pub include: Vec<String>,
    /// Those that speak against it.
    pub exclude: Vec<String>,
}

/// The choices that are in force. Each is described in [`Options`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The project's name.
    pub title: String,
    /// What the labels are for.
    pub goal: Goal,
    /// The strategy's name.
    pub strategy: String,
    /// The strategy as TOML, with every default written out, so that an upgrade cannot change it.
    pub strategy_toml: String,
    /// The stopper: its name under `use`, and every parameter.
    pub stop: toml::Table,
    /// The most records to propose.
    pub budget: Option<usize>,
    /// The seed.
    pub seed: u64,
    /// Words on what is sought, or nothing.
    pub describe: String,
    /// The sentence-embedding model, or nothing.
    pub embed: String,
    /// Whether screening is double.
    pub double: bool,
    /// Whether duplicates are grouped.
    pub group_duplicates: bool,
    /// The inclusion criteria.
    pub criteria: String,
    /// The words to highlight.
    pub keywords: Keywords,
}

impl Settings {
    /// Whether a session under one would pick what it picks under the other.
    pub(crate) fn ranks_like(&self, other: &Self) -> bool {
        (&self.strategy_toml, &self.describe, &self.embed, self.seed, self.budget)
            == (&other.strategy_toml, &other.describe, &other.embed, other.seed, other.budget)
    }
}
