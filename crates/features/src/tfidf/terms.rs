//! The word and character n-grams of a record, as hashes with counts.

use super::words::{Words, is_a_syllable};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// How many bits of a [`Term`] are no part of its key.
pub const LOW_BITS: u32 = 12;
const IN_TITLE: u64 = 1 << (LOW_BITS - 1);
const COUNT_MASK: u64 = IN_TITLE - 1;
const IS_WORD: u64 = 1 << 63;

/// Whether a key is that of a single word, rather than of an n-gram of words or characters.
#[inline]
pub fn is_word(key: u64) -> bool {
    key & IS_WORD != 0
}

/// A term's hash. The low bits hold its count in one record, and whether the title has it.
///
/// The 51 bits left over keep apart the tens of millions of terms of the largest pools.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term(u64);

impl Term {
    /// What identifies the term.
    #[inline]
    pub fn key(self) -> u64 {
        self.0 & !(IN_TITLE | COUNT_MASK)
    }

    /// How often the record has it, up to [`Term::MOST`].
    #[inline]
    pub fn count(self) -> usize {
        (self.0 & COUNT_MASK) as usize
    }

    #[inline]
    pub fn is_in_title(self) -> bool {
        self.0 & IN_TITLE != 0
    }

    pub const MOST: usize = COUNT_MASK as usize;
}

/// Which n-grams are terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grams {
    /// The most words in a row.
    pub words: usize,
    /// The most characters of a word that count, or 0 for all.
    pub stem: usize,
    /// The numbers of characters in a row, within a word and the spaces around it.
    pub characters: RangeInclusive<usize>,
}

/// Finds the terms of one record after another, and keeps its memory.
#[derive(Default)]
pub struct Counter {
    words: Words,
    word_hashes: Vec<u64>,
    /// The hash of each n-gram: the words, then the pairs and so on, then the characters.
    hashes: Vec<u64>,
    letters: Vec<char>,
    /// An open-addressed table of places in the list of terms, counted from 1.
    places: Vec<u32>,
}

impl Counter {
    /// Appends each distinct term of the texts to `terms`, in the order of first use.
    pub fn count<'a>(
        &mut self,
        grams: &Grams,
        texts: impl Iterator<Item = &'a str>,
        terms: &mut Vec<Term>,
    ) {
        self.hash(grams, texts);
        let size = (8 * self.hashes.len()).next_power_of_two();
        self.places.clear();
        self.places.resize(size, 0);
        let start = terms.len();
        terms.resize(start + self.hashes.len(), Term(0));
        let (own, mut distinct) = (&mut terms[start..], 0);
        for &hash in &self.hashes {
            let key = Term(hash).key();
            let mut slot = (hash >> LOW_BITS) as usize & (size - 1);
            // A new term and a repeat take the same path, as nothing predicts which comes next.
            own[distinct] = Term(key);
            loop {
                let is_new = self.places[slot] == 0;
                let known = (self.places[slot] as usize).wrapping_sub(1);
                let place = std::hint::select_unpredictable(is_new, distinct, known);
                if own[place].key() == key {
                    own[place].0 += u64::from(own[place].count() < Term::MOST);
                    self.places[slot] = place as u32 + 1;
                    distinct += usize::from(is_new);
                    break;
                }
                slot = (slot + 1) & (size - 1);
            }
        }
        terms.truncate(start + distinct);
    }

    /// Marks those of `terms`, which [`Counter::count`] has just found, that the title has.
    pub fn mark_title(&mut self, grams: &Grams, title: &str, terms: &mut [Term]) {
        self.hash(grams, [title].into_iter());
        for &hash in &self.hashes {
            let slots = ((hash >> LOW_BITS) as usize..).map(|slot| slot & (self.places.len() - 1));
            let mut places = slots.map_while(|slot| (self.places[slot] as usize).checked_sub(1));
            if let Some(place) = places.find(|&place| terms[place].key() == Term(hash).key()) {
                terms[place].0 |= IN_TITLE;
            }
        }
    }

    /// The key of each run of words in these texts, with the whole words of its first use. A
    /// character n-gram has none.
    pub fn spell(&mut self, grams: &Grams, texts: &[&str]) -> Vec<(u64, String)> {
        self.hash(grams, texts.iter().copied());
        self.words.read(texts.iter().copied(), 0);
        let words: Vec<_> = self.words.iter().map(|word| String::from_utf8_lossy(word.0)).collect();
        let runs = (1..=grams.words).flat_map(|length| words.windows(length));
        let mut met = HashSet::new();
        let mut spelt = Vec::new();
        for (run, &hash) in
            runs.zip(&self.hashes).filter(|(_, hash)| met.insert(Term(**hash).key()))
        {
            let mut name = String::new();
            for word in run {
                let runs_on = name.ends_with(is_a_syllable) && word.starts_with(is_a_syllable);
                name += if name.is_empty() || runs_on { "" } else { " " };
                name += word;
            }
            spelt.push((Term(hash).key(), name));
        }
        spelt
    }

    fn hash<'a>(&mut self, grams: &Grams, texts: impl Iterator<Item = &'a str>) {
        let Self { words, word_hashes, hashes, letters, .. } = self;
        words.read(texts, grams.stem);
        word_hashes.clear();
        word_hashes.extend(words.iter().map(|(word, padded)| hash_word(word.len(), padded)));
        hashes.clear();
        for length in 1..=grams.words {
            let hash_run =
                |run: &[u64]| run[1..].iter().fold(run[0], |hash, &next| mix(hash, next));
            let kind = if length == 1 { IS_WORD } else { 0 };
            hashes.extend(word_hashes.windows(length).map(|run| hash_run(run) & !IS_WORD | kind));
        }
        if grams.characters.is_empty() {
            return;
        }
        for (word, _) in words.iter() {
            letters.clear();
            letters.push(' ');
            letters.extend(str::from_utf8(word).unwrap_or_default().chars().chain([' ']));
            for length in grams.characters.clone() {
                let hash_run = |run: &[char]| run.iter().fold(1, |hash, &c| mix(hash, c.into()));
                hashes.extend(letters.windows(length).map(|run| hash_run(run) & !IS_WORD));
            }
        }
    }
}

/// The two halves of a 128-bit product, folded. The constants are digits of π.
#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7344);
    product as u64 ^ (product >> 64) as u64
}

/// Hashes the first `length` bytes of `padded`, which goes on for 16 more.
#[inline]
fn hash_word(length: usize, padded: &[u8]) -> u64 {
    let (mut hash, mut at) = (0, 0);
    while at < length {
        let piece = u128::from_le_bytes(*padded[at..].first_chunk().expect("words are padded"));
        let piece = piece << (8 * 16_usize.saturating_sub(length - at));
        hash = mix(mix(piece as u64 ^ hash, (piece >> 64) as u64), length as u64);
        at += 16;
    }
    hash
}
