//! Models of several classes, and a way to make one with any learner of two.

use crate::formula::{Detached, Formula, Source};
use crate::{Example, Learner, Matrix, Model, Target, Training, reuse};
use anyhow::Result;

/// The likeliest class, given the probability of each. Of equal ones it is the first.
pub fn likeliest(probabilities: &[f32]) -> usize {
    let mut best = 0;
    for (class, &probability) in probabilities.iter().enumerate() {
        if probability > probabilities[best] {
            best = class;
        }
    }
    best
}

/// By how much the likeliest class leads the next.
pub fn margin(probabilities: &[f32]) -> f32 {
    let (mut first, mut second) = (0.0_f32, 0.0_f32);
    for &probability in probabilities {
        second = second.max(probability.min(first));
        first = first.max(probability);
    }
    first - second
}

/// [`Model::decide`] for a model of so many classes: the [`margin`] of each row.
pub fn margins(model: &dyn Model, classes: usize, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
    let mut probabilities = vec![0.0; rows.len() * classes];
    model.class_probabilities(matrix, rows, &mut probabilities);
    for (out, probabilities) in out.iter_mut().zip(probabilities.chunks(classes)) {
        *out = margin(probabilities);
    }
}

/// Scales weights to add up to 1. If all are 0, they become equal.
pub fn normalise(weights: &mut [f32]) {
    let total: f32 = weights.iter().sum();
    if total > 0.0 {
        weights.iter_mut().for_each(|weight| *weight /= total);
    } else {
        weights.fill(1.0 / weights.len() as f32);
    }
}

/// Fits a model for each class that has an example, with all the other classes as its negatives.
/// A session puts it around every learner that takes two classes and not several.
pub struct OneAgainstRest(pub Box<dyn Learner>);

struct ClassModels(Vec<Option<Box<dyn Model>>>);

impl Learner for OneAgainstRest {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let mut models = reuse::<ClassModels>(previous).map_or(Vec::new(), |previous| previous.0);
        models.resize_with(training.target.class_count(), || None);
        for (class, model) in (0..).zip(&mut models) {
            let relabel = |example: &Example| Example::new(example.row, example.class == class);
            let examples: Vec<Example> = training.examples.iter().map(relabel).collect();
            if examples.iter().any(|example| example.positive) {
                let seed = training.seed.at(class.into());
                let own =
                    Training { examples: &examples, seed, target: Target::Binary, ..*training };
                *model = Some(self.0.fit(&own, model.take())?);
            }
        }
        Ok(Box::new(ClassModels(models)))
    }
}

impl Model for ClassModels {
    fn detach(&self, source: Source) -> Option<Detached> {
        let probability = |model: &Option<Box<dyn Model>>| match model {
            Some(model) => Some(model.detach(source)?.probability()),
            None => Some(Formula::constant(0.0)),
        };
        let classes = self.0.iter().map(probability).collect::<Option<Vec<_>>>()?;
        Some(Detached::new(Formula::side_by_side(classes).normalised(), &[]))
    }

    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        margins(self, self.0.len(), matrix, rows, out);
    }

    fn class_probabilities(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let classes = self.0.len();
        let mut own = vec![0.0; rows.len()];
        for (class, model) in self.0.iter().enumerate() {
            match model {
                Some(model) => model.probability(matrix, rows, &mut own),
                None => own.fill(0.0),
            }
            for (of_row, &probability) in out.chunks_mut(classes).zip(&own) {
                of_row[class] = probability;
            }
        }
        out.chunks_mut(classes).for_each(normalise);
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let mut probabilities = vec![0.0; self.0.len()];
        self.class_probabilities(matrix, &[row], &mut probabilities);
        let model = self.0[likeliest(&probabilities)].as_ref();
        model.map_or(Vec::new(), |model| model.contributions(matrix, row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_the_lead_of_the_likeliest_class() {
        let probabilities = [0.125, 0.5, 0.0, 0.375];
        assert_eq!((likeliest(&probabilities), margin(&probabilities)), (1, 0.125));
        assert_eq!((likeliest(&[0.0, 0.5, 0.5]), margin(&[0.0, 0.5, 0.5])), (1, 0.0));
    }
}
