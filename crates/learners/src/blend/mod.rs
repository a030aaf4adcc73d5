//! Unlike models, weighted by how well each predicted the labels before it saw them.

mod forest;
mod member;
mod stack;
#[cfg(test)]
mod tests;

use crate::averaged::{self, Recipe};
use crate::constant::Constant;
use crate::rbf_svm::typical_distance;
use crate::trees::GrowingForest;
use anyhow::{Result, ensure};
use forest::Forest;
use member::{Member, Svm};
use rarefind_core::formula::{Curve, Detached, Formula, Source};
use rarefind_core::toml::toml;
use rarefind_core::{
    Example, Kind, Learner, Matrix, Model, Range, Spec, Target, Training, component, logistic,
    reuse,
};
use rarefind_kernels::dense;
use stack::Stack;
use std::collections::BTreeMap;

/// The RBF SVM learns from this many of the first labels, which bounds the time of a query.
const KERNEL_LABELS: usize = 500;
/// How many rows of the pool tell its share of positives.
const SAMPLE: usize = 256;
/// At least so many positives, and then as many negatives, are known labels rather than queries.
const FEWEST_KNOWN: usize = 5;
/// What a `freedom` of 1 is for weights that add up to 1.
const SHARE_FREEDOM: f64 = 0.25;

component! {
    /// A forest, a linear SVM and an RBF SVM, each trusted as far as it has been right.
    ///
    /// Each member predicts a label before it learns from it. The log-odds are a logistic
    /// regression on those predictions for the last 1000 labels (stacking, Wolpert 1992), with a
    /// normal prior around the weights given here. With s the mean squared distance between two
    /// rows, the linear SVM has C = 6 / s, and the RBF SVM has C = 3 and γ = 1 / s.
    ///
    /// For several classes or a number, one `gaussian-process` with a Matérn and a linear kernel
    /// takes the place and the weight of both SVMs. The result is the weighted mean of it and the
    /// forest whose predictions had the least squared error (Breiman 1996).
    Learner "blend" for Binary | Classes | Value => struct Blend {
        /// The prior weight of 100 randomised trees. 0 leaves them out.
        forest: f64 = 1.4, in Range::between(0.0, 100.0);
        /// The prior weight of the linear SVM. 0 leaves it out.
        linear: f64 = 1.0, in Range::between(0.0, 100.0);
        /// The prior weight of the RBF SVM, which learns from the first 500 labels. 0 leaves it out.
        kernel: f64 = 1.0, in Range::between(0.0, 100.0);
        /// The standard deviation of each weight's prior. 0 keeps the weights as they are given.
        freedom: f64 = 1.0, in Range::between(0.0, 100.0);
        /// A row counts as positive when its log-odds exceed this share of the whole pool's. 0
        /// gives the best accuracy and 1 the best balanced accuracy; MCC and F1 peak between them.
        lean: f64 = 0.25, in Range::between(0.0, 1.0);
    }
}

impl Learner for Blend {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        ensure!(
            self.forest + self.linear + self.kernel > 0.0,
            "one of `forest`, `linear` and `kernel` must be above 0"
        );
        if training.target != Target::Binary {
            return self.average(training, previous);
        }
        let examples = training.examples;
        if let Some(constant) = Constant::unless_both_classes(examples) {
            return Ok(constant);
        }
        let opening = opening(examples);
        let previous = reuse::<Blended>(previous).filter(|model| model.opening == opening);
        let mut model = previous.map_or_else(|| self.start(training, opening), Ok)?;
        model.catch_up(training)?;
        model.stack.solve(self.freedom as f32);
        model.threshold = self.lean as f32 * model.pool_log_odds(training);
        Ok(model)
    }
}

impl Blend {
    fn average(
        &self,
        training: &Training,
        previous: Option<Box<dyn Model>>,
    ) -> Result<Box<dyn Model>> {
        let process = toml! { use = "gaussian-process" kernel = "matern" };
        let process = Spec::parse(Kind::Learner, &process.into())?.learner()?;
        let mut recipes = vec![
            Recipe { learner: &GrowingForest, matrix: None, prior: self.forest },
            Recipe { learner: &*process, matrix: None, prior: self.kernel + self.linear },
        ];
        recipes.retain(|recipe| recipe.prior > 0.0);
        averaged::fit(&recipes, SHARE_FREEDOM * self.freedom, training, previous)
    }

