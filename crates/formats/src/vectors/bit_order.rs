//! Finds whether two sets of fingerprints have the bits of each byte in the same order.
//!
//! `numpy.packbits` puts the first column in the highest bit, and RDKit in the lowest. A file does
//! not say which it was, and in the wrong order every fingerprint is another molecule's.

use crate::Uint8;
use anyhow::{Context, Result};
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
        self.orders_differ(3.5).context(
            "packed and unpacked fingerprints meet, and their values do not show the order of the \
             bits in a byte; add `--uint8 bits-big` for that of `numpy.packbits`, or \
             `--uint8 bits-little` for the lowest bit first",
        )
    }

    /// Where both were packed, they were packed alike unless there is no doubt of the opposite.
    pub fn are_packed_differently(&self) -> bool {
        self.orders_differ(5.0) == Some(true)
    }

    /// None unless the evidence is so many standard deviations from what chance would give.
    fn orders_differ(&self, deviations: f64) -> Option<bool> {
        let mut sides = self.sides;
        sides.sort_by_key(|side| side.len());
        let [smaller, larger] = sides;
        // A bit that is commoner than its mirror image on one side should be so on the other. A
        // z-score adds up many faint pairs, and the log odds of the clear ones need only one row.
        let (mut sum, mut squares, mut log_odds) = (0.0, 0.0, 0.0);
        for (known, new) in self.pairs(larger).into_iter().zip(self.pairs(smaller)) {
            let weight = ((known.own + 1.0) / (known.mirrored + 1.0)).ln();
            if known.z_score().abs() > 2.0 && new.own + new.mirrored > 0.0 {
                sum += weight * new.z_score();
                squares += weight * weight;
            }
            if known.z_score().abs() > 4.0 {
                log_odds += weight * (new.own - new.mirrored);
            }
        }
        let is_clear = log_odds.abs() > 10.0 && log_odds * sum > 0.0;
        if is_clear && sum.abs() > squares.sqrt() || sum.abs() > 5.0 * squares.sqrt() {
            return Some(sum < 0.0);
        }
        // Bits that are all equally common say nothing, but whole rows on both sides do.
        let mut mirrored = smaller.to_vec();
        mirror(&mut mirrored);
        match [smaller, &mirrored].map(|side| self.shares_a_row(side, larger)) {
            [true, false] => Some(false),
            [false, true] => Some(true),
            _ => (sum.abs() > deviations * squares.sqrt()).then_some(sum < 0.0),
        }
    }

    fn pairs(&self, side: &[u64]) -> Vec<Pair> {
        let mut counts = vec![0.0; 64 * self.width];
        for row in side.chunks(self.width) {
            Row::Bits(row).for_each(|column, _| counts[column] += 1.0);
        }
        let lower_halves = (0..counts.len()).filter(|bit| bit % 8 < 4);
        lower_halves.map(|bit| Pair { own: counts[bit], mirrored: counts[bit ^ 7] }).collect()
    }

    /// Rows with very few bits match by chance, and do not count.
    fn shares_a_row(&self, smaller: &[u64], larger: &[u64]) -> bool {
        let is_telling = |row: &&[u64]| row.iter().map(|word| word.count_ones()).sum::<u32>() >= 8;
        let rows: HashSet<&[u64]> = smaller.chunks(self.width).filter(is_telling).collect();
        larger.chunks(self.width).any(|row| rows.contains(row))
    }
}

/// How many rows have a bit set, and how many the bit that it would be in the other order.
struct Pair {
    own: f64,
    mirrored: f64,
}

impl Pair {
    fn z_score(&self) -> f64 {
        (self.own - self.mirrored) / (self.own + self.mirrored).max(1.0).sqrt()
    }
}
