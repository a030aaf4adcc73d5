//! What is known of the records before anyone labels them.

use crate::Matrix;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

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
    /// The sentence embeddings of `texts`, from [`Table::with_embedding`].
    pub embedding: Option<Arc<Matrix>>,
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

    /// What all the spellings of one level have in common.
    pub fn key(cell: &str) -> String {
        let key = if cell.is_ascii() { cell.to_owned() } else { cell.nfkc().collect() };
        let key = key.trim();
        key.strip_suffix('.').unwrap_or(key).to_lowercase()
    }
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

    /// Whether a record has nothing in any column: no text, no level and no number but 0.
    pub fn is_blank(&self, row: usize) -> bool {
        let numbers = self.numbers.iter().map(|numbers| &numbers.matrix);
        let mut has_value = false;
        for matrix in numbers.chain(&self.vectors).chain(&self.embedding) {
            matrix.row(row as u32).for_each(|_, value| has_value |= value.abs() > 0.0);
        }
        !has_value
            && self.texts.iter().all(|text| text.cells.get(row).is_empty())
            && self.categories.iter().all(|column| column.codes[row] == Categories::MISSING)
    }
}
