//! Whether a project's search may end: what the rules say, and what must be settled first.

use crate::Standing;
use crate::evidence::Evidence;
use crate::state::State;
use rarefind_core::Verdict;
use serde::Serialize;
use toml::{Table, toml};

/// Whether the search may end.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Stopping {
    /// The stopper's name.
    pub rule: String,
    /// Whether it may.
    pub stop: bool,
    /// The rule's own figure, such as a p-value.
    pub statistic: Option<f64>,
    /// What to do now, in a few words.
    pub headline: &'static str,
    /// The verdict in plain words.
    pub message: String,
}

impl Stopping {
    pub(crate) fn is_absent(&self) -> bool {
        self.rule.is_empty()
    }
}

/// The rule `name`, with the target of the rule `chosen`.
fn with_target(name: &str, chosen: &Table) -> Table {
    let mut rule = toml! { use = name };
    for key in ["recall", "confidence"] {
        rule.extend(chosen.get(key).map(|value| (key.to_owned(), value.clone())));
    }
    rule
}

/// The rule with a proof, held to the same target as the rule `chosen`.
pub(crate) fn proven_rule(chosen: &Table) -> Table {
    with_target("hypergeometric", chosen)
}

fn name_of(rule: &Table) -> &str {
    rule.get("use").and_then(|name| name.as_str()).unwrap_or_default()
}

/// Gives the verdicts on one state of a project.
pub(crate) struct Judge<'a> {
    state: &'a State,
    evidence: &'a Evidence,
    open: usize,
    skipped: usize,
    /// The records that are likelier to be positive than the unseen ones that they count among.
    /// A lone vote is one of them whichever way it went, since the verdict must not give it away.
    unsettled: Vec<String>,
}

impl<'a> Judge<'a> {
    /// `count` gives the number of records with a standing.
    pub fn new(
        state: &'a State,
        evidence: &'a Evidence,
        count: impl Fn(Standing) -> usize,
    ) -> Self {
        let unsettled = [
            ("records in batches that are still out", state.waiting().filter(|it| it.sent).count()),
            ("records that await a second opinion", count(Standing::Awaiting)),
            ("conflicts", count(Standing::Conflict)),
        ];
        let unsettled = unsettled.into_iter().filter(|&(_, count)| count > 0);
        Self {
            state,
            evidence,
            open: count(Standing::Open),
            skipped: count(Standing::Skip),
            unsettled: unsettled.map(|(what, count)| format!("the {what} ({count})")).collect(),
        }
    }

    /// The verdict of the project's own rule.
    pub fn chosen(&self) -> Stopping {
        self.by(&self.state.settings.stop)
    }

    /// The verdicts of the proven rule and, on a review, of the calibrated one, unless it is chosen.
    pub fn others(&self) -> Vec<Stopping> {
        let settings = &self.state.settings;
        let mut rules = vec![proven_rule(&settings.stop)];
        if self.state.has_abstracts() {
            rules.push(toml! { use = "calibrated" });
        }
        rules.retain(|rule| self.state.is_search() && name_of(rule) != name_of(&settings.stop));
        rules.iter().map(|rule| self.by(rule)).collect()
    }

    /// The p-value that some journals ask for.
    pub fn callaghan_p(&self) -> Option<f64> {
        self.by(&with_target("callaghan", &self.state.settings.stop)).statistic
    }

    fn by(&self, rule: &Table) -> Stopping {
        if !self.state.is_search() {
            return Stopping::default();
        }
        let no_verdict = |message| Verdict { stop: false, statistic: None, message };

        let Verdict { stop: is_met, statistic, mut message } = match self.state.stopping(rule) {
            Ok(stopping) => self.evidence.verdict(&stopping),
            Err(fault) => no_verdict(format!("The stopping rule is not available: {fault}")),
        };
        let mut to_settle = self.unsettled.clone();
        let stop = is_met && to_settle.is_empty();
        let headline = if stop {
            if self.skipped > 0 {
                let skipped = self.skipped;
                message +=
                    &format!(" Look again at the skipped records ({skipped}) before you stop.");
            }
            "You may stop"
        } else if is_met {
            message = format!("The rule is met, but first settle {}.", to_settle.join(" and "));
            "Nearly done"
        } else if self.open == 0 {
            if self.skipped > 0 {
                to_settle.push(format!("the skipped records ({})", self.skipped));
            }
            if !to_settle.is_empty() {
                message = format!("To finish, settle {}.", to_settle.join(" and "));
            }
            "Nothing new is left to screen"
        } else if self.is_budget_spent() {
            "The budget is spent"
        } else {
            "Keep going"
        };
        Stopping { rule: name_of(rule).to_owned(), stop, statistic, headline, message }
    }

    fn is_budget_spent(&self) -> bool {
        let state = self.state;
        state.settings.budget.is_some_and(|budget| {
            let answered = state.shown_rows().filter_map(|row| state.proposal(row));
            answered.filter(|&offer| state.offers[offer].id > state.strategy_since).count()
                >= budget
        })
    }
}
