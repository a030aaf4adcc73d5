//! Checks an expanded strategy.

use super::expand::long_form;
use super::{ArmSpec, MAIN, ModelSpec, Strategy, ViewSpec};
use crate::{KeyError, Kind, Spec, unknown};
use toml::{Table, Value};

const KEYS: [&str; 12] = [
    "description",
    "base",
    "cases",
    "each-part",
    "features",
    "learner",
    "scorer",
    "arms",
    "policy",
    "reward",
    "views",
    "models",
];
const DEFAULT_FEATURES: &str = "columns";
const DEFAULT_LEARNER: &str = "linear-svm";

/// A component as written: its table, and the path to it for errors.
#[derive(Clone)]
struct Written {
    path: Vec<String>,
    value: Value,
}

impl Written {
    fn new(path: &[&str], value: &Value) -> Self {
        let path = path.iter().map(|&key| key.to_owned()).collect();
        Self { path, value: long_form(value.clone()) }
    }

    fn locate(&self, fault: KeyError) -> KeyError {
        self.path.iter().rev().fold(fault, KeyError::under)
    }

    /// Removes a key that wires the component up, rather than being one of its parameters.
    fn take<T: serde::de::DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, KeyError> {
        let taken = self.value.as_table_mut().and_then(|table| table.remove(key));
        let converted = taken.map(Value::try_into).transpose();
        converted.map_err(|fault| self.locate(KeyError::new(fault.message()).under(key)))
    }

    fn spec(&self, kind: Kind) -> Result<Spec, KeyError> {
        Spec::parse(kind, &self.value).map_err(|fault| self.locate(fault))
    }
}

/// The views or the models of a strategy by name, the main one among them.
struct Named {
    what: &'static str,
    entries: Vec<(String, Written)>,
}

impl Named {
    fn read(
        table: &Table,
        what: &'static str,
        main_key: &str,
        default: &str,
    ) -> Result<Self, KeyError> {
        let section = format!("{what}s");
        let mut entries = Vec::new();
        if let Some(listed) = table.get(&section) {
            let fault = || KeyError::new("must be a table of names").under(&section);
            for (name, value) in listed.as_table().ok_or_else(fault)? {
                entries.push((name.clone(), Written::new(&[&section, name], value)));
            }
        }
        if entries.iter().all(|(name, _)| name != MAIN) {
            let main = table.get(main_key).cloned().unwrap_or(Table::new().into());
            entries.push((MAIN.to_owned(), Written::new(&[main_key], &main)));
        } else if table.contains_key(main_key) {
            return Err(
                KeyError::new(format!("is also given as `{section}.{MAIN}`")).under(main_key)
            );
        }
        for table in entries.iter_mut().filter_map(|(_, written)| written.value.as_table_mut()) {
            table.entry("use").or_insert(default.into());
        }
        Ok(Self { what, entries })
    }

    fn get(&self, name: &str, user: &Written) -> Result<Written, KeyError> {
        let found = self.entries.iter().find(|(known, _)| known == name);
        found.map(|(_, written)| written.clone()).ok_or_else(|| {
            let names = self.entries.iter().map(|(known, _)| known.as_str());
            user.locate(KeyError::new(unknown(self.what, name, names)))
        })
    }
}

