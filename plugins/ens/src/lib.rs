//! Efficient nonmyopic active search, as a plugin of rarefind.

mod graph;
mod likeness;
mod outlook;
#[cfg(test)]
mod tests;

use graph::Graph;
use likeness::Metric;
use outlook::{Outlook, Votes};
use rarefind_core::anyhow::Context;
use rarefind_core::{Needs, Order, Range, Result, Scorer, Shortcuts, Step, component};
use std::sync::Arc;

component! {
    /// The row that leads to the most positives over the queries that are left.
    ///
    /// On a graph of nearest neighbours, p(x) = (γ + weight of positive neighbours) / (1 + weight
    /// of labelled neighbours). With b queries left after this one, and S the sum of the b largest
    /// probabilities, score(x) = p + p S(x is positive) + (1 − p) S(x is negative). The score is
    /// reported less the present S, which is the same for every row. Jiang et al. 2017.
    Scorer "ens" => struct Ens {
        /// The number of neighbours of each row.
        neighbours: usize = 50, in Range::between(1.0, 1000.0);
        /// γ, the probability of a row that has no labelled neighbour.
        prior: f64 = 0.05, in Range::between(0.0, 1.0);
        /// `tanimoto` finds neighbours and weighs them by that similarity; `euclidean` gives each
        /// the weight 1. `auto` is `tanimoto` for rows that are sparse or hold only 0 and 1.
        metric: Metric = Metric::Auto;
        /// The most queries to look ahead. Unless it is set, that is the rest of the budget, or 100
        /// if there is none.
        horizon: Option<usize> = None;
    }
    state {
        graph: Option<Arc<Graph>>;
        votes: Vec<Votes>;
        /// How many examples `votes` holds.
        counted: usize;
        outlook: Outlook;
    }
}

const HORIZON_WITHOUT_BUDGET: usize = 100;

impl Scorer for Ens {
    fn order(&self) -> Order {
        Order::Likeliest
    }

    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn shortcuts(&self) -> Shortcuts {
        Shortcuts { ceiling: true, ..Shortcuts::default() }
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        if self.graph.is_none() {
            self.graph =
                Some(Graph::of(step.matrix, step.candidates, self.neighbours, self.metric)?);
            self.votes = vec![Votes { positive: self.prior, all: 1.0 }; step.matrix.rows()];
        }
        let graph = self.graph.as_deref().context("there is no graph")?;
        for example in &step.examples[self.counted..] {
            for edge in graph.influence(step.matrix, example.row).iter() {
                let votes = &mut self.votes[edge.row as usize];
                *votes = votes.with(example.positive, edge.weight);
            }
        }
        self.counted = step.examples.len();

        let left = step.budget.map(|budget| budget.saturating_sub(step.asked + 1));
        let ahead = left.into_iter().chain(self.horizon).min().unwrap_or(HORIZON_WITHOUT_BUDGET);
        self.outlook.survey(graph, &self.votes, step.open, ahead);
        Ok(())
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let graph = self.graph.as_deref().expect("`prepare` comes first");
        let mut scratch = Default::default();
        for (&row, out) in rows.iter().zip(out) {
            *out = self.outlook.score(graph, &self.votes, step.open, row, &mut scratch) as f32;
        }
    }

    fn ceiling(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let graph = self.graph.as_deref().expect("`prepare` comes first");
        for (&row, out) in rows.iter().zip(out) {
            *out = self.outlook.ceiling(graph, &self.votes, step.open, row) as f32;
        }
    }
}
