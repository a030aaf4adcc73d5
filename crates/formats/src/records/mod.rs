//! Records with every field as it came.

mod align;
mod check;
mod numbers;
mod repeats;

pub(crate) use numbers::Numbers;

use crate::read::{self, Planner};
use crate::recognise::{self, Recognised};
use crate::sheet::Source;
use crate::streamed::NeedsText;
use crate::{Column, ReadOptions, Role, Schema, Sheet, Uint8, vectors};
use anyhow::{Context, Result, ensure};
use check::check;
use rarefind_core::{Matrix, Strings};
use std::path::PathBuf;
use std::sync::Arc;

/// Every field of every record, and what the columns are.
#[derive(Clone, Debug)]
pub struct Records {
    pub(crate) schema: Schema,
    /// A column of cells for each of the schema's. Shared, so that a table needs no copy of a text.
    pub(crate) cells: Vec<Arc<Strings>>,
    pub(crate) file_rows: Vec<usize>,
    pub(crate) vectors: Option<Arc<Matrix>>,
    pub(crate) notes: Vec<String>,
    pub(crate) why_unlabelled: Option<String>,
    /// What is held as numbers only. It is empty in any records that leave this crate.
    pub(crate) numbers: Numbers,
}

/// Reads files into one pool. The first sets the columns and the meaning of the labels.
pub fn read_records(paths: &[PathBuf], options: &ReadOptions) -> Result<Records> {
    Records::read(paths, options, false)
}

impl Records {
    /// Streams the columns of numbers if it can.
    pub(crate) fn read_lean(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        // A column that turns out to hold more than numbers means reading again, which a pipe
        // forbids.
        match Self::read(paths, options, paths.iter().all(|path| path.is_file())) {
            Err(error) if error.is::<NeedsText>() => Self::read(paths, options, false),
            records => records,
        }
    }

    /// If `lean`, columns of numbers are streamed, and the error may be [`NeedsText`].
    fn read(paths: &[PathBuf], options: &ReadOptions, lean: bool) -> Result<Self> {
        let (first, later) = paths.split_first().context("no file was given")?;
        let plan = |head: &Sheet| recognise::streamable(head, options);
        let mut records =
            Self::from_sheet(read::read(first, options, lean.then_some(&plan))?, options)?;
        let options = &records.for_later_files(options);
        for path in later {
            let plan = |head: &Sheet| records.streamed_in(head, options);
            let planner: Option<Planner> = lean.then_some(&plan);
            let sheet = read::read(path, options, planner)?;
            records.append(sheet, options)?;
        }
        // The files may have one class each.
        if !later.is_empty() {
            records.leave_out_repeats(options);
        }
        records.attach_vectors(options, 0)?;
        Ok(records)
    }

    /// Later vectors are read as the first were, however few they are to tell by.
    fn for_later_files(&self, options: &ReadOptions) -> ReadOptions {
        let uint8 = if self.schema.packed_bits { Uint8::Bits } else { Uint8::Numbers };
        let uint8 = self.vectors.as_ref().map(|_| uint8).or(options.uint8);
        ReadOptions { uint8, ..options.clone() }
    }

    pub(crate) fn from_sheet(mut sheet: Sheet, options: &ReadOptions) -> Result<Self> {
        let Recognised { schema, notes, why_unlabelled } = recognise::recognise(&sheet, options)?;
        let places: Vec<_> = (0..schema.columns.len()).map(Some).collect();
        check(&schema, &places, &mut sheet)?;
        let columns =
            (0..places.len()).filter(|&place| sheet.streamed.slot(place).is_some()).collect();
        let mut records = Self {
            schema,
            cells: sheet.columns.into_iter().map(Arc::new).collect(),
            file_rows: vec![sheet.rows],
            vectors: sheet.vectors,
            notes: [sheet.notes, notes].concat(),
            why_unlabelled,
            numbers: Numbers {
                columns,
                values: sheet.streamed.values,
                pairs: sheet.streamed.pairs,
                list: sheet.streamed.list,
                examples: sheet.streamed.head.unwrap_or_default().examples,
            },
        };
        records.leave_out_repeats(options);
        Ok(records)
    }

    /// Recognises columns that are already in memory, such as a data frame's, as those of a file
    /// would be. Every row is kept, even an empty one.
    pub fn from_columns(
        names: &[String],
        columns: Vec<Strings>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let source = Source { name: "the data frame".to_owned(), has_rows: true };
        let mut sheet = Sheet::new(&source, names)?;
        let rows = columns.first().map_or(0, Strings::len);
        ensure!(rows > 0, "the data frame has no records");
        ensure!(
            columns.len() == names.len() && columns.iter().all(|cells| cells.len() == rows),
            "the columns of the data frame do not each have a name and {rows} cells"
        );
        (sheet.columns, sheet.rows) = (columns, rows);
        let mut records = Self::from_sheet(sheet, options)?;
        records.attach_vectors(options, 0)?;
        Ok(records)
    }

