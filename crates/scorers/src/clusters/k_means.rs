//! k-means on a sample of the pool.

use rarefind_core::{Group, Matrix, Seed};
use rarefind_kernels::dense;

/// The most rounds of Lloyd's algorithm after clusters are added.
const ROUNDS: usize = 10;

/// Clusters that grow in number. They are found from the distances within the sample, and never
/// from centres, so the cost does not depend on how wide the rows are.
#[derive(Default)]
pub(crate) struct Clusters {
    /// Squared distances, a row for each member of the sample.
    pub(crate) distances: Vec<Vec<f32>>,
    /// The cluster of each member.
    pub(crate) assigned: Vec<usize>,
    /// Each member's squared distance from the centre of its cluster.
    gaps: Vec<f32>,
    count: usize,
}

impl Clusters {
    pub(crate) fn new(matrix: &Matrix, sample: &[u32]) -> Self {
        let group = Group::new(matrix, sample, sample.len());
        let from = |&other: &u32| {
            let mut distances = vec![0.0; sample.len()];
            group.squared_distances(other, &mut distances);
            distances
        };
        let (assigned, gaps) = (vec![0; sample.len()], vec![f32::MAX; sample.len()]);
        Self { distances: sample.iter().map(from).collect(), assigned, gaps, count: 0 }
    }

    /// The members of each cluster.
    pub(crate) fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count];
        self.assigned
            .iter()
            .enumerate()
            .for_each(|(member, &cluster)| members[cluster].push(member));
        members
    }

    /// Seeds new clusters as k-means++ does, until there are `count`, and lets them all settle.
    pub(crate) fn grow(&mut self, count: usize, seed: Seed) {
        if count <= self.count {
            return;
        }
        for cluster in self.count..count {
            let drawn = crate::draw::in_proportion(&self.gaps, seed.at(cluster as u64));
            let distances = self.distances[drawn.unwrap_or(0)].clone();
            self.attract(cluster, &distances);
        }
        self.count = count;
        for _ in 0..ROUNDS {
            let before = self.assigned.clone();
            self.reassign();
            if self.assigned == before {
                break;
            }
        }
    }

    /// ‖x − centre‖² is x's mean squared distance from the members, less half the members' own.
    fn reassign(&mut self) {
        self.gaps.fill(f32::MAX);
        for (cluster, members) in
            self.members().iter().enumerate().filter(|(_, all)| !all.is_empty())
        {
            let share = 1.0 / members.len() as f32;
            let mut means = vec![0.0; self.gaps.len()];
            members
                .iter()
                .for_each(|&at| dense::add_scaled(&mut means, share, &self.distances[at]));
            let own: f32 = members.iter().map(|&at| means[at] * share / 2.0).sum();
            means.iter_mut().for_each(|mean| *mean = (*mean - own).max(0.0));
            self.attract(cluster, &means);
        }
    }

    fn attract(&mut self, cluster: usize, distances: &[f32]) {
        for ((assigned, gap), &distance) in
            self.assigned.iter_mut().zip(&mut self.gaps).zip(distances)
        {
            (*assigned, *gap) =
                if distance < *gap { (cluster, distance) } else { (*assigned, *gap) };
        }
    }

    /// The mean distance from a member to the `neighbours` nearest others `among` some members.
    pub(crate) fn isolation(&self, member: usize, among: &[usize], neighbours: usize) -> f32 {
        let others = among.iter().filter(|&&other| other != member);
        let mut distances: Vec<f32> = others.map(|&other| self.distances[member][other]).collect();
        if neighbours < distances.len() {
            distances.select_nth_unstable_by(neighbours, f32::total_cmp);
            distances.truncate(neighbours);
        }
        distances.sort_by(f32::total_cmp);
        distances.iter().map(|distance| distance.sqrt()).sum::<f32>()
            / distances.len().max(1) as f32
    }
}
