//! What a fitted model computes, as plain data that needs neither its pool nor its learner.
//!
//! A formula is a flat list of steps on a stack, each entry of which has a value for every row. It
//! has no loop and no call, so one from a stranger's file can only compute, and
//! [`Formula::check`] finds any step that would go out of bounds.
//!
//! The types of this module are part of the model format. Their fields and the order of their
//! variants must stay, and so must what each one computes.

mod curve;
mod forest;
mod kernel;

pub use curve::Curve;
pub use forest::{Forest, Node};
pub use kernel::{KernelShape, KernelSum, Neighbours, exp_minus_one};

use crate::classes::normalise;
use crate::{Matrix, Target, View};
use anyhow::{Context, Result, ensure};
use rarefind_kernels::dense;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Sums of models of several classes nest only a few deep.
const DEEPEST_STACK: usize = 8 * Target::MOST_CLASSES;

/// One or more values of each row: a score, or a probability for each class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula(Vec<Step>);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Step {
    Constant(f32),
    /// Pushes what a function makes of the rows of the view with this place.
    Read(usize, Function),
    /// Maps the top entry.
    Map(Curve),
    /// Pops so many entries, and adds `weight` times each to as many below them.
    Add {
        count: usize,
        weight: f32,
    },
    /// Cuts so many entries off at 0, and scales them to add up to 1.
    Normalise(usize),
}

/// What can be computed from the rows of one view.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Function {
    /// w · x + b.
    Linear {
        /// w, with a value for every column.
        weights: Vec<f32>,
        /// b.
        bias: f32,
    },
    /// See [`Forest`].
    Forest(Forest),
    /// See [`KernelSum`].
    Kernel(KernelSum),
    /// See [`Neighbours`].
    Neighbours(Neighbours),
}

/// A [`Model`](crate::Model) without its pool.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detached {
    /// The probability of each of several classes. Otherwise it is the posterior mean if the model
    /// has one, and else the decision value.
    pub score: Formula,
    /// What turns that score into the decision value.
    pub to_decision: Vec<Curve>,
    /// For two classes, what turns the decision value into the probability of a positive.
    pub to_probability: Vec<Curve>,
}

/// The view of a pool that a model was fitted on.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    views: &'a [View],
    place: usize,
}

impl<'a> Source<'a> {
    pub(crate) fn new(views: &'a [View], place: usize) -> Self {
        Self { views, place }
    }

    /// Its rows.
    pub fn matrix(self) -> &'a Matrix {
        &self.views[self.place].matrix
    }

    /// The view of the same pool that a [member](crate::Member) reads.
    pub fn of(self, matrix: &Arc<Matrix>) -> Option<Self> {
        let place = self.views.iter().position(|view| Arc::ptr_eq(&view.matrix, matrix))?;
        Some(Self { place, ..self })
    }

    /// A function of this view's rows.
    pub fn read(self, function: Function) -> Formula {
        Formula(vec![Step::Read(self.place, function)])
    }

    /// w · x + b.
    pub fn linear(self, weights: Vec<f32>, bias: f32) -> Formula {
        self.read(Function::Linear { weights, bias })
    }
}

impl Detached {
    /// A model whose score is its decision value, or the probabilities of its classes.
    pub fn new(score: Formula, to_probability: &[Curve]) -> Self {
        Self { score, to_decision: Vec::new(), to_probability: to_probability.to_vec() }
    }

    /// Its decision value, or the probabilities of its classes.
    pub fn decision(self) -> Formula {
        self.score.then(&self.to_decision)
    }

    /// The probability of a positive.
    pub fn probability(self) -> Formula {
        self.score.then(&self.to_decision).then(&self.to_probability)
    }
}

impl Formula {
    /// The same value for every row.
    pub fn constant(value: f32) -> Self {
        Self(vec![Step::Constant(value)])
    }

    /// The values of one formula after those of another.
    pub fn side_by_side(formulas: impl IntoIterator<Item = Self>) -> Self {
        Self(formulas.into_iter().flat_map(|formula| formula.0).collect())
    }

    /// Its one value, through each curve in turn.
    pub fn then(mut self, curves: &[Curve]) -> Self {
        self.0.extend(curves.iter().copied().map(Step::Map));
        self
    }

    /// Adds `weight` times each value of a formula that has as many.
    pub fn plus(mut self, weight: f32, other: Self) -> Self {
        let count = other.outputs();
        self.0.extend(other.0);
        self.0.push(Step::Add { count, weight });
        self
    }

