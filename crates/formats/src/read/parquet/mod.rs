//! Parquet, a few columns at a time. Each leaf of the schema is a column.

mod column;
mod spell;

use super::{Bytes, HEAD, Reading};
use crate::stored_type::StoredType;
use crate::{Sheet, arrow_schema, limits};
use anyhow::{Context, Result, ensure};
use column::{Budget, Chunk};
use parquet::basic::Compression;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;
use rayon::prelude::*;
use spell::Leaf;

/// The rows that are filled in together, and stay in the cache meanwhile.
const TILE: usize = 128;

pub(super) fn read(bytes: &Bytes, reading: &Reading) -> Result<Sheet> {
    let file = SerializedFileReader::new(bytes::Bytes::from_owner(bytes.clone()))
        .context("the Parquet file is damaged or cut short")?;
    let leaves = file.metadata().file_metadata().schema_descr().columns();
    let groups = file.metadata().row_groups();
    let chunks =
        || groups.iter().flat_map(|group| group.columns().iter().map(move |it| (group, it)));
    let total = |sum: u64, size: i64| sum.saturating_add(size.unsigned_abs());
    let size = bytes.len() as u64;
    limits::check_unpacked(size, chunks().map(|it| it.1.uncompressed_size()).fold(0, total))?;
    limits::check_unpacked(size, chunks().map(|it| it.1.num_values()).fold(0, total))?;
    limits::check_unpacked(size, chunks().map(|it| it.0.num_rows()).fold(0, total))?;

    ensure!(
        !chunks().any(|it| matches!(it.1.compression(), Compression::BROTLI(_) | Compression::LZO)),
        "it is compressed with Brotli or LZO; save it with Snappy, Zstandard, gzip or LZ4"
    );

    let names: Vec<String> = leaves.iter().map(|leaf| name_of(leaf)).collect();
    let mut sheet = Sheet::new(&reading.source, &names)?;
    let leaves = typed(&file, &names, bytes)?;
    let stored_type = |leaf: &Leaf| leaf.stored.clone().filter(|_| !leaf.is_list());
    sheet.stored_types = leaves.iter().map(stored_type).collect();
    let read_up_to = |sheet: &mut Sheet, rows: usize| {
        let budget = Budget::new(bytes);
        for (place, group) in groups.iter().enumerate().filter(|_| !leaves.is_empty()) {
            let wanted = (group.num_rows().unsigned_abs() as usize).min(rows - sheet.rows);
            if wanted > 0 {
                add_rows(sheet, &*file.get_row_group(place)?, &leaves, wanted, &budget)?;
            }
        }
        anyhow::Ok(())
    };
    if reading.planner.is_some() {
        read_up_to(&mut sheet, HEAD)?;
        reading.plan(&mut sheet)?;
        sheet.truncate(0);
    }
    read_up_to(&mut sheet, usize::MAX)?;
    Ok(sheet)
}

/// The columns with their types. Older programs store text as bytes and do not say that it is text,
/// so bytes are text where every cell reads as that.
fn typed(file: &dyn FileReader, names: &[String], bytes: &Bytes) -> Result<Vec<Leaf>> {
    let about = file.metadata().file_metadata();
    let mut entries = about.key_value_metadata().into_iter().flatten();
    let encoded =
        entries.find(|entry| entry.key == arrow_schema::KEY).and_then(|it| it.value.as_ref());
    let in_arrow = encoded.and_then(|encoded| arrow_schema::decode(encoded)).unwrap_or_default();
    let (mut leaves, budget) = (Vec::new(), Budget::new(bytes));
    for (place, descriptor) in about.schema_descr().columns().iter().enumerate() {
        let mut leaf = Leaf::new(descriptor.clone(), in_arrow.get(&names[place]));
        let mut is_text = leaf.stored == Some(StoredType::Bytes);
        for group in 0..file.num_row_groups() {
            if is_text {
                let group = file.get_row_group(group)?;
                let rows = group.metadata().num_rows().unsigned_abs() as usize;
                is_text = Chunk::new(&*group, place, &leaf, rows, &budget)?.holds_only_text()?;
            }
        }
        leaf.stored.take_if(|_| is_text);
        leaves.push(leaf);
    }
    Ok(leaves)
}

/// Adds the first rows of a group. Readers for all its columns at once would each hold a page and
/// a dictionary, which can be more than the pool itself.
fn add_rows(
    sheet: &mut Sheet,
    group: &dyn RowGroupReader,
    leaves: &[Leaf],
    rows: usize,
    budget: &Budget,
) -> Result<()> {
    let (first, streamed) = (sheet.rows, &mut sheet.streamed);
    let chunk = |place: usize| Chunk::new(group, place, &leaves[place], rows, budget);
    let texts = sheet.columns.par_iter_mut().enumerate();
    let texts =
        texts.filter(|it| streamed.slot(it.0).is_none() && streamed.list_at(it.0).is_none());
    let read = texts.map(|(place, cells)| {
        chunk(place)?.for_each_cell(|cell| {
            cells.push(cell);
            Ok(())
        })
    });
    read.collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
    if let Some(list) = &mut streamed.list {
        chunk(list.place)?.add_to(list)?;
    }

    let slots = streamed.slots.iter().enumerate();
    let slots: Vec<_> = slots.filter_map(|(place, slot)| Some((place, slot.as_ref()?))).collect();
    let added = rayon::iter::repeat_n(0.0, rows * streamed.width);
    streamed.values.par_extend(added);
    // Sixteen values of a row fill a cache line, if the columns are short enough to hold so many.
    for slots in slots.chunks(((4 << 20) / rows).clamp(2, 16)) {
        let read = slots.par_iter().map(|(place, (_, scalar))| chunk(*place)?.scalars(scalar));
        let columns = read.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let nans = columns.iter().filter_map(|(_, nan)| Some(first + (*nan)?));
        streamed.first_nan = nans.chain(streamed.first_nan).min();
        let width = streamed.width;
        let tiles = streamed.values[first * width..].par_chunks_mut(TILE * width);
        tiles.enumerate().for_each(|(tile, values)| {
            for ((_, (slot, _)), (column, _)) in slots.iter().zip(&columns) {
                let rows = values.chunks_exact_mut(width).zip(&column[tile * TILE..]);
                rows.for_each(|(row, value)| row[*slot] = *value);
            }
        });
        budget.release();
    }
    sheet.rows += rows;
    Ok(())
}

/// The path to a leaf, without the levels that only spell out a list.
fn name_of(leaf: &ColumnDescriptor) -> String {
    let is_scaffold = |part: &str| {
        leaf.max_rep_level() > 0 && ["list", "element", "item", "array", "bag"].contains(&part)
    };
    let parts = leaf.path().parts().iter().enumerate();
    let kept: Vec<&str> =
        parts.filter(|(at, part)| *at == 0 || !is_scaffold(part)).map(|it| &**it.1).collect();
    kept.join(".")
}
