//! Looks through the rest of a large pool for rows that deserve a place at the front.
//!
//! A row's mean costs a kernel value for each site, so only so many are tried for each label: the
//! next rows of a walk through the pool, and those that lead on a linear summary of the process.

use super::regression::Regression;
use rarefind_core::{BLOCK, Matrix, Ranked, Seed};
use rarefind_kernels::Top;
use rayon::prelude::*;

#[derive(Default)]
pub(super) struct Scout {
    /// How many steps the walk has made.
    walked: usize,
}

impl Scout {
    /// Tries about `tries` of the `candidates` that are `wanted`, and returns the `count` best.
    pub(super) fn best(
        &mut self,
        (matrix, regression): (&Matrix, &Regression),
        (candidates, wanted): (&[u32], &(impl Fn(u32) -> bool + Sync)),
        (tries, count): (usize, usize),
        seed: Seed,
    ) -> Vec<u32> {
        // A prime stride longer than any pool visits every row in turn, in no order that a file has.
        const STRIDE: u128 = (1 << 61) - 1;
        let walk = self.walked..self.walked + candidates.len().min(tries / 2);
        self.walked = walk.end;
        let place =
            |step: usize| (u128::from(seed.0) + step as u128 * STRIDE) % candidates.len() as u128;
        let mut rows: Vec<u32> =
            walk.map(|step| candidates[place(step) as usize]).filter(|&row| wanted(row)).collect();
        if tries / 2 < candidates.len() {
            let mut summary = vec![0.0; matrix.columns()];
            for (anchor, &alpha) in regression.anchors.iter().zip(&regression.solution.alphas) {
                matrix.row(anchor.row).add_to(&mut summary, alpha as f32);
            }
            let linear = |rows: &[u32], out: &mut [f32]| matrix.dots(rows, &summary, out);
            rows.extend(top(candidates, 16 * BLOCK, wanted, tries / 2, seed, linear));
        }
        rows.sort_unstable();
        rows.dedup();
        top(&rows, 128, wanted, count, seed, |rows, out| regression.means(matrix, rows, out))
    }
}

fn top(
    rows: &[u32],
    per_task: usize,
    wanted: &(impl Fn(u32) -> bool + Sync),
    count: usize,
    ties: Seed,
    score: impl Fn(&[u32], &mut [f32]) + Sync,
) -> Vec<u32> {
    let scan = |mut top: Top, rows: &[u32]| {
        let mut scores = vec![0.0; rows.len()];
        score(rows, &mut scores);
        for (&row, score) in rows.iter().zip(scores) {
            if score >= top.floor() && wanted(row) {
                top.offer(Ranked { row, score, tie: ties.at(row.into()).0 });
            }
        }
        top
    };
    let merge = |mut all: Top, part: Top| {
        part.into_sorted().into_iter().for_each(|ranked| all.offer(ranked));
        all
    };
    let best =
        rows.par_chunks(per_task).fold(|| Top::new(count), scan).reduce(|| Top::new(count), merge);
    best.into_sorted().into_iter().map(|ranked| ranked.row).collect()
}
