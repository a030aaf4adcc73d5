//! Finds the columns that merely repeat the label.

use super::Records;
use super::notes::is_chosen;
use crate::cell::{category_key, is_blank};
use crate::schema::Spelling;
use crate::{LeftOut, ReadOptions, Role};
use rayon::prelude::*;

impl Records {
    /// Leaves out each column that has one value for positives and another for negatives, or that
    /// is filled in for one class only, as a reason for exclusion is.
    pub(super) fn leave_out_repeats(&mut self, options: &ReadOptions) {
        let labels = self.labels();
        if !is_enough_evidence(labels.iter().flatten().copied(), self.columns().len()) {
            return;
        }
        let places = (0..self.columns().len()).into_par_iter().filter(|&place| {
            let column = &self.columns()[place];
            column.learnt
                && !matches!(column.role, Some(Role::Title | Role::Abstract))
                && !is_chosen(&column.name, options)
                && self
                    .comparable(place)
                    .is_some_and(|value| gives_away(&labels, self.columns().len(), value))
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
