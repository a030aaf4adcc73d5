//! Refuses a write that would replace something that its author has not seen.
//!
//! A state is named by the newest entry of the log that it includes. Only what a write replaces is
//! compared with it, so people who work on different things never stand in each other's way.

use crate::refused::{Ground, Refused};
use crate::state::State;
use crate::{Edit, Project, Settings};
use anyhow::Result;
use serde_json::{Map, Value};
use std::fmt::Display;

impl Project {
    /// The state that the last call showed, for a later write to say that it is based on.
    pub fn as_of(&self) -> i64 {
        self.state.last
    }

    /// Catches up with what others wrote, as each call that reads or writes does first.
    pub fn refresh(&mut self) -> Result<()> {
        self.catch_up()
    }
}

fn stale(what: impl Display) -> anyhow::Error {
    Refused::new(Ground::Stale, format!("{what}, so nothing was changed")).into()
}

impl State {
    /// A state beyond the log's end is one of another copy of the project.
    fn is_unseen(&self, changed: i64, based_on: Option<i64>) -> bool {
        based_on.is_some_and(|seen| changed > seen || seen > self.last)
    }

    /// Checks a change of `what`, which entry `changed` last set.
    pub fn check_unchanged(
        &self,
        what: impl Display,
        changed: i64,
        based_on: Option<i64>,
    ) -> Result<()> {
        match self.is_unseen(changed, based_on) {
            true => Err(stale(format_args!("{what} changed elsewhere in the meantime"))),
            false => Ok(()),
        }
    }

    /// Checks a new decision on `row`, which is shown for that of the edit.
    pub fn check_decision(&self, row: u32, reviewer: &str, edit: &Edit) -> Result<()> {
        // A blind opinion replaces nothing, and a refusal would tell that there is another.
        let replaces = !self.is_blind(row, reviewer) && self.decided(row).next().is_some();
        let changed = self.rows[row as usize].changed.max(self.rows[edit.row as usize].changed);
        if !(replaces || edit.resolve) || !self.is_unseen(changed, edit.based_on) {
            return Ok(());
        }
        let now = self.word(self.standing_for(row, reviewer));
        let ruling = self.ruling(row).filter(|ruling| !ruling.reviewer.is_empty());
        let by = ruling.map(|ruling| format!(" by {}", ruling.reviewer)).unwrap_or_default();
        Err(stale(format_args!("row {} became `{now}`{by} in the meantime", edit.row)))
    }

    /// Checks that the settings that `new` changes are as they were in the state `based_on`.
    pub fn check_settings(&self, new: &Settings, based_on: Option<i64>) -> Result<()> {
        let Some(based_on) = based_on else { return Ok(()) };
        let seen = self.replaced_settings.iter().find(|old| old.until > based_on);
        let seen = by_name(seen.map_or(&self.settings, |old| &old.settings))?;
        let new = by_name(new)?;
        for (name, now) in by_name(&self.settings)? {
            if new[&name] != now && (seen[&name] != now || based_on > self.last) {
                return Err(stale(format_args!("`{name}` changed elsewhere in the meantime")));
            }
        }
        Ok(())
    }
}

/// Each thing that a user sets by itself. The strategy's text follows from several of them.
fn by_name(settings: &Settings) -> Result<Map<String, Value>> {
    let mut all: Map<String, Value> = serde_json::from_value(serde_json::to_value(settings)?)?;
    all.remove("strategy_toml");
    all.insert("keywords".into(), settings.keywords.include.clone().into());
    all.insert("keywords against".into(), settings.keywords.exclude.clone().into());
    Ok(all)
}
