//! The trees of a smartcore forest, as our own.
//!
//! smartcore sends one row at a time down trees that go on splitting where one class is left. Cut
//! short there, and with many rows at a time, the same trees answer tens of times faster. They are
//! private, so they are read from their serialised form, which the pinned version fixes.

use crate::trees::{Split, Tree};
use anyhow::Result;
use serde::{Deserialize, Serialize};

/// How far a target may be from its 0 or 1.
pub(super) const JITTER: f64 = 1e-5;

/// The start of a serialised regressor: it is fitted, and has these trees.
#[derive(Deserialize)]
struct Grove {
    _is_fitted: (bool, bool),
    trees: Vec<FittedTree>,
}

#[derive(Deserialize)]
struct FittedTree {
    nodes: Vec<Node>,
    _settings: Option<Settings>,
    _depth_and_mass: (u16, f64),
}

/// The most depth, the fewest rows in a leaf and in a split, the seed, and the kind of splitter.
type Settings = (Option<u16>, usize, usize, Option<u64>, u32);

#[derive(Deserialize)]
struct Node {
    mean: f64,
    column: usize,
    /// Rows with no more than this go to the first child.
    threshold: Option<f64>,
    _score: Option<f64>,
    children: [Option<usize>; 2],
}

impl Node {
    fn share(&self, is_binary: bool) -> f32 {
        let class = self.mean.round();
        (if is_binary && (self.mean - class).abs() <= JITTER { class } else { self.mean }) as f32
    }
}

/// `columns` gives the pool's column for each that `regressor` was fitted on.
pub(super) fn trees(
    regressor: &impl Serialize,
    columns: &[u32],
    is_binary: bool,
) -> Result<Vec<Tree>> {
    let grove: Grove = postcard::from_bytes(&postcard::to_allocvec(regressor)?)?;
    Ok(grove.trees.iter().map(|fitted| tree(&fitted.nodes, columns, is_binary)).collect())
}

fn tree(nodes: &[Node], columns: &[u32], is_binary: bool) -> Tree {
    let (mut tree, mut waiting) = (Tree::leaf(nodes[0].share(is_binary)), vec![(0, &nodes[0])]);
    while let Some((place, node)) = waiting.pop() {
        if let (Some(exact), [Some(left), Some(right)]) = (node.threshold, node.children)
            && (!is_binary || node.share(true).fract() > 0.0)
        {
            let near = exact as f32;
            let threshold = if f64::from(near) > exact { near.next_down() } else { near };
            let split = Split { column: columns[node.column], threshold };
            let children = [&nodes[left], &nodes[right]];
            let first = tree.branch(place, split, children.map(|child| child.share(is_binary)));
            waiting.extend((first..).zip(children));
        }
    }
    tree
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, parabola};
    use crate::trees::total_shares;
    use smartcore::ensemble::extra_trees_regressor::ExtraTreesRegressor;
    use smartcore::ensemble::random_forest_regressor::{
        RandomForestRegressor, RandomForestRegressorParameters,
    };
    use smartcore::linalg::basic::matrix::DenseMatrix;

    #[test]
    fn the_trees_predict_what_smartcore_does() {
        let (matrix, examples) = parabola(200);
        let rows: Vec<u32> = (0..200).collect();
        let first = |count: usize| {
            let values = rows[..count].iter().flat_map(|&row| matrix.row(row).to_dense(3));
            DenseMatrix::new(count, 3, values.map(f64::from).collect(), false).unwrap()
        };
        let check = |trees: Vec<Tree>, expected: Vec<f64>| {
            let mut totals = [0.0; 200];
            total_shares(&trees, &matrix, &rows, &mut totals);
            let expected: Vec<f32> = expected.into_iter().map(|share| share as f32).collect();
            assert_near(&totals.map(|total| total / trees.len() as f32), &expected, 1e-5);
        };
        let targets: Vec<f64> = examples[..70].iter().map(|it| it.positive.into()).collect();
        for min_leaf in [1, 6] {
            let settings =
                RandomForestRegressorParameters::default().with_min_samples_leaf(min_leaf);
            let forest = RandomForestRegressor::fit(&first(70), &targets, settings).unwrap();
            check(trees(&forest, &[0, 1, 2], true).unwrap(), forest.predict(&first(200)).unwrap());
        }
        let forest = ExtraTreesRegressor::fit(&first(70), &targets, Default::default()).unwrap();
        check(trees(&forest, &[0, 1, 2], true).unwrap(), forest.predict(&first(200)).unwrap());
    }
}
