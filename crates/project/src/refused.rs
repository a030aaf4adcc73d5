//! Errors that are the caller's fault.

use crate::limits;
use anyhow::Result;
use std::fmt::Display;

/// A request that is wrong in itself, such as one for a row that does not exist.
///
/// After any other error from a change, the same request may well succeed later.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    /// What is wrong with it.
    pub ground: Ground,
    message: String,
}

/// Why a request is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// It makes no sense, or is past a limit.
    Invalid,
    /// It would replace something that changed after its author looked.
    Stale,
    /// It would show opinions that are kept blind, and its author has yet to agree to that.
    Unblinds,
}

impl Refused {
    /// A refusal with its reason in plain words.
    pub fn new(ground: Ground, message: impl Into<String>) -> Self {
        Self { ground, message: message.into() }
    }
}

/// Marks a fault as the caller's.
pub fn refused(fault: impl Display) -> anyhow::Error {
    Refused::new(Ground::Invalid, format!("{fault:#}")).into()
}

/// As `ensure!`, with a [`Refused`] for its error.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::refused(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// One short line, without the space around it.
pub(crate) fn checked_name<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    let name = name.trim();
    require!(!name.is_empty(), "{what} is empty");
    require!(name.len() <= limits::NAME, "{what} is over the limit of {} bytes", limits::NAME);
    require!(!name.contains(char::is_control), "{what} has a line break or control character");
    Ok(name)
}

/// Tags or keywords, each once.
pub(crate) fn checked_names(what: &str, names: &[impl AsRef<str>]) -> Result<Vec<String>> {
    require!(names.len() <= limits::TAGS, "{what} is past the limit of {} in a list", limits::TAGS);
    let mut kept = Vec::new();
    for name in names.iter().map(AsRef::as_ref).filter(|name| !name.trim().is_empty()) {
        let name = checked_name(what, name)?.to_owned();
        if !kept.contains(&name) {
            kept.push(name);
        }
    }
    Ok(kept)
}

pub(crate) fn checked_text(what: &str, text: &str) -> Result<String> {
    require!(text.len() <= limits::TEXT, "{what} is over the limit of {} bytes", limits::TEXT);
    Ok(text.to_owned())
}
