//! Learners, and the models that they fit.

use crate::formula::{Detached, Source};
use crate::{Example, Matrix, Seed, Target, View};
use anyhow::{Result, bail};
use std::any::Any;

/// What a learner fits a model to.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// Every row of the pool.
    pub matrix: &'a Matrix,
    /// The labelled rows, oldest first. There may be none, or only one class.
    pub examples: &'a [Example],
    /// The rows that the session chooses from, labelled or not, ascending. Test rows are not here.
    pub candidates: &'a [u32],
    /// The same throughout a session.
    pub seed: Seed,
    /// What the labels are: one of the targets that the learner declares.
    pub target: Target,
}

impl Training<'_> {
    /// At most `count` of the candidates, evenly spaced, to stand for the pool.
    pub fn sample(&self, count: usize) -> Vec<u32> {
        let (all, count) = (self.candidates, count.min(self.candidates.len()));
        (0..count).map(|at| all[at * all.len() / count]).collect()
    }
}

/// Settings that turn labelled rows into a [`Model`].
pub trait Learner: Send + Sync {
    /// Fits a model.
    ///
    /// `previous`, if any, came from this learner on the same matrix and a prefix of the examples.
    /// It is there to be taken apart for a warm start: see [`reuse`].
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>>;

    /// Takes the `members` that a strategy names for it, before the first fit.
    ///
    /// [`Model::contributions`] then numbers the columns of their views side by side.
    fn combine(&mut self, _members: Vec<Member>) -> Result<()> {
        bail!("it takes no `members`")
    }
}

/// A learner with its own view of the pool, for another learner to [combine](Learner::combine).
pub struct Member {
    /// The learner.
    pub learner: Box<dyn Learner>,
    /// The rows that it learns from.
    pub view: View,
}

/// The previous model as the type that its learner made.
pub fn reuse<M: Model>(previous: Option<Box<dyn Model>>) -> Option<Box<M>> {
    (previous? as Box<dyn Any>).downcast().ok()
}

/// A fitted classifier or regression. It never changes.
///
/// `matrix` is always the one that it was fitted on. A row's result must not depend on which other
/// rows are in the same call.
pub trait Model: Any + Send + Sync {
    /// The decision value f(x) of each row: above 0 for a positive, and further from 0 when surer.
    ///
    /// For a number it is the prediction. For several classes it is the lead of the likeliest, as
    /// [`margins`](crate::classes::margins) gives it.
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]);

    /// The probability that each row is positive.
    ///
    /// By default [`Model::probability_at`] its decision value, or else the logistic function of
    /// 2 f(x), which gives 0.88 on an SVM's margin.
    fn probability(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.decide(matrix, rows, out);
        for value in out {
            *value = self.probability_at(*value).unwrap_or_else(|| logistic(2.0 * *value));
        }
    }

    /// The probability of any row with this decision value, if that alone tells it. A row that is
    /// wanted for both is then scored once.
    fn probability_at(&self, _decision: f32) -> Option<f32> {
        None
    }

    /// The probability of each class, row after row. A model of several classes must give it. By
    /// default there are two, the negative first.
    fn class_probabilities(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let mut positives = vec![0.0; rows.len()];
        self.probability(matrix, rows, &mut positives);
        for (pair, positive) in out.chunks_mut(2).zip(positives) {
            pair.copy_from_slice(&[1.0 - positive, positive]);
        }
    }

    /// The weights, if f(x) is w · x + b up to rounding. They let the loop skip most rows.
    fn linear(&self) -> Option<Linear<'_>> {
        None
    }

    /// How unsure it is of each row, if it can tell.
    fn posterior(&self) -> Option<&dyn Posterior> {
        None
    }

    /// How much each column adds to the decision value of a row, for those that the model can tell.
    /// With several classes, it is how much each speaks for the row's likeliest.
    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut parts = Vec::new();
        if let Some(Linear { weights, .. }) = self.linear() {
            matrix.row(row).for_each(|column, value| parts.push((column, weights[column] * value)));
        }
        parts
    }

    /// The same function of a row as plain data, which can score new records and be saved.
    fn detach(&self, _source: Source) -> Option<Detached> {
        None
    }
}

/// A normal belief about each row's [`Example::value`].
pub trait Posterior {
    /// The mean of each row plus so many standard deviations.
    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]);

    /// The covariance of each pair of `rows`, as a square matrix.
    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32>;

    /// The rows whose bounds are highest, as far as the model knows, and cheap to compute.
    fn promising(&self) -> &[u32];

    /// The belief about each row for which it is cheap to tell.
    fn known(&self, rows: &[u32]) -> Vec<Option<Belief>> {
        vec![None; rows.len()]
    }
}

/// What a [`Posterior`] holds of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Belief {
    /// The mean.
    pub mean: f32,
    /// The standard deviation.
    pub deviation: f32,
}

/// f(x) = w · x + b.
#[derive(Clone, Copy, Debug)]
pub struct Linear<'a> {
    /// w, with a value for every column.
    pub weights: &'a [f32],
    /// b.
    pub bias: f32,
}

/// A model with the rows that it reads and the learner that made it.
#[derive(Clone, Copy)]
pub struct Fitted<'a> {
    /// The model, fitted on every label so far.
    pub model: &'a dyn Model,
    /// Its view of the pool.
    pub matrix: &'a Matrix,
    /// Its learner, from which a scorer can fit a committee.
    pub learner: &'a dyn Learner,
}

impl Fitted<'_> {
    /// See [`Model::decide`].
    pub fn decide(&self, rows: &[u32], out: &mut [f32]) {
        self.model.decide(self.matrix, rows, out);
    }

    /// See [`Model::probability`].
    pub fn probability(&self, rows: &[u32], out: &mut [f32]) {
        self.model.probability(self.matrix, rows, out);
    }

    /// See [`Model::class_probabilities`].
    pub fn class_probabilities(&self, rows: &[u32], out: &mut [f32]) {
        self.model.class_probabilities(self.matrix, rows, out);
    }
}

/// 1 / (1 + e⁻ˣ), with the same bits on every machine.
pub fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-x))
}
