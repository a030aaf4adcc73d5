//! Records, and decisions on them.

use super::{Call, Reply};
use crate::caller::Caller;
use anyhow::Result;
use axum::Json;
use axum::extract::Query;
use rarefind_project::{Decision, Edit, Found, Ground, Project, Record, Refused, Search, Standing};
use serde::{Deserialize, Serialize};

/// The most records in one page of a list, and the fields of each that its excerpt can use.
const LISTED: usize = 200;
const LISTED_FIELDS: usize = 20;

#[derive(Deserialize)]
pub(super) struct Which {
    pub row: u32,
}

/// `request` names the write, so that it counts once however often it is sent.
#[derive(Deserialize)]
pub(super) struct Change {
    request: String,
    edit: Edit,
}

#[derive(Deserialize)]
pub(super) struct Undo {
    request: String,
    based_on: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct Sought {
    search: Search,
}

#[derive(Default, Serialize)]
pub(super) struct Turn {
    record: Option<Record>,
    /// Why there is no record. It is not the request's failure: what came before it is saved.
    problem: Option<String>,
    undone: Option<Decision>,
}

impl Turn {
    fn next(project: &mut Project, reviewer: &str) -> Self {
        match project.next(reviewer, 1) {
            Ok(mut records) => Self { record: records.pop(), ..Self::default() },
            Err(error) => Self { problem: Some(format!("{error:#}")), ..Self::default() },
        }
    }

    fn at(project: &mut Project, reviewer: &str, row: u32) -> Result<Self> {
        Ok(Self { record: Some(project.record(reviewer, row)?), ..Self::default() })
    }
}

impl Change {
    fn save(self, project: &mut Project, caller: &Caller) -> Result<()> {
        let Self { request, mut edit } = self;
        // A write that names no state has seen none, and so can replace nothing.
        edit.based_on.get_or_insert(0);
        // A final decision on such a record would do away with its second opinion.
        if edit.resolve {
            let standing = project.record(&caller.name, edit.row)?.standing;
            if matches!(standing, Standing::Open | Standing::Awaiting) {
                let message =
                    format!("row {} is not in conflict, so nothing was changed", edit.row);
                return Err(Refused::new(Ground::Stale, message).into());
            }
        }
        project.edit(&caller.name, &[edit], Some(&request)).map(drop)
    }
}

pub(super) async fn next(call: Call) -> Reply<Turn> {
    call.reply(|project, caller| Ok(Turn::next(project, &caller.name))).await
}

/// Saves a decision and hands out the next record, in one round trip.
pub(super) async fn decide(call: Call, Json(change): Json<Change>) -> Reply<Turn> {
    call.reply(|project, caller| {
        change.save(project, caller)?;
        Ok(Turn::next(project, &caller.name))
    })
    .await
}

/// Answers with the record whose decision it took back, so that the next key goes to that one.
pub(super) async fn undo(call: Call, Json(undo): Json<Undo>) -> Reply<Turn> {
    call.reply(move |project, Caller { name, .. }| {
        match project.undo_seen(name, 1, Some(&undo.request), undo.based_on)?.pop() {
            Some(undone) => {
                let turn = Turn::at(project, name, undone.row)?;
                Ok(Turn { undone: Some(undone), ..turn })
            }
            None => Ok(Turn::default()),
        }
    })
    .await
}

/// Saves a decision, a note or tags, and stays with the record.
pub(super) async fn edit(call: Call, Json(change): Json<Change>) -> Reply<Turn> {
    call.reply(|project, caller| {
        let row = change.edit.row;
        change.save(project, caller)?;
        Turn::at(project, &caller.name, row)
    })
    .await
}

pub(super) async fn separate(call: Call, Json(Which { row }): Json<Which>) -> Reply<()> {
    call.reply(move |project, caller| project.separate(&caller.name, row)).await
}

pub(super) async fn record(call: Call, Query(Which { row }): Query<Which>) -> Reply<Turn> {
    call.reply(move |project, caller| Turn::at(project, &caller.name, row)).await
}

pub(super) async fn search(call: Call, Json(Sought { mut search }): Json<Sought>) -> Reply<Found> {
    search.limit = search.limit.map(|limit| limit.min(LISTED));
    call.reply(move |project, caller| {
        let mut found = project.search(&caller.name, &search)?;
        for record in &mut found.records {
            record.fields.truncate(LISTED_FIELDS);
        }
        Ok(found)
    })
    .await
}
