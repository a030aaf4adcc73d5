//! Newton's method for a linear model on few columns, warm-started from one label to the next.
//!
//! It minimises ½ ‖w‖² + Σ Cᵢ loss(ξᵢ), where ξᵢ = 1 − yᵢ f(xᵢ), and the Hessian is
//! H = I + Σ Cᵢ loss″(ξᵢ) xᵢ xᵢᵀ. A new label changes few of those terms much, so H⁻¹ is updated
//! rather than rebuilt, and a few steps reach the optimum however the columns are scaled. The
//! gradient is always exact, so an H⁻¹ that is slightly off costs steps, not accuracy. With the
//! squared hinge, this is the finite Newton method of Keerthi and DeCoste 2005.

use rarefind_core::{Example, Matrix};
use rarefind_kernels::{Inverse, precise};
use std::marker::PhantomData;

/// Beyond this, an update of H⁻¹ costs more than a fit in the dual.
pub(crate) const MOST_COLUMNS: usize = 320;
const MOST_STEPS: usize = 100;
/// What H holds for a bias that has no penalty, so that it has an inverse before any label.
const LEAST_PENALTY: f64 = 1e-5;

/// A convex loss with a slope everywhere.
pub(crate) trait Smooth {
    /// Whether b counts in ‖w‖², as the weight of a constant column.
    const PENALISES_BIAS: bool;
    /// By what share a row's term may drift from the one that H holds.
    const STALE: f64;

    /// The first and second derivatives at ξ.
    fn derivatives(slack: f64) -> (f64, f64);
}

/// max(0, ξ)².
pub(crate) struct SquaredHinge;

impl Smooth for SquaredHinge {
    const PENALISES_BIAS: bool = true;
    const STALE: f64 = 0.1;

    #[inline]
    fn derivatives(slack: f64) -> (f64, f64) {
        if slack > 0.0 { (2.0 * slack, 2.0) } else { (0.0, 0.0) }
    }
}

/// ln(1 + exp(−y f(x))).
pub(crate) struct LogLoss;

impl Smooth for LogLoss {
    const PENALISES_BIAS: bool = false;
    const STALE: f64 = 0.5;

    #[inline]
    fn derivatives(slack: f64) -> (f64, f64) {
        let miss = 1.0 / (1.0 + libm::exp(1.0 - slack));
        (miss, miss * (1.0 - miss))
    }
}

pub(crate) struct Newton<L> {
    /// w, and then b.
    solution: Vec<f64>,
    inverse: Inverse,
    rows: Vec<u32>,
    signs: Vec<f64>,
    /// ξ of each example.
    slacks: Vec<f64>,
    /// The weight with which H holds each example.
    held: Vec<f64>,
    loss: PhantomData<L>,
}

impl<L: Smooth> Newton<L> {
    pub(crate) fn new(columns: usize) -> Self {
        Self {
            solution: vec![0.0; columns + 1],
            inverse: Self::inverse_of_penalty(columns),
            rows: Vec::new(),
            signs: Vec::new(),
            slacks: Vec::new(),
            held: Vec::new(),
            loss: PhantomData,
        }
    }

    fn inverse_of_penalty(columns: usize) -> Inverse {
        let mut inverse = Inverse::identity(columns + 1);
        if !L::PENALISES_BIAS {
            inverse.add(LEAST_PENALTY - 1.0, &[vec![0.0; columns], vec![1.0]].concat());
        }
        inverse
    }

    /// The part of w and b, or of a change to them, that is penalised.
    fn penalised(values: &[f64]) -> &[f64] {
        &values[..values.len() - usize::from(!L::PENALISES_BIAS)]
    }

