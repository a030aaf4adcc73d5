//! One column of a row group, as text or straight as numbers.

use super::spell::Leaf;
use crate::cell::{Scalar, spell_number};
use crate::limits;
use crate::precision::narrow;
use crate::read::Bytes;
use crate::stored_type::StoredType;
use crate::streamed::{NeedsText, convert};
use crate::vectors::List;
use anyhow::{Context, Result, ensure};
use parquet::basic::{ConvertedType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::file::reader::RowGroupReader;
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
    leaf: &'a Leaf,
    rows: usize,
    budget: &'a Budget<'a>,
}

impl<'a> Chunk<'a> {
    /// The first `rows` cells of a column.
    pub fn new(
        group: &'a dyn RowGroupReader,
        place: usize,
        leaf: &'a Leaf,
        rows: usize,
        budget: &'a Budget,
    ) -> Result<Self> {
        let column = Column { leaf, rows, budget };
        Ok(Self { reader: group.get_column_reader(place)?, column })
    }

    /// Visits each cell as text.
    pub fn for_each_cell(self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let (column, leaf, visit) = (&self.column, self.column.leaf, &mut visit);
        let is = |converted| leaf.descriptor.converted_type() == converted;
        match self.reader {
            ColumnReader::BoolColumnReader(reader) => column.cells(reader, visit, |&value, out| {
                let words = if leaf.is_list() { ["0", "1"] } else { ["false", "true"] };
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
                    leaf.integer(value, out);
                })
            }
            ColumnReader::Int64ColumnReader(reader) => {
                column.cells(reader, visit, |&value, out| {
                    let value = if is(ConvertedType::UINT_64) {
                        (value as u64).into()
                    } else {
                        value.into()
                    };
                    leaf.integer(value, out);
                })
            }
            ColumnReader::Int96ColumnReader(reader) => column.cells(reader, visit, |value, out| {
                leaf.integer(value.to_micros().into(), out);
            }),
            ColumnReader::ByteArrayColumnReader(reader) => {
                column.cells(reader, visit, |value, out| leaf.binary(value.data(), out))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                column.cells(reader, visit, |value, out| leaf.binary(value.data(), out))
            }
        }
    }

    /// The values that its text would give, and the first row that says NaN.
    pub fn scalars(self, scalar: &Scalar) -> Result<(Vec<f32>, Option<usize>)> {
        let (column, leaf) = (&self.column, self.column.leaf);
        let is_bare = matches!(leaf.stored, Some(StoredType::Integer | StoredType::Double));
        let is_direct = is_bare && !leaf.is_list() && scalar.is_plain();
        let (mut values, mut first_nan) = (Vec::with_capacity(column.rows), None);
        let out = &mut values;
        match self.reader {
            ColumnReader::DoubleColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| narrow(value), out)
            }
            ColumnReader::FloatColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| narrow(value.into()), out)
            }
            ColumnReader::Int32ColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| value as f32, out)
            }
            ColumnReader::Int64ColumnReader(reader) if is_direct => {
                column.numbers(reader, |&value| value as f64 as f32, out)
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
        let leaf = self.column.leaf;
        let is_bytes = leaf.stored == Some(StoredType::Bytes) && !leaf.is_list();
        match self.reader {
            ColumnReader::FloatColumnReader(reader) => self.column.vectors(reader, list, |&it| it),
            ColumnReader::DoubleColumnReader(reader) => {
                self.column.vectors(reader, list, |&value| value as f32)
            }
            ColumnReader::ByteArrayColumnReader(reader) if is_bytes => {
                self.column.fingerprints(reader, list)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) if is_bytes => {
                self.column.fingerprints(reader, list)
            }
            _ => self.for_each_cell(|cell| list.push(cell)),
        }
    }

    /// Whether every value is UTF-8 with no control character but those that lay out a text.
    pub fn holds_only_text(self) -> Result<bool> {
        #[derive(Debug, thiserror::Error)]
        #[error("the bytes are no text")]
        struct NoText;

        fn check(values: &[impl AsBytes], _: &[i16]) -> Result<usize> {
            let is_odd =
                |letter: char| letter.is_control() && !matches!(letter, '\t' | '\n' | '\r');
            let length =
                |bytes| str::from_utf8(bytes).ok().filter(|it| !it.contains(is_odd)).map(str::len);
            Ok(values
                .iter()
                .map(|value| length(value.as_bytes()))
                .sum::<Option<_>>()
                .ok_or(NoText)?)
        }
        let checked = match self.reader {
            ColumnReader::ByteArrayColumnReader(reader) => self.column.records(reader, check),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.column.records(reader, check)
            }
            _ => return Ok(false),
        };
        match checked {
            Err(error) if error.is::<NoText>() => Ok(false),
            checked => checked.map(|()| true),
        }
    }
}

