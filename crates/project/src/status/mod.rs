//! Progress, and whether one may stop.

mod verdict;

pub use verdict::Stopping;
pub(crate) use verdict::proven_rule;

use crate::agreement::Agreement;
use crate::evidence::Evidence;
use crate::state::State;
use crate::{ClassCount, Decision, Left, Measured, Origin, Project, Quality, Standing};
use anyhow::Result;
use rarefind_core::{Goal, TargetKind};
use serde::Serialize;
use verdict::Judge;

/// Where a project stands. Apart from `rows`, the counts take each group of duplicates once.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Status {
    /// The project's name.
    pub title: String,
    /// The strategy's name.
    pub strategy: String,
    /// What the labels are for.
    pub goal: Goal,
    /// What a label is.
    pub target: TargetKind,
    /// Whether each record goes to two reviewers.
    pub double: bool,
    /// Every record.
    pub rows: usize,
    /// The records that are hidden behind another.
    pub duplicates: usize,
    /// The records with a label, with those from files.
    pub labelled: usize,
    /// The classes, if there are several.
    pub classes: Vec<ClassCount>,
    /// The best numbers, the best first, if they are sought.
    pub best: Vec<Measured>,
    /// How good the model is, if the goal is to learn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<Quality>,
    /// The positives, with those from files.
    pub positives: usize,
    /// The negatives, with those from files.
    pub negatives: usize,
    /// The skipped records.
    pub skipped: usize,
    /// The records that wait for a second opinion.
    pub awaiting: usize,
    /// The records on which reviewers differ.
    pub conflicts: usize,
    /// The records that nobody has decided on.
    pub open: usize,
    /// The records that are handed out, once for each reviewer who holds them.
    pub held: usize,
    /// The records whose label came from a file.
    pub priors: usize,
    /// The labels that count as draws for a stopper.
    pub draws: usize,
    /// The draws since the last positive one.
    pub since_positive: usize,
    /// The records labelled and the positives found, without priors: at the start, at each
    /// positive, and now.
    pub curve: Vec<[usize; 2]>,
    /// The positives that are still to be found. It is empty unless this is a
    /// [search](Project::is_search).
    #[serde(skip_serializing_if = "Left::is_absent")]
    pub left: Left,
    /// The stopper's verdict. It too is empty unless this is a search.
    #[serde(skip_serializing_if = "Stopping::is_absent")]
    pub stopping: Stopping,
    /// For comparison, those of `hypergeometric` and, on a review, of `calibrated`.
    pub other_rules: Vec<Stopping>,
    /// The p-value of Callaghan and Müller-Hansen, for those who must report it.
    pub callaghan_p: Option<f64>,
    /// Everyone who has taken part.
    pub reviewers: Vec<Reviewer>,
    /// How well reviewers agree, once two have labelled one record.
    pub agreement: Option<Agreement>,
    /// The tags in use, without those that blinding keeps from anybody.
    pub tags: Vec<String>,
}

/// One reviewer's share of the work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reviewer {
    /// Their name.
    pub name: String,
    /// Their decisions that were not undone.
    pub decisions: usize,
    /// The records that they hold.
    pub held: usize,
}

impl Project {
    /// Progress, and whether one may stop. It needs neither the records nor a model.
    pub fn status(&mut self) -> Result<Status> {
        self.catch_up()?;
        let (state, settings) = (&self.state, &self.state.settings);
        let (mut shown, mut labelled) = (0, 0);
        let mut counts = [
            Standing::Open,
            Standing::No,
            Standing::Yes,
            Standing::Skip,
            Standing::Awaiting,
            Standing::Conflict,
        ]
        .map(|standing| (standing, 0_usize));
        for row in state.rows.iter().filter(|row| row.duplicate_of.is_none()) {
            shown += 1;
            labelled += usize::from(row.standing.labelled().is_some());
            if let Some((_, count)) = counts.iter_mut().find(|it| it.0 == row.standing) {
                *count += 1;
            }
        }
        let count =
            |standing: Standing| counts.iter().find(|it| it.0 == standing).map_or(0, |it| it.1);
        let evidence = Evidence::new(state);
        let judge = Judge::new(state, &evidence, count);
        let reviewers = state.reviewers.iter().map(|(name, decisions)| Reviewer {
            name: name.clone(),
            decisions: decisions.len(),
            held: state.waiting().filter(|offer| offer.reviewer == *name).count(),
        });
        Ok(Status {
            title: settings.title.clone(),
            strategy: settings.strategy.clone(),
            goal: settings.goal,
            double: settings.double,
            rows: state.rows.len(),
            duplicates: state.rows.len() - shown,
            target: state.target().kind(),
            labelled,
            classes: state.class_counts()?,
            best: if settings.goal == Goal::Find { state.best() } else { Vec::new() },
            quality: Quality::new(state),
            positives: count(Standing::Yes),
            negatives: count(Standing::No),
            skipped: count(Standing::Skip),
            awaiting: count(Standing::Awaiting),
            conflicts: count(Standing::Conflict),
            open: count(Standing::Open),
            held: state.pending.len(),
            priors: state.first_decisions().filter(|first| state.is_prior(first.row)).count(),
            draws: evidence.count(),
            since_positive: evidence.since_positive(),
            curve: curve(state),
            left: Left::new(state, &evidence)?,
            stopping: judge.chosen(),
            other_rules: judge.others(),
            callaghan_p: judge.callaghan_p(),
            reviewers: reviewers.collect(),
            agreement: Agreement::new(state),
            tags: state.tags_seen_by(None),
        })
    }

    /// Every decision that was not undone, oldest first. It hides nothing from anyone.
    pub fn decisions(&mut self) -> Result<Vec<Decision>> {
        self.catch_up()?;
        let standing = self.state.decisions.iter().filter(|logged| !logged.undone);
        Ok(standing.map(|logged| logged.decision.clone()).collect())
    }
}

impl State {
    /// The first decision on each row that has one, oldest first.
    pub(crate) fn first_decisions(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().map(|logged| &logged.decision).filter(|decision| {
            self.decided(decision.row).next().is_some_and(|first| first.decision.id == decision.id)
        })
    }

    /// Whether a row's label came from a file, and nobody has decided on it since.
    pub(crate) fn is_prior(&self, row: u32) -> bool {
        self.ruling(row).is_some_and(|ruling| ruling.origin == Origin::Prior)
    }
}

fn curve(state: &State) -> Vec<[usize; 2]> {
    let screened = state.first_decisions().filter(|first| !state.is_prior(first.row));
    let (mut curve, mut now) = (vec![[0, 0]], [0, 0]);
    for positive in screened.filter_map(|first| state.rows[first.row as usize].standing.label()) {
        now = [now[0] + 1, now[1] + usize::from(positive)];
        curve.extend(positive.then_some(now));
    }
    curve.push(now);
    curve.dedup();
    curve
}
