//! What a strategy inherits, and what overrides it.

use super::{Goal, Situation};
use crate::{DataKind, KeyError, Part, TargetKind, registry, unknown};
use serde::Deserialize;
use toml::{Table, Value};

/// The keys whose value may be a bare name, short for `{ use = "NAME" }`.
const COMPONENT_KEYS: [&str; 5] = ["features", "learner", "scorer", "policy", "reward"];

/// The most parts in a dotted key. Tables are copied and dropped by recursion.
const DEEPEST_KEY: usize = 16;

/// One entry of `cases`: the strategy to start from, if the goal, the data and the target match.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    goal: Option<Goal>,
    data: Option<Vec<DataKind>>,
    target: Option<TargetKind>,
    /// Whether the data has several parts.
    mixed: Option<bool>,
    base: String,
}

/// The unexpanded table of a built-in strategy.
pub fn builtin(name: &str) -> Result<Table, KeyError> {
    let all = registry::strategies();
    let Some((_, text)) = all.iter().find(|(known, _)| *known == name) else {
        return Err(KeyError::new(unknown("strategy", name, all.iter().map(|(known, _)| *known))));
    };
    text.parse().map_err(KeyError::new)
}

/// Lays a strategy over the built-in one that its `base`, or the first of its `cases` that
/// matches, names.
pub fn expand(mut table: Table, situation: Situation) -> Result<Table, KeyError> {
    let base = match (table.remove("base"), table.remove("cases")) {
        (None, None) => None,
        (Some(Value::String(name)), None) => {
            Some(builtin(&name).map_err(|fault| fault.under("base"))?)
        }
        (None, Some(cases)) => {
            Some(first_match(cases, situation).map_err(|fault| fault.under("cases"))?)
        }
        _ => return Err(KeyError::new("must name one strategy, without `cases`").under("base")),
    };
    let mut expanded = base.map_or(Ok(Table::new()), |base| expand(base, situation))?;
    if let Some(name) = table.remove("each-part") {
        add_parts(&mut expanded, &name, situation).map_err(|fault| fault.under("each-part"))?;
    }
    // An inherited `scorer` gives way to new `arms`, and the other way round.
    if table.contains_key("scorer") || table.contains_key("arms") {
        expanded.remove(if table.contains_key("arms") { "scorer" } else { "arms" });
    }
    for (key, value) in table {
        let value = if COMPONENT_KEYS.contains(&key.as_str()) { long_form(value) } else { value };
        overlay(expanded.entry(key).or_insert(Table::new().into()), value);
    }
    Ok(expanded)
}

/// Gives each part of the data the features and the learner that the built-in strategy `name` has
/// for that part alone, and makes those models the members of the main one.
fn add_parts(table: &mut Table, name: &Value, situation: Situation) -> Result<(), KeyError> {
    let name = name.as_str().ok_or_else(|| KeyError::new("must name one strategy"))?;
    let mut parts: Vec<_> = situation.data.parts().map(|(part, kind)| (Some(part), kind)).collect();
    if parts.is_empty() {
        parts.push((None, situation.data));
    }
    let mut members = Vec::new();
    for (part, data) in parts {
        let alone = expand(builtin(name)?, Situation { data, ..situation })?;
        if alone.contains_key("views") || alone.contains_key("models") {
            return Err(KeyError::new(format!("`{name}` has several views or models")));
        }
        let own = part.map_or("all", Part::word);
        for (section, key) in [("views", "features"), ("models", "learner")] {
            let component = alone.get(key).cloned().unwrap_or(Table::new().into());
            set(table, &format!("{section}.{own}"), component)?;
        }
        if part.is_some() {
            set(table, &format!("views.{own}.part"), own.into())?;
        }
        set(table, &format!("models.{own}.view"), own.into())?;
        members.push(own);
    }
    set(table, "learner.members", members.into())
}

fn first_match(cases: Value, situation: Situation) -> Result<Table, KeyError> {
    let cases: Vec<Case> = cases.try_into().map_err(KeyError::new)?;
    let found = cases.iter().find(|case| {
        case.goal.is_none_or(|goal| goal == situation.goal)
            && case.target.is_none_or(|target| target == situation.target)
            && case.data.as_ref().is_none_or(|kinds| kinds.contains(&situation.data.as_one()))
            && case.mixed.is_none_or(|mixed| mixed == matches!(situation.data, DataKind::Mixed(_)))
    });
    builtin(
        &found.ok_or_else(|| KeyError::new("none is for this goal, target and kind of data"))?.base,
    )
}

pub(super) fn long_form(value: Value) -> Value {
    match value {
        Value::String(_) => Table::from_iter([("use".to_owned(), value)]).into(),
        _ => value,
    }
}

/// Tables merge key by key, except that naming another component drops the old one's parameters.
fn overlay(old: &mut Value, new: Value) {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) => {
            if old.get("use").zip(new.get("use")).is_some_and(|(old, new)| old != new) {
                old.retain(|key, _| ["view", "models", "part"].contains(&key));
            }
            for (key, value) in new {
                overlay(old.entry(key).or_insert(Table::new().into()), value);
            }
        }
        (old, new) => *old = new,
    }
}

/// Splits `KEY=VALUE`. A value that is not TOML is taken as text, so words need no quotes.
pub fn parse_setting(setting: &str) -> Result<(String, Value), String> {
    let (key, value) = setting
        .split_once('=')
        .ok_or_else(|| format!("`{setting}` is not of the form KEY=VALUE"))?;
    let value = value.trim();
    Ok((key.trim().to_owned(), value.parse().unwrap_or_else(|_| value.into())))
}

/// Sets the value at a dotted key, such as `features.scale` or `arms.1.alpha`.
pub fn set(table: &mut Table, key: &str, value: Value) -> Result<(), KeyError> {
    if key.split('.').count() > DEEPEST_KEY {
        return Err(KeyError::new(format!("a key has at most {DEEPEST_KEY} parts")));
    }
    let mut parts = key.split('.');
    let first = parts.next().unwrap_or_default();
    let mut place = table.entry(first).or_insert(Table::new().into());
    let mut last = first;
    for part in parts {
        *place = long_form(place.clone());
        let inner = match place {
            Value::Table(table) => Some(table.entry(part).or_insert(Table::new().into())),
            Value::Array(items) => part.parse().ok().and_then(|at: usize| items.get_mut(at)),
            _ => None,
        };
        place =
            inner.ok_or_else(|| KeyError::new(format!("`{last}` has no `{part}`")).under(key))?;
        last = part;
    }
    let names_component = COMPONENT_KEYS.contains(&last) || place.get("use").is_some();
    overlay(place, if names_component { long_form(value) } else { value });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_a_limit_of_depth() {
        let set = |parts| set(&mut Table::new(), &vec!["a"; parts].join("."), 1.into());
        assert!(set(DEEPEST_KEY).is_ok());
        assert!(set(100_000).is_err());
    }
}
