//! Labels as the package holds them: a class's number or the number itself, and NaN for none.

use rarefind_core::{Answer, Labels, Target};

pub(crate) fn answer(target: Target, code: f64) -> Answer {
    match target {
        _ if code.is_nan() => Answer::Skip,
        Target::Binary => Answer::from(code > 0.0),
        Target::Classes { .. } => Answer::Class(code as u16),
        Target::Value { .. } => Answer::Value(code),
    }
}

pub(crate) fn code(answer: Answer) -> f64 {
    match answer {
        Answer::Skip => f64::NAN,
        Answer::Negative => 0.0,
        Answer::Positive => 1.0,
        Answer::Class(class) => class.into(),
        Answer::Value(value) => value,
    }
}

/// `names` are those of the classes, if there are several.
pub(crate) fn from_codes(target: Target, names: Vec<String>, codes: &[f64]) -> Labels {
    let known = codes.iter().map(|&code| (!code.is_nan()).then_some(code));
    match target {
        Target::Binary => Labels::Binary(known.map(|code| Some(code? > 0.0)).collect()),
        Target::Classes { .. } => {
            Labels::Classes { names, classes: known.map(|code| Some(code? as u16)).collect() }
        }
        Target::Value { lower_is_better } => {
            Labels::Values { lower_is_better, values: known.collect() }
        }
    }
}

pub(crate) fn code_of_row(labels: &Labels, row: u32) -> f64 {
    labels.get(row).map_or(f64::NAN, code)
}

/// The names of several classes, and none for any other target.
pub(crate) fn class_names(labels: &Labels) -> &[String] {
    match labels {
        Labels::Classes { names, .. } => names,
        _ => &[],
    }
}
