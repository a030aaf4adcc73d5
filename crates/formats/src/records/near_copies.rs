//! Finds the columns that give the label away in all but a few records.
//!
//! Such a column may have been filled in after the decision, or be a very good predictor. Only the
//! user can know, so it is learnt from, with a note.

use super::Records;
use super::notes::is_chosen;
use crate::cell::is_blank;
use crate::{ColumnKind, ReadOptions};
use rayon::prelude::*;

/// With fewer in a class, a close match is no surprise.
const FEWEST: usize = 8;
/// The rows of each class that show which values are common in it.
const SAMPLED: usize = 128;

impl Records {
    pub(super) fn note_near_copies(&mut self, options: &ReadOptions) {
        let mut classes = [Vec::new(), Vec::new()];
        for (row, label) in self.labels().into_iter().enumerate() {
            if let Some(label) = label {
                classes[usize::from(label)].push(row);
            }
        }
        let [negatives, positives] = [classes[0].len(), classes[1].len()];
        if negatives.min(positives) < FEWEST {
            return;
        }
        let note = |place: usize| {
            let column = &self.columns()[place];
            if !column.learnt || is_chosen(&column.name, options) {
                return None;
            }
            let value = self.comparable(place)?;
            // Two texts are seldom equal, but whether there is one can give the label away.
            let exceptions = match column.kind {
                ColumnKind::Text => exceptions(&classes, |row| is_blank(self.cell(row, place))),
                _ => exceptions(&classes, value),
            }?;
            Some(format!(
                "`{}` nearly repeats the label: it gives it away in {} of {} labelled records, \
                 which misleads if it was filled in after the decision; `--kind \"{0}=identifier\"` \
                 leaves it out",
                column.name,
                negatives + positives - exceptions,
                negatives + positives
            ))
        };
        let notes: Vec<_> = (0..self.columns().len()).into_par_iter().filter_map(note).collect();
        self.notes.extend(notes);
    }
}

/// The records that are in the minority among those of their value, unless they are more than a
/// quarter of the smaller class. Values that are common in neither class count as one.
fn exceptions<V: PartialEq>(
    classes: &[Vec<usize>; 2],
    value: impl Fn(usize) -> V,
) -> Option<usize> {
    let samples = classes.each_ref().map(|rows| {
        let spread = rows.iter().step_by(rows.len().div_ceil(SAMPLED));
        spread.map(|&row| value(row)).collect::<Vec<V>>()
    });
    let mut common: Vec<&V> = Vec::new();
    for sample in &samples {
        for one in sample {
            let count = || sample.iter().filter(|other| *other == one).count();
            if !common.contains(&one) && count() > 1.max(sample.len() / 10) {
                common.push(one);
            }
        }
    }
    let level = |value: &V| common.iter().position(|it| *it == value).unwrap_or(common.len());
    let minorities = |levels: [&mut dyn Iterator<Item = usize>; 2]| -> usize {
        let mut counts = vec![[0, 0]; common.len() + 1];
        for (class, levels) in levels.into_iter().enumerate() {
            levels.for_each(|level| counts[level][class] += 1);
        }
        counts.into_iter().map(|[negatives, positives]| usize::min(negatives, positives)).sum()
    };
    // Most columns are far from it, which the samples show without a pass over all the rows.
    let [mut negatives, mut positives] = samples.each_ref().map(|sample| sample.iter().map(level));
    if 2 * minorities([&mut negatives, &mut positives]) > samples[0].len().min(samples[1].len()) {
        return None;
    }
    let [mut negatives, mut positives] =
        classes.each_ref().map(|rows| rows.iter().map(|&row| level(&value(row))));
    let exceptions = minorities([&mut negatives, &mut positives]);
    (4 * exceptions <= classes[0].len().min(classes[1].len())).then_some(exceptions)
}
