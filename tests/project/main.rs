//! Live projects, through the program and through the library.

mod batches;
mod commands;
mod crashes;
mod format;
mod growing;
mod reviewers;
mod setup;
mod stopping;
#[path = "../support/mod.rs"]
mod support;
mod tables;
