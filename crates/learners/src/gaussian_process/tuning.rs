//! The kernel's settings that make the labels likeliest (Rasmussen and Williams 2006, section 5.4).
//!
//! They are a weight for each column, the length, the linear part and the noise, each with a normal
//! prior on its logarithm. The common scale is solved for, so the labels' unit does not matter.

use super::kernel::{Kernel, Shape};
use rarefind_core::{Example, Matrix};
use rarefind_kernels::{Cholesky, dense, precise};

/// The most labels that are tuned on. The time grows with the cube of it.
const MOST_LABELS: usize = 256;
/// The steps of Rprop (Riedmiller and Braun 1993), and the size of the first. It goes by the signs
/// of the slopes alone, and so needs no line search.
const STEPS: usize = 20;
const FIRST_STEP: f64 = 0.3;
/// The noise is at least this, which single precision needs.
const LEAST_NOISE: f64 = 1e-3;
/// The deviation of the priors of the length, the linear part and the noise.
const FREEDOM: f64 = 1.5;

/// The labels as the process regresses on them.
pub(super) struct Outputs {
    /// For each output, a value for each label, around 0.
    pub(super) values: Vec<Vec<f64>>,
    /// How many independent outputs they count as.
    pub(super) worth: f64,
}

/// At most [`MOST_LABELS`] of the examples, evenly spaced.
pub(super) fn subset(examples: &[Example]) -> Vec<Example> {
    let count = examples.len().min(MOST_LABELS);
    (0..count).map(|at| examples[at * examples.len() / count]).collect()
}

/// The problem, with the logarithms of the factors on the first guess as its unknowns.
pub(super) struct Tuning<'a> {
    pub(super) matrix: &'a Matrix,
    pub(super) rows: Vec<u32>,
    pub(super) outputs: Outputs,
    /// The first guess, which has no column weights.
    pub(super) kernel: Kernel,
    pub(super) noise: f64,
    /// The deviation of the prior of each column's weight. With 0 they have none.
    pub(super) column_freedom: f64,
}

/// The places of the unknowns. The columns' follow.
const RATE: usize = 0;
const SLOPE: usize = 1;
const NOISE: usize = 2;
const COLUMNS: usize = 3;

impl Tuning<'_> {
    /// The kernel and the noise. `sample` stands for the pool.
    pub(super) fn solve(self, sample: &[u32]) -> (Kernel, f64) {
        let inputs = Inputs::new(&self);
        let mut logs = vec![0.0; COLUMNS + inputs.columns.len()];
        let mut steps = vec![FIRST_STEP; logs.len()];
        let mut signs = vec![0.0; logs.len()];
        let is_informative = self.outputs.values.iter().flatten().any(|&value| value != 0.0);
        for _ in 0..if is_informative { STEPS } else { 0 } {
            for (at, slope) in self.slopes(&inputs, &logs).into_iter().enumerate() {
                let freedom = if at < COLUMNS { FREEDOM } else { self.column_freedom };
                let slope = self.outputs.worth * slope - logs[at] / (freedom * freedom);
                let sign = f64::from(slope > 0.0) - f64::from(slope < 0.0);
                if sign * signs[at] < 0.0 {
                    steps[at] *= 0.5;
                    signs[at] = 0.0;
                } else {
                    steps[at] *= if sign * signs[at] > 0.0 { 1.2 } else { 1.0 };
                    signs[at] = sign;
                }
                logs[at] += signs[at] * steps[at];
            }
        }
        let Settings { weights, rate, slope, noise } = self.settings(&logs);
        let weights = (!weights.is_empty()).then_some(weights);
        let mut kernel = Kernel::new(self.kernel.shape, 0.0, weights, self.matrix, sample);
        kernel.rate = rate as f32;
        kernel.slope = slope as f32;
        (kernel, noise)
    }

    fn settings(&self, logs: &[f64]) -> Settings {
        Settings {
            weights: logs[COLUMNS..].iter().map(|&log| libm::exp(log) as f32).collect(),
            rate: f64::from(self.kernel.rate) * libm::exp(logs[RATE] / 2.0),
            slope: f64::from(self.kernel.slope) * libm::exp(logs[SLOPE]),
            noise: self.noise * libm::exp(logs[NOISE]) + LEAST_NOISE,
        }
    }

    /// The slope of the log-likelihood of one output in each unknown: ½ tr(W ∂K), where
    /// W = n α αᵀ / (yᵀα) − K⁻¹ and α = K⁻¹y.
    fn slopes(&self, inputs: &Inputs, logs: &[f64]) -> Vec<f64> {
        let count = self.rows.len();
        let Settings { weights, rate, slope, noise } = self.settings(logs);
        let products = inputs.products(&weights);
        let product = |i: usize, k: usize| f64::from(products[i * count + k]);
        let squared_distance =
            |i, k| (product(i, i) + product(k, k) - 2.0 * product(i, k)).max(0.0);

        let mut factor = Cholesky::default();
        let mut decays = vec![0.0; count * count];
        for i in 0..count {
            let mut entries = Vec::with_capacity(i);
            for k in 0..i {
                let (likeness, decay) = match self.kernel.shape {
                    Shape::Tanimoto => {
                        let union = squared_distance(i, k) + product(i, k);
                        ((product(i, k) + 1e-12) / (union + 1e-12), 0.0)
                    }
                    shape => {
                        let distance = rate * squared_distance(i, k).sqrt();
                        let (likeness, decay) = shape.profile(distance as f32);
                        (likeness.into(), f64::from(decay))
                    }
                };
                decays[i * count + k] = decay * rate * rate;
                entries.push(likeness + slope * product(i, k));
            }
            factor.push(entries, 1.0 + slope * product(i, i) + noise, noise);
        }

        let misfit = misfit(&factor, &self.outputs.values);
        let mut slopes = vec![0.0; logs.len()];
        // A column's slope is its weight times xᵀ M x, with x its value in each row.
        let mut pull = vec![0.0_f32; count * count];
        for i in 0..count {
            slopes[NOISE] += misfit[i][i] / 2.0 * (noise - LEAST_NOISE);
            slopes[SLOPE] += misfit[i][i] / 2.0 * slope * product(i, i);
            pull[i * count + i] += (misfit[i][i] / 2.0 * slope) as f32;
            for k in 0..i {
                let decay = misfit[i][k] * decays[i * count + k];
                slopes[RATE] -= decay * squared_distance(i, k);
                slopes[SLOPE] += misfit[i][k] * slope * product(i, k);
                pull[i * count + k] = (2.0 * decay + misfit[i][k] * slope) as f32;
                pull[i * count + i] -= decay as f32;
                pull[k * count + k] -= decay as f32;
            }
        }
        let places: Vec<u32> = (0..count as u32).collect();
        let mut pulled = vec![0.0; count];
        for ((slope, column), weight) in
            slopes[COLUMNS..].iter_mut().zip(&inputs.columns).zip(weights)
        {
            dense::dots(&pull, &places, column, &mut pulled);
            *slope = (weight * dense::dot(column, &pulled)).into();
        }
        slopes
    }
}

