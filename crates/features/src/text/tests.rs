use crate::testing::{assert_near, build, rows_of};
use rarefind_core::rand::RngExt;
use rarefind_core::{Matrix, Meaning, Seed, Table};
use rarefind_kernels::dense::dot;

/// Records on two subjects in turn, each with five of its subject's sixty words.
fn two_subjects(rows: usize) -> Table {
    let mut rng = Seed(3).rng();
    let mut record = |row: usize| {
        let words = (0..5).map(|_| format!("{}{} ", ["a", "b"][row % 2], rng.random_range(0..60)));
        [String::new(), words.collect::<String>() + "study"]
    };
    Table::from_abstracts(&(0..rows).map(&mut record).collect::<Vec<_>>())
}

#[test]
fn topics_bring_together_records_that_share_no_word() {
    let contrast = |settings| {
        let rows = rows_of(&build("text", settings, two_subjects(400), 400).matrix);
        let mean =
            |gap: usize| (0..300).map(|at| dot(&rows[at], &rows[at + gap])).sum::<f32>() / 300.0;
        mean(2) - mean(1)
    };
    assert!(contrast("") > 1.5 * contrast("topics = 0"));
}

#[test]
fn vectors_bring_together_records_whose_words_do_not() {
    let mut table = two_subjects(90);
    let value = |cell: usize| {
        50.0 + f32::from(cell / 40 % 3 == cell % 40 % 3) + Seed(cell as u64).at(0).unit() as f32
    };
    table.vectors = vec![Matrix::dense(90, 40, (0..3600).map(value).collect()).into()];
    let [with, without] = ["vectors = 1", ""]
        .map(|settings| rows_of(&build("text", settings, table.clone(), 90).matrix));
    let added = |a: usize, b: usize| dot(&with[a], &with[b]) - dot(&without[a], &without[b]);
    // Three equal clusters lie at 120° from each other, as seen from their mean.
    let mean = |gap: usize| (0..87).map(|at| added(at, at + gap)).sum::<f32>() / 87.0;
    assert_near(&[mean(3), mean(1)], &[1.0, -0.5], 0.08);
}

#[test]
fn later_records_change_no_row() {
    let [first, all] = [50, 80].map(|rows| build("text", "", two_subjects(rows), 50).matrix);
    assert_eq!(rows_of(&first), rows_of(&all)[..50]);
}

#[test]
fn tiny_and_empty_pools_give_finite_rows() {
    for records in [&[["", ""]][..], &[["zinc", ""]; 3], &[["zinc", ""], ["", ""], ["zinc", "ore"]]]
    {
        let matrix = build("text", "", Table::from_abstracts(records), records.len()).matrix;
        assert!(matrix.squared_norms().iter().all(|&norm| norm <= 1.151), "{records:?}");
    }
}

#[test]
fn numbers_sit_lightly_beside_the_text() {
    let mut table = two_subjects(2);
    table.numbers = Table::from_matrix(Matrix::dense(2, 1, vec![1999.0, 2024.0])).numbers;
    let view = build("text", "columns = 0.01", table, 2);
    let last = view.matrix.columns() - 1;
    let values: Vec<f32> = rows_of(&view.matrix).iter().map(|row| row[last]).collect();
    assert_near(&values, &[-0.067449, 0.067449], 1e-5);
    assert_eq!((view.meaning)(last), Some(Meaning::Number("column 1".to_owned(), 0)));
}