    fn start(&self, training: &Training, opening: usize) -> Result<Box<Blended>> {
        let spread = typical_distance(training).clamp(1e-8, 1e9);
        let (c, gamma) = (6.0 / spread, 1.0 / spread);
        let linear = toml! { use = "linear-svm" c = c };
        let kernel = toml! { use = "rbf-svm" c = 3.0 gamma = gamma balanced = false };
        let all: [(Box<dyn Member>, f64); 3] = [
            (Box::new(Forest::new(opening)), self.forest),
            (Box::new(Svm::new(linear, usize::MAX)?), self.linear),
            (Box::new(Svm::new(kernel, KERNEL_LABELS)?), self.kernel),
        ];
        let (members, priors): (Vec<_>, _) =
            all.into_iter().filter(|&(_, weight)| weight > 0.0).unzip();

        let stack = Stack::new(priors);
        Ok(Box::new(Blended { members, stack, opening, seen: 0, threshold: 0.0 }))
    }
}

/// How many of the labels, which hold both classes, are too early to judge the members by. It goes
/// by the labels alone, so that a restart changes nothing.
fn opening(examples: &[Example]) -> usize {
    let first = examples[0].positive;
    let run = examples.iter().take_while(|example| example.positive == first).count();
    let negatives = examples[run..].iter().take(run).take_while(|example| !example.positive);
    if run >= FEWEST_KNOWN && negatives.count() == run { 2 * run } else { run + 1 }
}

struct Blended {
    members: Vec<Box<dyn Member>>,
    stack: Stack,
    /// See [`opening`].
    opening: usize,
    /// How many examples the members have learnt from.
    seen: usize,
    /// The log-odds at which the decision value is 0.
    threshold: f32,
}

impl Blended {
    /// Takes the labels one at a time, even when they arrive together. A later query was chosen to
    /// be hard for a later model, so an earlier one would seem worse than it was.
    fn catch_up(&mut self, training: &Training) -> Result<()> {
        let all = training.examples;
        let first_judged = all.len().saturating_sub(stack::JUDGED).max(self.opening);
        while self.seen < all.len() {
            if self.seen >= first_judged {
                let Example { row, positive, .. } = all[self.seen];
                let predictions = self.members.iter().map(|member| {
                    let mut value = [0.0];
                    member.decide(training.matrix, &[row], &mut value);
                    value[0]
                });
                self.stack.record(predictions, positive);
            }
            self.seen = first_judged.max(self.seen + 1);
            let training = Training { examples: &all[..self.seen], ..*training };
            for member in &mut self.members {
                member.update(&training)?;
            }
        }
        Ok(())
    }

    fn log_odds(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        out.fill(self.stack.intercept());
        let mut values = vec![0.0; rows.len()];
        for (member, weight) in self.members.iter().zip(self.stack.weights()) {
            member.decide(matrix, rows, &mut values);
            dense::add_scaled(out, weight, &values);
        }
    }

    /// The log-odds that a random row is positive. The labels cannot tell, as they were chosen.
    fn pool_log_odds(&self, training: &Training) -> f32 {
        let rows = training.sample(SAMPLE);
        let mut log_odds = vec![0.0; rows.len()];
        self.log_odds(training.matrix, &rows, &mut log_odds);
        let positives: f32 = log_odds.into_iter().map(logistic).sum();
        libm::logf((positives + 0.5) / (rows.len() as f32 - positives + 0.5))
    }
}

impl Model for Blended {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.log_odds(matrix, rows, out);
        out.iter_mut().for_each(|odds| *odds -= self.threshold);
    }

    fn probability_at(&self, decision: f32) -> Option<f32> {
        Some(logistic(decision + self.threshold))
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut totals = BTreeMap::new();
        for (member, weight) in self.members.iter().zip(self.stack.weights()) {
            for (column, part) in member.contributions(matrix, row) {
                *totals.entry(column).or_insert(0.0) += weight * part;
            }
        }
        totals.into_iter().collect()
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let mut log_odds = Formula::constant(self.stack.intercept());
        for (member, weight) in self.members.iter().zip(self.stack.weights()) {
            log_odds = log_odds.plus(weight, member.formula(source)?);
        }
        let decision = log_odds.then(&[Curve::Plus(-self.threshold)]);
        Some(Detached::new(decision, &[Curve::Plus(self.threshold), Curve::Logistic]))
    }
}
