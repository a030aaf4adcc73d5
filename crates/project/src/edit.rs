//! Decisions, notes and tags, and taking decisions back. None of it needs a model.

use crate::event::{Cause, Decided, Event};
use crate::project::Change;
use crate::refused::{checked_names, checked_text, require};
use crate::{Choice, Decision, Edit, Origin, Project, Saved, Standing};
use anyhow::Result;

/// Stands between tags in a spreadsheet.
pub(crate) const TAG_SEPARATOR: char = ';';

impl Project {
    /// Records one decision.
    pub fn label(&mut self, reviewer: &str, row: u32, choice: Choice) -> Result<Saved> {
        self.edit(reviewer, &[Edit::decide(row, choice)], None)
    }

    /// Records decisions, notes and tags: all of them or none.
    ///
    /// A `request` identifier that this reviewer has used before makes it do nothing, so a request
    /// whose answer was lost can be sent again.
    pub fn edit(&mut self, reviewer: &str, edits: &[Edit], request: Option<&str>) -> Result<Saved> {
        self.change(Some(reviewer), request, |change| {
            let mut saved = Saved { repeated: change.earlier()?.is_some(), ..Saved::default() };
            if !saved.repeated {
                edits.iter().try_for_each(|edit| change.edit(edit, &mut saved))?;
                change.acknowledge()?;
            }
            Ok(saved)
        })
    }

    /// Takes back a reviewer's own latest decisions, and returns them, newest first.
    ///
    /// What each replaced holds again. Notes, tags and labels from files stay.
    pub fn undo(
        &mut self,
        reviewer: &str,
        count: usize,
        request: Option<&str>,
    ) -> Result<Vec<Decision>> {
        self.undo_seen(reviewer, count, request, None)
    }

    /// As [`undo`](Self::undo), but it is refused if the reviewer has decided something after the
    /// state `based_on`, as in another window.
    pub fn undo_seen(
        &mut self,
        reviewer: &str,
        count: usize,
        request: Option<&str>,
        based_on: Option<i64>,
    ) -> Result<Vec<Decision>> {
        self.change(Some(reviewer), request, |change| {
            let earlier = change.earlier()?;
            let places: Vec<usize> = match &earlier {
                Some(entries) => {
                    let undone = entries.iter().filter_map(|entry| match entry.event {
                        Event::Undo { decision } => Some(change.state.decision_at(decision)),
                        _ => None,
                    });
                    undone.collect::<Result<_>>()?
                }
                None => {
                    let own = change.state.reviewers.get(&change.reviewer).into_iter().flatten();
                    own.rev().take(count).copied().collect()
                }
            };
            let undone = places.iter().map(|&place| change.state.decisions[place].decision.clone());
            let undone: Vec<Decision> = undone.collect();
            if earlier.is_none() {
                for &Decision { id, .. } in &undone {
                    change.state.check_unchanged("your last decision", id, based_on)?;
                    change.log(Event::Undo { decision: id })?;
                }
                change.acknowledge()?;
            }
            Ok(undone)
        })
    }
}

impl Change<'_> {
    pub(crate) fn edit(&mut self, edit: &Edit, saved: &mut Saved) -> Result<()> {
        let row = self.state.shown(edit.row)?;
        require!(edit.choice.is_some() || !edit.resolve, "settling a conflict takes a decision");
        if let Some(choice) = edit.choice {
            self.state.check_choice(edit.row, choice)?;
        }
        let own = self.state.own_remark(row, &self.reviewer).cloned().unwrap_or_default();
        let note = edit.note.as_ref().map(|note| checked_text("the note", note)).transpose()?;
        let tags = edit.tags.as_ref().map(|tags| {
            let parts = tags.iter().flat_map(|tag| tag.split(TAG_SEPARATOR));
            checked_names("a tag", &parts.collect::<Vec<_>>())
        });
        let mut events = Vec::new();
        if let Some(text) = note.filter(|note| *note != own.note) {
            let what = format_args!("your note on row {}", edit.row);
            self.state.check_unchanged(what, own.note_changed, edit.based_on)?;
            events.push(Event::Note { row, text });
        }
        if let Some(tags) = tags.transpose()?.filter(|tags| *tags != own.tags) {
            let what = format_args!("your tags on row {}", edit.row);
            self.state.check_unchanged(what, own.tags_changed, edit.based_on)?;
            events.push(Event::Tags { row, tags });
        }
        saved.remarks += events.len();
        if let Some(decided) =
            edit.choice.and_then(|choice| self.decided(row, choice, edit.resolve))
        {
            self.state.check_decision(row, &self.reviewer, edit)?;
            events.push(Event::Decision(decided));
            saved.decisions += 1;
        }
        events.into_iter().try_for_each(|event| self.log(event))
    }

    /// The decision to log, unless the reviewer only repeats their own.
    fn decided(&self, row: u32, choice: Choice, resolve: bool) -> Option<Decided> {
        let state = &*self.state;
        let (standing, own) = (state.rows[row as usize].standing, state.own(row, &self.reviewer));
        let is_arbiter =
            standing == Standing::Conflict && (own.is_none() || !state.settings.double);
        let resolves = resolve || is_arbiter;
        let vote = state.settings.double && !resolves && state.ruling(row).is_none();
        if own.is_some_and(|own| own.choice == choice) && (vote || standing == choice.into()) {
            return None;
        }
        let offer = state.held(row, &self.reviewer);
        let first = offer.and_then(|offer| offer.first).map(|place| &state.offers[place].cause);
        let (origin, strategy) = match first {
            Some(Cause::Strategy(picked)) => (Origin::Proposed, Some(picked.strategy.clone())),
            Some(Cause::Audit | Cause::Check(_)) => (Origin::Audit, None),
            _ if resolves && state.votes(row).len() > 1 => (Origin::Resolution, None),
            _ => (Origin::Picked, None),
        };
        Some(Decided { row, choice, origin, vote, offer: offer.map(|offer| offer.id), strategy })
    }
}
