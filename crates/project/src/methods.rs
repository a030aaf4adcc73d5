//! What a paper says of a screening.

use crate::{Origin, Project, Source, Status, Stopping};
use anyhow::Result;
use serde::Serialize;
use std::fmt::Write;

/// A summary for a methods section.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Methods {
    /// One paragraph of plain text.
    pub text: String,
    /// The counts for a flow diagram, if this is a [search](Project::is_search).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prisma: Option<Prisma>,
}

/// The counts of the identification and screening boxes of a PRISMA 2020 flow diagram.
///
/// `identified` is the sum of `duplicates`, `labelled_before`, `screened` and `not_screened`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Prisma {
    /// The records of each file.
    pub sources: Vec<Source>,
    /// The records of all of them.
    pub identified: usize,
    /// The duplicates that were removed before screening.
    pub duplicates: usize,
    /// The records that came with a label.
    pub labelled_before: usize,
    /// The positives among those.
    pub included_before: usize,
    /// The records that reviewers decided on: the sum of the next three.
    pub screened: usize,
    /// Those that they excluded.
    pub excluded: usize,
    /// Those that they included.
    pub included: usize,
    /// Those that are skipped, in conflict or waiting for a second opinion.
    pub undecided: usize,
    /// The records that nobody looked at.
    pub not_screened: usize,
}

impl Project {
    /// The screening so far, as a paper would report it.
    pub fn methods(&mut self) -> Result<Methods> {
        let status = self.status()?;
        if !self.is_search() {
            return Ok(Methods { text: self.labelling_paragraph(&status)?, prisma: None });
        }
        let state = &self.state;
        let priors = state.first_decisions().filter(|first| state.is_prior(first.row));
        let labels = priors.map(|first| state.rows[first.row as usize].standing.label());
        let included_before = labels.filter(|&label| label == Some(true)).count();
        let included = status.positives - included_before;
        let excluded = status.negatives - (status.priors - included_before);
        let undecided = status.skipped + status.awaiting + status.conflicts;
        let prisma = Prisma {
            sources: state.sources.clone(),
            identified: status.rows,
            duplicates: status.duplicates,
            labelled_before: status.priors,
            included_before,
            screened: included + excluded + undecided,
            excluded,
            included,
            undecided,
            not_screened: status.open,
        };
        Ok(Methods { text: self.paragraph(&status, &prisma)?, prisma: Some(prisma) })
    }

    fn paragraph(&self, status: &Status, prisma: &Prisma) -> Result<String> {
        let Prisma { identified, duplicates, screened, included, excluded, undecided, .. } = prisma;
        let state = &self.state;
        let sources = prisma.sources.iter().map(|it| format!("{}: {}", it.name, it.rows));
        let sources = sources.collect::<Vec<_>>().join("; ");
        let mut text = format!("We identified {identified} records ({sources})");
        write!(text, " and removed {}.", counted(*duplicates, "duplicate"))?;
        if prisma.labelled_before > 0 {
            let (all, positive) =
                (counted(prisma.labelled_before, "record"), prisma.included_before);
            write!(text, " Prior knowledge was the labels of {all}, {positive} of them included.")?;
        }

        text += &self.strategy_sentence("screening");
        let reviewers = status.reviewers.iter().filter(|reviewer| reviewer.decisions > 0).count();
        let (reviewers, screened) = (counted(reviewers, "reviewer"), counted(*screened, "record"));
        write!(text, " {reviewers} screened {screened}: {included} included, {excluded} excluded")?;
        write!(text, " and {undecided} undecided.")?;
        for (origin, how) in
            [(Origin::Picked, "by search"), (Origin::Audit, "at random, as a check for stopping")]
        {
            if let count @ 1.. = state.first_decisions().filter(|it| it.origin == origin).count() {
                write!(text, " Of these, {count} came up {how}.")?;
            }
        }
        text += &agreement_sentence(status);

        write!(text, " That left {} unscreened.", counted(prisma.not_screened, "record"))?;
        write!(text, " {}", self.stopping_sentences(status)?)?;
        Ok(text)
    }

    /// The paragraph of a project that learns a model, or seeks the best numbers.
    fn labelling_paragraph(&self, status: &Status) -> Result<String> {
        let mut text = format!("The pool had {}", counted(status.rows, "record"));
        write!(text, ", with {}.", counted(status.duplicates, "duplicate"))?;
        if status.priors > 0 {
            write!(
                text,
                " Prior knowledge was the labels of {}.",
                counted(status.priors, "record")
            )?;
        }
        text += &self.strategy_sentence("labelling");
        let reviewers = status.reviewers.iter().filter(|reviewer| reviewer.decisions > 0).count();
        let labelled = counted(status.labelled - status.priors, "record");
        write!(text, " {} labelled {labelled}.", counted(reviewers, "reviewer"))?;
        text += &agreement_sentence(status);
        if !status.classes.is_empty() {
            let classes = status.classes.iter().map(|it| format!("{} ({})", it.name, it.count));
            write!(text, " The classes were {}.", classes.collect::<Vec<_>>().join(", "))?;
        }
        if let Some(best) = status.best.first() {
            write!(text, " The best value was {}.", best.value)?;
        }
        if let Some(quality) = &status.quality
            && let Some(summary) = quality.summary()
        {
            write!(text, " Of the labelled records, {} were drawn at random", quality.checks)?;
            write!(text, " and predicted before the model learnt from them: {summary}.")?;
        }
        Ok(text)
    }

    fn strategy_sentence(&self, work: &str) -> String {
        let mut strategies: Vec<&str> = Vec::new();
        for name in self.state.first_decisions().filter_map(|first| first.strategy.as_deref()) {
            if !strategies.contains(&name) {
                strategies.push(name);
            }
        }
        if strategies.is_empty() {
            return String::new();
        }
        let (version, names) = (env!("CARGO_PKG_VERSION"), strategies.join(", then "));
        format!(
            " Active learning in rarefind {version} (strategy: {names}) chose the order of {work}."
        )
    }

    fn stopping_sentences(&self, status: &Status) -> Result<String> {
        let parameters = self.state.settings.stop.iter().filter(|(key, _)| *key != "use");
        let parameters: String =
            parameters.map(|(key, value)| format!(", {key} {value}")).collect();
        let met = |verdict: &Stopping| if verdict.stop { "met" } else { "not met" };
        let chosen @ Stopping { rule, message, .. } = &status.stopping;
        let mut text =
            format!("The stopping rule ({rule}{parameters}) was {}. {message}", met(chosen));
        for other in &status.other_rules {
            write!(text, " For comparison, the {} rule was {}.", other.rule, met(other))?;
            if other.stop && other.message != *message {
                write!(text, " {}", other.message)?;
            }
        }
        Ok(text)
    }
}

fn agreement_sentence(status: &Status) -> String {
    let Some(agreement) = &status.agreement else { return String::new() };
    let (pairs, agreed) = (counted(agreement.pairs, "record"), agreement.agreed);
    let kappa =
        agreement.kappa.map(|kappa| format!(" (Cohen's kappa {kappa:.2})")).unwrap_or_default();
    format!(" Two reviewers labelled {pairs} independently and agreed on {agreed}{kappa}.")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
