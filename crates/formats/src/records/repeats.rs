//! Finds the columns that merely repeat the label.

use super::Records;
use super::notes::is_chosen;
use crate::cell::{category_key, is_blank};
use crate::schema::Spelling;
use crate::{LeftOut, ReadOptions, Role};
use rarefind_core::Labels;
use rayon::prelude::*;

impl Records {
    /// Leaves out each column that has one value for positives and another for negatives, or that
    /// is filled in for one class only, as a reason for exclusion is. So it does with another name
    /// for each of several classes, and with a copy of a number.
    pub(super) fn leave_out_repeats(&mut self, options: &ReadOptions) {
        let labels = self.answers();
        let columns = self.columns().len();
        if matches!(&labels, Labels::Binary(labels) if !is_enough_evidence(labels.iter().flatten().copied(), columns))
        {
            return;
        }
        let places = (0..self.columns().len()).into_par_iter().filter(|&place| {
            let column = &self.columns()[place];
            column.learnt
                && !matches!(column.role, Some(Role::Title | Role::Abstract))
                && !is_chosen(&column.name, options)
                && self.comparable(place).is_some_and(|value| match &labels {
                    Labels::Binary(labels) => gives_away(labels, columns, value),
                    Labels::Classes { classes, names } => renames(classes, names.len(), value),
                    Labels::Values { values, .. } => copies(values, value),
                })
        });
        for place in places.collect::<Vec<_>>() {
            let column = &mut self.schema.columns[place];
            column.leave_out(LeftOut::RepeatsLabel);
            self.notes.push(format!("`{}` repeats the label, and is not learnt from", column.name));
        }
    }

    /// What tells the cells of a column apart, by row, with none for a missing one. A column of
    /// vectors has no such thing.
    pub(super) fn comparable(&self, place: usize) -> Option<impl Fn(usize) -> Option<Value>> {
        let (cells, numbers) = (&self.cells[place], &self.numbers);
        let scalar = match &self.columns()[place].spelling {
            Spelling::Scalar(scalar) => Some(scalar),
            Spelling::Words => None,
            Spelling::Pairs | Spelling::List(_) => return None,
        };
        let slot = numbers.columns.binary_search(&place).ok();
        Some(move |row: usize| match (slot, scalar) {
            (Some(slot), _) => {
                let value = numbers.values[row * numbers.columns.len() + slot];
                (!value.is_nan()).then_some(Value::Number(value.into()))
            }
            (None, Some(scalar)) => scalar.notation.parse(cells.get(row)).map(Value::Number),
            (None, None) => {
                let cell = cells.get(row);
                (!is_blank(cell)).then(|| Value::Words(category_key(cell)))
            }
        })
    }
}

#[derive(PartialEq)]
pub(super) enum Value {
    Number(f64),
    Words(String),
}

/// Among a handful of labels, some column matches by chance. It takes two of each class, and twenty
/// times as many ways to place the positives as there are columns.
fn is_enough_evidence(labels: impl Iterator<Item = bool>, columns: usize) -> bool {
    let mut counts = [0_usize; 2];
    labels.for_each(|label| counts[usize::from(label)] += 1);
    let (fewer, all) = (counts[0].min(counts[1]), counts[0] + counts[1]);
    let ways: f64 =
        (0..fewer.min(40)).map(|step| (all - step) as f64 / (step + 1) as f64).product();
    fewer > 1 && ways >= 20.0 * columns as f64
}

fn gives_away<V: PartialEq>(
    labels: &[Option<bool>],
    columns: usize,
    value: impl Fn(usize) -> Option<V>,
) -> bool {
    fn one_to_one<K: PartialEq>(mut pairs: impl Iterator<Item = (K, bool)>) -> bool {
        let mut keys: [Option<K>; 2] = [None, None];
        pairs.all(|(key, label)| {
            let (key, own, other) = (Some(key), usize::from(label), usize::from(!label));
            let fits = keys[other] != key && (keys[own].is_none() || keys[own] == key);
            keys[own] = key;
            fits
        })
    }
    let pairs =
        || labels.iter().enumerate().filter_map(|(row, label)| Some((value(row), (*label)?)));
    // The labels that were known at an earlier stage leave the other cells empty.
    let filled = || pairs().filter(|(value, _)| value.is_some());
    one_to_one(pairs().map(|(value, label)| (value.is_some(), label)))
        || one_to_one(filled()) && is_enough_evidence(filled().map(|(_, label)| label), columns)
}

/// Fewer labels than this could be matched by chance.
const FEWEST_MATCHES: usize = 10;

/// Whether each class has one value, and no other class has it.
fn renames(classes: &[Option<u16>], count: usize, value: impl Fn(usize) -> Option<Value>) -> bool {
    let mut values: Vec<Option<Option<Value>>> = (0..count).map(|_| None).collect();
    let mut repeated = 0;
    for (row, class) in classes.iter().enumerate() {
        let Some(class) = class.map(usize::from) else { continue };
        let own = Some(value(row));
        if values[class] == own {
            repeated += 1;
        } else if values[class].is_some() || values.contains(&own) {
            return false;
        }
        values[class] = own;
    }
    repeated >= FEWEST_MATCHES && values.iter().flatten().count() > 1
}

/// Whether it has each number, or each one's negative, to the digits that a table keeps.
fn copies(targets: &[Option<f64>], value: impl Fn(usize) -> Option<Value>) -> bool {
    let labelled =
        || targets.iter().enumerate().filter_map(|(row, target)| Some((row, (*target)?)));
    let is_copy = |sign: f64| {
        labelled().all(|(row, target)| {
            matches!(value(row), Some(Value::Number(own)) if (sign * own) as f32 == target as f32)
        })
    };
    (is_copy(1.0) || is_copy(-1.0)) && labelled().count() >= FEWEST_MATCHES
}
