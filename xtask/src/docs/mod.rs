//! `cargo xtask docs`: writes the reference and the configs' schema from what the program says of
//! itself.

mod reference;
mod schema;

use crate::workspace::{rarefind, root};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

/// The strategies, or the components of one kind, as `rarefind list` has them.
struct Section {
    name: String,
    items: Vec<Item>,
}

/// A strategy, which has its text, or a component, which has parameters.
#[derive(Deserialize)]
struct Item {
    name: String,
    description: String,
    toml: Option<String>,
    #[serde(default)]
    targets: Vec<String>,
    #[serde(default)]
    parameters: Vec<Parameter>,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    description: String,
    accepts: String,
    default: Option<Value>,
    #[serde(rename = "type")]
    value_type: ValueType,
    range: Range,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ValueType {
    Number,
    Count,
    Flag,
    Text,
    Choice(Vec<String>),
}

#[derive(Deserialize)]
struct Range {
    min: Option<f64>,
    max: Option<f64>,
    exclusive: bool,
}

struct Program(PathBuf);

impl Program {
    fn says(&self, arguments: &[&str]) -> Result<String> {
        // The help is wrapped to the terminal, which must not show in the files.
        let output = Command::new(&self.0).args(arguments).env("COLUMNS", "100").output()?;
        ensure!(output.status.success(), "`rarefind {}` failed", arguments.join(" "));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn sections(&self) -> Result<Vec<Section>> {
        let sections: Map<String, Value> = serde_json::from_str(&self.says(&["list", "--json"])?)?;
        let section = |(name, items)| Ok(Section { name, items: serde_json::from_value(items)? });
        sections.into_iter().map(section).collect()
    }
}

pub fn run(Arguments { check }: Arguments) -> Result<()> {
    let program = Program(rarefind()?);
    let sections = program.sections()?;
    let files = [
        ("docs/reference.md", reference::page(&program, &sections)?),
        ("docs/experiment.schema.json", schema::text(&sections)?),
    ];
    for (file, text) in files {
        let path = root().join(file);
        if check {
            let current = fs::read_to_string(&path).unwrap_or_default();
            let fresh = current.lines().eq(text.lines());
            ensure!(fresh, "{file} is out of date: run `cargo xtask docs`");
        } else {
            fs::write(&path, text).with_context(|| format!("cannot write {file}"))?;
        }
    }
    Ok(())
}
