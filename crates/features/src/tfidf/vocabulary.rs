//! In how many records each term occurs, and which terms get a column.

use super::by_key::ByKey;
use super::terms::{Term, is_word};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

const SHARDS: usize = 64;

/// Where a term occurs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// In how many records.
    pub records: u32,
}

/// Counts the records of every term. Any threads may add records in any order.
pub struct Census {
    shards: [Mutex<ByKey<Usage>>; SHARDS],
    /// Terms other than single words are counted in one record of so many. Most of them occur only
    /// once, so that their number would grow with the pool.
    stride: u32,
}

/// A thread's terms, sorted by the part of a [`Census`] that they go to.
pub type Outbox = Vec<Vec<u64>>;

impl Census {
    pub fn new(stride: u32) -> Self {
        Self { shards: std::array::from_fn(|_| Mutex::new(ByKey::with_room(1024))), stride }
    }

    /// Adds rows, each with its distinct terms.
    pub fn add<'a>(&self, rows: impl Iterator<Item = (u32, &'a [Term])>, outbox: &mut Outbox) {
        outbox.resize(SHARDS, Vec::new());
        for (row, terms) in rows {
            // Words come first.
            let counted = match row % self.stride {
                0 => terms.len(),
                _ => terms.partition_point(|term| is_word(term.key())),
            };
            for term in &terms[..counted] {
                outbox[(term.key() >> 48) as usize % SHARDS].push(term.key());
            }
        }
        // Threads start far apart, so that they seldom wait for each other.
        let start = rayon::current_thread_index().unwrap_or(0) * SHARDS;
        let start = start / rayon::current_num_threads();
        for place in (start..SHARDS).chain(0..start) {
            let mut shard = self.shards[place].lock().unwrap_or_else(PoisonError::into_inner);
            shard.fetch(outbox[place].iter().copied());
            for key in outbox[place].drain(..) {
                shard.value(key).records += 1;
            }
        }
    }

    /// The terms that were seen in at least `fewest` of the pool's `records`, commonest first.
    pub fn finish(self, fewest: usize, records: u32) -> Vec<(u64, Usage)> {
        let for_the_pool = |(key, mut usage): (u64, Usage)| {
            if !is_word(key) {
                usage.records = usage.records.saturating_mul(self.stride).min(records);
            }
            (key, usage)
        };
        let mut terms: Vec<_> = (self.shards.into_par_iter())
            .map(|shard| shard.into_inner().unwrap_or_else(PoisonError::into_inner))
            .flat_map_iter(ByKey::into_entries)
            .filter(|(_, usage)| usage.records as usize >= fewest)
            .map(for_the_pool)
            .collect();
        terms.par_sort_unstable_by_key(|&(key, usage)| (Reverse(usage.records), key));
        terms
    }
}

/// A term's column, and its inverse document frequency.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub column: u32,
    pub idf: f32,
}

impl Entry {
    /// The column of a term that has none.
    pub const NO_COLUMN: u32 = u32::MAX;
}

/// Gives each term its entry.
pub struct Vocabulary {
    entries: ByKey<Entry>,
    /// The entry of every term that is not listed.
    rare: Entry,
}

impl Vocabulary {
    /// `terms` get the columns from 0 on, and `ignored` count for nothing. Any other term counts as
    /// if one record had it if `counts_rare`, and else for nothing.
    pub fn new(
        terms: &[(u64, Usage)],
        ignored: &[(u64, Usage)],
        records: usize,
        counts_rare: bool,
    ) -> Self {
        let idf = |count: u32| libm::log((records + 1) as f64 / f64::from(count + 1)) as f32 + 1.0;
        let mut entries = ByKey::with_room(terms.len() + ignored.len());
        for term in ignored {
            *entries.value(term.0) = Entry { column: Entry::NO_COLUMN, idf: 0.0 };
        }
        let mut columns = 0..;
        let ties = terms.chunk_by(|a, b| a.1.records == b.1.records);
        for tied in ties.flat_map(|tied| tied.chunks(1024)) {
            let idf = idf(tied[0].1.records);
            entries.fetch(tied.iter().map(|term| term.0));
            for (term, column) in tied.iter().zip(&mut columns) {
                *entries.value(term.0) = Entry { column, idf };
            }
        }
        Self {
            entries,
            rare: Entry { column: Entry::NO_COLUMN, idf: if counts_rare { idf(1) } else { 0.0 } },
        }
    }

    /// The entry of each of a record's terms.
    #[inline]
    pub fn entries(&self, terms: &[Term]) -> impl Iterator<Item = Entry> {
        self.entries.fetch(terms.iter().map(|term| term.key()));
        terms.iter().map(|term| self.entries.get_or(term.key(), self.rare))
    }
}
