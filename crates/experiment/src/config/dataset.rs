//! One `[[dataset]]` of a config.

use super::source::typed;
use super::strategies::{Written, check_features};
use crate::{Contender, Data, Generator, Protocol, Watcher};
use anyhow::{Result, bail};
use rarefind_core::{Goal, KeyError, TargetKind};
use rarefind_formats::{
    ReadOptions, duplicates, read_dataset, read_records, require_something_to_learn,
};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The keys that say where a data set comes from, besides those of [`ReadOptions`].
pub(super) const KEYS: [&str; 8] =
    ["name", "path", "generator", "test", "embed", "describe", "group-duplicates", "optional"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Supply {
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    path: Vec<PathBuf>,
    generator: Option<Generator>,
    test: Option<PathBuf>,
    embed: Option<String>,
    describe: Option<String>,
    group_duplicates: bool,
    #[serde(skip_serializing)]
    optional: bool,
}

/// A data set with its protocol and strategies, checked but not yet read.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    supply: Supply,
    options: ReadOptions,
    /// As it was written: its defaults wait for the target, which may take the data to tell.
    pub protocol: Protocol,
    pub(super) features: Table,
    pub(super) strategies: Vec<Written>,
}

impl Entry {
    /// `table` has no `strategy`; `inherited` is the config's own protocol.
    pub(super) fn parse(
        mut table: Table,
        inherited: &Table,
        strategies: Vec<Written>,
    ) -> Result<Self, KeyError> {
        let features = table.remove("features").unwrap_or(Table::new().into());
        let features: Table = typed(features, &[])
            .and_then(|features| check_features(&features).map(|()| features))
            .map_err(|fault| fault.under("features"))?;
        let mut protocol = inherited.clone();
        protocol.extend(take(&mut table, &Protocol::KEYS));
        let supply = take(&mut table, &KEYS);
        let neighbours =
            [&KEYS[..], &Protocol::KEYS, &["features", "learner", "strategy"]].concat();
        let options: ReadOptions = typed(table.clone().into(), &neighbours)?;
        options.check_labels()?;
        // A misspelt `path` is an unknown key before it is a missing one.
        let supply = Supply::parse(supply)?;
        if let Some(key) = table.keys().next().filter(|_| supply.generator.is_some()) {
            return Err(KeyError::new("is for a file, and not for a generator").under(key));
        }
        let protocol = typed(protocol.into(), &[])?;
        Ok(Self { supply, options, protocol, features, strategies })
    }

