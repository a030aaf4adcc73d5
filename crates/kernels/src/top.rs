//! The best k of a stream of scored rows.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

/// A row with its score. The greater is the better: by score, then by `tie`, then by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    /// The row.
    pub row: u32,
    /// Its score, which must not be NaN.
    pub score: f32,
    /// Decides between equal scores.
    pub tie: u64,
}

impl Eq for Ranked {}

impl Ord for Ranked {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        // Adding 0 turns -0 into +0, which `total_cmp` would tell apart.
        let by_score = (self.score + 0.0).total_cmp(&(other.score + 0.0));
        by_score.then_with(|| (self.tie, self.row).cmp(&(other.tie, other.row)))
    }
}

impl PartialOrd for Ranked {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Keeps the best rows offered to it, whatever their order.
#[derive(Clone, Debug)]
pub struct Top {
    capacity: usize,
    kept: BinaryHeap<Reverse<Ranked>>,
}

impl Top {
    /// Keeps at most `capacity` rows.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, kept: BinaryHeap::new() }
    }

    /// The score under which an offer is sure to be turned down.
    #[inline]
    pub fn floor(&self) -> f32 {
        match self.kept.peek() {
            Some(Reverse(worst)) if self.kept.len() == self.capacity => worst.score,
            _ => f32::NEG_INFINITY,
        }
    }

    /// Keeps the row if it is among the best so far.
    #[inline]
    pub fn offer(&mut self, ranked: Ranked) {
        if self.kept.len() < self.capacity {
            self.kept.push(Reverse(ranked));
        } else if let Some(mut worst) = self.kept.peek_mut()
            && ranked > worst.0
        {
            worst.0 = ranked;
        }
    }

    /// The rows kept, best first.
    pub fn into_sorted(self) -> Vec<Ranked> {
        self.kept.into_sorted_vec().into_iter().map(|kept| kept.0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random_values;

    #[test]
    fn keeps_what_a_full_sort_puts_first() {
        let scores = random_values(500, 1);
        let rank = |row: usize| Ranked {
            row: row as u32,
            score: scores[row].round(),
            tie: row as u64 * 37 % 101,
        };
        let mut sorted: Vec<Ranked> = (0..500).map(rank).collect();
        sorted.sort_by(|a, b| b.cmp(a));
        for capacity in [0, 1, 7, 500, 600] {
            let mut top = Top::new(capacity);
            (0..500).for_each(|row| top.offer(rank(row)));
            assert_eq!(top.into_sorted(), sorted[..capacity.min(500)]);
        }
    }
}
