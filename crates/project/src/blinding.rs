//! What a reviewer may know of the others' opinions.
//!
//! Under double screening, a record that still lacks an opinion looks untouched to everyone who has
//! given none. One that has both is open to all, so that a third person can settle it.

use crate::event::Event;
use crate::state::State;
use crate::{Project, Remark, Standing};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// When blinding was lifted. An opinion that someone may have read is not one that they are blind to.
#[derive(Default)]
pub(crate) struct Blinding {
    /// The entry that last turned double screening off.
    pub lifted_for_all: i64,
    /// Each reviewer's last [`Event::Unblind`].
    pub lifted_for: BTreeMap<String, i64>,
}

impl Blinding {
    /// Whether a reviewer was ever shown the decision of entry `id` without having decided.
    pub fn has_shown(&self, id: i64, reviewer: &str) -> bool {
        id < self.lifted_for_all || self.lifted_for.get(reviewer).is_some_and(|&at| id < at)
    }

    pub fn rename(&mut self, name: &str, to: &str) {
        if let Some(at) = self.lifted_for.remove(name) {
            let kept = self.lifted_for.entry(to.to_owned()).or_default();
            *kept = at.max(*kept);
        }
    }
}

impl Project {
    /// How many records have a decision, note or tag that is kept from this reviewer or, without
    /// one, from anybody.
    pub fn blinded(&mut self, reviewer: Option<&str>) -> Result<usize> {
        self.catch_up()?;
        let state = &self.state;
        let reviewer = reviewer.map_or(Ok(ANYBODY.to_owned()), |name| state.reviewer(name))?;
        let keeps_something = |&row: &u32| {
            state.is_blind(row, &reviewer)
                && (state.decided(row).next().is_some()
                    || state.remarks(row).any(|remark| remark.reviewer != reviewer))
        };
        Ok(state.shown_rows().filter(keeps_something).count())
    }

    /// Records that a reviewer is being shown every opinion so far. What they later say of those
    /// records is left out of the [agreement](crate::Agreement).
    pub fn unblind(&mut self, reviewer: &str) -> Result<()> {
        self.change(Some(reviewer), None, |change| change.log(Event::Unblind))
    }

    /// The tags in use that a reviewer may see.
    pub fn tags(&mut self, reviewer: &str) -> Result<Vec<String>> {
        let reviewer = self.meet(reviewer)?;
        Ok(self.state.tags_seen_by(Some(&reviewer)))
    }
}

/// No reviewer has this name, so it has given no opinion.
const ANYBODY: &str = "";

impl State {
    /// Whether what others think of a row is kept from this reviewer.
    pub fn is_blind(&self, row: u32, reviewer: &str) -> bool {
        self.settings.double && self.opinions_wanted(row) > 0 && self.own(row, reviewer).is_none()
    }

    pub fn standing_for(&self, row: u32, reviewer: &str) -> Standing {
        if self.is_blind(row, reviewer) { Standing::Open } else { self.rows[row as usize].standing }
    }

    pub fn remarks_for(&self, row: u32, reviewer: &str) -> impl Iterator<Item = &Remark> {
        self.remarks(row).filter(move |it| it.reviewer == reviewer || !self.is_blind(row, reviewer))
    }

    /// The tags that a reviewer may see or, without one, that anybody may.
    pub fn tags_seen_by(&self, reviewer: Option<&str>) -> Vec<String> {
        let reviewer = reviewer.unwrap_or(ANYBODY);
        let remarks = self.remarks.keys().flat_map(|&row| self.remarks_for(row, reviewer));
        let tags: BTreeSet<&String> = remarks.flat_map(|remark| &remark.tags).collect();
        tags.into_iter().cloned().collect()
    }
}
