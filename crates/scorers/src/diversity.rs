//! Batches whose rows are unlike each other.

use rarefind_core::{Group, Matrix, Ranked, Step};

/// The most rows of a batch that are spread out. Any more follow in the order of their scores.
const MOST_SPREAD: usize = 256;

/// How long a shortlist [`spread`] wants. A batch of one is simply the best row.
pub(crate) fn shortlist(batch: usize) -> usize {
    if batch > 1 { batch + 4 * batch.min(MOST_SPREAD) } else { batch }
}

/// The best row, and then those that combine a good rank with distance from the rows taken before
/// them and from the pending ones. A copy of a taken row comes last.
pub(crate) fn spread(step: &Step, shortlist: &[Ranked], batch: usize) -> Vec<u32> {
    let rows: Vec<u32> = shortlist.iter().map(|ranked| ranked.row).collect();
    if batch <= 1 {
        return rows[..batch].to_vec();
    }
    let mut nearest = vec![f32::INFINITY; rows.len()];
    let latest = step.pending.iter().rev().take(MOST_SPREAD);
    approach(step.matrix, &rows, latest.copied(), &mut nearest);
    let rank_weight = |place: usize| 1.0 - place as f32 / rows.len() as f32;
    farthest_first(step.matrix, &rows, nearest, batch, rank_weight)
}

/// Takes `batch` of `rows`: the first, and then each time the one whose weight times its squared
/// distance from the nearest taken row is greatest. `nearest` holds the distances to start from.
pub(crate) fn farthest_first(
    matrix: &Matrix,
    rows: &[u32],
    mut nearest: Vec<f32>,
    batch: usize,
    weight: impl Fn(usize) -> f32,
) -> Vec<u32> {
    let mut taken = vec![false; rows.len()];
    let mut chosen = Vec::with_capacity(batch);
    let mut next = 0;
    while chosen.len() < batch.min(MOST_SPREAD) {
        if let Some(&last) = chosen.last() {
            approach(matrix, rows, [last].into_iter(), &mut nearest);
            let worth = |place: &usize| weight(*place) * nearest[*place];
            // Of equal rows `max_by` takes the last, which in reverse is the best ranked.
            let left = (0..rows.len()).rev().filter(|&place| !taken[place]);
            next = left.max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or(next);
        }
        taken[next] = true;
        chosen.push(rows[next]);
    }
    let rest = rows.iter().zip(taken).filter(|&(_, taken)| !taken).map(|(&row, _)| row);
    chosen.extend(rest.take(batch - chosen.len()));
    chosen
}

/// Lowers each of `nearest` to its row's squared distance from any of `others`, where that is less.
pub(crate) fn approach(
    matrix: &Matrix,
    rows: &[u32],
    others: impl ExactSizeIterator<Item = u32>,
    nearest: &mut [f32],
) {
    let (group, mut distances) = (Group::new(matrix, rows, others.len()), vec![0.0; rows.len()]);
    for other in others {
        group.squared_distances(other, &mut distances);
        let pairs = nearest.iter_mut().zip(&distances);
        pairs.for_each(|(nearest, &distance)| *nearest = nearest.min(distance));
    }
}

/// The methods of a [`Scorer`](rarefind_core::Scorer) whose batches are [`spread`] out.
macro_rules! diverse_batches {
    () => {
        fn shortlist(&self, batch: usize) -> usize {
            $crate::diversity::shortlist(batch)
        }

        fn choose(
            &mut self,
            step: &rarefind_core::Step,
            shortlist: &[rarefind_core::Ranked],
            batch: usize,
        ) -> rarefind_core::Result<Vec<u32>> {
            Ok($crate::diversity::spread(step, shortlist, batch))
        }
    };
}

pub(crate) use diverse_batches;
