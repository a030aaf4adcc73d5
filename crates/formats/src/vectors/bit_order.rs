//! Finds whether two sets of fingerprints have the bits of each byte in the same order.
//!
//! `numpy.packbits` puts the first column in the highest bit, and RDKit in the lowest. A file does
//! not say which it was, and in the wrong order every fingerprint is another molecule's.

use crate::Uint8;
use anyhow::{Result, bail};
use rarefind_core::Row;
use std::collections::HashSet;

/// Reverses the bits of each byte.
pub(crate) fn mirror(words: &mut [u64]) {
    words.iter_mut().for_each(|word| *word = word.reverse_bits().swap_bytes());
}

/// The rows of two sets of fingerprints, each of `width` words.
pub(crate) struct Meeting<'a> {
    pub sides: [&'a [u64]; 2],
    pub width: usize,
}

impl Meeting<'_> {
    /// Where only one side was packed: whether that was with the highest bit first.
    pub fn is_highest_first(&self, told: Option<Uint8>) -> Result<bool> {
        match told {
            Some(Uint8::BitsBig) => return Ok(true),
            Some(Uint8::BitsLittle) => return Ok(false),
            _ => {}
        }
        let agreement = self.agreement();
        if agreement.abs() < 3.0 {
            bail!(
                "packed and unpacked fingerprints meet, and their values do not show the order of \
                 the bits in a byte; add `--uint8 bits-big` for that of `numpy.packbits`, or \
                 `--uint8 bits-little` for the lowest bit first"
            );
        }
        Ok(agreement < 0.0)
    }

    /// Where both were packed, they were packed alike unless there is no doubt of the opposite.
    pub fn are_packed_differently(&self) -> bool {
        self.agreement() < -5.0
    }

    /// Above 0 if the orders seem the same, in standard deviations of what chance would give.
    fn agreement(&self) -> f64 {
        let mut sides = self.sides;
        sides.sort_by_key(|side| side.len());
        let [smaller, larger] = sides;
        // A bit that is clearly commoner than its mirror image on one side should be on the other.
        let (mut sum, mut squares) = (0.0, 0.0);
        for (known, other) in self.leanings(larger).into_iter().zip(self.leanings(smaller)) {
            if known.abs() > 2.0 {
                sum += known * other;
                squares += known * known;
            }
        }
        let by_frequency = if squares > 0.0 { sum / squares.sqrt() } else { 0.0 };
        if by_frequency.abs() > 5.0 {
            return by_frequency;
        }
        // Bits that are all equally common say nothing, but whole rows on both sides do.
        let mut mirrored = smaller.to_vec();
        mirror(&mut mirrored);
        match [smaller, &mirrored].map(|side| self.shares_a_row(side, larger)) {
            [true, false] => f64::INFINITY,
            [false, true] => f64::NEG_INFINITY,
            _ => by_frequency,
        }
    }

    /// For each bit and its mirror image, a z-score of how much more often the first is set.
    fn leanings(&self, side: &[u64]) -> Vec<f64> {
        let mut counts = vec![0.0_f64; 64 * self.width];
        for row in side.chunks(self.width) {
            Row::Bits(row).for_each(|column, _| counts[column] += 1.0);
        }
        let leaning = |bit: usize| {
            let (own, other) = (counts[bit], counts[bit ^ 7]);
            (own - other) / (own + other).max(1.0).sqrt()
        };
        (0..counts.len()).filter(|bit| bit % 8 < 4).map(leaning).collect()
    }

    /// Rows with very few bits match by chance, and do not count.
    fn shares_a_row(&self, smaller: &[u64], larger: &[u64]) -> bool {
        let is_telling = |row: &&[u64]| row.iter().map(|word| word.count_ones()).sum::<u32>() >= 8;
        let rows: HashSet<&[u64]> = smaller.chunks(self.width).filter(is_telling).collect();
        larger.chunks(self.width).any(|row| rows.contains(row))
    }
}
