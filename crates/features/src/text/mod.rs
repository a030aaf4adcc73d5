#[cfg(test)]
mod tests;
mod topics;
mod vectors;

use crate::layout::{self, Layout};
use anyhow::Result;
use rarefind_core::toml::toml;
use rarefind_core::{Features, Matrix, Range, Table, View, component};
use std::sync::Arc;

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
        let stems = self.stems()?.build(Table { rows, texts, ..Table::default() }, fitted_on)?;
        let (norms, mut blocks) = (stems.matrix.squared_norms(), Vec::<View>::new());
        if self.topics > 0.0 {
            let length = |row: usize| self.topics as f32 * norms[row];
            blocks.push(topics::topics(&stems.matrix, fitted_on, length).into());
        }
        if self.vectors > 0.0 && !vectors.is_empty() {
            let directions = vectors::directions(vectors, rows, fitted_on)?;
            let length = |row: usize| self.vectors as f32 * norms[row].max(SHORTEST_ROW);
            blocks.push(topics::topics(&directions, fitted_on, length).into());
        }
        blocks.insert(0, stems);
        if self.columns > 0.0 && (numbers.is_some() || !categories.is_empty()) {
            let others = Table { rows, numbers, categories, ..Table::default() };
            blocks.push(self.other_columns(others, fitted_on)?);
        }
        layout::join(rows, blocks, Layout::Sparse)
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

    fn other_columns(&self, table: Table, fitted_on: usize) -> Result<View> {
        let numbers = table.numbers.as_ref().map_or(0, |numbers| numbers.matrix.columns());
        let count = (numbers + table.categories.len()).max(1) as f64;
        let factor = (self.columns / count.sqrt()).sqrt() as f32;
        let columns = crate::component(toml! { use = "columns" scale = "normal" })?;
        let view = columns.build(table, fitted_on)?;
        let all: &Matrix = &view.matrix;
        let scaled = Layout::of(all).collect(all.rows(), all.columns(), |row, cells| {
            all.row(row).for_each(|column, value| cells.push((column, factor * value)));
        })?;
        Ok(View { matrix: Arc::new(scaled), ..view })
    }
}
