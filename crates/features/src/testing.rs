//! What the tests of this crate share.

use rarefind_core::{Features, Matrix, Meaning, Table, View};
use std::collections::HashMap;

/// The view that a component builds, given its settings as TOML.
pub fn build(name: &str, settings: &str, table: Table, fitted_on: usize) -> View {
    component(name, settings).build(table, fitted_on).unwrap()
}

fn component(name: &str, settings: &str) -> Box<dyn Features> {
    crate::component(format!("use = '{name}'\n{settings}").parse().unwrap()).unwrap()
}

/// What each column is called, where a term goes by the first record that has it.
pub fn column_names(name: &str, settings: &str, table: &Table) -> Vec<Option<String>> {
    let features = component(name, settings);
    let view = features.build(table.clone(), table.rows).unwrap();
    let terms = (0..table.rows).rev().flat_map(|row| features.terms(table, row).unwrap());
    let words: HashMap<u64, String> = terms.collect();
    let name = |column| match (view.meaning)(column)? {
        Meaning::Number(name, _) | Meaning::Level(name) => Some(name),
        Meaning::Term(key) => words.get(&key).cloned(),
    };
    (0..view.matrix.columns()).map(name).collect()
}

pub fn rows_of(matrix: &Matrix) -> Vec<Vec<f32>> {
    (0..matrix.rows() as u32).map(|row| matrix.row(row).to_dense(matrix.columns())).collect()
}

#[track_caller]
pub fn assert_near(got: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(got.len(), expected.len());
    let near = got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{got:?} is not {expected:?}");
}
