//! How later records become the table that a model was fitted on, without the earlier records.

mod pairs;
#[cfg(test)]
mod tests;
mod vectors;

pub(crate) use pairs::PairColumns;

use crate::cell::{Classes, Notation, Scalar};
use crate::dataset::parse_lists;
use crate::precision::narrow;
use crate::schema::Spelling;
use crate::vectors::List;
use crate::{Column, ColumnKind, DecimalMark, FrameColumn, LeftOut, ReadOptions, Records, Role};
use crate::{Schema, Sheet, Uint8, frame, limits, read};
use anyhow::{Context, Result, bail, ensure};
use rarefind_core::{Matrix, Numbers, Storage, Strings, Table};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use vectors::VectorSummary;

/// What went into making a table, beyond what its columns say.
#[derive(Clone, Debug, Default)]
pub struct Conversions {
    pub(crate) only_vectors: bool,
    /// For each column of pairs.
    pub(crate) pairs: Vec<PairColumns>,
    /// For each of the table's vectors, whether it came as bytes with their bits in no stated order.
    pub(crate) packed: Vec<bool>,
}

/// The headings and spellings of a table's columns, and summaries of its vectors. It holds no cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    schema: Schema,
    pairs: Vec<PairColumns>,
    /// One for each of the table's.
    vectors: Vec<VectorSummary>,
}

/// Some later records, and what a model reads of them.
pub struct Batch {
    /// Every field.
    pub records: Records,
    /// The columns that are learnt from.
    pub table: Table,
}

impl Template {
    /// How many of some records, evenly spaced, tell as much as all of them would.
    pub fn rows_needed(schema: &Schema) -> usize {
        let of_column = |column: &Column| match column.spelling {
            Spelling::Pairs if column.learnt => usize::MAX,
            Spelling::List(_) if column.learnt => vectors::SAMPLE,
            _ => 1,
        };
        schema.columns.iter().map(of_column).max().unwrap_or(1)
    }

    /// From the parts of a [`Dataset`](crate::Dataset).
    pub fn new(table: &Table, columns: &[Column], conversions: &Conversions) -> Self {
        // The headings of an earlier export name its reviewers.
        let is_kept = |column: &&Column| {
            column.kind != ColumnKind::Label && column.left_out != Some(LeftOut::EarlierResult)
        };
        let schema = Schema {
            version: Schema::VERSION,
            columns: columns.iter().filter(is_kept).cloned().collect(),
            classes: Classes::Unknown,
            only_vectors: conversions.only_vectors,
            packed_bits: false,
        };
        let summary = |(place, vectors): (usize, &Arc<Matrix>)| {
            VectorSummary::of(vectors, conversions.packed.get(place) == Some(&true))
        };
        let vectors = table.vectors.iter().enumerate().map(summary).collect();
        Self { schema, pairs: conversions.pairs.clone(), vectors }
    }

    /// For a table with no headings, made of a list of texts, or of an array from whose columns
    /// these `offsets` were subtracted. The array had `width` columns before any were dropped.
    pub fn without_headings(table: &Table, width: usize, offsets: &[(usize, f64)]) -> Self {
        let mut conversions = Conversions::default();
        let text = |text: &rarefind_core::Text| Column {
            role: Some(Role::Abstract),
            ..Column::new(&text.name, ColumnKind::Text, Spelling::Words)
        };
        let mut columns: Vec<Column> = table.texts.iter().map(text).collect();
        match &table.numbers {
            Some(numbers) if matches!(numbers.matrix.storage(), Storage::Sparse { .. }) => {
                columns.push(Column::new("features", ColumnKind::Number, Spelling::Pairs));
                conversions.pairs.push(PairColumns::new(1, width, offsets.to_vec(), numbers));
            }
            Some(_) => columns.extend((0..width).map(|place| {
                let offset = offsets.iter().find(|it| it.0 == place).map_or(0.0, |it| it.1);
                let notation = Notation::Number { mark: DecimalMark::Point, unit: String::new() };
                let spelling = Spelling::Scalar(Scalar { notation, offset });
                Column::new(&format!("x{}", place + 1), ColumnKind::Number, spelling)
            })),
            None => conversions.only_vectors = columns.is_empty(),
        }
        Self::new(table, &columns, &conversions)
    }

    /// Fails unless its parts fit together, as those from a stranger's file may not.
    pub(crate) fn check(&self) -> Result<()> {
        limits::check_columns(self.schema.columns.len())?;
        let is_sound = |column: &Column| match column.spelling {
            Spelling::List(length) => (1..=limits::INDEX as usize).contains(&length),
            _ => true,
        };
        let pairs = self.learnt().filter(|column| column.spelling == Spelling::Pairs).count();
        ensure!(
            self.schema.label().is_none()
                && self.schema.columns.iter().all(is_sound)
                && self.pairs.len() == pairs
                && self.pairs.iter().all(PairColumns::is_sound)
                && self.vectors.iter().all(VectorSummary::is_sound),
            "its columns do not fit together"
        );
        Ok(())
    }

