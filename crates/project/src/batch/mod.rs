//! A batch that goes out as a spreadsheet and comes back filled in.

mod basis;
mod matching;
mod merge;

use crate::edit::TAG_SEPARATOR;
use crate::export::column;
use crate::refused::{refused, require};
use crate::state::State;
use crate::{Choice, Edit, Ground, Project, Record, Refused, Saved};
use anyhow::{Context, Result};
use basis::Basis;
use merge::Merge;
use rarefind_core::Strings;
use rarefind_formats::{ReadOptions, Sheet, read_sheet, write_records};
use std::collections::HashMap;
use std::path::Path;

/// The most outdated lines that a refusal names.
const NAMED_LINES: usize = 20;

/// A line of a sheet in which something is filled in.
struct Line {
    /// Its place in the sheet.
    at: usize,
    edit: Edit,
    basis: Option<Basis>,
    /// Its cell `decision`, if the sheet is an export.
    decision: Option<String>,
}

impl Project {
    /// As [`next`](Self::next), and writes the records with `label`, `note` and `tags` to fill in.
    ///
    /// They stay held until they are answered or [released](Self::release). The file must be new,
    /// since an old one may hold labels that were never read.
    pub fn send_batch(&mut self, reviewer: &str, count: usize, file: &Path) -> Result<Vec<Record>> {
        let name = file.display();
        require!(!file.exists(), "{name} exists and may hold labels; remove it or choose another");
        let reviewer = self.meet(reviewer)?;
        let write = |project: &mut Self, rows: &[u32]| {
            let shown = project.show(&reviewer, rows)?;
            let mut extra = vec![
                column("row", &shown, |record| record.row.to_string()),
                column("label", &shown, |_| String::new()),
                column("note", &shown, |record| record.note.clone()),
                column("tags", &shown, |record| record.tags.join("; ")),
            ];
            // It goes first, so that each line ends in the cells to fill in.
            extra.insert(0, project.based_on(&extra)?);
            let records = project.store.select(&project.state.import()?.schema, rows)?;
            write_records(file, &records, &extra).map(|()| shown)
        };
        // A file that cannot be written shows before anything is held for good.
        write(self, &[]).map_err(refused)?;
        std::fs::remove_file(file)?;
        let rows = self.take(&reviewer, count, true)?;
        write(self, &rows)
    }

    /// Records what is filled in in a table with the columns `row` and `label`, and perhaps `note`
    /// and `tags`: all of it or none.
    ///
    /// An empty cell changes nothing, nor does a cell of a batch or an export that was not edited.
    /// An edited one is refused if what it would replace has changed since the file was written.
    pub fn label_from(
        &mut self,
        reviewer: &str,
        file: &Path,
        reading: &ReadOptions,
    ) -> Result<Saved> {
        self.catch_up()?;
        let sheet = read_sheet(file, reading).map_err(refused)?;
        let lines = self.lines_in(file, &sheet, reading).map_err(refused)?;
        let request = merge::request_of(file, &lines);
        self.change(Some(reviewer), request.as_deref(), |change| {
            let merge = Merge::new(change, &lines)?;
            let mut news = Vec::new();
            for line in &lines {
                news.extend(merge.news(change, line)?.into_iter().map(|edit| (line.at, edit)));
            }
            check_agreement(change.state, &sheet, &news)?;
            let mut saved = Saved::default();
            let mut outdated = Vec::new();
            for (at, edit) in &news {
                match change.edit(edit, &mut saved) {
                    Err(error) if is_stale(&error) => {
                        outdated.push(format!("{}: {error}", sheet.place(*at)));
                    }
                    outcome => outcome?,
                }
            }
            if outdated.is_empty() { Ok(saved) } else { Err(refusal(&outdated)) }
        })
    }

    /// Whether a batch or an export has a label that someone typed and the project does not have.
    /// An export's own labels agree with its column `decision`, however old they are.
    pub(crate) fn has_unread_labels(&self, sheet: &Sheet) -> bool {
        let Some((rows, labels)) = sheet.column("row").zip(sheet.column("label")) else {
            return false;
        };
        let decisions = sheet.column("decision");
        let is_unread = |at: usize| {
            let choice = |cells| self.state.choice(filled(cells, at)?, None).ok();
            let typed =
                choice(labels).filter(|&typed| decisions.and_then(choice) != Some(typed))?;
            let row = self.state.shown(rows.get(at).trim().parse::<f64>().ok()? as u32).ok()?;
            Some(self.state.rows[row as usize].standing != typed.into())
        };
        (0..sheet.rows).any(|at| is_unread(at) == Some(true))
    }

