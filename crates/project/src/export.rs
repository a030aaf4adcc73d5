//! Every record with its decision, and the model's score of it.

use crate::engine::Follower;
use crate::refused::require;
use crate::state::State;
use crate::{Choice, Decision, Project, Standing};
use anyhow::Result;
use rarefind_core::{Guess, Session};
use rarefind_formats::{ExtraColumn, ReadOptions, Records, Sheet, read_sheet, write_records};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// What an export holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Exported {
    /// The number of records.
    pub rows: usize,
    /// Why `score` and `rank` are empty, if the model could not be fitted.
    pub unscored: Option<String>,
}

impl Project {
    /// Writes every record once, in the order of the rows, in the format that the name ends in.
    pub fn export(&mut self, file: &Path) -> Result<Exported> {
        self.check_may_replace(file, &[])?;
        let (records, extra, unscored) = self.gather()?;
        write_records(file, &records, &extra)?;
        Ok(Exported { rows: records.len(), unscored })
    }

    /// As [`export`](Self::export), with only one reviewer's own decisions, notes and tags. It has
    /// no scores, as the model has learnt from everyone.
    pub fn export_own(&mut self, reviewer: &str, file: &Path) -> Result<Exported> {
        self.check_may_replace(file, &[])?;
        let reviewer = self.meet(reviewer)?;
        let state = &self.state;
        let rows: Vec<u32> = (0..state.rows.len() as u32).collect();
        let shown: Vec<u32> = rows.iter().map(|&row| state.shown(row)).collect::<Result<_>>()?;
        let own = |row: &u32| state.own(*row, &reviewer);
        let remark = |row: &u32| state.own_remark(*row, &reviewer);
        let mut extra = vec![
            column("row", &rows, u32::to_string),
            column("label", &shown, |row| or_empty(own(row).map(|it| state.spell(it.choice)))),
            column("decision", &shown, |row| or_empty(own(row).map(|it| state.word(it.choice)))),
            column("decided_at", &shown, |row| or_empty(own(row).map(|it| &it.at))),
            column("note", &shown, |row| or_empty(remark(row).map(|it| &it.note))),
            column("tags", &shown, |row| or_empty(remark(row).map(|it| it.tags.join("; ")))),
        ];
        extra.extend([
            self.based_on(&extra)?,
            // A reader knows the columns of an export by these, and never learns from them.
            column("score", &rows, |_| String::new()),
            column("rank", &rows, |_| String::new()),
            column("duplicate_of", &state.rows, |row| or_empty(row.duplicate_of)),
        ]);
        write_records(file, &self.records()?, &extra)?;
        Ok(Exported { rows: rows.len(), unscored: None })
    }

    /// What [`export`](Self::export) writes: the records, and the columns that follow theirs.
    pub fn table(&mut self) -> Result<(Records, Vec<ExtraColumn>)> {
        self.gather().map(|(records, extra, _)| (records, extra))
    }

    /// The [score](Guess::score) of each record.
    pub fn scores(&mut self) -> Result<Vec<f32>> {
        self.catch_up()?;
        let rows: Vec<u32> = (0..self.state.rows.len() as u32).collect();
        self.fresh_session()?
            .guesses(&rows)
            .map(|all| all.iter().map(|guess| guess.score).collect())
    }

    /// A session that takes every label in one fit, as after a restart. One that has followed the
    /// labels one by one comes only within its solvers' tolerance of that.
    pub(crate) fn fresh_session(&mut self) -> Result<Session> {
        let pool = self.session()?.pool().clone();
        Ok(Follower::start(&self.state, pool)?.session)
    }