impl Column<'_> {
    /// Visits the values of each record: none for a null, and any number for a list. `visit`
    /// is also given their levels of definition, and returns the bytes that it made of them.
    #[inline]
    fn records<T: DataType>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        mut visit: impl FnMut(&[T::T], &[i16]) -> Result<usize>,
    ) -> Result<()> {
        let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (deepest, mut left) = (self.leaf.descriptor.max_def_level(), self.rows);
        while left > 0 {
            let (_, _, levels) = reader.read_records(
                left.min(BATCH),
                Some(&mut defined),
                Some(&mut repeated),
                &mut values,
            )?;
            ensure!(levels > 0, UNEVEN);
            let (mut start, mut end, mut first_level, mut bytes) = (0, 0, 0, 0);
            for level in 0..levels {
                end += usize::from(defined.get(level).is_none_or(|&depth| depth == deepest));
                if repeated.get(level + 1).is_none_or(|&depth| depth == 0) {
                    let depths = defined.get(first_level..=level).unwrap_or_default();
                    bytes += visit(values.get(start..end).context(DAMAGED)?, depths)?;
                    first_level = level + 1;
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

    /// The members of one record, with none for each null in a list.
    fn members<'v, V>(
        &self,
        values: &'v [V],
        depths: &[i16],
    ) -> impl Iterator<Item = Option<&'v V>> {
        let leaf = &self.leaf.descriptor;
        let may_be_null = self.leaf.is_list() && leaf.self_type().is_optional();
        let (deepest, mut values) = (leaf.max_def_level(), values.iter());
        // A column in which nothing can be null has no levels.
        let depths = depths.iter().copied().chain(depths.is_empty().then_some(deepest));
        depths.filter_map(move |depth| match deepest - depth {
            0 => values.next().map(Some),
            1 if may_be_null => Some(None),
            _ => None,
        })
    }

    /// A list of numbers becomes `[1,null,2]`, and a list of strings `a; b`.
    fn cells<T: DataType>(
        &self,
        reader: ColumnReaderImpl<T>,
        visit: &mut dyn FnMut(&str) -> Result<()>,
        spell: impl Fn(&T::T, &mut String),
    ) -> Result<()> {
        let is_vector =
            self.leaf.is_list() && self.leaf.descriptor.physical_type() != Type::BYTE_ARRAY;
        let (open, between, close) = if is_vector { ("[", ",", "]") } else { ("", "; ", "") };
        let mut cell = String::new();
        self.records(reader, |values, depths| {
            cell.clear();
            for value in self.members(values, depths).filter(|value| is_vector || value.is_some()) {
                cell += if cell.is_empty() { open } else { between };
                let before = cell.len();
                if let Some(value) = value {
                    spell(value, &mut cell);
                }
                // NaN is spelt as nothing too.
                cell += if is_vector && cell.len() == before { "null" } else { "" };
                limits::check_cell(cell.len()).with_context(|| {
                    format!("column `{}`", self.leaf.descriptor.path().string())
                })?;
            }
            cell += if cell.is_empty() { "" } else { close };
            visit(&cell).map(|()| cell.len())
        })
    }

    /// For a column that is no list. A null becomes NaN.
    fn numbers<T: DataType>(
        &self,
        mut reader: ColumnReaderImpl<T>,
        narrow: impl Fn(&T::T) -> f32,
        out: &mut Vec<f32>,
    ) -> Result<()> {
        let (mut defined, mut values) = (Vec::new(), Vec::new());
        while out.len() < self.rows {
            let wanted = (self.rows - out.len()).min(BATCH);
            let (rows, ..) = reader.read_records(wanted, Some(&mut defined), None, &mut values)?;
            ensure!(rows > 0, UNEVEN);
            let mut present = values.iter().map(&narrow);
            if values.len() == rows {
                out.extend(present);
            } else {
                let next = |depth| {
                    (depth == self.leaf.descriptor.max_def_level()).then(|| present.next())?
                };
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
        let mut row = Vec::new();
        self.records(reader, |values, depths| {
            row.clear();
            if values.len() == depths.len() {
                row.extend(values.iter().map(&narrow));
            } else {
                row.extend(self.members(values, depths).map(|it| it.map_or(f32::NAN, &narrow)));
            }
            if row.is_empty() { list.push_blank() } else { list.push_values(&mut row) }?;
            Ok(row.len())
        })
    }

    fn fingerprints<T: DataType>(
        &self,
        reader: ColumnReaderImpl<T>,
        list: &mut List,
    ) -> Result<()> {
        self.records(reader, |values, _| match values.first().map(AsBytes::as_bytes) {
            Some(bytes) => list.push_bytes(bytes).map(|()| bytes.len()),
            None => list.push_blank().map(|()| 0),
        })
    }
}
