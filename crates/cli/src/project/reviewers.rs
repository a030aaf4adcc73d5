//! `rarefind invite`, `reviewers` and `rename`.

use super::Target;
use super::serve::DEFAULT_PORT;
use crate::{Global, output};
use anyhow::Result;
use rarefind_project::{Member, Progress};
use rarefind_web::Link;
use serde::Serialize;
use serde_json::json;

#[derive(clap::Args)]
pub(crate) struct Invite {
    #[command(flatten)]
    target: Target,
    /// A new reviewer, or a known one, whose earlier link then stops working
    name: String,
    /// Where they reach `rarefind serve`, as in https://lab.example.org
    #[arg(long, value_name = "URL", value_parser = web_address)]
    #[arg(default_value_t = format!("http://127.0.0.1:{DEFAULT_PORT}"))]
    address: String,
    /// End their link and give back the records that they hold. Their decisions stay
    #[arg(long, conflicts_with = "address")]
    revoke: bool,
}

#[derive(clap::Args)]
pub(crate) struct Rename {
    #[command(flatten)]
    target: Target,
    /// The reviewer
    name: String,
    /// Their new name
    to: String,
    /// If that is another reviewer's, make the two one person. This cannot be undone
    #[arg(long)]
    merge: bool,
}

/// Leaves out a query, so that the lead's own address can be pasted without giving its token away.
fn web_address(text: &str) -> Result<String, &'static str> {
    match text.starts_with("http://") || text.starts_with("https://") {
        true => Ok(text.split(['?', '#']).next().unwrap_or_default().to_owned()),
        false => Err("expected an address that starts with http:// or https://"),
    }
}

pub(super) fn invite(arguments: Invite, global: &Global) -> Result<()> {
    let Invite { target, name, address, revoke } = arguments;
    let mut project = target.open()?;
    if revoke {
        project.revoke(&name)?;
        return match global.json {
            true => output::json(&json!({ "revoked": name })),
            false => output::print(format_args!("{name} has no link now.")),
        };
    }
    let link = Link::new(&mut project, &name, &address)?;
    output::note(format_args!(
        "Give this link to {} alone. It is shown only once, and works whenever the project is served.",
        link.name
    ));
    if global.json { output::json(&link) } else { output::print(link.url) }
}

pub(super) fn list(target: Target, global: &Global) -> Result<()> {
    #[derive(Serialize)]
    struct Line {
        #[serde(flatten)]
        member: Member,
        awaiting: usize,
        to_second: usize,
    }

    let mut project = target.open()?;
    let mut lines = Vec::new();
    for member in project.members()? {
        // The counts of yes and no would give lone opinions away.
        let Progress { awaiting, to_second, .. } = project.progress(&member.name)?;
        lines.push(Line { member, awaiting, to_second });
    }
    if global.json {
        return output::json(&lines);
    }
    let headings = ["reviewer", "link", "decisions", "await a second", "to second", "held"];
    let cells = lines.into_iter().map(|Line { member, awaiting, to_second }| {
        let Member { name, invited, decisions, held } = member;
        let counts = [decisions, awaiting, to_second, held].map(|count| count.to_string());
        [name, if invited { "yes" } else { "no" }.to_owned()].into_iter().chain(counts).collect()
    });
    output::print(output::table(&headings, cells, 2))
}

pub(super) fn rename(Rename { target, name, to, merge }: Rename, global: &Global) -> Result<()> {
    let mut project = target.open()?;
    project.rename(&name, &to, merge)?;
    let now = project.name_of(&to)?;
    match global.json {
        true => output::json(&json!({ "name": now })),
        false => output::print(format_args!("{name} is now {now}.")),
    }
}
