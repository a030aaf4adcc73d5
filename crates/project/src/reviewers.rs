//! Who takes part: their names, and the personal links by which a server knows them.

use crate::event::Event;
use crate::refused::{checked_name, require};
use crate::state::State;
use crate::{DEFAULT_REVIEWER, Project};
use anyhow::Result;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Someone who has taken part or been invited.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Member {
    /// Their name.
    pub name: String,
    /// Whether they have a link that works.
    pub invited: bool,
    /// Their decisions that were not undone.
    pub decisions: usize,
    /// The records that they hold.
    pub held: usize,
}

/// What leads to a reviewer, beside their name.
#[derive(Default)]
pub(crate) struct Roster {
    /// The owner of each working link, by the hash of its token.
    links: BTreeMap<String, String>,
    /// Who now has each former name, by that name in lower case. A script or a server that still
    /// uses it would otherwise make a second reviewer of the same person.
    former_names: BTreeMap<String, String>,
}

impl Roster {
    pub fn invite(&mut self, name: String, hash: String) {
        self.revoke(&name);
        self.links.insert(hash, name);
    }

    pub fn revoke(&mut self, name: &str) {
        self.links.retain(|_, owner| owner != name);
    }

    pub fn has_link(&self, name: &str) -> bool {
        self.links.values().any(|owner| owner == name)
    }
}

impl Project {
    /// Stores the hash of a new or known reviewer's personal link, which ends any earlier one of
    /// theirs. It returns their name as the project spells it.
    pub fn set_link(&mut self, name: &str, hash: &str) -> Result<String> {
        self.change(None, None, |change| {
            let known = change.state.reviewer(name)?;
            // A newcomer of that name must not be handed someone else's place.
            require!(
                known.to_lowercase() == name.trim().to_lowercase(),
                "`{name}` is now called `{known}`; invite them by that name, or choose another"
            );
            change.log(Event::Invite { name: known.clone(), hash: hash.to_owned() })?;
            Ok(known)
        })
    }

    /// Ends a reviewer's link, and gives back the records that they hold. Their decisions stay.
    pub fn revoke(&mut self, name: &str) -> Result<()> {
        self.change(None, None, |change| {
            let name = change.state.known_reviewer(name)?;
            if change.state.roster.has_link(&name) {
                change.log(Event::Revoke { name: name.clone() })?;
            }
            change.release_all(&name).map(drop)
        })
    }

    /// The reviewer whose link has this hash, if it works.
    pub fn owner_of_link(&mut self, hash: &str) -> Result<Option<String>> {
        self.catch_up()?;
        Ok(self.state.roster.links.get(hash).cloned())
    }

    /// Gives a reviewer's work, holds and link a new name. The old name goes on meaning them.
    ///
    /// If the new one is another reviewer's, the two become one for good, which takes `merge`. Their
    /// two opinions of a record then count as one, and it waits for a second again.
    pub fn rename(&mut self, name: &str, to: &str, merge: bool) -> Result<()> {
        self.change(None, None, |change| {
            let name = change.state.known_reviewer(name)?;
            let other = change.state.reviewer(to)?;
            let is_taken = other != name && change.state.is_reviewer(&other);
            require!(
                merge || !is_taken,
                "`{other}` is another reviewer; if they are the same person, merge them"
            );
            let to = if is_taken { other } else { to.trim().to_owned() };
            if to == name { Ok(()) } else { change.log(Event::Rename { name, to }) }
        })
    }

    /// Makes a name known before anything is done under it.
    pub fn join(&mut self, reviewer: &str) -> Result<()> {
        self.change(Some(reviewer), None, |change| {
            let is_known = change.state.reviewers.contains_key(&change.reviewer);
            if is_known { Ok(()) } else { change.log(Event::Nothing) }
        })
    }

    /// Everyone who has taken part or been invited, by name.
    pub fn members(&mut self) -> Result<Vec<Member>> {
        self.catch_up()?;
        let state = &self.state;
        let member = |(name, decisions): (&String, &Vec<usize>)| Member {
            name: name.clone(),
            invited: state.roster.has_link(name),
            decisions: decisions.len(),
            held: state.waiting().filter(|offer| offer.reviewer == *name).count(),
        };
        Ok(state.reviewers.iter().map(member).collect())
    }

    /// A reviewer's name as it is now spelt.
    pub fn name_of(&mut self, reviewer: &str) -> Result<String> {
        self.meet(reviewer)
    }
}

impl State {
    /// A name as the log spells it, so that "ann" and "Ann" are not two opinions.
    pub fn reviewer(&self, name: &str) -> Result<String> {
        let name = checked_name("the reviewer's name", name)?;
        let lower = name.to_lowercase();
        let known = self.reviewers.keys().find(|known| known.to_lowercase() == lower);
        let known = known.or_else(|| self.roster.former_names.get(&lower));
        let name = if lower == DEFAULT_REVIEWER { DEFAULT_REVIEWER } else { name };
        Ok(known.map_or(name, String::as_str).to_owned())
    }

    /// Whoever gives no name is always there, even before they have done anything.
    fn is_reviewer(&self, name: &str) -> bool {
        self.reviewers.contains_key(name) || name == DEFAULT_REVIEWER
    }

    /// As [`reviewer`](Self::reviewer), but a misspelt name is refused.
    fn known_reviewer(&self, name: &str) -> Result<String> {
        let name = self.reviewer(name)?;
        require!(
            self.is_reviewer(&name),
            "{}",
            rarefind_core::unknown("reviewer", &name, self.reviewers.keys().map(String::as_str))
        );
        Ok(name)
    }

    /// Applies [`Event::Rename`], which is entry `id`.
    pub fn rename(&mut self, name: &str, to: &str, id: i64) {
        let Roster { links, former_names } = &mut self.roster;
        let names = (self.decisions.iter_mut().map(|logged| &mut logged.decision.reviewer))
            .chain(self.offers.iter_mut().map(|offer| &mut offer.reviewer))
            .chain(links.values_mut())
            .chain(former_names.values_mut());
        for old in names.filter(|old| *old == name) {
            to.clone_into(old);
        }
        former_names.insert(name.to_lowercase(), to.to_owned());

        let moved = self.reviewers.remove(name).unwrap_or_default();
        let rows: BTreeSet<u32> = (moved.iter().map(|&place| self.decisions[place].decision.row))
            .chain(self.waiting().map(|offer| offer.row))
            .collect();
        let own = self.reviewers.entry(to.to_owned()).or_default();
        own.extend(moved);
        own.sort_unstable();

        self.rename_remarks(name, to, id);
        self.blinding.rename(name, to);
        self.forget_pairs_of_one();
        self.judge_again(rows, id);
    }
}
