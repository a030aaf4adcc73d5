//! A column of 0 and 1 for each level of a category.

use crate::MISFIT;
use crate::layout::Layout;
use anyhow::{Result, ensure};
use rarefind_core::{Categories, Matrix, Meaning, Seed, View};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::Arc;

/// For each category, a hash of each level that has a column.
#[derive(Serialize, Deserialize)]
pub struct Levels(Vec<Vec<u64>>);

/// The column of each level of one category, if it has one.
type Places = Vec<Option<usize>>;

fn hash(level: &str) -> u64 {
    Seed(0).named(&Categories::key(level)).0
}

/// The levels of the first `fitted_on` records, in the order of their first use. An empty cell, or
/// a level that only later records have, sets no column.
pub fn one_hot(categories: &[Categories], rows: usize, fitted_on: usize) -> Result<(View, Levels)> {
    let mut names = Vec::new();
    let mut places_of = |category: &Categories| {
        let mut places = vec![None; category.levels.len()];
        let mut hashes = Vec::new();
        for &code in &category.codes[..fitted_on] {
            if let Some(place @ None) = places.get_mut(code as usize) {
                *place = Some(names.len());
                names.push(category.name.clone());
                hashes.push(hash(&category.levels[code as usize]));
            }
        }
        (places, hashes)
    };
    let (places, hashes): (Vec<Places>, _) = categories.iter().map(&mut places_of).unzip();
    let matrix = matrix(categories, &places, rows, names.len())?;
    let view = View::new(matrix, move |column| names.get(column).cloned().map(Meaning::Level));
    Ok((view, Levels(hashes)))
}

impl Levels {
    /// The rows of later records.
    pub fn apply(&self, categories: &[Categories], rows: usize) -> Result<Arc<Matrix>> {
        ensure!(categories.len() == self.0.len(), MISFIT);
        let mut columns = 0;
        let mut places = Vec::new();
        for (category, hashes) in categories.iter().zip(&self.0) {
            let known: HashMap<u64, usize> = hashes.iter().copied().zip(columns..).collect();
            places.push(category.levels.iter().map(|it| known.get(&hash(it)).copied()).collect());
            columns += hashes.len();
        }
        matrix(categories, &places, rows, columns)
    }
}

fn matrix(
    categories: &[Categories],
    places: &[Places],
    rows: usize,
    columns: usize,
) -> Result<Arc<Matrix>> {
    let matrix = Layout::Sparse.collect(rows, columns, |row, cells| {
        for (category, places) in categories.iter().zip(places) {
            if let Some(&Some(place)) = places.get(category.codes[row as usize] as usize) {
                cells.push((place, 1.0));
            }
        }
    })?;
    Ok(Arc::new(matrix))
}
