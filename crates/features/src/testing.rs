//! What the tests of this crate share.

use rarefind_core::{Matrix, Table, View};

/// The view that a component builds, given its settings as TOML.
pub fn build(name: &str, settings: &str, table: Table, fitted_on: usize) -> View {
    let settings = format!("use = '{name}'\n{settings}").parse().unwrap();
    crate::build(settings, table, fitted_on).unwrap()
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
