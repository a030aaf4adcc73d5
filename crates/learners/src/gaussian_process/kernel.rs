//! The covariance of two rows, from their dot product and their norms.

use rarefind_core::formula::{KernelShape, KernelSum};
use rarefind_core::{Group, Matrix, choice};
use rarefind_kernels::{dense, exp_in_place, vectorised};

choice! {
    /// How alike two rows are.
    pub(super) enum Shape {
        Laplace = "laplace",
        Matern = "matern",
        Tanimoto = "tanimoto",
    }
}

impl Shape {
    /// For a shape that goes by distance: k at the distance s ℓ, and −dk / d(s²).
    pub(super) fn profile(self, s: f32) -> (f32, f32) {
        let decay = libm::expf(-s);
        match self {
            Self::Matern => ((1.0 + s) * decay, decay / 2.0),
            // The kernel has a cusp at distance 0; a floor keeps a near copy from ruling.
            _ => (decay, libm::expf(-s.max(0.1)) / s.max(0.1) / 2.0),
        }
    }
}

/// What the kernel needs of a row besides a dot product.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// ‖x − μ‖².
    pub(super) norm: f32,
    /// x · μ − ½ ‖μ‖², so that (x − μ) · (x' − μ) = x · x' − lean − lean'.
    pub(super) lean: f32,
}

/// A row that others are compared with.
pub(super) struct Anchor {
    pub(super) row: u32,
    pub(super) position: Position,
    /// The row times the column weights, if there are any.
    weighted: Option<Vec<f32>>,
}

impl Anchor {
    fn dots(&self, rows: &Group, out: &mut [f32]) {
        match &self.weighted {
            Some(weighted) => rows.dots(weighted, out),
            None => rows.dots_with_row(self.row, out),
        }
    }
}

#[derive(Clone)]
pub(super) struct Kernel {
    pub(super) shape: Shape,
    /// Each column's weight in dot products and norms, if they are not all 1.
    weights: Option<Vec<f32>>,
    /// μ: the pool's mean, or 0 for Tanimoto, which counts shared columns.
    pub(super) centre: Vec<f32>,
    weighted_centre: Vec<f32>,
    centre_norm: f32,
    /// 1 / ℓ, where ℓ is the root mean square distance between two rows.
    pub(super) rate: f32,
    /// The factor that gives the linear part its share of the variance.
    pub(super) slope: f32,
}

impl Kernel {
    /// Takes its centre and length from `sample`, so that the data's unit does not matter.
    pub(super) fn new(
        shape: Shape,
        linear: f32,
        weights: Option<Vec<f32>>,
        matrix: &Matrix,
        sample: &[u32],
    ) -> Self {
        let centre = match shape {
            Shape::Laplace | Shape::Matern => matrix.mean(sample),
            Shape::Tanimoto => vec![0.0; matrix.columns()],
        };
        let mut weighted_centre = centre.clone();
        weigh(&mut weighted_centre, &weights);
        let centre_norm = dense::dot(&centre, &weighted_centre);
        let mut kernel =
            Self { shape, weights, centre, weighted_centre, centre_norm, rate: 0.0, slope: 0.0 };
        let norms =
            sample.iter().map(|&row| kernel.position(matrix, row).norm / sample.len() as f32);
        let mean_norm: f32 = norms.sum();
        if mean_norm.is_normal() {
            (kernel.rate, kernel.slope) = (1.0 / (2.0 * mean_norm).sqrt(), linear / mean_norm);
        }
        kernel
    }

    pub(super) fn position(&self, matrix: &Matrix, row: u32) -> Position {
        let x = matrix.row(row);
        let mut own = 0.0;
        match &self.weights {
            Some(weights) => x.for_each(|column, value| own += weights[column] * value * value),
            None => own = x.squared_norm(),
        }
        let along = if self.shape == Shape::Tanimoto { 0.0 } else { x.dot(&self.weighted_centre) };
        let lean = along - self.centre_norm / 2.0;
        Position { norm: (own - 2.0 * lean).max(0.0), lean }
    }

    pub(super) fn anchor(&self, matrix: &Matrix, row: u32) -> Anchor {
        let weighted = self.weights.as_ref().map(|weights| {
            let mut values = vec![0.0; matrix.columns()];
            matrix.row(row).for_each(|column, value| values[column] = weights[column] * value);
            values
        });
        Anchor { row, position: self.position(matrix, row), weighted }
    }

    /// k(x, x).
    pub(super) fn variance(&self, position: Position) -> f32 {
        1.0 + self.slope * position.norm
    }

