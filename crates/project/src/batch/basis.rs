//! What a line of a batch or an export held when it was written.
//!
//! Each line says so in its cell `based_on`, and so survives being sorted, filtered or pasted into
//! another file. A cell that still holds the same was not edited, whatever the project holds now.

use super::filled;
use crate::Project;
use crate::store::Mark;
use anyhow::{Context, Result};
use rarefind_formats::ExtraColumn;
use std::fmt;
use std::str::FromStr;

pub(super) const HEADING: &str = "based_on";

/// What a line can change. Each is merged by itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Label,
    Note,
    Tags,
}

#[derive(Clone, Copy)]
pub(super) struct Basis {
    /// The newest entry of the log.
    pub state: Mark,
    /// One for each [`Part`].
    fingerprints: [u32; 3],
}

impl Basis {
    /// Whether a part of the line held this. A label is given as its [word](Project::word).
    pub fn held(&self, part: Part, text: &str) -> bool {
        self.fingerprints[part as usize] == fingerprint(text)
    }
}

impl Project {
    /// The column `based_on` for the columns of a batch or an export of the present state.
    pub(crate) fn based_on(&self, columns: &[ExtraColumn]) -> Result<ExtraColumn> {
        let state = self.store.mark(self.seen)?;
        let [labels, notes, tags] = ["label", "note", "tags"]
            .map(|name| columns.iter().find(|column| column.name == name).map(|it| &it.cells));
        let lines = columns.first().map_or(0, |column| column.cells.len());
        let cells = (0..lines).map(|at| {
            let cell = |cells: Option<_>| cells.and_then(|cells| filled(cells, at)).unwrap_or("");
            let label = self.state.choice(cell(labels), None).map(|it| self.word(it));
            let label = label.ok().filter(|_| !cell(labels).is_empty()).unwrap_or_default();
            let fingerprints = [&label, cell(notes), cell(tags)].map(fingerprint);
            Basis { state, fingerprints }.to_string()
        });
        Ok(ExtraColumn { name: HEADING.to_owned(), cells: cells.collect() })
    }
}

/// It ignores what spreadsheets and data frames change unasked: space, and how a number is spelt.
fn fingerprint(text: &str) -> u32 {
    let is_kept = |letter: &char| !letter.is_whitespace() && !letter.is_control();
    let bare: String = text.chars().filter(is_kept).collect();
    // Beyond 15 digits, two numbers can be read as one.
    let number = bare.parse::<f64>().ok().filter(|_| bare.len() <= 15);
    crc32fast::hash(number.map_or(bare, |number| number.to_string()).as_bytes())
}

/// It starts with a letter, so that no spreadsheet takes it for a number or a date.
impl fmt::Display for Basis {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Mark { id, digest } = self.state;
        let [label, note, tags] = self.fingerprints;
        write!(formatter, "v{id}-{digest:08x}-{label:x}-{note:x}-{tags:x}")
    }
}

impl FromStr for Basis {
    type Err = anyhow::Error;

    fn from_str(cell: &str) -> Result<Self> {
        let parse = || {
            let mut parts = cell.strip_prefix('v')?.split('-');
            let id = parts.next()?.parse().ok()?;
            let sums: Option<Vec<u32>> = parts.map(|it| u32::from_str_radix(it, 16).ok()).collect();
            let [digest, label, note, tags] = sums?[..] else { return None };
            Some(Self { state: Mark { id, digest }, fingerprints: [label, note, tags] })
        };
        parse().with_context(|| {
            format!(
                "`{cell:.40}` is not what rarefind wrote in the column `{HEADING}`. Without that \
                 column, the file replaces whatever the project holds"
            )
        })
    }
}
