//! The page of every command, strategy and component.

use super::{Item, Parameter, Program, Section};
use anyhow::Result;
use std::fmt::Write;

const INTRODUCTION: &str = "# Reference

Every command as `rarefind help COMMAND` shows it, and every built-in strategy and component as
`rarefind list NAME` does. [Experiments](experiments.md) says how to combine them.
`cargo xtask docs` writes this page from their declarations, so edit those.
";
/// The heading of the options that would otherwise be repeated under each command.
const SHARED_OPTIONS: &str = "Options of every command:";

pub(super) fn page(program: &Program, sections: &[Section]) -> Result<String> {
    let mut contents = String::new();
    let mut body = String::new();
    let mut begin = |body: &mut String, section: &str, names: &[&str]| {
        let title = section[..1].to_uppercase() + &section[1..];
        writeln!(contents, "- [{title}](#{section}): `{}`", names.join("`, `"))?;
        writeln!(body, "\n## {title}")
    };

    let overview = program.says(&["help"])?;
    let commands = commands(&overview);
    begin(&mut body, "commands", &commands)?;
    writeln!(body, "\n```text\n{}\n```", overview.trim())?;
    for command in commands {
        let help = program.says(&[command, "-h"])?;
        let own: Vec<&str> =
            help.trim().split("\n\n").filter(|part| !part.starts_with(SHARED_OPTIONS)).collect();
        writeln!(body, "\n### `rarefind {command}`\n\n```text\n{}\n```", own.join("\n\n"))?;
    }
    for Section { name, items } in sections {
        begin(&mut body, name, &items.iter().map(|item| &*item.name).collect::<Vec<_>>())?;
        items.iter().try_for_each(|item| describe(item, &mut body))?;
    }
    Ok(format!("{INTRODUCTION}\n{contents}{body}"))
}

/// The names under `Commands:` in the help. A description that goes on is indented further.
fn commands(help: &str) -> Vec<&str> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).collect()
}

fn describe(item: &Item, page: &mut String) -> std::fmt::Result {
    writeln!(page, "\n### `{}`\n\n{}", item.name, item.description.trim())?;
    if !item.targets.is_empty() {
        writeln!(page, "\nTargets: `{}`.", item.targets.join("`, `"))?;
    }
    if let Some(text) = &item.toml {
        let repeats_description = |line: &&str| {
            line.starts_with("description") && line.ends_with('"') && !line.ends_with("\"\"\"")
        };
        let lines: Vec<&str> = text.lines().filter(|line| !repeats_description(line)).collect();
        writeln!(page, "\n```toml\n{}\n```", lines.join("\n").trim())?;
    }
    if !item.parameters.is_empty() {
        writeln!(page, "\n| Parameter | Default | Accepts | Meaning |\n| --- | --- | --- | --- |")?;
    }
    for Parameter { name, description, accepts, default, .. } in &item.parameters {
        let default = default.as_ref().map_or("none".to_owned(), |value| format!("`{value}`"));
        let meaning = description.replace('|', "\\|");
        writeln!(page, "| `{name}` | {default} | {accepts} | {meaning} |")?;
    }
    Ok(())
}
