//! What a user may say about how files are read.

use crate::ColumnKind;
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
