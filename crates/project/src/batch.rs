//! A batch that goes out as a spreadsheet and comes back filled in.

use crate::edit::TAG_SEPARATOR;
use crate::export::{column, joined_notes, joined_tags};
use crate::refused::{refused, require};
use crate::{Choice, Edit, Project, Record, Saved};
use anyhow::{Context, Result, anyhow, ensure};
use rarefind_core::Strings;
use rarefind_formats::{ColumnKind, ReadOptions, Records, Role, Sheet, read_sheet, write_records};
use std::collections::HashMap;
use std::path::Path;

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
            let extra = [
                column("row", &shown, |record| record.row.to_string()),
                column("label", &shown, |_| String::new()),
                column("note", &shown, |record| record.note.clone()),
                column("tags", &shown, |record| record.tags.join("; ")),
            ];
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
    /// and `tags`: all of it or none. An empty cell changes nothing, nor does an export as it is.
    pub fn label_from(
        &mut self,
        reviewer: &str,
        file: &Path,
        reading: &ReadOptions,
    ) -> Result<Saved> {
        self.catch_up()?;
        let sheet = read_sheet(file, reading).map_err(refused)?;
        let edits = self.edits_in(file, &sheet, reading).map_err(refused)?;
        self.change(Some(reviewer), None, |change| {
            let (mut saved, mut news) = (Saved::default(), Vec::new());
            let mut said: HashMap<u32, (Choice, usize)> = HashMap::new();
            for (at, mut edit) in edits {
                let (state, row) = (&*change.state, change.state.shown(edit.row)?);
                let standing = state.rows[row as usize].standing;
                edit.choice.take_if(|choice| standing == (*choice).into());
                edit.note.take_if(|note| note == joined_notes(state, row).trim());
                edit.tags.take_if(|tags| tags.join("; ") == joined_tags(state, row));
                if let Some(choice) = edit.choice {
                    let (first, first_at) = *said.entry(row).or_insert((choice, at));
                    require!(
                        first == choice,
                        "{} says {first} and {} says {choice} of the same record",
                        sheet.place(first_at),
                        sheet.place(at)
                    );
                }
                news.push(edit);
            }
            news.iter().try_for_each(|edit| change.edit(edit, &mut saved))?;
            Ok(saved)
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
            let choice = |cells| filled(cells, at)?.parse::<Choice>().ok();
            let typed =
                choice(labels).filter(|&typed| decisions.and_then(choice) != Some(typed))?;
            let row = self.state.shown(rows.get(at).trim().parse::<f64>().ok()? as u32).ok()?;
            Some(self.state.rows[row as usize].standing != typed.into())
        };
        (0..sheet.rows).any(|at| is_unread(at) == Some(true))
    }

    /// What each line of a sheet asks for, with its place there.
    fn edits_in(
        &self,
        file: &Path,
        sheet: &Sheet,
        reading: &ReadOptions,
    ) -> Result<Vec<(usize, Edit)>> {
        let column = |name| {
            let lacks = || format!("{}: it has no column `{name}`", file.display());
            sheet.column(name).with_context(lacks)
        };
        let (rows, labels) = (column("row")?, column(reading.label.as_deref().unwrap_or("label"))?);
        let (notes, tags) = (sheet.column("note"), sheet.column("tags"));
        let mut edits = Vec::new();
        for at in 0..sheet.rows {
            let filled = |cells| filled(cells, at);
            let read = || {
                let choice = filled(labels).map(str::parse).transpose();
                let tags = tags.and_then(filled).map(|tags| tags.split(TAG_SEPARATOR));
                let mut edit = Edit {
                    choice: choice.map_err(|fault: String| anyhow!(fault))?,
                    note: notes.and_then(filled).map(str::to_owned),
                    tags: tags.map(|tags| tags.map(|tag| tag.trim().to_owned()).collect()),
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
                Ok(Some((at, edit)))
            };
            edits.extend(read().with_context(|| sheet.place(at))?);
        }
        match self.state.import()?.schema.with_role(Role::Title) {
            Some(place) => self.check_titles(sheet, &edits, place)?,
            None => self.check_cells(sheet, &edits)?,
        }
        Ok(edits)
    }

    /// The stored record that each edit names.
    fn records_of(&self, edits: &[(usize, Edit)]) -> Result<Records> {
        let rows: Vec<u32> = edits.iter().map(|(_, edit)| edit.row).collect();
        self.store.select(&self.state.import()?.schema, &rows)
    }

    /// Catches a sheet from another project, or one whose columns were sorted apart.
    fn check_titles(&self, sheet: &Sheet, edits: &[(usize, Edit)], place: usize) -> Result<()> {
        let name = &self.state.import()?.schema.columns[place].name;
        let Some(titles) = sheet.column(name) else { return Ok(()) };
        let records = self.records_of(edits)?;
        let gist = |title| gist(title, ColumnKind::Text);
        for (nth, (at, Edit { row, .. })) in edits.iter().enumerate() {
            let given = gist(titles.get(*at));
            ensure!(
                given.is_empty() || given == gist(records.cell(nth, place)),
                "{}: this is not the title of row {row}. If the file is for this project and only \
                 its titles were edited, delete its column `{name}`",
                sheet.place(*at)
            );
        }
        Ok(())
    }

    /// The same for records without titles. A spreadsheet may rewrite any one cell, and a person
    /// may mend one, so a line fails only if most of its cells differ.
    fn check_cells(&self, sheet: &Sheet, edits: &[(usize, Edit)]) -> Result<()> {
        const MOST_COLUMNS: usize = 50;
        let schema = &self.state.import()?.schema;
        let compared = (schema.columns.iter().enumerate().take(MOST_COLUMNS))
            .filter(|(_, it)| !matches!(it.kind, ColumnKind::Label | ColumnKind::Date))
            .filter_map(|(place, it)| {
                let renamed = sheet.column(&format!("{}_input", it.name));
                Some((place, it.kind, renamed.or_else(|| sheet.column(&it.name))?))
            });
        let compared: Vec<_> = compared.collect();
        let records = self.records_of(edits)?;
        for (nth, (at, Edit { row, .. })) in edits.iter().enumerate() {
            let (same, different): (Vec<_>, Vec<_>) = (compared.iter())
                .map(|&(place, kind, cells)| {
                    [cells.get(*at), records.cell(nth, place)].map(|cell| gist(cell, kind))
                })
                .filter(|pair| pair.iter().all(|gist| !gist.is_empty()))
                .partition(|[given, own]| given == own);
            ensure!(
                different.len() <= same.len(),
                "{}: these are not the cells of row {row}. If the file is for this project and \
                 they were edited, keep only its columns `row`, `label`, `note` and `tags`",
                sheet.place(*at)
            );
        }
        Ok(())
    }
}

/// What a spreadsheet leaves of a cell. It garbles accents and quotation marks, cuts long cells,
/// changes the case of `true`, drops the zeros around a number and rounds it.
fn gist(cell: &str, kind: ColumnKind) -> String {
    let letters = cell.chars().filter(char::is_ascii_alphanumeric).skip_while(|&it| it == '0');
    match kind {
        ColumnKind::Number => letters.take(3).collect::<String>().trim_end_matches('0').to_owned(),
        _ => letters.take(200).map(|letter| letter.to_ascii_lowercase()).collect(),
    }
}

fn filled(cells: &Strings, at: usize) -> Option<&str> {
    Some(cells.get(at).trim()).filter(|cell| !cell.is_empty())
}
