//! The records' vectors, in parts that can each be read alone, so that damage costs few of them.

use super::checksum::is_sound;
use super::{Store, damaged};
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, Storage};
use rarefind_formats::{decode_vectors, encode_vectors};
use rusqlite::types::ValueRef;

/// About how many numbers a part holds.
const PART: usize = 1 << 15;

impl Store {
    /// Stores the vectors from row `first` on.
    pub fn insert_vectors(&self, vectors: &Matrix, first: usize) -> Result<()> {
        let rows: Vec<u32> = (first as u32..vectors.rows() as u32).collect();
        for rows in rows.chunks(PART.div_ceil(vectors.columns().max(1))) {
            let mut npy = Vec::new();
            encode_vectors(&vectors.select(rows), &mut npy)?;
            let values = [ValueRef::Integer(rows[0].into()), ValueRef::Blob(&npy)];
            self.put("INSERT INTO vectors VALUES (?, ?, ?)", &values)?;
        }
        Ok(())
    }

    /// The vectors of the first `count` records, if the project has any.
    pub(super) fn vectors(&self, count: usize) -> Result<Option<Matrix>> {
        let mut parts = Vec::new();
        if self.has_checksums()? {
            self.visit_parts(|npy| {
                parts.push(decode_vectors(npy).map_err(damaged)?);
                Ok(())
            })?;
        } else {
            // Format 1 has a single NumPy file, cut into pieces.
            let mut whole = Vec::new();
            self.visit_parts(|piece| {
                whole.extend_from_slice(piece);
                Ok(())
            })?;
            if !whole.is_empty() {
                parts.push(decode_vectors(&whole).map_err(damaged)?);
            }
        }
        let Some(vectors) = joined(parts).map_err(damaged)? else { return Ok(None) };
        ensure!(vectors.rows() >= count, damaged("some of the vectors are missing"));
        Ok(Some(match vectors.rows() > count {
            true => vectors.select(&(0..count as u32).collect::<Vec<_>>()),
            false => vectors,
        }))
    }

    pub(super) fn check_vectors(&self) -> Result<()> {
        self.visit_parts(|_| Ok(()))
    }

    fn visit_parts(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let has_checksums = self.has_checksums()?;
        let mut select = self.connection.prepare("SELECT * FROM vectors ORDER BY rowid")?;
        let mut parts = select.query([])?;
        while let Some(part) = parts.next()? {
            let first: i64 = part.get(0)?;
            ensure!(
                !has_checksums || is_sound(part, 2),
                damaged(format_args!(
                    "the vectors from row {first} on are not as they were written"
                ))
            );
            visit(part.get_ref(1)?.as_blob()?)?;
        }
        Ok(())
    }
}

/// The rows of each matrix in turn. They stay packed if all of them are bits.
pub(crate) fn joined(mut parts: Vec<Matrix>) -> Result<Option<Matrix>> {
    if parts.len() <= 1 {
        return Ok(parts.pop());
    }
    let rows = parts.iter().map(Matrix::rows).sum();
    let columns = parts[0].columns();
    let words = parts.iter().map(|part| match part.storage() {
        Storage::Bits(words) => Some(&words[..]),
        _ => None,
    });
    if let Some(words) = words.collect::<Option<Vec<_>>>() {
        return Matrix::new(rows, columns, Storage::Bits(words.concat().into())).map(Some);
    }
    let mut values = Vec::with_capacity(rows * columns);
    for part in parts {
        for row in 0..part.rows() as u32 {
            values.extend(part.row(row).to_dense(part.columns()));
        }
    }
    Matrix::new(rows, columns, Storage::Dense(values.into())).map(Some)
}
