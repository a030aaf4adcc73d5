//! A strategy's fitted features and models, which score new records without the pool.

use crate::classes::margin;
use crate::formula::{Curve, Detached};
use crate::{Guess, Inputs, Kind, Matrix, Part, Pool, Spec, Strategy, Table, Target, Transform};
use crate::{decode, encode};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// How many rows a thread scores at a time.
const PART: usize = 256;

/// What the models say of some records, on average.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// What the labels are.
    pub target: Target,
    /// See [`Model::decide`](crate::Model::decide).
    pub decisions: Vec<f32>,
    /// The probability of a positive, or of each of several classes, row after row. A number has
    /// none.
    pub probabilities: Vec<f32>,
}

impl Scores {
    /// The expected answer for one record, and its score.
    pub fn guess(&self, row: usize) -> Guess {
        match self.target {
            Target::Binary => {
                Guess { answer: (self.decisions[row] > 0.0).into(), score: self.probabilities[row] }
            }
            Target::Classes { count } => {
                let count = usize::from(count);
                Guess::among_classes(&self.probabilities[row * count..][..count])
            }
            Target::Value { .. } => Guess::of_value(self.target, self.decisions[row]),
        }
    }

    /// Each record's place from 1: the likeliest positive, the surest class or the best number
    /// first. Two classes go by the decision values, as probabilities tie where they round to 0 or 1.
    pub fn ranks(&self) -> Vec<usize> {
        let merit = |row: usize| match self.target {
            Target::Classes { .. } => self.guess(row).score,
            _ => self.decisions[row],
        };
        let merits: Vec<f32> = (0..self.decisions.len()).map(merit).collect();
        let mut order: Vec<usize> = (0..merits.len()).collect();
        order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
        let mut ranks = vec![0; order.len()];
        for (place, rank) in order.into_iter().zip(1..) {
            ranks[place] = rank;
        }
        ranks
    }

    /// Adds the scores of more records.
    pub fn extend(&mut self, more: Self) {
        self.target = more.target;
        self.decisions.extend(more.decisions);
        self.probabilities.extend(more.probabilities);
    }

    pub(crate) fn of_classes(target: Target, probabilities: Vec<f32>) -> Self {
        let decisions = probabilities.chunks(target.class_count()).map(margin).collect();
        Self { target, decisions, probabilities }
    }
}

/// The fitted features of every view of a pool.
#[derive(Clone)]
pub(crate) struct FittedViews {
    inputs: Inputs,
    views: Vec<(ViewShape, Arc<dyn Transform>)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ViewShape {
    features: String,
    part: Option<Part>,
    columns: usize,
}

impl FittedViews {
    pub(crate) fn of(strategy: &Strategy, pool: &Pool) -> Result<Self> {
        let inputs = pool.inputs().context("the pool was not built from records")?.clone();
        let mut views = Vec::new();
        for (spec, view) in strategy.views.iter().zip(pool.views()) {
            let features = spec.features.name().to_owned();
            let transform = view.transform.clone().with_context(|| {
                format!("the features `{features}` keep no fit, so they cannot read new records")
            })?;
            let shape = ViewShape { features, part: spec.part, columns: view.matrix.columns() };
            views.push((shape, transform));
        }
        Ok(Self { inputs, views })
    }

    /// The rows of some records in each view.
    pub(crate) fn apply(&self, table: &Table) -> Result<Vec<Arc<Matrix>>> {
        self.inputs.check(table)?;
        let apply = |(shape, transform): &(ViewShape, Arc<dyn Transform>)| {
            let matrix = transform.apply(self.inputs.select(table, shape.part))?;
            ensure!(
                (matrix.rows(), matrix.columns()) == (table.rows, shape.columns),
                "the features `{}` give rows of another shape than they were fitted with",
                shape.features
            );
            Ok(matrix)
        };
        self.views.iter().map(apply).collect()
    }
}

/// Scores new records as the [session](crate::Session::predictor) that it came from would.
///
/// A record's scores do not depend on the records that come with it.
pub struct Predictor {
    target: Target,
    features: FittedViews,
    models: Vec<Detached>,
}

/// Part of the model format.
#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    target: Target,
    inputs: Inputs,
    views: Vec<(ViewShape, Vec<u8>)>,
    models: Cow<'a, [Detached]>,
}

