//! What a session's models say of any row.

mod reasons;

pub use reasons::Reason;

use super::ledger::no_such_row;
use super::{Action, Session};
use crate::{BLOCK, Fitted};
use anyhow::{Result, bail};
use rayon::prelude::*;

/// What a strategy's models say of some rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    /// See [`Session::decisions`].
    pub decisions: Vec<f32>,
    /// See [`Session::probabilities`].
    pub probabilities: Vec<f32>,
}

/// What a model says of each of some rows: `N` kinds of value.
type Reading<const N: usize> = fn(&Fitted, &[u32], [&mut [f32]; N]);

const DECISION: Reading<1> = |fitted, rows, [out]| fitted.decide(rows, out);
const PROBABILITY: Reading<1> = |fitted, rows, [out]| fitted.probability(rows, out);
const BOTH: Reading<2> = |fitted, rows, [decisions, probabilities]| {
    fitted.decide(rows, decisions);
    for (at, &decision) in decisions.iter().enumerate() {
        match fitted.model.probability_at(decision) {
            Some(probability) => probabilities[at] = probability,
            None => return fitted.probability(rows, probabilities),
        }
    }
};

impl Session {
    /// Brings every model up to date with the labels.
    pub fn fit(&mut self) -> Result<()> {
        let all: Vec<usize> = (0..self.strategy.models.len()).collect();
        if self.models.fit(&all, &self.ledger)? {
            self.actions.push(Action::Fit);
        }
        Ok(())
    }

    /// The decision value of each row, above 0 for a positive: the mean over the strategy's models.
    pub fn decisions(&mut self, rows: &[u32]) -> Result<Vec<f32>> {
        self.of_rows(rows, DECISION).map(|[decisions]| decisions)
    }

    /// The probability that each row is positive: the mean over the strategy's models.
    pub fn probabilities(&mut self, rows: &[u32]) -> Result<Vec<f32>> {
        self.of_rows(rows, PROBABILITY).map(|[probabilities]| probabilities)
    }

    /// [`Session::decisions`] and [`Session::probabilities`], from one pass over the rows.
    pub fn predictions(&mut self, rows: &[u32]) -> Result<Predictions> {
        let [decisions, probabilities] = self.of_rows(rows, BOTH)?;
        Ok(Predictions { decisions, probabilities })
    }

    /// [`Session::decisions`] of the first `out.len()` rows. On millions of rows, making a list of
    /// them and a vector of results would cost more than the scoring.
    pub fn fill_decisions(&mut self, out: &mut [f32]) -> Result<()> {
        self.of_first_rows(out, DECISION)
    }

    /// [`Session::probabilities`] of the first `out.len()` rows.
    pub fn fill_probabilities(&mut self, out: &mut [f32]) -> Result<()> {
        self.of_first_rows(out, PROBABILITY)
    }

    fn prepare_for(&mut self, rows: &[u32]) -> Result<()> {
        if let Some(&row) = rows.iter().find(|&&row| row as usize >= self.pool.rows()) {
            bail!(no_such_row(row, self.pool.rows()));
        }
        self.fit()
    }

    fn of_rows<const N: usize>(
        &mut self,
        rows: &[u32],
        reading: Reading<N>,
    ) -> Result<[Vec<f32>; N]> {
        self.prepare_for(rows)?;
        let mut means = std::array::from_fn(|_| vec![0.0; rows.len()]);
        self.mean_over_models(
            |place| rows[place],
            reading,
            means.each_mut().map(Vec::as_mut_slice),
        );
        Ok(means)
    }

    fn of_first_rows(&mut self, out: &mut [f32], reading: Reading<1>) -> Result<()> {
        let last = out.len().checked_sub(1).map(|last| last.try_into().unwrap_or(u32::MAX));
        self.prepare_for(last.as_slice())?;
        self.mean_over_models(|place| place as u32, reading, [out]);
        Ok(())
    }

    fn mean_over_models<const N: usize>(
        &self,
        row_at: impl Fn(usize) -> u32 + Sync,
        reading: Reading<N>,
        out: [&mut [f32]; N],
    ) {
        let (models, count) = (&self.models, self.strategy.models.len());
        let fill = |(block, mut means): (usize, [&mut [f32]; N])| {
            let (rows, mut values) = (&mut [0; BLOCK][..means[0].len()], [[0.0; BLOCK]; N]);
            rows.iter_mut().enumerate().for_each(|(at, row)| *row = row_at(block * BLOCK + at));
            means.iter_mut().for_each(|means| means.fill(0.0));
            for place in 0..count {
                let own = values.each_mut().map(|values| &mut values[..rows.len()]);
                reading(&models.fitted(place), rows, own);
                for (means, values) in means.iter_mut().zip(&values) {
                    let pairs = means.iter_mut().zip(values);
                    pairs.for_each(|(mean, value)| *mean += value / count as f32);
                }
            }
        };
        let mut chunks = out.map(|means| means.chunks_mut(BLOCK));
        let blocks = (0..chunks[0].len())
            .map(|block| (block, chunks.each_mut().map(|left| left.next().unwrap_or_default())));
        if blocks.len() == 1 {
            blocks.for_each(fill);
        } else {
            blocks.collect::<Vec<_>>().into_par_iter().for_each(fill);
        }
    }
}
