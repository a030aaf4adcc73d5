//! An extremely randomised tree of several classes or of numbers, which grows label by label.

use super::{Split, Tree};
use rarefind_core::{Example, Seed, Target, Training};

/// Ends a leaf's list of examples.
const END: u32 = u32::MAX;

/// A tree whose leaves hold one label each, or rows that cannot be told apart. Each node's share
/// is the mean of its numbers; with classes, a leaf's share is the class that it votes for.
#[derive(Default)]
pub(super) struct GrowingTree {
    pub(super) tree: Tree,
    /// For each leaf, the place of its first example.
    first: Vec<u32>,
    /// For each example, the place of the next in its leaf.
    next: Vec<u32>,
    /// How many examples it was grown on before it was extended.
    pub(super) grown_on: usize,
}

/// What one tree grows by.
#[derive(Clone, Copy)]
pub(super) struct Growth<'a> {
    /// Its seed is the tree's own.
    pub(super) training: Training<'a>,
    /// How many random splits each node chooses from.
    pub(super) tries: usize,
    /// The tree's place in its forest. Where equal rows differ in class, the trees take turns to
    /// vote for each.
    pub(super) turn: usize,
}

impl GrowingTree {
    /// Grows a tree on the first `count` examples.
    pub(super) fn grow(growth: &Growth, count: usize) -> Self {
        let mut grown = Self {
            tree: Tree::leaf(0.0),
            first: vec![END],
            next: vec![END; count],
            grown_on: count,
        };
        if count > 0 {
            grown.grow_leaf(0, (0..count as u32).collect(), growth);
        }
        grown
    }

    /// Takes in the examples that it has not seen.
    pub(super) fn extend(&mut self, growth: &Growth) {
        let Training { matrix, examples, .. } = growth.training;
        for (place, example) in examples.iter().enumerate().skip(self.next.len()) {
            let leaf = self.tree.leaf_of(matrix.row(example.row));
            let mut members: Vec<u32> = self.members(leaf).collect();
            members.push(place as u32);
            self.next.push(END);
            self.grow_leaf(leaf, members, growth);
        }
    }

    /// The places of a leaf's examples.
    pub(super) fn members(&self, leaf: usize) -> impl Iterator<Item = u32> {
        let unless_end = |place: u32| (place != END).then_some(place);
        std::iter::successors(unless_end(self.first[leaf]), move |&place| {
            unless_end(self.next[place as usize])
        })
    }

    fn grow_leaf(&mut self, leaf: usize, mut members: Vec<u32>, growth: &Growth) {
        let Training { matrix, examples, seed, target, .. } = growth.training;
        let mut purity = Purity::new(target);
        // A list of waiting nodes rather than recursion, as a tree can be as deep as it has rows.
        let mut waiting = vec![(leaf, members.as_mut_slice())];
        while let Some((node, members)) = waiting.pop() {
            let own: Vec<Example> = members.iter().map(|&place| examples[place as usize]).collect();
            self.tree.set_share(node, share(&own, growth));
            let seed = seed.at(self.next.len() as u64).at(node as u64);
            let Some(split) = best_split(&own, &mut purity, growth, seed) else {
                self.first[node] = END;
                for &place in members.iter().rev() {
                    self.next[place as usize] = std::mem::replace(&mut self.first[node], place);
                }
                continue;
            };
            let children = self.tree.branch(node, split, [0.0; 2]);
            self.first[node] = END;
            self.first.extend([END; 2]);
            let mut left = 0;
            for (at, example) in own.iter().enumerate() {
                members.swap(left, at);
                left += usize::from(!split.sends_right(matrix.row(example.row)));
            }
            let (left, right) = members.split_at_mut(left);
            waiting.extend([(children, left), (children + 1, right)]);
        }
    }
}

fn share(examples: &[Example], growth: &Growth) -> f32 {
    match growth.training.target {
        Target::Value { .. } => {
            let total: f64 = examples.iter().map(|example| f64::from(example.value)).sum();
            (total / examples.len() as f64) as f32
        }
        _ => examples[growth.turn % examples.len()].class.into(),
    }
}

fn differ(a: &Example, b: &Example) -> bool {
    a.class != b.class || a.value != b.value
}

/// The purest of some random splits, each between two rows that differ in their labels. There is
/// none if the labels are all the same, or the rows.
fn best_split(
    examples: &[Example],
    purity: &mut Purity,
    growth: &Growth,
    seed: Seed,
) -> Option<Split> {
    let matrix = growth.training.matrix;
    let odd_one = examples.iter().find(|example| differ(example, &examples[0]))?;
    // Any split of two rows is pure.
    let tries = if examples.len() == 2 { 1 } else { growth.tries };
    let mut best: Option<(f64, Split)> = None;
    let mut tried = 0;
    for attempt in 0..8 * tries as u64 {
        let draw = seed.at(attempt).0;
        let pick =
            |shift: u32| &examples[(((draw >> shift) & 0xffff) as usize * examples.len()) >> 16];
        let first = pick(0);
        let others = [pick(16), odd_one, &examples[0]];
        let second = others.into_iter().find(|other| differ(other, first))?;
        let pair = [first, second].map(|example| matrix.row(example.row));
        let Some(split) = Split::random(pair, draw) else { continue };
        let goes_right = |example: &Example| split.sends_right(matrix.row(example.row));
        let purity = purity.after(examples, goes_right);
        if best.is_none_or(|(purest, _)| purity > purest) {
            best = Some((purity, split));
        }
        tried += 1;
        if tried == tries {
            break;
        }
    }
    let any = || Split::any(examples.iter().map(|example| matrix.row(example.row)));
    best.map(|(_, split)| split).or_else(any)
}

/// Σ ‖the sum of a side's labels‖² / its size, with a class as a unit vector. The higher it is, the
/// lower is the variance or the Gini impurity that a split leaves.
struct Purity {
    /// For each class, its count on each side. They are 0 between calls.
    counts: Vec<[u32; 2]>,
}

impl Purity {
    fn new(target: Target) -> Self {
        Self { counts: vec![[0; 2]; target.class_count()] }
    }

    fn after(&mut self, examples: &[Example], goes_right: impl Fn(&Example) -> bool) -> f64 {
        let mut sizes = [0_u32; 2];
        let mut squares = [0.0; 2];
        if self.counts.is_empty() {
            let origin = f64::from(examples[0].value);
            for example in examples {
                let side = usize::from(goes_right(example));
                sizes[side] += 1;
                squares[side] += f64::from(example.value) - origin;
            }
            squares = squares.map(|sum| sum * sum);
        } else {
            for example in examples {
                let side = usize::from(goes_right(example));
                let count = &mut self.counts[usize::from(example.class)][side];
                sizes[side] += 1;
                squares[side] += f64::from(2 * *count + 1);
                *count += 1;
            }
            examples.iter().for_each(|example| self.counts[usize::from(example.class)] = [0; 2]);
        }
        squares[0] / f64::from(sizes[0]) + squares[1] / f64::from(sizes[1])
    }
}
