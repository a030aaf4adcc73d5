//! What a stopper may know of a project.
//!
//! A draw says nothing of a record that came later. So records that are added to an advanced
//! search form a cohort of their own, and the rule must be met in each cohort.

use crate::Settings;
use crate::event::{Cause, Event};
use crate::project::Change;
use crate::state::State;
use anyhow::{Context, Result};
use rarefind_core::{Draws, Kind, Order, Spec, Stopping, Verdict, positives};
use rarefind_formats::Role;
use std::collections::BTreeMap;
use std::ops::Range;

/// For each cohort, the entry before which offers are no draws.
#[derive(Default)]
pub(crate) struct Cohorts {
    first: i64,
    later: Vec<i64>,
}

impl Cohorts {
    fn latest(&self) -> usize {
        self.later.len()
    }

    fn draws_since(&self, cohort: usize) -> i64 {
        cohort.checked_sub(1).map_or(self.first, |later| self.later[later])
    }
}

/// Records that are judged together.
///
/// Its draws are in the order in which they were handed out. That of the answers would not do:
/// whoever fills in the positives of a batch first would make a run of negatives out of the rest.
#[derive(Clone, Default)]
pub(crate) struct Cohort {
    labels: Vec<bool>,
    orders: Vec<Order>,
    records: usize,
    unseen: usize,
    /// The positives that are known, drawn or not.
    found: usize,
}

/// Every cohort, oldest first.
pub(crate) struct Evidence {
    cohorts: Vec<Cohort>,
}

/// Where the next records should come from.
pub(crate) struct Focus<'a> {
    /// The draws that decide whether they are random.
    pub draws: Draws<'a>,
    /// The untaken rows that must wait.
    pub resting: Vec<u32>,
}

impl State {
    /// Applies [`Event::Recount`].
    pub(crate) fn recount(&mut self, id: i64) {
        self.cohorts = Cohorts { first: id, later: Vec::new() };
        for row in &mut self.rows {
            row.cohort = 0;
        }
    }

    /// Applies [`Event::Late`].
    pub(crate) fn arrive(&mut self, rows: Range<u32>, apart: bool, id: i64) -> Result<()> {
        let rows = self.rows.get_mut(rows.start as usize..rows.end as usize);
        let rows = rows.context("its records are missing")?;
        if apart {
            self.cohorts.later.push(id);
        }
        *self.cohorts.later.last_mut().unwrap_or(&mut self.cohorts.first) = id;
        for row in rows {
            row.cohort = self.cohorts.latest();
        }
        Ok(())
    }

    /// The driver of a rule, given as a table like [`Settings::stop`](crate::Settings::stop).
    pub(crate) fn stopping(&self, rule: &toml::Table) -> Result<Stopping> {
        Stopping::new(&Spec::parse(Kind::Stopper, &rule.clone().into())?, self.has_abstracts())
    }

    /// The rule that steers the search. One whose plugin is not loaded steers nothing.
    pub(crate) fn steering_rule(&self) -> Option<Stopping> {
        self.stopping(&self.settings.stop).ok().filter(|_| self.is_search())
    }

    pub(crate) fn has_abstracts(&self) -> bool {
        self.import().is_ok_and(|import| import.schema.with_role(Role::Abstract).is_some())
    }
}

impl Cohort {
    pub fn draws(&self) -> Draws<'_> {
        let mut draws = Draws::new(&self.labels, &self.orders, self.unseen);
        draws.other_positives = self.found - positives(&self.labels);
        draws
    }
}

/// The order of each arm of a strategy. It is empty if the strategy's plugin is not loaded.
fn orders_of(settings: &Settings) -> Vec<Order> {
    let arms = settings.parsed_strategy().map_or(Vec::new(), |strategy| strategy.arms);
    arms.iter().map(|arm| arm.scorer.scorer().map_or(Order::Other, |it| it.order())).collect()
}

impl Evidence {
    pub fn new(state: &State) -> Self {
        let mut cohorts = vec![Cohort::default(); state.cohorts.latest() + 1];
        let mut strategies = BTreeMap::new();
        for (place, offer) in state.offers.iter().enumerate() {
            let row = &state.rows[offer.row as usize];
            if let Some(label) = row.standing.label()
                && row.duplicate_of.is_none()
                && offer.id > state.cohorts.draws_since(row.cohort)
                && state.proposal(offer.row) == Some(place)
            {
                let cohort = &mut cohorts[row.cohort];
                cohort.labels.push(label);
                cohort.orders.push(match &offer.cause {
                    Cause::Strategy(picked) => {
                        let replaced = &state.replaced_settings;
                        let era = replaced.partition_point(|old| old.until < offer.id);
                        let settings =
                            replaced.get(era).map_or(&state.settings, |old| &old.settings);
                        let arms = strategies.entry(era).or_insert_with(|| orders_of(settings));
                        arms.get(picked.arm).copied().unwrap_or_default()
                    }
                    Cause::Audit => Order::Random,
                    Cause::Second { .. } | Cause::Check(_) => Order::Other,
                });
            }
        }
        for row in state.rows.iter().filter(|row| row.duplicate_of.is_none()) {
            let cohort = &mut cohorts[row.cohort];
            cohort.records += 1;
            cohort.unseen += usize::from(row.standing.label().is_none());
            cohort.found += usize::from(row.standing.label() == Some(true));
        }
        Self { cohorts }
    }

