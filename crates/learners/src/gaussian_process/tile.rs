//! The exact posterior of a few rows, side by side so that one label updates them all at once.

use super::kernel::Position;
use super::regression::Regression;
use rarefind_core::{Group, Matrix};
use rarefind_kernels::vectorised;

pub(super) const LANES: usize = 64;

pub(super) struct Tile {
    /// Spare lanes repeat the first row.
    pub(super) rows: [u32; LANES],
    pub(super) used: usize,
    positions: [Position; LANES],
    /// For each site, that coordinate of each row.
    coordinates: Vec<[f32; LANES]>,
    pub(super) means: [f32; LANES],
    variances: [f32; LANES],
}

impl Tile {
    /// The prior of at most [`LANES`] rows.
    pub(super) fn new(matrix: &Matrix, regression: &Regression, rows: &[u32]) -> Self {
        let all: [u32; LANES] = std::array::from_fn(|lane| *rows.get(lane).unwrap_or(&rows[0]));
        let positions = all.map(|row| regression.kernel.position(matrix, row));
        Self {
            rows: all,
            used: rows.len(),
            coordinates: Vec::new(),
            means: [0.0; LANES],
            variances: positions.map(|position| regression.kernel.variance(position)),
            positions,
        }
    }

    /// Takes in the sites that it has not seen, by forward substitution.
    pub(super) fn catch_up(&mut self, matrix: &Matrix, regression: &Regression) {
        let unseen = self.coordinates.len()..regression.sites.len();
        let rows = Group::new(matrix, &self.rows, unseen.len());
        for site in unseen {
            let (anchor, mut column) = (&regression.anchors[site], [0.0; LANES]);
            regression.kernel.column(&rows, &self.positions, anchor, &mut column);
            let (factors, surprise) =
                (regression.factor.row(site), regression.solution.whitened[site] as f32);
            vectorised(
                #[inline(always)]
                || {
                    let mut own = column;
                    for (earlier, &factor) in self.coordinates.iter().zip(factors) {
                        own.iter_mut()
                            .zip(earlier)
                            .for_each(|(own, earlier)| *own -= factor as f32 * earlier);
                    }
                    for (lane, own) in own.iter_mut().enumerate() {
                        *own /= factors[site] as f32;
                        self.means[lane] += *own * surprise;
                        self.variances[lane] -= *own * *own;
                    }
                    self.coordinates.push(own);
                },
            );
        }
    }

    #[inline]
    pub(super) fn deviation(&self, lane: usize) -> f32 {
        self.variances[lane].max(0.0).sqrt()
    }

    pub(super) fn coordinates(&self, lane: usize) -> Vec<f32> {
        self.coordinates.iter().map(|site| site[lane]).collect()
    }

    /// Overwrites one lane with a lane of a tile that has seen the same sites.
    pub(super) fn copy_lane(&mut self, lane: usize, source: &Self, from: usize) {
        self.rows[lane] = source.rows[from];
        self.positions[lane] = source.positions[from];
        self.means[lane] = source.means[from];
        self.variances[lane] = source.variances[from];
        self.coordinates
            .iter_mut()
            .zip(&source.coordinates)
            .for_each(|(own, other)| own[lane] = other[from]);
    }
}
