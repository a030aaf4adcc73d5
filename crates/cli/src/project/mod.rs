//! The commands on projects.

mod choices;
mod duplicates;
mod model;
mod rescue;
mod results;
mod reviewers;
mod screen;
mod serve;
mod setup;
mod show;

use crate::{Global, output};
use anyhow::Result;
use rarefind_project::{DEFAULT_REVIEWER, Project};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a project, to label records for real
    Init(Box<setup::Init>),
    /// Screen in a browser
    Serve(serve::Arguments),
    /// Add records to a project
    Add(setup::Add),
    /// Show or change a project's strategy, stopping rule and other settings
    Set(Box<setup::Set>),
    /// Show the records to look at now, or write them as a spreadsheet
    Next(screen::Next),
    /// Record a decision, a note or tags, or read them from a spreadsheet
    Label(screen::Label),
    /// Take back your last decision
    Undo(screen::Undo),
    /// Give back the records that a reviewer holds
    Release(screen::Release),
    /// Make a reviewer's personal link to the page, or revoke it
    Invite(reviewers::Invite),
    /// List a project's reviewers, with the progress of each
    Reviewers(Target),
    /// Rename a reviewer, or merge two who are one person
    Rename(reviewers::Rename),
    /// Show one record of a project
    Show(show::Show),
    /// List a project's records by their words, decisions or tags
    Search(show::Search),
    /// List the pairs of records that may be duplicates, but were kept apart
    Duplicates(duplicates::Duplicates),
    /// Group two records as one work
    Merge(duplicates::Merge),
    /// Show a record that was wrongly taken for a duplicate, or say that two are different works
    Separate(duplicates::Separate),
    /// Show a project's progress, and whether one may stop
    Status(Target),
    /// Summarise a screening for a paper, with the PRISMA counts
    Methods(Target),
    /// Write every record with its decision, note, tags, score and rank
    Export(results::Export),
    /// Write a project's model to a file, which scores new records by itself
    Model(model::Model),
    /// Score new records with a project's model, or with a saved one
    Predict(model::Predict),
    /// Make a new project of all that is sound in a damaged one
    Rescue(rescue::Arguments),
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The project's file
    project: PathBuf,
}

impl Target {
    fn open(&self) -> Result<Project> {
        Project::open(&self.project)
    }
}

#[derive(clap::Args)]
struct Reviewer {
    /// Who is at work, where several people share a project
    #[arg(long, value_name = "NAME", default_value = DEFAULT_REVIEWER)]
    reviewer: String,
}

pub(crate) fn execute(command: Command, global: &Global) -> Result<()> {
    match command {
        Command::Init(arguments) => setup::init(*arguments, global),
        Command::Serve(arguments) => serve::execute(arguments, global),
        Command::Add(arguments) => setup::add(arguments, global),
        Command::Set(arguments) => setup::set(*arguments, global),
        Command::Next(arguments) => screen::next(arguments, global),
        Command::Label(arguments) => screen::label(arguments, global),
        Command::Undo(arguments) => screen::undo(arguments, global),
        Command::Release(arguments) => screen::release(arguments, global),
        Command::Invite(arguments) => reviewers::invite(arguments, global),
        Command::Reviewers(target) => reviewers::list(target, global),
        Command::Rename(arguments) => reviewers::rename(arguments, global),
        Command::Show(arguments) => show::show(arguments, global),
        Command::Search(arguments) => show::search(arguments, global),
        Command::Rescue(arguments) => rescue::execute(arguments, global),
        Command::Duplicates(arguments) => duplicates::list(arguments, global),
        Command::Merge(arguments) => duplicates::merge(arguments, global),
        Command::Separate(arguments) => duplicates::separate(arguments, global),
        Command::Status(target) => results::status(target, global),
        Command::Methods(target) => results::methods(target, global),
        Command::Export(arguments) => results::export(arguments, global),
        Command::Model(arguments) => model::save(arguments, global),
        Command::Predict(arguments) => model::predict(arguments, global),
    }
}

/// Whoever can open the file can read it all, so a command warns where the page would ask.
fn warn_of_unblinding(project: &mut Project, what_happens: &str) -> Result<()> {
    if let blinded @ 1.. = project.blinded(None)? {
        output::note(format_args!(
            "warning: {what_happens} what was said of records that still lack a second, blind \
             opinion ({blinded})"
        ));
    }
    Ok(())
}

/// Aligns values beside their names, and leaves out the empty ones.
fn listing(lines: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let lines: Vec<_> = lines.into_iter().filter(|(_, value)| !value.is_empty()).collect();
    let width = lines.iter().map(|(name, _)| name.as_ref().chars().count()).max().unwrap_or(0);
    let lines = lines.iter().map(|(name, value)| format!("  {:width$}  {value}", name.as_ref()));
    lines.collect::<Vec<_>>().join("\n")
}
