//! A log that replays, from the entries that are left of one.
//!
//! Entries name one another by number, so an empty one takes the place of each that is lost.

use super::LostEntries;
use crate::event::Event;
use crate::state::State;
use crate::store::{Salvage, StoredEntry};
use anyhow::{Result, ensure};
use regex::Regex;

#[derive(Default)]
pub(super) struct MendedLog {
    /// Numbered from 1.
    pub entries: Vec<StoredEntry>,
    pub state: State,
    pub lost: Vec<LostEntries>,
    pub revoked: Vec<String>,
    /// The time of the newest entry that was kept.
    pub last_at: String,
    /// Where the newest import is in `entries`.
    newest_import: usize,
}

impl MendedLog {
    pub fn new(salvage: &mut Salvage) -> Result<Self> {
        let named_row = Regex::new(r#""row":([0-9]+)"#)?;
        let last_found = salvage.entries.keys().next_back().copied().unwrap_or(0);
        let mut log = Self::default();
        for id in 1..=last_found {
            let found = salvage.entries.remove(&id);
            if let Some(found) = &found {
                ensure!(
                    !salvage.has_checksums || Event::parse(&found.event).is_ok(),
                    "entry {id} is from a newer version of rarefind; upgrade rarefind to rescue it"
                );
            }
            let remains = found.as_ref().map(|found| found.event.clone());
            if !found.is_some_and(|found| log.keep(found, salvage.length)) {
                salvage.altered_events.extend(remains.map(|event| (id, event)));
                log.lose(id, id);
                log.add(&Event::Nothing)?;
            }
        }
        ensure!(
            log.state.import().is_ok(),
            "nothing can be rescued: it is not a project, or the entry that describes its columns \
             is lost. Go back to a backup, or make the project again and read your last export \
             with `rarefind label --from`"
        );
        // What is left of a log that has only lost its end is as true as it once was.
        if log.lost.iter().any(|lost| lost.before.is_some()) {
            log.add(&Event::Recount)?;
        }
        if let Some(last_id) = salvage.last_id.filter(|&last_id| last_id > last_found) {
            log.lose(last_found + 1, last_id);
        }
        if !log.lost.is_empty() || salvage.last_id.is_none() {
            log.revoke_links()?;
        }
        for lost in &mut log.lost {
            let remains = salvage.altered_events.range(lost.first..=lost.last);
            let named = remains.filter_map(|(_, event)| named_row.captures(event)?[1].parse().ok());
            lost.rows = named.collect();
            lost.rows.sort_unstable();
            lost.rows.dedup();
        }
        Ok(log)
    }

    /// Keeps an entry if it fits the log so far, and says whether it does.
    fn keep(&mut self, mut stored: StoredEntry, most_rows: usize) -> bool {
        let Ok(mut entry) = stored.line().entry(self.entries.len() as i64 + 1) else {
            return false;
        };
        match &mut entry.event {
            Event::Import(import) if import.sources.iter().any(|it| it.rows > most_rows) => {
                return false;
            }
            Event::Import(_) => self.newest_import = self.entries.len(),
            // A decision stands without the offer that it answered.
            Event::Decision(decided) if decided.offer.is_some_and(|id| !self.has_offer(id)) => {
                decided.offer = None;
                let Ok(event) = serde_json::to_string(&entry.event) else { return false };
                stored.event = event;
            }
            _ => {}
        }
        if self.state.apply(entry).is_err() {
            return false;
        }
        if let Some(lost) = self.lost.last_mut() {
            lost.before.get_or_insert_with(|| stored.at.clone());
        }
        self.last_at.clone_from(&stored.at);
        self.entries.push(stored);
        true
    }

    fn has_offer(&self, id: i64) -> bool {
        self.state.offers.binary_search_by_key(&id, |offer| offer.id).is_ok()
    }

    fn lose(&mut self, first: i64, last: i64) {
        match self.lost.last_mut().filter(|lost| lost.last + 1 == first) {
            Some(lost) => lost.last = last,
            None => {
                let after = Some(self.last_at.clone()).filter(|at| !at.is_empty());
                self.lost.push(LostEntries { first, last, after, before: None, rows: Vec::new() });
            }
        }
    }

    /// A lost entry may have revoked any of them.
    fn revoke_links(&mut self) -> Result<()> {
        let names = self.state.reviewers.keys().filter(|name| self.state.roster.has_link(name));
        self.revoked = names.cloned().collect();
        self.revoked.clone().into_iter().try_for_each(|name| self.add(&Event::Revoke { name }))
    }

    /// Adds an entry of the rescue's own.
    fn add(&mut self, event: &Event) -> Result<()> {
        let event = serde_json::to_string(event)?;
        let at = self.last_at.clone();
        let stored = StoredEntry { at, reviewer: String::new(), request: None, event };
        self.state.apply(stored.line().entry(self.entries.len() as i64 + 1)?)?;
        self.entries.push(stored);
        Ok(())
    }

    /// Gives the records another identity, so that no cache of the old ones is taken for theirs.
    pub fn rename_records(&mut self) -> Result<()> {
        let stored = &mut self.entries[self.newest_import];
        let mut event = Event::parse(&stored.event)?;
        if let Event::Import(import) = &mut event {
            import.identity += "-rescued";
        }
        stored.event = serde_json::to_string(&event)?;
        Ok(())
    }
}
