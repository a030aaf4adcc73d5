//! A record as a reviewer sees it.

use crate::event::{Cause, Import};
use crate::{Choice, Decision, Project, Remark, Standing, Unusual};
use anyhow::Result;
use rarefind_core::Target;
use rarefind_formats::{ColumnKind, Records, Role};
use serde::{Deserialize, Serialize};

/// A record, and what one reviewer may know of it.
///
/// Under double screening, that leaves out what others think until this reviewer has decided.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    /// Its place among all the records, from 0.
    pub row: u32,
    /// Its title, or nothing.
    pub title: String,
    /// Its abstract, or nothing.
    pub r#abstract: String,
    /// Its DOI from the `10.` on, as the file has it.
    pub doi: Option<String>,
    /// The path of its image, as the file has it.
    pub image: Option<String>,
    /// Whether it is a publication, rather than a row of a table that happens to have a title.
    pub publication: bool,
    /// Its other cells that are not empty, but for the label.
    pub fields: Vec<Field>,
    /// Where it stands. A duplicate stands where the record that is shown for it does.
    pub standing: Standing,
    /// The name of the class, or the number, that it stands as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// This reviewer's latest decision.
    pub mine: Option<Choice>,
    /// The decisions that were not undone, oldest first.
    pub decisions: Vec<Decision>,
    /// This reviewer's note.
    pub note: String,
    /// This reviewer's tags.
    pub tags: Vec<String>,
    /// The notes and tags of other reviewers.
    pub remarks: Vec<Remark>,
    /// Why it was proposed, if it was.
    pub proposal: Option<Proposal>,
    /// The record that is shown in its place.
    pub duplicate_of: Option<u32>,
    /// The records in whose place it is shown.
    pub duplicates: Vec<u32>,
}

/// One cell of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Field {
    /// The column's name.
    pub name: String,
    /// The cell, as it came in.
    pub value: String,
    /// What the column is to the record.
    pub role: Option<Role>,
    /// How the value stands out in its column.
    pub unusual: Option<Unusual>,
}

/// What was known of a record when it was proposed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Proposal {
    /// The strategy's name, or nothing in an audit.
    pub strategy: String,
    /// The name of the arm that picked it, or nothing in an audit.
    pub arm: String,
    /// Whether it was drawn at random, for the stopper or to check the model.
    pub audit: bool,
    /// The model's probability that it is positive.
    pub probability: Option<f32>,
    /// The class or the number that the model expected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted: Option<String>,
    /// What weighed most, heaviest first. Some models cannot say.
    pub reasons: Vec<Reason>,
}

/// A word or column that counts for or against a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    /// The word or the column's name. A stem ends in `*`.
    pub name: String,
    /// Above 0 if it speaks for the record.
    pub weight: f32,
}

impl Project {
    /// One record.
    pub fn record(&mut self, reviewer: &str, row: u32) -> Result<Record> {
        let reviewer = self.meet(reviewer)?;
        self.state.row(row)?;
        Ok(self.show(&reviewer, &[row])?.remove(0))
    }

    pub(crate) fn show(&self, reviewer: &str, rows: &[u32]) -> Result<Vec<Record>> {
        let Import { schema, usual, .. } = self.state.import()?;
        let records = self.store.select(schema, rows)?;
        let unusual = usual.compare(&records)?;
        let publication = schema.lists_publications();
        let show = |(at, &row): (usize, &u32)| {
            let (state, shown) = (&self.state, self.state.shown(row)?);
            let is_blind = state.is_blind(shown, reviewer);
            let remarks = state.remarks_for(shown, reviewer).cloned();
            let (mut own, others): (Vec<_>, Vec<_>) =
                remarks.partition(|it| it.reviewer == reviewer);
            // What the model picked for others, and why, follows from opinions that are still blind.
            let may_know_why = !is_blind || state.held(shown, reviewer).is_some();
            let Remark { note, tags, .. } = own.pop().unwrap_or_default();
            let decisions = state.decided(shown).filter(|_| !is_blind);
            let cell = |role| records.field(at, role).trim();
            Ok(Record {
                row,
                title: cell(Role::Title).to_owned(),
                r#abstract: cell(Role::Abstract).to_owned(),
                doi: bare_doi(cell(Role::Doi)).map(str::to_owned),
                image: Some(cell(Role::Image).to_owned()).filter(|path| !path.is_empty()),
                publication,
                fields: fields(&records, at, |name| unusual(at, name)),
                standing: state.standing_for(shown, reviewer),
                label: state.name_of(state.standing_for(shown, reviewer)),
                mine: state.own(shown, reviewer).map(|own| own.choice),
                decisions: decisions.map(|logged| logged.decision.clone()).collect(),
                note,
                tags,
                remarks: others,
                proposal: if may_know_why { self.proposal(shown)? } else { None },
                duplicate_of: state.rows[row as usize].duplicate_of,
                duplicates: state.duplicates_of(row).collect(),
            })
        };
        self.store.at_once(|| rows.iter().enumerate().map(show).collect())
    }

    fn proposal(&self, row: u32) -> Result<Option<Proposal>> {
        let first = self.state.proposal(row).or_else(|| self.state.holders(row).next()?.first);
        let Some(offer) = first.map(|first| &self.state.offers[first]) else { return Ok(None) };
        Ok(Some(match &offer.cause {
            Cause::Strategy(picked) => Proposal {
                strategy: picked.strategy.clone(),
                arm: picked.arm_name.clone(),
                audit: false,
                probability: picked.prediction.filter(|_| self.target() == Target::Binary),
                predicted: picked.predicted(self.target()).and_then(|choice| match choice {
                    Choice::Value(value) => Some((value as f32).to_string()),
                    _ => self.state.name_of(choice.into()),
                }),
                reasons: self.store.reasons(offer.id)?,
            },
            _ => Proposal { audit: true, ..Proposal::default() },
        }))
    }
}

fn bare_doi(cell: &str) -> Option<&str> {
    cell.find("10.").map(|start| &cell[start..]).filter(|doi| doi.contains('/'))
}

fn fields(records: &Records, at: usize, unusual: impl Fn(&str) -> Option<Unusual>) -> Vec<Field> {
    let rest = records.columns().iter().zip(records.row(at)).filter(|(column, value)| {
        let is_shown_apart = match column.role {
            Some(Role::Title | Role::Abstract) => true,
            Some(Role::Doi) => bare_doi(value).is_some(),
            _ => false,
        };
        !is_shown_apart && column.kind != ColumnKind::Label && !value.trim().is_empty()
    });
    let field = |(column, value): (&rarefind_formats::Column, &str)| Field {
        name: column.name.clone(),
        value: value.to_owned(),
        role: column.role,
        unusual: unusual(&column.name),
    };
    rest.map(field).collect()
}