struct Settings {
    weights: Vec<f32>,
    rate: f64,
    slope: f64,
    noise: f64,
}

/// The labelled rows, less the kernel's centre.
struct Inputs {
    /// Each column's values, if the columns are weighted.
    columns: Vec<Vec<f32>>,
    /// Otherwise the dot product of each pair of rows. It is 0 where they are.
    fixed_products: Vec<f32>,
}

impl Inputs {
    fn new(Tuning { matrix, rows, kernel, column_freedom, .. }: &Tuning) -> Self {
        let mut fixed_products = vec![0.0; rows.len() * rows.len()];
        let mut columns = Vec::new();
        if *column_freedom > 0.0 {
            columns = kernel.centre.iter().map(|centre| vec![-centre; rows.len()]).collect();
            for (place, &row) in rows.iter().enumerate() {
                matrix.row(row).for_each(|column, value| columns[column][place] += value);
            }
        } else {
            let leans: Vec<f32> =
                rows.iter().map(|&row| kernel.position(matrix, row).lean).collect();
            for (place, products) in fixed_products.chunks_mut(rows.len().max(1)).enumerate() {
                matrix.dots_with_row(rows, rows[place], products);
                for (product, lean) in products.iter_mut().zip(&leans) {
                    *product -= lean + leans[place];
                }
            }
        }
        Self { columns, fixed_products }
    }

    /// The weighted dot product of each pair of rows, at least up to the diagonal.
    fn products(&self, weights: &[f32]) -> Vec<f32> {
        let mut all = self.fixed_products.clone();
        let count = all.len().isqrt();
        for (place, products) in all.chunks_mut(count).enumerate() {
            for (column, weight) in self.columns.iter().zip(weights) {
                dense::add_scaled(
                    &mut products[..=place],
                    weight * column[place],
                    &column[..=place],
                );
            }
        }
        all
    }
}

/// W, up to its diagonal, with α αᵀ and yᵀα summed over the outputs.
fn misfit(factor: &Cholesky, outputs: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let count = factor.size();
    let mut misfit: Vec<Vec<f64>> = (1..=count).map(|length| vec![0.0; length]).collect();
    let mut add_square = |vector: &[f64], scale: f64| {
        for (row, &value) in misfit.iter_mut().zip(vector) {
            let length = row.len();
            precise::add_scaled(row, scale * value, &vector[..length]);
        }
    };

    // K⁻¹ is the sum of the squares of the rows of L⁻¹.
    let mut inverse: Vec<Vec<f64>> = Vec::with_capacity(count);
    for at in 0..count {
        let entries = factor.row(at);
        let mut row = vec![0.0; at + 1];
        for (earlier, &entry) in inverse.iter().zip(entries) {
            precise::add_scaled(&mut row[..earlier.len()], -entry / entries[at], earlier);
        }
        row[at] = 1.0 / entries[at];
        add_square(&row, -1.0);
        inverse.push(row);
    }

    let mut alphas = outputs.to_vec();
    alphas.iter_mut().for_each(|alpha| factor.solve(alpha));
    let fit: f64 = alphas.iter().zip(outputs).map(|(alpha, y)| precise::dot(alpha, y)).sum();
    alphas.iter().for_each(|alpha| add_square(alpha, count as f64 / fit));
    misfit
}
