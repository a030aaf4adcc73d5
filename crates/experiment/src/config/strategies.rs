//! From a strategy as a config has it to those that run on one data set.

use super::sweep::{Variant, variants};
use super::{any_passes, share_learner};
use crate::simulate::check;
use crate::{Contender, Protocol};
use rarefind_core::{
    DataKind, KeyError, Kind, Situation, Strategy, TargetKind, registry, strategy, unknown,
};
use toml::{Table, Value};

/// A strategy before the kind of data is known.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub name: String,
    pub table: Table,
    /// The keys that lead to it in the config.
    pub path: Vec<String>,
    /// The overrides from the command line, which come last.
    pub settings: Vec<(String, Value)>,
    /// The learner that all the strategies of its data set are given.
    pub learner: Option<Value>,
}

impl Written {
    /// The strategy for one data set, or one for each point of its sweeps.
    pub fn resolve(
        &self,
        situation: Situation,
        protocol: &Protocol,
        features: &Table,
    ) -> Result<Vec<Contender>, KeyError> {
        let contenders = self.expand(situation, features);
        let contender = |Variant { table, swept }| {
            let strategy = Strategy::parse(&table)?;
            check(&strategy, protocol, situation.target)
                .map_err(|error| KeyError::new(format!("{error:#}")))?;
            Ok(Contender::swept(&self.name, swept, strategy))
        };
        let contenders = contenders.and_then(|all| all.into_iter().map(contender).collect());
        contenders.map_err(|fault| self.path.iter().rev().fold(fault, KeyError::under))
    }

    /// Refuses, before any data is read, a strategy that could run on no kind of data with any of
    /// these targets.
    pub fn check(
        &self,
        targets: &[TargetKind],
        protocol: &Protocol,
        features: &Table,
    ) -> Result<(), KeyError> {
        use DataKind::{Fingerprints, Text, TextAndVectors, Vectors};
        let kinds = [DataKind::Table, Text, TextAndVectors, Fingerprints, Vectors];
        let situations = targets
            .iter()
            .flat_map(|&target| kinds.map(|data| Situation { goal: protocol.goal, data, target }));
        any_passes(situations.map(|situation| self.resolve(situation, protocol, features)))
    }

    fn expand(&self, situation: Situation, features: &Table) -> Result<Vec<Variant>, KeyError> {
        let mut table = self.table.clone();
        let names_scorer = |scorer: &Value| scorer.is_str() || scorer.get("use").is_some();
        let complete = ["base", "cases", "arms"].iter().any(|&key| table.contains_key(key))
            || table.get("scorer").is_some_and(names_scorer);
        match strategy::builtin(&self.name) {
            Ok(_) if !complete => drop(table.insert("base".to_owned(), self.name.as_str().into())),
            Err(fault) if table.is_empty() => return Err(fault),
            _ => {}
        }
        let mut table = strategy::expand(table, situation)?;
        if let Some(learner) = &self.learner {
            share_learner(&mut table, learner, situation)?;
        }
        override_features(&mut table, features)?;
        for (key, value) in &self.settings {
            strategy::set(&mut table, key, value.clone())?;
        }
        variants(table)
    }
}

/// Applies those of a data set's `features` that the strategy's own component declares.
fn override_features(table: &mut Table, features: &Table) -> Result<(), KeyError> {
    if features.is_empty() || table.contains_key("views") {
        return Ok(());
    }
    let named = features.get("use").or(table.get("features").and_then(|own| own.get("use")));
    let name = named.and_then(Value::as_str).unwrap_or("columns");
    let component =
        registry::find(Kind::Features, name).map_err(|fault| fault.under("features"))?;
    let mut declared = features.clone();
    declared.retain(|key, _| component.parameters.iter().any(|param| param.name == key));
    declared.insert("use".to_owned(), name.into());
    strategy::set(table, "features", declared.into())
}

/// Refuses a data set's `features` if no component could take them, as they would do nothing.
pub(super) fn check_features(features: &Table) -> Result<(), KeyError> {
    let components = registry::components(Kind::Features);
    let params = || components.iter().flat_map(|component| &component.parameters);
    for (key, value) in features {
        let fault = |message: String| KeyError::new(message).under(key);
        if key == "use" {
            rarefind_core::Spec::parse(Kind::Features, value).map_err(|fault| fault.under(key))?;
            continue;
        }
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let checks =
                params().filter(|param| param.name == *key).map(|param| param.check(value));
            let known = || fault(unknown("key", key, params().map(|param| param.name.as_str())));
            checks.reduce(Result::or).ok_or_else(known)?.map_err(fault)?;
        }
    }
    Ok(())
}
