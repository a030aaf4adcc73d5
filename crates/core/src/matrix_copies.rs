//! Matrices made from others: stacked, scaled, saved and restored.

use crate::{Matrix, SparseBuilder, Storage};
use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;

impl Matrix {
    /// Its rows and then those of `below`, stored sparsely unless both are stored alike.
    ///
    /// # Panics
    /// If they differ in their columns.
    pub fn stack(&self, below: &Self) -> Self {
        assert_eq!(self.columns(), below.columns(), "stacked rows have the same columns");
        let storage = match (self.storage(), below.storage()) {
            (Storage::Dense(a), Storage::Dense(b)) => Storage::Dense([&a[..], b].concat().into()),
            (Storage::Bits(a), Storage::Bits(b)) => Storage::Bits([&a[..], b].concat().into()),
            _ => sparse(&[self, below], |_, value| value),
        };
        Self::new(self.rows() + below.rows(), self.columns(), storage).expect("the rows are whole")
    }

    /// Each value times the scale of its column.
    pub(crate) fn scale_columns(&self, scales: &[f32]) -> Self {
        let storage = match self.storage() {
            Storage::Dense(values) => {
                let scaled = values.iter().zip(scales.iter().cycle());
                Storage::Dense(
                    scaled.map(|(value, scale)| value * scale).collect::<Vec<_>>().into(),
                )
            }
            _ => sparse(&[self], |column, value| value * scales[column]),
        };
        Self::new(self.rows(), self.columns(), storage).expect("the rows are whole")
    }
}

fn sparse(parts: &[&Matrix], map: impl Fn(usize, f32) -> f32) -> Storage {
    let mut builder = SparseBuilder::default();
    for part in parts {
        for row in 0..part.rows() as u32 {
            part.row(row).for_each(|column, value| builder.push(column as u32, map(column, value)));
            builder.end_row();
        }
    }
    builder.into_storage()
}

/// Part of the model format.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    rows: u32,
    columns: u32,
    values: Values<'a>,
}

#[derive(Serialize, Deserialize)]
enum Values<'a> {
    Dense(Cow<'a, [f32]>),
    Sparse(Cow<'a, [usize]>, Cow<'a, [u32]>, Cow<'a, [f32]>),
    Bits(Cow<'a, [u64]>),
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = match self.storage() {
            Storage::Dense(values) => Values::Dense(values[..].into()),
            Storage::Sparse { starts, columns, values } => {
                Values::Sparse(starts[..].into(), columns[..].into(), values[..].into())
            }
            Storage::Bits(words) => Values::Bits(words[..].into()),
        };
        Saved { rows: self.rows() as u32, columns: self.columns() as u32, values }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Matrix {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?.into_matrix().map_err(serde::de::Error::custom)
    }
}

impl Saved<'_> {
    fn into_matrix(self) -> Result<Matrix> {
        let columns = self.columns as usize;
        ensure!(columns > 0, "a matrix has no column");
        let storage = match self.values {
            Values::Dense(values) => Storage::Dense(values.into_owned().into()),
            Values::Sparse(starts, columns, values) => Storage::Sparse {
                starts: starts.into_owned().into(),
                columns: columns.into_owned().into(),
                values: values.into_owned().into(),
            },
            Values::Bits(words) => {
                let spare = columns.next_multiple_of(64) - columns;
                let mut last_words = words.iter().rev().step_by(columns.div_ceil(64));
                let is_clear = last_words.all(|word| word.leading_zeros() as usize >= spare);
                ensure!(is_clear, "a row has bits past its last column");
                Storage::Bits(words.into_owned().into())
            }
        };
        Matrix::new(self.rows as usize, columns, storage)
    }
}
