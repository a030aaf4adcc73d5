//! The rows of a large pool that a mixture scores in full.
//!
//! A Gaussian process knows only its own promising rows cheaply. A first pass takes it to have no
//! opinion of the others, and the best rows of that pass make the list.

use super::Mixed;
use rarefind_core::{BLOCK, Ranked, Seed, Training};
use rarefind_kernels::Top;
use rayon::prelude::*;

/// The length of the list. A pool of up to twice as many rows is listed whole.
const LISTED: usize = 1024;
/// The fewest rows that the first pass takes in turn from the pool.
const FEWEST_WALKED: usize = 8192;
/// The first pass sees every row at least once in so many labels.
const LABELS_PER_ROUND: usize = 32;
/// A row makes the list by its opinions with this many deviations added.
const OPTIMISM: f32 = 1.25;

#[derive(Default)]
pub(super) struct Shortlist {
    pub(super) rows: Vec<u32>,
    /// The place among the candidates at which the walk goes on.
    next: usize,
    /// How many labels there were at the last renewal.
    labels: Option<usize>,
}

impl Shortlist {
    pub(super) fn renew(&mut self, model: &Mixed, training: &Training) {
        let Training { candidates, examples, seed, .. } = *training;
        if candidates.len() <= 2 * LISTED {
            self.rows = candidates.to_vec();
            return;
        }
        let before = self.labels.replace(examples.len());
        let new_labels = before.map_or(LABELS_PER_ROUND, |before| examples.len() - before);
        let walked = (candidates.len() * new_labels / LABELS_PER_ROUND).max(FEWEST_WALKED);
        let mut labelled: Vec<u32> = examples.iter().map(|example| example.row).collect();
        labelled.sort_unstable();
        let best = |rows: &[u32], score: &(dyn Fn(&[u32], &mut [f32]) + Sync)| {
            best_unlabelled(rows, &labelled, seed, score)
        };

        let mut rows = std::mem::take(&mut self.rows);
        rows.extend(self.walk(candidates, walked));
        if walked < candidates.len() {
            for (opinion, _) in model.speakers() {
                let own = opinion.posterior().map_or(&[][..], |posterior| posterior.promising());
                rows.extend(best(own, &|rows, out| opinion.bounds(rows, OPTIMISM, out)));
            }
        }
        rows.sort_unstable();
        rows.dedup();
        self.rows = best(&rows, &|rows, out| {
            model.sum(out, |opinion, values| {
                for (value, bound) in values.iter_mut().zip(opinion.cheap_bounds(rows, OPTIMISM)) {
                    *value = bound.unwrap_or(0.0);
                }
            });
        });
    }

    /// The next `count` candidates, in no order that a file has.
    fn walk<'a>(
        &mut self,
        candidates: &'a [u32],
        count: usize,
    ) -> impl Iterator<Item = u32> + use<'a> {
        // A prime stride longer than any pool visits every row in turn.
        let stride = (((1_u64 << 61) - 1) % candidates.len() as u64) as usize;
        let (first, count) = (self.next, count.min(candidates.len()));
        self.next = (first + count * stride) % candidates.len();
        (0..count).map(move |step| candidates[(first + step * stride) % candidates.len()])
    }
}

fn best_unlabelled(
    rows: &[u32],
    labelled: &[u32],
    ties: Seed,
    score: &(dyn Fn(&[u32], &mut [f32]) + Sync),
) -> Vec<u32> {
    let mut scores = vec![0.0; rows.len()];
    let blocks = rows.par_chunks(BLOCK).zip(scores.par_chunks_mut(BLOCK)).with_min_len(16);
    blocks.for_each(|(rows, out)| score(rows, out));
    let mut top = Top::new(LISTED);
    for (&row, score) in rows.iter().zip(scores) {
        if score >= top.floor() && labelled.binary_search(&row).is_err() {
            top.offer(Ranked { row, score, tie: ties.at(row.into()).0 });
        }
    }
    top.into_sorted().into_iter().map(|ranked| ranked.row).collect()
}