    /// k(x, anchor) for each of `rows`.
    pub(super) fn column(
        &self,
        rows: &Group,
        positions: &[Position],
        anchor: &Anchor,
        out: &mut [f32],
    ) {
        const PART: usize = 64;
        let Position { norm, lean } = anchor.position;
        anchor.dots(rows, out);
        for (positions, out) in positions.chunks(PART).zip(out.chunks_mut(PART)) {
            let dots = &mut [0.0; PART][..out.len()];
            vectorised(
                #[inline(always)]
                || {
                    for ((out, dot), other) in out.iter_mut().zip(dots.iter_mut()).zip(positions) {
                        *dot = *out - (lean + other.lean);
                        *out = match self.shape {
                            Shape::Laplace | Shape::Matern => {
                                (norm + other.norm - 2.0 * *dot).max(0.0).sqrt()
                            }
                            // The small term makes two empty rows alike, rather than 0 / 0.
                            Shape::Tanimoto => (*dot + 1e-12) / (norm + other.norm - *dot + 1e-12),
                        };
                    }
                },
            );
            match self.shape {
                Shape::Laplace => exp_in_place(-self.rate, out),
                Shape::Matern => {
                    let decays = &mut [0.0; PART][..out.len()];
                    decays.copy_from_slice(out);
                    exp_in_place(-self.rate, decays);
                    for (out, decay) in out.iter_mut().zip(decays) {
                        *out = (1.0 + self.rate * *out) * *decay;
                    }
                }
                Shape::Tanimoto => {}
            }
            dense::add_scaled(out, self.slope, dots);
        }
    }

    /// The w and b of what the linear kernel adds to Σ αⱼ k(x, rowⱼ).
    pub(super) fn linear_part(&self, rows: &Matrix, alphas: &[f64]) -> (Vec<f32>, f32) {
        let total: f64 = alphas.iter().sum();
        let mut sums: Vec<f64> = self.centre.iter().map(|&mean| -total * f64::from(mean)).collect();
        for (row, &alpha) in (0..).zip(alphas) {
            rows.row(row).precise_add_to(&mut sums, alpha);
        }
        let mut weights: Vec<f32> = sums.into_iter().map(|sum| self.slope * sum as f32).collect();
        weigh(&mut weights, &self.weights);
        let bias = -dense::dot(&weights, &self.centre);
        (weights, bias)
    }

    /// The rest of that sum, for each list α.
    pub(super) fn curved_part(&self, rows: Matrix, coefficients: Vec<Vec<f64>>) -> KernelSum {
        let shape = match self.shape {
            Shape::Laplace => KernelShape::Laplace(self.rate),
            Shape::Matern => KernelShape::Matern(self.rate),
            Shape::Tanimoto => KernelShape::Tanimoto,
        };
        let roots = |weights: &Vec<f32>| weights.iter().map(|it| it.max(0.0).sqrt()).collect();
        KernelSum { shape, scales: self.weights.as_ref().map(roots), rows, coefficients, bias: 0.0 }
    }

    /// The gradient at `row` of Σ αⱼ k(x, anchorⱼ).
    pub(super) fn gradient(
        &self,
        matrix: &Matrix,
        row: u32,
        anchors: &[Anchor],
        alphas: &[f64],
    ) -> Vec<f32> {
        let own = self.position(matrix, row);
        let mut gradient = vec![0.0; matrix.columns()];
        let mut centre_share = 0.0;
        let mut add_centred = |row: u32, scale: f32| {
            matrix.row(row).add_to(&mut gradient, scale);
            centre_share -= scale;
        };
        for (anchor, &alpha) in anchors.iter().zip(alphas) {
            let mut dot = [0.0];
            anchor.dots(&Group::new(matrix, &[row], 1), &mut dot);
            let dot = dot[0] - own.lean - anchor.position.lean;
            let norms = own.norm + anchor.position.norm;
            let pull = match self.shape {
                Shape::Laplace | Shape::Matern => {
                    let distance = self.rate * (norms - 2.0 * dot).max(0.0).sqrt();
                    let pull = 2.0 * self.shape.profile(distance).1 * self.rate * self.rate;
                    add_centred(row, -alpha as f32 * pull);
                    pull
                }
                // This credits the shared columns, and leaves out the growth of the union.
                Shape::Tanimoto => 1.0 / (norms - dot).max(1e-12),
            };
            add_centred(anchor.row, alpha as f32 * (pull + self.slope));
        }
        dense::add_scaled(&mut gradient, centre_share, &self.centre);
        weigh(&mut gradient, &self.weights);
        gradient
    }
}

fn weigh(values: &mut [f32], weights: &Option<Vec<f32>>) {
    values.iter_mut().zip(weights.iter().flatten()).for_each(|(value, weight)| *value *= weight);
}
