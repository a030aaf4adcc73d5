//! `rarefind inspect`: shows how files are read.

use crate::reading::ReadArguments;
use crate::{Global, output};
use anyhow::Result;
use rarefind_core::{Answer, Labels};
use rarefind_formats::{Column, ColumnKind, Dataset, Overview, read_overview};
use serde_json::json;
use std::path::PathBuf;

/// A table with more columns than this shows only its first and last ones, unless asked.
const SHOWN: usize = 100;
/// The most letters of a heading or an example.
const CELL_LETTERS: usize = 36;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The files, which make one pool
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// List every column of a wide table
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    reading: ReadArguments,
}

pub(crate) fn execute(arguments: Arguments, global: &Global) -> Result<()> {
    let options = arguments.reading.options();
    let Overview { dataset, examples, duplicates } = read_overview(&arguments.files, &options)?;
    let duplicates = duplicates.iter().flatten().count();
    let why_unlabelled = dataset.why_unlabelled.iter().filter(|_| !options.no_label);
    for note in dataset.notes.iter().chain(why_unlabelled) {
        output::note(format_args!("note: {note}"));
    }
    let Dataset { table, labels, columns, file_rows, .. } = &dataset;
    let count = |answer| (0..table.rows as u32).filter(|&row| labels.get(row) == answer).count();
    let [positives, negatives, unlabelled] =
        [Some(Answer::Positive), Some(Answer::Negative), None].map(count);
    let labelled = table.rows - unlabelled;
    let summary = match labels {
        Labels::Binary(_) => format!("{positives} positive, {negatives} negative"),
        Labels::Classes { names, .. } => format!("{labelled} in {} classes", names.len()),
        Labels::Values { .. } => format!("{labelled} with a number"),
    };
    let numbers = table.numbers.as_ref().map_or(0, |numbers| numbers.matrix.columns());
    let vectors: usize = table.vectors.iter().map(|vectors| vectors.columns()).sum();
    if global.json {
        let column = |(column, example): (&Column, &String)| {
            let Column { name, kind, role, learnt, left_out, .. } = column;
            json!({
                "name": name,
                "kind": kind,
                "role": role,
                "learnt": learnt,
                "left_out": left_out,
                "example": example,
            })
        };
        return output::json(&json!({
            "rows": table.rows,
            "target": labels.target().kind(),
            "positives": positives,
            "negatives": negatives,
            "unlabelled": unlabelled,
            "duplicates": duplicates,
            "file_rows": file_rows,
            "numbers": numbers,
            "vector_columns": vectors,
            "columns": columns.iter().zip(&examples).map(column).collect::<Vec<_>>(),
        }));
    }

    let mut rows: Vec<_> = columns.iter().zip(&examples).map(describe).collect();
    if rows.len() > SHOWN && !arguments.all {
        let hidden = SHOWN / 2..rows.len() - SHOWN / 2;
        let gap = vec![format!("… {} more (--all)", hidden.len())];
        rows.splice(hidden, [gap]);
    }
    let widths = [
        ("numbers and dates", numbers),
        ("categories", table.categories.len()),
        ("texts", table.texts.len()),
        ("vector columns", vectors),
    ];
    let learnt: Vec<_> = widths
        .iter()
        .filter(|it| it.1 > 0)
        .map(|(what, width)| format!("{what}: {width}"))
        .collect();
    let repeated = match duplicates {
        0 => String::new(),
        count => format!("Duplicates of other records: {count}\n"),
    };
    output::print(format_args!(
        "{} records: {summary}, {unlabelled} unlabelled\n\
         {repeated}Learnt from: {}\n\n{}",
        table.rows,
        if learnt.is_empty() { "nothing".to_owned() } else { learnt.join(", ") },
        output::table(&["column", "kind", "role", "learnt from", "example"], rows, usize::MAX)
    ))
}

fn describe((column, example): (&Column, &String)) -> Vec<String> {
    let learnt = match column.left_out {
        _ if column.learnt => "yes".to_owned(),
        Some(reason) => format!("no: {reason}"),
        None if column.kind == ColumnKind::Label => String::new(),
        None => "no".to_owned(),
    };
    let role = column.role.map(|role| role.to_string()).unwrap_or_default();
    let short = |cell| output::cut(cell, CELL_LETTERS);
    vec![short(&column.name), column.kind.to_string(), role, learnt, short(example)]
}
