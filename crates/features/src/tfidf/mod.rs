mod by_key;
mod corpus;
mod fit;
mod terms;
#[cfg(test)]
mod tests;
mod vocabulary;
mod weigher;
mod words;

pub use fit::TfidfFit;

use anyhow::{Result, ensure};
use fit::{Reader, Weights};
use rarefind_core::{Features, Meaning, Range, Table, Transform, View, component, decode};
use std::sync::Arc;
use terms::{Counter, Grams, is_word};
use vocabulary::{Census, Usage};

/// The most single words that get a column: the commonest.
const MOST_WORDS: usize = 1_000_000;
/// About how many n-grams each abstract adds to those that occur more than once.
const GRAMS_PER_RECORD: usize = 10;
/// The most values of a pool, which take 1.3 GB. Past it, rows keep their heaviest terms.
const MOST_VALUES: usize = 160_000_000;
/// The fewest terms that a row is cut to, however large the pool.
const FEWEST_KEPT: usize = 64;

component! {
    /// Word and character n-grams of the text, weighted by TF-IDF, in rows of length 1.
    ///
    /// weight = tf · (1 + ln((1 + N) / (1 + df))), as in scikit-learn. In scripts without spaces a
    /// character, or a pair of letters, serves as a word. A pool holds at most 160 million values
    /// and a million words: past that, rows keep their heaviest terms and the rarest get no column.
    Features "tfidf" => struct Tfidf {
        /// The most words in a term: 2 adds word pairs, and 0 leaves words out.
        words: usize = 2, in Range::between(0.0, 4.0);
        /// Cuts each word to this many characters, so that its forms agree in any language; 0 keeps
        /// whole words.
        stem: usize = 0, in Range::between(0.0, 15.0);
        /// The most characters in a character n-gram, or 0 for none. They stay within a word.
        characters: usize = 0, in Range::between(0.0, 8.0);
        /// The fewest characters in a character n-gram.
        min_characters: usize = 3, in Range::between(1.0, 8.0);
        /// Uses 1 + ln(count) as tf, rather than the count.
        sublinear: bool = true;
        /// Is added to the tf of a term in the title.
        title_bonus: f64 = 0.0, in Range::between(0.0, 100.0);
        /// A record with fewer terms than the mean gets a row of length (terms / mean) to this
        /// power, so that a few words do not weigh as much as an abstract.
        damping: f64 = 0.0, in Range::between(0.0, 1.0);
        /// A term in fewer records gets no column.
        min_records: usize = 2, in Range::at_least(1.0);
        /// Nor does an n-gram, other than a single word, in fewer than this many.
        min_gram_records: usize = 1, in Range::at_least(1.0);
        /// The most n-grams, besides single words, that get a column: the commonest. In a pool of
        /// over a tenth as many records, they are counted in a sample of at most that size.
        max_grams: usize = 2_000_000, in Range::between(10.0, 1e8);
        /// A term in a greater share of the records is ignored.
        max_share: f64 = 1.0, in Range::between(0.0, 1.0);
        /// Gives each record one column for all its terms that got none. With `min-records = 2`,
        /// dot products within the pool are then those of `min-records = 1`, from far fewer values.
        /// Without it, those terms are ignored.
        remainder: bool = true;
        /// Reads other text columns too, where there is a title or an abstract.
        other_text: bool = true;
    }
}

impl Features for Tfidf {
    fn build(&self, table: Table, fitted_on: usize) -> Result<View> {
        ensure!(!table.texts.is_empty(), "`tfidf` needs records with text");
        ensure!(self.words + self.characters > 0, "`tfidf` needs `words` or `characters`");
        let reader = self.reader();
        let corpus = reader.corpus(&table);

        let stride = fitted_on.div_ceil(self.max_grams / GRAMS_PER_RECORD).max(1);
        let census = Census::new(stride as u32);
        let (mean_terms, chunks) = corpus.count(fitted_on, &census);
        let mut terms = census.finish(self.min_records, fitted_on as u32);
        let too_common =
            |usage: Usage| f64::from(usage.records) > self.max_share * fitted_on as f64;
        let ignored: Vec<_> =
            terms.drain(..terms.partition_point(|term| too_common(term.1))).collect();
        let mut places = [0..self.max_grams, 0..MOST_WORDS];
        terms.retain(|&(key, usage)| {
            (is_word(key) || usage.records as usize >= self.min_gram_records)
                && places[usize::from(is_word(key))].next().is_some()
        });
        terms.shrink_to_fit();
        let keys: Vec<u64> = terms.iter().map(|&(key, _)| key).collect();
        let weights = Weights {
            terms,
            ignored,
            records: fitted_on as u32,
            sublinear: self.sublinear,
            title_bonus: self.title_bonus as f32,
            damping: self.damping as f32,
            mean_terms,
            remainder: self.remainder,
            most_kept: (MOST_VALUES / fitted_on.max(1)).max(FEWEST_KEPT),
        };
        let matrix = Arc::new(weights.weigher().matrix(&corpus, chunks)?);
        let view = View::new(matrix, move |column| keys.get(column).copied().map(Meaning::Term));
        Ok(view.fitted_by(TfidfFit::new(reader, weights)))
    }

    fn restore(&self, saved: &[u8]) -> Result<Arc<dyn Transform>> {
        Ok(Arc::new(decode::<TfidfFit>(saved)?))
    }

    fn terms(&self, table: &Table, row: usize) -> Result<Vec<(u64, String)>> {
        let reader = self.reader();
        let texts: Vec<&str> = reader.texts(table).map(|text| text.cells.get(row)).collect();
        Ok(Counter::default().spell(&reader.grams, &texts))
    }
}

impl Tfidf {
    fn reader(&self) -> Reader {
        let characters = self.min_characters.min(self.characters).max(1)..=self.characters;
        Reader {
            grams: Grams { words: self.words, stem: self.stem, characters },
            other_text: self.other_text,
            marks_title: self.title_bonus > 0.0,
        }
    }
}
