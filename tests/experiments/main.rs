//! `simulate`, `run`, `verify`, `inspect` and `list`, as a user runs them.

mod bad_input;
mod configs;
mod files;
mod folder;
mod learning;
mod library;
mod report;
mod setup;
mod simulate;
mod snapshots;
#[path = "../support/mod.rs"]
mod support;
mod targets;
