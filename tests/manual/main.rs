//! The manual works as it is written. Its Python is run by `crates/python/tests/test_manual.py`.

#![cfg(unix)]

mod commands;
mod links;
mod pages;
mod stand_ins;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
