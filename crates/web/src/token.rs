//! The secret in the page's address.

use anyhow::{Context, Result, ensure};
use rarefind_formats::Unfinished;
use std::io::Write;
use std::path::Path;

const DIGITS: usize = 32;

/// 128 random bits, in hexadecimal. They are the lead's, or those of a personal link.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// A token that nobody has seen.
    pub fn fresh() -> Result<Self> {
        let mut bytes = [0; DIGITS / 2];
        getrandom::fill(&mut bytes)?;
        Ok(Self(format!("{:0DIGITS$x}", u128::from_le_bytes(bytes))))
    }

    /// The token in a file. If there is none yet, it is made, readable by its owner alone.
    pub fn kept_in(path: &Path) -> Result<Self> {
        if !path.exists() {
            let write = || -> Result<()> {
                let unfinished = Unfinished::beside(path)?;
                #[cfg(unix)]
                let mut file =
                    unfinished.open_with(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
                #[cfg(not(unix))]
                let mut file = unfinished.open()?;
                file.write_all(Self::fresh()?.0.as_bytes())?;
                rarefind_formats::sync(&file)?;
                drop(file);
                Ok(unfinished.finish_as_new()?)
            };
            write().with_context(|| format!("cannot write {}", path.display()))?;
        }
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let token = text.trim();
        ensure!(
            token.len() == DIGITS && token.bytes().all(|digit| digit.is_ascii_hexdigit()),
            "{} does not hold a token; delete it to get a new one",
            path.display()
        );
        Ok(Self(token.to_owned()))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// Reads every digit, so that the time taken does not tell how many were right.
    pub(crate) fn matches(&self, given: &str) -> bool {
        let pairs = self.0.bytes().zip(given.bytes());
        given.len() == DIGITS && pairs.fold(0, |sum, (a, b)| std::hint::black_box(sum | a ^ b)) == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_token_matches() {
        let token = Token::fresh().unwrap();
        assert!(token.matches(token.as_str()));
        let other = Token::fresh().unwrap();
        for wrong in ["", &token.0[..DIGITS - 1], &format!("{}0", token.0), other.as_str()] {
            assert!(!token.matches(wrong), "{wrong}");
        }
    }

    #[test]
    fn a_kept_token_returns_and_an_emptied_one_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("token");
        assert_eq!(Token::kept_in(&path).unwrap().0, Token::kept_in(&path).unwrap().0);
        std::fs::write(&path, "").unwrap();
        assert!(Token::kept_in(&path).is_err());
    }
}
