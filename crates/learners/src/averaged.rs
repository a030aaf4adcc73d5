//! A weighted mean of models of several classes or of a number.
//!
//! Each member predicts a label before it learns from it. The weights are those, from 0 to 1 and
//! adding up to 1, under which the mean of those predictions has the least squared error, with a
//! normal prior (stacking, Breiman 1996). Of classes, that error is the Brier score.
//!
//! The predictions come from a second fit of each member, which is renewed whenever the labels have
//! doubled. So the weights depend on the labels alone, and a restart costs three fits.

use anyhow::Result;
use rarefind_core::classes::{likeliest, margins};
use rarefind_core::formula::{Detached, Formula, Source};
use rarefind_core::{Example, Learner, Matrix, Model, Posterior, Target, Training, reuse};
use rarefind_kernels::{dense, precise};
use std::sync::Arc;

/// Predictions from fewer labels than this say nothing about a member.
const FEWEST_LABELS: usize = 8;
/// How many rows stand for the pool in the fits that are judged.
const SAMPLE: usize = 1024;
/// Rounds of trading weight between pairs of members.
const ROUNDS: usize = 8;

/// One member before it is fitted.
pub(crate) struct Recipe<'a> {
    pub(crate) learner: &'a dyn Learner,
    /// Its own view of the pool, if it has one.
    pub(crate) matrix: Option<Arc<Matrix>>,
    /// Its prior weight, above 0, in any unit.
    pub(crate) prior: f64,
}

struct Member {
    model: Box<dyn Model>,
    matrix: Option<Arc<Matrix>>,
    weight: f64,
}

impl Member {
    fn matrix<'a>(&'a self, shared: &'a Matrix) -> &'a Matrix {
        self.matrix.as_deref().unwrap_or(shared)
    }

    /// The probabilities of the classes, or the number, row after row.
    fn predict(&self, target: Target, shared: &Matrix, rows: &[u32], out: &mut [f32]) {
        match target {
            Target::Value { .. } => self.model.decide(self.matrix(shared), rows, out),
            _ => self.model.class_probabilities(self.matrix(shared), rows, out),
        }
    }
}

struct Averaged {
    members: Vec<Member>,
    target: Target,
    /// The members as they were at `judged_fit` labels.
    judged_members: Vec<Member>,
    judged_fit: usize,
    /// The errors of the fit before that, and of that one. Earlier fits are too unlike today's.
    errors: [Errors; 2],
}

/// How the members did on some labels.
#[derive(Clone)]
struct Errors {
    /// For each pair of members, the sum of the products of their errors.
    products: Vec<Vec<f64>>,
    labels: usize,
}

/// Fits the members and their weights. `freedom` is the deviation of each weight's prior.
pub(crate) fn fit(
    recipes: &[Recipe],
    freedom: f64,
    training: &Training,
    previous: Option<Box<dyn Model>>,
) -> Result<Box<dyn Model>> {
    let all = training.examples;
    let no_errors = Errors { products: vec![vec![0.0; recipes.len()]; recipes.len()], labels: 0 };
    let mut model: Box<Averaged> = reuse(previous).unwrap_or_else(|| {
        Box::new(Averaged {
            members: Vec::new(),
            target: training.target,
            judged_members: Vec::new(),
            judged_fit: 0,
            errors: [no_errors.clone(), no_errors.clone()],
        })
    });
    let latest = all.len().next_power_of_two() / 2;
    for count in [latest / 2, latest] {
        if count > model.judged_fit && count >= FEWEST_LABELS {
            let candidates = &training.sample(SAMPLE);
            let earlier = Training { examples: &all[..count], candidates, ..*training };
            refit(&mut model.judged_members, recipes, &earlier)?;
            model.judged_fit = count;
            model.errors = [model.errors[1].clone(), no_errors.clone()];
        }
        if count == model.judged_fit && count > 0 {
            let unjudged = count + model.errors[1].labels..all.len().min(2 * count);
            model.judge(training.matrix, &all[unjudged]);
        }
    }
    refit(&mut model.members, recipes, training)?;
    model.weigh(recipes, freedom);
    Ok(model)
}

fn refit(members: &mut Vec<Member>, recipes: &[Recipe], training: &Training) -> Result<()> {
    let mut previous = std::mem::take(members).into_iter();
    for Recipe { learner, matrix, .. } in recipes {
        let own = Training { matrix: matrix.as_deref().unwrap_or(training.matrix), ..*training };
        let model = learner.fit(&own, previous.next().map(|member| member.model))?;
        members.push(Member { model, matrix: matrix.clone(), weight: 0.0 });
    }
    Ok(())
}

