//! Decision trees, with nothing of the rows that they grew on.

use crate::{Matrix, Row};
use serde::{Deserialize, Serialize};

/// How many rows go down a tree together, so that their waits for memory overlap.
const ABREAST: usize = 8;

/// The sum over some trees of the value of a row's leaf, or their votes for each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forest {
    /// The nodes of each tree, the root first.
    pub trees: Vec<Vec<Node>>,
    /// If above 0, the value of a leaf is one of so many classes.
    pub classes: u16,
}

/// A split or a leaf.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Node {
    /// The column that a split reads.
    pub column: u32,
    /// A split's threshold, above which a row goes right, or a leaf's value.
    pub value: f32,
    /// The left child, which comes after its parent and before the right one. 0 in a leaf.
    pub children: u32,
}

impl Forest {
    pub(super) fn is_sound(&self, columns: usize) -> bool {
        let is_sound = |tree: &Vec<Node>| {
            let fits = |(place, node): (usize, &Node)| match node.children as usize {
                0 => self.classes == 0 || (node.value as usize) < self.classes.into(),
                left => place < left && left < tree.len() - 1 && (node.column as usize) < columns,
            };
            !tree.is_empty() && tree.iter().enumerate().all(fits)
        };
        self.trees.iter().all(is_sound)
    }

    pub(super) fn evaluate(&self, matrix: &Matrix, rows: &[u32]) -> Vec<Vec<f32>> {
        let mut totals = vec![vec![0.0; rows.len()]; usize::from(self.classes).max(1)];
        let rows: Vec<Row> = rows.iter().map(|&row| matrix.row(row)).collect();
        for tree in &self.trees {
            for (run, rows) in rows.chunks(ABREAST).enumerate() {
                let leaves = leaves(tree, rows);
                for (place, leaf) in (run * ABREAST..).zip(&leaves[..rows.len()]) {
                    match self.classes {
                        0 => totals[0][place] += leaf.value,
                        _ => totals[leaf.value as usize][place] += 1.0,
                    }
                }
            }
        }
        totals
    }
}

fn leaves<'a>(tree: &'a [Node], rows: &[Row]) -> [&'a Node; ABREAST] {
    let mut nodes = [&tree[0]; ABREAST];
    while nodes[..rows.len()].iter().any(|node| node.children != 0) {
        for (node, row) in nodes.iter_mut().zip(rows) {
            if node.children != 0 {
                let goes_right = row.value(node.column) > node.value;
                *node = &tree[node.children as usize + usize::from(goes_right)];
            }
        }
    }
    nodes
}
