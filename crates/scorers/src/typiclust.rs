//! TypiClust.

mod clusters;

use clusters::Clusters;
use rarefind_core::rand::seq::IndexedRandom;
use rarefind_core::{Needs, Range, Ranked, Result, Scorer, Step, component};
use std::cmp::Reverse;

/// The most rows that are clustered at a time.
const SAMPLE: usize = 2048;
/// The most clusters.
const MOST_CLUSTERS: usize = 500;

component! {
    /// The most typical row of the largest cluster that has no label.
    ///
    /// k-means makes a cluster for each labelled and each wanted row, up to 500. A row is the more
    /// typical the nearer it is, on average, to its nearest neighbours in its cluster. A pool of over
    /// 2048 rows is stood for by a random 2048, drawn again when half are used. It needs no model,
    /// and suits the first labels. Hacohen, Dekel and Weinshall 2022.
    Scorer "typiclust" => struct TypiClust {
        /// The number of neighbours.
        neighbours: usize = 20, in Range::at_least(1.0);
    }
    state {
        /// Ascending.
        sample: Vec<u32>;
        clusters: Clusters;
        /// For the first examples, the member of the sample that is nearest.
        stand_ins: Vec<usize>;
    }
}

impl TypiClust {
    fn nearest_member(&self, step: &Step, row: u32) -> usize {
        let mut distances = vec![0.0; self.sample.len()];
        step.matrix.squared_distances(&self.sample, row, &mut distances);
        (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
    }
}

impl Scorer for TypiClust {
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        let is_open = |row: &u32| step.open[*row as usize];
        let used_up = self.sample.len() == SAMPLE
            && self.sample.iter().filter(|row| is_open(row)).count() < SAMPLE / 2;
        if self.sample.is_empty() || used_up {
            let mut rows = step.candidates.to_vec();
            if rows.len() >= SAMPLE {
                rows.retain(is_open);
            }
            let mut rng = step.seed.named("sample").at(step.asked as u64).rng();
            self.sample = rows.sample(&mut rng, SAMPLE).copied().collect();
            self.sample.sort_unstable();
            self.clusters = Clusters::new(step.matrix, &self.sample);
            self.stand_ins.clear();
        }
        for example in &step.examples[self.stand_ins.len()..] {
            self.stand_ins.push(self.nearest_member(step, example.row));
        }
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        Some(&self.sample)
    }

    /// The clusters depend on the size of the batch, so a score only puts the sample on the
    /// shortlist, and [`Scorer::choose`] does the work.
    fn score(&self, _step: &Step, rows: &[u32], out: &mut [f32]) {
        let sampled = |row| f32::from(self.sample.binary_search(row).is_ok());
        rows.iter().zip(out).for_each(|(row, out)| *out = sampled(row));
    }

    fn shortlist(&self, batch: usize) -> usize {
        batch.max(SAMPLE)
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let pending = step.pending.iter().map(|&row| self.nearest_member(step, row));
        let known: Vec<usize> = self.stand_ins.iter().copied().chain(pending).collect();
        self.clusters.grow((known.len() + batch).min(MOST_CLUSTERS), step.seed.named("clusters"));
        let members = self.clusters.members();
        let mut labels = vec![0; members.len()];
        known.iter().for_each(|&member| labels[self.clusters.assigned[member]] += 1);

        let mut free = vec![false; self.sample.len()];
        let mut unsampled = Vec::new();
        for ranked in shortlist {
            match self.sample.binary_search(&ranked.row) {
                Ok(member) => free[member] = true,
                Err(_) => unsampled.push(ranked.row),
            }
        }
        let mut chosen = Vec::with_capacity(batch);
        while chosen.len() < batch {
            let usable = (0..members.len()).filter(|&at| members[at].iter().any(|&one| free[one]));
            let Some(cluster) = usable.min_by_key(|&at| (labels[at], Reverse(members[at].len())))
            else {
                break;
            };
            let among = &members[cluster];
            let rated = |&one: &usize| (self.clusters.isolation(one, among, self.neighbours), one);
            let rated = among.iter().filter(|&&one| free[one]).map(rated);
            if let Some((_, member)) = rated.min_by(|a, b| a.0.total_cmp(&b.0)) {
                free[member] = false;
                labels[cluster] += 1;
                chosen.push(self.sample[member]);
            }
        }
        chosen.extend(unsampled.into_iter().take(batch - chosen.len()));
        Ok(chosen)
    }
}
