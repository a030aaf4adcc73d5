//! A forest that does a bounded amount of work for each new label.

use super::member::Member;
use crate::trees::{self, Soil, Tree};
use anyhow::Result;
use rarefind_core::formula::{Curve, Formula, Source};
use rarefind_core::{Matrix, Training};
use rayon::prelude::*;

const TREES: usize = 100;
/// For each new label, the oldest trees are grown again on about this many examples in all.
const REGROWTH: f64 = 2000.0;
/// Growing trees on fewer examples than this, in all, is not worth another thread.
const WORK_PER_THREAD: usize = 8192;

/// Extremely randomised trees (Geurts, Ernst and Wehenkel 2006). Every tree takes in a new label
/// at once, and the trees take turns to be grown afresh, so that early splits do not last.
///
/// The turns go by the number of labels alone. The forest is therefore the same whether the labels
/// came one at a time or all together, as after a restart.
#[derive(Default)]
pub(super) struct Forest {
    trees: Vec<Tree>,
    /// The number of labels on which every tree is first grown.
    opening: usize,
    /// How many trees have been grown, of which the last [`TREES`] stand.
    grown: usize,
    /// How many trees are due to be grown afresh.
    owed: f64,
    seen: usize,
}

impl Forest {
    pub(super) fn new(opening: usize) -> Self {
        Self { opening, ..Self::default() }
    }

    /// For each tree, the number of labels at its last turn before `count` is reached, if it has one.
    fn take_turns(&mut self, count: usize) -> [Option<usize>; TREES] {
        let mut turns = [None; TREES];
        for labels in self.seen + 1..=count {
            let mut due = TREES;
            if labels > self.opening {
                self.owed += REGROWTH / labels as f64;
                due = (self.owed as usize).min(TREES);
                self.owed = self.owed.fract();
            }
            for tree in self.grown..self.grown + due {
                turns[tree % TREES] = Some(labels);
            }
            self.grown += due;
        }
        turns
    }
}

impl Member for Forest {
    fn update(&mut self, training: &Training) -> Result<()> {
        let count = training.examples.len();
        let turns = self.take_turns(count);
        let seen = std::mem::replace(&mut self.seen, count);
        self.trees.resize_with(TREES, Tree::default);
        let seed = training.seed.named("forest");
        let soil = soil(training);
        let soil_at = |labels: usize| Soil { examples: &soil.examples[..labels], ..soil };

        let work: usize = turns.iter().flatten().sum();
        let trees_per_thread = (TREES * WORK_PER_THREAD / work.max(1)).clamp(1, TREES);
        let trees = self.trees.par_iter_mut().enumerate().with_min_len(trees_per_thread);
        trees.for_each(|(place, tree)| {
            let seed_at = |labels: usize| seed.at(labels as u64).at(place as u64);
            if let Some(labels) = turns[place] {
                *tree = Tree::grow(soil_at(labels), seed_at(labels));
            }
            for labels in turns[place].unwrap_or(seen) + 1..=count {
                tree.extend(soil_at(labels), seed_at(labels));
            }
        });
        Ok(())
    }

    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        trees::total_shares(&self.trees, matrix, rows, out);
        out.iter_mut().for_each(|total| *total = margin(*total / TREES as f32));
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        trees::contributions(&self.trees, matrix.row(row), margin(1.0) - margin(0.0))
    }

    fn formula(&self, source: Source) -> Option<Formula> {
        Some(
            trees::formula(&self.trees, source, 0).then(&[Curve::Over(TREES as f32)]).then(&MARGIN),
        )
    }
}

fn soil<'a>(training: &Training<'a>) -> Soil<'a> {
    let Training { matrix, examples, .. } = *training;
    let width = matrix.stored() as f64 / matrix.rows() as f64;
    let tries = (3.0 * width.sqrt()).ceil().clamp(2.0, 32.0) as usize;
    Soil { matrix, examples, tries }
}

/// Half the log-odds of a share of votes, kept finite: a number on the scale of an SVM's margin.
const MARGIN: [Curve; 4] = [Curve::Times(2.0), Curve::Plus(-1.0), Curve::Times(0.9), Curve::Atanh];

fn margin(share: f32) -> f32 {
    Curve::chain(&MARGIN, share)
}