    /// Rebuilds `count` stored records from the cells of each column of their schema.
    pub fn from_stored(schema: Schema, cells: Vec<Strings>, count: usize) -> Result<Self> {
        ensure!(
            schema.version <= Schema::VERSION,
            "a later version of rarefind stored these records"
        );
        ensure!(
            cells.len() == schema.columns.len() && cells.iter().all(|it| it.len() == count),
            "the cells do not fit the columns"
        );
        Ok(Self {
            schema,
            cells: cells.into_iter().map(Arc::new).collect(),
            file_rows: vec![count],
            vectors: None,
            notes: Vec::new(),
            why_unlabelled: None,
            numbers: Numbers::default(),
        })
    }

    /// Gives the records their vectors: those of `--vectors`, or of a pool that is a `.npy` file.
    pub fn with_vectors(mut self, vectors: Arc<Matrix>) -> Result<Self> {
        ensure!(
            vectors.rows() == self.len(),
            "there are {} vectors for {} records",
            vectors.rows(),
            self.len()
        );
        self.vectors = Some(vectors);
        Ok(self)
    }

    /// Appends the records of further files, whose vectors are `options.vectors`. Their columns
    /// are lined up by name or role. New ones go last, so the schema must be stored again.
    ///
    /// After an error, the records are as they were.
    pub fn append_files(&mut self, paths: &[PathBuf], options: &ReadOptions) -> Result<()> {
        let (mut grown, options) = (self.clone(), &self.for_later_files(options));
        for path in paths {
            grown.append(read::read(path, options, None)?, options)?;
        }
        grown.attach_vectors(options, self.len())?;
        *self = grown;
        Ok(())
    }

    /// Gives `options.vectors` to the records from `first` on.
    fn attach_vectors(&mut self, options: &ReadOptions, first: usize) -> Result<()> {
        let Some(path) = &options.vectors else {
            let all_have_one =
                self.vectors.as_ref().is_none_or(|vectors| vectors.rows() == self.len());
            ensure!(
                all_have_one,
                "the earlier records have vectors; give the new ones theirs with --vectors"
            );
            return Ok(());
        };
        let (name, wanted) = (path.display(), self.len() - first);
        ensure!(!self.schema.only_vectors, "{name}: the records are vectors already");
        ensure!(
            first == 0 || self.vectors.is_some(),
            "{name}: the earlier records have no vectors"
        );
        let vectors::Vectors { matrix: vectors, packed, note } =
            vectors::read(path, options.uint8)?;
        self.schema.packed_bits = packed;
        self.notes.extend(note.map(|note| format!("{name}: {note}")));
        ensure!(
            vectors.rows() == wanted,
            "{name}: it has {} rows, but there are {wanted} records",
            vectors.rows()
        );
        self.add_vectors(Arc::new(vectors)).with_context(|| name.to_string())
    }

    fn add_vectors(&mut self, more: Arc<Matrix>) -> Result<()> {
        self.vectors = Some(match &self.vectors {
            Some(earlier) => Arc::new(vectors::stack(earlier, &more)?),
            None => more,
        });
        Ok(())
    }

    /// What must be stored beside the cells.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.schema.columns
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.file_rows.iter().sum()
    }

    /// Whether there is no record.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many records each file gave. Stored records count as one file.
    pub fn file_rows(&self) -> &[usize] {
        &self.file_rows
    }

    /// What was decided while reading that the user should hear of.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A vector for each record, if there are any.
    pub fn vectors(&self) -> Option<&Arc<Matrix>> {
        self.vectors.as_ref()
    }

    /// One cell.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.cells[column].get(row)
    }

    /// The cells of one record.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = &str> {
        self.cells.iter().map(move |column| column.get(row))
    }

    /// The cell that has a role, which is empty if no column does.
    pub fn field(&self, row: usize, role: Role) -> &str {
        self.schema.with_role(role).map_or("", |column| self.cell(row, column))
    }

    /// The label that each record came with.
    pub fn labels(&self) -> Vec<Option<bool>> {
        match self.schema.label() {
            Some(place) => self
                .schema
                .classes
                .labels(self.cells[place].iter())
                .map(|it| it.ok().flatten())
                .collect(),
            None => vec![None; self.len()],
        }
    }
}
