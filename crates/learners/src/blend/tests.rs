use super::forest::Forest;
use super::*;
use crate::testing::{accuracy, assert_near, cube, decisions, fit, fit_one_by_one};
use rarefind_core::{Seed, SparseBuilder, Target};

const BLEND: &str = "use = 'blend'";

fn weights(model: &dyn Model) -> Vec<f32> {
    (model as &dyn std::any::Any).downcast_ref::<Blended>().unwrap().stack.weights().collect()
}

fn all_rows(matrix: &Matrix) -> Vec<u32> {
    (0..matrix.rows() as u32).collect()
}

#[test]
fn trusts_the_member_that_suits_the_data_cold_and_warm() {
    let band: fn(&[f32], f64) -> bool = |x, _| (x[0] - 0.1).abs() < 0.4;
    let plane: fn(&[f32], f64) -> bool = |x, _| x.iter().sum::<f32>() > 0.0;
    for (rule, suited, unsuited) in [(band, 0, 1), (plane, 1, 0)] {
        let (matrix, examples) = cube(1000, 12, rule);
        let (train, test) = examples.split_at(250);
        for model in [fit(BLEND, &matrix, train, None), fit_one_by_one(BLEND, &matrix, train)] {
            let weights = weights(&*model);
            assert!(weights[suited] > 2.0 * weights[unsuited], "{weights:?}");
            assert!(accuracy(&*model, &matrix, test) > 0.93);
        }
    }
}

#[test]
fn its_probabilities_match_the_true_chances() {
    let chance = |x: &[f32]| logistic(-2.0 + 2.0 * (x[0] + x[1]));
    let (matrix, examples) = cube(3000, 4, |x, draw| draw < chance(x).into());
    let model = fit(BLEND, &matrix, &examples[..1500], None);
    let rows = &all_rows(&matrix)[1500..];
    let mut found = vec![0.0; rows.len()];
    model.probability(&matrix, rows, &mut found);
    let error = |(&row, p): (&u32, f32)| (p - chance(&matrix.row(row).to_dense(4))).abs();
    let mean_error = rows.iter().zip(found).map(error).sum::<f32>() / rows.len() as f32;
    assert!(mean_error < 0.05, "{mean_error}");
}

#[test]
fn one_fit_to_a_run_of_queries_gives_the_model_that_the_run_did() {
    let (matrix, mut open) = cube(1500, 5, |x, draw| x[0] * x[1] + x[2] > 0.6 + 0.5 * draw as f32);
    let mut labelled: Vec<Example> = open.drain(..30).collect();
    let mut warm = fit(BLEND, &matrix, &labelled, None);
    for _ in 0..150 {
        let found = decisions(&*warm, &matrix, &open);
        let nearest = (0..open.len()).min_by(|&a, &b| found[a].abs().total_cmp(&found[b].abs()));
        labelled.push(open.swap_remove(nearest.unwrap()));
        warm = fit(BLEND, &matrix, &labelled, Some(warm));
    }
    let cold = fit(BLEND, &matrix, &labelled, None);
    let [warm, cold] = [warm, cold].map(|model| decisions(&*model, &matrix, &open));
    assert_near(&warm, &cold, 0.02);
}

#[test]
fn neither_batches_nor_a_restart_change_the_model() {
    let (matrix, mut examples) = cube(1400, 4, |x, draw| x[0] * x[1] + x[2] > draw as f32);
    examples[..40].sort_by_key(|example| example.positive);
    for counts in [&[3, 8, 35, 60][..], &[50, 51, 200, 700, 1200]] {
        let refit = |model, &count: &usize| Some(fit(BLEND, &matrix, &examples[..count], model));
        let warm = counts.iter().fold(None, refit).unwrap();
        let cold = refit(None, counts.last().unwrap()).unwrap();
        let [warm, cold] = [warm, cold].map(|model| decisions(&*model, &matrix, &examples));
        assert_near(&warm, &cold, 0.02);
    }
}

#[test]
fn it_leans_towards_whichever_class_is_rare() {
    for rare in [true, false] {
        let (matrix, examples) = cube(1000, 3, |x, draw| (x[0] > 0.4 + draw as f32) == rare);
        let called_rare = |lean: f32| {
            let model = fit(&format!("{BLEND}, lean = {lean:?}"), &matrix, &examples[..300], None);
            decisions(&*model, &matrix, &examples).iter().filter(|&&f| (f > 0.0) == rare).count()
        };
        assert!(called_rare(0.0) < called_rare(0.5));
    }
}

#[test]
fn each_member_names_the_column_that_counts() {
    let (matrix, examples) = cube(300, 5, |x, _| x[3] > 0.0);
    let value = |row: u32| matrix.row(row).to_dense(5)[3];
    for alone in ["forest = 0, linear = 0", "forest = 0, kernel = 0", "linear = 0, kernel = 0"] {
        let model = fit(&format!("{BLEND}, {alone}"), &matrix, &examples[..200], None);
        for row in (200..300).filter(|&row| (0.3..0.6).contains(&value(row).abs())) {
            let parts = model.contributions(&matrix, row).into_iter();
            let (column, part) = parts.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
            assert_eq!((column, part > 0.0), (3, value(row) > 0.0), "{alone}, row {row}");
        }
    }
}

#[test]
fn labels_sorted_by_class_are_learnt() {
    let (matrix, examples) = cube(1500, 3, |x, _| x[0] + x[1] > 0.6);
    let mut train = examples[..900].to_vec();
    train.sort_by_key(|example| example.positive);
    assert!(accuracy(&*fit(BLEND, &matrix, &train, None), &matrix, &examples[900..]) > 0.9);
}

#[test]
fn the_forest_fits_its_labels_and_gives_a_row_one_value_in_any_company() {
    let (dense, examples) = cube(200, 6, |_, draw| draw < 0.3);
    let mut sparse = SparseBuilder::default();
    for row in all_rows(&dense) {
        dense.row(row).for_each(|column, value| {
            if value > -0.5 {
                sparse.push(column as u32, value);
            }
        });
        sparse.end_row();
    }
    for matrix in &[dense, sparse.finish(6).unwrap()] {
        let (mut forest, candidates) = (Forest::new(100), &all_rows(matrix));
        for count in 100..=150 {
            let examples = &examples[..count];
            let training =
                Training { matrix, examples, candidates, seed: Seed(0), target: Target::Binary };
            forest.update(&training).unwrap();
        }
        let mut together = vec![0.0; candidates.len()];
        forest.decide(matrix, candidates, &mut together);
        for (&Example { row, positive, .. }, together) in examples.iter().zip(together) {
            let mut alone = [0.0];
            forest.decide(matrix, &[row], &mut alone);
            assert_eq!(alone, [together]);
            assert!(row >= 150 || (together > 1.4) == positive && together.abs() > 1.4);
        }
    }
}
