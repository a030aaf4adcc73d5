//! One column of a row group, as text or straight as numbers.

use super::spell;
use crate::cell::{Scalar, spell_number};
use crate::limits;
use crate::read::Bytes;
use crate::streamed::{List, NeedsText, convert};
use anyhow::{Context, Result, ensure};
use parquet::basic::{ConvertedType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescriptor;
use std::sync::atomic::{AtomicU64, Ordering};

const BATCH: usize = 1024;
const UNEVEN: &str = "its columns differ in length";
const DAMAGED: &str = "a column is damaged";

/// Counts the bytes that come out of a file. Many cells can point to one string in a dictionary.
pub(super) struct Budget<'a> {
    file: &'a Bytes,
    spent: AtomicU64,
}

impl<'a> Budget<'a> {
    pub fn new(file: &'a Bytes) -> Self {
        Self { file, spent: AtomicU64::new(0) }
    }

    /// Lets go of the file's pages.
    pub fn release(&self) {
        self.file.release();
    }

    fn spend(&self, bytes: usize) -> Result<()> {
        const RELEASE_EVERY: u64 = 1 << 20;
        let before = self.spent.fetch_add(bytes as u64, Ordering::Relaxed);
        let after = before + bytes as u64;
        if before / RELEASE_EVERY != after / RELEASE_EVERY {
            self.release();
        }
        limits::check_unpacked(self.file.len() as u64, after)
    }
}

pub(super) struct Chunk<'a> {
    reader: ColumnReader,
    column: Column<'a>,
}

struct Column<'a> {
    leaf: &'a ColumnDescriptor,
    rows: usize,
    budget: &'a Budget<'a>,
}

impl<'a> Chunk<'a> {
    /// The first `rows` cells of a column.
    pub fn new(
        group: &'a dyn RowGroupReader,
        place: usize,
        rows: usize,
        budget: &'a Budget,
    ) -> Result<Self> {
        let column = Column { leaf: group.metadata().column(place).column_descr(), rows, budget };
        Ok(Self { reader: group.get_column_reader(place)?, column })
    }

    /// Visits each cell as text.
    pub fn for_each_cell(self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let (column, leaf, visit) = (&self.column, self.column.leaf, &mut visit);
        let is = |converted| leaf.converted_type() == converted;
        match self.reader {
            ColumnReader::BoolColumnReader(reader) => column.cells(reader, visit, |&value, out| {
                let words = if leaf.max_rep_level() > 0 { ["0", "1"] } else { ["false", "true"] };
                *out += words[usize::from(value)];
            }),
            ColumnReader::FloatColumnReader(reader) => {
                column.cells(reader, visit, |&value, out| spell_number(value, out))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                column.cells(reader, visit, |&value, out| spell_number(value, out))
            }
            ColumnReader::Int32ColumnReader(reader) => {
                column.cells(reader, visit, |&value, out| {
                    let value = if is(ConvertedType::UINT_32) {
                        (value as u32).into()
                    } else {
                        value.into()
                    };
                    spell::integer(value, leaf, out);
                })
            }
            ColumnReader::Int64ColumnReader(reader) => {
                column.cells(reader, visit, |&value, out| {
                    let value = if is(ConvertedType::UINT_64) {
                        (value as u64).into()
                    } else {
                        value.into()
                    };
                    spell::integer(value, leaf, out);
                })
            }
            ColumnReader::Int96ColumnReader(reader) => column.cells(reader, visit, |value, out| {
                spell::time(i128::from(value.to_micros()) * 1000, out);
            }),
            ColumnReader::ByteArrayColumnReader(reader) => {
                column.cells(reader, visit, |value, out| spell::binary(value.data(), leaf, out))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                column.cells(reader, visit, |value, out| spell::binary(value.data(), leaf, out))
            }
        }
    }

    /// The values that its text would give, and the first row that says NaN.
    pub fn scalars(self, scalar: &Scalar) -> Result<(Vec<f32>, Option<usize>)> {
        use ConvertedType::{INT_8, INT_16, INT_32, INT_64, NONE, UINT_8, UINT_16};
        let (column, leaf) = (&self.column, self.column.leaf);
        let is_bare = match leaf.converted_type() {
            INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16 => true,
            converted => converted == NONE && leaf.logical_type_ref().is_none(),
        };
        let is_direct = is_bare && leaf.max_rep_level() == 0 && scalar.is_plain();
        let (mut values, mut first_nan) = (Vec::with_capacity(column.rows), None);
        let (out, offset) = (&mut values, scalar.offset);
        match self.reader {
            ColumnReader::DoubleColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| value - offset, out)
            }
            // Past an offset, a float and its shortest spelling differ.
            ColumnReader::FloatColumnReader(reader) if is_direct && offset == 0.0 => {
                column.numbers(reader, |&value| value.into(), out)
            }
            ColumnReader::Int32ColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| f64::from(value) - offset, out)
            }
            ColumnReader::Int64ColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| value as f64 - offset, out)
            }
            _ => self.for_each_cell(|cell| {
                values.push(convert(scalar, cell, values.len(), &mut first_nan)?);
                Ok(())
            }),
        }?;
        Ok((values, first_nan))
    }

    /// Adds each cell's vector.
    pub fn add_to(self, list: &mut List) -> Result<()> {
        match self.reader {
            ColumnReader::FloatColumnReader(reader) => self.column.vectors(reader, list, |&it| it),
            ColumnReader::DoubleColumnReader(reader) => {
                self.column.vectors(reader, list, |&value| value as f32)
            }
            _ => self.for_each_cell(|cell| list.push(cell)),
        }
    }
}

