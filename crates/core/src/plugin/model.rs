//! Learners and models across the boundary.

use super::library::Side;
use super::matrix::MatrixRef;
use super::object::{Interface, Object};
use super::wire::{Maybe, Sink, Slice, SliceMut};
use crate::formula::{Detached, Source};
use crate::{
    Belief, Example, Fitted, Learner, Linear, Matrix, Member, Model, Posterior, Seed, Target,
    Training, reuse,
};
use anyhow::{Context, Result};

#[repr(C)]
pub(super) struct Fit<'a> {
    matrix: MatrixRef<'a>,
    examples: Slice<'a, Example>,
    candidates: Slice<'a, u32>,
    seed: u64,
    target: Target,
    previous: Maybe<Object<dyn Model>>,
    fitted: &'a mut Maybe<Object<dyn Model>>,
}

#[warn(clippy::missing_trait_methods)]
impl Learner for Object<dyn Learner> {
    fn combine(&mut self, _members: Vec<Member>) -> Result<()> {
        anyhow::bail!("a learner from a plugin library takes no `members`")
    }

    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let mut fitted = Maybe::None;
        self.attempt(Fit {
            matrix: MatrixRef::send(training.matrix, self.side),
            examples: training.examples.into(),
            candidates: training.candidates.into(),
            seed: training.seed.0,
            target: training.target,
            previous: reuse(previous).map(|previous| *previous).into(),
            fitted: &mut fitted,
        })?;
        Ok(Box::new(fitted.get().context("the learner gave no model")?))
    }
}

impl Interface for dyn Learner {
    type Call<'a> = Fit<'a>;

    unsafe fn answer(this: *mut Self, fit: Fit, _caller: Side) -> Result<()> {
        let training = Training {
            matrix: fit.matrix.receive(),
            examples: fit.examples.get(),
            candidates: fit.candidates.get(),
            seed: Seed(fit.seed),
            target: fit.target,
        };
        let previous = fit.previous.get().and_then(Object::reclaim);
        // SAFETY: `this` is valid.
        *fit.fitted = Maybe::Some(Object::own(unsafe { &*this }.fit(&training, previous)?));
        Ok(())
    }
}

