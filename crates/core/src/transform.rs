//! What features learnt from a pool, kept so that later records get rows on the same scale.

use crate::{Buffer, Features, Matrix, Part, Table};
use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// Fitted [`Features`]. It holds ranges, weights and hashes, and no cell of any record.
pub trait Transform: Any + Send + Sync {
    /// The rows that [`Features::build`] would give these records, had they come after the ones
    /// that it was fitted on. They have the same columns as those.
    ///
    /// What was restored may be a stranger's work, so parts that do not fit must be an error.
    fn apply(&self, table: Table) -> Result<Arc<Matrix>>;

    /// What [`Features::restore`] makes it from again, in any later version.
    fn save(&self) -> Result<Vec<u8>>;
}

/// A value as a model file holds it: in the wire format of postcard 1.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_allocvec(value)?)
}

/// The reverse of [`encode`].
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(postcard::from_bytes(bytes)?)
}

/// A saved transform that is restored only if it is ever applied.
pub struct SavedTransform {
    features: Box<dyn Features>,
    bytes: Buffer<u8>,
    restored: OnceLock<Arc<dyn Transform>>,
}

impl SavedTransform {
    /// `bytes` are from [`Transform::save`].
    pub fn new(features: Box<dyn Features>, bytes: Buffer<u8>) -> Self {
        Self { features, bytes, restored: OnceLock::new() }
    }
}

impl Transform for SavedTransform {
    fn apply(&self, table: Table) -> Result<Arc<Matrix>> {
        if let Some(restored) = self.restored.get() {
            return restored.apply(table);
        }
        let restored = self.features.restore(&self.bytes)?;
        self.restored.get_or_init(|| restored).apply(table)
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(self.bytes.to_vec())
    }
}

/// The columns of the table that a pool was built from. It is part of the model format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    numbers: usize,
    categories: usize,
    texts: usize,
    /// The length of each vector.
    vectors: Vec<usize>,
    /// The length of the sentence embedding, or 0.
    embedding: usize,
    /// The part that each vector belongs to, if some view reads only a part. A few later records
    /// could look like the other one.
    parts: Vec<Part>,
}

impl Inputs {
    pub(crate) fn of(table: &Table, has_parts: bool) -> Self {
        let parted = table.vectors.iter().filter(|_| has_parts);
        Self {
            numbers: table.numbers.as_ref().map_or(0, |numbers| numbers.matrix.columns()),
            categories: table.categories.len(),
            texts: table.texts.len(),
            vectors: table.vectors.iter().map(|vectors| vectors.columns()).collect(),
            embedding: table.embedding.as_ref().map_or(0, |vectors| vectors.columns()),
            parts: parted.map(crate::parts::part_of).collect(),
        }
    }

    pub(crate) fn check(&self, table: &Table) -> Result<()> {
        let given = Self { parts: self.parts.clone(), ..Self::of(table, false) };
        ensure!(given == *self, "the records have {given}, but the model has learnt from {self}");
        Ok(())
    }

    /// What a view reads of later records.
    pub(crate) fn select(&self, table: &Table, part: Option<Part>) -> Table {
        match part {
            None => table.clone(),
            Some(part @ (Part::Table | Part::Text)) => table.clone().take(part),
            Some(part) => {
                let own = table.vectors.iter().zip(&self.parts).filter(|(_, of)| **of == part);
                let vectors = own.map(|(vectors, _)| vectors.clone()).collect();
                Table { rows: table.rows, vectors, ..Table::default() }
            }
        }
    }
}

impl std::fmt::Display for Inputs {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = [
            (self.numbers, "columns of numbers"),
            (self.categories, "columns of categories"),
            (self.texts, "columns of text"),
            (self.embedding, "values of an embedding"),
        ];
        let vectors = self.vectors.iter().map(|&length| (length, "values of a vector"));
        let present = counts.into_iter().chain(vectors).filter(|(count, _)| *count > 0);
        let listed: Vec<String> = present.map(|(count, what)| format!("{count} {what}")).collect();
        formatter.write_str(&if listed.is_empty() { "nothing".into() } else { listed.join(", ") })
    }
}
