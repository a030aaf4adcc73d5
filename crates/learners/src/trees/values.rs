//! What a forest of regression trees says of a row: their mean, and their spread as its doubt.

use super::{Tree, total_shares, visit_shares};
use rarefind_core::Matrix;
use rarefind_core::formula::{Curve, Detached, Source};
use rarefind_kernels::dense;

pub(crate) struct ValueTrees<'a, T>(pub(crate) &'a [T]);

impl<T: AsRef<Tree>> ValueTrees<'_, T> {
    pub(crate) fn means(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        total_shares(self.0, matrix, rows, out);
        out.iter_mut().for_each(|total| *total /= self.0.len() as f32);
    }

    pub(crate) fn detach(&self, source: Source) -> Detached {
        let totals = super::formula(self.0, source, 0);
        Detached::new(totals.then(&[Curve::Over(self.0.len() as f32)]), &[])
    }

    /// See [`Posterior::bounds`](rarefind_core::Posterior::bounds).
    pub(crate) fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        self.means(matrix, rows, out);
        if deviations != 0.0 {
            let offsets = self.offsets(matrix, rows, out);
            for (out, offsets) in out.iter_mut().zip(offsets.chunks(self.0.len())) {
                *out += deviations * dense::dot(offsets, offsets).sqrt();
            }
        }
    }

    /// See [`Posterior::covariances`](rarefind_core::Posterior::covariances).
    pub(crate) fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut means = vec![0.0; rows.len()];
        self.means(matrix, rows, &mut means);
        let offsets = self.offsets(matrix, rows, &means);
        let places: Vec<u32> = (0..rows.len() as u32).collect();
        let mut all = vec![0.0; rows.len() * rows.len()];
        for (out, own) in all.chunks_mut(rows.len().max(1)).zip(offsets.chunks(self.0.len())) {
            dense::dots(&offsets, &places, own, out);
        }
        all
    }

    /// For each row, how far each tree is from the mean, divided by the root of their number.
    fn offsets(&self, matrix: &Matrix, rows: &[u32], means: &[f32]) -> Vec<f32> {
        let trees = self.0.len();
        let scale = 1.0 / (trees as f32).sqrt();
        let mut offsets = vec![0.0; rows.len() * trees];
        let mut visits = 0;
        visit_shares(self.0, matrix, rows, |first, shares| {
            for (place, share) in (first..).zip(shares) {
                offsets[place * trees + visits % trees] = scale * (share - means[place]);
            }
            visits += 1;
        });
        offsets
    }
}
