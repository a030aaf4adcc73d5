//! A column with a vector in each cell.

use super::bit_order::mirror;
use super::convert::pack;
use crate::cell::{is_blank, parse_bytes, parse_list};
use crate::limits;
use crate::streamed::NeedsText;
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, Row, Storage};

/// Its rows are held as bits until a value is neither 0 nor 1.
#[derive(Clone, Debug)]
pub(crate) struct List {
    pub place: usize,
    pub length: usize,
    /// The order of the bits in the cells that are bytes.
    pub highest_bit_first: bool,
    rows: usize,
    words: Vec<u64>,
    dense: Option<Vec<f32>>,
    /// The place of each missing value among all the values. It is held as 0.
    missing: Vec<usize>,
    blanks: usize,
    has_bytes: bool,
}

impl List {
    pub fn new(place: usize, length: usize) -> Self {
        let (words, missing) = (Vec::new(), Vec::new());
        Self {
            place,
            length,
            highest_bit_first: false,
            rows: 0,
            words,
            dense: None,
            missing,
            blanks: 0,
            has_bytes: false,
        }
    }

    pub fn push(&mut self, cell: &str) -> Result<()> {
        if is_blank(cell) {
            return self.push_blank();
        }
        if let Some(bytes) = parse_bytes(cell.trim()) {
            return self.push_bytes(&bytes);
        }
        let mut values = Vec::with_capacity(self.length);
        parse_list(cell, &mut values).ok_or(NeedsText)?;
        self.push_values(&mut values)
    }

    /// NaN marks a missing value.
    pub fn push_values(&mut self, values: &mut [f32]) -> Result<()> {
        ensure!(values.len() == self.length, NeedsText);
        // `fold` has no early exit, and so is vectorised.
        if !values.iter().fold(true, |all, value| all & value.is_finite()) {
            for (column, value) in values.iter_mut().enumerate().filter(|it| !it.1.is_finite()) {
                ensure!(value.is_nan(), NeedsText);
                self.missing.push(self.rows * self.length + column);
                *value = 0.0;
            }
        }
        if self.dense.is_some() || pack(values, self.new_words()).is_none() {
            self.unpacked().extend_from_slice(values);
        }
        self.rows += 1;
        Ok(())
    }

    /// A fingerprint, with eight columns in a byte.
    pub fn push_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        ensure!(8 * bytes.len() == self.length, NeedsText);
        self.has_bytes = true;
        let word = |eight: &[u8]| eight.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let mut words: Vec<u64> = bytes.chunks(8).map(word).collect();
        if self.highest_bit_first {
            mirror(&mut words);
        }
        match &mut self.dense {
            Some(values) => values.extend(Row::Bits(&words).to_dense(self.length)),
            None => self.words.extend(words),
        }
        self.rows += 1;
        Ok(())
    }

    /// A record with no vector gets zeros.
    pub fn push_blank(&mut self) -> Result<()> {
        self.blanks += 1;
        self.push_values(&mut vec![0.0; self.length])?;
        let filled = self.rows.saturating_sub(self.blanks);
        limits::check_padding(self.rows * self.length, filled * self.length)
    }

    /// Whether some of its cells were bytes, whose bits may be in either order.
    pub fn has_bytes(&self) -> bool {
        self.has_bytes
    }

    pub fn append(&mut self, mut more: Self) {
        if self.dense.is_some() || more.dense.is_some() {
            self.unpacked().append(more.unpacked());
        }
        self.words.extend(more.words);
        self.missing.extend(more.missing.iter().map(|place| self.rows * self.length + place));
        self.rows += more.rows;
        self.blanks += more.blanks;
        self.has_bytes |= more.has_bytes;
    }

    pub fn truncate(&mut self, rows: usize) {
        self.rows = rows;
        self.words.truncate(rows * self.length.div_ceil(64));
        self.missing.retain(|&place| place < rows * self.length);
        if let Some(values) = &mut self.dense {
            values.truncate(rows * self.length);
        }
    }

    /// Gives each missing value the one that `means` has for its column.
    pub fn fill_missing(&mut self, means: &[f32]) {
        for place in std::mem::take(&mut self.missing) {
            let mean = means[place % self.length];
            self.unpacked()[place] = mean;
        }
    }

    /// A missing bit stays 0, and a missing number becomes the mean of its column.
    pub fn finish(self) -> Result<Matrix> {
        let Self { length, rows, words, dense, missing, .. } = self;
        let Some(mut values) = dense else {
            return Matrix::new(rows, length, Storage::Bits(words.into()));
        };
        if !missing.is_empty() {
            let mut sums = vec![0.0; length];
            for row in values.chunks_exact(length) {
                sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
            }
            let mut counts = vec![rows; length];
            missing.iter().for_each(|place| counts[place % length] -= 1);
            for place in missing {
                let column = place % length;
                values[place] = (sums[column] / counts[column].max(1) as f64) as f32;
            }
        }
        Matrix::new(rows, length, Storage::Dense(values.into()))
    }

    /// Room for the bits of one more row.
    fn new_words(&mut self) -> &mut [u64] {
        let start = self.words.len();
        self.words.resize(start + self.length.div_ceil(64), 0);
        &mut self.words[start..]
    }

    fn unpacked(&mut self) -> &mut Vec<f32> {
        let words = std::mem::take(&mut self.words);
        self.dense.get_or_insert_with(|| {
            let rows = words.chunks(self.length.div_ceil(64)).take(self.rows);
            rows.flat_map(|row| Row::Bits(row).to_dense(self.length)).collect()
        })
    }
}
