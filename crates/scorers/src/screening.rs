use crate::rotation::Rotation;
use anyhow::Result;
use rarefind_core::{Order, Range, Ranked, Scorer, Step, component};

/// Every row is scored at least once in so many labels.
const LABELS_PER_ROUND: usize = 32;
/// Every row is also scored once while the labels, or the positives, grow by this share.
const GROWTH_PER_ROUND: f64 = 0.25;
/// The most rows that such growth adds to a step.
const MOST_FOR_GROWTH: usize = 65_536;
/// The most rows that a row is compared with, to see whether it is a near-copy.
const MOST_COMPARED: usize = 64;
/// In a smaller pool so few words recur that any two rows on one subject look like copies.
const FEWEST_FOR_COPIES: usize = 32;

component! {
    /// Greedy, for long searches in wide pools.
    ///
    /// A near-copy of a row in the batch waits for a later batch. In a large pool, each step but
    /// the first scores the best rows of the step before and the next part of the others. That part
    /// is 1/32 of the pool for each new label, or more while the labels are few.
    Scorer "screening" => struct Screening {
        /// Rows whose cosine is above this are near-copies. With 1, none is.
        copy_cosine: f64 = 0.8, in Range::between(0.0, 1.0);
        /// The fewest rows to score in a step. A pool of up to twice as many is scored whole.
        scan: usize = 4096, in Range::between(16.0, 1e9);
    }
    state {
        rotation: Rotation;
        /// The labels and the positives at the last step.
        counts: Option<[usize; 2]>;
        is_large: bool;
        is_partial: bool;
    }
}

impl Scorer for Screening {
    fn order(&self) -> Order {
        Order::Likeliest
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        let pool = step.candidates.len();
        let positives = step.examples.iter().filter(|example| example.positive).count();
        let now = [step.examples.len(), positives];
        let size = self.counts.replace(now).map_or(pool, |then| {
            let growth = |at: usize| (now[at] - then[at]) as f64 / now[at].max(1) as f64;
            let for_growth = (pool as f64 * growth(0).max(growth(1)) / GROWTH_PER_ROUND) as usize;
            let for_labels = pool * (now[0] - then[0]) / LABELS_PER_ROUND;
            let fresh = for_growth.min(MOST_FOR_GROWTH).max(for_labels);
            self.scan.max(Rotation::leaders(self.scan) + fresh)
        });
        self.is_large = pool > 2 * self.scan;
        // Only a whole pass is shared among threads, and reads the rows in order.
        self.is_partial = pool > 2 * size;
        if self.is_partial {
            self.rotation.advance(step, size);
        }
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        self.rotation.rows().filter(|_| self.is_partial)
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        step.model().decide(rows, out);
    }

    fn shortlist(&self, batch: usize) -> usize {
        let with_spares = batch + 8 * (batch - 1).min(MOST_COMPARED);
        with_spares.max(if self.is_large { Rotation::leaders(self.scan) } else { 0 })
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        self.rotation.keep(shortlist, self.scan);
        let (mut chosen, mut copies) = (Vec::new(), Vec::new());
        for &Ranked { row, .. } in shortlist {
            if chosen.len() == batch {
                break;
            }
            let recent = &chosen[chosen.len().saturating_sub(MOST_COMPARED)..];
            if self.is_copy(step, row, recent) { copies.push(row) } else { chosen.push(row) }
        }
        chosen.extend(&copies[..batch - chosen.len()]);
        Ok(chosen)
    }
}

impl Screening {
    fn is_copy(&self, step: &Step, row: u32, others: &[u32]) -> bool {
        if self.copy_cosine == 1.0 || step.candidates.len() < FEWEST_FOR_COPIES {
            return false;
        }
        let products = &mut [0.0; MOST_COMPARED][..others.len()];
        step.matrix.dots_with_row(others, row, products);
        let norm = |row: u32| step.matrix.squared_norms()[row as usize].sqrt();
        let limit = self.copy_cosine as f32 * norm(row);
        products.iter().zip(others).any(|(&product, &other)| product > limit * norm(other))
    }
}
