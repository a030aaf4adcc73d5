//! The process on a number: the same regression on standardised labels, with a tuned kernel.

use super::sites::Site;
use super::tuning::{self, Outputs};
use super::{GaussianProcess, Process};
use crate::milestone::milestone;
use rarefind_core::formula::{Curve, Detached, Source};
use rarefind_core::{Belief, Example, Matrix, Model, Posterior, Training, reuse};

/// From a number to what the process regresses on, and back.
#[derive(Clone, Copy)]
struct Scale {
    /// A lower number counts as this.
    floor: f32,
    mean: f64,
    deviation: f64,
}

impl Scale {
    fn new(examples: &[Example], outliers: Option<f64>) -> Self {
        let mut values: Vec<f32> = examples.iter().map(|example| example.value).collect();
        values.sort_by(f32::total_cmp);
        let mut floor = f32::MIN;
        if let (Some(ranges), 4..) = (outliers, values.len()) {
            let [low, high] = [1, 3].map(|quarter| values[(values.len() - 1) * quarter / 4]);
            if high > low {
                floor = low - ranges as f32 * (high - low);
            }
        }
        let count = values.len().max(1) as f64;
        let values = || values.iter().map(|value| f64::from(value.max(floor)));
        let mean = values().sum::<f64>() / count;
        let variance = values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count;
        // While all labels are equal, only their size hints at the unit.
        let deviation = [variance.sqrt(), mean.abs()].into_iter().find(|&size| size > 0.0);
        Self { floor, mean, deviation: deviation.unwrap_or(1.0) }
    }

    fn standardised(self, example: &Example) -> f64 {
        (f64::from(example.value.max(self.floor)) - self.mean) / self.deviation
    }

    fn restore(self, standardised: f32) -> f32 {
        (self.mean + self.deviation * f64::from(standardised)) as f32
    }
}

struct ValueProcess {
    process: Process,
    scale: Scale,
    noise: f64,
    /// How many labels the scale and the kernel rest on.
    tuned_on: usize,
}

pub(super) fn fit(
    learner: &GaussianProcess,
    training: &Training,
    previous: Option<Box<dyn Model>>,
) -> Box<dyn Model> {
    let tuned_on = milestone(training.examples.len(), 0.0);
    let previous = reuse::<ValueProcess>(previous).filter(|model| model.tuned_on == tuned_on);
    let mut model = previous.unwrap_or_else(|| {
        let known = &training.examples[..tuned_on];
        let scale = Scale::new(known, learner.outliers);
        let subset = tuning::subset(known);
        let values = vec![subset.iter().map(|example| scale.standardised(example)).collect()];
        let (kernel, noise) = learner.tune(training, &subset, Outputs { values, worth: 1.0 });
        Box::new(ValueProcess {
            process: Process::new(training.matrix, kernel),
            scale,
            noise,
            tuned_on,
        })
    });
    let ValueProcess { process, scale, noise, .. } = &mut *model;
    let new = training.examples[process.labels..].iter();
    let sites = new.map(|example| Site::new(example.row, scale.standardised(example))).collect();
    let kernel = process.is_full(training).then(|| process.regression.kernel.clone());
    let returning = process.observe(training, sites, kernel, *noise);
    process.renew_front(training, returning);
    model
}

impl Model for ValueProcess {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.bounds(matrix, rows, 0.0, out);
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let regression = &self.process.regression;
        regression.contributions(
            matrix,
            row,
            &regression.solution.alphas,
            self.scale.deviation as f32,
        )
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        Some(self)
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let regression = &self.process.regression;
        let restore =
            [Curve::Times(self.scale.deviation as f32), Curve::Plus(self.scale.mean as f32)];
        let mean = regression.formula(source, &[(&regression.solution.alphas, 0.0)]);
        Some(Detached::new(mean.then(&restore), &[]))
    }
}

impl Posterior for ValueProcess {
    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        self.process.bounds(matrix, rows, deviations, out);
        out.iter_mut().for_each(|bound| *bound = self.scale.restore(*bound));
    }

    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut all = self.process.covariances(matrix, rows);
        let variance = (self.scale.deviation * self.scale.deviation) as f32;
        all.iter_mut().for_each(|covariance| *covariance *= variance);
        all
    }

    fn promising(&self) -> &[u32] {
        self.process.promising()
    }

    fn known(&self, rows: &[u32]) -> Vec<Option<Belief>> {
        let restore = |Belief { mean, deviation }| Belief {
            mean: self.scale.restore(mean),
            deviation: self.scale.deviation as f32 * deviation,
        };
        self.process.known(rows).into_iter().map(|belief| belief.map(restore)).collect()
    }
}
