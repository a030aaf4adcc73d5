//! `rarefind show` and `search`, and how a record looks in a terminal.

use super::{Reviewer, Target};
use crate::Global;
use crate::output::{self, cut};
use crate::reading::one_of;
use anyhow::Result;
use rarefind_project::{Field, Record, Standing};

/// The most letters of a field, and of a line in a list.
const FIELD_LETTERS: usize = 300;
const LINE_LETTERS: usize = 80;
const STANDINGS: &[&str] = &["open", "yes", "no", "skip", "awaiting", "conflict"];

#[derive(clap::Args)]
pub(crate) struct Show {
    #[command(flatten)]
    target: Target,
    /// The record, counted from 0
    row: u32,
    #[command(flatten)]
    reviewer: Reviewer,
}

#[derive(clap::Args)]
pub(crate) struct Search {
    #[command(flatten)]
    target: Target,
    /// Words or phrases that must all occur in a record, its notes or its tags
    words: Vec<String>,
    /// Only the records that stand so
    #[arg(long, value_parser = one_of::<Standing>(STANDINGS))]
    standing: Option<Standing>,
    /// Only the records with this class or number
    #[arg(long, value_name = "VALUE", conflicts_with = "standing", allow_negative_numbers = true)]
    label: Option<String>,
    /// Only the records with a decision, the latest first
    #[arg(long)]
    decided: bool,
    /// Only the records with this tag
    #[arg(long)]
    tag: Option<String>,
    /// The most records to list [default: 50]
    #[arg(short = 'n', long, value_name = "K")]
    count: Option<usize>,
    #[command(flatten)]
    reviewer: Reviewer,
}

pub(super) fn show(Show { target, row, reviewer }: Show, global: &Global) -> Result<()> {
    let record = target.open()?.record(&reviewer.reviewer, row)?;
    if global.json { output::json(&record) } else { output::print(in_full(&record)) }
}

pub(super) fn search(arguments: Search, global: &Global) -> Result<()> {
    let Search { target, words, standing, label, decided, tag, count: limit, reviewer } = arguments;
    let mut project = target.open()?;
    let label = label.map(|text| project.choice(&text, None)).transpose()?;
    let standing = label.map(Standing::from).or(standing);
    let words = words.iter().map(|phrase| format!("\"{}\"", phrase.replace('"', " "))).collect();
    let search =
        rarefind_project::Search { words, standing, decided, tag, limit, ..Default::default() };
    let found = project.search(&reviewer.reviewer, &search)?;
    if global.json {
        return output::json(&found);
    }
    let line = |record: &Record| {
        let values = record.fields.iter().map(|field| &*field.value);
        let words = match record.title.is_empty() {
            true => values.collect::<Vec<_>>().join(", "),
            false => record.title.clone(),
        };
        vec![record.row.to_string(), project.word(record.standing), cut(&words, LINE_LETTERS)]
    };
    output::note(format_args!("{} of {} records", found.records.len(), found.total));
    let lines = found.records.iter().map(line);
    output::print(output::table(&["row", "decision", "record"], lines, usize::MAX))
}

pub(super) fn in_full(record: &Record) -> String {
    let field = |Field { name, value, unusual, .. }: &Field| {
        let mark = unusual.map(|how| format!(" ({how})")).unwrap_or_default();
        (cut(name, LINE_LETTERS), cut(value, FIELD_LETTERS) + &mark)
    };
    let reasons = |positive: bool| {
        let all = record.proposal.iter().flat_map(|proposal| &proposal.reasons);
        joined(all.filter(|reason| (reason.weight > 0.0) == positive).map(|reason| &reason.name))
    };
    let decisions = record.decisions.iter().map(|it| {
        let choice = it.label.clone().unwrap_or_else(|| it.choice.to_string());
        match it.reviewer.is_empty() {
            true => format!("{choice} (from a file)"),
            false => format!("{choice} ({}, {})", it.reviewer, it.at),
        }
    });
    let is_audit = record.proposal.as_ref().is_some_and(|proposal| proposal.audit);
    let known = [
        ("DOI", joined(&record.doi)),
        ("drawn", joined(is_audit.then_some("at random, as a check"))),
        ("predicted", joined(record.proposal.as_ref().and_then(|it| it.predicted.as_ref()))),
        ("for", reasons(true)),
        ("against", reasons(false)),
        ("duplicate of", joined(record.duplicate_of)),
        ("duplicates", joined(&record.duplicates)),
        ("decisions", joined(decisions)),
        ("note", record.note.clone()),
        ("tags", joined(&record.tags)),
    ];
    let remarks = record.remarks.iter().map(|remark| {
        let parts = [&remark.note].into_iter().chain(&remark.tags).filter(|it| !it.is_empty());
        (format!("from {}", remark.reviewer), joined(parts))
    });
    let known = known.map(|(name, value)| (name.to_owned(), value));
    let lines = super::listing(record.fields.iter().map(field).chain(known).chain(remarks));
    let heading = format!("Row {}  {}", record.row, record.title);
    let parts = [heading.trim_end(), &record.r#abstract, &lines];
    parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}\n")).collect()
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