impl Averaged {
    /// Notes the errors on examples that the judged members have not learnt from.
    fn judge(&mut self, matrix: &Matrix, examples: &[Example]) {
        let rows: Vec<u32> = examples.iter().map(|example| example.row).collect();
        let width = self.target.class_count().max(1);
        let errors = |member: &Member| {
            let mut errors = vec![0.0; rows.len() * width];
            member.predict(self.target, matrix, &rows, &mut errors);
            for (errors, example) in errors.chunks_mut(width).zip(examples) {
                errors[usize::from(example.class)] -= if width > 1 { 1.0 } else { example.value };
            }
            errors
        };
        let errors: Vec<Vec<f32>> = self.judged_members.iter().map(errors).collect();
        let Errors { products, labels } = &mut self.errors[1];
        for (products, own) in products.iter_mut().zip(&errors) {
            for (product, other) in products.iter_mut().zip(&errors) {
                // One at a time, so that the sum is the same however the labels came.
                own.iter().zip(other).for_each(|(&a, &b)| *product += f64::from(a) * f64::from(b));
            }
        }
        *labels += examples.len();
    }

    fn weigh(&mut self, recipes: &[Recipe], freedom: f64) {
        let total: f64 = recipes.iter().map(|recipe| recipe.prior).sum();
        let priors: Vec<f64> = recipes.iter().map(|recipe| recipe.prior / total).collect();
        let mut weights = priors.clone();
        let [earlier, latest] = &self.errors;
        let mut products = latest.products.clone();
        for (sums, earlier) in products.iter_mut().zip(&earlier.products) {
            precise::add_scaled(sums, 1.0, earlier);
        }
        let labels = (earlier.labels + latest.labels) as f64;
        let least_error = (0..priors.len()).map(|at| products[at][at]).fold(f64::MAX, f64::min);
        let stiffness = least_error / labels / (freedom * freedom);
        for _ in 0..if stiffness.is_normal() { ROUNDS } else { 0 } {
            for (a, b) in (0..priors.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let slope = |at: usize| {
                    precise::dot(&products[at], &weights) + stiffness * (weights[at] - priors[at])
                };
                let curvature =
                    products[a][a] + products[b][b] - 2.0 * products[a][b] + 2.0 * stiffness;
                let moved = ((slope(b) - slope(a)) / curvature).clamp(-weights[a], weights[b]);
                weights[a] += moved;
                weights[b] -= moved;
            }
        }
        for (member, weight) in self.members.iter_mut().zip(weights) {
            member.weight = weight;
        }
    }

    fn speakers(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.weight > 0.0)
    }

    /// The weighted mean of what each member writes.
    fn mean(&self, out: &mut [f32], read: impl Fn(&Member, &mut [f32])) {
        out.fill(0.0);
        let mut own = vec![0.0; out.len()];
        for member in self.speakers() {
            read(member, &mut own);
            dense::add_scaled(out, member.weight as f32, &own);
        }
    }

    /// The heaviest member that knows how unsure it is. Its doubt stands for that of the mean.
    fn doubter(&self) -> Option<(&Member, &dyn Posterior)> {
        let doubters = self.members.iter().filter_map(|it| Some((it, it.model.posterior()?)));
        doubters.max_by(|a, b| a.0.weight.total_cmp(&b.0.weight))
    }
}

impl Model for Averaged {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        match self.target {
            Target::Value { .. } => {
                self.mean(out, |member, own| member.predict(self.target, matrix, rows, own))
            }
            target => margins(self, target.class_count(), matrix, rows, out),
        }
    }

    fn class_probabilities(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.mean(out, |member, own| member.predict(self.target, matrix, rows, own));
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        self.doubter().map(|_| self as _)
    }

    /// Columns of the members' own views are numbered side by side. Of several classes, only the
    /// members that agree with the mean give reasons.
    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut prediction = vec![0.0; self.target.class_count().max(1)];
        self.class_probabilities(matrix, &[row], &mut prediction);
        let class = likeliest(&prediction);
        let mut parts = Vec::new();
        let mut first_column = 0;
        for member in &self.members {
            member.predict(self.target, matrix, &[row], &mut prediction);
            if likeliest(&prediction) == class {
                let own = member.model.contributions(member.matrix(matrix), row).into_iter();
                parts.extend(
                    own.map(|(column, part)| (first_column + column, member.weight as f32 * part)),
                );
            }
            first_column += member.matrix.as_ref().map_or(0, |own| own.columns());
        }
        parts
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let zeros = (0..self.target.class_count().max(1)).map(|_| Formula::constant(0.0));
        let mut mean = Formula::side_by_side(zeros);
        for member in self.speakers() {
            let own = member.matrix.as_ref().map_or(Some(source), |matrix| source.of(matrix))?;
            mean = mean.plus(member.weight as f32, member.model.detach(own)?.decision());
        }
        Some(Detached::new(mean, &[]))
    }
}

impl Posterior for Averaged {
    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        self.decide(matrix, rows, out);
        if let Some((member, posterior)) = self.doubter().filter(|_| deviations != 0.0) {
            let mut own = vec![0.0; rows.len()];
            for (deviations, sign) in [(0.0, -1.0), (deviations, 1.0)] {
                posterior.bounds(member.matrix(matrix), rows, deviations, &mut own);
                dense::add_scaled(out, sign, &own);
            }
        }
    }

    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let of = |(member, posterior): (&Member, &dyn Posterior)| {
            posterior.covariances(member.matrix(matrix), rows)
        };
        self.doubter().map_or(Vec::new(), of)
    }

    fn promising(&self) -> &[u32] {
        self.doubter().map_or(&[], |(_, posterior)| posterior.promising())
    }
}
