//! A list in place of a parameter's value makes one strategy for each of its items.

use rarefind_core::KeyError;
use toml::{Table, Value};

/// The most strategies that the sweeps of one may make.
const MOST_VARIANTS: usize = 10_000;

/// A strategy with one value for each swept parameter.
#[derive(Clone)]
pub(super) struct Variant {
    pub table: Table,
    pub swept: Vec<(String, Value)>,
}

struct Axis {
    path: Vec<String>,
    values: Vec<Value>,
}

/// Every combination of the swept values, with the last parameter changing fastest.
pub(super) fn variants(strategy: Table) -> Result<Vec<Variant>, KeyError> {
    let mut axes = Vec::new();
    for (key, value) in &strategy {
        find_axes(value, &mut vec![key.clone()], &mut axes);
    }
    let mut variants = vec![Variant { table: strategy, swept: Vec::new() }];
    for Axis { path, values } in &axes {
        let fault = |message: &str| KeyError { path: path.clone(), message: message.to_owned() };
        if variants.len() * values.len() > MOST_VARIANTS {
            return Err(fault(&format!("the sweeps make over {MOST_VARIANTS} strategies")));
        }
        if values.is_empty() || (1..values.len()).any(|at| values[..at].contains(&values[at])) {
            return Err(fault("a sweep needs some values, and each only once"));
        }
        let ambiguous = axes.iter().filter(|axis| axis.path.last() == path.last()).count() > 1;
        let label = path[if ambiguous { 0 } else { path.len() - 1 }..].join(".");
        let with = |variant: &Variant, value: &Value| {
            let mut variant = variant.clone();
            let inner = path[1..].iter().map(String::as_str);
            *inner.fold(&mut variant.table[&path[0]], step_into) = value.clone();
            variant.swept.push((label.clone(), value.clone()));
            variant
        };
        let each_value = |variant| values.iter().map(move |value| with(variant, value));
        variants = variants.iter().flat_map(each_value).collect();
    }
    Ok(variants)
}

fn step_into<'a>(place: &'a mut Value, key: &str) -> &'a mut Value {
    match key.parse::<usize>() {
        Ok(at) if place.is_array() => &mut place[at],
        _ => &mut place[key],
    }
}

fn find_axes(value: &Value, path: &mut Vec<String>, axes: &mut Vec<Axis>) {
    // A strategy's `arms`, an arm's `models` and a model's `members` are lists in their own right.
    let is_parameter =
        path.len() > 1 && path.last().is_some_and(|key| key != "models" && key != "members");
    let inner: Vec<(String, &Value)> = match value {
        Value::Array(values) if is_parameter => {
            return axes.push(Axis { path: path.clone(), values: values.clone() });
        }
        Value::Array(items) => (0..).map(|at: usize| at.to_string()).zip(items).collect(),
        Value::Table(table) => table.iter().map(|(key, value)| (key.clone(), value)).collect(),
        _ => return,
    };
    for (key, value) in inner {
        path.push(key);
        find_axes(value, path, axes);
        path.pop();
    }
}
