//! One learner for all the strategies of a comparison, which then differ only in what they ask.

use rarefind_core::{KeyError, Situation, strategy};
use toml::{Table, Value};

/// The keys of a strategy that decide its models.
const MODEL_KEYS: [&str; 4] = ["features", "learner", "views", "models"];

/// Replaces the models of an expanded strategy, and their features.
///
/// `learner` is `"auto"`, for the model that `auto` has in this situation, or else a component.
/// Its table may have `features`.
pub fn share_learner(
    table: &mut Table,
    learner: &Value,
    situation: Situation,
) -> Result<(), KeyError> {
    let mut donor = Table::new();
    if learner.as_str() == Some("auto") {
        donor = strategy::builtin("auto")?;
    } else {
        let mut learner = learner.clone();
        donor.extend(learner.as_table_mut().and_then(|own| own.remove_entry("features")));
        donor.insert("learner".to_owned(), learner);
    }
    let mut donor = strategy::expand(donor, situation)?;
    for key in MODEL_KEYS {
        table.remove(key);
        table.extend(donor.remove_entry(key));
    }
    let models = scorers(&mut donor).first().and_then(|first| first.get("models")).cloned();
    for scorer in scorers(table) {
        if scorer.is_str() {
            *scorer = Table::from_iter([("use".to_owned(), scorer.clone())]).into();
        }
        if let Some(scorer) = scorer.as_table_mut() {
            scorer.remove("models");
            scorer.extend(models.clone().map(|models| ("models".to_owned(), models)));
        }
    }
    Ok(())
}

fn scorers(table: &mut Table) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (key, value) in table.iter_mut() {
        if key == "scorer" {
            found.push(value);
        } else if key == "arms" {
            found.extend(value.as_array_mut().into_iter().flatten());
        }
    }
    found
}
