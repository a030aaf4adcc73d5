//! A model for each view of the records, weighted by how well it predicted the labels.

mod opinion;
mod shortlist;
mod weights;

use crate::averaged::{self, Recipe};
use anyhow::{Result, ensure};
use opinion::Opinion;
use rarefind_core::formula::{Curve, Detached, Formula, Source};
use rarefind_core::{
    Example, Kind, Learner, Matrix, Member, Model, Posterior, Spec, Target, Training, component,
    logistic, reuse,
};
use rarefind_kernels::dense;
use shortlist::Shortlist;
use weights::{Grid, Prior};

/// The combinations of weights grow fivefold with each member.
const MOST_MEMBERS: usize = 6;
/// Every one of so many first labels of a class judges the members, then every second of as many
/// more, and so on. Each costs a fit, which a restart has to repeat.
const JUDGED_IN_FULL: usize = 64;
/// A classifier starts from about this many known labels, often sorted by class. They tell the
/// members apart better than any query will, but only if the classes take turns.
const OPENING: usize = 10;
/// Of the log-odds of an average row, in a search.
const RARE: Prior = Prior { mean: -3.25, deviation: 1.2 };
/// Of the log-odds on a classifier's boundary, which a member may lean towards the rarer class.
const EVEN: Prior = Prior { mean: 0.0, deviation: 1.5 };
/// For other targets than two classes, the deviation of the prior of a member's share.
const SHARE_FREEDOM: f64 = 1.0;

component! {
    /// Its `members`, each on its own view of the records, weighted by what the labels show.
    ///
    /// Each member predicts a label before it learns from it. The log-odds are b + Σ wᵥ eᵥ(x),
    /// where eᵥ is a member's score, standardised over the pool, and b and w are posterior means
    /// given those predictions. Any weight may well be exactly 0, so a useless view soon has no
    /// say. With no members this is `linear-svm`.
    ///
    /// For several classes or a number, it is the weighted mean of its members whose predictions
    /// had the least squared error.
    Learner "mixture" for Binary | Classes | Value => struct Mixture {
        /// Takes positives to be rare, and passes on the members' doubts for a scorer to explore.
        /// Without it, the members place the boundary between the classes.
        search: bool = true;
    }
    state {
        members: Vec<Member>;
    }
}

impl Learner for Mixture {
    fn combine(&mut self, members: Vec<Member>) -> Result<()> {
        ensure!(members.len() <= MOST_MEMBERS, "it takes at most {MOST_MEMBERS} `members`");
        self.members = members;
        Ok(())
    }

    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        if self.members.is_empty() {
            return Spec::named(Kind::Learner, "linear-svm")?
                .learner_of(training.target)?
                .fit(training, previous);
        }
        if training.target != Target::Binary {
            let recipes = self.members.iter().map(|member| Recipe {
                learner: &*member.learner,
                matrix: Some(member.view.matrix.clone()),
                prior: 1.0,
            });
            return averaged::fit(&recipes.collect::<Vec<_>>(), SHARE_FREEDOM, training, previous);
        }
        let mut previous: Option<Box<Mixed>> = reuse(previous);
        let mut examples = training.examples.to_vec();
        if !self.search {
            previous.take_if(|model| model.counts.iter().sum::<usize>() < OPENING);
            alternate_classes(&mut examples[..OPENING.min(training.examples.len())]);
        }
        let training = &Training { examples: &examples, ..*training };
        let mut model = previous.unwrap_or_else(|| Box::new(self.start(training)));
        let seen: usize = model.counts.iter().sum();
        for (place, &example) in training.examples.iter().enumerate().skip(seen) {
            if let Some(offset) = model.judging_offset(example) {
                let earlier = Training { examples: &training.examples[..place], ..*training };
                self.update(&mut model, &earlier)?;
                model.judge(example, offset);
            }
            model.counts[usize::from(example.positive)] += 1;
        }
        self.update(&mut model, training)?;
        (model.intercept, model.weights) = model.grid.means();
        if self.search {
            let mut shortlist = std::mem::take(&mut model.shortlist);
            shortlist.renew(&model, training);
            model.shortlist = shortlist;
        }
        Ok(model)
    }
}

impl Mixture {
    fn start(&self, training: &Training) -> Mixed {
        let opinion = |member: &Member| Opinion::new(member.view.matrix.clone(), training);
        Mixed {
            opinions: self.members.iter().map(opinion).collect(),
            grid: Grid::new(self.members.len(), if self.search { RARE } else { EVEN }),
            intercept: 0.0,
            weights: Vec::new(),
            counts: [0; 2],
            search: self.search,
            shortlist: Shortlist::default(),
        }
    }

    fn update(&self, model: &mut Mixed, training: &Training) -> Result<()> {
        for (opinion, member) in model.opinions.iter_mut().zip(&self.members) {
            opinion.update(member, training)?;
        }
        Ok(())
    }
}

fn alternate_classes(examples: &mut [Example]) {
    let mut counts = [0; 2];
    let mut turns = Vec::new();
    for &example in &*examples {
        counts[usize::from(example.positive)] += 1;
        turns.push((counts[usize::from(example.positive)], example));
    }
    turns.sort_by_key(|&(turn, _)| turn);
    for (place, (_, example)) in examples.iter_mut().zip(turns) {
        *place = example;
    }
}