    /// Its values, cut off at 0 and scaled to add up to 1.
    pub fn normalised(mut self) -> Self {
        self.0.push(Step::Normalise(self.outputs()));
        self
    }

    fn outputs(&self) -> usize {
        self.0.iter().map(Step::effect).fold(0, |depth, (taken, given)| depth - taken + given)
    }

    /// How many rows of features it holds.
    pub fn kept_rows(&self) -> usize {
        let of_step = |step: &Step| match step {
            Step::Read(_, Function::Kernel(kernel)) => kernel.rows.rows(),
            Step::Read(_, Function::Neighbours(neighbours)) => neighbours.rows.rows(),
            _ => 0,
        };
        self.0.iter().map(of_step).sum()
    }

    /// Fails unless it gives so many values from views with so many `columns`.
    pub fn check(&self, columns: &[usize], outputs: usize) -> Result<()> {
        let mut depth = 0_usize;
        for step in &self.0 {
            if let Step::Read(view, function) = step {
                function.check(*columns.get(*view).context("a step reads no view")?)?;
            }
            let (taken, given) = step.effect();
            depth = depth.checked_sub(taken).context("a step lacks its inputs")? + given;
            ensure!(depth <= DEEPEST_STACK, "its steps nest too deeply");
        }
        ensure!(depth == outputs, "it gives {depth} values of a row, not {outputs}");
        Ok(())
    }

    /// Each of its values, for some rows of views that it was [checked](Formula::check) for.
    pub(crate) fn evaluate(&self, views: &[Arc<Matrix>], rows: &[u32]) -> Vec<Vec<f32>> {
        let mut stack: Vec<Vec<f32>> = Vec::new();
        for step in &self.0 {
            let start = stack.len() - step.effect().0;
            match step {
                Step::Constant(value) => stack.push(vec![*value; rows.len()]),
                Step::Read(view, function) => stack.extend(function.evaluate(&views[*view], rows)),
                Step::Map(curve) => stack[start].iter_mut().for_each(|it| *it = curve.of(*it)),
                Step::Add { count, weight } => {
                    let terms = stack.split_off(start + count);
                    for (sums, term) in stack[start..].iter_mut().zip(&terms) {
                        dense::add_scaled(sums, *weight, term);
                    }
                }
                Step::Normalise(_) => normalise_rows(&mut stack[start..], rows.len()),
            }
        }
        stack
    }
}

fn normalise_rows(classes: &mut [Vec<f32>], rows: usize) {
    let mut of_row = Vec::new();
    for row in 0..rows {
        of_row.extend(classes.iter().map(|class| class[row].max(0.0)));
        normalise(&mut of_row);
        for (class, probability) in classes.iter_mut().zip(of_row.drain(..)) {
            class[row] = probability;
        }
    }
}

impl Step {
    /// How many entries it takes off the stack, and how many it puts there.
    fn effect(&self) -> (usize, usize) {
        match self {
            Self::Constant(_) => (0, 1),
            Self::Read(_, Function::Forest(forest)) => (0, usize::from(forest.classes).max(1)),
            Self::Read(_, Function::Kernel(kernel)) => (0, kernel.coefficients.len()),
            Self::Read(..) => (0, 1),
            Self::Map(_) => (1, 1),
            Self::Add { count, .. } => (count.saturating_mul(2), *count),
            Self::Normalise(count) => (*count, *count),
        }
    }
}

impl Function {
    fn check(&self, columns: usize) -> Result<()> {
        let fits = match self {
            Self::Linear { weights, .. } => weights.len() == columns,
            Self::Forest(forest) => forest.is_sound(columns),
            Self::Kernel(kernel) => kernel.is_sound(columns),
            Self::Neighbours(neighbours) => neighbours.is_sound(columns),
        };
        ensure!(fits && columns > 0, "a step does not fit its features");
        Ok(())
    }

    fn evaluate(&self, matrix: &Matrix, rows: &[u32]) -> Vec<Vec<f32>> {
        match self {
            Self::Linear { weights, bias } => {
                let mut values = vec![0.0; rows.len()];
                matrix.dots(rows, weights, &mut values);
                values.iter_mut().for_each(|value| *value += bias);
                vec![values]
            }
            Self::Forest(forest) => forest.evaluate(matrix, rows),
            Self::Kernel(kernel) => kernel.evaluate(matrix, rows),
            Self::Neighbours(neighbours) => vec![neighbours.evaluate(matrix, rows)],
        }
    }
}
