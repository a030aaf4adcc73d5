//! Writes records back, with every field that came in.

mod asreview;
mod batches;
mod bibtex;
mod citation;
mod delimited;
mod parquet;
mod persons;
mod ris;
mod unfinished;
mod workbook;

pub use batches::BatchWriter;
pub use unfinished::{Unfinished, can_sync_beside, sync};

use crate::cell::{has_leading_zero, is_missing, parse_label};
use crate::schema::Spelling;
use crate::stored_type::StoredType;
use crate::{ColumnKind, Records, Role, names};
use anyhow::{Context, Result, bail, ensure};
use rarefind_core::{Matrix, Strings};
use rayon::prelude::*;
use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

/// A column to write after the records' own. One named `label` holds 1 or 0, a class or a number.
#[derive(Clone, Debug)]
pub struct ExtraColumn {
    /// Its heading.
    pub name: String,
    /// A cell for each record that is written.
    pub cells: Strings,
}

/// Writes every record, in the format that the path ends in: `.csv`, `.tsv`, `.xlsx`, `.parquet`,
/// `.ris` or `.bib`. The file appears whole or not at all.
///
/// An extra column replaces one of the same name if that loses nothing. Otherwise the records'
/// own is kept, with `_input` after its name.
pub fn write_records(path: &Path, records: &Records, extra: &[ExtraColumn]) -> Result<()> {
    write_rows(path, records, &(0..records.len() as u32).collect::<Vec<_>>(), extra)
}

/// Writes some of the records, in the order given. `extra` has a cell for each of `rows`.
pub fn write_rows(
    path: &Path,
    records: &Records,
    rows: &[u32],
    extra: &[ExtraColumn],
) -> Result<()> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let write: fn(&Export, &mut BufWriter<&File>) -> Result<()> = match extension.as_str() {
        "csv" => |export, out| delimited::write(export, b',', out),
        "tsv" => |export, out| delimited::write(export, b'\t', out),
        "xlsx" => |export, out| workbook::write(export, out),
        "parquet" => |export, out| parquet::write(export, out),
        "ris" => |export, out| ris::write(export, out),
        "bib" => |export, out| bibtex::write(export, out),
        _ => bail!(
            "{}: the name must end in .csv, .tsv, .xlsx, .parquet, .ris or .bib",
            path.display()
        ),
    };
    let mut export = Export::new(records, rows, extra)?;
    if matches!(extension.as_str(), "csv" | "tsv" | "xlsx") && asreview::can_screen(records) {
        export.suit_asreview();
    }
    replace(path, |out| write(&export, out))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    // Through a link, it is the file behind it that is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = unfinished::folder_of(&path);
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let unfinished = Unfinished::beside(&path)?;
    let file = match path.metadata() {
        Ok(old) if old.is_file() => unfinished.open_with(old.permissions())?,
        Ok(_) => bail!("it is not a plain file"),
        Err(_) => unfinished.open()?,
    };
    let mut out = BufWriter::with_capacity(1 << 16, &file);
    write(&mut out)?;
    out.flush()?;
    drop(out);
    sync(&file)?;
    drop(file);
    Ok(unfinished.replace()?)
}

/// Makes a few parts at once, while the few before them are written.
fn in_order<T: Send>(
    parts: &[Range<usize>],
    at_once: usize,
    make: impl Fn(Range<usize>) -> Result<T> + Sync,
    mut write: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let mut made = Vec::new();
    for parts in parts.chunks(at_once).chain([&[][..]]) {
        let (written, next) = rayon::join(
            || made.drain(..).try_for_each(&mut write),
            || parts.par_iter().cloned().map(&make).collect::<Result<_>>(),
        );
        made = written.and(next)?;
    }
    Ok(())
}

/// What is to be written.
struct Export<'a> {
    rows: usize,
    columns: Vec<Written<'a>>,
}

struct Written<'a> {
    name: String,
    role: Option<Role>,
    /// Says whether a cell that reads as a number or a date is one, rather than a code or words.
    kind: ColumnKind,
    /// Whether this is the decision, as 1, 0 or nothing.
    is_label: bool,
    stored_type: Option<&'a StoredType>,
    cells: Cells<'a>,
}

