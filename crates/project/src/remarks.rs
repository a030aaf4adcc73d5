//! Each reviewer's note and tags on a record.

use crate::state::State;
use anyhow::Result;
use serde::Serialize;

/// One reviewer's note and tags on a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// Who wrote them.
    pub reviewer: String,
    /// The note, or nothing.
    pub note: String,
    /// The tags.
    pub tags: Vec<String>,
    /// The entry that last changed the note.
    #[serde(skip)]
    pub(crate) note_changed: i64,
    #[serde(skip)]
    pub(crate) tags_changed: i64,
}

impl Remark {
    pub(crate) fn set_note(&mut self, note: String, id: i64) {
        (self.note, self.note_changed) = (note, id);
    }

    pub(crate) fn set_tags(&mut self, tags: Vec<String>, id: i64) {
        (self.tags, self.tags_changed) = (tags, id);
    }

    /// Takes in what the same person wrote under another name, or on a duplicate.
    pub(crate) fn absorb(&mut self, other: Self, id: i64) {
        if self.note.is_empty() {
            self.set_note(other.note, id);
        } else if !other.note.is_empty() && other.note != self.note {
            self.set_note(format!("{}\n{}", self.note, other.note), id);
        }
        let more: Vec<_> = other.tags.into_iter().filter(|tag| !self.tags.contains(tag)).collect();
        self.set_tags([self.tags.clone(), more].concat(), id);
    }
}

impl State {
    /// The remarks on a row that are not empty, whoever may see them.
    pub fn remarks(&self, row: u32) -> impl Iterator<Item = &Remark> {
        let all = self.remarks.get(&row).into_iter().flatten();
        all.filter(|remark| !remark.note.is_empty() || !remark.tags.is_empty())
    }

    /// A reviewer's remark on a row, even if they have emptied it.
    pub fn own_remark(&self, row: u32, reviewer: &str) -> Option<&Remark> {
        self.remarks.get(&row)?.iter().find(|remark| remark.reviewer == reviewer)
    }

    pub fn remark_mut(&mut self, row: u32, reviewer: String) -> Result<&mut Remark> {
        self.row(row)?;
        let all = self.remarks.entry(row).or_default();
        let place = all.iter().position(|remark| remark.reviewer == reviewer).unwrap_or(all.len());
        if place == all.len() {
            all.push(Remark { reviewer, ..Remark::default() });
        }
        Ok(&mut all[place])
    }

    pub fn rename_remarks(&mut self, name: &str, to: &str, id: i64) {
        for all in self.remarks.values_mut() {
            let Some(place) = all.iter().position(|it| it.reviewer == name) else { continue };
            let moved = all.remove(place);
            match all.iter_mut().find(|remark| remark.reviewer == to) {
                Some(kept) => kept.absorb(moved, id),
                None => all.insert(place, Remark { reviewer: to.to_owned(), ..moved }),
            }
        }
    }
}
