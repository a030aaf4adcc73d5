//! The labelled rows that the process is conditioned on. Past a limit, neighbours are pooled, so
//! that a query costs no more at 20,000 labels than at 1500.

use rarefind_core::{Matrix, Seed};
use rayon::prelude::*;

/// With more sites than this, they are pooled down to [`KEPT`].
pub(super) const MOST: usize = 1536;
pub(super) const KEPT: usize = 1024;

/// One labelled row, standing also for the labelled rows that were pooled into it.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) row: u32,
    /// The sum of the labels: of two classes, the number of positives.
    pub(super) total: f64,
    pub(super) labels: u32,
}

impl Site {
    pub(super) fn new(row: u32, label: f64) -> Self {
        Self { row, total: label, labels: 1 }
    }

    pub(super) fn target(self) -> f64 {
        self.total / f64::from(self.labels)
    }

    /// A mean of labels is surer than one label, but only so far: they lie near the row, not on it.
    pub(super) fn noise_share(self) -> f64 {
        0.25 + 0.75 / f64::from(self.labels)
    }
}

/// Keeps the newest sites, where the search now is, and a sample of the older ones, high and low.
/// Each of the others joins the nearest that is kept.
pub(super) fn pool(matrix: &Matrix, mut sites: Vec<Site>, seed: Seed) -> Vec<Site> {
    let newest = sites.split_off(sites.len() - KEPT / 4);
    sites.sort_by_key(|site| seed.at(site.row.into()).0);
    let (mut positive, mut negative): (Vec<_>, Vec<_>) =
        sites.into_iter().partition(|site| site.target() >= 0.5);
    let room = KEPT - newest.len();
    let for_positives = positive.len().min(room - negative.len().min(room / 3));
    let dropped =
        [positive.split_off(for_positives), negative.split_off(room - for_positives)].concat();
    let mut kept = [positive, negative, newest].concat();

    let rows: Vec<u32> = kept.iter().map(|site| site.row).collect();
    let nearest = |site: &Site| {
        let mut distances = vec![0.0; rows.len()];
        matrix.squared_distances(&rows, site.row, &mut distances);
        (0..rows.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
    };
    let homes: Vec<usize> = dropped.par_iter().map(nearest).collect();
    for (site, home) in dropped.iter().zip(homes) {
        kept[home].total += site.total;
        kept[home].labels += site.labels;
    }
    kept
}
