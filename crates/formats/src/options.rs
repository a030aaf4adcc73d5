//! What a user may say about how files are read.

use crate::ColumnKind;
use crate::cell::ClassNames;
use rarefind_core::KeyError;
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Overrides for what is otherwise recognised from the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReadOptions {
    /// The column that holds the labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Takes no column for the label.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_label: bool,
    /// The label value that is positive. Every other value is then negative.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "scalar")]
    pub positive: Option<String>,
    /// The column that holds the titles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_column: Option<String>,
    /// The column that holds the abstracts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abstract_column: Option<String>,
    /// The column that holds a number as the label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Whether the lowest numbers of the `target` are the best.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lower_is_better: bool,
    /// The classes of the label, if there are several. Any other value is then an error.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "scalars")]
    pub classes: Vec<String>,
    /// Takes the values of a label column for its classes, if there are over two and none is named
    /// as `positive`. It follows from the goal, and is no key of a config.
    #[serde(skip)]
    pub finds_classes: bool,
    /// The kinds of some columns, by name. A number, category, date or text is learnt from.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, ColumnKind>,
    /// A `.npy` file with an embedding or a fingerprint for each record of all the files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vectors: Option<PathBuf>,
    /// The sheet of a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The encoding of the text files that are not UTF-8 and have no byte order mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The character between the cells of a CSV file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// How to read `01/02/2024` where no other date in its column settles it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates: Option<DateOrder>,
    /// How to read `1,234` where no other number settles it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    /// What a `uint8` array holds, if that is not to be told from its values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uint8: Option<Uint8>,
}

impl ReadOptions {
    /// The column of labels that the user named, for whichever target.
    pub(crate) fn label_column(&self) -> Option<&String> {
        self.target.as_ref().or(self.label.as_ref())
    }

    /// Refuses options that contradict each other about the labels.
    pub fn check_labels(&self) -> Result<(), KeyError> {
        let is_number = self.target.is_some();
        let has_classes = !self.classes.is_empty();
        let faults = [
            ("lower-is-better", self.lower_is_better && !is_number, "needs a `target`"),
            ("target", is_number && self.label.is_some(), "cannot stand beside `label`"),
            ("target", is_number && self.positive.is_some(), "cannot stand beside `positive`"),
            ("target", is_number && has_classes, "cannot stand beside `classes`"),
            ("target", is_number && self.no_label, "cannot stand beside `no-label`"),
        ];
        if let Some((key, _, message)) = faults.iter().find(|(_, faulty, _)| *faulty) {
            return Err(KeyError::new(message).under(key));
        }
        if has_classes {
            ClassNames::new(&self.classes)
                .map_err(|error| KeyError::new(error).under("classes"))?;
        }
        Ok(())
    }
}

/// What each byte of a `uint8` array is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Uint8 {
    /// Eight columns. Their order matters only beside unpacked bits, and is then found from both.
    Bits,
    /// Eight columns, the lowest bit first.
    BitsLittle,
    /// Eight columns, the highest bit first, as `numpy.packbits` has them unless told otherwise.
    BitsBig,
    /// One number from 0 to 255.
    Numbers,
}

impl Uint8 {
    pub(crate) fn is_bits(self) -> bool {
        self != Self::Numbers
    }
}

/// Which comes first in a date that ends with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `31/12/2024`.
    DayFirst,
    /// `12/31/2024`.
    MonthFirst,
}

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
}

/// Lets a config say `positive = 3` as well as `positive = "3"`.
fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    use serde_json::Value;
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        value @ (Value::Number(_) | Value::Bool(_)) => Ok(Some(value.to_string())),
        _ => Err(serde::de::Error::custom("expected one value of the label column")),
    }
}

/// Lets a config say `classes = [1, 2, 3]`.
fn scalars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    struct Name(#[serde(deserialize_with = "scalar")] Option<String>);

    Ok(Vec::<Name>::deserialize(deserializer)?.into_iter().filter_map(|name| name.0).collect())
}
