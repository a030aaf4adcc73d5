//! Which records a reviewer looks at next.

use crate::event::{Cause, Event};
use crate::evidence::Evidence;
use crate::project::Change;
use crate::quality::draw_checks;
use crate::refused::require;
use crate::state::{Offer, State};
use crate::{Project, Record, Standing, limits};
use anyhow::Result;

impl Project {
    /// The records to look at now, or none if nothing is left for this reviewer.
    ///
    /// They are held for the reviewer, and stay the same until that reviewer decides something.
    /// After [`undo`](Self::undo), the record whose decision was undone comes first.
    pub fn next(&mut self, reviewer: &str, count: usize) -> Result<Vec<Record>> {
        let reviewer = self.meet(reviewer)?;
        let rows = self.take(&reviewer, count, false)?;
        self.show(&reviewer, &rows)
    }

    /// Gives back every record that a reviewer holds, and says how many there were.
    pub fn release(&mut self, reviewer: &str) -> Result<usize> {
        self.change(Some(reviewer), None, |change| change.release_all(&change.reviewer.clone()))
    }

    /// Has `count` rows held for a reviewer. Those that are to be `sent` then stay held.
    pub(crate) fn take(&mut self, reviewer: &str, count: usize, sent: bool) -> Result<Vec<u32>> {
        require!(count <= limits::BATCH, "a batch holds at most {} records", limits::BATCH);
        let held = |state: &State| -> Vec<u32> {
            let own = current(state, reviewer).filter(|offer| offer.sent || !sent);
            own.take(count).map(|offer| offer.row).collect()
        };
        let mut is_filled = held(&self.state).len() == count;
        while !is_filled {
            // The slow part comes before other writers are kept out.
            self.session()?;
            is_filled = self.change(Some(reviewer), None, |change| {
                let suits = change.engine.as_ref().is_some_and(|it| it.suits(change.state));
                if suits { change.fill(count, sent).map(|()| true) } else { Ok(false) }
            })?;
        }
        Ok(held(&self.state))
    }
}

/// A reviewer's offers that nothing has overtaken, oldest first.
fn current<'a>(state: &'a State, reviewer: &'a str) -> impl Iterator<Item = &'a Offer> {
    state.waiting().filter(move |offer| offer.reviewer == reviewer && !is_stale(state, offer))
}

fn is_stale(state: &State, offer: &Offer) -> bool {
    !offer.sent && offer.as_of != state.outlook(&offer.reviewer)
}

impl Change<'_> {
    fn fill(&mut self, count: usize, sent: bool) -> Result<()> {
        // A record on the screen of someone who has gone would otherwise never be seen.
        let yesterday = self.store.yesterday()?;
        let lapsed = self.state.waiting().filter(|offer| match offer.reviewer == self.reviewer {
            true => is_stale(self.state, offer),
            false => !offer.sent && offer.at < yesterday,
        });
        self.release(lapsed.map(|offer| offer.id).collect())?;
        if sent {
            let own = current(self.state, &self.reviewer).take(count).filter(|offer| !offer.sent);
            let offers: Vec<i64> = own.map(|offer| offer.id).collect();
            offers.into_iter().try_for_each(|offer| self.log(Event::Sent { offer }))?;
        }

        let mut lacking = count.saturating_sub(current(self.state, &self.reviewer).count());
        for source in [Self::second_opinions, Self::fresh_rows] {
            if lacking > 0 {
                for (row, cause) in source(self, lacking)? {
                    self.log(Event::Offer { row, sent, cause })?;
                    lacking -= 1;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn release_all(&mut self, reviewer: &str) -> Result<usize> {
        let own = self.state.waiting().filter(|offer| offer.reviewer == reviewer);
        self.release(own.map(|offer| offer.id).collect())
    }

    fn release(&mut self, offers: Vec<i64>) -> Result<usize> {
        offers.iter().try_for_each(|&offer| self.log(Event::Release { offer }))?;
        Ok(offers.len())
    }

    /// The rows that one other reviewer has decided on or holds, in the order they got them.
    fn second_opinions(&mut self, count: usize) -> Result<Vec<(u32, Cause)>> {
        let state = &*self.state;
        let decided = state.decisions.iter().filter(|logged| logged.vote && !logged.undone);
        let decided = decided.map(|logged| logged.decision.row);
        let awaiting =
            decided.filter(|&row| state.rows[row as usize].standing == Standing::Awaiting);
        let awaiting = awaiting.map(|row| (row, state.proposal(row)));
        let mut met = std::collections::HashSet::new();
        let begun = awaiting.chain(state.waiting().map(|offer| (offer.row, offer.first)));
        let free = begun.filter(|&(row, _)| state.is_free(row, &self.reviewer) && met.insert(row));
        let cause =
            |first: Option<usize>| Cause::Second { first: first.map(|at| state.offers[at].id) };
        Ok(free.take(count).map(|(row, first)| (row, cause(first))).collect())
    }

    /// Rows that nobody has: random ones while the stopper takes a sample, or else the strategy's,
    /// with a few checks of the model among them if the goal is to learn.
    fn fresh_rows(&mut self, count: usize) -> Result<Vec<(u32, Cause)>> {
        let state = &*self.state;
        let Some(engine) = self.engine else { return Ok(Vec::new()) };
        let (rule, evidence) = (state.steering_rule(), Evidence::new(state));
        let focus = rule.as_ref().map(|rule| evidence.focus(state, rule));
        engine.rest(focus.as_ref().map_or(&[], |focus| &focus.resting));
        let follower = engine.follow(state)?;
        let checks = draw_checks(state, &mut follower.session, count)?;
        let count = count - checks.len();
        let queries = match rule.zip(focus) {
            Some((rule, focus)) => rule.ask(&mut follower.session, Some(&focus.draws), count)?,
            None => follower.session.ask(count)?,
        };
        let mut picked = follower.describe(state, self.store, queries)?;
        for drawn in checks {
            picked.insert(drawn.place.min(picked.len()), (drawn.row, Cause::Check(drawn.check)));
        }
        std::mem::take(&mut follower.unlogged).into_iter().try_for_each(|event| self.log(event))?;
        Ok(picked)
    }
}