    fn learnt(&self) -> impl Iterator<Item = &Column> {
        self.schema.columns.iter().filter(|column| column.learnt)
    }

    /// The headings of the columns that are learnt from.
    pub fn headings(&self) -> Vec<&str> {
        self.learnt().map(|column| column.name.as_str()).collect()
    }

    /// Reads files whose columns are lined up as [`Records::append_files`] does it.
    pub fn read(&self, paths: &[PathBuf], options: &ReadOptions) -> Result<Batch> {
        ensure!(!paths.is_empty(), "no file was given");
        let mut reader = Reader::new(self, options)?;
        for path in paths {
            reader.append(read::read(path, &reader.options, None)?)?;
        }
        let batch = reader.take()?;
        reader.finish().map(|()| batch)
    }

    /// As [`Template::read`], a few megabytes at a time where the format is CSV, TSV or LIBSVM, and
    /// otherwise a file at a time. A batch has the columns of the one before, and perhaps more.
    pub fn read_in_batches(
        &self,
        paths: &[PathBuf],
        options: &ReadOptions,
        visit: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<()> {
        let reader = Reader::new(self, options)?;
        let options = reader.options.clone();
        let shared = Mutex::new((reader, visit));
        let take = |sheet: Sheet| {
            let (reader, visit) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            reader.append(sheet)?;
            visit(reader.take()?)
        };
        for path in paths {
            take(read::read_in_batches(path, &options, &take)?)?;
        }
        shared.into_inner().unwrap_or_else(PoisonError::into_inner).0.finish()
    }

    /// The table of columns that are already in memory, with the vectors that go with them.
    pub fn read_frame(
        &self,
        names: &[String],
        columns: &[FrameColumn],
        vectors: Vec<Arc<Matrix>>,
        options: &ReadOptions,
    ) -> Result<Table> {
        let mut reader = Reader::new(self, options)?;
        reader.append(frame::sheet(names, columns, None)?)?;
        self.table(&reader.records, vectors, options.uint8)
    }

    /// The table of an array, whose columns go by their order. `exact` gives a cell as it was
    /// before it was [narrowed](narrow).
    pub fn read_array(
        &self,
        array: Arc<Matrix>,
        exact: impl Fn(usize, usize) -> f64,
        mut vectors: Vec<Arc<Matrix>>,
        uint8: Option<Uint8>,
    ) -> Result<Table> {
        let mut table = Table { rows: array.rows(), ..Table::default() };
        let scalars: Option<Vec<&Scalar>> = self.learnt().map(Column::learnt_scalar).collect();
        let is_list = |column: &Column| matches!(column.spelling, Spelling::List(_));
        let matrix = match (scalars, &self.pairs[..]) {
            _ if self.learnt().all(is_list) => {
                vectors.insert(0, array);
                None
            }
            (Some(scalars), _) => {
                let (given, width) = (array.columns(), scalars.len());
                ensure!(given == width, "the array has {given} columns, and the model {width}");
                let offsets = scalars.iter().map(|scalar| scalar.offset).enumerate();
                Some(shifted(array, offsets.filter(|it| it.1 != 0.0).collect(), exact))
            }
            (None, [pairs]) if self.learnt().count() == 1 => {
                Some(Arc::new(pairs.of_array(&array, exact)?))
            }
            _ => bail!(
                "the model reads the columns {}, so give a data frame and not an array",
                crate::cell::listed(&self.headings())
            ),
        };
        table.numbers = matrix.map(|matrix| Numbers { names: Arc::default(), matrix });
        self.add_vectors(&mut table, vectors, uint8)?;
        Ok(table)
    }

    fn table(
        &self,
        records: &Records,
        given: Vec<Arc<Matrix>>,
        uint8: Option<Uint8>,
    ) -> Result<Table> {
        // Lists and pairs are shaped by all the records that are read with them, so they come apart.
        let mut plain = records.clone();
        for column in &mut plain.schema.columns {
            column.learnt &= !matches!(column.spelling, Spelling::Pairs | Spelling::List(_));
        }
        let mut table = plain.into_dataset()?.table;
        let given = std::mem::take(&mut table.vectors).into_iter().chain(given).collect();
        let mut pairs = self.pairs.iter();
        for (column, cells) in self.schema.columns.iter().zip(&records.cells) {
            match column.spelling {
                Spelling::Pairs if column.learnt => {
                    let matrix =
                        Arc::new(pairs.next().context("a column is unknown")?.of_cells(cells)?);
                    match table.numbers {
                        None => table.numbers = Some(Numbers { names: Arc::default(), matrix }),
                        Some(_) => table.vectors.push(matrix),
                    }
                }
                Spelling::List(length) if column.learnt => {
                    let summary =
                        self.vectors.get(table.vectors.len()).context("a column is unknown")?;
                    let mut list = List::new(0, length);
                    list.highest_bit_first = column.highest_bit_first == Some(true);
                    let is_ordered = column.highest_bit_first.is_some();
                    let matrix = summary.of_list(parse_lists(cells, list)?, is_ordered, uint8);
                    table
                        .vectors
                        .push(matrix.with_context(|| format!("column `{}`", column.name))?);
                }
                _ => {}
            }
        }
        self.add_vectors(&mut table, given, uint8)?;
        Ok(table)
    }

    /// Adds the vectors that are no column of the records.
    fn add_vectors(
        &self,
        table: &mut Table,
        given: Vec<Arc<Matrix>>,
        uint8: Option<Uint8>,
    ) -> Result<()> {
        let summaries = self.vectors.get(table.vectors.len()..).unwrap_or_default();
        ensure!(
            given.len() >= summaries.len(),
            "the earlier records have vectors; give the new ones theirs with --vectors"
        );
        ensure!(given.len() == summaries.len(), "the earlier records have no such vectors");
        for (vectors, summary) in given.into_iter().zip(summaries) {
            let (count, rows) = (vectors.rows(), table.rows);
            ensure!(count == rows, "there are {count} vectors for {rows} records");
            table.vectors.push(summary.align(vectors, uint8)?);
        }
        Ok(())
    }
}

fn shifted(
    array: Arc<Matrix>,
    offsets: Vec<(usize, f64)>,
    exact: impl Fn(usize, usize) -> f64,
) -> Arc<Matrix> {
    if offsets.is_empty() {
        return array;
    }
    let mut values = Vec::with_capacity(array.rows() * array.columns());
    for row in 0..array.rows() {
        let mut cells = array.row(row as u32).to_dense(array.columns());
        for &(column, offset) in &offsets {
            cells[column] = narrow(exact(row, column) - offset);
        }
        values.extend(cells);
    }
    Arc::new(Matrix::dense(array.rows(), array.columns(), values))
}

/// Takes one sheet after another.
struct Reader<'a> {
    template: &'a Template,
    /// As the user gave them, but for what the template has settled.
    options: ReadOptions,
    uint8: Option<Uint8>,
    /// Those that have not been taken.
    records: Records,
    /// Those of `--vectors`, and how many records have been taken.
    vectors: Option<Matrix>,
    taken: usize,
}

