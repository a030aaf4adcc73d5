//! Embeddings and fingerprints, in NumPy's `.npy` format.

mod array;
mod bit_order;
mod convert;
mod list;
mod stack;

pub(crate) use array::Array;
pub(crate) use bit_order::Meeting;
pub(crate) use convert::Vectors;
pub(crate) use list::List;
pub(crate) use stack::Earlier;

use crate::Uint8;
use crate::read::Input;
use anyhow::{Context, Result};
use rarefind_core::{Matrix, Storage};
use std::io::Write;
use std::path::Path;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// Reads a `.npy` file with a row for each record. Zeros and ones are packed into bits. Packed
/// bits, and other `float32` values, in C order are used where they lie, through a memory map.
pub(crate) fn read(path: &Path, uint8: Option<Uint8>) -> Result<Vectors> {
    let read = || {
        let bytes = Input::open(path)?.into_bytes()?;
        Vectors::new(&Array::parse(&bytes)?, Some(&bytes), uint8)
    };
    read().with_context(|| path.display().to_string())
}

/// The reverse of [`encode_vectors`].
pub fn decode_vectors(bytes: &[u8]) -> Result<Matrix> {
    Ok(Vectors::new(&Array::parse(bytes)?, None, Some(Uint8::Numbers))?.matrix)
}

/// Writes vectors as a `.npy` file.
pub fn encode_vectors(vectors: &Matrix, out: &mut impl Write) -> Result<()> {
    let (rows, columns) = (vectors.rows(), vectors.columns());
    let bits = matches!(vectors.storage(), Storage::Bits(_));
    let descr = if bits { "|b1" } else { "<f4" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    // The values start 128 bytes in, as the format asks for a multiple of 64.
    out.write_all(&[MAGIC, &[1, 0, 118, 0], format!("{header:117}\n").as_bytes()].concat())?;
    let mut bytes = Vec::new();
    for row in 0..rows as u32 {
        let values = vectors.row(row).to_dense(columns).into_iter();
        bytes.clear();
        if bits {
            bytes.extend(values.map(|value| value as u8));
        } else {
            bytes.extend(values.flat_map(f32::to_le_bytes));
        }
        out.write_all(&bytes)?;
    }
    Ok(())
}
