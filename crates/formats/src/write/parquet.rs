//! Parquet, with the types that a Parquet file came with, and otherwise numbers and strings.

use super::{Export, Written, in_order};
use crate::arrow_schema;
use crate::cell::{
    DAY, has_leading_zero, is_missing, parse_bytes, parse_duration, parse_moment, parse_time,
    parse_uuid,
};
use crate::stored_type::{StoredType, TimeUnit};
use anyhow::Result;
use bytes::Bytes;
use parquet::basic::{self, Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{
    ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer,
};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, Int32Type,
    Int64Type,
};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

pub(super) fn write(export: &Export, out: impl Write + Send) -> Result<()> {
    let types: Vec<_> = export.columns.par_iter().map(|it| type_of(it, export.rows)).collect();
    let named =
        || export.columns.iter().zip(&types).map(|(column, it)| (&*column.name, it.as_ref()));
    let fields = named().map(|(name, stored)| field(name, stored).map(Arc::new));
    let in_arrow = KeyValue::new(arrow_schema::KEY.to_owned(), arrow_schema::encode(named()));
    let schema = Type::group_type_builder("records")
        .with_fields(fields.collect::<Result<_, _>>()?)
        .build()?;
    // Few abstracts or measurements recur, and Snappy finds the values that do.
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_key_value_metadata(Some(vec![in_arrow]))
        .build();
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
    let (leaves, properties) = (file.schema_descr().columns().to_vec(), file.properties().clone());
    let encode_group = |rows: Range<usize>| {
        let columns = export.columns.par_iter().zip(&types).zip(&leaves);
        let encode = |((column, stored), leaf): ((_, &Option<_>), _)| {
            encode(column, stored.as_ref(), leaf, &properties, rows.clone())
        };
        columns.map(encode).collect::<Result<Vec<_>>>()
    };
    let groups = export.parts(group_rows(export));
    in_order(&groups, rayon::current_num_threads(), encode_group, |chunks| {
        let mut group = file.next_row_group()?;
        chunks.into_iter().try_for_each(|(bytes, about)| group.append_column(&bytes, about))?;
        Ok(group.close().map(drop)?)
    })?;
    file.close()?;
    Ok(())
}

/// Threads take a row group each, so its longest column has about a page: 1 MiB, or 65,536 numbers.
fn group_rows(export: &Export) -> usize {
    let sample = || (0..export.rows).step_by(export.rows / 64 + 1);
    let bytes = |column: &Written| sample().map(|at| column.cell(at).len()).sum::<usize>();
    let longest = export.columns.iter().map(bytes).fold(1, usize::max);
    ((sample().len() << 20) / longest).clamp(1 << 10, 1 << 16)
}

/// The pages of one column of a row group, and what the file's footer says of them.
fn encode(
    column: &Written,
    stored: Option<&StoredType>,
    leaf: &ColumnDescPtr,
    properties: &WriterPropertiesPtr,
    rows: Range<usize>,
) -> Result<(Bytes, ColumnCloseResult)> {
    let mut bytes = TrackedWrite::new(Vec::new());
    let pages = Box::new(SerializedPageWriter::new(&mut bytes));
    let writer = get_column_writer(leaf.clone(), properties.clone(), pages);
    let whole = |cell: &str| integer(cell, stored?);
    let bytes_of = |cell: &str| match stored {
        Some(stored) => binary(cell, stored).map(ByteArray::from),
        None => Some(ByteArray::from(cell)),
    };
    let about = match leaf.physical_type() {
        Physical::BOOLEAN => fill::<BoolType>(writer, column, rows, |cell| cell.parse().ok()),
        Physical::INT32 => {
            fill::<Int32Type>(writer, column, rows, |cell| whole(cell)?.try_into().ok())
        }
        Physical::INT64 => fill::<Int64Type>(writer, column, rows, whole),
        Physical::DOUBLE => fill::<DoubleType>(writer, column, rows, |cell| double(cell, column)),
        Physical::FIXED_LEN_BYTE_ARRAY => {
            fill::<FixedLenByteArrayType>(writer, column, rows, |cell| {
                bytes_of(cell).map(Into::into)
            })
        }
        _ => fill::<ByteArrayType>(writer, column, rows, bytes_of),
    }?;
    Ok((bytes.into_inner()?.into(), about))
}

