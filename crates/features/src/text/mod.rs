#[cfg(test)]
mod tests;
mod topics;
mod vectors;

use crate::columns::ColumnsFit;
use crate::layout::{self, Layout};
use crate::take_fit;
use crate::tfidf::TfidfFit;
use anyhow::Result;
use rarefind_core::toml::toml;
use rarefind_core::{Features, Matrix, Range, Table, Transform, View, component, decode, encode};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use topics::Topics;
use vectors::Centre;

/// A pair in fewer records is mostly noise. A word that rare may be just what is sought.
const FEWEST_PAIR_RECORDS: u32 = 5;
/// About the squared length of a bare title. Vectors count as much as that where there is no text.
const SHORTEST_ROW: f32 = 0.25;

component! {
    /// Text as `auto` sees it: stems and their pairs, topics, and any numbers and categories.
    ///
    /// The stems are weighted as by `tfidf`. The topics are 31 leading directions of those rows
    /// (latent semantic analysis), through which a label informs records that use other words.
    Features "text" => struct Text {
        /// As in `tfidf`.
        stem: usize = 5, in Range::between(0.0, 15.0);
        /// The most pairs of stems. The default keeps a model's weights in the processor's cache.
        pairs: usize = 200_000, in Range::between(0.0, 1e8);
        /// As in `tfidf`.
        title_bonus: f64 = 1.0, in Range::between(0.0, 100.0);
        /// As in `tfidf`.
        damping: f64 = 0.25, in Range::between(0.0, 1.0);
        /// The squared length of a record's topics, where that of its stems is 1.
        topics: f64 = 0.15, in Range::between(0.0, 100.0);
        /// The same for 32 leading directions of its vectors, such as sentence embeddings.
        vectors: f64 = 0.0, in Range::between(0.0, 100.0);
        /// The variance of a single number or category beside the text; k of them get √k times as
        /// much together.
        columns: f64 = 0.015, in Range::between(0.0, 100.0);
    }
}

impl Features for Text {
    fn build(&self, table: Table, fitted_on: usize) -> Result<View> {
        let Table { rows, numbers, categories, texts, mut vectors, embedding } = table;
        vectors.extend(embedding);
        let mut stems =
            self.stems()?.build(Table { rows, texts, ..Table::default() }, fitted_on)?;
        let mut fit =
            TextFit { stems: take_fit(&mut stems), topics: None, vectors: None, columns: None };
        if self.topics > 0.0 {
            fit.topics = Some((Topics::fit(&stems.matrix, fitted_on), self.topics as f32));
        }
        let mut directions = None;
        if self.vectors > 0.0 && !vectors.is_empty() {
            let (matrix, centre) = vectors::directions(vectors, rows, fitted_on)?;
            fit.vectors = Some((centre, Topics::fit(&matrix, fitted_on), self.vectors as f32));
            directions = Some(matrix);
        }
        let mut columns = None;
        if self.columns > 0.0 && (numbers.is_some() || !categories.is_empty()) {
            let numeric = numbers.as_ref().map_or(0, |numbers| numbers.matrix.columns());
            let count = (numeric + categories.len()).max(1) as f64;
            let features = crate::component(toml! { use = "columns" scale = "normal" })?;
            let others = Table { rows, numbers, categories, ..Table::default() };
            let mut view = features.build(others, fitted_on)?;
            fit.columns = Some((take_fit(&mut view), (self.columns / count.sqrt()).sqrt() as f32));
            columns = Some(view);
        }
        Ok(fit.join(stems, directions, columns)?.fitted_by(fit))
    }

    fn restore(&self, saved: &[u8]) -> Result<Arc<dyn Transform>> {
        Ok(Arc::new(decode::<TextFit>(saved)?))
    }

    fn terms(&self, table: &Table, row: usize) -> Result<Vec<(u64, String)>> {
        self.stems()?.terms(table, row)
    }
}

impl Text {
    fn stems(&self) -> Result<Box<dyn Features>> {
        let Self { title_bonus, damping, .. } = *self;
        let (stem, pairs) = (self.stem as u32, self.pairs as u32);
        let (words, max_grams) = if pairs == 0 { (1, 10) } else { (2, pairs.max(10)) };
        crate::component(toml! {
            use = "tfidf" stem = stem title-bonus = title_bonus damping = damping remainder = false
            words = words max-grams = max_grams min-gram-records = FEWEST_PAIR_RECORDS
        })
    }
}

/// What `text` learnt, with the weight of each block. It is part of the model format.
#[derive(Serialize, Deserialize)]
struct TextFit {
    stems: TfidfFit,
    topics: Option<(Topics, f32)>,
    vectors: Option<(Centre, Topics, f32)>,
    columns: Option<(ColumnsFit, f32)>,
}

impl TextFit {
    fn join(&self, stems: View, directions: Option<Matrix>, columns: Option<View>) -> Result<View> {
        let rows = stems.matrix.rows();
        let norms = stems.matrix.squared_norms();
        let mut blocks = Vec::<View>::new();
        if let Some((topics, weight)) = &self.topics {
            blocks.push(topics.of(&stems.matrix, |row| weight * norms[row]).into());
        }
        if let Some(((_, topics, weight), directions)) = self.vectors.as_ref().zip(directions) {
            blocks.push(topics.of(&directions, |row| weight * norms[row].max(SHORTEST_ROW)).into());
        }
        blocks.insert(0, stems);
        if let Some(((_, factor), view)) = self.columns.as_ref().zip(columns) {
            let all: &Matrix = &view.matrix;
            let scaled = Layout::of(all).collect(rows, all.columns(), |row, cells| {
                all.row(row).for_each(|column, value| cells.push((column, factor * value)));
            })?;
            blocks.push(View { matrix: Arc::new(scaled), ..view });
        }
        layout::join(rows, blocks, Layout::Sparse)
    }
}

impl Transform for TextFit {
    fn apply(&self, table: Table) -> Result<Arc<Matrix>> {
        let Table { rows, numbers, categories, texts, mut vectors, embedding } = table;
        vectors.extend(embedding);
        let stems = self.stems.apply(Table { rows, texts, ..Table::default() })?;
        let directions = self.vectors.as_ref().map(|(centre, ..)| centre.directions(vectors, rows));
        let others = Table { rows, numbers, categories, ..Table::default() };
        let columns = self.columns.as_ref().map(|(fit, _)| fit.apply(others).map(View::from));
        Ok(self.join(stems.into(), directions.transpose()?, columns.transpose()?)?.matrix)
    }

    fn save(&self) -> Result<Vec<u8>> {
        encode(self)
    }
}
