//! Functions that compare a row with labelled ones, and so must keep those.

use crate::{Group, Matrix};
use rarefind_kernels::{exp_in_place, precise};
use serde::{Deserialize, Serialize};

/// How alike two rows are, at the distance d.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum KernelShape {
    /// exp(−a d²) − 1, which keeps its digits where a is small.
    Gaussian(f32),
    /// exp(−a d).
    Laplace(f32),
    /// (1 + a d) exp(−a d).
    Matern(f32),
    /// x · z / (x · z + d²).
    Tanimoto,
}

/// b + Σ βᵢ k(x, zᵢ), for each of some lists β.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelSum {
    /// k.
    pub shape: KernelShape,
    /// What each column of x and z is multiplied by, if anything.
    pub scales: Option<Vec<f32>>,
    /// The rows z.
    pub rows: Matrix,
    /// The lists β.
    pub coefficients: Vec<Vec<f64>>,
    /// b.
    pub bias: f64,
}

/// The mean value of the nearest rows. Of equally near ones, the first count.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neighbours {
    /// How many count.
    pub count: usize,
    /// The rows.
    pub rows: Matrix,
    /// The value of each.
    pub values: Vec<f32>,
}

impl KernelSum {
    pub(super) fn is_sound(&self, columns: usize) -> bool {
        self.rows.columns() == columns
            && self.scales.as_ref().is_none_or(|scales| scales.len() == columns)
            && self.coefficients.iter().all(|list| list.len() == self.rows.rows())
    }

    pub(super) fn evaluate(&self, matrix: &Matrix, rows: &[u32]) -> Vec<Vec<f32>> {
        let mut both = matrix.select(rows).stack(&self.rows);
        if let Some(scales) = &self.scales {
            both = both.scale_columns(scales);
        }
        let own: Vec<u32> = (0..rows.len() as u32).collect();
        let group = Group::new(&both, &own, self.rows.rows());
        let mut totals = vec![vec![self.bias; rows.len()]; self.coefficients.len()];
        let mut likeness = vec![0.0; rows.len()];
        let mut scratch = vec![0.0; rows.len()];
        for kept in 0..self.rows.rows() {
            let other = (rows.len() + kept) as u32;
            self.shape.compare(&both, &group, other, &mut likeness, &mut scratch);
            for (totals, list) in totals.iter_mut().zip(&self.coefficients) {
                precise::add_scaled(totals, list[kept], &likeness[..]);
            }
        }
        let narrowed = |totals: Vec<f64>| totals.into_iter().map(|total| total as f32).collect();
        totals.into_iter().map(narrowed).collect()
    }
}

impl KernelShape {
    /// `group` is the first rows of `matrix`.
    fn compare(
        self,
        matrix: &Matrix,
        group: &Group,
        other: u32,
        out: &mut [f32],
        decays: &mut [f32],
    ) {
        let (Self::Gaussian(rate) | Self::Laplace(rate) | Self::Matern(rate)) = self else {
            group.dots_with_row(other, out);
            let norms = matrix.squared_norms();
            for (dot, norm) in out.iter_mut().zip(norms) {
                // The small term makes two empty rows alike, rather than 0 / 0.
                *dot = (*dot + 1e-12) / (norm + norms[other as usize] - *dot + 1e-12);
            }
            return;
        };
        group.squared_distances(other, out);
        if !matches!(self, Self::Gaussian(_)) {
            out.iter_mut().for_each(|distance| *distance = distance.min(f32::MAX).sqrt());
        }
        decays.copy_from_slice(out);
        exp_in_place(-rate, decays);
        let pairs = out.iter_mut().zip(&*decays);
        match self {
            Self::Gaussian(_) => {
                pairs.for_each(|(it, &decay)| *it = exp_minus_one(-rate * *it, decay))
            }
            Self::Matern(_) => pairs.for_each(|(it, decay)| *it = (1.0 + rate * *it) * decay),
            _ => pairs.for_each(|(it, &decay)| *it = decay),
        }
    }
}

/// eˣ − 1 for x ≤ 0, given eˣ. Near 0 the subtraction would lose every digit, so a series is used.
#[inline(always)]
pub fn exp_minus_one(x: f32, power: f32) -> f32 {
    const SERIES: [f32; 5] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0];
    let series = x * SERIES.iter().fold(1.0 / 720.0, |total, term| total * x + term);
    if x > -0.25 { series } else { power - 1.0 }
}

impl Neighbours {
    pub(super) fn is_sound(&self, columns: usize) -> bool {
        self.rows.columns() == columns
            && self.values.len() == self.rows.rows()
            && (1..=self.values.len()).contains(&self.count)
    }

    pub(super) fn evaluate(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let both = self.rows.stack(&matrix.select(rows));
        let kept: Vec<u32> = (0..self.rows.rows() as u32).collect();
        let group = Group::new(&both, &kept, rows.len());
        let mut distances = vec![0.0; kept.len()];
        let mean = |place: usize| {
            group.squared_distances((kept.len() + place) as u32, &mut distances);
            let mut order: Vec<usize> = (0..kept.len()).collect();
            order.select_nth_unstable_by(self.count - 1, |&a, &b| {
                distances[a].total_cmp(&distances[b]).then(a.cmp(&b))
            });
            order[..self.count].iter().map(|&at| self.values[at]).sum::<f32>() / self.count as f32
        };
        (0..rows.len()).map(mean).collect()
    }
}
