//! Exact Gaussian process regression, one observation at a time.
//!
//! With K the kernel among the sites, N their noise and L Lᵀ = K + N, a row x has the coordinates
//! v = L⁻¹ k(x), the mean v · L⁻¹y and the variance k(x, x) − ‖v‖².

use super::kernel::{Anchor, Kernel, Position};
use super::sites::Site;
use rarefind_core::formula::{Formula, Function, Source};
use rarefind_core::{Group, Matrix};
use rarefind_kernels::{Cholesky, dense, precise};

pub(super) struct Regression {
    pub(super) kernel: Kernel,
    pub(super) sites: Vec<Site>,
    pub(super) anchors: Vec<Anchor>,
    rows: Vec<u32>,
    positions: Vec<Position>,
    pub(super) factor: Cholesky,
    pub(super) solution: Solution,
    /// The diagonal of (K + N)⁻¹.
    precisions: Vec<f64>,
}

/// What follows from the labels y, given the factor.
#[derive(Clone, Default)]
pub(super) struct Solution {
    /// L⁻¹y.
    pub(super) whitened: Vec<f64>,
    /// (K + N)⁻¹y.
    pub(super) alphas: Vec<f64>,
}

impl Solution {
    /// Takes the label of the newest site. `gain` is the last row of L⁻¹.
    pub(super) fn extend(&mut self, factor: &Cholesky, gain: &[f64], label: f64) {
        let before = self.whitened.len();
        let newest = factor.row(before);
        let surprise = (label - precise::dot(&self.whitened, newest)) / newest[before];
        self.whitened.push(surprise);
        self.alphas.push(0.0);
        precise::add_scaled(&mut self.alphas, surprise, gain);
    }
}

impl Regression {
    /// How many rows are compared with the sites at a time.
    pub(super) const PART: usize = 256;

    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            sites: Vec::new(),
            anchors: Vec::new(),
            rows: Vec::new(),
            positions: Vec::new(),
            factor: Cholesky::default(),
            solution: Solution::default(),
            precisions: Vec::new(),
        }
    }

    pub(super) fn observe(&mut self, matrix: &Matrix, site: Site, noise: f64) {
        let gain = self.add_site(matrix, site, noise);
        self.solution.extend(&self.factor, &gain, site.target());
    }

    /// Does all that does not depend on the site's label, and returns the last row of L⁻¹.
    pub(super) fn add_site(&mut self, matrix: &Matrix, site: Site, noise: f64) -> Vec<f64> {
        let anchor = self.kernel.anchor(matrix, site.row);
        let before = self.sites.len();
        let mut column = vec![0.0; before];
        self.kernel.column(
            &Group::new(matrix, &self.rows, 1),
            &self.positions,
            &anchor,
            &mut column,
        );
        let noise = noise * site.noise_share();
        let variance = f64::from(self.kernel.variance(anchor.position)) + noise;
        self.factor.push(column.into_iter().map(f64::from).collect(), variance, noise);

        // (K + N)⁻¹ gains the square of the last row of L⁻¹.
        let mut gain = vec![0.0; before];
        gain.push(1.0);
        self.factor.solve_upper(&mut gain);
        self.precisions.push(0.0);
        self.precisions
            .iter_mut()
            .zip(&gain)
            .for_each(|(precision, gain)| *precision += gain * gain);

        self.rows.push(site.row);
        self.positions.push(anchor.position);
        self.anchors.push(anchor);
        self.sites.push(site);
        gain
    }

    /// The mean of each of `rows`, from nothing but the sites.
    pub(super) fn means(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        for (rows, out) in rows.chunks(Self::PART).zip(out.chunks_mut(Self::PART)) {
            out.fill(0.0);
            self.visit_columns(matrix, rows, |site, column| {
                dense::add_scaled(out, self.solution.alphas[site] as f32, column);
            });
        }
    }

    /// b + Σ αⱼ k(x, siteⱼ), for each pair of α and b.
    pub(super) fn formula(&self, source: Source, outputs: &[(&[f64], f32)]) -> Formula {
        let rows = source.matrix().select(&self.rows);
        let planes = outputs.iter().map(|&(alphas, offset)| {
            let (weights, bias) = self.kernel.linear_part(&rows, alphas);
            source.linear(weights, bias + offset)
        });
        let planes = Formula::side_by_side(planes);
        let coefficients = outputs.iter().map(|(alphas, _)| alphas.to_vec()).collect();
        planes.plus(1.0, source.read(Function::Kernel(self.kernel.curved_part(rows, coefficients))))
    }

    /// Calls `visit` with each site's place, and its covariance with each of at most
    /// [`Regression::PART`] rows.
    pub(super) fn visit_columns(
        &self,
        matrix: &Matrix,
        rows: &[u32],
        mut visit: impl FnMut(usize, &[f32]),
    ) {
        let positions: Vec<_> = rows.iter().map(|&row| self.kernel.position(matrix, row)).collect();
        let column = &mut [0.0; Self::PART][..rows.len()];
        let rows = Group::new(matrix, rows, self.anchors.len());
        for (site, anchor) in self.anchors.iter().enumerate() {
            self.kernel.column(&rows, &positions, anchor, column);
            visit(site, column);
        }
    }

    /// In each column, `scale` times the slope of the mean with these alphas, times how far the row
    /// is from the pool's centre.
    pub(super) fn contributions(
        &self,
        matrix: &Matrix,
        row: u32,
        alphas: &[f64],
        scale: f32,
    ) -> Vec<(usize, f32)> {
        let mut offsets = matrix.row(row).to_dense(matrix.columns());
        dense::add_scaled(&mut offsets, -1.0, &self.kernel.centre);
        let slopes = self.kernel.gradient(matrix, row, &self.anchors, alphas);
        let parts = offsets.into_iter().zip(slopes).map(|(offset, slope)| scale * offset * slope);
        parts.enumerate().filter(|part| part.1 != 0.0).collect()
    }

    /// The likeliest factor on the deviations of both the process and the noise:
    /// √(yᵀ(K + N)⁻¹y / n). It is small where positives are rare, and so is the urge to explore.
    pub(super) fn amplitude(&self) -> f32 {
        let squares = precise::dot(&self.solution.whitened, &self.solution.whitened);
        // One imagined label keeps it above 0 before the first positive.
        ((squares + 0.25) / (self.sites.len() + 1) as f64).sqrt() as f32
    }

    /// Each site, with the mean that the others give it (Rasmussen and Williams 2006, eq. 5.12).
    pub(super) fn left_out(&self) -> impl Iterator<Item = (Site, f64)> {
        let residuals = self
            .solution
            .alphas
            .iter()
            .zip(&self.precisions)
            .map(|(alpha, precision)| alpha / precision);
        self.sites.iter().zip(residuals).map(|(&site, residual)| (site, site.target() - residual))
    }
}
