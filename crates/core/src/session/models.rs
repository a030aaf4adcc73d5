//! The models of a session, each refitted only when it is needed and behind the labels.

use super::Settings;
use super::ledger::Ledger;
use crate::{Fitted, Learner, Matrix, Model, Pool, Seed, Strategy, Target, Training};
use anyhow::{Context, Result};
use std::sync::Arc;

struct Slot {
    learner_name: &'static str,
    learner: Box<dyn Learner>,
    matrix: Arc<Matrix>,
    seed: Seed,
    target: Target,
    model: Option<Box<dyn Model>>,
    /// How many examples `model` has seen.
    seen: usize,
}

pub(super) struct Models(Vec<Slot>);

impl Models {
    pub(super) fn new(strategy: &Strategy, pool: &Pool, settings: &Settings) -> Result<Self> {
        let slots = strategy.models.iter().map(|spec| {
            Ok(Slot {
                learner_name: spec.learner.name(),
                learner: spec.build(pool, settings.target)?,
                matrix: pool.views()[spec.view].matrix.clone(),
                seed: spec.seed(Seed(settings.seed)),
                target: settings.target,
                model: None,
                seen: 0,
            })
        });
        slots.collect::<Result<_>>().map(Self)
    }

    /// See [`Session::grow`](super::Session::grow).
    pub(super) fn move_to(&mut self, strategy: &Strategy, pool: &Pool) {
        for (slot, spec) in self.0.iter_mut().zip(&strategy.models) {
            slot.matrix = pool.views()[spec.view].matrix.clone();
        }
    }

    /// Brings these models up to date, and says whether any was behind.
    pub(super) fn fit(&mut self, places: &[usize], ledger: &Ledger) -> Result<bool> {
        let (examples, candidates) = (ledger.examples(), ledger.candidates());
        let mut refitted = false;
        for &place in places {
            let slot = &mut self.0[place];
            if slot.model.is_none() || slot.seen < examples.len() {
                let training = Training {
                    matrix: &slot.matrix,
                    examples,
                    candidates,
                    seed: slot.seed,
                    target: slot.target,
                };
                let model = slot.learner.fit(&training, slot.model.take());
                slot.model =
                    Some(model.with_context(|| format!("the learner `{}`", slot.learner_name))?);
                slot.seen = examples.len();
                refitted = true;
            }
        }
        Ok(refitted)
    }

    /// A model that [`Models::fit`] has been asked for.
    pub(super) fn fitted(&self, place: usize) -> Fitted<'_> {
        let Slot { learner, matrix, model, .. } = &self.0[place];
        let model = model.as_deref().expect("a model is fitted before it is read");
        Fitted { model, matrix, learner: &**learner }
    }

    pub(super) fn matrix(&self, place: usize) -> &Matrix {
        &self.0[place].matrix
    }
}
