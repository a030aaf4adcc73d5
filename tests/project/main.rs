//! Live projects, through the program and through the library.

mod backups;
mod batches;
mod commands;
mod crashes;
mod damage;
mod duplicates;
mod format;
mod growing;
mod models;
mod quality;
mod reviewers;
mod setup;
mod shares;
mod stopping;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod targets;