/// The first type that every cell fits, or none for text. A missing marker becomes null, which is
/// how Parquet says the same.
fn type_of(column: &Written, rows: usize) -> Option<StoredType> {
    let numbers =
        [StoredType::Integer, StoredType::Double].into_iter().filter(|_| column.is_numeric());
    column.stored_type.cloned().into_iter().chain(numbers).find(|stored| {
        let fits = |cell: &str| match stored {
            StoredType::Boolean => cell.parse::<bool>().is_ok(),
            StoredType::Double => double(cell, column).is_some(),
            StoredType::Bytes | StoredType::Uuid => binary(cell, stored).is_some(),
            _ => integer(cell, stored).is_some(),
        };
        (0..rows).map(|at| column.cell(at)).all(|cell| fits(&cell) || is_missing(&cell))
    })
}

fn field(name: &str, stored: Option<&StoredType>) -> parquet::errors::Result<Type> {
    let unit_of = |unit: &TimeUnit| match unit {
        TimeUnit::Nanoseconds => basic::TimeUnit::NANOS,
        TimeUnit::Microseconds => basic::TimeUnit::MICROS,
        TimeUnit::Milliseconds => basic::TimeUnit::MILLIS,
        TimeUnit::Seconds => unreachable!("only a duration is in seconds"),
    };
    let (physical, logical) = match stored {
        None => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Some(StoredType::Boolean) => (Physical::BOOLEAN, None),
        Some(StoredType::Integer | StoredType::Duration(_)) => (Physical::INT64, None),
        Some(StoredType::Double) => (Physical::DOUBLE, None),
        Some(StoredType::Bytes) => (Physical::BYTE_ARRAY, None),
        Some(StoredType::Uuid) => (Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::Uuid)),
        Some(StoredType::Date) => (Physical::INT32, Some(LogicalType::Date)),
        Some(StoredType::Time(unit)) => {
            let is_short = *unit == TimeUnit::Milliseconds;
            let physical = if is_short { Physical::INT32 } else { Physical::INT64 };
            (physical, Some(LogicalType::time(false, unit_of(unit))))
        }
        Some(StoredType::Timestamp { unit, zone }) => {
            (Physical::INT64, Some(LogicalType::timestamp(zone.is_some(), unit_of(unit))))
        }
    };
    Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_length(if stored == Some(&StoredType::Uuid) { 16 } else { -1 })
        .with_logical_type(logical)
        .build()
}

/// A cell as a count of its type's unit, if that loses nothing.
fn integer(cell: &str, stored: &StoredType) -> Option<i64> {
    let (nanoseconds, unit) = match stored {
        StoredType::Date => (parse_moment(cell, false)?, DAY),
        StoredType::Time(unit) => (parse_time(cell)?, unit.nanoseconds()),
        StoredType::Duration(unit) => (parse_duration(cell)?, unit.nanoseconds()),
        StoredType::Timestamp { unit, zone } => {
            (parse_moment(cell, zone.is_some())?, unit.nanoseconds())
        }
        _ => return cell.parse().ok().filter(|_| !has_leading_zero(cell)),
    };
    (nanoseconds / unit).try_into().ok().filter(|_| nanoseconds % unit == 0)
}

/// A column that came as doubles goes out so, even if it is not learnt from as numbers.
fn double(cell: &str, column: &Written) -> Option<f64> {
    let came_as_double = column.stored_type == Some(&StoredType::Double);
    column.number(cell).or_else(|| cell.parse().ok().filter(|_| came_as_double))
}

fn binary(cell: &str, stored: &StoredType) -> Option<Vec<u8>> {
    if *stored == StoredType::Uuid { parse_uuid(cell) } else { parse_bytes(cell) }
}

fn fill<T: DataType>(
    writer: ColumnWriter,
    column: &Written,
    rows: Range<usize>,
    value: impl Fn(&str) -> Option<T::T>,
) -> Result<ColumnCloseResult> {
    const BATCH: usize = 1024;
    let mut writer = get_typed_column_writer::<T>(writer);
    for start in rows.clone().step_by(BATCH) {
        let (mut values, mut defined) = (Vec::new(), Vec::new());
        for cell in (start..rows.end.min(start + BATCH)).map(|at| column.cell(at)) {
            let value = Some(&*cell).filter(|cell| !cell.is_empty()).and_then(&value);
            defined.push(i16::from(value.is_some()));
            values.extend(value);
        }
        writer.write_batch(&values, Some(&defined), None)?;
    }
    Ok(writer.close()?)
}