    /// Spares the project and the files that records came from, whose other sheets and formulas no
    /// export has. Only their names are known, so an earlier result of the same name may go.
    /// Labels that were filled in and not yet read are spared too.
    pub(crate) fn check_may_replace(&mut self, file: &Path, inputs: &[PathBuf]) -> Result<()> {
        let Ok(whole) = file.canonicalize() else { return Ok(()) };
        require!(whole != self.path, "{} is the project itself", file.display());
        self.catch_up()?;
        let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|it| it == whole))
            || self.state.sources.iter().any(|source| file.ends_with(&source.name));
        let sheet =
            whole.is_file().then(|| read_sheet(file, &ReadOptions::default()).ok()).flatten();
        let is_result = |sheet: &Sheet| sheet.column("score").and(sheet.column("rank")).is_some();
        require!(
            !is_input || sheet.as_ref().is_some_and(is_result),
            "{} is a file that the records came from; choose another name",
            file.display()
        );
        require!(
            !sheet.is_some_and(|sheet| self.has_unread_labels(&sheet)),
            "{} has labels that the project lacks; read them in, or choose another name",
            file.display()
        );
        Ok(())
    }

    fn gather(&mut self) -> Result<(Records, Vec<ExtraColumn>, Option<String>)> {
        self.catch_up()?;
        let rows: Vec<u32> = (0..self.state.rows.len() as u32).collect();
        // The decisions must get out even where the strategy no longer runs.
        let scored =
            rarefind_core::plugin::catch(|| scores_and_ranks(&mut self.fresh_session()?, &rows));
        let unscored = scored.as_ref().err().map(|fault| format!("{fault:#}"));
        let (guesses, ranks) = scored.unwrap_or_default();

        let state = &self.state;
        let shown: Vec<u32> = rows.iter().map(|&row| state.shown(row)).collect::<Result<_>>()?;
        let standing = |row: &u32| state.rows[*row as usize].standing;
        let schema = &state.import()?.schema;
        let has_learnt = !state.settings.describe.is_empty()
            || shown.iter().any(|&row| state.taught(row).is_some_and(|it| it != Choice::Skip));
        let guess = |row: u32| guesses.get(row as usize).copied();
        let of_deciders = |name, cell: fn(&[&Decision]) -> Option<String>| {
            column(name, &shown, |&row| {
                let deciders = state.ruling(row).map_or_else(|| state.votes(row), |it| vec![it]);
                cell(&deciders).unwrap_or_default()
            })
        };
        let mut extra = vec![
            column("row", &rows, u32::to_string),
            column("label", &shown, |row| {
                or_empty(standing(row).labelled().map(|it| state.spell(it)))
            }),
            column("decision", &shown, |row| {
                or_empty((standing(row) != Standing::Open).then(|| state.word(standing(row))))
            }),
            of_deciders("origin", |all| Some(all.last()?.origin.to_string())),
            of_deciders("reviewer", |all| {
                Some(all.iter().map(|it| &*it.reviewer).collect::<Vec<_>>().join("; "))
            }),
            of_deciders("decided_at", |all| all.iter().map(|it| it.at.clone()).max()),
            column("note", &shown, |&row| joined_notes(state, row)),
            column("tags", &shown, |&row| joined_tags(state, row)),
        ];
        extra.extend(columns_of_reviewers(state, &shown));
        extra.extend([
            self.based_on(&extra)?,
            column("score", &rows, |&row| or_empty(guess(row).map(|it| it.score))),
            column("rank", &rows, |&row| or_empty(ranks.get(row as usize))),
            column("predicted", &rows, |&row| {
                or_empty(guess(row).filter(|_| has_learnt).map(|it| schema.spell_guess(it)))
            }),
            column("duplicate_of", &state.rows, |row| or_empty(row.duplicate_of)),
        ]);
        Ok((self.records()?, extra, unscored))
    }
}

/// Each reviewer's decision, its time and their note. Where two opinions were given blind, they are
/// the ones that the agreement counts, so that it can be worked out again from these columns.
fn columns_of_reviewers(state: &State, shown: &[u32]) -> Vec<ExtraColumn> {
    let mut columns = Vec::new();
    for name in state.reviewers.keys() {
        let opinion = |&row: &u32| {
            let mut pair = state.blind_pair(row).into_iter().flatten();
            pair.find(|blind| blind.reviewer == *name).or_else(|| state.own(row, name))
        };
        let note = |&row: &u32| state.own_remark(row, name).map(|remark| &remark.note);
        if shown.iter().any(|row| opinion(row).is_some() || note(row).is_some()) {
            columns.extend([
                column(&format!("decision_{name}"), shown, |row| {
                    or_empty(opinion(row).map(|it| state.word(it.choice)))
                }),
                column(&format!("decided_at_{name}"), shown, |row| {
                    or_empty(opinion(row).map(|it| &it.at))
                }),
                column(&format!("note_{name}"), shown, |row| or_empty(note(row))),
            ]);
        }
    }
    if !state.pairs.is_empty() {
        columns.push(column("blind_pair", shown, |&row| {
            or_empty(state.blind_pair(row).map(|pair| pair.map(|it| &*it.reviewer).join("; ")))
        }));
    }
    columns
}

pub(crate) fn column<T>(name: &str, items: &[T], cell: impl Fn(&T) -> String) -> ExtraColumn {
    ExtraColumn { name: name.to_owned(), cells: items.iter().map(cell).collect() }
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Each row's guess, and its [rank](rarefind_core::Scores::ranks).
fn scores_and_ranks(session: &mut Session, rows: &[u32]) -> Result<(Vec<Guess>, Vec<usize>)> {
    let scores = session.scores(rows)?;
    Ok(((0..rows.len()).map(|place| scores.guess(place)).collect(), scores.ranks()))
}

/// A row's notes, each under its author's name if there are several.
pub(crate) fn joined_notes(state: &State, row: u32) -> String {
    let noted: Vec<_> = state.remarks(row).filter(|remark| !remark.note.is_empty()).collect();
    if let [only] = noted[..] {
        return only.note.clone();
    }
    noted.iter().map(|it| format!("{}: {}", it.reviewer, it.note)).collect::<Vec<_>>().join("\n")
}

/// Everyone's tags on a row, each once.
pub(crate) fn joined_tags(state: &State, row: u32) -> String {
    let mut met = std::collections::HashSet::new();
    let tags = state.remarks(row).flat_map(|remark| &remark.tags).filter(|tag| met.insert(*tag));
    tags.map(String::as_str).collect::<Vec<_>>().join("; ")
}
