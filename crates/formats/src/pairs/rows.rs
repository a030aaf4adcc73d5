//! All the rows of pairs, as pairs, every value or packed bits, whichever is smallest.

use super::Pairs;
use crate::precision::has_large_values;
use crate::reshape::reshape;
use anyhow::Result;
use rarefind_core::{DataKind, Matrix, Row, Storage};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Sparse,
    Dense,
    Bits,
}

/// The rows change form as they come, so that a file is never held in a form much larger than its
/// last. Only the storage of the present form has anything in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct PairRows {
    form: Form,
    sparse: Pairs,
    dense: Vec<f32>,
    words: Vec<u64>,
    rows: usize,
    /// One more than the highest index.
    width: usize,
    stored: usize,
    has_other_than_ones: bool,
    /// Whether a column may need an offset, which takes its exact values.
    pub has_large_values: bool,
    uses_index_zero: bool,
    /// Each widening moves every value, so only a few are allowed.
    widenings: u32,
}

impl PairRows {
    pub fn push(&mut self, more: &Pairs) {
        let (rows, width) = (self.rows + more.ends.len(), self.width.max(more.width));
        self.stored += more.values.len();
        self.has_other_than_ones |= more.values.iter().any(|&value| value != 1.0);
        self.has_large_values |= has_large_values(&more.values);
        self.uses_index_zero |= more.uses_index_zero;
        self.widenings += u32::from(self.stride(width) > self.stride(self.width));
        let best = self.smallest(rows, width);
        let size = |form| self.size(form, rows, width);
        // The margin keeps a file that is near a boundary from changing form again and again.
        if self.widenings > 16 {
            self.change_to(Form::Sparse);
        } else if self.rows == 0 || size(self.form) / 5 > size(best) / 4 {
            self.change_to(best);
        }
        let strides = (self.stride(self.width), self.stride(width));
        match self.form {
            Form::Dense if strides.0 < strides.1 => widen(&mut self.dense, self.rows, strides),
            Form::Bits if strides.0 < strides.1 => widen(&mut self.words, self.rows, strides),
            _ => {}
        }
        self.width = width;
        self.store(more);
    }

    pub fn append(&mut self, later: Self) {
        const BATCH: usize = 1024;
        for start in (0..later.rows).step_by(BATCH) {
            self.push(&later.pairs(start..later.rows.min(start + BATCH)));
        }
    }

    /// The index of the first column: 1, unless a row has used 0.
    pub fn first_index(&self) -> usize {
        usize::from(!self.uses_index_zero)
    }

    pub fn finish(mut self) -> Result<Matrix> {
        let first = self.first_index();
        let columns = self.width.saturating_sub(first);
        self.change_to(self.smallest(self.rows, columns));
        let strides = (self.stride(self.width), self.stride(columns));
        let storage = match self.form {
            Form::Dense => {
                let shift = |_, old: &[f32], new: &mut [f32]| new.copy_from_slice(&old[first..]);
                reshape(&mut self.dense, self.rows, strides, shift);
                Storage::Dense(self.dense.into())
            }
            Form::Bits => {
                reshape(&mut self.words, self.rows, strides, |_, old, new| {
                    for (at, word) in new.iter_mut().enumerate() {
                        let next = u128::from(old.get(at + 1).copied().unwrap_or(0));
                        *word = ((next << 64 | u128::from(old[at])) >> first) as u64;
                    }
                });
                Storage::Bits(self.words.into())
            }
            Form::Sparse => {
                let Pairs { ends: mut starts, mut indices, values, .. } = self.sparse;
                starts.insert(0, 0);
                indices.iter_mut().for_each(|index| *index -= first as u32);
                let (starts, columns) = (starts.into(), indices.into());
                Storage::Sparse { starts, columns, values: values.into() }
            }
        };
        Matrix::new(self.rows, columns, storage)
    }

    /// The bytes that a form would take, which is more than any other's if it cannot be used.
    fn size(&self, form: Form, rows: usize, width: usize) -> usize {
        match form {
            Form::Sparse => 8 * (self.stored + rows),
            Form::Dense if width > 0 => 4 * rows * width,
            Form::Bits if width >= DataKind::FINGERPRINT_BITS && !self.has_other_than_ones => {
                rows * width / 8
            }
            _ => usize::MAX,
        }
    }

    fn smallest(&self, rows: usize, width: usize) -> Form {
        let forms = [Form::Bits, Form::Dense, Form::Sparse].into_iter();
        forms.min_by_key(|&form| self.size(form, rows, width)).unwrap_or_default()
    }

    /// The values or words in a row of the present form.
    fn stride(&self, width: usize) -> usize {
        match self.form {
            Form::Sparse => 0,
            Form::Dense => width,
            Form::Bits => width.div_ceil(64),
        }
    }

    fn change_to(&mut self, form: Form) {
        if form == self.form {
            return;
        }
        let pairs = match self.form {
            Form::Sparse => std::mem::take(&mut self.sparse),
            _ => self.pairs(0..self.rows),
        };
        (self.dense, self.words, self.rows, self.form) = (Vec::new(), Vec::new(), 0, form);
        match form {
            Form::Sparse => (self.rows, self.sparse) = (pairs.ends.len(), pairs),
            _ => self.store(&pairs),
        }
    }

    /// Adds rows that fit the present form and width.
    fn store(&mut self, more: &Pairs) {
        let (stride, first) = (self.stride(self.width), self.rows);
        self.rows += more.ends.len();
        let cells = (0..more.ends.len()).flat_map(|row| {
            let (indices, values) = more.row(row);
            let start = (first + row) * stride;
            indices.iter().zip(values).map(move |(&index, &value)| (start, index as usize, value))
        });
        match self.form {
            Form::Sparse => {
                let Pairs { ends, indices, values, .. } = &mut self.sparse;
                ends.extend(more.ends.iter().map(|end| indices.len() + end));
                indices.extend(&more.indices);
                values.extend(&more.values);
            }
            Form::Dense => {
                self.dense.resize(self.rows * stride, 0.0);
                cells.for_each(|(start, index, value)| self.dense[start + index] = value);
            }
            Form::Bits => {
                self.words.resize(self.rows * stride, 0);
                cells.for_each(|(start, at, _)| self.words[start + at / 64] |= 1 << (at % 64));
            }
        }
    }

    /// Some of the rows, as pairs again.
    fn pairs(&self, rows: std::ops::Range<usize>) -> Pairs {
        let (width, uses_index_zero) = (self.width, self.uses_index_zero);
        let mut pairs = Pairs { width, uses_index_zero, ..Pairs::default() };
        let stride = self.stride(width);
        for row in rows {
            let row = match self.form {
                Form::Sparse => Row::Sparse(self.sparse.row(row).0, self.sparse.row(row).1),
                Form::Dense => Row::Dense(&self.dense[row * stride..][..stride]),
                Form::Bits => Row::Bits(&self.words[row * stride..][..stride]),
            };
            row.for_each(|index, value| {
                if value != 0.0 {
                    pairs.indices.push(index as u32);
                    pairs.values.push(value);
                }
            });
            pairs.ends.push(pairs.indices.len());
        }
        pairs
    }
}

impl Pairs {
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        let span = row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row];
        (&self.indices[span.clone()], &self.values[span])
    }
}

fn widen<T: Copy + Default>(items: &mut Vec<T>, rows: usize, strides: (usize, usize)) {
    reshape(items, rows, strides, |_, old, new| new[..old.len()].copy_from_slice(old));
}
