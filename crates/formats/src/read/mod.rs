//! One reader for each format. Each makes a [`Sheet`].

mod archive;
mod arff;
mod bibtex;
mod citations;
mod csl;
mod delimited;
mod format;
mod header;
mod input;
mod json_lines;
pub(crate) mod latex;
mod libsvm;
mod no_table;
mod npy;
mod parquet;
mod plain;
mod split;
mod tagged;
pub(crate) mod tags;
mod text;
pub(crate) mod work_type;
mod workbook;
mod xml;

pub(crate) use input::{Bytes, Input};

use crate::sheet::Source;
use crate::streamed::Plan;
use crate::{ReadOptions, Sheet};
use anyhow::{Context, Result, anyhow, ensure};
use format::{Binary, Textual};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use text::Text;

/// How many records are read as text before any column is streamed.
pub(crate) const HEAD: usize = 256;

/// Chooses, from the first [`HEAD`] records, the columns to keep as numbers only.
pub(crate) type Planner<'a> = &'a (dyn Fn(&Sheet) -> Plan + Sync);

/// Takes the records that have been read so far.
pub(crate) type Sink<'a> = &'a (dyn Fn(Sheet) -> Result<()> + Sync);

/// What every reader is given.
pub(crate) struct Reading<'a> {
    pub source: Source,
    pub options: &'a ReadOptions,
    /// Present if the caller wants numbers and has no use for their text.
    pub planner: Option<Planner<'a>>,
    /// Present if the caller can take the records in batches. There is then no planner.
    pub sink: Option<Sink<'a>>,
}

/// Reads the cells of one file, without recognising its columns.
pub fn read_sheet(path: &Path, options: &ReadOptions) -> Result<Sheet> {
    let sheet = read(path, options, None)?;
    ensure!(sheet.further.is_empty(), "{}: it holds several files; unpack it", path.display());
    Ok(sheet)
}

pub(crate) fn read(path: &Path, options: &ReadOptions, planner: Option<Planner>) -> Result<Sheet> {
    open(path, options, planner, None)
}

/// Returns the last records. Where the format allows it, the others have gone to `sink`.
pub(crate) fn read_in_batches(path: &Path, options: &ReadOptions, sink: Sink) -> Result<Sheet> {
    open(path, options, None, Some(sink))
}

fn open(
    path: &Path,
    options: &ReadOptions,
    planner: Option<Planner>,
    sink: Option<Sink>,
) -> Result<Sheet> {
    let source = Source { name: path.display().to_string(), has_rows: false };
    let input = Input::open(path).with_context(|| source.name.clone())?;
    Reading { source, options, planner, sink }.read(input, &format::extension(path))
}

impl Reading<'_> {
    pub fn read(mut self, input: Input, extension: &str) -> Result<Sheet> {
        let name = self.source.name.clone();
        let sheet = if format::is_xml(input.start()) {
            self.source.has_rows = true;
            xml::read(input, &self)?
        } else if let Some(format) = format::binary(input.start()).context(name.clone())? {
            self.source.has_rows = true;
            let bytes = input.into_bytes().context(name.clone())?;
            match format {
                Binary::JsonArray => csl::read(&bytes, &self),
                Binary::Npy => npy::read(&bytes, &self),
                Binary::Parquet => contained(|| parquet::read(&bytes, &self)),
                Binary::Xls => contained(|| workbook::read_xls(&bytes, &self)),
                Binary::Zip => contained(|| archive::read(&bytes, &self)),
            }
            .map_err(|error| self.naming_file(error))?
        } else {
            let text = Text::new(input, &self)?;
            ensure!(!text.is_empty(), "{name}: the file is empty, so it has no records");
            match format::textual(text.head(), extension, self.options).context(name.clone())? {
                Textual::Arff => arff::read(text, &self),
                Textual::Bibtex => bibtex::read(text, &self),
                Textual::Delimited => delimited::read(text, &self),
                Textual::JsonLines => json_lines::read(text, &self),
                Textual::Libsvm => libsvm::read(text, &self),
                Textual::Tagged(dialect) => tagged::read(text, dialect, &self),
            }?
        };
        ensure!(sheet.rows > 0, "{name}: the file has no records");
        Ok(sheet)
    }

    /// To be called after each record: starts to stream once the head is there.
    fn plan(&self, sheet: &mut Sheet) -> Result<()> {
        match self.planner {
            Some(planner) if sheet.rows == HEAD && sheet.streamed.head.is_none() => {
                sheet.stream(planner(sheet))
            }
            _ => Ok(()),
        }
    }

    /// To be called now and then by a reader that knows its columns from the start. The last
    /// records stay, as they may end in a row of totals.
    fn hand_over(&self, sheet: &mut Sheet) -> Result<()> {
        match self.sink {
            Some(sink) if sheet.rows >= 2 * HEAD => sink(sheet.take_first(sheet.rows - HEAD)),
            _ => Ok(()),
        }
    }

    /// Libraries' errors do not know the file's name, and ours already start with it.
    fn naming_file(&self, error: anyhow::Error) -> anyhow::Error {
        if error.to_string().starts_with(&self.source.name) {
            return error;
        }
        error.context(self.source.name.clone())
    }
}

/// The libraries for binary formats can panic on a damaged file.
fn contained(read: impl FnOnce() -> Result<Sheet>) -> Result<Sheet> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(anyhow!("the file is damaged")))
}
