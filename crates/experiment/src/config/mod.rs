//! An experiment as it is written, and its checking.

mod dataset;
mod experiment;
mod shared_learner;
mod source;
mod strategies;
mod sweep;

pub(crate) use dataset::{Entry, find_file};
pub use experiment::Experiment;
pub use shared_learner::share_learner;
pub use source::BadSetting;

use crate::Protocol;
use anyhow::{Context, Result};
use dataset::take;
use rarefind_core::{KeyError, TargetKind, strategy};
use serde::{Deserialize, Serialize};
use source::{Origin, Source, typed};
use std::path::{Path, PathBuf};
use strategies::Written;
use toml::{Table, Value};

/// An experiment before it is checked: a TOML table, and overrides for it.
#[derive(Clone, Debug, Default)]
pub struct Config {
    table: Table,
    origin: Origin,
    /// Where the config is, which is where its plugins and by default its data are.
    folder: PathBuf,
    data_dir: Option<PathBuf>,
}

/// The keys of a config besides those of its protocol.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Outline {
    pub title: String,
    pub description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learner: Option<Value>,
    pub dataset: Vec<Table>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    pub strategy: Table,
}

impl Config {
    /// Reads an experiment file. Its title is by default the file's name.
    pub fn read(path: &Path) -> Result<Self> {
        let (source, mut table) = Source::read(path, &[])?;
        let stem = path.file_stem().unwrap_or_default().display().to_string();
        table.entry("title").or_insert(stem.into());
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let origin = Origin { sources: vec![source], settings: Vec::new() };
        Ok(Self { table, origin, folder: folder.to_owned(), data_dir: None })
    }

    /// A config from what a file would hold. Its paths start at the current folder.
    pub fn from_table(table: Table) -> Self {
        Self { table, ..Self::default() }
    }

    /// Looks for data files in this folder, and not beside the config.
    pub fn set_data_dir(&mut self, folder: PathBuf) {
        self.data_dir = Some(folder);
    }

    /// Overrides the value at a dotted key.
    ///
    /// A key of the protocol holds for every data set, and a key of a strategy, such as
    /// `features.scale`, for every strategy. `dataset.0.…` and `strategy.NAME.…` reach just one.
    pub fn set(&mut self, key: String, value: Value) {
        self.origin.settings.push((key, value));
    }

    /// Gives every strategy this learner on every data set, as [`share_learner`] does.
    pub fn set_learner(&mut self, learner: Value) {
        let datasets = self.table.get_mut("dataset").and_then(Value::as_array_mut);
        for dataset in datasets.into_iter().flatten().filter_map(Value::as_table_mut) {
            dataset.remove("learner");
        }
        self.table.insert("learner".to_owned(), learner);
    }