impl Column<'_> {
    /// Visits the values of each record: none for a null, and any number for a list. `visit`
    /// returns the bytes that it made of them.
    #[inline]
    fn records<T: DataType>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        mut visit: impl FnMut(&[T::T]) -> Result<usize>,
    ) -> Result<()> {
        let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (deepest, mut left) = (self.leaf.max_def_level(), self.rows);
        while left > 0 {
            let (_, _, levels) = reader.read_records(
                left.min(BATCH),
                Some(&mut defined),
                Some(&mut repeated),
                &mut values,
            )?;
            ensure!(levels > 0, UNEVEN);
            let (mut start, mut end, mut bytes) = (0, 0, 0);
            for level in 0..levels {
                end += usize::from(defined.get(level).is_none_or(|&depth| depth == deepest));
                if repeated.get(level + 1).is_none_or(|&depth| depth == 0) {
                    bytes += visit(values.get(start..end).context(DAMAGED)?)?;
                    (start, left) = (end, left.checked_sub(1).context(DAMAGED)?);
                    if bytes > limits::CELL {
                        self.budget.spend(std::mem::take(&mut bytes))?;
                    }
                }
            }
            self.budget.spend(bytes)?;
            defined.clear();
            repeated.clear();
            values.clear();
        }
        self.budget.release();
        Ok(())
    }

    /// A list of numbers becomes `[1,2]`, and a list of strings `a; b`.
    fn cells<T: DataType>(
        &self,
        reader: ColumnReaderImpl<T>,
        visit: &mut dyn FnMut(&str) -> Result<()>,
        spell: impl Fn(&T::T, &mut String),
    ) -> Result<()> {
        let is_vector =
            self.leaf.max_rep_level() > 0 && self.leaf.physical_type() != Type::BYTE_ARRAY;
        let (open, between, close) = if is_vector { ("[", ",", "]") } else { ("", "; ", "") };
        let mut cell = String::new();
        self.records(reader, |values| {
            cell.clear();
            for value in values {
                cell += if cell.is_empty() { open } else { between };
                spell(value, &mut cell);
                limits::check_cell(cell.len())
                    .with_context(|| format!("column `{}`", self.leaf.path().string()))?;
            }
            cell += if cell.is_empty() { "" } else { close };
            visit(&cell).map(|()| cell.len())
        })
    }

    /// For a column that is no list. A null becomes NaN.
    fn numbers<T: DataType>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        widen: impl Fn(&T::T) -> f64,
        out: &mut Vec<f32>,
    ) -> Result<()> {
        let (mut defined, mut values) = (Vec::new(), Vec::new());
        while out.len() < self.rows {
            let wanted = (self.rows - out.len()).min(BATCH);
            let (rows, ..) = reader.read_records(wanted, Some(&mut defined), None, &mut values)?;
            ensure!(rows > 0, UNEVEN);
            let mut present = values.iter().map(|value| widen(value) as f32);
            if values.len() == rows {
                out.extend(present);
            } else {
                let next = |depth| (depth == self.leaf.max_def_level()).then(|| present.next())?;
                out.extend(defined.iter().copied().map(next).map(|it| it.unwrap_or(f32::NAN)));
            }
            defined.clear();
            values.clear();
        }
        ensure!(!out.iter().fold(false, |any, value| any | value.is_infinite()), NeedsText);
        self.budget.spend(self.rows)
    }

    fn vectors<T: DataType>(
        &self,
        reader: ColumnReaderImpl<T>,
        list: &mut List,
        narrow: impl Fn(&T::T) -> f32,
    ) -> Result<()> {
        self.records(reader, |values| {
            if values.is_empty() {
                return list.push_blank().map(|()| 0);
            }
            let is_finite = values.iter().fold(true, |all, value| all & narrow(value).is_finite());
            ensure!(values.len() == list.length && is_finite, NeedsText);
            list.values.extend(values.iter().map(&narrow));
            Ok(values.len())
        })
    }
}
