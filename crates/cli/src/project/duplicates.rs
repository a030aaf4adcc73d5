//! `rarefind duplicates`, `merge` and `separate`.

use super::{Reviewer, Target};
use crate::Global;
use crate::output::{self, cut};
use anyhow::Result;
use rarefind_formats::{DoubtfulPair, Role};
use rarefind_project::Record;
use serde_json::json;

/// The most letters of a title, and of one field of a citation.
const TITLE_LETTERS: usize = 200;
const FIELD_LETTERS: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Duplicates {
    #[command(flatten)]
    target: Target,
    /// The most pairs to list [default: all]
    #[arg(short = 'n', long, value_name = "K")]
    count: Option<usize>,
    #[command(flatten)]
    reviewer: Reviewer,
}

#[derive(clap::Args)]
pub(crate) struct Merge {
    #[command(flatten)]
    target: Target,
    /// A record. It is the one shown, unless only the other has a decision or an abstract
    row: u32,
    /// Another record of the same work
    other: u32,
    #[command(flatten)]
    reviewer: Reviewer,
}

#[derive(clap::Args)]
pub(crate) struct Separate {
    #[command(flatten)]
    target: Target,
    /// The hidden record, or one of a doubtful pair
    row: u32,
    /// The other record of a doubtful pair, which is then no longer listed
    other: Option<u32>,
    #[command(flatten)]
    reviewer: Reviewer,
}

pub(super) fn list(
    Duplicates { target, count, reviewer }: Duplicates,
    global: &Global,
) -> Result<()> {
    let mut project = target.open()?;
    let pairs = project.doubtful_pairs()?;
    let mut listed = Vec::new();
    for pair in pairs.iter().take(count.unwrap_or(usize::MAX)) {
        let [a, b] = pair.rows.map(|row| project.record(&reviewer.reviewer, row));
        listed.push((pair, [a?, b?]));
    }
    if global.json {
        let entry = |(DoubtfulPair { rows, differences }, records): &(&DoubtfulPair, _)| json!({ "rows": rows, "differences": differences, "records": records });
        let listed: Vec<_> = listed.iter().map(entry).collect();
        return output::json(&json!({ "total": pairs.len(), "pairs": listed }));
    }
    for (pair, records) in &listed {
        output::print(described(pair, records))?;
    }
    output::note(format_args!("{} of {} doubtful pairs", listed.len(), pairs.len()));
    if !pairs.is_empty() {
        output::note("Settle one with `rarefind merge` or `rarefind separate`, and its two rows.");
    }
    Ok(())
}

fn described(
    DoubtfulPair { rows: [a, b], differences }: &DoubtfulPair,
    records: &[Record; 2],
) -> String {
    let differences: Vec<String> = differences.iter().map(ToString::to_string).collect();
    let verdict = match &differences[..] {
        [] => "may be one work".to_owned(),
        fields => format!("differ in {}", fields.join(", ")),
    };
    let lines = records.iter().flat_map(|record| {
        [
            (record.row.to_string(), cut(&record.title, TITLE_LETTERS)),
            (String::new(), citation(record)),
        ]
    });
    format!("Rows {a} and {b} {verdict}\n{}\n", super::listing(lines))
}

fn citation(record: &Record) -> String {
    use Role::{Authors, Issue, Journal, LastPage, Pages, Volume, Year};
    let field = |role| record.fields.iter().find(|field| field.role == Some(role));
    let fields =
        [Authors, Year, Journal, Volume, Issue, Pages, LastPage].into_iter().filter_map(field);
    let cells = fields.map(|field| cut(&field.value, FIELD_LETTERS)).chain(record.doi.clone());
    cells.collect::<Vec<_>>().join(" | ")
}

pub(super) fn merge(Merge { target, row, other, reviewer }: Merge, global: &Global) -> Result<()> {
    let shown = target.open()?.merge(&reviewer.reviewer, row, other)?;
    if global.json {
        return output::json(&json!({ "row": shown }));
    }
    output::print(format_args!("Rows {row} and {other} are now one record, shown as row {shown}."))
}

pub(super) fn separate(arguments: Separate, global: &Global) -> Result<()> {
    let Separate { target, row, other, reviewer } = arguments;
    let mut project = target.open()?;
    let done = match other {
        Some(other) => {
            project.tell_apart(&reviewer.reviewer, row, other)?;
            format!("Rows {row} and {other} are different works.")
        }
        None => {
            project.separate(&reviewer.reviewer, row)?;
            format!("Row {row} is now a record of its own.")
        }
    };
    if global.json { output::json(&json!({ "row": row })) } else { output::print(done) }
}
