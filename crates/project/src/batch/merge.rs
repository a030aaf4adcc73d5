//! Which cells of a sheet are news to the project, and which state each of them is based on.

use super::Line;
use super::basis::Part;
use crate::event::Event;
use crate::export::{joined_notes, joined_tags};
use crate::project::Change;
use crate::store::Mark;
use crate::{Edit, Standing};
use anyhow::Result;
use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;
use std::path::Path;

/// The state before the first entry. An edit that is based on it replaces nothing.
const NOTHING_SEEN: i64 = 0;

pub(super) struct Merge {
    /// Whether each state that the sheet names is in this log. It is not in the log of another
    /// project, or of a backup from before it.
    is_in_log: HashMap<Mark, bool>,
    /// The entries in which the same sheet, read before, changed a part of a row.
    read_before: HashMap<(u32, Part), i64>,
}

/// Names the entries that a sheet makes, so that it can be corrected and read again.
pub(super) fn request_of(file: &Path, lines: &[Line]) -> Option<String> {
    let oldest = lines.iter().filter_map(|line| line.basis).map(|basis| basis.state.id).min()?;
    let name = crc32fast::hash(file.file_name()?.as_encoded_bytes());
    Some(format!("sheet {name:x} of entry {oldest}"))
}

impl Merge {
    pub fn new(change: &Change, lines: &[Line]) -> Result<Self> {
        let mut is_in_log = HashMap::new();
        for state in lines.iter().filter_map(|line| Some(line.basis?.state)) {
            if let Vacant(unknown) = is_in_log.entry(state) {
                let own = change.store.link_at(state.id)?.map(|link| change.store.mark(link));
                unknown.insert(own.transpose()? == Some(state));
            }
        }
        let mut read_before = HashMap::new();
        for entry in change.earlier()?.unwrap_or_default() {
            let changed = match entry.event {
                Event::Decision(decided) => (decided.row, Part::Label),
                Event::Note { row, .. } => (row, Part::Note),
                Event::Tags { row, .. } => (row, Part::Tags),
                _ => continue,
            };
            read_before.insert(changed, entry.id);
        }
        Ok(Self { is_in_log, read_before })
    }

    /// An edit for each cell of a line that was edited, and differs from what the project holds.
    pub fn news(&self, change: &Change, line: &Line) -> Result<Vec<Edit>> {
        let state = &*change.state;
        let row = state.shown(line.edit.row)?;
        let blank = || Edit { row: line.edit.row, ..Edit::default() };
        let mut cells = Vec::new();
        if let Some(choice) = line.edit.choice {
            let now = match state.rows[row as usize].standing {
                Standing::Open => String::new(),
                standing => state.word(standing),
            };
            let edit = Edit { choice: Some(choice), ..blank() };
            cells.push(Cell { part: Part::Label, text: state.word(choice), now, edit });
        }
        if let Some(note) = &line.edit.note {
            let now = joined_notes(state, row).trim().to_owned();
            let edit = Edit { note: Some(note.clone()), ..blank() };
            cells.push(Cell { part: Part::Note, text: note.clone(), now, edit });
        }
        if let Some(tags) = &line.edit.tags {
            let edit = Edit { tags: Some(tags.clone()), ..blank() };
            let now = joined_tags(state, row);
            cells.push(Cell { part: Part::Tags, text: tags.join("; "), now, edit });
        }
        let differing = cells.into_iter().filter(|cell| cell.text != cell.now);
        let was_decided = state.rows[row as usize].changed > NOTHING_SEEN;
        Ok(differing.filter_map(|cell| self.judge(line, row, cell, was_decided)).collect())
    }

    fn judge(&self, line: &Line, row: u32, cell: Cell, was_decided: bool) -> Option<Edit> {
        let read_before = self.read_before.get(&(row, cell.part)).copied();
        let (is_edited, based_on) = match (line.basis, &line.decision) {
            (Some(basis), _) => {
                let is_edited = read_before.is_some() || !basis.held(cell.part, &cell.text);
                match self.is_in_log[&basis.state] {
                    true if !is_edited => return None,
                    true => (true, basis.state.id),
                    false => (is_edited, NOTHING_SEEN),
                }
            }
            // An export without `based_on` still says in `decision` what its label was.
            (None, Some(exported)) if cell.part == Part::Label && *exported != cell.now => {
                (cell.text != *exported, NOTHING_SEEN)
            }
            (None, _) => return Some(cell.edit),
        };
        // An export of another history fills in what this one lacks, as after a backup is restored.
        let is_lacking = if cell.part == Part::Label { !was_decided } else { cell.now.is_empty() };
        let based_on = Some(based_on).max(read_before);
        (is_edited || is_lacking).then_some(Edit { based_on, ..cell.edit })
    }
}

/// A cell that is filled in, beside what the project holds in its place.
struct Cell {
    part: Part,
    text: String,
    now: String,
    edit: Edit,
}
