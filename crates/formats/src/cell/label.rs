//! Labels, and which of a column's values is the positive one.

use super::{ClassNames, Notation, category_key, is_missing, is_one_of, parse_number, quoted};
use crate::DecimalMark;
use anyhow::{Result, bail};
use rarefind_core::{Answer, Labels, Target};
use serde::{Deserialize, Serialize};

const PLAIN_YES: &[&str] = &["1", "yes", "true", "include", "included", "relevant"];
const PLAIN_NO: &[&str] = &["0", "-1", "no", "false", "exclude", "excluded", "irrelevant"];
const OTHER_YES: &[&str] = &["y", "t", "positive", "pos", "active", "eligible"];
const OTHER_NO: &[&str] = &[
    "n",
    "f",
    "negative",
    "neg",
    "inactive",
    "not relevant",
    "not included",
    "ineligible",
    "not eligible",
];
/// A screener's short forms of include and exclude.
const SHORT_YES: &[&str] = &["i", "in", "inc", "incl"];
const SHORT_NO: &[&str] = &["e", "ex", "exc", "excl", "out"];
const UNDECIDED: &[&str] = &["maybe", "unsure", "undecided", "skip", "skipped"];

/// What a usual label word means: yes, 1, include and so on, in any letter case.
pub fn parse_label(cell: &str) -> Option<bool> {
    match cell {
        "1" | "+1" => Some(true),
        "0" | "-1" => Some(false),
        _ => meaning(&class_key(cell)?),
    }
}

/// Whether a cell says that someone looked and did not decide: skip, maybe and so on.
pub fn is_undecided(cell: &str) -> bool {
    is_one_of(cell.trim(), UNDECIDED)
}

fn meaning(key: &str) -> Option<bool> {
    let among = |lists: [&[&str]; 3]| lists.iter().any(|words| words.contains(&key));
    if among([PLAIN_YES, OTHER_YES, SHORT_YES]) {
        return Some(true);
    }
    among([PLAIN_NO, OTHER_NO, SHORT_NO]).then_some(false)
}

/// Whether a [`class_key`] is a label only among other labels: beside `II`, `I` is a numeral.
pub(crate) fn is_short_form(key: &str) -> bool {
    SHORT_YES.contains(&key) || SHORT_NO.contains(&key)
}

/// Whether a [`class_key`] would be a label even in a column whose heading says nothing.
pub(crate) fn is_plain_label(key: &str) -> bool {
    PLAIN_YES.contains(&key) || PLAIN_NO.contains(&key)
}

/// What all the spellings of one class have in common, or none if the cell leaves it open.
pub(crate) fn class_key(cell: &str) -> Option<String> {
    let cell = cell.trim().trim_matches('\'');
    if is_missing(cell) || is_one_of(cell, UNDECIDED) {
        return None;
    }
    let number = parse_number(cell, DecimalMark::Point).or(parse_number(cell, DecimalMark::Comma));
    // Adding zero turns -0 into 0.
    Some(number.map_or_else(|| category_key(cell), |number| (number + 0.0).to_string()))
}

/// What the values of a label column mean. Values are held as their [`class_key`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Classes {
    /// Nothing says which value is positive, so no record has a label.
    Unknown,
    /// The words of [`parse_label`].
    Usual,
    /// The same, but -1 is a record that was not seen, as ASReview 1 wrote it.
    MinusOneUnseen,
    Two {
        positive: String,
        negative: String,
    },
    OneAgainstRest {
        positive: String,
    },
    /// Each value is a class of its own.
    Several(ClassNames),
    /// The label is a number.
    Number {
        notation: Notation,
        lower_is_better: bool,
    },
}

impl Classes {
    pub fn label(&self, cell: &str) -> Result<Option<Answer>> {
        match self {
            Self::Several(names) => Ok(names.parse(cell)?.map(Answer::Class)),
            Self::Number { notation, .. } => match notation.parse(cell) {
                Some(value) if value.abs() <= Target::LARGEST_VALUE => {
                    Ok(Some(Answer::Value(value)))
                }
                Some(_) => bail!(
                    "{} is beyond ±{:e}; leave the cell empty if it has no value",
                    quoted(cell),
                    Target::LARGEST_VALUE
                ),
                None if class_key(cell).is_none() => Ok(None),
                None => bail!("{} is not a number", quoted(cell)),
            },
            _ => Ok(self.is_positive(cell)?.map(Answer::from)),
        }
    }

    fn is_positive(&self, cell: &str) -> Result<Option<bool>> {
        let Some(key) = class_key(cell) else { return Ok(None) };
        Ok(match self {
            Self::Unknown | Self::Several(_) | Self::Number { .. } => None,
            Self::MinusOneUnseen if key == "-1" => None,
            Self::Usual | Self::MinusOneUnseen => match meaning(&key) {
                None => bail!(
                    "{} is not a label; use 1 or 0, yes or no, or an empty cell, \
                     or name the positive value with --positive",
                    quoted(cell)
                ),
                label => label,
            },
            Self::Two { positive, negative } if key != *positive && key != *negative => bail!(
                "the label {} is neither {} nor {}",
                quoted(cell),
                quoted(positive),
                quoted(negative)
            ),
            Self::Two { positive, .. } | Self::OneAgainstRest { positive } => {
                Some(key == *positive)
            }
        })
    }

    /// Labels of this kind from the answers that [`Classes::label`] gave.
    pub fn gather(&self, answers: impl Iterator<Item = Option<Answer>>) -> Labels {
        match *self {
            Self::Several(ref names) => {
                let class = |answer| {
                    if let Some(Answer::Class(class)) = answer { Some(class) } else { None }
                };
                Labels::Classes {
                    names: names.names().to_vec(),
                    classes: answers.map(class).collect(),
                }
            }
            Self::Number { lower_is_better, .. } => {
                let value = |answer| {
                    if let Some(Answer::Value(value)) = answer { Some(value) } else { None }
                };
                Labels::Values { lower_is_better, values: answers.map(value).collect() }
            }
            _ => Labels::Binary(answers.map(|answer| answer?.label()).collect()),
        }
    }

    /// The label of each cell, worked out once for each of the first few spellings.
    pub fn labels<'a>(
        &self,
        cells: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = Result<Option<Answer>>> {
        let mut known: Vec<(&str, Option<Answer>)> = Vec::new();
        cells.map(move |cell| {
            if let Some(&(_, label)) = known.iter().find(|(spelling, _)| *spelling == cell) {
                return Ok(label);
            }
            let label = self.label(cell)?;
            if known.len() < 32 {
                known.push((cell, label));
            }
            Ok(label)
        })
    }
}
