//! `rarefind model` and `predict`.

use super::Target;
use crate::reading::ReadArguments;
use crate::{Global, output};
use anyhow::{Result, ensure};
use rarefind_core::Guess;
use rarefind_formats::{
    Batch, BatchWriter, ExtraColumn, ModelFile, ReadOptions, Records, write_records,
};
use rarefind_project::{Prediction, Project};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// How many letters of a record are shown beside its score.
const TITLE_LETTERS: usize = 70;

#[derive(clap::Args)]
pub(crate) struct Model {
    #[command(flatten)]
    target: Target,
    /// Where to write the model
    file: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct Predict {
    /// A project, or a file from `rarefind model`
    #[arg(value_name = "PROJECT_OR_MODEL")]
    source: PathBuf,
    /// The new records
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write them to this file, with `score` and `predicted`, and from a project with `rank`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadArguments,
}

#[derive(Serialize)]
struct Saved<'a> {
    format: u32,
    bytes: usize,
    columns: Vec<&'a str>,
    kept_rows: usize,
    embed: Option<&'a str>,
}

#[derive(Serialize)]
struct Scored {
    row: usize,
    score: f32,
    predicted: String,
    title: String,
}

pub(super) fn save(Model { target, file }: Model, global: &Global) -> Result<()> {
    let model = target.open()?.model()?;
    let saved = Saved {
        format: ModelFile::FORMAT,
        bytes: model.save(&file)?,
        columns: model.header.template.headings(),
        kept_rows: model.predictor.kept_rows(),
        embed: model.header.embed.as_deref(),
    };
    for note in model.notes() {
        output::note(format_args!("note: {note}"));
    }
    if global.json {
        return output::json(&saved);
    }
    output::print(format_args!("Wrote the model to {}.", file.display()))
}

pub(super) fn predict(arguments: Predict, global: &Global) -> Result<()> {
    if ModelFile::is_at(&arguments.source) {
        return predict_alone(&arguments, global);
    }
    let Predict { source, files, out, reading } = arguments;
    let predictions =
        Project::open(&source)?.predict(&files, &reading.options(), out.as_deref())?;
    let line = |Prediction { row, score, rank, predicted, title }: &Prediction| {
        let title = output::cut(title, TITLE_LETTERS);
        vec![row.to_string(), format!("{score:.4}"), rank.to_string(), predicted.clone(), title]
    };
    match out {
        _ if global.json => output::json(&predictions),
        Some(file) => output::wrote(predictions.len(), &file),
        None => {
            let headings = ["row", "score", "rank", "predicted", "record"];
            output::print(output::table(&headings, predictions.iter().map(line), usize::MAX))
        }
    }
}

fn predict_alone(Predict { source, files, out, reading }: &Predict, global: &Global) -> Result<()> {
    let model = ModelFile::open(source)?;
    let mut printer = Printer { model: &model, is_json: global.json, rows: 0 };
    let is_shown = global.json || out.is_none();
    let mut show = |records: &Records, guesses: &[Guess]| match is_shown {
        true => printer.print(records, guesses),
        false => Ok(()),
    };
    let Some(file) = out else {
        model.header.template.read_in_batches(files, &reading.options(), |batch| {
            let (records, guesses) = score(&model, batch)?;
            show(&records, &guesses)
        })?;
        return printer.finish();
    };
    let whole = file.canonicalize().ok();
    let is_same = |input: &PathBuf| whole.is_some() && input.canonicalize().ok() == whole;
    ensure!(!is_same(source), "{} is the model itself", file.display());
    ensure!(
        !files.iter().any(is_same),
        "{} is a file that the records came from; choose another name",
        file.display()
    );
    let rows = write_scored(&model, files, &reading.options(), file, show)?;
    if global.json { printer.finish() } else { output::wrote(rows, file) }
}

fn score(model: &ModelFile, Batch { records, table }: Batch) -> Result<(Records, Vec<Guess>)> {
    let scores = model.predict(table)?;
    let guesses = (0..records.len()).map(|row| scores.guess(row)).collect();
    Ok((records, guesses))
}

/// Returns the number of records. Only CSV and TSV can be written before all of them are known.
fn write_scored(
    model: &ModelFile,
    files: &[PathBuf],
    options: &ReadOptions,
    out: &Path,
    mut show: impl FnMut(&Records, &[Guess]) -> Result<()> + Send,
) -> Result<usize> {
    let mut rows = 0;
    let mut with_columns = |batch: Batch| {
        let (records, guesses) = score(model, batch)?;
        show(&records, &guesses)?;
        rows += records.len();
        let column = |name: &str, cell: &dyn Fn(&Guess) -> String| ExtraColumn {
            name: name.to_owned(),
            cells: guesses.iter().map(cell).collect(),
        };
        let extra = [
            column("score", &|guess| guess.score.to_string()),
            column("predicted", &|guess| model.header.spell(guess.answer)),
        ];
        anyhow::Ok((records, extra))
    };
    let template = &model.header.template;
    if let Some(mut writer) = BatchWriter::new(out)? {
        template.read_in_batches(files, options, |batch| {
            let (records, extra) = with_columns(batch)?;
            writer.write(&records, &extra)
        })?;
        writer.finish()?;
    } else {
        let (records, extra) = with_columns(template.read(files, options)?)?;
        write_records(out, &records, &extra)?;
    }
    Ok(rows)
}

/// Prints a table, or a JSON list, while its rows still come.
struct Printer<'a> {
    model: &'a ModelFile,
    is_json: bool,
    rows: usize,
}

impl Printer<'_> {
    fn print(&mut self, records: &Records, guesses: &[Guess]) -> Result<()> {
        let first = self.rows;
        self.rows += guesses.len();
        let scored = guesses.iter().enumerate().map(|(place, guess)| Scored {
            row: first + place,
            score: guess.score,
            predicted: self.model.header.spell(guess.answer),
            title: Prediction::title_of(records, place),
        });
        if self.is_json {
            return output::json_items(scored, first == 0);
        }
        let line = |[row, score, predicted, title]: [&str; 4]| {
            format!("{row:<8} {score:<11} {predicted:<11} {title}")
        };
        let mut lines =
            Vec::from_iter((first == 0).then(|| line(["row", "score", "predicted", "record"])));
        for Scored { row, score, predicted, title } in scored {
            let title = output::cut(&title, TITLE_LETTERS);
            lines.push(line([&row.to_string(), &format!("{score:.4}"), &predicted, &title]));
        }
        output::print(lines.join("\n"))
    }

    fn finish(self) -> Result<()> {
        if self.is_json { output::print("]") } else { Ok(()) }
    }
}
