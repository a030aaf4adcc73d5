//! A randomised tree that takes in a new label by splitting one leaf.

use super::split::{Member, Split};
use rarefind_core::{Example, Matrix, Row, Seed, formula};

/// How many rows [`Tree::sweep`] sends down a tree together.
pub(super) const LANES: usize = 64;

/// What a tree is grown on.
#[derive(Clone, Copy)]
pub(crate) struct Soil<'a> {
    pub(crate) matrix: &'a Matrix,
    pub(crate) examples: &'a [Example],
    /// How many random splits each node chooses from.
    pub(crate) tries: usize,
}

#[derive(Clone, Copy, Default)]
struct Node {
    split: Split,
    /// The left child, which the right one follows. 0 in a leaf.
    children: u32,
    /// The negatives and positives that it was grown on.
    counts: [u32; 2],
}

/// A tree whose leaves each hold one class, or rows that cannot be told apart.
#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// Each node's share of positives, or the number that it predicts.
    shares: Vec<f32>,
    /// The inner nodes, parents first.
    inner: Vec<u32>,
    /// The leaf of each example.
    leaves: Vec<u32>,
}

impl AsRef<Self> for Tree {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Tree {
    /// A tree that is one leaf, the node 0, with this share of positives.
    pub(crate) fn leaf(share: f32) -> Self {
        Self { nodes: vec![Node::default()], shares: vec![share], ..Self::default() }
    }

    /// Splits a leaf into two with these shares, and returns the left one. The right one follows.
    pub(crate) fn branch(&mut self, leaf: usize, split: Split, shares: [f32; 2]) -> usize {
        let children = self.nodes.len();
        (self.nodes[leaf].split, self.nodes[leaf].children) = (split, children as u32);
        self.nodes.extend([Node::default(); 2]);
        self.shares.extend(shares);
        self.inner.push(leaf as u32);
        children
    }

    pub(super) fn set_share(&mut self, node: usize, share: f32) {
        self.shares[node] = share;
    }

    pub(crate) fn grow(soil: Soil, seed: Seed) -> Self {
        let mut tree = Self { leaves: vec![0; soil.examples.len()], ..Self::leaf(0.5) };
        tree.grow_leaf(0, soil, seed);
        tree
    }

    /// Takes in the examples that it has not seen.
    pub(crate) fn extend(&mut self, soil: Soil, seed: Seed) {
        for new in self.leaves.len()..soil.examples.len() {
            let Example { row, positive, .. } = soil.examples[new];
            let path: Vec<usize> = self.path(soil.matrix.row(row)).collect();
            let leaf = path[path.len() - 1];
            self.leaves.push(leaf as u32);
            for node in path {
                let mut counts = self.nodes[node].counts;
                counts[usize::from(positive)] += 1;
                self.set_counts(node, counts);
            }
            if self.nodes[leaf].counts[usize::from(!positive)] > 0 {
                self.grow_leaf(leaf, soil, seed);
            }
        }
    }

    fn grow_leaf(&mut self, leaf: usize, soil: Soil, seed: Seed) {
        const RUN: usize = 128;
        let mut classes = [Vec::new(), Vec::new()];
        // Few examples are in one leaf, and `contains` passes over the others a vector at a time.
        for (run, leaves) in self.leaves.chunks(RUN).enumerate() {
            if leaves.contains(&(leaf as u32)) {
                for (place, _) in (run * RUN..).zip(leaves).filter(|it| *it.1 == leaf as u32) {
                    let Example { row, positive, .. } = soil.examples[place];
                    classes[usize::from(positive)].push(Member { row, place: place as u32 });
                }
            }
        }
        // A list of waiting nodes rather than recursion, as a tree can be as deep as it has rows.
        let mut waiting = vec![(leaf, classes.each_mut().map(Vec::as_mut_slice))];
        while let Some((node, [negatives, positives])) = waiting.pop() {
            self.set_counts(node, [negatives.len() as u32, positives.len() as u32]);
            let is_mixed = !negatives.is_empty() && !positives.is_empty();
            let best = || {
                Split::best(soil.matrix, [negatives, positives], soil.tries, seed.at(node as u64))
            };
            let Some(split) = is_mixed.then(best).flatten() else {
                let members = negatives.iter().chain(&*positives);
                members.for_each(|member| self.leaves[member.place as usize] = node as u32);
                continue;
            };
            let children = self.branch(node, split, [0.5; 2]);
            let [negatives, positives] =
                [negatives, positives].map(|class| part(class, split, soil.matrix));
            waiting.push((children, [negatives.0, positives.0]));
            waiting.push((children + 1, [negatives.1, positives.1]));
        }
    }

