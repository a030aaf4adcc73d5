//! The sizes past which a file is refused.

use anyhow::{Result, ensure};

const MIB: usize = 1 << 20;

/// The bytes in one line of a text file.
pub const LINE: usize = 16 * MIB;
/// The bytes in one cell or field.
pub const CELL: usize = 4 * MIB;
/// The named columns of a table.
pub const COLUMNS: usize = 100_000;
/// The highest column index of a LIBSVM file.
pub const INDEX: u32 = 1 << 25;
/// The levels of elements in XML.
pub const NESTING: usize = 64;
/// The exports in one zip archive.
pub const PACKED_FILES: usize = 1000;

/// The most bytes that a compressed file of this size may unpack to.
///
/// Tables of zeros and ones shrink about a hundredfold, and deflate can reach a thousandfold.
pub fn unpacked(packed: u64) -> u64 {
    packed.saturating_mul(400).clamp(64 << 20, 64 << 30)
}

pub(crate) fn check_unpacked(packed: u64, unpacked_size: u64) -> Result<()> {
    let limit = unpacked(packed);
    ensure!(
        unpacked_size <= limit,
        "it unpacks to more than {} MiB, the limit for a compressed file of its size",
        limit >> 20
    );
    Ok(())
}

#[inline]
pub(crate) fn check_cell(bytes: usize) -> Result<()> {
    ensure!(bytes <= CELL, "a cell is longer than the limit of {} MiB", CELL / MIB);
    Ok(())
}

pub(crate) fn check_line(bytes: usize) -> Result<()> {
    ensure!(bytes <= LINE, "the line is longer than the limit of {} MiB", LINE / MIB);
    Ok(())
}

pub(crate) fn check_columns(columns: usize) -> Result<()> {
    ensure!(columns <= COLUMNS, "there are more columns than the limit of {COLUMNS}");
    Ok(())
}

pub(crate) fn check_nesting(depth: usize) -> Result<()> {
    ensure!(depth <= NESTING, "its elements are nested deeper than the limit of {NESTING}");
    Ok(())
}

pub(crate) fn check_packed_files(files: usize) -> Result<()> {
    ensure!(files <= PACKED_FILES, "it holds more files than the limit of {PACKED_FILES}");
    Ok(())
}

/// A format that leaves out empty cells can describe a huge table in a few bytes.
pub(crate) fn check_padding(cells: usize, filled: usize) -> Result<()> {
    ensure!(
        cells <= filled.saturating_mul(200).max(20_000_000),
        "fewer than 1 in 200 cells are filled, which is past the limit for a table this large; \
         use the LIBSVM format for sparse data"
    );
    Ok(())
}
