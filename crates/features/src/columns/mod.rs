mod one_hot;
mod ranks;
mod scale;
mod summary;
#[cfg(test)]
mod tests;

use crate::layout::{self, Layout};
use crate::tfidf::TfidfFit;
use crate::{MISFIT, take_fit};
use anyhow::{Context, Result};
use one_hot::Levels;
use rarefind_core::toml::toml;
use rarefind_core::{
    Features, Matrix, Meaning, Numbers, Table, Transform, View, component, decode, encode,
};
use scale::{Scale, Scaling};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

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
        let mut fit = ColumnsFit { text: None, numbers: None, levels: None, layout: Layout::Dense };
        if !texts.is_empty() {
            let text = Table { rows, texts, ..Table::default() };
            let mut view = words()?.build(text, fitted_on)?;
            fit.text = Some(take_fit(&mut view));
            blocks.push(view);
        }
        if let Some(numbers) = numbers {
            let (view, scaling) =
                scale::scaled(named(numbers), fitted_on, self.scale, self.keep_binary)?;
            fit.numbers = Some(scaling);
            blocks.push(view);
        }
        if !categories.is_empty() {
            let (view, levels) = one_hot::one_hot(&categories, rows, fitted_on)?;
            let keep_binary = self.keep_binary || self.scale != Scale::Robust;
            let (view, scaling) = scale::scaled(view, fitted_on, self.scale, keep_binary)?;
            fit.levels = Some((levels, scaling));
            blocks.push(view);
        }
        drop(categories);
        blocks.extend(vectors.into_iter().chain(embedding).map(View::from));
        blocks.retain(|block| block.matrix.columns() > 0);

        fit.layout = match self.bits && blocks.iter().all(|block| block.matrix.is_binary()) {
            true => Layout::Bits,
            false => layout::fastest_for(&blocks, fitted_on),
        };
        Ok(layout::join(rows, blocks, fit.layout)?.fitted_by(fit))
    }

    fn restore(&self, saved: &[u8]) -> Result<Arc<dyn Transform>> {
        Ok(Arc::new(decode::<ColumnsFit>(saved)?))
    }

    fn terms(&self, table: &Table, row: usize) -> Result<Vec<(u64, String)>> {
        words()?.terms(table, row)
    }
}

/// What `columns` learnt. Like all that it holds, it is part of the model format.
#[derive(Serialize, Deserialize)]
pub struct ColumnsFit {
    text: Option<TfidfFit>,
    numbers: Option<Scaling>,
    levels: Option<(Levels, Scaling)>,
    layout: Layout,
}

impl Transform for ColumnsFit {
    fn apply(&self, table: Table) -> Result<Arc<Matrix>> {
        let Table { rows, numbers, categories, texts, vectors, embedding } = table;
        let mut blocks = Vec::<View>::new();
        if let Some(fit) = &self.text {
            blocks.push(fit.apply(Table { rows, texts, ..Table::default() })?.into());
        }
        if let Some(scaling) = &self.numbers {
            blocks.push(scaling.apply(numbers.context(MISFIT)?.matrix)?);
        }
        if let Some((levels, scaling)) = &self.levels {
            blocks.push(scaling.apply(levels.apply(&categories, rows)?)?);
        }
        blocks.extend(vectors.into_iter().chain(embedding).map(View::from));
        blocks.retain(|block| block.matrix.columns() > 0);
        let layout = self.layout.for_later(&blocks, rows);
        Ok(layout::join(rows, blocks, layout)?.matrix)
    }

    fn save(&self) -> Result<Vec<u8>> {
        encode(self)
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
