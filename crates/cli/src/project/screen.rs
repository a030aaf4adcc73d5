//! `rarefind next`, `label`, `undo` and `release`.

use super::{Reviewer, Target, show};
use crate::reading::ReadArguments;
use crate::{Global, Usage, output};
use anyhow::Result;
use rarefind_project::{Edit, Refused, Saved, limits};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Next {
    #[command(flatten)]
    target: Target,
    /// The number of records
    #[arg(short = 'n', long, value_name = "K", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=limits::BATCH as i64))]
    count: u32,
    /// Write them to a new .xlsx, .csv or .tsv file, to fill in and read with `label --from`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reviewer: Reviewer,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").multiple(true).args(["choice", "note", "tags"]))]
pub(crate) struct Label {
    #[command(flatten)]
    target: Target,
    /// The record, counted from 0
    #[arg(required_unless_present = "from", requires = "what")]
    row: Option<u32>,
    /// The decision, which replaces any earlier one: yes, no, a class, a number or skip
    #[arg(value_name = "VALUE", allow_negative_numbers = true)]
    choice: Option<String>,
    /// Your note on the record; an empty one removes it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// All of your tags on the record
    #[arg(long, value_name = "TAG,…", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Make the decision final under double screening, which settles a conflict
    #[arg(long, requires = "choice")]
    resolve: bool,
    /// A name for this request, so that it counts once however often it is sent
    #[arg(long, value_name = "ID")]
    request: Option<String>,
    /// Read a table with the columns `row` and `label`, and perhaps `note` and `tags`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["row", "what", "resolve", "request"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    reviewer: Reviewer,
    #[command(flatten)]
    reading: ReadArguments,
}

#[derive(clap::Args)]
pub(crate) struct Undo {
    #[command(flatten)]
    target: Target,
    /// The number of decisions
    #[arg(short = 'n', long, value_name = "K", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// A name for this request, so that it counts once however often it is sent
    #[arg(long, value_name = "ID")]
    request: Option<String>,
    #[command(flatten)]
    reviewer: Reviewer,
}

#[derive(clap::Args)]
pub(crate) struct Release {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    reviewer: Reviewer,
}

pub(super) fn next(Next { target, count, out, reviewer }: Next, global: &Global) -> Result<()> {
    let (mut project, reviewer) = (target.open()?, &reviewer.reviewer);
    let records = match &out {
        Some(file) => project.send_batch(reviewer, count as usize, file)?,
        None => project.next(reviewer, count as usize)?,
    };
    if records.is_empty() {
        output::note(format_args!("note: no record is left for {reviewer}; see `rarefind status`"));
    }
    match out {
        _ if global.json => output::json(&records),
        Some(file) => output::wrote(records.len(), &file),
        None => records.iter().map(show::in_full).try_for_each(output::print),
    }
}

pub(super) fn label(arguments: Label, global: &Global) -> Result<()> {
    let Label { target, row, choice, note, tags, resolve, request, from, reviewer, reading } =
        arguments;
    let (mut project, reviewer) = (target.open()?, &reviewer.reviewer);
    let choice = choice.map(|text| project.choice(&text, reading.options().decimal));
    let choice = choice.transpose().map_err(|fault| match fault.is::<Refused>() {
        true => Usage(fault.to_string()).into(),
        false => fault,
    })?;
    let edit = row.map(|row| Edit { row, choice, resolve, note, tags, based_on: None });
    let saved = match from {
        Some(file) => project.label_from(reviewer, &file, &reading.options())?,
        None => project.edit(reviewer, edit.as_slice(), request.as_deref())?,
    };
    if global.json {
        return output::json(&saved);
    }
    output::print(match (saved, row.zip(choice)) {
        (Saved { repeated: true, .. }, _) => "This request was saved before.".to_owned(),
        (Saved { decisions: 0, remarks: 0, .. }, _) if row.is_none() => {
            "Nothing changed. Decisions are read from the column `label`, or that of --label."
                .to_owned()
        }
        (Saved { decisions: 0, remarks: 0, .. }, _) => "Nothing changed.".to_owned(),
        (Saved { decisions: 1, .. }, Some((row, choice))) => {
            format!("Saved: row {row} is {}.", project.word(choice))
        }
        (Saved { decisions, remarks, .. }, _) => {
            format!("Saved. Decisions: {decisions}. Notes and tags: {remarks}.")
        }
    })
}

pub(super) fn undo(Undo { target, count, request, reviewer }: Undo, global: &Global) -> Result<()> {
    let reviewer = &reviewer.reviewer;
    let mut project = target.open()?;
    let undone = project.undo(reviewer, count as usize, request.as_deref())?;
    anyhow::ensure!(!undone.is_empty(), "the reviewer `{reviewer}` has no decision to undo");
    if global.json {
        return output::json(&undone);
    }
    undone.iter().try_for_each(|it| {
        output::print(format_args!("Took back {} on row {}.", project.word(it.choice), it.row))
    })
}

pub(super) fn release(Release { target, reviewer }: Release, global: &Global) -> Result<()> {
    let released = target.open()?.release(&reviewer.reviewer)?;
    match global.json {
        true => output::json(&json!({ "released": released })),
        false => output::print(format_args!("Records given back: {released}.")),
    }
}
