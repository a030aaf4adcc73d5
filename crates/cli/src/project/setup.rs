//! `rarefind init`, `add` and `set`.

use super::choices::Choices;
use super::{Reviewer, Target};
use crate::reading::ReadArguments;
use crate::{Global, Usage, output};
use anyhow::Result;
use rarefind_project::{Added, Options, Project, Settings};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Init {
    /// The project's file, which must not exist yet
    project: PathBuf,
    /// The records. Labels in them count as prior knowledge
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    reading: ReadArguments,
}

#[derive(clap::Args)]
pub(crate) struct Add {
    #[command(flatten)]
    target: Target,
    /// The new records
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Say what would be added, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reading: ReadArguments,
}

#[derive(clap::Args)]
pub(crate) struct Set {
    #[command(flatten)]
    target: Target,
    /// Further classes, for a project of several
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    add_class: Vec<String>,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    reviewer: Reviewer,
}

pub(super) fn init(Init { project, files, choices, reading }: Init, global: &Global) -> Result<()> {
    // `init *.ris` with the project's name forgotten would otherwise only say that a file exists.
    let is_data = |it: &std::ffi::OsStr| {
        ["ris", "nbib", "bib", "xml", "csv", "xlsx", "xls", "ods", "zip"]
            .iter()
            .any(|data| it == *data)
    };
    if project.is_file() && project.extension().is_some_and(is_data) {
        let name = project.display();
        let hint = "the project's name comes first, as in `rarefind init review.rarefind FILE…`";
        return Err(Usage(format!("{name} already exists; {hint}")).into());
    }
    let options = choices.options()?;
    let (_, mut added) = Project::create(&project, &files, &reading.options(), &options)?;
    if added.labelled + added.duplicates == added.rows {
        let remedy = "to screen them yourself, make the project again with --no-label";
        added.notes.push(format!("every record came with a label, so none is left; {remedy}"));
    }
    report(&added, &format!("Made {} with", project.display()), global)
}

pub(super) fn add(Add { target, files, dry_run, reading }: Add, global: &Global) -> Result<()> {
    let mut project = target.open()?;
    if dry_run {
        let preview = project.preview(&files, &reading.options())?;
        return report(&preview.added.unwrap_or_default(), "That would add", global);
    }
    report(&project.add(&files, &reading.options())?, "Added", global)
}

fn report(added: &Added, lead: &str, global: &Global) -> Result<()> {
    let Added { rows, duplicates, labelled, positives, negatives, notes, .. } = added;
    notes.iter().for_each(|note| output::note(format_args!("note: {note}")));
    if global.json {
        return output::json(added);
    }
    let known = match positives + negatives {
        0 => labelled.to_string(),
        _ => format!("{positives} positive, {negatives} negative"),
    };
    output::print(format_args!(
        "{lead} {rows} records. Duplicates: {duplicates}. Known beforehand: {known}."
    ))
}

pub(super) fn set(
    Set { target, add_class, choices, reviewer }: Set,
    global: &Global,
) -> Result<()> {
    let mut project = target.open()?;
    let options = choices.options()?;
    if options.double == Some(false) {
        super::warn_of_unblinding(&mut project, "with lone opinions final, everyone can now see")?;
    }
    let settings = match options == Options::default() {
        true => project.settings()?,
        false => project.configure(&reviewer.reviewer, &options)?,
    };
    if !add_class.is_empty() {
        project.add_classes(&reviewer.reviewer, &add_class)?;
    }
    if global.json {
        output::json(&settings)
    } else {
        output::print(describe(settings, project.is_search()))
    }
}

fn describe(settings: Settings, is_search: bool) -> String {
    let stopper = is_search.then(|| toml::Value::from(settings.stop).to_string());
    let lines = [
        ("title", settings.title),
        ("goal", settings.goal.to_string()),
        ("strategy", settings.strategy),
        ("stopper", stopper.unwrap_or_default()),
        ("budget", settings.budget.map(|budget| budget.to_string()).unwrap_or_default()),
        ("seed", settings.seed.to_string()),
        ("description", settings.describe),
        ("embedding", settings.embed),
        ("screening", if settings.double { "double" } else { "single" }.to_owned()),
        ("duplicates", if settings.group_duplicates { "grouped" } else { "kept" }.to_owned()),
        ("criteria", settings.criteria),
        ("keywords", settings.keywords.include.join(", ")),
        ("against", settings.keywords.exclude.join(", ")),
    ];
    super::listing(lines)
}
