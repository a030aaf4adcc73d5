//! The machine for a number: with the squared loss and no insensitive band, ridge regression.
//!
//! It minimises ½ (‖w‖² + b²) + C Σ (yᵢ − ȳ − w · xᵢ − b)² by conjugate gradients, which need only
//! products with the labelled rows and so suit every width and storage.

use rarefind_core::formula::{Detached, Source};
use rarefind_core::{Linear, Matrix, Model, Training};
use rarefind_kernels::precise;

/// The most steps of one fit. The next goes on from there.
const MOST_STEPS: usize = 500;

#[derive(Default)]
pub(super) struct Ridge {
    /// w and then b.
    solution: Vec<f64>,
    weights: Vec<f32>,
    /// b + ȳ.
    bias: f32,
}

impl Ridge {
    /// Moves on until the gradient is `tolerance`² times what it is at 0.
    pub(super) fn solve(&mut self, training: &Training, c: f64, tolerance: f64) {
        let Training { matrix, examples, .. } = *training;
        let columns = matrix.columns();
        let rows: Vec<u32> = examples.iter().map(|example| example.row).collect();
        let mut values: Vec<f64> = examples.iter().map(|example| example.value.into()).collect();
        let mean = values.iter().sum::<f64>() / values.len().max(1) as f64;
        values.iter_mut().for_each(|value| *value -= mean);

        // With X the labelled rows and a column of ones, it solves (XᵀX + I / 2C) z = Xᵀy.
        let transposed = |values: &[f64]| {
            let mut sum = vec![0.0; columns];
            for (&row, &value) in rows.iter().zip(values) {
                matrix.row(row).precise_add_to(&mut sum, value);
            }
            sum.push(values.iter().sum());
            sum
        };
        let system = |vector: &[f64]| {
            let mut products = vec![0.0; rows.len()];
            matrix.precise_dots(&rows, &vector[..columns], &mut products);
            products.iter_mut().for_each(|product| *product += vector[columns]);
            let mut result = transposed(&products);
            precise::add_scaled(&mut result, 0.5 / c, vector);
            result
        };
        self.solution.resize(columns + 1, 0.0);
        let mut residual = transposed(&values);
        let enough = tolerance.powi(4) * precise::dot(&residual, &residual);
        precise::add_scaled(&mut residual, -1.0, &system(&self.solution));
        let mut direction = residual.clone();
        let mut size = precise::dot(&residual, &residual);
        for _ in 0..MOST_STEPS {
            if size <= enough.max(f64::MIN_POSITIVE) {
                break;
            }
            let image = system(&direction);
            let step = size / precise::dot(&direction, &image);
            precise::add_scaled(&mut self.solution, step, &direction);
            precise::add_scaled(&mut residual, -step, &image);
            let before = std::mem::replace(&mut size, precise::dot(&residual, &residual));
            for (direction, residual) in direction.iter_mut().zip(&residual) {
                *direction = residual + size / before * *direction;
            }
        }
        self.weights = self.solution[..columns].iter().map(|&weight| weight as f32).collect();
        self.bias = (self.solution[columns] + mean) as f32;
    }
}

impl Model for Ridge {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        matrix.dots(rows, &self.weights, out);
        out.iter_mut().for_each(|value| *value += self.bias);
    }

    fn linear(&self) -> Option<Linear<'_>> {
        Some(Linear { weights: &self.weights, bias: self.bias })
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        Some(Detached::new(source.linear(self.weights.clone(), self.bias), &[]))
    }
}
