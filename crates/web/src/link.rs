//! Personal links. A project keeps only their hashes, so a copy of it lets nobody in.

use crate::Token;
use anyhow::Result;
use rarefind_project::Project;
use serde::Serialize;
use sha2::{Digest, Sha256};

/// A reviewer's way to the page. It cannot be shown a second time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Link {
    /// Whose it is.
    pub name: String,
    /// The secret in it.
    pub token: String,
    /// The page's address with the token.
    pub url: String,
}

impl Link {
    /// Makes one for a new or known reviewer, and ends any earlier one of theirs. `address` is
    /// where they reach the page.
    pub fn new(project: &mut Project, name: &str, address: &str) -> Result<Self> {
        let token = Token::fresh()?.as_str().to_owned();
        let name = project.set_link(name, &hash_of(&token))?;
        let url = format!("{}/?token={token}", address.trim_end_matches('/'));
        Ok(Self { name, token, url })
    }
}

/// A token is too long to guess, so its hash needs neither salt nor stretching.
pub(crate) fn hash_of(token: &str) -> String {
    Sha256::digest(token).iter().map(|byte| format!("{byte:02x}")).collect()
}
