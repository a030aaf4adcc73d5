//! How one more label would change S, the sum of the b largest probabilities.
//!
//! With τ the b-th largest, S = b τ + Σ max(p − τ, 0). So a row whose probability rises to p′ adds
//! at most p′ − max(p, τ) to S, and a negative label adds nothing. That gives the ceiling:
//! a rough one from the number of rows that a label would raise, and a close one from those rows.

use crate::graph::Graph;

/// The weight of a row's labelled neighbours, with the prior as one more.
#[derive(Clone, Copy)]
pub(crate) struct Votes {
    pub(crate) positive: f64,
    pub(crate) all: f64,
}

impl Votes {
    pub(crate) fn with(self, positive: bool, weight: f32) -> Self {
        let weight = f64::from(weight);
        Self { positive: self.positive + f64::from(positive) * weight, all: self.all + weight }
    }

    fn probability(self) -> f64 {
        self.positive / self.all
    }
}

/// What one step's scores have in common.
#[derive(Default)]
pub(crate) struct Outlook {
    /// b.
    ahead: usize,
    /// The largest probabilities of open rows, descending: enough to fill b places whichever rows
    /// one label changes. Where the pool runs short, zeros stand in.
    largest: Vec<f64>,
    /// τ.
    threshold: f64,
    /// For each m, the most that raising any m rows can add to S.
    most_gain: Vec<f64>,
    /// The score of one good row. A rough ceiling below it need not be any closer.
    reached: f64,
}

/// The probabilities that one label would take away, and those that it would bring.
pub(crate) type Scratch = (Vec<f64>, Vec<f64>);

/// Covers the rounding of the sums in the score and in the ceiling.
const MARGIN: f64 = 1.0 + 1e-9;

fn keep_largest(values: &mut Vec<f64>, count: usize) {
    if count < values.len() {
        values.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
    }
    values.resize(count, 0.0);
    values.sort_unstable_by(|a, b| b.total_cmp(a));
}

impl Outlook {
    pub(crate) fn survey(&mut self, graph: &Graph, votes: &[Votes], open: &[bool], ahead: usize) {
        let open_rows = || (0..open.len()).filter(|&row| open[row]);
        self.largest.clear();
        self.largest.extend(open_rows().map(|row| votes[row].probability()));
        self.ahead = ahead.min(self.largest.len().saturating_sub(1));
        keep_largest(&mut self.largest, self.ahead + graph.most_edges + 1);
        self.threshold = self.ahead.checked_sub(1).map_or(1.0, |last| self.largest[last]);

        self.most_gain.clear();
        let gains = open_rows().map(|row| {
            let raised = votes[row].with(true, graph.heaviest[row]).probability();
            raised - votes[row].probability().max(self.threshold)
        });
        self.most_gain.extend(gains.filter(|&gain| gain > 0.0));
        keep_largest(&mut self.most_gain, self.ahead.min(graph.most_edges));
        self.most_gain.insert(0, 0.0);
        (1..self.most_gain.len()).for_each(|at| self.most_gain[at] += self.most_gain[at - 1]);

        let rough = |row| (row, self.bound(votes[row as usize], self.rough_gain(graph, row)));
        let likeliest = open_rows().map(|row| rough(row as u32)).max_by(|a, b| a.1.total_cmp(&b.1));
        self.reached = likeliest
            .map_or(0.0, |(row, _)| self.score(graph, votes, open, row, &mut Scratch::default()));
    }

    pub(crate) fn ceiling(&self, graph: &Graph, votes: &[Votes], open: &[bool], row: u32) -> f64 {
        let (own, rough_gain) = (votes[row as usize], self.rough_gain(graph, row));
        let rough = self.bound(own, rough_gain);
        if rough < self.reached {
            return rough;
        }
        let gains = graph.edges(row).iter().filter(|edge| open[edge.row as usize]).map(|edge| {
            let before = votes[edge.row as usize];
            let raised = before.with(true, edge.weight).probability();
            (raised - before.probability().max(self.threshold)).max(0.0)
        });
        self.bound(own, gains.sum::<f64>().min(rough_gain))
    }

    fn rough_gain(&self, graph: &Graph, row: u32) -> f64 {
        self.most_gain[graph.edges(row).len().min(self.ahead)]
    }

    /// The most that a row can score if a positive label adds at most `gain` to S. Asking about it
    /// also takes its own share, max(p − τ, 0), out of S.
    fn bound(&self, own: Votes, gain: f64) -> f64 {
        let probability = own.probability();
        (probability.min(self.threshold) + probability * gain) * MARGIN + (MARGIN - 1.0)
    }

    pub(crate) fn score(
        &self,
        graph: &Graph,
        votes: &[Votes],
        open: &[bool],
        row: u32,
        (gone, come): &mut Scratch,
    ) -> f64 {
        let probability = votes[row as usize].probability();
        let changed = || graph.edges(row).iter().filter(|edge| open[edge.row as usize]);
        gone.clear();
        gone.push(probability);
        gone.extend(changed().map(|edge| votes[edge.row as usize].probability()));
        // No probability below this one can be among the b largest, before or after.
        let lowest = self.largest[(self.ahead + gone.len()).saturating_sub(1)];
        gone.retain(|&value| value > lowest);
        gone.sort_unstable_by(|a, b| b.total_cmp(a));

        let [if_positive, if_negative] = [true, false].map(|label| {
            let after = changed().map(|edge| votes[edge.row as usize].with(label, edge.weight));
            come.clear();
            come.extend(after.map(Votes::probability).filter(|&value| value > lowest));
            come.sort_unstable_by(|a, b| b.total_cmp(a));
            self.change(gone, come)
        });
        probability + probability * if_positive + (1.0 - probability) * if_negative
    }

    /// The change in S when the values `gone` make way for `come`. Both are descending.
    fn change(&self, gone: &[f64], come: &[f64]) -> f64 {
        let (inside, outside) = self.largest.split_at(self.ahead);
        // Of equal values it does not matter which goes, so those at τ go from outside while they can.
        let spare = outside.partition_point(|&value| value >= self.threshold);
        let at_least = gone.partition_point(|&value| value >= self.threshold);
        let above = gone.partition_point(|&value| value > self.threshold);
        let (gone_inside, gone_outside) = gone.split_at(above.max(at_least.saturating_sub(spare)));

        let mut rest = without(outside.iter(), gone_outside.iter()).peekable();
        let mut come = come.iter().copied().peekable();
        let mut challengers = std::iter::from_fn(|| {
            come.next_if(|new| rest.peek().is_none_or(|old| new >= old)).or_else(|| rest.next())
        });
        // The best challengers fill the empty places, and the next ones push out the weakest.
        let filled = gone_inside.iter().zip(challengers.by_ref()).map(|(old, new)| new - old);
        let filled: f64 = filled.sum();
        let weakest = without(inside.iter().rev(), gone_inside.iter().rev());
        let swaps = weakest.zip(challengers).map(|(old, new)| new - old);
        filled + swaps.take_while(|&gain| gain > 0.0).sum::<f64>()
    }
}

/// `values` less one of each of `removed`, which are among them and in the same order.
fn without<'a>(
    values: impl Iterator<Item = &'a f64>,
    removed: impl Iterator<Item = &'a f64>,
) -> impl Iterator<Item = f64> {
    let mut removed = removed.peekable();
    values.filter(move |value| removed.next_if_eq(value).is_none()).copied()
}
