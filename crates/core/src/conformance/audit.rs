//! Wrappers that hold a scorer or a learner to its promises at every step.

use crate::classes::margin;
use crate::{
    Follows, Learner, Matrix, Model, Needs, Ranked, Scorer, Shortcuts, Step, Target, Training,
};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// A value for each row, which must be finite and the same in any company.
fn values(what: &str, rows: &[u32], compute: impl Fn(&[u32], &mut [f32])) -> Result<Vec<f32>> {
    let mut together = vec![f32::NAN; rows.len()];
    compute(rows, &mut together);
    for (&row, &value) in rows.iter().zip(&together).rev() {
        ensure!(value.is_finite(), "the {what} of row {row} is {value}");
        let mut alone = [f32::NAN];
        compute(&[row], &mut alone);
        let [alone] = alone;
        ensure!(alone == value, "the {what} of row {row} is {value} among others, {alone} alone");
    }
    Ok(together)
}

/// Room for rounding.
fn slack(value: f32) -> f32 {
    1e-4 * (1.0 + value.abs())
}

fn audit_classes(
    model: &dyn Model,
    matrix: &Matrix,
    classes: usize,
    decisions: &[f32],
) -> Result<()> {
    for (row, &decision) in (0..).zip(decisions) {
        let mut chances = vec![f32::NAN; classes];
        model.class_probabilities(matrix, &[row], &mut chances);
        let total: f32 = chances.iter().sum();
        ensure!(
            chances.iter().all(|&chance| chance >= 0.0) && (total - 1.0).abs() <= slack(1.0),
            "the classes of row {row} have the probabilities {chances:?}"
        );
        let lead = margin(&chances);
        ensure!(decision == lead, "the decision of row {row} is {decision}, and its margin {lead}");
    }
    Ok(())
}

pub(super) struct AuditedLearner(pub(super) Box<dyn Learner>);

impl Learner for AuditedLearner {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let model = self.0.fit(training, previous)?;
        let matrix = training.matrix;
        let rows: Vec<u32> = (0..matrix.rows() as u32).collect();
        let decisions = values("decision", &rows, |rows, out| model.decide(matrix, rows, out))?;
        if let Target::Classes { count } = training.target {
            audit_classes(&*model, matrix, count.into(), &decisions)?;
        }
        let chances =
            values("probability", &rows, |rows, out| model.probability(matrix, rows, out))?;
        for ((&row, decision), chance) in rows.iter().zip(decisions).zip(chances) {
            ensure!((0.0..=1.0).contains(&chance), "the probability of row {row} is {chance}");
            if let Some(linear) = model.linear() {
                ensure!(linear.weights.len() == matrix.columns(), "it needs a weight a column");
                let stated = matrix.row(row).dot(linear.weights) + linear.bias;
                ensure!(
                    (stated - decision).abs() <= slack(decision),
                    "the decision of row {row} is {decision}, but its weights give {stated}"
                );
            }
        }
        for (column, part) in model.contributions(matrix, 1) {
            ensure!(
                column < matrix.columns() && part.is_finite(),
                "column {column} contributes {part}"
            );
        }
        Ok(model)
    }
}

pub(super) struct AuditedScorer {
    inner: Box<dyn Scorer>,
    shortcuts: Shortcuts,
    /// The score and the decision value of each row, when it was last open.
    earlier: BTreeMap<u32, (f32, f32)>,
}

impl AuditedScorer {
    pub(super) fn new(inner: Box<dyn Scorer>) -> Self {
        Self { shortcuts: inner.shortcuts(), inner, earlier: BTreeMap::new() }
    }

    fn audit_ceilings(&self, step: &Step, rows: &[u32], scores: &[f32]) -> Result<()> {
        let mut ceilings = vec![f32::NAN; rows.len()];
        self.inner.ceiling(step, rows, &mut ceilings);
        for ((row, score), ceiling) in rows.iter().zip(scores).zip(&ceilings) {
            ensure!(score <= ceiling, "row {row} scores {score}, above its ceiling of {ceiling}");
        }
        Ok(())
    }

    fn audit_rises(&mut self, step: &Step, rows: &[u32], scores: &[f32]) -> Result<()> {
        let follows = self.shortcuts.follows;
        let Some(model) = step.models.first().filter(|_| follows != Follows::Nothing) else {
            return Ok(());
        };
        let mut decisions = vec![0.0; rows.len()];
        model.decide(rows, &mut decisions);
        for ((&row, &score), decision) in rows.iter().zip(scores).zip(decisions) {
            let Some(then) = self.earlier.insert(row, (score, decision)) else { continue };
            let (rise, moved) = (score - then.0, decision - then.1);
            let allowed = if follows == Follows::Decision { moved } else { moved.abs() };
            ensure!(
                rise <= allowed + slack(score),
                "the score of row {row} rose by {rise}, and `Follows::{follows:?}` allows {allowed}"
            );
        }
        Ok(())
    }
}

impl Scorer for AuditedScorer {
    fn needs(&self) -> Needs {
        self.inner.needs()
    }

    fn shortcuts(&self) -> Shortcuts {
        self.shortcuts
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.inner.prepare(step)?;
        ensure!(self.inner.shortcuts() == self.shortcuts, "its shortcuts changed");
        let mut listed = BTreeSet::new();
        for &row in self.inner.among().unwrap_or_default() {
            let exists = (row as usize) < step.open.len();
            ensure!(exists && listed.insert(row), "`among` has row {row} twice, or no such row");
        }
        let open = step.candidates.iter().copied().filter(|&row| step.open[row as usize]);
        let rows: Vec<u32> = open.collect();
        let scores = values("score", &rows, |rows, out| self.inner.score(step, rows, out))?;
        self.audit_ceilings(step, &rows, &scores)?;
        self.audit_rises(step, &rows, &scores)
    }

    fn among(&self) -> Option<&[u32]> {
        self.inner.among()
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        self.inner.score(step, rows, out);
    }

    fn ceiling(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        self.inner.ceiling(step, rows, out);
    }

    fn shortlist(&self, batch: usize) -> usize {
        self.inner.shortlist(batch)
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        self.inner.choose(step, shortlist, batch)
    }
}
