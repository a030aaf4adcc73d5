//! The qualities of a run's model after each step.

use crate::measure::{classes, classifier, regression};
use crate::trial::Trial;
use crate::{Measure, Quality, Run};
use anyhow::{Result, ensure};
use rarefind_core::{Answer, Session, Target};

pub(crate) struct Curves {
    /// The rows to measure on, the positives first.
    rows: Vec<u32>,
    answers: Vec<Answer>,
    qualities: &'static [Quality],
    steps: Vec<Vec<f64>>,
    areas: Vec<f64>,
}

impl Curves {
    /// There are none if the trial measures no model.
    pub fn new(trial: &Trial) -> Option<Self> {
        let mut rows = trial.measured.clone()?;
        rows.sort_by_key(|&row| trial.answer(row) != Answer::Positive);
        let qualities = Quality::of(trial.target().kind());
        Some(Self {
            answers: rows.iter().map(|&row| trial.answer(row)).collect(),
            rows,
            qualities,
            steps: Vec::new(),
            areas: vec![0.0; qualities.len()],
        })
    }

    /// A step counts once for each of its queries, so that areas compare across batch sizes.
    pub fn extend(&mut self, session: &mut Session, queries: usize) -> Result<()> {
        let qualities = self.measure(session)?;
        for (area, quality) in self.areas.iter_mut().zip(&qualities) {
            *area += quality * queries as f64;
        }
        self.steps.push(qualities);
        Ok(())
    }

    fn measure(&self, session: &mut Session) -> Result<Vec<f64>> {
        let target = session.settings().target;
        if target == Target::Binary {
            let mut decisions = session.decisions(&self.rows)?;
            ensure!(!decisions.iter().any(|value| value.is_nan()), "a model's decision is NaN");
            let positives = self.answers.partition_point(|&answer| answer == Answer::Positive);
            let (positives, negatives) = decisions.split_at_mut(positives);
            return Ok(classifier::qualities(positives, negatives).to_vec());
        }
        let guesses = session.guesses(&self.rows)?;
        ensure!(guesses.iter().all(|guess| guess.score.is_finite()), "a prediction is not finite");
        let mut confusion = classes::Confusion::new(target.class_count());
        let mut values = Vec::new();
        for (guess, &answer) in guesses.iter().zip(&self.answers) {
            match (guess.answer, answer) {
                (Answer::Class(guessed), Answer::Class(class)) => confusion.add(guessed, class),
                (Answer::Value(guessed), Answer::Value(value)) => values.push((guessed, value)),
                _ => unreachable!("guesses and labels are of one target"),
            }
        }
        Ok(match target {
            Target::Value { .. } => regression::qualities(&values).to_vec(),
            _ => confusion.qualities().to_vec(),
        })
    }

    pub fn add_to(self, run: &mut Run) {
        let Some(last) = self.steps.last() else { return };
        for (place, &quality) in self.qualities.iter().enumerate() {
            run.metrics.insert(Measure::Final(quality), last[place]);
            run.metrics.insert(Measure::Area(quality), self.areas[place]);
            run.curves.insert(quality, self.steps.iter().map(|step| step[place] as f32).collect());
        }
    }
}
