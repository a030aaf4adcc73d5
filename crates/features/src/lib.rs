//! Turns the columns of records into the rows that rarefind learns from.

mod columns;
mod embedding;
mod layout;
#[cfg(test)]
mod testing;
mod text;
mod tfidf;

use rarefind_core::{Features, Kind, Result, Spec, Transform, View, toml};
use std::any::Any;
use std::sync::Arc;

/// What a saved fit says if its parts, or it and the records, do not match.
const MISFIT: &str = "the fitted features do not match the records' columns";

/// Another component, for one that builds on it.
fn component(settings: toml::Table) -> Result<Box<dyn Features>> {
    Spec::parse(Kind::Features, &settings.into())?.features()
}

/// Takes the fit out of a view that [`component`] has just built, to make it part of another.
fn take_fit<T: Transform>(view: &mut View) -> T {
    let fit: Arc<dyn Any + Send + Sync> = view.transform.take().expect("our features keep a fit");
    fit.downcast().ok().and_then(Arc::into_inner).expect("it is that component's, and not shared")
}
