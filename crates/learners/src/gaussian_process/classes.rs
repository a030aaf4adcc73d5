//! The process on several classes: a regression on 0 and 1 for each, all with one tuned kernel.

use super::GaussianProcess;
use super::regression::{Regression, Solution};
use super::sites::{self, Site};
use super::tuning::{self, Outputs};
use crate::milestone::milestone;
use rarefind_core::classes::{likeliest, margins, normalise};
use rarefind_core::formula::{Detached, Source};
use rarefind_core::{Example, Matrix, Model, Training, reuse};
use rarefind_kernels::dense;

/// The classes share their rows' noise, so they count as at most this many outputs in tuning.
const MOST_WORTH: usize = 2;

struct ClassProcess {
    regression: Regression,
    /// For each class.
    solutions: Vec<Solution>,
    has_example: Vec<bool>,
    noise: f64,
    /// How many labels the kernel rests on, and how many it has been offered.
    tuned_on: usize,
    seen: usize,
}

/// 1 for an example of the class and else 0, less the mean of that over the classes.
fn indicator(example: &Example, class: usize, classes: usize) -> f64 {
    f64::from(usize::from(example.class) == class) - 1.0 / classes as f64
}

pub(super) fn fit(
    learner: &GaussianProcess,
    training: &Training,
    previous: Option<Box<dyn Model>>,
) -> Box<dyn Model> {
    let Training { matrix, examples, target, .. } = *training;
    let classes = target.class_count();
    let tuned_on = milestone(examples.len(), 0.0);
    let previous = reuse::<ClassProcess>(previous).filter(|model| model.tuned_on == tuned_on);
    let mut model = previous.unwrap_or_else(|| {
        let subset = tuning::subset(&examples[..tuned_on]);
        let output = |class| subset.iter().map(|it| indicator(it, class, classes)).collect();
        let worth = (classes - 1).min(MOST_WORTH) as f64;
        let outputs = Outputs { values: (0..classes).map(output).collect(), worth };
        let (kernel, noise) = learner.tune(training, &subset, outputs);
        Box::new(ClassProcess {
            regression: Regression::new(kernel),
            solutions: vec![Solution::default(); classes],
            has_example: vec![false; classes],
            noise,
            tuned_on,
            seen: 0,
        })
    });
    // Of many labels it takes every so many, which bounds the time of a query.
    let stride = tuned_on.div_ceil(sites::KEPT).max(1);
    for (place, example) in examples.iter().enumerate().skip(model.seen) {
        let is_new = !std::mem::replace(&mut model.has_example[usize::from(example.class)], true);
        if is_new || place.is_multiple_of(stride) {
            model.observe(matrix, example);
        }
    }
    model.seen = examples.len();
    model
}

impl ClassProcess {
    fn observe(&mut self, matrix: &Matrix, example: &Example) {
        let gain = self.regression.add_site(matrix, Site::new(example.row, 0.0), self.noise);
        let classes = self.solutions.len();
        for (class, solution) in self.solutions.iter_mut().enumerate() {
            solution.extend(&self.regression.factor, &gain, indicator(example, class, classes));
        }
    }
}

impl Model for ClassProcess {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        margins(self, self.solutions.len(), matrix, rows, out);
    }

    /// The means, cut off at 0 and scaled to add up to 1.
    fn class_probabilities(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let classes = self.solutions.len();
        for (rows, out) in
            rows.chunks(Regression::PART).zip(out.chunks_mut(Regression::PART * classes))
        {
            let mut means = vec![1.0 / classes as f32; rows.len() * classes];
            self.regression.visit_columns(matrix, rows, |site, column| {
                for (means, solution) in means.chunks_mut(rows.len()).zip(&self.solutions) {
                    dense::add_scaled(means, solution.alphas[site] as f32, column);
                }
            });
            for (place, of_row) in out.chunks_mut(classes).enumerate() {
                for (class, probability) in of_row.iter_mut().enumerate() {
                    let mean = means[class * rows.len() + place].max(0.0);
                    *probability = if self.has_example[class] { mean } else { 0.0 };
                }
                normalise(of_row);
            }
        }
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut probabilities = vec![0.0; self.solutions.len()];
        self.class_probabilities(matrix, &[row], &mut probabilities);
        let alphas = &self.solutions[likeliest(&probabilities)].alphas;
        self.regression.contributions(matrix, row, alphas, 1.0)
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let zeros = vec![0.0; self.regression.sites.len()];
        let even = 1.0 / self.solutions.len() as f32;
        let mut outputs = vec![(&zeros[..], 0.0); self.solutions.len()];
        for (class, output) in outputs.iter_mut().enumerate() {
            if self.has_example[class] {
                *output = (&self.solutions[class].alphas[..], even);
            }
        }
        Some(Detached::new(self.regression.formula(source, &outputs).normalised(), &[]))
    }
}