struct Mixed {
    opinions: Vec<Opinion>,
    grid: Grid,
    /// The means of `grid`.
    intercept: f32,
    weights: Vec<f32>,
    /// How many negatives and positives it has seen.
    counts: [usize; 2],
    search: bool,
    shortlist: Shortlist,
}

impl Mixed {
    /// If the next label judges the members, what the thinning of its class and of the other adds to
    /// its log-odds (Prentice and Pyke 1979).
    fn judging_offset(&self, next: Example) -> Option<f32> {
        let strides = self.counts.map(|count| 1 + count / JUDGED_IN_FULL);
        let class = usize::from(next.positive);
        let judges = !self.counts.contains(&0) && self.counts[class].is_multiple_of(strides[class]);
        judges.then(|| libm::logf(strides[0] as f32 / strides[1] as f32))
    }

    fn judge(&mut self, Example { row, positive, .. }: Example, offset: f32) {
        let mut opinions = vec![0.0; self.opinions.len()];
        for (opinion, value) in self.opinions.iter().zip(&mut opinions) {
            if opinion.has_positive {
                opinion.of(&[row], std::slice::from_mut(value));
            }
        }
        let boundaries = self.boundaries();
        self.grid.record(positive, |weights| {
            let boundary = if self.search { 0.0 } else { boundary(weights, &boundaries) };
            offset + dense::dot(weights, &opinions) - boundary
        });
    }

    /// Where each member puts the boundary between the classes.
    fn boundaries(&self) -> Vec<f32> {
        self.opinions.iter().map(|it| if it.has_positive { it.boundary() } else { 0.0 }).collect()
    }

    /// Each member that has a say, with its weight. One that has seen no positive, as a view of
    /// numbers after a description, gives way to any that has.
    fn speakers(&self) -> impl Iterator<Item = (&Opinion, f32)> {
        let any_has_positive = self.opinions.iter().any(|opinion| opinion.has_positive);
        let weighted = self.opinions.iter().zip(self.weights.iter().copied());
        weighted.filter(move |&(opinion, weight)| {
            weight > 0.0 && opinion.has_positive == any_has_positive
        })
    }

    /// What the decision value adds to Σ wᵥ eᵥ.
    fn bias(&self) -> f32 {
        if self.search { self.intercept } else { -boundary(&self.weights, &self.boundaries()) }
    }

    /// Σ wᵥ eᵥ of each row, for some reading of the opinions.
    fn sum(&self, out: &mut [f32], read: impl Fn(&Opinion, &mut [f32])) {
        out.fill(0.0);
        let mut values = vec![0.0; out.len()];
        for (opinion, weight) in self.speakers() {
            read(opinion, &mut values);
            dense::add_scaled(out, weight, &values);
        }
    }
}

/// The value of Σ wᵥ eᵥ that divides the classes.
///
/// With normal scores, a view's log-likelihood ratio is w e − w² / 2. Its own boundary therefore
/// holds that half square, which adds up over the views, and the rarity of the class, which counts
/// once. The members' ideas of that are averaged by their shares of the sum's variance.
fn boundary(weights: &[f32], boundaries: &[f32]) -> f32 {
    let variance = dense::dot(weights, weights);
    let mut rarity = 0.0;
    for (weight, own) in weights.iter().zip(boundaries) {
        let square = weight * weight;
        rarity += square / variance * (weight * own - square / 2.0);
    }
    rarity + variance / 2.0
}

impl Model for Mixed {
    fn decide(&self, _matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.sum(out, |opinion, values| opinion.of(rows, values));
        let bias = self.bias();
        out.iter_mut().for_each(|sum| *sum += bias);
    }

    fn probability_at(&self, decision: f32) -> Option<f32> {
        Some(logistic(if self.search { decision } else { decision + self.intercept }))
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        self.search.then_some(self)
    }

    fn contributions(&self, _matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut parts = Vec::new();
        let mut first_column = 0;
        for (opinion, weight) in self.opinions.iter().zip(&self.weights) {
            if opinion.has_positive {
                let own = opinion.contributions(row).into_iter();
                parts.extend(own.map(|(column, part)| (first_column + column, weight * part)));
            }
            first_column += opinion.matrix.columns();
        }
        parts
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let mut sum = Formula::constant(0.0);
        for (opinion, weight) in self.speakers() {
            sum = sum.plus(weight, opinion.formula(source)?);
        }
        let to_probability =
            [Curve::Plus(if self.search { 0.0 } else { self.intercept }), Curve::Logistic];
        Some(Detached::new(sum.then(&[Curve::Plus(self.bias())]), &to_probability))
    }
}

/// The members' doubts carry over, on the scale of the log-odds, so that a search explores a view as
/// far as that view counts.
impl Posterior for Mixed {
    fn bounds(&self, _matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        self.sum(out, |opinion, values| opinion.bounds(rows, deviations, values));
    }

    fn covariances(&self, _matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut all = vec![0.0; rows.len() * rows.len()];
        for (opinion, weight) in self.speakers() {
            if let Some(own) = opinion.covariances(rows) {
                dense::add_scaled(&mut all, weight * weight, &own);
            }
        }
        all
    }

    fn promising(&self) -> &[u32] {
        &self.shortlist.rows
    }
}
