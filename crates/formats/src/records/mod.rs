//! Records with every field as it came.

mod align;
mod answers;
mod check;
mod fingerprints;
mod near_copies;
mod notes;
mod numbers;
mod offsets;
mod repeats;

pub(crate) use numbers::Numbers;
pub(crate) use offsets::may_need_offset;

use crate::read::{self, Planner};
use crate::recognise::{self, Recognised};
use crate::streamed::NeedsText;
use crate::{Column, ReadOptions, Role, Schema, Sheet};
use anyhow::{Context, Result, ensure};
use check::check;
use notes::is_named;
use rarefind_core::{Answer, Labels, Matrix, Strings};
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
    let mut records = Records::read(paths, options, None)?;
    records.note_unused_labels();
    Ok(records)
}

impl Records {
    /// Streams the columns of numbers if it can.
    pub(crate) fn read_lean(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        // Streaming may mean reading again, which a pipe forbids.
        if !paths.iter().all(|path| path.is_file()) {
            return Self::read(paths, options, None);
        }
        Self::lean(options, |planner| Self::read(paths, options, planner))
    }

    /// Reads with a plan from the first rows, and again if the other rows prove it wrong. The
    /// result is always that of reading with no plan.
    pub(crate) fn lean(
        options: &ReadOptions,
        read: impl Fn(Option<Planner>) -> Result<Self>,
    ) -> Result<Self> {
        let stream_all_but = |as_text: &[String]| {
            read(Some(&|head: &Sheet| {
                let mut plan = recognise::streamable(head, options);
                plan.scalars.retain(|(place, _)| !as_text.contains(&head.names[*place]));
                plan
            }))
        };
        let streamed = stream_all_but(&[]).and_then(|records| {
            ensure!(
                !records.numbers.pairs.as_ref().is_some_and(|it| it.has_large_values),
                NeedsText
            );
            let as_text = records.streamed_in_need_of_offsets();
            if as_text.is_empty() {
                return Ok(records);
            }
            drop(records);
            stream_all_but(&as_text)
        });
        match streamed {
            Err(error) if error.is::<NeedsText>() => read(None),
            records => records,
        }
    }

    /// With a `planner`, columns of numbers are streamed, and the error may be [`NeedsText`].
    fn read(paths: &[PathBuf], options: &ReadOptions, planner: Option<Planner>) -> Result<Self> {
        let (first, later) = paths.split_first().context("no file was given")?;
        let sheet = read::read(first, options, planner)?;
        // The label may be in a later file alone. A number is the place of a column of the first.
        let awaited = options.label.as_ref().filter(|name| {
            !later.is_empty() && sheet.find(name).is_none() && name.parse::<usize>().is_err()
        });
        let no_label = options.no_label || awaited.is_some();
        let mut records = Self::from_sheet(sheet, &ReadOptions { no_label, ..options.clone() })?;
        let for_later = &records.for_later_files(options);
        for path in later {
            let plan = |head: &Sheet| records.streamed_in(head, options);
            let sheet = read::read(path, for_later, planner.map(|_| &plan as Planner))?;
            records.append(sheet, options)?;
        }
        if let Some(chosen) = awaited {
            let names = || records.columns().iter().map(|column| column.name.as_str());
            let is_known = names().any(|name| is_named(name, chosen));
            ensure!(is_known, rarefind_core::unknown("column", chosen, names()));
        }
        // The files may have one class each.
        if !later.is_empty() {
            records.leave_out_repeats(options);
        }
        records.finish(options)?;
        Ok(records)
    }

    /// What can be settled only once every record is there.
    pub(crate) fn finish(&mut self, options: &ReadOptions) -> Result<()> {
        let names = || self.columns().iter().map(|column| column.name.as_str());
        for chosen in options.kinds.keys() {
            let is_known = names().any(|name| is_named(name, chosen));
            ensure!(is_known, rarefind_core::unknown("column", chosen, names()));
        }
        self.attach_vectors(options, 0)?;
        self.settle_bit_orders(options)?;
        self.fit_offsets();
        self.note_identifiers(options);
        self.note_near_copies(options);
        Ok(())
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
        records.append_further(sheet.further, options)?;
        records.leave_out_repeats(options);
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
        let (mut grown, for_later) = (self.clone(), &self.for_later_files(options));
        for path in paths {
            grown.append(read::read(path, for_later, None)?, options)?;
        }
        grown.attach_vectors(options, self.len())?;
        grown.settle_bit_orders(options)?;
        grown.fit_offsets();
        *self = grown;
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

    /// The label that each record came with, of whichever target.
    pub fn answers(&self) -> Labels {
        self.schema.classes.gather(self.each_answer())
    }

    /// Whether each record came as a positive or a negative. With another target none did.
    pub fn labels(&self) -> Vec<Option<bool>> {
        self.each_answer().map(|answer| answer?.label()).collect()
    }

    fn each_answer(&self) -> impl Iterator<Item = Option<Answer>> {
        let cells = self.schema.label().into_iter().flat_map(|place| self.cells[place].iter());
        let answers = self.schema.classes.labels(cells).map(|answer| answer.ok().flatten());
        answers.chain(std::iter::repeat(None)).take(self.len())
    }
}
