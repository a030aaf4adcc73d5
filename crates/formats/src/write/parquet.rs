//! Parquet, with integers, doubles and strings.

use super::{Export, Written, in_order};
use anyhow::Result;
use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{
    ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer,
};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::properties::{WriterProperties, WriterPropertiesPtr};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

pub(super) fn write(export: &Export, out: impl Write + Send) -> Result<()> {
    let types: Vec<Physical> =
        export.columns.par_iter().map(|it| type_of(it, export.rows)).collect();
    let fields = export.columns.iter().zip(&types).map(|(column, &physical)| {
        Type::primitive_type_builder(&column.name, physical)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type((physical == Physical::BYTE_ARRAY).then_some(LogicalType::String))
            .build()
            .map(Arc::new)
    });
    let schema = Type::group_type_builder("records")
        .with_fields(fields.collect::<Result<_, _>>()?)
        .build()?;
    // Few abstracts or measurements recur, and Snappy finds the values that do.
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .build();
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
    let (leaves, properties) = (file.schema_descr().columns().to_vec(), file.properties().clone());
    let encode_group = |rows: Range<usize>| {
        let columns = export.columns.par_iter().zip(&leaves);
        let encode = |(column, leaf)| encode(column, leaf, &properties, rows.clone());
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
    leaf: &ColumnDescPtr,
    properties: &WriterPropertiesPtr,
    rows: Range<usize>,
) -> Result<(Bytes, ColumnCloseResult)> {
    let mut bytes = TrackedWrite::new(Vec::new());
    let pages = Box::new(SerializedPageWriter::new(&mut bytes));
    let writer = get_column_writer(leaf.clone(), properties.clone(), pages);
    let about = match leaf.physical_type() {
        Physical::INT64 => fill::<Int64Type>(writer, column, rows, |cell| cell.parse().ok()),
        Physical::DOUBLE => fill::<DoubleType>(writer, column, rows, |cell| column.number(cell)),
        _ => fill::<ByteArrayType>(writer, column, rows, |cell| Some(ByteArray::from(cell))),
    }?;
    Ok((bytes.into_inner()?.into(), about))
}

/// A missing marker among numbers becomes null, which is how Parquet says the same.
fn type_of(column: &Written, rows: usize) -> Physical {
    let all = |fits: &dyn Fn(&str) -> bool| {
        column.is_numeric()
            && (0..rows)
                .map(|at| column.cell(at))
                .all(|cell| fits(&cell) || crate::cell::is_missing(&cell))
    };
    if all(&|cell| cell.parse::<i64>().is_ok() && !crate::cell::has_leading_zero(cell)) {
        Physical::INT64
    } else if all(&|cell| column.number(cell).is_some()) {
        Physical::DOUBLE
    } else {
        Physical::BYTE_ARRAY
    }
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
