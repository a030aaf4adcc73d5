//! A forest that does a bounded amount of work for each new label.

use super::member::Member;
use crate::trees::{self, Soil, Tree};
use anyhow::Result;
use rarefind_core::{Matrix, Seed, Training};
use rayon::prelude::*;

const TREES: usize = 100;
/// For each new label, the oldest trees are grown again on about this many examples in all.
const REGROWTH: f64 = 2000.0;
/// Growing trees on fewer examples than this, in all, is not worth another thread.
const WORK_PER_THREAD: usize = 8192;
/// However many labels arrive at once, at most this many examples in all go into regrown trees.
const MOST_REGROWTH: usize = 400_000;

/// Extremely randomised trees (Geurts, Ernst and Wehenkel 2006). Every tree takes in a new label
/// at once, and the trees take turns to be grown afresh, so that early splits do not last.
#[derive(Default)]
pub(super) struct Forest {
    trees: Vec<Tree>,
    /// How many trees have been grown, of which the last [`TREES`] stand.
    grown: usize,
    /// How many trees are due to be grown afresh.
    owed: f64,
    seen: usize,
}

impl Forest {
    /// Grows the oldest trees afresh: those that are owed, but no more than `most`.
    fn regrow(&mut self, training: &Training, most: usize) {
        let (soil, seed) = soil_and_seed(training);
        let (due, oldest) = ((self.owed as usize).min(TREES).min(most), self.grown % TREES);
        self.trees.resize_with(TREES, Tree::default);
        let trees_per_thread = TREES * WORK_PER_THREAD / (due * self.seen).max(1);
        let trees = self.trees.par_iter_mut().enumerate().with_min_len(trees_per_thread.min(TREES));
        trees
            .filter(|(place, _)| (place + TREES - oldest) % TREES < due)
            .for_each(|(place, tree)| *tree = Tree::grow(soil, seed.at(place as u64)));
        (self.grown, self.owed) = (self.grown + due, self.owed.fract());
    }
}

impl Member for Forest {
    fn update(&mut self, training: &Training) -> Result<()> {
        let count = training.examples.len();
        let new = count - std::mem::replace(&mut self.seen, count);
        self.owed += new as f64 * REGROWTH / count as f64;
        if self.trees.is_empty() || (self.owed >= TREES as f64 && new > 1) {
            self.regrow(training, TREES);
        } else {
            let (soil, seed) = soil_and_seed(training);
            (0..).zip(&mut self.trees).for_each(|(place, tree)| tree.extend(soil, seed.at(place)));
        }
        Ok(())
    }

    fn renew(&mut self, training: &Training) {
        self.regrow(training, MOST_REGROWTH.div_ceil(self.seen));
    }

    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        trees::total_shares(&self.trees, matrix, rows, out);
        out.iter_mut().for_each(|total| *total = margin(*total / TREES as f32));
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        trees::contributions(&self.trees, matrix.row(row), margin(1.0) - margin(0.0))
    }
}

fn soil_and_seed<'a>(training: &Training<'a>) -> (Soil<'a>, Seed) {
    let Training { matrix, examples, seed, .. } = *training;
    let width = matrix.stored() as f64 / matrix.rows() as f64;
    let tries = (3.0 * width.sqrt()).ceil().clamp(2.0, 32.0) as usize;
    (Soil { matrix, examples, tries }, seed.named("forest").at(examples.len() as u64))
}

/// Half the log-odds of a share of votes, kept finite: a number on the scale of an SVM's margin.
fn margin(share: f32) -> f32 {
    libm::atanhf(0.9 * (2.0 * share - 1.0))
}
