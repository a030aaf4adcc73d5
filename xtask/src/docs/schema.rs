//! The JSON Schema of an experiment file, with which editors complete and check it.
//!
//! `outline.toml` has the keys of the file itself, and the registry gives the components.

use super::{Item, Parameter, Range, Section, ValueType};
use anyhow::Result;
use serde_json::{Map, Value, json};

pub(super) fn text(sections: &[Section]) -> Result<String> {
    let mut schema: Value = toml::from_str(include_str!("outline.toml"))?;
    let protocol = schema.as_object_mut().and_then(|schema| schema.shift_remove("protocol"));
    for (key, value) in protocol.iter().filter_map(Value::as_object).flatten() {
        schema["properties"][key] = value.clone();
        schema["definitions"]["dataset"]["properties"][key] =
            json!({ "$ref": format!("#/properties/{key}") });
    }
    for section in sections {
        schema["definitions"][&section.name] = match section.name.as_str() {
            "strategies" => names(&section.items),
            _ => component(section),
        };
    }
    Ok(serde_json::to_string_pretty(&schema)? + "\n")
}

fn names(items: &[Item]) -> Value {
    json!({ "enum": items.iter().map(|item| &item.name).collect::<Vec<_>>() })
}

/// A name, or a table whose parameters are checked if its `use` is built in. Any other name may be
/// a plugin's.
fn component(section: &Section) -> Value {
    let name = json!({ "anyOf": [names(&section.items), { "type": "string" }] });
    let wiring = match section.name.as_str() {
        "features" => json!({ "part": { "enum": ["table", "fingerprints", "vectors", "text"] } }),
        "learners" => json!({
            "view": { "type": "string" },
            "members": { "type": "array", "items": { "type": "string" } },
        }),
        "scorers" => json!({
            "name": { "type": "string" },
            "models": { "type": "array", "items": { "type": "string" } },
        }),
        _ => json!({}),
    };
    // A stopper belongs to the protocol, which all the strategies share.
    let sweeps = section.name != "stoppers";
    let rule = |item: &Item| {
        let mut keys = wiring.clone();
        keys["use"] = json!({ "description": item.description });
        for parameter in &item.parameters {
            keys[&parameter.name] = value(parameter, sweeps);
        }
        json!({
            "if": { "required": ["use"], "properties": { "use": { "const": item.name } } },
            "then": { "properties": keys, "additionalProperties": false },
        })
    };
    let rules: Vec<Value> = section.items.iter().map(rule).collect();
    json!({
        "if": { "type": "string" },
        "then": name,
        "else": { "type": "object", "properties": { "use": name }, "allOf": rules },
    })
}

fn value(parameter: &Parameter, sweeps: bool) -> Value {
    let mut one = match &parameter.value_type {
        ValueType::Number => json!({ "type": "number" }),
        ValueType::Count => json!({ "type": "integer", "minimum": 0 }),
        ValueType::Flag => json!({ "type": "boolean" }),
        ValueType::Text => json!({ "type": "string" }),
        ValueType::Choice(words) => json!({ "enum": words }),
    };
    let Range { min, max, exclusive } = parameter.range;
    let keywords =
        if exclusive { ["exclusiveMinimum", "exclusiveMaximum"] } else { ["minimum", "maximum"] };
    for (keyword, end) in keywords.into_iter().zip([min, max]) {
        end.into_iter().for_each(|end| one[keyword] = end.into());
    }
    let mut schema = Map::from_iter([("description".to_owned(), json!(parameter.description))]);
    schema.extend(parameter.default.clone().map(|default| ("default".to_owned(), default)));
    let sweep = sweeps.then(|| json!({ "type": "array", "items": one, "minItems": 1 }));
    schema.insert("anyOf".to_owned(), [one].into_iter().chain(sweep).collect());
    schema.into()
}
