//! Stoppers: whether the search may end.

use serde::{Deserialize, Serialize};

/// How a row came to be asked about, which decides what its label says of the unseen rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum Order {
    /// For a reason that says nothing of the others, such as doubt about its class.
    #[default]
    Other,
    /// As the one most likely to be positive, so presumably no less likely than a random one.
    Likeliest,
    /// With the same chance as every other unseen row.
    Random,
}

/// The evidence on which to stop.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Draws<'a> {
    /// The labels of the rows that the strategy or a sample proposed, in order. Prior labels, and
    /// rows that the user picked, are not draws.
    pub labels: &'a [bool],
    /// How each of those rows was chosen.
    pub orders: &'a [Order],
    /// The number of rows that have no label yet, skipped ones included.
    pub unseen: usize,
    /// The number of positives known besides the draws.
    pub other_positives: usize,
    /// Whether the records have abstracts, as those of a literature review do.
    pub abstracts: bool,
}

impl<'a> Draws<'a> {
    /// Draws with an order for each label, and with no other positives and no abstracts.
    pub fn new(labels: &'a [bool], orders: &'a [Order], unseen: usize) -> Self {
        assert_eq!(labels.len(), orders.len(), "each draw has a label and an order");
        Self { labels, orders, unseen, other_positives: 0, abstracts: false }
    }

    /// The number of positives that are known, drawn or not.
    pub fn found(&self) -> usize {
        positives(self.labels) + self.other_positives
    }

    /// The evidence as it was after the first `count` draws.
    pub fn first(&self, count: usize) -> Self {
        Self {
            labels: &self.labels[..count],
            orders: &self.orders[..count],
            unseen: self.unseen + self.labels.len() - count,
            ..*self
        }
    }

    /// The number of draws that were chosen in this way.
    pub fn count(&self, order: Order) -> usize {
        occurrences(self.orders, order)
    }
}

/// The number of positives among some labels.
pub fn positives(labels: &[bool]) -> usize {
    occurrences(labels, true)
}

fn occurrences<T: Copy + PartialEq>(values: &[T], sought: T) -> usize {
    // Sums that fit a byte let the compiler add a whole vector of values at a time.
    let sum = |chunk: &[T]| chunk.iter().map(|&value| u8::from(value == sought)).sum::<u8>();
    values.chunks(224).map(|chunk| usize::from(sum(chunk))).sum()
}

/// The first number that passes a test which all later ones pass too, or else the range's end.
pub fn first_passing(mut range: std::ops::Range<usize>, passes: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if passes(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.end
}

/// A stopper's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// Whether the search may end.
    pub stop: bool,
    /// The rule's own figure, such as a p-value.
    pub statistic: Option<f64>,
    /// The verdict in plain words.
    pub message: String,
}

/// How many of the unseen rows are thought to be positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Estimate {
    /// As likely to be too high as too low.
    pub median: usize,
    /// The lower end of an interval that usually holds the truth.
    pub low: usize,
    /// Its upper end.
    pub high: usize,
}

/// A stopping rule. Its answers depend on the draws alone. [`Stopping`](crate::Stopping) drives it.
pub trait Stopper: Send + Sync {
    /// The verdict, with its reason.
    fn assess(&self, draws: &Draws) -> Verdict;

    /// Only whether to stop. A simulation asks after every label, so a rule may answer it faster.
    fn stops(&self, draws: &Draws) -> bool {
        self.assess(draws).stop
    }

    /// How many more rows it wants drawn at random, at least. While it wants any, each new batch
    /// is random. Batches that are already out stay as they are, so go by [`Draws::orders`].
    fn sample(&self, _draws: &Draws) -> usize {
        0
    }

    /// The most positives that it allows among the unseen rows, if it gives such a bound.
    fn at_most(&self, _draws: &Draws) -> Option<usize> {
        None
    }

    /// The positives that it expects among the unseen rows, if it can tell.
    fn estimate(&self, _draws: &Draws) -> Option<Estimate> {
        None
    }
}
