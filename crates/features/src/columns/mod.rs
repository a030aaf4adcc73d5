mod one_hot;
mod ranks;
mod scale;
mod summary;
#[cfg(test)]
mod tests;

use crate::layout::{self, Layout};
use anyhow::Result;
use rarefind_core::toml::toml;
use rarefind_core::{Features, Meaning, Numbers, Table, View, component};
use scale::Scale;

component! {
    /// Every column side by side: text as TF-IDF, numbers scaled, categories one-hot, and vectors.
    ///
    /// A missing number becomes its column's mean, or 0 under `normal` and `robust`. Where shifting
    /// the zeros of a sparse pool would fill over 256 MB, its columns are scaled but not shifted.
    Features "columns" => struct Columns {
        /// `unit` maps each numeric column to 0..1 and `symmetric` to -1..1; `standard` gives it
        /// mean 0 and variance 1; `normal` maps its ranks to a normal distribution and drops it if
        /// it is constant. `robust` is the mean of `normal` and of `standard` clipped to ±3, or
        /// `normal` alone where far values squeeze the others into a thousandth of a deviation; a
        /// column of two values, or a category's level, becomes 0 for the commoner and
        /// 1 / √(2 sd) for the rarer. `auto` is `symmetric`, but leaves alone a column of only 0
        /// and 1, and a pool too wide to hold densely.
        scale: Scale = Scale::Auto;
        /// Leaves a column of only 0 and 1 alone under any `scale`.
        keep_binary: bool = false;
        /// Packs a pool of only 0 and 1 into bits, on which rows are compared fastest.
        bits: bool = false;
    }
}

impl Features for Columns {
    fn build(&self, table: Table, fitted_on: usize) -> Result<View> {
        let Table { rows, numbers, categories, texts, vectors, embedding } = table;
        let mut blocks = Vec::new();
        if !texts.is_empty() {
            let text = Table { rows, texts, ..Table::default() };
            blocks.push(words()?.build(text, fitted_on)?);
        }
        if let Some(numbers) = numbers {
            blocks.push(scale::scaled(named(numbers), fitted_on, self.scale, self.keep_binary)?);
        }
        if !categories.is_empty() {
            let levels = one_hot::one_hot(&categories, rows, fitted_on)?;
            let keep_binary = self.keep_binary || self.scale != Scale::Robust;
            blocks.push(scale::scaled(levels, fitted_on, self.scale, keep_binary)?);
        }
        drop(categories);
        blocks.extend(vectors.into_iter().chain(embedding).map(View::from));
        blocks.retain(|block| block.matrix.columns() > 0);

        let layout = match self.bits && blocks.iter().all(|block| block.matrix.is_binary()) {
            true => Layout::Bits,
            false => layout::fastest_for(&blocks, fitted_on),
        };
        layout::join(rows, blocks, layout)
    }

    fn terms(&self, table: &Table, row: usize) -> Result<Vec<(u64, String)>> {
        words()?.terms(table, row)
    }
}

fn words() -> Result<Box<dyn Features>> {
    crate::component(toml! { use = "tfidf" })
}

fn named(Numbers { names, matrix }: Numbers) -> View {
    View::new(matrix, move |column| {
        let name = names.get(column).cloned().unwrap_or_else(|| format!("column {}", column + 1));
        Some(Meaning::Number(name, column))
    })
}
