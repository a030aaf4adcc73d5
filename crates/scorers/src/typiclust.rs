use crate::clusters::{ClusteredSample, SAMPLE};
use rarefind_core::{Needs, Range, Ranked, Result, Scorer, Step, component};
use std::cmp::Reverse;

/// The most clusters.
const MOST_CLUSTERS: usize = 500;

component! {
    /// The most typical row of the largest cluster that has no label.
    ///
    /// k-means makes a cluster for each labelled and each wanted row, up to 500. A row is the more
    /// typical the nearer it is, on average, to its nearest neighbours in its cluster. A pool of over
    /// 2048 rows is stood for by a random 2048, drawn again when half are used. It needs no model,
    /// and suits the first labels. Hacohen, Dekel and Weinshall 2022.
    Scorer "typiclust" for Binary | Classes | Value => struct TypiClust {
        /// The number of neighbours.
        neighbours: usize = 20, in Range::at_least(1.0);
    }
    state {
        sample: ClusteredSample;
        /// For the first examples, the member of the sample that is nearest.
        stand_ins: Vec<usize>;
    }
}

impl TypiClust {
    fn nearest_member(&self, step: &Step, row: u32) -> usize {
        let distances = self.sample.distances_from(step, row);
        (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
    }
}

impl Scorer for TypiClust {
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        if self.sample.renew(step) {
            self.stand_ins.clear();
        }
        for example in &step.examples[self.stand_ins.len()..] {
            self.stand_ins.push(self.nearest_member(step, example.row));
        }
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
        let pending = step.pending.iter().map(|&row| self.nearest_member(step, row));
        let known: Vec<usize> = self.stand_ins.iter().copied().chain(pending).collect();
        self.sample
            .clusters
            .grow((known.len() + batch).min(MOST_CLUSTERS), step.seed.named("clusters"));
        let members = self.sample.clusters.members();
        let mut labels = vec![0; members.len()];
        known.iter().for_each(|&member| labels[self.sample.clusters.assigned[member]] += 1);

        let mut free = vec![false; self.sample.rows.len()];
        let mut unsampled = Vec::new();
        for ranked in shortlist {
            match self.sample.member(ranked.row) {
                Some(member) => free[member] = true,
                None => unsampled.push(ranked.row),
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
            let rated =
                |&one: &usize| (self.sample.clusters.isolation(one, among, self.neighbours), one);
            let rated = among.iter().filter(|&&one| free[one]).map(rated);
            if let Some((_, member)) = rated.min_by(|a, b| a.0.total_cmp(&b.0)) {
                free[member] = false;
                labels[cluster] += 1;
                chosen.push(self.sample.rows[member]);
            }
        }
        chosen.extend(unsampled.into_iter().take(batch - chosen.len()));
        Ok(chosen)
    }
}
