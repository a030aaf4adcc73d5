//! `rarefind rescue`.

use crate::{Global, output};
use anyhow::Result;
use rarefind_project::{LostEntries, Project, Rescued};
use std::path::PathBuf;

/// The most stretches of entries or rows that are spelt out. `--json` has them all.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The damaged project's file
    project: PathBuf,
    /// The project to make
    new_project: PathBuf,
    /// Take lost records and vectors from a backup, or from a project made of the same files
    #[arg(long, value_name = "PROJECT")]
    records_from: Option<PathBuf>,
}

pub(super) fn execute(arguments: Arguments, global: &Global) -> Result<()> {
    let Arguments { project, new_project, records_from } = arguments;
    let rescued = Project::rescue(&project, &new_project, records_from.as_deref())?;
    if global.json {
        return output::json(&rescued);
    }
    let Rescued { rows, decisions, .. } = rescued;
    let name = new_project.display();
    output::print(format_args!("Made {name}. Records: {rows}. Decisions: {decisions}."))?;
    match losses(&rescued) {
        losses if losses.is_empty() => output::print("Nothing was lost."),
        losses => losses.iter().try_for_each(output::print),
    }
}

fn losses(rescued: &Rescued) -> Vec<String> {
    let Rescued { lost_entries, lost_records, lost_vectors, last_at, .. } = rescued;
    let mut lines: Vec<String> = lost_entries.iter().take(LISTED).map(lost_stretch).collect();
    if lost_entries.len() > LISTED {
        lines.push(format!("Lost: {} more stretches of the log.", lost_entries.len() - LISTED));
    }
    if !lost_entries.is_empty() {
        lines.push(
            "Any decision, undo, note or setting in those entries is gone, and what \
             it replaced holds again."
                .to_owned(),
        );
    }
    if lost_entries.iter().any(|lost| lost.before.is_some()) {
        lines.push("The evidence for stopping starts afresh.".to_owned());
    }
    if !rescued.end_is_known {
        lines.push(format!("The last entry found is of {last_at}. Any later work is lost."));
    }
    if !rescued.revoked.is_empty() {
        let names = rescued.revoked.join(", ");
        lines.push(format!("In case a lost entry ended a link, invite again: {names}."));
    }
    if !lost_records.is_empty() {
        lines.push(format!("Lost: the cells of {}, now empty.", spelt_rows(lost_records)));
    }
    if !lost_vectors.is_empty() {
        lines.push(format!("Lost: the vectors of {}, now zero.", spelt_rows(lost_vectors)));
    }
    if !lost_records.is_empty() || !lost_vectors.is_empty() {
        lines.push("Their decisions are kept. --records-from can bring them back.".to_owned());
    }
    if !rescued.had_checksums {
        lines.push("The file has format 1, in which a changed letter does not show.".to_owned());
    }
    lines
}

fn lost_stretch(LostEntries { first, last, after, before, rows }: &LostEntries) -> String {
    let mut line = match first == last {
        true => format!("Lost: entry {first} of the log"),
        false => format!("Lost: entries {first} to {last} of the log"),
    };
    match (after, before) {
        (Some(after), Some(before)) => line += &format!(", written from {after} to {before}"),
        (Some(after), None) => line += &format!(", written from {after} on"),
        (None, _) => {}
    }
    if !rows.is_empty() {
        line += &format!(", apparently on {}", spelt_rows(rows));
    }
    line + "."
}

/// Rows in order, as "rows 3, 7 to 9".
fn spelt_rows(rows: &[u32]) -> String {
    let runs = rows.chunk_by(|&row, &next| row + 1 == next).map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    });
    let mut runs: Vec<String> = runs.collect();
    if runs.len() > LISTED {
        runs.truncate(LISTED);
        runs.push(format!("… ({} in all)", rows.len()));
    }
    format!("{} {}", if rows.len() == 1 { "row" } else { "rows" }, runs.join(", "))
}
