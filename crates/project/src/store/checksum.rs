//! The checksum that ends every row of the file. It is part of the format, and never changes.
//!
//! It finds accidents: CRC-32 misses no flipped bit, and one in four billion larger faults. It does
//! not stop someone who may write the file from forging a row.

use super::Store;
use anyhow::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Row, params_from_iter};

/// The CRC-32 of some values. A number is its 8 bytes, least first. A text or a blob is its length,
/// spelt so, and then its bytes. Nothing is the length -1.
pub(super) fn checksum<'a>(values: impl IntoIterator<Item = ValueRef<'a>>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for value in values {
        match value {
            ValueRef::Null => hasher.update(&(-1_i64).to_le_bytes()),
            ValueRef::Integer(number) => hasher.update(&number.to_le_bytes()),
            ValueRef::Real(number) => hasher.update(&number.to_le_bytes()),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                hasher.update(&(bytes.len() as i64).to_le_bytes());
                hasher.update(bytes);
            }
        }
    }
    hasher.finalize()
}

/// The checksum of a row's first `count` values.
pub(super) fn checksum_of(row: &Row, count: usize) -> u32 {
    checksum((0..count).map_while(|place| row.get_ref(place).ok()))
}

/// Whether a row's first `count` values are followed by their checksum.
pub(super) fn is_sound(row: &Row, count: usize) -> bool {
    row.get(count).is_ok_and(|stored: u32| stored == checksum_of(row, count))
}

impl Store {
    /// Runs a statement on some values and their checksum, and returns that.
    pub(super) fn put(&self, statement: &str, values: &[ValueRef]) -> Result<u32> {
        let checksum = checksum(values.iter().copied());
        let row = values.iter().copied().chain([ValueRef::Integer(checksum.into())]);
        let mut statement = self.connection.prepare_cached(statement)?;
        statement.execute(params_from_iter(row))?;
        Ok(checksum)
    }
}
