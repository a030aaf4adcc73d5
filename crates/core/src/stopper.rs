//! Stoppers: whether the search may end.

use serde::Serialize;

/// The evidence on which to stop.
#[derive(Clone, Copy, Debug)]
pub struct Draws<'a> {
    /// The labels of the rows that the strategy proposed, in order. Prior labels, and rows that
    /// the user picked, are not draws.
    pub labels: &'a [bool],
    /// The number of rows that have no label yet, skipped ones included.
    pub unseen: usize,
    /// The number of positives known besides the draws.
    pub other_positives: usize,
}

impl Draws<'_> {
    /// The number of positives that are known, drawn or not.
    pub fn found(&self) -> usize {
        positives(self.labels) + self.other_positives
    }

    /// After how many of these draws a stopper first wanted a [sample](Stopper::sample).
    pub fn first_call_for_sample(&self, stopper: &dyn Stopper) -> Option<usize> {
        (0..=self.labels.len()).find(|&drawn| {
            let (labels, later) = self.labels.split_at(drawn);
            stopper.sample(&Draws { labels, unseen: self.unseen + later.len(), ..*self }) > 0
        })
    }
}

/// The number of positives among some labels.
pub fn positives(labels: &[bool]) -> usize {
    // Sums that fit a byte let the compiler add a whole vector of labels at a time.
    let sum = |chunk: &[bool]| chunk.iter().map(|&label| u8::from(label)).sum::<u8>();
    labels.chunks(224).map(|chunk| usize::from(sum(chunk))).sum()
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

/// A stopping rule. Its verdict depends on the draws alone.
pub trait Stopper: Send + Sync {
    /// The verdict, with its reason.
    fn assess(&self, draws: &Draws) -> Verdict;

    /// Only whether to stop. A simulation asks after every label, so a rule may answer it faster.
    fn stops(&self, draws: &Draws) -> bool {
        self.assess(draws).stop
    }

    /// How many of the next queries must be drawn at random from the unseen rows, in place of the
    /// strategy's. An audit needs that.
    fn sample(&self, _draws: &Draws) -> usize {
        0
    }
}