    /// Writes w and returns b. `examples` begins with those of the last call, and `costs` has Cᵢ.
    pub(crate) fn solve(
        &mut self,
        matrix: &Matrix,
        examples: &[Example],
        costs: &[f32],
        tolerance: f32,
        weights: &mut [f32],
    ) -> f32 {
        let columns = matrix.columns();
        for example in &examples[self.rows.len()..] {
            let sign = f64::from(example.sign());
            let dot = matrix.row(example.row).precise_dot(&self.solution[..columns]);
            self.rows.push(example.row);
            self.signs.push(sign);
            self.slacks.push(1.0 - sign * (dot + self.solution[columns]));
            self.held.push(0.0);
        }

        let mut gains = vec![0.0; self.rows.len()];
        for _ in 0..MOST_STEPS {
            if !self.update_hessian(matrix, costs) {
                self.inverse = Self::inverse_of_penalty(columns);
                self.held.fill(0.0);
                self.update_hessian(matrix, costs);
            }
            let downhill = self.downhill(matrix, costs);
            let direction = self.inverse.times(&downhill);
            // A step along `direction` moves no margin by more than about the root of this.
            let decrement = precise::dot(&downhill, &direction);
            if decrement.is_nan() || decrement <= f64::from(tolerance).powi(2) * 0.01 {
                break;
            }
            matrix.precise_dots(&self.rows, &direction, &mut gains);
            for (gain, sign) in gains.iter_mut().zip(&self.signs) {
                *gain = sign * (*gain + direction[columns]);
            }
            let length = self.best_length(&direction, &gains, costs);
            precise::add_scaled(&mut self.solution, length, &direction);
            precise::add_scaled(&mut self.slacks, -length, &gains);
        }
        weights.iter_mut().zip(&self.solution).for_each(|(out, &weight)| *out = weight as f32);
        self.solution[columns] as f32
    }

    /// Renews the terms of H that have drifted. False if that failed for rounding.
    fn update_hessian(&mut self, matrix: &Matrix, costs: &[f32]) -> bool {
        let mut sound = true;
        for (at, held) in self.held.iter_mut().enumerate() {
            let wanted = f64::from(costs[at]) * L::derivatives(self.slacks[at]).1;
            if (wanted - *held).abs() > L::STALE * wanted {
                let mut x = vec![0.0; matrix.columns() + 1];
                matrix.row(self.rows[at]).precise_add_to(&mut x, 1.0);
                x[matrix.columns()] = 1.0;
                sound &= self.inverse.add(wanted - *held, &x).is_some();
                *held = wanted;
            }
        }
        sound
    }

    /// Minus the gradient: Σ Cᵢ loss′(ξᵢ) yᵢ xᵢ − w.
    fn downhill(&self, matrix: &Matrix, costs: &[f32]) -> Vec<f64> {
        let mut downhill: Vec<f64> = Self::penalised(&self.solution).iter().map(|w| -w).collect();
        downhill.resize(self.solution.len(), 0.0);
        let slopes = self.slacks.iter().map(|&slack| L::derivatives(slack).0);
        for (at, slope) in slopes.enumerate().filter(|&(_, slope)| slope > 0.0) {
            let pull = f64::from(costs[at]) * slope * self.signs[at];
            matrix.row(self.rows[at]).precise_add_to(&mut downhill, pull);
            downhill[matrix.columns()] += pull;
        }
        downhill
    }

    /// The step along `direction` that minimises the objective. `gains` is what a step of 1 adds
    /// to each margin.
    ///
    /// The slope rises, so Newton's method finds its root. A bracket keeps it from cycling.
    fn best_length(&self, direction: &[f64], gains: &[f64], costs: &[f32]) -> f64 {
        let direction = Self::penalised(direction);
        let along = precise::dot(Self::penalised(&self.solution), direction);
        let squared_length = precise::dot(direction, direction);
        let (mut low, mut length, mut high) = (0.0, 1.0, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let (mut slope, mut curvature) = (along + length * squared_length, squared_length);
            for ((slack, gain), &cost) in self.slacks.iter().zip(gains).zip(costs) {
                let (first, second) = L::derivatives(slack - length * gain);
                let pull = f64::from(cost) * gain;
                slope -= pull * first;
                curvature += pull * gain * second;
            }
            let next = length - slope / curvature;
            if (next - length).abs() <= 1e-3 * length {
                return next;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = length;
            length =
                if low < next && next < high { next } else { (low + high.min(4.0 * length)) / 2.0 };
        }
        low
    }
}
