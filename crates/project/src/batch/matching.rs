//! Whether the lines of a sheet are about the records that their row numbers name.

use super::Line;
use crate::{Edit, Project};
use anyhow::{Result, ensure};
use rarefind_formats::{ColumnKind, Records, Role, Sheet};

impl Project {
    pub(super) fn check_records(&self, sheet: &Sheet, lines: &[Line]) -> Result<()> {
        match self.state.import()?.schema.with_role(Role::Title) {
            Some(place) => self.check_titles(sheet, lines, place),
            None => self.check_cells(sheet, lines),
        }
    }

    /// The stored record that each line names.
    fn records_of(&self, lines: &[Line]) -> Result<Records> {
        let rows: Vec<u32> = lines.iter().map(|line| line.edit.row).collect();
        self.store.select(&self.state.import()?.schema, &rows)
    }

    /// Catches a sheet from another project, or one whose columns were sorted apart.
    fn check_titles(&self, sheet: &Sheet, lines: &[Line], place: usize) -> Result<()> {
        let name = &self.state.import()?.schema.columns[place].name;
        let Some(titles) = sheet.column(name) else { return Ok(()) };
        let records = self.records_of(lines)?;
        let gist = |title| gist(title, ColumnKind::Text);
        for (nth, Line { at, edit: Edit { row, .. }, .. }) in lines.iter().enumerate() {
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
    fn check_cells(&self, sheet: &Sheet, lines: &[Line]) -> Result<()> {
        const MOST_COLUMNS: usize = 50;
        let schema = &self.state.import()?.schema;
        let compared = (schema.columns.iter().enumerate().take(MOST_COLUMNS))
            .filter(|(_, it)| !matches!(it.kind, ColumnKind::Label | ColumnKind::Date))
            .filter_map(|(place, it)| {
                let renamed = sheet.column(&format!("{}_input", it.name));
                Some((place, it.kind, renamed.or_else(|| sheet.column(&it.name))?))
            });
        let compared: Vec<_> = compared.collect();
        let records = self.records_of(lines)?;
        for (nth, Line { at, edit: Edit { row, .. }, .. }) in lines.iter().enumerate() {
            let (same, different): (Vec<_>, Vec<_>) = (compared.iter())
                .map(|&(place, kind, cells)| {
                    [cells.get(*at), records.cell(nth, place)].map(|cell| gist(cell, kind))
                })
                .filter(|pair| pair.iter().all(|gist| !gist.is_empty()))
                .partition(|[given, own]| given == own);
            ensure!(
                different.len() <= same.len(),
                "{}: these are not the cells of row {row}. If the file is for this project and \
                 they were edited, keep only its columns `row`, `label`, `note`, `tags` and \
                 `based_on`",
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
