//! What later vectors need to know of the earlier ones.

use crate::Uint8;
use crate::vectors::{Earlier, List};
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, Storage};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How many rows are summarised.
pub(super) const SAMPLE: usize = 4096;
/// Longer vectors are sparse counts, which are neither packed nor have missing values.
const LONGEST_SUMMARISED: usize = 1 << 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct VectorSummary {
    length: usize,
    /// Whether they came as bytes, with their bits in an order that nobody stated.
    packed: bool,
    /// For fingerprints, how many of the sample have each bit. That tells the order of later bits.
    bit_counts: Vec<u16>,
    /// For dense vectors, the mean of each column. It stands in for a missing value.
    means: Vec<f32>,
    /// The fingerprints themselves, which tell a little more. They are never saved.
    #[serde(skip)]
    bits: Option<Arc<Matrix>>,
}

impl VectorSummary {
    pub fn of(vectors: &Arc<Matrix>, packed: bool) -> Self {
        let length = vectors.columns();
        let mut summary =
            Self { length, packed, bit_counts: Vec::new(), means: Vec::new(), bits: None };
        let stride = vectors.rows().div_ceil(SAMPLE).max(1);
        let sample: Vec<u32> = (0..vectors.rows() as u32).step_by(stride).collect();
        match vectors.storage() {
            Storage::Bits(_) if length <= LONGEST_SUMMARISED => {
                summary.bit_counts = vec![0; length];
                for &row in &sample {
                    vectors.row(row).for_each(|bit, _| summary.bit_counts[bit] += 1);
                }
                summary.bits = Some(vectors.clone());
            }
            Storage::Dense(_) if length <= LONGEST_SUMMARISED => {
                summary.means = vectors.mean(&sample)
            }
            _ => {}
        }
        summary
    }

    pub fn is_sound(&self) -> bool {
        [0, self.length.min(LONGEST_SUMMARISED)].contains(&self.bit_counts.len())
            && (self.bit_counts.is_empty() || self.length <= LONGEST_SUMMARISED)
            && self.bit_counts.iter().all(|&count| usize::from(count) <= SAMPLE)
    }

    /// The vectors of a column. `is_ordered` says that the order of its bytes' bits is known.
    pub fn of_list(
        &self,
        mut list: List,
        is_ordered: bool,
        told: Option<Uint8>,
    ) -> Result<Arc<Matrix>> {
        if self.means.len() == list.length {
            list.fill_missing(&self.means);
        }
        let one_side_is_packed = !is_ordered && list.has_bytes() != self.packed;
        self.aligned(Arc::new(list.finish()?), one_side_is_packed, told)
    }

    /// Later vectors with the length and the order of bits of the earlier ones. Each of their bytes
    /// was read as a number.
    pub fn align(&self, later: Arc<Matrix>, told: Option<Uint8>) -> Result<Arc<Matrix>> {
        self.aligned(later, self.packed, told)
    }

    fn aligned(
        &self,
        later: Arc<Matrix>,
        packed: bool,
        told: Option<Uint8>,
    ) -> Result<Arc<Matrix>> {
        let (given, length) = (later.columns(), self.length);
        if self.bit_counts.is_empty() || given == length && !packed {
            ensure!(
                given == length,
                "the vectors have {given} columns, but those before them have {length}"
            );
            return Ok(later);
        }
        let earlier = self.bits.clone().map_or_else(|| self.stand_ins(), Ok)?;
        let (all, _) = Earlier { matrix: &earlier, packed }.stack(&later, told)?;
        Ok(Arc::new(all.select(&(earlier.rows() as u32..all.rows() as u32).collect::<Vec<_>>())))
    }

    /// Made-up fingerprints that have each bit as often as the sample did.
    fn stand_ins(&self) -> Result<Arc<Matrix>> {
        let width = self.length.div_ceil(64);
        let mut words = vec![0_u64; SAMPLE * width];
        for (bit, &count) in self.bit_counts.iter().enumerate() {
            for row in words.chunks_mut(width).take(count.into()) {
                row[bit / 64] |= 1 << (bit % 64);
            }
        }
        Matrix::new(SAMPLE, self.length, Storage::Bits(words.into())).map(Arc::new)
    }
}
