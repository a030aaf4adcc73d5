use super::{Labelled, fit_densely};
use crate::constant::Constant;
use crate::newton::{self, LogLoss, Newton};
use anyhow::{Result, ensure};
use rarefind_core::formula::{Curve, Detached, Source};
use rarefind_core::{
    Learner, Linear, Matrix, Model, Range, Training, choice, component, logistic, reuse,
};
use smartcore::linalg::basic::arrays::Array;
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};

choice! {
    /// What finds the optimum.
    enum Solver { Lbfgs = "lbfgs", Newton = "newton" }
}

component! {
    /// Logistic regression, from smartcore.
    ///
    /// It minimises ½ ‖w‖² + C Σ ln(1 + exp(−yᵢ f(xᵢ))), with f(x) = w · x + b.
    Learner "logistic" => struct Logistic {
        /// C, the weight of the labels against the penalty.
        c: f64 = 1.0, in Range::between(1e-6, 1e6);
        /// `lbfgs` is smartcore's. It starts afresh at each fit, and can stop short on unscaled
        /// columns. `newton` is that of `linear-svm`, which goes on from the last fit and so is
        /// much faster. On over 320 columns, `lbfgs` runs either way.
        solver: Solver = Solver::Lbfgs;
    }
}

impl Learner for Logistic {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        if self.solver == Solver::Newton && training.matrix.columns() <= newton::MOST_COLUMNS {
            return self.by_newton(training, reuse(previous));
        }
        fit_densely(training, |Labelled { columns, rows, targets }| {
            let classes: Vec<u8> = targets.iter().map(|&target| target as u8).collect();
            let parameters = LogisticRegressionParameters::default().with_alpha(1.0 / self.c);
            let fitted = LogisticRegression::fit(&rows, &classes, parameters)?;
            let mut weights = vec![0.0; training.matrix.columns()];
            for (&column, &weight) in columns.iter().zip(fitted.coefficients().iter()) {
                weights[column as usize] = weight as f32;
            }
            LogOdds::checked(weights, *fitted.intercept().get((0, 0)) as f32, None)
        })
    }
}

impl Logistic {
    fn by_newton(
        &self,
        &Training { matrix, examples, .. }: &Training,
        previous: Option<Box<LogOdds>>,
    ) -> Result<Box<dyn Model>> {
        if let Some(constant) = Constant::unless_both_classes(examples) {
            return Ok(constant);
        }
        let newton = previous.and_then(|model| model.newton);
        let mut newton = newton.unwrap_or_else(|| Newton::new(matrix.columns()));
        // The weights shrink with a small C, and so must their errors.
        let (costs, tolerance) = (vec![self.c as f32; examples.len()], 3e-3 * self.c.min(1.0));
        let mut weights = vec![0.0; matrix.columns()];
        let bias = newton.solve(matrix, examples, &costs, tolerance as f32, &mut weights);
        LogOdds::checked(weights, bias, Some(newton))
    }
}

struct LogOdds {
    weights: Vec<f32>,
    bias: f32,
    newton: Option<Newton<LogLoss>>,
}

impl LogOdds {
    fn checked(
        weights: Vec<f32>,
        bias: f32,
        newton: Option<Newton<LogLoss>>,
    ) -> Result<Box<dyn Model>> {
        ensure!(
            weights.iter().chain([&bias]).all(|weight| weight.is_finite()),
            "it did not converge; scale the columns with `features.scale`"
        );
        Ok(Box::new(Self { weights, bias, newton }))
    }
}

impl Model for LogOdds {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        matrix.dots(rows, &self.weights, out);
        out.iter_mut().for_each(|value| *value += self.bias);
    }

    fn probability_at(&self, log_odds: f32) -> Option<f32> {
        Some(logistic(log_odds))
    }

    fn linear(&self) -> Option<Linear<'_>> {
        Some(Linear { weights: &self.weights, bias: self.bias })
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        Some(Detached::new(source.linear(self.weights.clone(), self.bias), &[Curve::Logistic]))
    }
}