#[repr(C, u8)]
pub(super) enum ModelCall<'a> {
    Decide(MatrixRef<'a>, Slice<'a, u32>, SliceMut<'a, f32>),
    Probability(MatrixRef<'a>, Slice<'a, u32>, SliceMut<'a, f32>),
    ProbabilityAt(f32, &'a mut Maybe<f32>),
    ClassProbabilities(MatrixRef<'a>, Slice<'a, u32>, SliceMut<'a, f32>),
    /// The weights are borrowed from the model, not for ever.
    Linear(&'a mut Maybe<Slice<'static, f32>>, &'a mut f32),
    Contributions(MatrixRef<'a>, u32, Sink<'a, usize>, Sink<'a, f32>),
    HasPosterior(&'a mut bool),
    Bounds(MatrixRef<'a>, Slice<'a, u32>, f32, SliceMut<'a, f32>),
    Covariances(MatrixRef<'a>, Slice<'a, u32>, Sink<'a, f32>),
    /// The rows are borrowed from the model too.
    Promising(&'a mut Slice<'static, u32>),
}

#[warn(clippy::missing_trait_methods)]
impl Model for Object<dyn Model> {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.call(ModelCall::Decide(MatrixRef::send(matrix, self.side), rows.into(), out.into()));
    }

    fn probability(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let matrix = MatrixRef::send(matrix, self.side);
        self.call(ModelCall::Probability(matrix, rows.into(), out.into()));
    }

    fn probability_at(&self, decision: f32) -> Option<f32> {
        let mut probability = Maybe::None;
        self.call(ModelCall::ProbabilityAt(decision, &mut probability));
        probability.get()
    }

    fn class_probabilities(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let matrix = MatrixRef::send(matrix, self.side);
        self.call(ModelCall::ClassProbabilities(matrix, rows.into(), out.into()));
    }

    fn linear(&self) -> Option<Linear<'_>> {
        let (mut weights, mut bias) = (Maybe::None, 0.0);
        self.call(ModelCall::Linear(&mut weights, &mut bias));
        Some(Linear { weights: weights.get()?.get(), bias })
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let matrix = MatrixRef::send(matrix, self.side);
        let (mut columns, mut parts) = (Vec::new(), Vec::new());
        self.call(ModelCall::Contributions(
            matrix,
            row,
            (&mut columns).into(),
            (&mut parts).into(),
        ));
        columns.into_iter().zip(parts).collect()
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        let mut has_one = false;
        self.call(ModelCall::HasPosterior(&mut has_one));
        has_one.then_some(self)
    }

    /// A formula does not cross the boundary, so a loaded model stays with its pool.
    fn detach(&self, _source: Source) -> Option<Detached> {
        None
    }
}

#[warn(clippy::missing_trait_methods)]
impl Posterior for Object<dyn Model> {
    /// As a member of a mixture, a plugin's model counts by its mean alone.
    fn known(&self, rows: &[u32]) -> Vec<Option<Belief>> {
        vec![None; rows.len()]
    }

    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        let matrix = MatrixRef::send(matrix, self.side);
        self.call(ModelCall::Bounds(matrix, rows.into(), deviations, out.into()));
    }

    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let (matrix, mut all) = (MatrixRef::send(matrix, self.side), Vec::new());
        self.call(ModelCall::Covariances(matrix, rows.into(), (&mut all).into()));
        all
    }

    fn promising(&self) -> &[u32] {
        let mut rows = Slice::from(&[][..]);
        self.call(ModelCall::Promising(&mut rows));
        rows.get()
    }
}

impl Interface for dyn Model {
    type Call<'a> = ModelCall<'a>;

    unsafe fn answer(this: *mut Self, call: ModelCall, _caller: Side) -> Result<()> {
        // SAFETY: `this` is valid, and the caller ties what is lent to its borrow of the model.
        let model = unsafe { &*this };
        let posterior = || model.posterior().context("the model has no posterior");
        match call {
            ModelCall::Decide(matrix, rows, out) => {
                model.decide(matrix.receive(), rows.get(), out.get());
            }
            ModelCall::Probability(matrix, rows, out) => {
                model.probability(matrix.receive(), rows.get(), out.get());
            }
            ModelCall::ProbabilityAt(decision, out) => *out = model.probability_at(decision).into(),
            ModelCall::ClassProbabilities(matrix, rows, out) => {
                model.class_probabilities(matrix.receive(), rows.get(), out.get());
            }
            ModelCall::Linear(weights, bias) => {
                if let Some(linear) = model.linear() {
                    (*weights, *bias) = (Maybe::Some(linear.weights.into()), linear.bias);
                }
            }
            ModelCall::Contributions(matrix, row, columns, parts) => {
                let found: (Vec<_>, Vec<_>) =
                    model.contributions(matrix.receive(), row).into_iter().unzip();
                columns.put(&found.0);
                parts.put(&found.1);
            }
            ModelCall::HasPosterior(out) => *out = model.posterior().is_some(),
            ModelCall::Bounds(matrix, rows, deviations, out) => {
                posterior()?.bounds(matrix.receive(), rows.get(), deviations, out.get());
            }
            ModelCall::Covariances(matrix, rows, out) => {
                out.put(&posterior()?.covariances(matrix.receive(), rows.get()));
            }
            ModelCall::Promising(out) => *out = posterior()?.promising().into(),
        }
        Ok(())
    }
}

/// A [`Fitted`] that is lent to the other side.
#[repr(C)]
pub(super) struct SentFitted<'a> {
    model: Object<dyn Model>,
    learner: Object<dyn Learner>,
    matrix: MatrixRef<'a>,
}

impl<'a> SentFitted<'a> {
    /// `matrix` is that of `fitted`, as sent to the same side.
    pub(super) fn new(fitted: &'a Fitted, matrix: MatrixRef<'a>) -> Self {
        let (model, learner) = (&raw const fitted.model, &raw const fitted.learner);
        // SAFETY: both references are borrowed for `'a`, and the objects never leave `Self`.
        let (model, learner) =
            unsafe { (Object::lend(model.cast()), Object::lend(learner.cast())) };
        Self { model, learner, matrix }
    }

    pub(super) fn receive(&self) -> Fitted<'_> {
        Fitted { model: &self.model, matrix: self.matrix.receive(), learner: &self.learner }
    }
}
