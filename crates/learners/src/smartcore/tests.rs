use crate::testing::{accuracy, assert_near, cube, decisions, fit, fit_one_by_one, parabola};
use rarefind_core::{Example, Matrix, SparseBuilder};

const NAMES: [&str; 4] = ["logistic", "random-forest", "extra-trees", "knn"];

#[test]
fn logistic_regression_matches_scikit_learn() {
    // From LogisticRegression(tol=1e-10).decision_function in scikit-learn 1.9.
    let expected = [-2.4432, -0.7965, 0.6268, -0.5216, -0.6997, -0.6516];
    let (matrix, examples) = parabola(70);
    let model = fit(r#"use = "logistic""#, &matrix, &examples[..64], None);
    assert_near(&decisions(&*model, &matrix, &examples[64..]), &expected, 2e-3);
}

#[test]
fn the_newton_solver_matches_scikit_learn_warm_or_cold() {
    // From LogisticRegression(C, tol=1e-12, solver="newton-cholesky").decision_function.
    let cases = [
        (1e-3, [-0.4549, -0.4475, -0.4376, -0.4428, -0.4468, -0.4427]),
        (1.0, [-2.4432, -0.7965, 0.6268, -0.5216, -0.6997, -0.6516]),
        (1e4, [-3.4186, -0.8565, 1.0391, -0.7879, -0.7294, -1.0658]),
    ];
    let (matrix, examples) = parabola(70);
    let (known, others) = examples.split_at(64);
    for (c, expected) in cases {
        let settings = &format!("use = 'logistic', solver = 'newton', c = {c:?}");
        for model in [fit(settings, &matrix, known, None), fit_one_by_one(settings, &matrix, known)]
        {
            assert_near(&decisions(&*model, &matrix, others), &expected, 1e-3);
        }
    }
}

#[test]
fn both_solvers_agree_on_columns_of_unlike_scales() {
    let (plain, examples) = cube(200, 4, |x, draw| x[0] + x[3] > draw as f32);
    let mut values = Vec::new();
    for example in &examples {
        let scale = |column: usize, value| [0.01, 1.0, 30.0, 300.0][column] * (value + 2.0);
        plain.row(example.row).for_each(|column, value: f32| values.push(scale(column, value)));
    }
    let matrix = Matrix::dense(200, 4, values);
    let lbfgs = fit("use = 'logistic'", &matrix, &examples, None);
    let newton = fit_one_by_one("use = 'logistic', solver = 'newton'", &matrix, &examples);
    let [lbfgs, newton] = [lbfgs, newton].map(|model| decisions(&*model, &matrix, &examples));
    assert_near(&newton, &lbfgs, 5e-3);
}

#[test]
fn nearest_neighbours_match_scikit_learn() {
    // 2 KNeighborsClassifier().predict_proba − 1.
    let (matrix, examples) = parabola(70);
    let model = fit("use = 'knn'", &matrix, &examples[..64], None);
    let expected = [-1.0, -0.6, 0.6, -0.6, -1.0, -0.6];
    assert_near(&decisions(&*model, &matrix, &examples[64..]), &expected, 1e-6);
}

#[test]
fn remembered_neighbours_are_those_of_a_fresh_search() {
    // Its rows repeat, so there are ties.
    let (matrix, examples) = parabola(300);
    let mut previous = None;
    for count in (0..12).chain((12..300).step_by(7)) {
        let warm = fit("use = 'knn'", &matrix, &examples[..count], previous);
        let cold = fit("use = 'knn'", &matrix, &examples[..count], None);
        assert_eq!(decisions(&*warm, &matrix, &examples), decisions(&*cold, &matrix, &examples));
        previous = Some(warm);
    }
}

#[test]
fn each_learns_a_plain_rule() {
    let (matrix, examples) = cube(500, 3, |x, _| x[0] + x[2] > 0.2);
    for name in NAMES {
        let model = fit(&format!("use = {name:?}"), &matrix, &examples[..150], None);
        assert!(accuracy(&*model, &matrix, &examples[150..]) > 0.88, "{name}");
    }
}

#[test]
fn empty_columns_of_a_wide_pool_change_nothing() {
    let (narrow, examples) = parabola(60);
    let mut wide = SparseBuilder::default();
    for example in &examples {
        narrow.row(example.row).for_each(|column, value| wide.push(column as u32 * 400_000, value));
        wide.end_row();
    }
    let wide = wide.finish(1_000_000).unwrap();
    for name in NAMES {
        let found = |matrix| {
            let model = fit(&format!("use = {name:?}"), matrix, &examples[..40], None);
            decisions(&*model, matrix, &examples)
        };
        assert_near(&found(&wide), &found(&narrow), 1e-5);
    }
}

#[test]
fn equal_rows_with_both_labels_give_no_lead() {
    let examples = [0, 1, 2, 3].map(|row| Example::new(row, row % 2 == 0));
    for value in [0.0, 1.0] {
        let matrix = Matrix::dense(4, 2, vec![value; 8]);
        for name in NAMES {
            let model = fit(&format!("use = {name:?}"), &matrix, &examples, None);
            assert_near(&decisions(&*model, &matrix, &examples), &[0.0; 4], 0.2);
        }
    }
}
