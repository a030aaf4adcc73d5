//! The kinds of data, and the parts of a table that hold them.

use crate::{Matrix, Table};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// More numeric columns than this are counts of words or hashed features, not a table's.
const WIDEST_TABLE: usize = 4096;

/// The kinds of data between which a strategy can choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DataKind {
    /// Numbers and categories.
    Table,
    /// Text.
    Text,
    /// Text with its sentence embeddings.
    TextAndVectors,
    /// Hundreds of columns that hold only 0 and 1.
    Fingerprints,
    /// Vectors of real numbers, or sparse counts in thousands of columns.
    Vectors,
    /// Several of those, each in its own [`Part`] of the table.
    #[serde(skip)]
    Mixed(Parts),
}

/// Columns that are seen together, and apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// The numbers and the categories.
    Table,
    /// The vectors that hold only 0 and 1.
    Fingerprints,
    /// The other vectors.
    Vectors,
    /// The text, with its sentence embeddings.
    Text,
}

/// The kind of data in each of [`Part::ALL`] that a table has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts([Option<&'static DataKind>; Part::ALL.len()]);

impl Part {
    /// Every part.
    pub const ALL: [Self; 4] = [Self::Table, Self::Fingerprints, Self::Vectors, Self::Text];

    /// Its word in a config.
    pub fn word(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Fingerprints => "fingerprints",
            Self::Vectors => "vectors",
            Self::Text => "text",
        }
    }
}

impl Parts {
    fn kind(self) -> DataKind {
        let mut kinds = self.0.into_iter().flatten();
        match (kinds.next(), kinds.next()) {
            (None, _) => DataKind::Table,
            (Some(&only), None) => only,
            _ => DataKind::Mixed(self),
        }
    }
}

impl DataKind {
    /// Hashed fingerprints are at least this long. Fewer yes-or-no columns are a table.
    pub const FINGERPRINT_BITS: usize = 512;

    /// Each part of mixed data, with its kind. Data of one kind has no parts.
    pub fn parts(self) -> impl Iterator<Item = (Part, Self)> {
        let Parts(kinds) = if let Self::Mixed(parts) = self { parts } else { Parts::default() };
        Part::ALL.into_iter().zip(kinds).filter_map(|(part, kind)| Some((part, *kind?)))
    }

    /// The kind that mixed data counts as for a strategy that puts all its columns in one view.
    pub fn as_one(self) -> Self {
        let has = |wanted: Part| self.parts().any(|(part, _)| part == wanted);
        let is_embedded = self.parts().any(|(_, kind)| kind == Self::TextAndVectors);
        let has_vectors = is_embedded || has(Part::Vectors) || has(Part::Fingerprints);
        match self {
            Self::Mixed(_) if !has(Part::Text) => Self::Vectors,
            Self::Mixed(_) if has_vectors => Self::TextAndVectors,
            Self::Mixed(_) => Self::Text,
            single => single,
        }
    }

    /// What it becomes through [`Table::with_embedding`].
    pub fn with_embedding(self) -> Self {
        let Self::Mixed(Parts(mut kinds)) = self else { return Self::TextAndVectors };
        kinds[Part::Text as usize] = Some(&Self::TextAndVectors);
        Self::Mixed(Parts(kinds))
    }
}

impl Table {
    /// The kind of data, from the shape of the columns alone.
    pub fn kind(&self) -> DataKind {
        Parts(Part::ALL.map(|part| self.kind_of(part))).kind()
    }

    fn kind_of(&self, part: Part) -> Option<&'static DataKind> {
        let has_vectors = || self.vectors.iter().any(|block| part_of(block) == part);
        match part {
            Part::Table => self.kind_of_columns(),
            Part::Fingerprints => has_vectors().then_some(&DataKind::Fingerprints),
            Part::Vectors => has_vectors().then_some(&DataKind::Vectors),
            Part::Text if self.texts.is_empty() => None,
            Part::Text if self.embedding.is_some() => Some(&DataKind::TextAndVectors),
            Part::Text => Some(&DataKind::Text),
        }
    }

    /// A file may hold a fingerprint or a bag of words as a column for each bit or word.
    fn kind_of_columns(&self) -> Option<&'static DataKind> {
        let numbers = self.numbers.as_ref().map(|numbers| &*numbers.matrix);
        match numbers.filter(|matrix| matrix.columns() > 0) {
            None if self.categories.is_empty() => None,
            Some(matrix) if self.categories.is_empty() && is_fingerprint(matrix) => {
                Some(&DataKind::Fingerprints)
            }
            Some(matrix) if matrix.columns() > WIDEST_TABLE => Some(&DataKind::Vectors),
            _ => Some(&DataKind::Table),
        }
    }

    /// Takes one part out of the table.
    pub fn take(&mut self, part: Part) -> Self {
        let mut taken = Self { rows: self.rows, ..Self::default() };
        match part {
            Part::Table => {
                taken.numbers = self.numbers.take();
                taken.categories = std::mem::take(&mut self.categories);
            }
            Part::Text => {
                taken.texts = std::mem::take(&mut self.texts);
                taken.embedding = self.embedding.take();
            }
            Part::Fingerprints | Part::Vectors => {
                let blocks = std::mem::take(&mut self.vectors).into_iter();
                (taken.vectors, self.vectors) = blocks.partition(|block| part_of(block) == part);
            }
        }
        taken
    }
}

pub(crate) fn part_of(vectors: &Arc<Matrix>) -> Part {
    if is_fingerprint(vectors) { Part::Fingerprints } else { Part::Vectors }
}

fn is_fingerprint(matrix: &Matrix) -> bool {
    matrix.columns() >= DataKind::FINGERPRINT_BITS && matrix.is_binary()
}
