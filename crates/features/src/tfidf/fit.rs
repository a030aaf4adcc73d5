//! What `tfidf` learnt: the hashes of its terms, and in how many records each occurs.
//!
//! These types are part of the model format, and so is the way in which terms are hashed.

use super::by_key::are_hashes;
use super::corpus::Corpus;
use super::terms::{Grams, Term};
use super::vocabulary::{Usage, Vocabulary};
use super::weigher::Weigher;
use crate::MISFIT;
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, Table, Text, TextRole, Transform, encode};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

#[derive(Serialize, Deserialize)]
pub struct TfidfFit {
    reader: Reader,
    weights: Weights,
    /// Its table is several times as large as the list of terms, and most pools never need it again.
    #[serde(skip)]
    weigher: OnceLock<Weigher>,
}

/// Which text is read, and how it is split.
#[derive(Serialize, Deserialize)]
pub(super) struct Reader {
    pub grams: Grams,
    pub other_text: bool,
    pub marks_title: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Weights {
    /// The term of each column.
    pub terms: Vec<(u64, Usage)>,
    pub ignored: Vec<(u64, Usage)>,
    pub records: u32,
    pub sublinear: bool,
    pub title_bonus: f32,
    pub damping: f32,
    pub mean_terms: f32,
    pub remainder: bool,
    pub most_kept: usize,
}

impl Reader {
    /// The columns that are read.
    pub fn texts<'a>(&self, table: &'a Table) -> impl Iterator<Item = &'a Text> + use<'a> {
        let is_main = |text: &Text| text.role != TextRole::Other;
        let reads_all = self.other_text || !table.texts.iter().any(is_main);
        table.texts.iter().filter(move |text| reads_all || is_main(text))
    }

    pub fn corpus(&self, table: &Table) -> Corpus {
        let title = table.texts.iter().find(|text| text.role == TextRole::Title);
        Corpus {
            title: title.filter(|_| self.marks_title).map(|text| text.cells.clone()),
            texts: self.texts(table).map(|text| text.cells.clone()).collect(),
            grams: self.grams.clone(),
            rows: table.rows,
        }
    }
}

impl Weights {
    pub fn weigher(&self) -> Weigher {
        let records = self.records as usize;
        let tf = |count: usize| match self.sublinear {
            true => 1.0 + libm::logf(count as f32),
            false => count as f32,
        };
        Weigher {
            vocabulary: Vocabulary::new(&self.terms, &self.ignored, records, self.remainder),
            tf: (0..=Term::MOST).map(tf).collect(),
            title_bonus: self.title_bonus,
            damping: self.damping,
            mean_terms: self.mean_terms,
            terms: self.terms.len(),
            remainders: if self.remainder { records } else { 0 },
            is_later: false,
            most_kept: self.most_kept,
        }
    }
}

impl TfidfFit {
    pub(super) fn new(reader: Reader, weights: Weights) -> Self {
        Self { reader, weights, weigher: OnceLock::new() }
    }

    fn is_sound(&self) -> bool {
        let Grams { words, stem, characters } = &self.reader.grams;
        let Weights { terms, ignored, records, .. } = &self.weights;
        let all = || terms.iter().chain(ignored);
        *words <= 4
            && *stem <= 15
            && *characters.start() >= 1
            && *characters.end() <= 8
            && all().all(|(_, usage)| usage.records <= *records && usage.records < u32::MAX)
            && are_hashes(all().map(|term| term.0), terms.len() + ignored.len())
    }
}

impl Transform for TfidfFit {
    fn apply(&self, table: Table) -> Result<Arc<Matrix>> {
        ensure!(self.weigher.get().is_some() || self.is_sound(), MISFIT);
        let weigher =
            self.weigher.get_or_init(|| Weigher { is_later: true, ..self.weights.weigher() });
        let corpus = self.reader.corpus(&table);
        Ok(Arc::new(weigher.matrix(&corpus, corpus.unread())?))
    }

    fn save(&self) -> Result<Vec<u8>> {
        encode(self)
    }
}