    /// The draws of each cohort that has unseen records.
    pub fn unfinished(&self) -> impl Iterator<Item = Draws<'_>> {
        self.cohorts.iter().filter(|cohort| cohort.unseen > 0).map(Cohort::draws)
    }

    /// The number of draws.
    pub fn count(&self) -> usize {
        self.cohorts.iter().map(|cohort| cohort.labels.len()).sum()
    }

    /// The negatives in a row at the end of the largest cohort's draws.
    pub fn since_positive(&self) -> usize {
        let largest = self.cohorts.iter().max_by_key(|cohort| cohort.records);
        largest.map_or(0, |it| it.labels.iter().rev().take_while(|&&label| !label).count())
    }

    /// The verdict on all the cohorts. Its statistic is that of the first in which the rule is not
    /// met, or else of the first.
    pub fn verdict(&self, rule: &Stopping) -> Verdict {
        if self.cohorts.len() == 1 || self.unfinished().next().is_none() {
            return rule.verdict(&self.cohorts[0].draws());
        }
        let mut verdicts = Vec::new();
        let mut sentences = Vec::new();
        let mut screened_whole = 0;
        for (place, cohort) in self.cohorts.iter().enumerate() {
            if cohort.unseen == 0 {
                screened_whole += cohort.records;
                continue;
            }
            let verdict = rule.verdict(&cohort.draws());
            let which = if place == 0 { "Earlier records" } else { "Later records" };
            sentences
                .push(format!("{which} ({}), on their own: {}", cohort.records, verdict.message));
            verdicts.push(verdict);
        }
        if screened_whole > 0 {
            sentences.push(format!("The other records ({screened_whole}) were screened whole."));
        }
        let deciding = verdicts.iter().find(|verdict| !verdict.stop).unwrap_or(&verdicts[0]);
        Verdict { message: sentences.join(" "), ..*deciding }
    }

    /// A cohort that wants a sample has the reviewers to itself, and one in which the rule is met
    /// waits for the others. None waits for a cohort that has nothing to hand out.
    pub fn focus(&self, state: &State, rule: &Stopping) -> Focus<'_> {
        if self.cohorts.len() == 1 {
            return Focus { draws: self.cohorts[0].draws(), resting: Vec::new() };
        }
        let untaken = || state.shown_rows().filter(|&row| state.is_untaken(row));
        let cohort_of = |row: u32| state.rows[row as usize].cohort;
        let mut is_due = vec![false; self.cohorts.len()];
        for row in untaken() {
            is_due[cohort_of(row)] = true;
        }
        for (is_due, cohort) in is_due.iter_mut().zip(&self.cohorts) {
            *is_due = *is_due && !rule.stops(&cohort.draws());
        }
        let mut due = (0..self.cohorts.len()).filter(|&place| is_due[place]);
        let Some(first) = due.clone().next() else {
            return Focus { draws: Draws::new(&[], &[], 0), resting: Vec::new() };
        };
        let sampling = due.find(|&place| rule.samples(&self.cohorts[place].draws()));
        let rests = |place: usize| sampling.map_or(!is_due[place], |sampling| place != sampling);
        Focus {
            draws: self.cohorts[sampling.unwrap_or(first)].draws(),
            resting: untaken().filter(|&row| rests(cohort_of(row))).collect(),
        }
    }
}

impl Change<'_> {
    /// Gives a cohort to rows that have just become unseen, and says whether it is a new one.
    ///
    /// They join the latest cohort, whose draws then start afresh, only if that loses little: the
    /// rule was not met, and it had fewer draws than there are newcomers.
    pub(crate) fn admit(&mut self, rows: Range<u32>) -> Result<bool> {
        let state = &*self.state;
        let latest = state.cohorts.latest();
        let mut cohort = Evidence::new(state).cohorts.swap_remove(latest);
        let mut newcomers = 0;
        let shown = state.rows[rows.start as usize..rows.end as usize].iter();
        for row in shown.filter(|row| row.duplicate_of.is_none() && row.standing.label().is_none())
        {
            newcomers += 1;
            cohort.unseen -= usize::from(row.cohort == latest);
        }
        let was_met = state.steering_rule().is_some_and(|rule| rule.stops(&cohort.draws()));
        let apart = was_met || newcomers <= cohort.labels.len();
        self.log(Event::Late { rows, apart })?;
        Ok(apart)
    }
}