impl Strategy {
    /// Checks a table that has been through [`expand`](super::expand()).
    pub fn parse(table: &Table) -> Result<Self, KeyError> {
        if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(KeyError::new(unknown("key", key, KEYS)).under(key));
        }
        let views = Named::read(table, "view", "features", DEFAULT_FEATURES)?;
        let models = Named::read(table, "model", "learner", DEFAULT_LEARNER)?;
        let optional = |kind: Kind| {
            let written = table.get(kind.word()).map(|value| Written::new(&[kind.word()], value));
            written.map(|written| written.spec(kind)).transpose()
        };
        let mut strategy = Self {
            views: Vec::new(),
            models: Vec::new(),
            arms: Vec::new(),
            policy: optional(Kind::Policy)?,
            reward: optional(Kind::Reward)?,
        };
        for arm in written_arms(table)? {
            strategy.add_arm(arm, &models, &views)?;
        }
        let main_is_used = [
            ("features", "view", strategy.views.iter().any(|view| view.name == MAIN)),
            ("learner", "model", strategy.models.iter().any(|model| model.name == MAIN)),
        ];
        for (key, what, used) in main_is_used {
            if table.contains_key(key) && !used {
                let mut message =
                    format!("has no effect: this strategy names each {what} under `{what}s`");
                if let Some(view) = strategy.views.last().filter(|view| view.part.is_some()) {
                    message += &format!(", such as `{what}s.{}`", view.name);
                }
                return Err(KeyError::new(message).under(key));
            }
        }
        strategy.check_bandit()?;
        Ok(strategy)
    }

    fn add_arm(&mut self, mut arm: Written, models: &Named, views: &Named) -> Result<(), KeyError> {
        let name: Option<String> = arm.take("name")?;
        let model_names: Vec<String> = arm.take("models")?.unwrap_or(vec![MAIN.to_owned()]);
        if model_names.is_empty() {
            return Err(arm.locate(KeyError::new("must name a model").under("models")));
        }
        let scorer = arm.spec(Kind::Scorer)?;
        let places = model_names
            .iter()
            .map(|name| self.add_model(name, models.get(name, &arm)?, models, views));
        let models = places.collect::<Result<_, _>>()?;
        let mut name = name.unwrap_or_else(|| scorer.name().to_owned());
        while self.arms.iter().any(|other| other.name == name) {
            name = format!("{name}-{}", self.arms.len() + 1);
        }
        self.arms.push(ArmSpec { name, scorer, models });
        Ok(())
    }

    fn add_model(
        &mut self,
        name: &str,
        mut model: Written,
        models: &Named,
        views: &Named,
    ) -> Result<usize, KeyError> {
        if let Some(place) = self.models.iter().position(|known| known.name == name) {
            return Ok(place);
        }
        let mut members = Vec::new();
        for name in model.take::<Vec<String>>("members")?.unwrap_or_default() {
            members.push(self.read_model(&name, models.get(&name, &model)?, MAIN, views)?);
        }
        // A scorer compares rows in its model's view, which needs no features of its own for that.
        let first_view = members.first().map_or(MAIN, |first| &self.views[first.view].name);
        let first_view = first_view.to_owned();
        let spec = self.read_model(name, model, &first_view, views)?;
        self.models.push(ModelSpec { members, ..spec });
        Ok(self.models.len() - 1)
    }

    /// A model without its members. Its view is added to the strategy's.
    fn read_model(
        &mut self,
        name: &str,
        mut model: Written,
        default_view: &str,
        views: &Named,
    ) -> Result<ModelSpec, KeyError> {
        let view_name: String = model.take("view")?.unwrap_or(default_view.to_owned());
        let learner = model.spec(Kind::Learner)?;
        let known = self.views.iter().position(|known| known.name == view_name);
        if known.is_none() {
            let mut written = views.get(&view_name, &model)?;
            let part = written.take("part")?;
            let features = written.spec(Kind::Features)?;
            self.views.push(ViewSpec { name: view_name, features, part });
        }
        let view = known.unwrap_or(self.views.len() - 1);
        Ok(ModelSpec { name: name.to_owned(), learner, view, members: Vec::new() })
    }

    fn check_bandit(&self) -> Result<(), KeyError> {
        let fault = |message: String| Err(KeyError::new(message).under("policy"));
        match &self.policy {
            None if self.arms.len() > 1 => {
                fault("is needed to choose among several arms".to_owned())
            }
            Some(policy) if self.reward.is_none() => match policy.policy() {
                Ok(built) if !built.learns() => Ok(()),
                Ok(_) => fault(format!("`{}` learns from rewards: add a `reward`", policy.name())),
                Err(error) => fault(format!("{error:#}")),
            },
            _ => Ok(()),
        }
    }
}

fn written_arms(table: &Table) -> Result<Vec<Written>, KeyError> {
    match (table.get("scorer"), table.get("arms")) {
        (Some(scorer), None) => Ok(vec![Written::new(&["scorer"], scorer)]),
        (None, Some(Value::Array(arms))) if !arms.is_empty() => {
            let written = |(at, arm): (usize, _)| Written::new(&["arms", &at.to_string()], arm);
            Ok(arms.iter().enumerate().map(written).collect())
        }
        (None, Some(_)) => Err(KeyError::new("must be a list of scorers").under("arms")),
        (Some(_), Some(_)) => Err(KeyError::new("cannot stand beside `arms`").under("scorer")),
        (None, None) => Err(KeyError::new("a strategy needs a `scorer`, `arms` or a `base`")),
    }
}
