//! An array as a matrix: where it lies if that can be, and otherwise in the least memory.

use super::Array;
use super::bit_order::mirror;
use crate::Uint8;
use crate::read::Bytes;
use anyhow::{Result, bail, ensure};
use bytemuck::Pod;
use rarefind_core::{Buffer, Matrix, Storage};
use rayon::prelude::*;
use std::sync::Arc;

const LITTLE_ENDIAN: bool = cfg!(target_endian = "little");

/// The rows of an array.
pub(crate) struct Vectors {
    pub matrix: Matrix,
    /// Whether each byte was taken for eight columns, in an order that nobody stated.
    pub packed: bool,
    /// What was made of a `uint8` array, if the user did not say.
    pub note: Option<&'static str>,
}

impl Vectors {
    /// `file` holds the bytes of the array, if the matrix may keep them.
    pub fn new(array: &Array, file: Option<&Bytes>, uint8: Option<Uint8>) -> Result<Self> {
        let source = Source { array, file };
        let guessed = uint8.is_none() && array.is_uint8();
        let packed = uint8.is_some_and(Uint8::is_bits) || guessed && looks_packed(array.data);
        let (columns, storage) = if packed {
            ensure!(array.is_uint8(), "packed bits are expected, but the array is not uint8");
            let mut words = source.packed();
            if uint8 == Some(Uint8::BitsBig) {
                let mut owned = words.into_vec();
                mirror(&mut owned);
                words = owned.into();
            }
            (8 * array.columns, Storage::Bits(words))
        } else if let Some(words) = source.zeros_and_ones() {
            (array.columns, Storage::Bits(words.into()))
        } else {
            (array.columns, Storage::Dense(source.floats()?))
        };
        let note = match storage {
            _ if packed => {
                Some("each byte is read as 8 packed bits; `--uint8 numbers` changes that")
            }
            Storage::Bits(_) => None,
            _ => Some("each byte is read as a number; for packed bits, add `--uint8 bits`"),
        };
        let matrix = Matrix::new(array.rows, columns, storage)?;
        let packed = packed && matches!(uint8, None | Some(Uint8::Bits));
        Ok(Self { matrix, packed, note: note.filter(|_| guessed) })
    }
}

/// Fingerprints have few bits set, so each power of two is far commoner than the value below it.
/// Counts, pixels and quantised embeddings have no such peaks.
fn looks_packed(bytes: &[u8]) -> bool {
    let mut counts = [0_usize; 256];
    let sample = bytes.chunks(1 << 12).step_by(bytes.len().div_ceil(1 << 20)).flatten();
    sample.for_each(|&byte| counts[usize::from(byte)] += 1);
    [16, 32, 64, 128].iter().all(|&power| counts[power] > 4 * counts[power - 1])
}

/// None if a value is neither 0 nor 1.
pub(super) fn pack<T: Copy + Into<f64>>(values: &[T], words: &mut [u64]) -> Option<()> {
    values.chunks(64).zip(words).try_for_each(|(values, word)| {
        let ones = values.iter().rev().map(|&value| u64::from(value.into() == 1.0));
        *word = ones.fold(0, |word, one| word << 1 | one);
        let zeros = values.iter().filter(|&&value| value.into() == 0.0).count();
        (zeros + word.count_ones() as usize == values.len()).then_some(())
    })
}

/// [`pack`] for bytes, eight at a time.
fn pack_bytes(bytes: &[u8], words: &mut [u64]) -> Option<()> {
    // Moves the lowest bit of each byte to its place in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (whole, rest) = bytes.as_chunks::<64>();
    for (bytes, word) in whole.iter().zip(&mut *words) {
        let eights = bytes.as_chunks().0.iter().rev().map(|eight| u64::from_le_bytes(*eight));
        *word = eights.fold(0, |word, eight| word << 8 | eight.wrapping_mul(GATHER) >> 56);
    }
    pack(rest, &mut words[whole.len()..])?;
    (bytes.iter().fold(0, |all, byte| all | byte) <= 1).then_some(())
}

struct Source<'a> {
    array: &'a Array<'a>,
    file: Option<&'a Bytes>,
}

impl Source<'_> {
    fn packed(&self) -> Buffer<u64> {
        let array = self.array;
        let fits = LITTLE_ENDIAN && array.is_rows_of("|u1") && array.columns.is_multiple_of(8);
        self.in_place().filter(|_| fits).unwrap_or_else(|| {
            let words = self.converted(array.columns.div_ceil(8), |row, bytes, words| {
                array.read_row(row, bytes);
                for (word, bytes) in words.iter_mut().zip(bytes.chunks(8)) {
                    *word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | byte as u64);
                }
                Some(())
            });
            words.unwrap_or_default().into()
        })
    }

    fn zeros_and_ones(&self) -> Option<Vec<u64>> {
        let array = self.array;
        let is_bytes = ["|b1", "|u1", "|i1"].iter().any(|descr| array.is_rows_of(descr));
        self.converted(array.columns.div_ceil(64), |row, values, words| {
            if is_bytes {
                return pack_bytes(&array.data[row * array.columns..][..array.columns], words);
            }
            array.read_row(row, values);
            pack(values, words)
        })
    }

    fn floats(&self) -> Result<Buffer<f32>> {
        let array = self.array;
        let fits = LITTLE_ENDIAN && array.is_rows_of("<f4");
        let values = self.in_place().filter(|_| fits).unwrap_or_else(|| {
            let values = self.converted(array.columns, |row, wide, narrow| {
                array.read_row(row, wide);
                narrow.iter_mut().zip(wide).for_each(|(narrow, wide)| *narrow = *wide as f32);
                Some(())
            });
            values.unwrap_or_default().into()
        });
        // `fold` rather than `any`, because without the early exit it is vectorised.
        let faulty = |row: &[f32]| row.iter().fold(false, |bad, value| bad | !value.is_finite());
        if let Some(row) = values.par_chunks(array.columns).position_first(faulty) {
            bail!("row {row}, counting from 0, holds NaN, infinity or a value past 3.4e38");
        }
        Ok(values)
    }

    /// The bytes of the array as `T`, if they can be kept and are aligned for it.
    fn in_place<T: Pod>(&self) -> Option<Buffer<T>> {
        let Array { start, data, .. } = *self.array;
        Buffer::in_place(Arc::new(self.file?.clone()), start..start + data.len())
    }

    /// `width` items for each row, unless `convert` gives up. It gets room for the row's values.
    fn converted<T: Pod + Send>(
        &self,
        width: usize,
        convert: impl Fn(usize, &mut [f64], &mut [T]) -> Option<()> + Sync,
    ) -> Option<Vec<T>> {
        const SLAB: usize = if cfg!(test) { 1 << 8 } else { 16 << 20 };
        let Array { rows, columns, data, .. } = *self.array;
        let slab_rows = SLAB.div_ceil(data.len() / rows);
        let mut items = vec![T::zeroed(); rows * width];
        for (slab, items) in items.chunks_mut(slab_rows * width).enumerate() {
            items.par_chunks_mut(width).enumerate().try_for_each_init(
                || vec![0.0; columns],
                |values, (row, items)| convert(slab * slab_rows + row, values, items),
            )?;
            self.file.inspect(|file| file.release());
        }
        Some(items)
    }
}
