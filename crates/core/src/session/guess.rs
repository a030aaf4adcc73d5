//! The answer that a session's models expect for any row.

use super::Session;
use super::ledger::no_such_row;
use crate::classes::likeliest;
use crate::{Answer, BLOCK, Fitted, Target};
use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

/// What the expert is expected to say of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The likeliest answer. It is never a skip.
    pub answer: Answer,
    /// The probability of a positive, the probability of the likeliest class, or the number.
    pub score: f32,
}

impl Guess {
    /// The guess of a row with these probabilities of its classes.
    pub fn among_classes(probabilities: &[f32]) -> Self {
        let class = likeliest(probabilities);
        Self { answer: Answer::Class(class as u16), score: probabilities[class] }
    }

    /// The guess of a row with this decision value, where the target is a number.
    pub fn of_value(target: Target, decision: f32) -> Self {
        let value = target.oriented(decision.into());
        Self { answer: Answer::Value(value), score: value as f32 }
    }
}

impl Session {
    /// What the strategy's models, on average, expect of each row, whatever the target.
    pub fn guesses(&mut self, rows: &[u32]) -> Result<Vec<Guess>> {
        let scores = self.scores(rows)?;
        Ok((0..rows.len()).map(|place| scores.guess(place)).collect())
    }

    /// The probability of each class, row after row: the mean over the strategy's models.
    pub fn class_probabilities(&mut self, rows: &[u32]) -> Result<Vec<f32>> {
        let classes = self.settings.target.class_count();
        ensure!(classes > 0, "a number has no classes");
        if let Some(&row) = rows.iter().find(|&&row| row as usize >= self.pool.rows()) {
            bail!(no_such_row(row, self.pool.rows()));
        }
        self.fit()?;
        let (models, count) = (&self.models, self.strategy.models.len());
        let mut means = vec![0.0; rows.len() * classes];
        let blocks = rows.par_chunks(BLOCK).zip(means.par_chunks_mut(BLOCK * classes));
        blocks.for_each(|(rows, means)| {
            let mut own = vec![0.0; means.len()];
            for place in 0..count {
                models.fitted(place).class_probabilities(rows, &mut own);
                rarefind_kernels::dense::add_scaled(means, 1.0 / count as f32, &own);
            }
        });
        Ok(means)
    }
}

/// See [`Query::prediction`](crate::Query::prediction).
pub(super) fn prediction(target: Target, fitted: &Fitted, row: u32) -> f32 {
    let mut value = [0.0];
    match target {
        Target::Binary => fitted.probability(&[row], &mut value),
        Target::Classes { count } => {
            let mut probabilities = vec![0.0; count.into()];
            fitted.class_probabilities(&[row], &mut probabilities);
            value[0] = likeliest(&probabilities) as f32;
        }
        Target::Value { .. } => {
            fitted.decide(&[row], &mut value);
            value[0] = Guess::of_value(target, value[0]).score;
        }
    }
    value[0]
}
