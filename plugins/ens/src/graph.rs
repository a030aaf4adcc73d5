//! Whose nearest neighbour each row is.

use crate::likeness::{Metric, Postings};
use rarefind_core::anyhow::ensure;
use rarefind_core::kernels::{Top, vectorised};
use rarefind_core::{Group, Matrix, Ranked, Result, Seed, Storage};
use rayon::prelude::*;
use std::borrow::Cow;
use std::sync::Arc;

/// Every pair of rows is compared, which beyond this takes hours.
const MOST_ROWS: usize = 500_000;
/// This many rows look for their neighbours together, in blocks that stay in the cache meanwhile.
const SEEKERS: usize = 256;
const BLOCK: usize = 256;

/// A row that counts another among its neighbours, and the weight that it gives it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Edge {
    pub(crate) row: u32,
    pub(crate) weight: f32,
}

/// The graph of the candidates, with its edges reversed: a label flows along them.
pub(crate) struct Graph {
    metric: Metric,
    candidates: Vec<u32>,
    /// Where each row's edges start, and then where the last one's end.
    starts: Vec<usize>,
    edges: Vec<Edge>,
    /// For each candidate, the likeness of its furthest neighbour.
    reach: Vec<f32>,
    /// For each row, the weight of its nearest neighbour.
    pub(crate) heaviest: Vec<f32>,
    /// The most edges that any row has.
    pub(crate) most_edges: usize,
}

impl Graph {
    /// Built once for all the runs on these rows.
    pub(crate) fn of(
        matrix: &Matrix,
        candidates: &[u32],
        neighbours: usize,
        metric: Metric,
    ) -> Result<Arc<Self>> {
        let count = candidates.len();
        ensure!(count <= MOST_ROWS, "`ens` takes up to {MOST_ROWS} rows, and the pool has {count}");
        let digest = candidates.iter().fold(Seed(0), |digest, &row| digest.at(row.into())).0;
        Ok(matrix.derived(&format!("ens graph {neighbours} {metric:?} {digest}"), || {
            let metric = metric.on(matrix, candidates);
            Self::reverse(
                matrix,
                candidates,
                metric,
                &nearest(matrix, candidates, neighbours, metric),
            )
        }))
    }

    fn reverse(
        matrix: &Matrix,
        candidates: &[u32],
        metric: Metric,
        lists: &[Vec<(u32, f32)>],
    ) -> Self {
        let mut starts = vec![0; matrix.rows() + 1];
        lists.iter().flatten().for_each(|&(neighbour, _)| starts[neighbour as usize + 1] += 1);
        let most_edges = starts.iter().copied().max().unwrap_or(0);
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut edges = vec![Edge::default(); starts[matrix.rows()]];
        let mut next = starts.clone();
        let mut heaviest = vec![0.0; matrix.rows()];
        for (&row, list) in candidates.iter().zip(lists) {
            for &(neighbour, likeness) in list {
                let weight = metric.weight(likeness);
                edges[next[neighbour as usize]] = Edge { row, weight };
                next[neighbour as usize] += 1;
                heaviest[row as usize] = weight.max(heaviest[row as usize]);
            }
        }
        let reach = lists.iter().map(|list| list.last().map_or(f32::MIN, |last| last.1)).collect();
        Self { metric, candidates: candidates.to_vec(), starts, edges, reach, heaviest, most_edges }
    }

    /// The rows that have this candidate as a neighbour.
    pub(crate) fn edges(&self, row: u32) -> &[Edge] {
        &self.edges[self.starts[row as usize]..self.starts[row as usize + 1]]
    }

    /// The rows that a label of `row` counts for. A row outside the graph, such as a description of
    /// what is sought, counts wherever it is as near as a neighbour.
    pub(crate) fn influence(&self, matrix: &Matrix, row: u32) -> Cow<'_, [Edge]> {
        if self.candidates.binary_search(&row).is_ok() {
            return self.edges(row).into();
        }
        let mut likenesses = vec![0.0; self.candidates.len()];
        self.metric.likeness(
            matrix,
            row,
            &Group::new(matrix, &self.candidates, 1),
            &mut likenesses,
        );
        let all = self.candidates.iter().zip(likenesses).zip(&self.reach);
        all.filter(|&((_, likeness), &reach)| likeness >= reach)
            .map(|((&row, likeness), _)| Edge { row, weight: self.metric.weight(likeness) })
            .collect()
    }
}

/// The nearest other rows of each of `rows`, nearest first, with their likeness.
fn nearest(matrix: &Matrix, rows: &[u32], count: usize, metric: Metric) -> Vec<Vec<(u32, f32)>> {
    let is_sparse = matches!(matrix.storage(), Storage::Sparse { .. });
    let postings = is_sparse.then(|| Postings::of(matrix, rows));
    let block = if is_sparse { rows.len().max(1) } else { BLOCK };
    let search = |seekers: &[u32]| {
        let mut tops = vec![Top::new(count); seekers.len()];
        let mut likenesses = vec![0.0; block];
        for others in rows.chunks(block) {
            let likenesses = &mut likenesses[..others.len()];
            let group = Group::new(matrix, others, seekers.len());
            for (&seeker, top) in seekers.iter().zip(&mut tops) {
                if let Some(postings) = &postings {
                    postings.dots(matrix, seeker, likenesses);
                    metric.convert_dots(matrix, seeker, others, likenesses);
                } else {
                    metric.likeness(matrix, seeker, &group, likenesses);
                }
                vectorised(
                    #[inline(always)]
                    || offer(top, seeker, others, likenesses),
                );
            }
        }
        let list = |top: Top| top.into_sorted().iter().map(|near| (near.row, near.score)).collect();
        tops.into_iter().map(list)
    };
    rows.par_chunks(SEEKERS).flat_map_iter(search).collect()
}

/// Few rows are near enough, so a whole run of them is checked at once.
#[inline(always)]
fn offer(top: &mut Top, seeker: u32, others: &[u32], likenesses: &[f32]) {
    const RUN: usize = 32;
    let mut floor = top.floor();
    for (others, likenesses) in others.chunks(RUN).zip(likenesses.chunks(RUN)) {
        let mut near = 0_u32;
        for (at, &score) in likenesses.iter().enumerate() {
            near |= u32::from(score >= floor) << at;
        }
        while near != 0 {
            let at = near.trailing_zeros() as usize;
            near &= near - 1;
            let (row, score) = (others[at], likenesses[at]);
            if score >= floor && row != seeker {
                // Files are often sorted by class, so their order must not break ties.
                top.offer(Ranked { row, score, tie: Seed(seeker.into()).at(row.into()).0 });
                floor = top.floor();
            }
        }
    }
}
