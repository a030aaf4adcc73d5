//! What one cell means.

mod bytes;
mod class_names;
mod clock;
mod date;
mod formula;
mod image;
mod label;
mod number;
mod short;

pub(crate) use bytes::{parse_bytes, parse_uuid, spell_bytes, spell_uuid};
pub(crate) use class_names::ClassNames;
pub(crate) use class_names::tally_classes;
pub(crate) use clock::{
    DAY, parse_duration, parse_moment, parse_time, spell_duration, spell_moment, spell_time,
};
pub(crate) use date::parse_date;
pub use formula::spreadsheet_safe;
pub(crate) use formula::unguarded;
pub(crate) use image::{are_images, is_image};
pub(crate) use label::{Classes, class_key, is_plain_label, is_short_form};
pub use label::{is_undecided, parse_label};
pub(crate) use number::{
    has_leading_zero, in_full, is_padded_code, parse_list, parse_number, spell_number, unit_of,
};
pub(crate) use short::leading_number;

use crate::precision::narrow;
use crate::{DateOrder, DecimalMark};
use serde::{Deserialize, Serialize};

/// How a column writes its numbers or dates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scalar {
    pub notation: Notation,
    /// Subtracted from each value, so that `f32` spends its digits on their differences.
    pub offset: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Notation {
    /// A number, perhaps followed by the unit.
    Number { mark: DecimalMark, unit: String },
    /// A date, whose value is in days. With no order, only dates that need none can be read.
    Date(Option<DateOrder>),
}

impl Notation {
    pub fn is_date(&self) -> bool {
        matches!(self, Self::Date(_))
    }

    #[inline]
    pub fn parse(&self, cell: &str) -> Option<f64> {
        match self {
            Self::Number { mark, unit } if unit.is_empty() => parse_number(cell, *mark),
            Self::Number { mark, unit } => {
                parse_number(cell.trim().strip_suffix(unit.as_str()).unwrap_or(cell), *mark)
            }
            Self::Date(order) => parse_date(cell, *order),
        }
    }
}

impl Scalar {
    /// Whether it reads a number as programs write one.
    #[inline]
    pub fn is_plain(&self) -> bool {
        matches!(self.notation, Notation::Number { mark: DecimalMark::Point, .. })
    }

    /// The value for the table: NaN if it is missing, and none if the cell is not a finite value.
    #[inline]
    pub fn value(&self, cell: &str) -> Option<f32> {
        match self.notation.parse(cell) {
            Some(value) => Some(narrow(value - self.offset)).filter(|value| value.is_finite()),
            None => is_missing(cell).then_some(f32::NAN),
        }
    }
}

/// Whether a cell says that there is no value, in a way that no category would be named.
pub(crate) fn is_blank(cell: &str) -> bool {
    let cell = cell.trim();
    cell.is_empty() || cell == "NA" || is_one_of(cell, &["?", "n/a", "#n/a", "nan", "null", "<na>"])
}

/// Whether a cell says that there is no number, date or label.
pub(crate) fn is_missing(cell: &str) -> bool {
    const WORDS: &[&str] =
        &["na", "n.a.", "-nan", "nat", "none", "nil", "missing", "unknown", "\\n", ".", "-", "--"];
    const ERRORS: &[&str] = &["#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"];
    if cell.ends_with(|letter: char| letter.is_ascii_digit()) {
        // As MySQL writes no date.
        return matches!(cell, "0000-00-00" | "0000-00-00 00:00:00");
    }
    let cell = cell.trim();
    is_blank(cell) || is_one_of(cell, WORDS) || is_one_of(cell, ERRORS) || matches!(cell, "–" | "—")
}

pub(crate) fn is_nan(cell: &str) -> bool {
    cell.trim().eq_ignore_ascii_case("nan")
}

pub(crate) fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// What all the spellings of one category have in common.
pub(crate) fn category_key(cell: &str) -> String {
    rarefind_core::Categories::key(cell)
}

/// A cell in backquotes for a message, shortened if it is long.
pub(crate) fn quoted(cell: &str) -> String {
    let cell = cell.trim();
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("`{}…`", &cell[..end]),
        None => format!("`{cell}`"),
    }
}

/// The first few of some names or values, for a message.
pub(crate) fn listed<S: AsRef<str>>(items: &[S]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = items.iter().take(SHOWN).map(|item| quoted(item.as_ref())).collect();
    shown.join(", ") + if items.len() > SHOWN { ", …" } else { "" }
}
