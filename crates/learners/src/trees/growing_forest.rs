//! Extremely randomised trees (Geurts, Ernst and Wehenkel 2006) of several classes or of numbers.
//!
//! Every tree takes in a new label at once, and the trees take turns to be grown afresh, so that
//! early splits do not last. A label then costs about the same however many came before.

use super::growing::{GrowingTree, Growth};
use super::{Tree, ValueTrees};
use crate::milestone::milestone;
use anyhow::Result;
use rarefind_core::classes::{likeliest, margins, normalise};
use rarefind_core::formula::{Detached, Source};
use rarefind_core::{Learner, Matrix, Model, Target, Training, reuse};
use rayon::prelude::*;

const TREES: usize = 100;

pub(crate) struct GrowingForest;

struct Grown {
    trees: Vec<GrowingTree>,
    target: Target,
    /// The class of each example.
    classes: Vec<u16>,
}

impl AsRef<Tree> for GrowingTree {
    fn as_ref(&self) -> &Tree {
        &self.tree
    }
}

impl Learner for GrowingForest {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let Training { matrix, examples, seed, target, .. } = *training;
        let mut trees = reuse::<Grown>(previous).map_or(Vec::new(), |grown| grown.trees);
        trees.resize_with(TREES, GrowingTree::default);
        let width = matrix.stored() as f64 / matrix.rows() as f64;
        let tries = (2.0 * width.sqrt()).ceil().clamp(2.0, 32.0) as usize;
        trees.par_iter_mut().enumerate().with_min_len(TREES / 4).for_each(|(turn, tree)| {
            let training = Training { seed: seed.at(turn as u64), ..*training };
            let growth = Growth { training, tries, turn };
            let due = milestone(examples.len(), turn as f64 / TREES as f64);
            if tree.grown_on != due || due == 0 {
                *tree = GrowingTree::grow(&growth, due);
            }
            tree.extend(&growth);
        });
        let classes = examples.iter().map(|example| example.class).collect();
        Ok(Box::new(Grown { trees, target, classes }))
    }
}

impl Grown {
    /// As [`super::contributions`], for the share of one class.
    fn contributions_to(&self, class: u16, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut parts = Vec::new();
        for grown in &self.trees {
            let counts = grown.tree.totals(|leaf| {
                let classes = grown.members(leaf).map(|place| self.classes[place as usize]);
                classes.fold([0, 0], |[own, all], other| [own + u32::from(other == class), all + 1])
            });
            let share = |node: usize| counts[node][0] as f32 / counts[node][1] as f32;
            let moves = grown.tree.moves_by(matrix.row(row), share);
            parts.extend(moves.map(|(column, moved)| (column, moved / TREES as f32)));
        }
        parts
    }
}

impl Model for Grown {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        match self.target {
            Target::Classes { count } => margins(self, count.into(), matrix, rows, out),
            _ => ValueTrees(&self.trees).means(matrix, rows, out),
        }
    }

    fn class_probabilities(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let classes = self.target.class_count();
        out.fill(0.0);
        if !self.classes.is_empty() {
            super::visit_shares(&self.trees, matrix, rows, |first, votes| {
                for (of_row, &vote) in out[first * classes..].chunks_mut(classes).zip(votes) {
                    of_row[vote as usize] += 1.0;
                }
            });
        }
        out.chunks_mut(classes).for_each(normalise);
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let Target::Classes { count } = self.target else {
            return super::contributions(&self.trees, matrix.row(row), 1.0);
        };
        let mut probabilities = vec![0.0; count.into()];
        self.class_probabilities(matrix, &[row], &mut probabilities);
        self.contributions_to(likeliest(&probabilities) as u16, matrix, row)
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let Target::Classes { count } = self.target else {
            return Some(ValueTrees(&self.trees).detach(source));
        };
        let voters = if self.classes.is_empty() { &[][..] } else { &self.trees[..] };
        Some(Detached::new(super::formula(voters, source, count).normalised(), &[]))
    }
}
