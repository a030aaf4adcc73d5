//! What a session's models say of records that are not in its pool.

use super::{Session, Settings};
use crate::formula::Source;
use crate::predictor::FittedViews;
use crate::{Entry, Pool, Predictions, Predictor, Scores, Table, Target, View};
use anyhow::{Result, bail};
use std::sync::Arc;

impl Session {
    /// The features and the models as they are now, without the pool.
    pub fn predictor(&mut self) -> Result<Predictor> {
        match self.detach()? {
            Ok(predictor) => Ok(predictor),
            Err(learner) => bail!(
                "the learner {learner} cannot be saved: a model file runs no code, so it cannot \
                 hold a learner from a plugin or from Python"
            ),
        }
    }

    /// The predictor, or else the name of a learner whose model stays with its pool.
    fn detach(&mut self) -> Result<Result<Predictor, String>> {
        let features = FittedViews::of(&self.strategy, &self.pool)?;
        self.fit()?;
        let mut models = Vec::new();
        for (place, spec) in self.strategy.models.iter().enumerate() {
            let source = Source::new(self.pool.views(), spec.view);
            let Some(model) = self.models.fitted(place).model.detach(source) else {
                let members = spec.members.iter().map(|it| format!("`{}`", it.learner.name()));
                let members = members.collect::<Vec<_>>().join(" and ");
                let joint = if members.is_empty() { "" } else { " of " };
                return Ok(Err(format!("`{}`{joint}{members}", spec.learner.name())));
            };
            models.push(model);
        }
        Predictor::new(self.settings.target, features, models).map(Ok)
    }

    /// Scores new records, which have the columns of the pool's, with any learner.
    ///
    /// One that cannot leave its pool is fitted again, on the pool with the new rows after it.
    pub fn score_new(&mut self, table: &Table) -> Result<Scores> {
        if let Ok(predictor) = self.detach()? {
            return predictor.predict(table);
        }
        let added = FittedViews::of(&self.strategy, &self.pool)?.apply(table)?;
        let views = self.pool.views().iter().zip(added);
        let views = views.map(|(view, added)| View {
            matrix: Arc::new(view.matrix.stack(&added)),
            ..view.clone()
        });
        let pool = Pool::new(views.collect())?;
        let rows: Vec<u32> = (self.pool.rows() as u32..pool.rows() as u32).collect();
        let candidates = Some(self.ledger.candidates().to_vec());
        let settings = Settings { candidates, ..self.settings.clone() };
        let mut longer = Self::new(&self.strategy, pool, settings)?;
        for &Entry { row, answer, .. } in self.history() {
            longer.restore(Entry { row, answer, query: None, reward: None })?;
        }
        longer.scores(&rows)
    }

    /// What [`Session::score_new`] gives, for rows of the pool.
    pub fn scores(&mut self, rows: &[u32]) -> Result<Scores> {
        let target = self.settings.target;
        Ok(match target {
            Target::Binary => {
                let Predictions { decisions, probabilities } = self.predictions(rows)?;
                Scores { target, decisions, probabilities }
            }
            Target::Classes { .. } => Scores::of_classes(target, self.class_probabilities(rows)?),
            Target::Value { .. } => {
                Scores { target, decisions: self.decisions(rows)?, probabilities: Vec::new() }
            }
        })
    }
}