    /// Adds a built-in strategy by its name, or the one in a `.toml` file.
    pub fn add_strategy(&mut self, name_or_file: &str) -> Result<()> {
        let (mut name, mut table) = (name_or_file.to_owned(), Table::new());
        let path = Path::new(name_or_file);
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            name = path.file_stem().unwrap_or_default().display().to_string();
            let source;
            (source, table) = Source::read(path, &["strategy", &name])?;
            self.origin.sources.push(source);
        }
        self.add_strategy_table(name, table)
    }

    /// Adds a strategy from what its file would hold.
    pub fn add_strategy_table(&mut self, name: String, table: Table) -> Result<()> {
        let strategies = self.table.entry("strategy").or_insert(Table::new().into());
        let strategies = strategies.as_table_mut().context("`strategy` must be a table")?;
        let earlier = strategies.insert(name.clone(), table.into());
        let twice = || BadSetting(KeyError::new(format!("two strategies are named `{name}`")));
        earlier.map_or(Ok(()), |_| Err(twice().into()))
    }

    /// The plugin libraries that it names. They are native code, so the caller loads them, with the
    /// user's consent, before [`Config::check`].
    pub fn plugins(&self) -> Result<Vec<PathBuf>> {
        let listed = self.table.get("plugins").cloned().unwrap_or(Value::Array(Vec::new()));
        let paths: Vec<PathBuf> =
            typed(listed, &[]).map_err(|fault| self.origin.blame(fault.under("plugins")))?;
        Ok(paths.iter().map(|path| self.folder.join(path)).collect())
    }

    /// Checks all that can be checked without reading any data.
    pub fn check(self) -> Result<Experiment> {
        let (outline, entries) = self.parse().map_err(|fault| self.origin.blame(fault))?;
        let Outline { title, description, .. } = outline;
        let data_dir = self.data_dir.unwrap_or(self.folder);
        Ok(Experiment {
            title,
            description,
            entries,
            data_dir,
            table: self.table,
            origin: self.origin,
        })
    }

    fn parse(&self) -> Result<(Outline, Vec<Entry>), KeyError> {
        let mut table = self.overridden()?;
        if table.get("dataset").is_some_and(Value::is_table) {
            return Err(KeyError::new("needs two brackets: [[dataset]]").under("dataset"));
        }
        let protocol = take(&mut table, &Protocol::KEYS);
        let mut outline: Outline = typed(table.into(), &Protocol::KEYS)?;
        let common: Protocol = typed(protocol.clone().into(), &[])?;
        any_passes(TargetKind::ALL.map(|target| common.settle(target, false)))?;
        if outline.dataset.is_empty() {
            return Err(KeyError::new("an experiment needs a [[dataset]]"));
        }
        if outline.strategy.is_empty() {
            outline.strategy.insert("auto".to_owned(), Table::new().into());
        }
        let common = self.strategies(outline.strategy.clone().into(), &[])?;
        let mut entries: Vec<Entry> = Vec::new();
        for (place, mut table) in outline.dataset.iter().cloned().enumerate() {
            let locate = |fault: KeyError| fault.under(place).under("dataset");
            let own = table.remove("strategy");
            let own = own.map(|own| self.strategies(own, &["dataset", &place.to_string()]));
            let mut strategies = own.unwrap_or_else(|| Ok(common.clone()))?;
            let learner = table.remove("learner").or_else(|| outline.learner.clone());
            for strategy in &mut strategies {
                strategy.learner.clone_from(&learner);
            }
            let entry = Entry::parse(table, &protocol, strategies).map_err(locate)?;
            if entries.iter().any(|other| other.name() == entry.name()) {
                let message =
                    format!("two data sets are named `{}`; give each a `name`", entry.name());
                return Err(locate(KeyError::new(message)));
            }
            entry.check_strategies(&entry.usual_protocol().map_err(locate)?)?;
            entries.push(entry);
        }
        let aimed_at = self.origin.settings.iter().filter_map(|(key, _)| aim(key).0);
        for name in aimed_at {
            let known = || entries.iter().flat_map(|entry| &entry.strategies).map(|one| &*one.name);
            if known().all(|other| other != name) {
                let fault = KeyError::new(rarefind_core::unknown("strategy", name, known()));
                return Err(fault.under(name).under("strategy"));
            }
        }
        Ok((outline, entries))
    }

    /// The table with every override but those for strategies, which wait until these are expanded.
    fn overridden(&self) -> Result<Table, KeyError> {
        let mut table = self.table.clone();
        for (key, value) in self.origin.settings.iter().filter(|(key, _)| aim(key).1.is_none()) {
            let first = key.split('.').next().unwrap_or_default();
            let datasets = table.get_mut("dataset").and_then(Value::as_array_mut);
            for dataset in datasets.into_iter().flatten().filter_map(Value::as_table_mut) {
                if Protocol::KEYS.contains(&first) && dataset.contains_key(first) {
                    strategy::set(dataset, key, value.clone())?;
                }
            }
            let datasets = table.get("dataset").and_then(Value::as_array);
            let each_has_it = |all: &Vec<Value>| all.iter().all(|one| one.get(first).is_some());
            if !(Protocol::KEYS.contains(&first) && datasets.is_some_and(each_has_it)) {
                strategy::set(&mut table, key, value.clone())?;
            }
        }
        Ok(table)
    }

    fn strategies(&self, section: Value, around: &[&str]) -> Result<Vec<Written>, KeyError> {
        let written = |name: Option<&str>, value| {
            let path = around.iter().copied().chain(["strategy"]).chain(name).map(str::to_owned);
            let path: Vec<String> = path.collect();
            match value {
                Value::Table(table) => Ok((path, table)),
                _ => Err(KeyError { path, message: "must be a table: [strategy.NAME]".to_owned() }),
            }
        };
        let strategy = |(name, value): (String, Value)| {
            let (path, table) = written(Some(&name), value)?;
            let settings = self.origin.settings.iter().filter_map(|(key, value)| {
                let (only, key) = aim(key);
                only.is_none_or(|only| only == name).then_some((key?.to_owned(), value.clone()))
            });
            Ok(Written { settings: settings.collect(), name, table, path, learner: None })
        };
        written(None, section)?.1.into_iter().map(strategy).collect()
    }
}

/// The one strategy that an override is for, if any, and its key within a strategy, if it has one.
fn aim(key: &str) -> (Option<&str>, Option<&str>) {
    const STRATEGY_KEYS: [&str; 8] =
        ["features", "learner", "scorer", "arms", "policy", "reward", "views", "models"];
    match key.splitn(3, '.').collect::<Vec<_>>()[..] {
        ["strategy", name, rest] => (Some(name), Some(rest)),
        [first, ..] if STRATEGY_KEYS.contains(&first) => (None, Some(key)),
        _ => (None, None),
    }
}

/// The first fault, unless one of the outcomes is none.
fn any_passes<T>(outcomes: impl IntoIterator<Item = Result<T, KeyError>>) -> Result<(), KeyError> {
    let mut first_fault = None;
    for outcome in outcomes {
        let Err(fault) = outcome else { return Ok(()) };
        first_fault.get_or_insert(fault);
    }
    first_fault.map_or(Ok(()), Err)
}
