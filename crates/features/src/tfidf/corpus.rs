//! The first pass: the terms of every record, a chunk at a time.

use super::terms::{Counter, Grams, Term};
use super::vocabulary::{Census, Outbox};
use rarefind_core::Strings;
use rayon::prelude::*;
use std::sync::Arc;

/// How many records a thread takes at a time.
const CHUNK: usize = 128;
/// Up to this much text, terms are kept between the two passes rather than found twice.
const REMEMBERED_BYTES: usize = 256 << 20;

/// The text of the records, and what counts as a term in it.
pub struct Corpus {
    pub texts: Vec<Arc<Strings>>,
    /// The one of `texts` whose terms are marked.
    pub title: Option<Arc<Strings>>,
    pub grams: Grams,
    pub rows: usize,
}

/// The terms of [`CHUNK`] consecutive records.
pub struct Chunk {
    first: usize,
    pub terms: Vec<Term>,
    starts: Vec<usize>,
}

impl Chunk {
    pub fn rows(&self) -> impl Iterator<Item = (u32, &[Term])> {
        (self.first as u32..).zip(self.starts.windows(2).map(|span| &self.terms[span[0]..span[1]]))
    }
}

impl Corpus {
    /// No chunk has been read yet.
    pub fn unread(&self) -> Vec<Option<Chunk>> {
        (0..self.rows.div_ceil(CHUNK)).map(|_| None).collect()
    }

    fn record(&self, row: usize) -> impl Iterator<Item = &str> {
        self.texts.iter().map(move |text| text.get(row))
    }

    pub fn chunk(&self, place: usize, counter: &mut Counter) -> Chunk {
        let first = place * CHUNK;
        let (mut terms, mut starts) = (Vec::new(), vec![0]);
        for row in first..self.rows.min(first + CHUNK) {
            counter.count(&self.grams, self.record(row), &mut terms);
            if let Some(title) = &self.title {
                let own = &mut terms[starts[row - first]..];
                counter.mark_title(&self.grams, title.get(row), own);
            }
            starts.push(terms.len());
        }
        Chunk { first, terms, starts }
    }

    /// Counts the first `fitted_on` records. Returns their mean number of terms, and the chunks
    /// worth keeping.
    pub fn count(&self, fitted_on: usize, census: &Census) -> (f32, Vec<Option<Chunk>>) {
        let bytes: usize = self.texts.iter().flat_map(|text| text.iter().map(str::len)).sum();
        let remembers = bytes * (1 + 2 * self.grams.characters.clone().count()) <= REMEMBERED_BYTES;
        let count = |(counter, outbox): &mut (Counter, Outbox), place| {
            let chunk = self.chunk(place, counter);
            let fitted = || chunk.rows().take_while(|row| (row.0 as usize) < fitted_on);
            census.add(fitted(), outbox);
            (fitted().map(|row| row.1.len()).sum::<usize>(), remembers.then_some(chunk))
        };
        let places = (0..fitted_on.div_ceil(CHUNK)).into_par_iter();
        let (terms, mut chunks): (Vec<_>, Vec<_>) =
            places.map_init(Default::default, count).unzip();
        chunks.resize_with(self.rows.div_ceil(CHUNK), || None);
        (terms.iter().sum::<usize>() as f32 / fitted_on.max(1) as f32, chunks)
    }
}
