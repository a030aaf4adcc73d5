//! What a blend needs of its members.

use anyhow::Result;
use rarefind_core::formula::{Curve, Formula, Source};
use rarefind_core::{Kind, Learner, Matrix, Model, Spec, Training, toml};

/// Far beyond the margin an SVM is no surer, and should not outvote the other members.
const SATURATION: Curve = Curve::Saturate(3.0);

/// A classifier that keeps up with the labels, with decision values on the scale of a margin.
pub(super) trait Member: Send + Sync {
    /// Catches up with the examples, which begin with those of the last call.
    fn update(&mut self, training: &Training) -> Result<()>;

    /// See [`Model::decide`].
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]);

    /// See [`Model::contributions`]. A column may be listed several times.
    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)>;

    /// Its decision value. See [`Model::detach`].
    fn formula(&self, source: Source) -> Option<Formula>;
}

/// Either of the registered SVMs as a member.
pub(super) struct Svm {
    learner: Box<dyn Learner>,
    /// It learns from only this many of the first examples.
    most_examples: usize,
    seen: usize,
    model: Option<Box<dyn Model>>,
}

impl Svm {
    pub(super) fn new(learner: toml::Table, most_examples: usize) -> Result<Self> {
        let learner = Spec::parse(Kind::Learner, &learner.into())?.learner()?;
        Ok(Self { learner, most_examples, seen: 0, model: None })
    }

    fn model(&self) -> &dyn Model {
        self.model.as_deref().expect("a member is updated before it is read")
    }
}

impl Member for Svm {
    fn update(&mut self, training: &Training) -> Result<()> {
        let examples = &training.examples[..training.examples.len().min(self.most_examples)];
        if self.seen < examples.len() {
            let previous = self.model.take();
            self.model = Some(self.learner.fit(&Training { examples, ..*training }, previous)?);
            self.seen = examples.len();
        }
        Ok(())
    }

    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.model().decide(matrix, rows, out);
        out.iter_mut().for_each(|value| *value = SATURATION.of(*value));
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        self.model().contributions(matrix, row)
    }

    fn formula(&self, source: Source) -> Option<Formula> {
        Some(self.model().detach(source)?.decision().then(&[SATURATION]))
    }
}
