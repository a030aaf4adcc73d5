//! `rarefind serve`: the labelling page.

use crate::{Global, output};
use anyhow::Result;
use rarefind_project::{DEFAULT_REVIEWER, Project};
use rarefind_web::{Config, Server, Token};
use serde_json::json;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};

pub(super) const DEFAULT_PORT: u16 = 7273;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project. If there is none yet, the page starts it from files that you drop
    project: PathBuf,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Your name, as the project's lead; others get theirs with `invite` [default: me]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// Keep the token in PROJECT.token, so that the address is the same next time
    #[arg(long)]
    keep_token: bool,
    /// Listen on another address, such as 0.0.0.0, to share the page. The traffic is not encrypted
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// Answer to a host name too, such as this machine's or a proxy's
    #[arg(long = "host", value_name = "NAME", value_parser = host_name)]
    hosts: Vec<String>,
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let allowed = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    match !text.is_empty() && text.chars().all(allowed) {
        true => Ok(text.to_owned()),
        false => Err("expected a name alone, without http:// or a port"),
    }
}

/// Someone who began without a name, and now gives one, would be asked to second their own opinions.
fn warn_of_a_second_self(path: &Path, name: &str) -> Result<()> {
    let mut project = Project::open(path)?;
    let (name, members) = (project.name_of(name)?, project.members()?);
    let has_decided = |name: &str| members.iter().any(|it| it.name == name && it.decisions > 0);
    if has_decided(DEFAULT_REVIEWER) && !has_decided(&name) {
        output::note(format_args!(
            "note: there are decisions by `{DEFAULT_REVIEWER}`; if they are yours, merge that \
             reviewer into {name}, in the page or with `rarefind rename --merge`"
        ));
    }
    Ok(())
}

pub(crate) fn execute(arguments: Arguments, global: &Global) -> Result<()> {
    let Arguments { project, port, reviewer, keep_token, listen, hosts } = arguments;
    let token = match keep_token {
        true => Token::kept_in(&project.with_added_extension("token"))?,
        false => Token::fresh()?,
    };
    if let Some(name) = reviewer.as_deref().filter(|_| project.exists()) {
        warn_of_a_second_self(&project, name)?;
    }
    let config = Config { address: (listen, port).into(), hosts, token, reviewer };
    let server = Server::bind(&project, config).map_err(|error| {
        match error.downcast_ref::<io::Error>().map(io::Error::kind) {
            Some(ErrorKind::AddrInUse) => anyhow::anyhow!("{error:#}; choose another with --port"),
            _ => error,
        }
    })?;
    if !project.exists() {
        output::note(format_args!(
            "There is no {} yet; the page will start it.",
            project.display()
        ));
    }
    if !listen.is_loopback() {
        output::note(
            "warning: other machines can reach this page, without encryption; \
             keep this address to yourself, and give each reviewer a link with `rarefind invite`",
        );
    }
    output::note("Open this address in a browser. Ctrl-C stops the server, and loses nothing.");
    match global.json {
        true => output::json(&json!({ "url": server.url() }))?,
        false => output::print(server.url())?,
    }
    server.run()
}
