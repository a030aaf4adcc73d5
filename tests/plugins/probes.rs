//! Components whose results depend on everything that crosses the plugin boundary.

use rarefind_core::anyhow::ensure;
use rarefind_core::{
    Example, Learner, Matrix, Model, Needs, Outcome, Ranked, Result, Reward, Scorer, Shortcuts,
    Step, Training, choice, component, reuse,
};

choice! {
    /// Which end of the shortlist to take.
    enum End { Front = "front", Back = "back" }
}

component! {
    /// Fits models of its own with the arm's learner, and uses every method of a scorer.
    Scorer "probe" => struct Probe {
        /// Where the batch comes from.
        end: End = End::Back;
        /// A parameter without a default.
        offset: Option<f64> = None;
    }
    state {
        own_model: Option<Box<dyn Model>>;
        among: Vec<u32>;
        shift: f32;
    }
}

impl Scorer for Probe {
    fn needs(&self) -> Needs {
        Needs { model: true, budget: true }
    }

    fn shortcuts(&self) -> Shortcuts {
        Shortcuts { ceiling: true, ..Shortcuts::default() }
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        let Step { matrix, examples, candidates, seed, target, .. } = *step;
        let learner = step.model().learner;
        let half = Training {
            matrix,
            examples: &examples[..examples.len() / 2],
            candidates,
            seed,
            target,
        };
        self.own_model = Some(learner.fit(&half, self.own_model.take())?);

        // A matrix that begins on this side.
        let small = matrix.select(&[0, 1]);
        let examples = [Example::new(0, true), Example::new(1, false)];
        let pair =
            Training { matrix: &small, examples: &examples, candidates: &[0, 1], seed, target };
        let mut decision = [0.0];
        learner.fit(&pair, None)?.decide(&small, &[1], &mut decision);

        let model = step.model().model;
        let parts = model.contributions(matrix, 1).into_iter().map(|(at, part)| at as f32 * part);
        let counts = step.asked + step.pending.len() + step.budget.unwrap_or(0);
        self.shift = decision[0]
            + parts.sum::<f32>()
            + model.probability_at(0.25).unwrap_or(-1.0)
            + model.linear().map_or(0.0, |linear| linear.bias + linear.weights[1])
            + (counts as f64 + seed.unit() + self.offset.unwrap_or(0.0)) as f32;
        if let Some(posterior) = model.posterior() {
            posterior.bounds(matrix, &[2], 0.7, &mut decision);
            let covariances =
                posterior.covariances(matrix, &[2, *posterior.promising().first().unwrap_or(&3)]);
            self.shift += decision[0] + covariances[1];
        }
        self.among = candidates.iter().copied().step_by(2).collect();
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        Some(&self.among)
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        self.own_model.as_ref().unwrap().probability(step.matrix, rows, out);
        out.iter_mut().for_each(|score| *score += self.shift);
    }

    fn ceiling(&self, _step: &Step, _rows: &[u32], out: &mut [f32]) {
        out.fill(1.0 + self.shift);
    }

    fn shortlist(&self, batch: usize) -> usize {
        batch + 2
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        ensure!(shortlist.iter().all(|ranked| step.open[ranked.row as usize]), "a row is closed");
        let skipped = if self.end == End::Back { shortlist.len() - batch } else { 0 };
        Ok(shortlist[skipped..][..batch].iter().map(|ranked| ranked.row).collect())
    }
}

component! {
    /// Counts the fits that led to it, and so shows a lost warm start.
    Learner "probe" => struct Counter {}
}

struct Fits(u32);

impl Learner for Counter {
    fn fit(&self, _: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        Ok(Box::new(Fits(reuse::<Fits>(previous).map_or(0, |fits| fits.0) + 1)))
    }
}

impl Model for Fits {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        matrix.squared_distances(rows, self.0 % matrix.rows() as u32, out);
    }
}

component! {
    /// A mixture of the whole history and the refitted model.
    Reward "probe" => struct Mixture {}
}

impl Reward for Mixture {
    fn needs_refit(&self) -> bool {
        true
    }

    fn reward(&self, outcome: &Outcome) -> f64 {
        let mut after = [0.0];
        outcome.refitted.unwrap().probability(&[outcome.query.row], &mut after);
        let seen =
            format!("{:?} {:?} {} {after:?}", outcome.history, outcome.query, outcome.positive);
        rarefind_core::Seed(0).named(&seen).unit()
    }
}