impl Predictor {
    pub(crate) fn new(
        target: Target,
        features: FittedViews,
        models: Vec<Detached>,
    ) -> Result<Self> {
        let columns: Vec<usize> = features.views.iter().map(|(shape, _)| shape.columns).collect();
        let outputs = match target {
            Target::Classes { count } => Target::classes(count.into())?.class_count(),
            _ => 1,
        };
        ensure!(!models.is_empty(), "it has no model");
        models.iter().try_for_each(|model| model.score.check(&columns, outputs))?;
        Ok(Self { target, features, models })
    }

    /// What the labels are.
    pub fn target(&self) -> Target {
        self.target
    }

    /// How many rows of features its models hold, to compare new rows with.
    pub fn kept_rows(&self) -> usize {
        self.models.iter().map(|model| model.score.kept_rows()).sum()
    }

    /// Scores records that have the columns of the pool's.
    pub fn predict(&self, table: &Table) -> Result<Scores> {
        let views = self.features.apply(table)?;
        let rows: Vec<u32> = (0..table.rows as u32).collect();
        let parts: Vec<Scores> =
            rows.par_chunks(PART).map(|rows| self.score(&views, rows)).collect();
        let mut scores = Scores { target: self.target, ..Scores::default() };
        parts.into_iter().for_each(|part| scores.extend(part));
        ensure!(
            !scores.decisions.iter().chain(&scores.probabilities).any(|score| score.is_nan()),
            "a record has no score, as its values are too far from any that the model has seen"
        );
        Ok(scores)
    }

    fn score(&self, views: &[Arc<Matrix>], rows: &[u32]) -> Scores {
        let Self { target, ref models, .. } = *self;
        let count = models.len() as f32;
        if let Target::Classes { .. } = target {
            let classes = target.class_count();
            let mut means = vec![0.0; rows.len() * classes];
            for model in models {
                for (class, values) in model.score.evaluate(views, rows).into_iter().enumerate() {
                    for (of_row, value) in means.chunks_mut(classes).zip(values) {
                        of_row[class] += value / count;
                    }
                }
            }
            return Scores::of_classes(target, means);
        }
        let mut decisions = vec![0.0; rows.len()];
        let mut probabilities = vec![0.0; if target == Target::Binary { rows.len() } else { 0 }];
        for model in models {
            for (place, &score) in model.score.evaluate(views, rows)[0].iter().enumerate() {
                let decision = Curve::chain(&model.to_decision, score);
                decisions[place] += decision / count;
                if let Some(probability) = probabilities.get_mut(place) {
                    *probability += Curve::chain(&model.to_probability, decision) / count;
                }
            }
        }
        Scores { target, decisions, probabilities }
    }

    /// What [`Predictor::restore`] reads.
    pub fn save(&self) -> Result<Vec<u8>> {
        let FittedViews { inputs, views } = &self.features;
        let views = views.iter().map(|(shape, transform)| Ok((shape.clone(), transform.save()?)));
        encode(&Saved {
            target: self.target,
            inputs: inputs.clone(),
            views: views.collect::<Result<_>>()?,
            models: self.models[..].into(),
        })
    }

    /// Takes any bytes: it runs none of them, and checks that their parts fit together.
    pub fn restore(bytes: &[u8]) -> Result<Self> {
        let Saved { target, inputs, views, models } = decode(bytes)?;
        let restore = |(shape, bytes): (ViewShape, Vec<u8>)| {
            let features = Spec::named(Kind::Features, &shape.features)?.features()?;
            Ok((shape, features.restore(&bytes)?))
        };
        let views = views.into_iter().map(restore).collect::<Result<_>>()?;
        Self::new(target, FittedViews { inputs, views }, models.into_owned())
    }
}
