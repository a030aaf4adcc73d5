//! A column of 0 and 1 for each level of a category.

use crate::layout::Layout;
use anyhow::Result;
use rarefind_core::{Categories, Meaning, View};
use std::sync::Arc;

/// The levels of the first `fitted_on` records, in the order of their first use. An empty cell, or
/// a level that only later records have, sets no column.
pub fn one_hot(categories: &[Categories], rows: usize, fitted_on: usize) -> Result<View> {
    let mut names = Vec::new();
    let mut places_of = |category: &Categories| {
        let mut places = vec![None; category.levels.len()];
        for &code in &category.codes[..fitted_on] {
            if let Some(place @ None) = places.get_mut(code as usize) {
                *place = Some(names.len());
                names.push(category.name.clone());
            }
        }
        places
    };
    let places: Vec<_> = categories.iter().map(&mut places_of).collect();
    let matrix = Layout::Sparse.collect(rows, names.len(), |row, cells| {
        for (category, places) in categories.iter().zip(&places) {
            if let Some(&Some(place)) = places.get(category.codes[row as usize] as usize) {
                cells.push((place, 1.0));
            }
        }
    })?;
    Ok(View::new(Arc::new(matrix), move |column| names.get(column).cloned().map(Meaning::Level)))
}
