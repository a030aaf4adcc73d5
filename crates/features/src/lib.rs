//! Turns the columns of records into the rows that rarefind learns from.

mod columns;
mod embedding;
mod layout;
#[cfg(test)]
mod testing;
mod text;
mod tfidf;

use rarefind_core::{Features, Kind, Result, Spec, toml};

/// Another component, for one that builds on it.
fn component(settings: toml::Table) -> Result<Box<dyn Features>> {
    Spec::parse(Kind::Features, &settings.into())?.features()
}
