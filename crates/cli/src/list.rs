//! `rarefind list`.

use crate::{Global, Usage, output};
use anyhow::Result;
use rarefind_core::{Component, Kind, TargetKind, registry, unknown};
use serde_json::{Map, Value, json};

const STRATEGIES: &str = "strategies";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Show one section, such as `scorers`, or all that is known of one name, such as `ucb`
    #[arg(value_name = "SECTION|NAME")]
    only: Option<String>,
}

enum Item {
    Component(&'static Component),
    Strategy { name: &'static str, description: String, toml: &'static str },
}

impl Item {
    fn name(&self) -> &'static str {
        match self {
            Self::Component(component) => &component.name,
            Self::Strategy { name, .. } => name,
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Strategy { name, description, toml } => {
                json!({ "name": name, "description": description, "toml": toml })
            }
            Self::Component(component) => {
                let mut value = json!(component);
                value["targets"] = json!(targets(component));
                for (place, param) in component.parameters.iter().enumerate() {
                    value["parameters"][place]["accepts"] = param.accepts().into();
                }
                value
            }
        }
    }

    /// A summary with the parameters' defaults, or with `whole` everything.
    fn text(&self, whole: bool) -> String {
        let component = match self {
            Self::Strategy { toml, .. } if whole => return toml.trim().to_owned(),
            Self::Strategy { description, .. } => return description.clone(),
            Self::Component(component) => component,
        };
        let summary = component.description.split("\n\n").next().unwrap_or_default();
        let mut text =
            if whole { component.description.clone() } else { summary.replace('\n', " ") };
        if whole {
            let targets = targets(component).into_iter().map(|target| target.to_string());
            text += &format!("\n  targets: {}", targets.collect::<Vec<_>>().join(", "));
        }
        for param in &component.parameters {
            let default =
                param.default.as_ref().map_or(String::new(), |value| format!(" = {value}"));
            text += &format!("\n  {}{default}: {}", param.name, param.accepts());
            if whole {
                text += &format!(". {}", param.description);
            }
        }
        text
    }
}

fn targets(component: &Component) -> Vec<TargetKind> {
    TargetKind::ALL.into_iter().filter(|&target| component.takes(target)).collect()
}

fn sections() -> Result<Vec<(&'static str, Vec<Item>)>> {
    let strategy = |(name, toml): (&'static str, &'static str)| {
        let table: toml::Table = toml.parse()?;
        let description =
            table.get("description").and_then(toml::Value::as_str).unwrap_or_default();
        Ok(Item::Strategy { name, description: description.to_owned(), toml })
    };
    let strategies = registry::strategies().into_iter().map(strategy).collect::<Result<_>>()?;
    let components = Kind::ALL.iter().map(|&kind| {
        (kind.plural(), registry::components(kind).into_iter().map(Item::Component).collect())
    });
    Ok([(STRATEGIES, strategies)].into_iter().chain(components).collect())
}

pub(crate) fn execute(Arguments { only }: Arguments, global: &Global) -> Result<()> {
    let mut sections = sections()?;
    let whole = only.as_ref().is_some_and(|only| sections.iter().all(|(title, _)| title != only));
    if let Some(only) = &only {
        let names =
            sections.iter().flat_map(|(title, items)| items.iter().map(Item::name).chain([*title]));
        let refusal = Usage(unknown("section or name", only, names));
        sections.retain_mut(|(title, items)| {
            items.retain(|item| !whole || item.name() == only);
            title == only || whole && !items.is_empty()
        });
        anyhow::ensure!(!sections.is_empty(), refusal);
    }
    if global.json {
        let sections = sections
            .iter()
            .map(|(title, items)| ((*title).to_owned(), items.iter().map(Item::json).collect()));
        return output::json(&Map::from_iter(sections));
    }
    let table = |(title, items): &(&str, Vec<Item>)| {
        let rows = items.iter().map(|item| vec![format!("  {}", item.name()), item.text(whole)]);
        output::table(&[title, ""], rows, 2)
    };
    output::print(sections.iter().map(table).collect::<Vec<_>>().join("\n\n"))
}
