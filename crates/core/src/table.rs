//! What is known of the records before anyone labels them.

use crate::Matrix;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The columns that may be learnt from, by kind. It holds no label and no identifier.
///
/// A clone shares the values. Whoever holds the last one can take them without a copy.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The number of records, which every column has.
    pub rows: usize,
    /// Numbers and dates, side by side. NaN marks a missing cell.
    pub numbers: Option<Numbers>,
    /// Columns with a few recurring values.
    pub categories: Vec<Categories>,
    /// Free text.
    pub texts: Vec<Text>,
    /// Embeddings or fingerprints. Their columns share one unit, and none is missing.
    pub vectors: Vec<Arc<Matrix>>,
}

/// Numeric columns.
#[derive(Clone, Debug)]
pub struct Numbers {
    /// A name for each column, or none at all where the file only numbers them.
    pub names: Arc<[String]>,
    /// The values.
    pub matrix: Arc<Matrix>,
}

/// A column with a few recurring values.
#[derive(Clone, Debug)]
pub struct Categories {
    /// The column's name.
    pub name: String,
    /// The values that occur.
    pub levels: Arc<[String]>,
    /// For each record, its place in `levels`, or [`Categories::MISSING`].
    pub codes: Arc<[u32]>,
}

impl Categories {
    /// The code of an empty cell.
    pub const MISSING: u32 = u32::MAX;
}

/// A column of free text.
#[derive(Clone, Debug)]
pub struct Text {
    /// The column's name.
    pub name: String,
    /// What it is to the record.
    pub role: TextRole,
    /// A string for each record, empty where it is missing.
    pub cells: Arc<Strings>,
}

/// What a text is to its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextRole {
    /// Its title.
    Title,
    /// Its abstract.
    Abstract,
    /// Anything else.
    Other,
}

/// Many strings in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    /// Adds a string at the end.
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no string.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One string.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    /// Every string, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}

/// The kinds of data between which a strategy can choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DataKind {
    /// Numbers and categories.
    Table,
    /// Text, with or without other columns.
    Text,
    /// Text with vectors, such as sentence embeddings.
    TextAndVectors,
    /// Hundreds of columns that hold only 0 and 1.
    Fingerprints,
    /// Vectors of real numbers, or sparse counts in thousands of columns.
    Vectors,
}

impl DataKind {
    /// Hashed fingerprints are at least this long. Fewer yes-or-no columns are a table.
    pub const FINGERPRINT_BITS: usize = 512;
}

impl Table {
    /// A table of unnamed numeric columns.
    pub fn from_matrix(matrix: Matrix) -> Self {
        Self {
            rows: matrix.rows(),
            numbers: Some(Numbers { names: Arc::default(), matrix: Arc::new(matrix) }),
            ..Self::default()
        }
    }

    /// A table of publications, each a title and an abstract.
    pub fn from_abstracts(records: &[[impl AsRef<str>; 2]]) -> Self {
        let column = |name: &str, role, place: usize| Text {
            name: name.to_owned(),
            role,
            cells: Arc::new(records.iter().map(|record| &record[place]).collect()),
        };
        let texts =
            vec![column("Title", TextRole::Title, 0), column("Abstract", TextRole::Abstract, 1)];
        Self { rows: records.len(), texts, ..Self::default() }
    }

    /// The kind of data, from the shape of the columns alone.
    pub fn kind(&self) -> DataKind {
        const WIDEST_TABLE: usize = 4096;

        if !self.texts.is_empty() {
            return if self.vectors.is_empty() { DataKind::Text } else { DataKind::TextAndVectors };
        }
        let numbers = self.numbers.iter().map(|numbers| &numbers.matrix);
        let blocks: Vec<_> = numbers.chain(&self.vectors).collect();
        let columns: usize = blocks.iter().map(|block| block.columns()).sum();
        let binary = || self.categories.is_empty() && blocks.iter().all(|block| block.is_binary());
        if columns >= DataKind::FINGERPRINT_BITS && binary() {
            DataKind::Fingerprints
        } else if !self.vectors.is_empty() || columns > WIDEST_TABLE {
            DataKind::Vectors
        } else {
            DataKind::Table
        }
    }
}
