//! A session whose pool is kept elsewhere, and which holds only the rows that it has met.

use super::Session;
use crate::{Linear, Pool, Seed};
use anyhow::{Result, ensure};

impl Session {
    /// Takes a pool that begins with the rows of the present one. Its further rows are open.
    ///
    /// Each model stays, and the next fit starts from it. So its learner must keep nothing about
    /// rows without a label, as `linear-svm` does not on dense or packed rows.
    pub fn grow(&mut self, pool: Pool) -> Result<()> {
        ensure!(pool.rows() >= self.pool.rows(), "the pool has fewer rows than before");
        ensure!(pool.views().len() == self.pool.views().len(), "the pool is for another strategy");
        ensure!(self.settings.candidates.is_none(), "a pool with set candidates cannot grow");
        let has_members = self.strategy.models.iter().any(|model| !model.members.is_empty());
        ensure!(!has_members, "the members of a learner cannot move to another pool");
        // A scorer may keep something for each row.
        let seed = Seed(self.settings.seed);
        self.arms = Self::start_bandit(&self.strategy, self.settings.budget, seed)?.0;
        self.models.move_to(&self.strategy, &pool);
        self.ledger.grow(pool.rows());
        self.shuffled.clear();
        self.pool = pool;
        Ok(())
    }

    /// The weights of the strategy's first model, if it has any: they score rows kept anywhere.
    pub fn linear(&mut self) -> Result<Option<Linear<'_>>> {
        self.fit()?;
        Ok(self.models.fitted(0).model.linear())
    }
}