    /// The targets that it may turn out to have, the usual one first.
    fn possible_targets(&self) -> &'static [TargetKind] {
        let ReadOptions { target, positive, classes, .. } = &self.options;
        if target.is_some() {
            &[TargetKind::Value]
        } else if positive.is_none() && !classes.is_empty() {
            &[TargetKind::Classes]
        } else if positive.is_none() && self.protocol.goal == Goal::Learn {
            &[TargetKind::Binary, TargetKind::Classes]
        } else {
            &[TargetKind::Binary]
        }
    }

    /// Its protocol with the defaults of the usual target.
    pub(super) fn usual_protocol(&self) -> Result<Protocol, KeyError> {
        self.protocol.settle(self.possible_targets()[0], self.supply.describe.is_some())
    }

    /// Refuses a strategy that could run on no data that it may turn out to have.
    pub(super) fn check_strategies(&self, protocol: &Protocol) -> Result<(), KeyError> {
        let check = |one: &Written| one.check(self.possible_targets(), protocol, &self.features);
        self.strategies.iter().try_for_each(check)
    }

    pub fn name(&self) -> &str {
        &self.supply.name
    }

    /// The files that it reads, as the config names them.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.supply.path.iter().chain(&self.supply.test).chain(&self.options.vectors)
    }

    /// The name of each strategy, and this data set with that strategy alone.
    pub fn by_strategy(&self) -> impl Iterator<Item = (&str, Self)> {
        let alone = |one: &Written| Self { strategies: vec![one.clone()], ..self.clone() };
        self.strategies.iter().map(move |one| (one.name.as_str(), alone(one)))
    }

    /// Reads each file from where `found` says that it is now.
    pub fn relocate(&mut self, found: impl Fn(&Path) -> PathBuf) {
        let Self { supply, options, .. } = self;
        for path in supply.path.iter_mut().chain(&mut supply.test).chain(&mut options.vectors) {
            *path = found(path);
        }
    }

    /// The file for lack of which an optional data set is passed over.
    pub fn lacks(&self, data_dir: &Path) -> Option<&PathBuf> {
        let missing = |path: &&PathBuf| find_file(data_dir, path).is_ok_and(|path| !path.exists());
        self.files().find(missing).filter(|_| self.supply.optional)
    }

    pub fn load(&self, data_dir: &Path, watcher: &dyn Watcher) -> Result<Data> {
        let Supply { generator, describe, embed, .. } = &self.supply;
        let mut data = match generator {
            Some(generator) => generator.generate()?,
            None => self.read(data_dir, watcher)?,
        };
        if let Some(words) = describe {
            data = data.with_description(words)?;
        }
        match embed {
            Some(model) => data.with_embedding(model),
            None => Ok(data),
        }
    }

    fn read(&self, data_dir: &Path, watcher: &dyn Watcher) -> Result<Data> {
        let Supply { path, test, group_duplicates, .. } = &self.supply;
        let find = |path: &PathBuf| find_file(data_dir, path);
        let paths: Vec<PathBuf> = path.iter().chain(test).map(find).collect::<Result<_>>()?;
        let vectors = self.options.vectors.as_ref().map(find).transpose()?;
        let finds_classes = self.protocol.goal == Goal::Learn;
        let options = ReadOptions { vectors, finds_classes, ..self.options.clone() };
        let (dataset, duplicate_of) = if *group_duplicates {
            let records = read_records(&paths, &options)?;
            (records.dataset()?, duplicates(&records))
        } else {
            (read_dataset(&paths, &options)?, Vec::new())
        };
        dataset.notes.iter().for_each(|note| watcher.note(note));
        // Labels of one class are refused later, with the file's name and the counts.
        if !dataset.has_labels() {
            dataset.require_both_classes()?;
        }
        require_something_to_learn(&dataset.table, &dataset.columns)?;
        let test_rows = dataset.file_rows[path.len()..].iter().sum();
        let data = Data::new(dataset.table, dataset.labels)?.with_test_rows(test_rows)?;
        Ok(data.with_groups(&duplicate_of))
    }

    /// Its table in a config, with nothing left to a default, a base or a sweep.
    pub fn resolved<'a>(
        &self,
        protocol: &Protocol,
        contenders: impl Iterator<Item = &'a Contender>,
    ) -> Result<Table> {
        let mut table = Table::try_from(&self.supply)?;
        table.extend(Table::try_from(&self.options)?);
        table.extend(Table::try_from(protocol)?);
        let strategies = contenders.map(|one| (one.name.clone(), one.strategy.to_table().into()));
        table.insert("strategy".to_owned(), Table::from_iter(strategies).into());
        Ok(table)
    }

    /// All that decides its results, but for the contents of its files.
    pub fn definition(&self) -> Result<String> {
        let strategies = self.strategies.iter().map(|one| (&one.name, &one.table, &one.settings));
        let strategies: Vec<_> = strategies.collect();
        let mut table = self.resolved(&self.usual_protocol()?, [].iter())?;
        if let Some(learner) = self.strategies.first().and_then(|one| one.learner.clone()) {
            table.insert("learner".to_owned(), learner);
        }
        Ok(serde_json::to_string(&(table, &self.features, strategies))?)
    }
}

impl Supply {
    fn parse(mut table: Table) -> Result<Self, KeyError> {
        if let Some(one @ Value::String(_)) = table.get_mut("path") {
            *one = vec![one.clone()].into();
        }
        if let Some(name @ Value::String(_)) = table.get_mut("generator") {
            *name = Table::from_iter([("use".to_owned(), name.clone())]).into();
        }
        let generator = table.get("generator").and_then(|generator| generator.get("use")?.as_str());
        let generator = generator.map(str::to_owned);
        let mut supply: Self = typed(table.into(), &[])?;
        let usual_name = match (supply.path.first(), generator) {
            (Some(path), None) => path.file_prefix().unwrap_or_default().display().to_string(),
            (None, Some(_)) if supply.test.is_some() => {
                return Err(KeyError::new("needs a `path` to go with").under("test"));
            }
            (None, Some(generator)) => generator,
            _ => return Err(KeyError::new("a data set needs either a `path` or a `generator`")),
        };
        if supply.name.is_empty() {
            supply.name = usual_name;
        }
        Ok(supply)
    }
}

/// Moves some keys into a table of their own.
pub(super) fn take(table: &mut Table, keys: &[&str]) -> Table {
    keys.iter().filter_map(|&key| table.remove_entry(key)).collect()
}

/// Where a file that a config names is. A bare name may also be in a folder directly inside
/// `data_dir`, as data is often sorted by kind.
pub(crate) fn find_file(data_dir: &Path, path: &Path) -> Result<PathBuf> {
    let direct = data_dir.join(path);
    let bare = path.components().count() == 1;
    if direct.exists() || !bare {
        return Ok(direct);
    }
    let entries = std::fs::read_dir(data_dir).into_iter().flatten().flatten();
    let mut beside: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    beside.sort();
    let found: Vec<_> =
        beside.iter().map(|one| one.join(path)).filter(|one| one.exists()).collect();
    match found.as_slice() {
        [] => Ok(direct),
        [only] => Ok(only.clone()),
        [first, second, ..] => {
            bail!("{} and {} have the same name", first.display(), second.display())
        }
    }
}