    fn lines_in(&self, file: &Path, sheet: &Sheet, reading: &ReadOptions) -> Result<Vec<Line>> {
        let column = |name| {
            let lacks = || format!("{}: it has no column `{name}`", file.display());
            sheet.column(name).with_context(lacks)
        };
        let rows = column("row")?;
        let labels = column(reading.label.as_deref().unwrap_or("label"))?;
        let [notes, tags] = ["note", "tags"].map(|name| {
            let further = (2..).map_while(|part| sheet.column(&format!("{name} (part {part})")));
            sheet.column(name).into_iter().chain(further).collect::<Vec<_>>()
        });
        let bases = sheet.column(basis::HEADING);
        let decisions = sheet.column("decided_at").and(sheet.column("decision"));
        let read = |at: usize| {
            let choice = filled(labels, at).map(|cell| self.state.choice(cell, reading.decimal));
            let split =
                |tags: String| tags.split(TAG_SEPARATOR).map(|it| it.trim().into()).collect();
            let mut edit = Edit {
                choice: choice.transpose()?,
                note: whole_cell(&notes, at),
                tags: whole_cell(&tags, at).map(split),
                ..Edit::default()
            };
            if edit == Edit::default() {
                return anyhow::Ok(None);
            }
            let cell = rows.get(at).trim();
            // Data frames and spreadsheets write whole numbers as 2.0 or 2E+00.
            let number = cell.parse::<f64>().ok();
            let row = number.map(|it| it as u32).filter(|&row| number == Some(row.into()));
            edit.row = row.with_context(|| format!("`{cell:.40}` is not a row number"))?;
            self.state.row(edit.row)?;
            let basis = bases.and_then(|cells| filled(cells, at)).map(str::parse).transpose()?;
            let decision = decisions.map(|cells| cells.get(at).trim().to_owned());
            Ok(Some(Line { at, edit, basis, decision }))
        };
        let mut lines = Vec::new();
        for at in 0..sheet.rows {
            lines.extend(read(at).with_context(|| sheet.place(at))?);
        }
        self.check_records(sheet, &lines)?;
        Ok(lines)
    }
}

/// Two lines may be about one record, as those of duplicates are.
fn check_agreement(state: &State, sheet: &Sheet, news: &[(usize, Edit)]) -> Result<()> {
    let mut said: HashMap<u32, (Choice, usize)> = HashMap::new();
    for (at, edit) in news {
        let Some(choice) = edit.choice else { continue };
        let (first, first_at) = *said.entry(state.shown(edit.row)?).or_insert((choice, *at));
        require!(
            first == choice,
            "{} says {} and {} says {} of the same record",
            sheet.place(first_at),
            state.word(first),
            sheet.place(*at),
            state.word(choice)
        );
    }
    Ok(())
}

fn is_stale(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Refused>().is_some_and(|refused| refused.ground == Ground::Stale)
}

fn refusal(outdated: &[String]) -> anyhow::Error {
    let named = outdated[..outdated.len().min(NAMED_LINES)].join("\n  ");
    let message = format!(
        "nothing was saved, as the file would replace work that it has not seen. Empty the cells \
         in question ({} in all), or make those changes in a new export:\n  {named}",
        outdated.len()
    );
    Refused::new(Ground::Stale, message).into()
}

/// A column's cell, with the rest that an `.xlsx` export has put in further columns.
fn whole_cell(parts: &[&Strings], at: usize) -> Option<String> {
    let whole: String = parts.iter().map(|cells| cells.get(at)).collect();
    Some(whole.trim().to_owned()).filter(|cell| !cell.is_empty())
}

fn filled(cells: &Strings, at: usize) -> Option<&str> {
    Some(cells.get(at).trim()).filter(|cell| !cell.is_empty())
}
