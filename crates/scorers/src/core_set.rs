use crate::diversity::{approach, farthest_first};
use rarefind_core::{BLOCK, Needs, Ranked, Result, Scorer, Step, component};
use rayon::prelude::*;

/// Fewer than this are not worth handing to another thread.
const BLOCKS_PER_THREAD: usize = 16;

component! {
    /// The row furthest from every labelled one.
    ///
    /// score(x) = the least ‖x − z‖² over the labelled and pending rows z. A batch is the greedy
    /// solution of the k-centre problem among the 100,000 furthest rows. Sener and Savarese 2018.
    Scorer "core-set" for Binary | Classes | Value => struct CoreSet {}
    state {
        /// Each row's squared distance from the nearest of the first `covered` examples.
        nearest: Vec<f32>;
        covered: usize;
    }
}

impl Scorer for CoreSet {
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.nearest.resize(step.matrix.rows(), f32::MAX);
        let new = &step.examples[self.covered..];
        let blocks = self.nearest.par_chunks_mut(BLOCK).enumerate().with_min_len(BLOCKS_PER_THREAD);
        blocks.for_each(|(block, nearest)| {
            let rows: Vec<u32> = ((block * BLOCK) as u32..).take(nearest.len()).collect();
            approach(step.matrix, &rows, new.iter().map(|example| example.row), nearest);
        });
        self.covered = step.examples.len();
        Ok(())
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        rows.iter().zip(&mut *out).for_each(|(&row, out)| *out = self.nearest[row as usize]);
        // A pending row may be withdrawn, so it leaves no mark in `nearest`.
        if !step.pending.is_empty() {
            approach(step.matrix, rows, step.pending.iter().copied(), out);
        }
    }

    fn shortlist(&self, batch: usize) -> usize {
        if batch > 1 { batch.max(100_000) } else { batch }
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let (rows, nearest): (Vec<u32>, _) =
            shortlist.iter().map(|ranked| (ranked.row, ranked.score)).unzip();
        Ok(farthest_first(step.matrix, &rows, nearest, batch, |_| 1.0))
    }
}
