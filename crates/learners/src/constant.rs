//! The model of labels that hold nothing to tell apart.

use rarefind_core::formula::{Curve, Detached, Formula, Source};
use rarefind_core::{Example, Matrix, Model};

/// The number of negatives, then of positives.
pub(crate) fn class_counts(examples: &[Example]) -> [usize; 2] {
    let positives = examples.iter().filter(|example| example.positive).count();
    [examples.len() - positives, positives]
}

/// Gives every row the share of positives among the labels, by Laplace's rule of succession.
pub(crate) struct Constant {
    probability: f32,
}

impl Constant {
    pub(crate) fn new(examples: &[Example]) -> Self {
        Self { probability: (class_counts(examples)[1] + 1) as f32 / (examples.len() + 2) as f32 }
    }

    /// The model to use, unless the examples hold both classes.
    pub(crate) fn unless_both_classes(examples: &[Example]) -> Option<Box<dyn Model>> {
        class_counts(examples).contains(&0).then(|| Box::new(Self::new(examples)) as _)
    }
}

impl Model for Constant {
    fn decide(&self, _matrix: &Matrix, _rows: &[u32], out: &mut [f32]) {
        out.fill(2.0 * self.probability - 1.0);
    }

    fn probability(&self, _matrix: &Matrix, _rows: &[u32], out: &mut [f32]) {
        out.fill(self.probability);
    }

    fn detach(&self, _source: Source) -> Option<Detached> {
        Some(Detached::new(Formula::constant(2.0 * self.probability - 1.0), &Curve::ONTO_UNIT))
    }
}
