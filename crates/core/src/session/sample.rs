//! Rows drawn at random, for a stopper.

use super::Session;
use crate::{Query, Seed};
use anyhow::Result;

impl Query {
    /// A row of a stopper's sample. No policy drew its arm, hence the probability 0.
    pub fn sampled(row: u32) -> Self {
        Self { row, arm: 0, arm_probability: 0.0, score: 0.0, prediction: None }
    }

    /// Whether it was drawn at random for a stopper, and not by an arm.
    pub fn is_sampled(&self) -> bool {
        self.arm_probability == 0.0
    }
}

impl Session {
    /// Like [`Session::ask`], but with the same chance for every open row, and with no arm to pay.
    ///
    /// The rows come in one order that the seed fixes, so that giving a row back and asking again
    /// cannot steer a sample.
    pub fn ask_at_random(&mut self, batch: usize) -> Result<Vec<Query>> {
        if self.shuffled.is_empty() {
            let seed = Seed(self.settings.seed).named("audit");
            self.shuffled = self.ledger.candidates().to_vec();
            self.shuffled.sort_by_cached_key(|&row| seed.at(row.into()).0);
        }
        let open = self.shuffled.iter().filter(|&&row| self.ledger.open()[row as usize]);
        let queries: Vec<Query> =
            open.take(self.allowed(batch)).map(|&row| Query::sampled(row)).collect();
        for &query in &queries {
            self.hold(query)?;
        }
        Ok(queries)
    }
}