    fn set_counts(&mut self, node: usize, counts: [u32; 2]) {
        self.nodes[node].counts = counts;
        if counts != [0; 2] {
            self.shares[node] = counts[1] as f32 / (counts[0] + counts[1]) as f32;
        }
    }

    /// The nodes that a row passes, from the root to a leaf.
    fn path<'a>(&'a self, row: Row<'a>) -> impl Iterator<Item = usize> + 'a {
        std::iter::successors(Some(0), move |&at| {
            let Node { split, children, .. } = self.nodes[at];
            (children != 0).then(|| children as usize + usize::from(split.sends_right(row)))
        })
    }

    pub(super) fn leaf_of(&self, row: Row) -> usize {
        self.path(row).last().unwrap_or(0)
    }

    /// For each node, the sums of two counts over the leaves below it.
    pub(super) fn totals(&self, of_leaf: impl Fn(usize) -> [u32; 2]) -> Vec<[u32; 2]> {
        let mut totals = vec![[0; 2]; self.nodes.len()];
        for (node, &Node { children, .. }) in self.nodes.iter().enumerate().rev() {
            let left = children as usize;
            totals[node] = match children {
                0 => of_leaf(node),
                _ => [0, 1].map(|count| totals[left][count] + totals[left + 1][count]),
            };
        }
        totals
    }

    /// The share of each row's leaf.
    ///
    /// The rows go down a level at a time, so that one's wait for memory overlaps the others'.
    pub(super) fn descend(&self, rows: &[Row]) -> Vec<f32> {
        let mut places = vec![0; rows.len()];
        let mut moving: Vec<usize> = (0..rows.len()).filter(|_| self.splits() > 0).collect();
        while !moving.is_empty() {
            for &row in &moving {
                let Node { split, children, .. } = self.nodes[places[row]];
                places[row] = children as usize + usize::from(split.sends_right(rows[row]));
            }
            // `retain` would branch, unpredictably.
            let mut kept = 0;
            for at in 0..moving.len() {
                moving[kept] = moving[at];
                kept += usize::from(self.nodes[places[moving[at]]].children != 0);
            }
            moving.truncate(kept);
        }
        places.into_iter().map(|leaf| self.shares[leaf]).collect()
    }

    /// Its splits and the shares of its leaves, and nothing else.
    pub(super) fn bare_nodes(&self) -> Vec<formula::Node> {
        let bare = |(&Node { split, children, .. }, &share): (&Node, &f32)| formula::Node {
            column: split.column,
            value: if children == 0 { share } else { split.threshold },
            children,
        };
        self.nodes.iter().zip(&self.shares).map(bare).collect()
    }

    pub(super) fn splits(&self) -> usize {
        self.inner.len()
    }

    /// Does as [`Tree::descend`] for rows that are given column by column.
    ///
    /// Every split is applied to every row. With no branch to mispredict, that beats following
    /// each row's path until a tree has hundreds of splits.
    #[inline(always)]
    pub(super) fn sweep(&self, columns: &[[f32; LANES]]) -> [f32; LANES] {
        let mut places = [0_u32; LANES];
        for &node in &self.inner {
            let Node { split, children, .. } = self.nodes[node as usize];
            let values = &columns[split.column as usize];
            for lane in 0..LANES {
                let child = children + u32::from(values[lane] > split.threshold);
                places[lane] = if places[lane] == node { child } else { places[lane] };
            }
        }
        let mut shares = [0.0; LANES];
        for (share, leaf) in shares.iter_mut().zip(places) {
            *share = self.shares[leaf as usize];
        }
        shares
    }

    /// For each split on a row's path, its column and how it moved the share of positives.
    pub(super) fn moves<'a>(&'a self, row: Row<'a>) -> impl Iterator<Item = (usize, f32)> + 'a {
        self.moves_by(row, |node| self.shares[node])
    }

    /// As [`Tree::moves`], for some other share of each node.
    pub(super) fn moves_by<'a>(
        &'a self,
        row: Row<'a>,
        share: impl Fn(usize) -> f32 + 'a,
    ) -> impl Iterator<Item = (usize, f32)> + 'a {
        self.path(row).zip(self.path(row).skip(1)).map(move |(parent, child)| {
            (self.nodes[parent].split.column as usize, share(child) - share(parent))
        })
    }
}

/// Moves the examples that go left to the front, and returns both sides.
fn part<'a>(
    examples: &'a mut [Member],
    split: Split,
    matrix: &Matrix,
) -> (&'a mut [Member], &'a mut [Member]) {
    let mut left = 0;
    for at in 0..examples.len() {
        let stays = !split.sends_right(matrix.row(examples[at].row));
        examples.swap(left, at);
        left += usize::from(stays);
    }
    examples.split_at_mut(left)
}