impl<'a> Reader<'a> {
    fn new(template: &'a Template, given: &ReadOptions) -> Result<Self> {
        // The width of later bytes says what they are.
        let options = ReadOptions { no_label: true, uint8: Some(Uint8::Numbers), ..given.clone() };
        let read = |path: &PathBuf| crate::vectors::read(path, options.uint8);
        let vectors = given.vectors.as_ref().map(read).transpose()?.map(|read| read.matrix);
        let records = no_records(&template.schema)?;
        Ok(Self { template, options, uint8: given.uint8, records, vectors, taken: 0 })
    }

    fn append(&mut self, sheet: Sheet) -> Result<()> {
        self.records.append(sheet, &self.options)?;
        for column in &mut self.records.schema.columns[self.template.schema.columns.len()..] {
            column.leave_out(LeftOut::NotInFirstFile);
        }
        Ok(())
    }

    fn take(&mut self) -> Result<Batch> {
        let emptied = no_records(&self.records.schema)?;
        let records = std::mem::replace(&mut self.records, emptied);
        let rows = self.taken as u32..(self.taken + records.len()) as u32;
        self.taken += records.len();
        let mut given = Vec::new();
        if let Some(vectors) = &self.vectors {
            let count = vectors.rows();
            ensure!(count >= self.taken, "there are {count} vectors, and more records than that");
            given.push(Arc::new(vectors.select(&rows.collect::<Vec<_>>())));
        }
        Ok(Batch { table: self.template.table(&records, given, self.uint8)?, records })
    }

    fn finish(self) -> Result<()> {
        let count = self.vectors.map_or(self.taken, |vectors| vectors.rows());
        ensure!(count == self.taken, "there are {count} vectors for {} records", self.taken);
        Ok(())
    }
}

fn no_records(schema: &Schema) -> Result<Records> {
    Records::from_stored(schema.clone(), vec![Strings::default(); schema.columns.len()], 0)
}
