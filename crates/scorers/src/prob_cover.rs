use crate::clusters::{ClusteredSample, SAMPLE};
use rarefind_core::{Needs, Range, Ranked, Result, Scorer, Step, component};

/// The number of clusters that set the radius where the target has no classes.
const CLUSTERS_FOR_A_NUMBER: usize = 10;

component! {
    /// The row whose ball holds the most rows that no label's ball does (ProbCover).
    ///
    /// The radius is the largest at which a share `purity` of the balls lie within one cluster of
    /// k-means, with a cluster for each class. A pool of over 2048 rows is stood for by a random
    /// 2048, drawn again when half are used. It needs no model. Yehuda et al. 2022.
    Scorer "probcover" for Binary | Classes | Value => struct ProbCover {
        /// The share of the balls that must be pure.
        purity: f64 = 0.95, in Range::between(0.0, 1.0);
    }
    state {
        sample: ClusteredSample;
        squared_radius: f32;
        /// The members of the sample in each member's ball.
        balls: Vec<Vec<usize>>;
        /// Whether each member is in the ball of one of the first `covering` examples.
        covered: Vec<bool>;
        covering: usize;
    }
}

impl ProbCover {
    fn draw_balls(&mut self, step: &Step) {
        let classes = Some(step.target.class_count()).filter(|&classes| classes > 0);
        let clusters = &mut self.sample.clusters;
        clusters.grow(classes.unwrap_or(CLUSTERS_FOR_A_NUMBER), step.seed.named("clusters"));
        let to_other_cluster = |(distances, own): (&Vec<f32>, &usize)| {
            let others = distances.iter().zip(&clusters.assigned).filter(|it| it.1 != own);
            others.fold(f32::MAX, |least, (&distance, _)| least.min(distance))
        };
        let mut gaps: Vec<f32> =
            clusters.distances.iter().zip(&clusters.assigned).map(to_other_cluster).collect();
        gaps.sort_by(f32::total_cmp);
        let impure = ((1.0 - self.purity) * gaps.len() as f64) as usize;
        self.squared_radius = gaps.get(impure).copied().unwrap_or(f32::MAX);
        self.balls = self.sample.clusters.distances.iter().map(|it| self.within(it)).collect();
        self.covered = vec![false; self.balls.len()];
        self.covering = 0;
    }

    fn within(&self, distances: &[f32]) -> Vec<usize> {
        (0..distances.len()).filter(|&member| distances[member] < self.squared_radius).collect()
    }

    fn ball_around(&self, step: &Step, row: u32) -> Vec<usize> {
        self.within(&self.sample.distances_from(step, row))
    }
}

impl Scorer for ProbCover {
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        if self.sample.renew(step) {
            self.draw_balls(step);
        }
        for example in &step.examples[self.covering..] {
            for member in self.ball_around(step, example.row) {
                self.covered[member] = true;
            }
        }
        self.covering = step.examples.len();
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        Some(&self.sample.rows)
    }

    fn score(&self, _step: &Step, rows: &[u32], out: &mut [f32]) {
        self.sample.mark(rows, out);
    }

    fn shortlist(&self, batch: usize) -> usize {
        batch.max(SAMPLE)
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let mut covered = self.covered.clone();
        for member in step.pending.iter().flat_map(|&row| self.ball_around(step, row)) {
            covered[member] = true;
        }
        let ball = |row| self.sample.member(row).map_or(&[][..], |member| &self.balls[member]);
        // Of equal rows `max_by_key` takes the last, which in reverse is the best ranked.
        let mut free: Vec<u32> = shortlist.iter().rev().map(|ranked| ranked.row).collect();
        let mut chosen = Vec::with_capacity(batch);
        while chosen.len() < batch {
            let gain = |&row: &u32| ball(row).iter().filter(|&&member| !covered[member]).count();
            let gains = free.iter().map(gain).enumerate();
            let Some((best, 1..)) = gains.max_by_key(|&(_, gain)| gain) else { break };
            let row = free.remove(best);
            ball(row).iter().for_each(|&member| covered[member] = true);
            chosen.push(row);
        }
        chosen.extend(free.into_iter().rev().take(batch - chosen.len()));
        Ok(chosen)
    }
}