enum Cells<'a> {
    Own(&'a Strings, &'a [u32], &'a Spelling),
    Extra(&'a Strings),
    Vectors(&'a Matrix, &'a [u32]),
}

impl Written<'_> {
    #[inline]
    fn cell(&self, at: usize) -> Cow<'_, str> {
        match self.cells {
            Cells::Own(cells, rows, _) => cells.get(rows[at] as usize).into(),
            Cells::Extra(cells) => cells.get(at).into(),
            Cells::Vectors(matrix, rows) => {
                let values = matrix.row(rows[at]).to_dense(matrix.columns());
                format!("[{}]", values.iter().map(f32::to_string).collect::<Vec<_>>().join(","))
                    .into()
            }
        }
    }

    fn is_numeric(&self) -> bool {
        matches!(self.kind, ColumnKind::Number | ColumnKind::Label)
    }

    /// The number in a cell, if writing only that loses nothing.
    fn number(&self, cell: &str) -> Option<f64> {
        const EXACT: f64 = (1_u64 << 53) as f64;
        let is_bare =
            |byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b',' | b'e' | b'E' | b' ');
        if !self.is_numeric() || has_leading_zero(cell) || !cell.bytes().all(is_bare) {
            return None;
        }
        let number = match self.cells {
            Cells::Own(_, _, Spelling::Scalar(scalar)) => scalar.notation.parse(cell),
            _ => cell.parse().ok(),
        };
        number.filter(|number| {
            number.is_finite() && (number.abs() < EXACT || cell.contains(['e', 'E']))
        })
    }
}

impl<'a> Export<'a> {
    /// Writes the records in order, while threads spell some thousands of cells each.
    fn write_in_parts(
        &self,
        out: &mut (impl Write + Send),
        spell: impl Fn(Range<usize>) -> Result<Vec<u8>> + Sync,
    ) -> Result<()> {
        let size = (8192 / self.columns.len().max(1)).clamp(1, 256);
        let at_once = 4 * rayon::current_num_threads();
        in_order(&self.parts(size), at_once, spell, |bytes| Ok(out.write_all(&bytes)?))
    }

    fn parts(&self, size: usize) -> Vec<Range<usize>> {
        (0..self.rows).step_by(size).map(|at| at..self.rows.min(at + size)).collect()
    }

    fn new(records: &'a Records, rows: &'a [u32], extra: &'a [ExtraColumn]) -> Result<Self> {
        ensure!(
            rows.iter().all(|&row| (row as usize) < records.len()),
            "a row is past the last record"
        );
        ensure!(
            extra.iter().all(|it| it.cells.len() == rows.len()),
            "an extra column has the wrong length"
        );
        let mut taken: Vec<String> =
            records.columns().iter().map(|it| names::words(&it.name)).collect();
        let mut columns = Vec::new();
        for (column, cells) in records.columns().iter().zip(&records.cells) {
            let mut name = column.name.clone();
            if let Some(new) =
                extra.iter().find(|new| names::words(&new.name) == names::words(&name))
            {
                let is_label = column.kind == ColumnKind::Label;
                let is_kept = |(&row, new): (&u32, &str)| {
                    let old = cells.get(row as usize).trim();
                    old.is_empty()
                        || old == new
                        || is_label
                            && parse_label(old).is_some_and(|old| Some(old) == parse_label(new))
                };
                if rows.iter().zip(new.cells.iter()).all(is_kept) {
                    continue;
                }
                while taken.contains(&names::words(&name)) {
                    name += "_input";
                }
                taken.push(names::words(&name));
            }
            let (kind, cells) = (column.kind, Cells::Own(cells, rows, &column.spelling));
            let stored_type = column.stored_type.as_ref();
            columns.push(Written {
                name,
                role: column.role,
                kind,
                is_label: false,
                stored_type,
                cells,
            });
        }
        if let Some(vectors) = records.vectors().filter(|_| records.schema.only_vectors) {
            let cells = Cells::Vectors(vectors, rows);
            columns.push(Written {
                name: "vector".to_owned(),
                role: None,
                kind: ColumnKind::Text,
                is_label: false,
                stored_type: None,
                cells,
            });
        }
        for ExtraColumn { name, cells } in extra {
            // A note that reads "1.50" is still a note.
            let is_remark = name == "tags" || name == "note" || name.starts_with("note_");
            let is_number = |cell| is_missing(cell) || cell.parse::<f64>().is_ok();
            let numeric = !is_remark && cells.iter().all(is_number);
            let kind = if numeric { ColumnKind::Number } else { ColumnKind::Text };
            let is_label =
                name == "label" && records.schema.target() == rarefind_core::Target::Binary;
            let cells = Cells::Extra(cells);
            columns.push(Written {
                name: name.clone(),
                role: None,
                kind,
                is_label,
                stored_type: None,
                cells,
            });
        }
        Ok(Self { rows: rows.len(), columns })
    }
}
