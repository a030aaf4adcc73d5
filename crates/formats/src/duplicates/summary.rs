//! Abstracts, as evidence that two records are one work.

use super::spelling::words;
use crate::cell::{is_missing, is_one_of};

/// Whether a cell has an abstract, and not a note that there is none.
pub fn is_abstract(cell: &str) -> bool {
    const LONGEST_PLACEHOLDER: usize = 120;
    if is_missing(cell) {
        return false;
    }
    if cell.len() > LONGEST_PLACEHOLDER {
        return true;
    }
    let has = |listed: &[&str]| words(cell).any(|word| is_one_of(word, listed));
    let is_placeholder = has(&["no", "not", "none", "without", "missing", "unavailable"])
        && has(&["abstract", "summary", "available", "unavailable", "provided", "applicable"]);
    !is_placeholder && words(cell).any(|word| !word.eq_ignore_ascii_case("abstract"))
}

/// An abstract's pairs of adjacent words, hashed, in order and sorted.
pub(super) struct WordPairs {
    in_order: Vec<u32>,
    sorted: Vec<u32>,
}

impl WordPairs {
    pub fn new(text: &str) -> Self {
        const MOST_WORDS: usize = 500;
        let fnv = |word: &str| {
            let bytes = word.bytes().map(|byte| byte.to_ascii_lowercase());
            bytes.fold(0x811c_9dc5_u32, |hash, byte| {
                (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
            })
        };
        let mut before = 0_u32;
        let pair = |word: u32| std::mem::replace(&mut before, word).rotate_left(5) ^ word;
        let in_order: Vec<u32> = words(text).take(MOST_WORDS).map(fnv).map(pair).collect();
        let mut sorted = in_order.clone();
        sorted.sort_unstable();
        Self { in_order, sorted }
    }

    /// Whether the abstracts are one text, or clearly two. In between, as after a revision, they
    /// say nothing.
    pub fn agree(&self, other: &Self) -> Option<bool> {
        let mut both = [self, other];
        both.sort_by_key(|it| it.in_order.len());
        let [short, long] = both;
        // The end is left out, as databases add their own copyright lines.
        let compared = &short.in_order[..short.in_order.len() - short.in_order.len() / 10];
        let shared = compared.iter().filter(|pair| long.sorted.binary_search(pair).is_ok()).count();
        if 10 * shared >= 9 * compared.len() {
            Some(true)
        } else {
            (2 * shared < compared.len()).then_some(false)
        }
    }
}
