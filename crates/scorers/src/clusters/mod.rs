//! A sample that stands for the pool, for scorers that compare every row with every other.

mod k_means;

use k_means::Clusters;
use rarefind_core::Step;
use rarefind_core::rand::seq::IndexedRandom;

/// The most rows in the sample.
pub(crate) const SAMPLE: usize = 2048;

#[derive(Default)]
pub(crate) struct ClusteredSample {
    /// Its members, ascending.
    pub(crate) rows: Vec<u32>,
    pub(crate) clusters: Clusters,
}

impl ClusteredSample {
    /// Draws the sample if there is none or half of it is used, and says whether it did.
    pub(crate) fn renew(&mut self, step: &Step) -> bool {
        let is_open = |row: &u32| step.open[*row as usize];
        let used_up = self.rows.len() == SAMPLE
            && self.rows.iter().filter(|row| is_open(row)).count() < SAMPLE / 2;
        if !self.rows.is_empty() && !used_up {
            return false;
        }
        let mut rows = step.candidates.to_vec();
        if rows.len() >= SAMPLE {
            rows.retain(is_open);
        }
        let mut rng = step.seed.named("sample").at(step.asked as u64).rng();
        self.rows = rows.sample(&mut rng, SAMPLE).copied().collect();
        self.rows.sort_unstable();
        self.clusters = Clusters::new(step.matrix, &self.rows);
        true
    }

    /// A row's place in the sample.
    pub(crate) fn member(&self, row: u32) -> Option<usize> {
        self.rows.binary_search(&row).ok()
    }

    /// The squared distance of each member from a row.
    pub(crate) fn distances_from(&self, step: &Step, row: u32) -> Vec<f32> {
        let mut distances = vec![0.0; self.rows.len()];
        step.matrix.squared_distances(&self.rows, row, &mut distances);
        distances
    }

    /// Scores that only put the sample on the shortlist. What a row is worth depends on the rest of
    /// its batch, so [`Scorer::choose`](rarefind_core::Scorer::choose) does the work.
    pub(crate) fn mark(&self, rows: &[u32], out: &mut [f32]) {
        for (&row, out) in rows.iter().zip(out) {
            *out = f32::from(self.member(row).is_some());
        }
    }
}
