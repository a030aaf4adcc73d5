//! Puts the vectors of later records under those of earlier ones.

use super::bit_order::{Meeting, mirror};
use crate::Uint8;
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, Storage};

/// The vectors so far.
pub(crate) struct Earlier<'a> {
    pub matrix: &'a Matrix,
    /// Whether they came as bytes, with their bits in an order that nobody stated.
    pub packed: bool,
}

impl Earlier<'_> {
    /// The rows of both, and a note if bits were reordered. Each byte of `later` was read as a
    /// number: its width shows whether it is packed, however few its rows are to tell by.
    pub fn stack(
        &self,
        later: &Matrix,
        told: Option<Uint8>,
    ) -> Result<(Matrix, Option<&'static str>)> {
        let (rows, columns) = (self.matrix.rows() + later.rows(), self.matrix.columns());
        if let Storage::Bits(earlier) = self.matrix.storage()
            && let Some((mut words, packed)) = self.bits_of(later, told)
        {
            let meeting = Meeting { sides: [earlier, &words], width: columns.div_ceil(64) };
            let differ = match (self.packed, packed) {
                (false, false) => false,
                (true, true) => meeting.are_packed_differently(),
                _ => meeting.is_highest_first(told)?,
            };
            if differ {
                mirror(&mut words);
            }
            let spare = columns.next_multiple_of(64) - columns;
            let mut last_words = words.iter().rev().step_by(columns.div_ceil(64));
            ensure!(
                last_words.all(|word| word.leading_zeros() as usize >= spare),
                "the vectors have bits past the {columns} of those before them"
            );
            let note =
                differ.then_some("the bits of each byte are put in the order of the earlier ones");
            let words = [&earlier[..], &words].concat();
            return Ok((Matrix::new(rows, columns, Storage::Bits(words.into()))?, note));
        }
        ensure!(
            later.columns() == columns,
            "the vectors have {} columns, but those before them have {columns}",
            later.columns()
        );
        ensure!(
            !told.is_some_and(Uint8::is_bits),
            "these vectors or those before them hold numbers, and so cannot be read as bits"
        );
        let mut values = Vec::with_capacity(rows * columns);
        for part in [self.matrix, later] {
            (0..part.rows() as u32).for_each(|row| values.extend(part.row(row).to_dense(columns)));
        }
        Ok((Matrix::new(rows, columns, Storage::Dense(values.into()))?, None))
    }

    /// The words of later fingerprints as long as the earlier ones, and whether they came packed.
    fn bits_of(&self, later: &Matrix, told: Option<Uint8>) -> Option<(Vec<u64>, bool)> {
        let (columns, bytes) = (self.matrix.columns(), self.matrix.columns().div_ceil(8));
        // Packing pads a row to whole bytes.
        let fits =
            later.columns() == columns || self.packed && later.columns().div_ceil(8) == bytes;
        if let (Storage::Bits(words), true) = (later.storage(), fits) {
            return Some((words.to_vec(), false));
        }
        if fits || later.columns() != bytes || told == Some(Uint8::Numbers) {
            return None;
        }
        let mut words = Vec::new();
        for row in 0..later.rows() as u32 {
            for eight in later.row(row).to_dense(bytes).chunks(8) {
                words.push(eight.iter().try_rfold(0, |word, &value| {
                    (f32::from(value as u8) == value).then_some(word << 8 | value as u64)
                })?);
            }
        }
        Some((words, true))
    }
}
