//! Errors that mean that the file is not as rarefind left it.

use rusqlite::ErrorCode;
use rusqlite::types::FromSqlError;
use std::fmt::Display;

#[derive(Debug, thiserror::Error)]
#[error(
    "the project's file is damaged: {0}. `rarefind rescue PROJECT NEW_PROJECT` saves every sound \
     decision in a new one"
)]
pub(super) struct Damaged(String);

pub(crate) fn damaged(fault: impl Display) -> anyhow::Error {
    Damaged(fault.to_string()).into()
}

/// Tells damage from a full disk and the like, in an error of SQLite's.
pub(crate) fn explain(error: anyhow::Error) -> anyhow::Error {
    let top = error.chain().next();
    if top.is_some_and(|top| top.is::<FromSqlError>()) {
        return damaged("a value is of the wrong type");
    }
    let Some(fault) = top.and_then(|top| top.downcast_ref::<rusqlite::Error>()) else {
        return error;
    };
    match fault.sqlite_error_code() {
        // The queries are fixed, so a missing table or a wrong type is the file's fault.
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            damaged(format_args!("it is cut short or overwritten ({fault})"))
        }
        // SQLite's errors give their own message again as their cause.
        Some(_) => anyhow::anyhow!("{fault}"),
    }
}
