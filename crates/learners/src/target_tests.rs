//! The learners on several classes and on a number.

use crate::testing::{assert_near, cube, decisions, fit_target, parabola};
use rarefind_core::classes::likeliest;
use rarefind_core::{Example, Matrix, Model, Target};

const VALUE: Target = Target::Value { lower_is_better: false };
const CLASSES: Target = Target::Classes { count: 5 };
const REGRESSORS: [&str; 5] = [
    "use = 'linear-svm'",
    "use = 'gaussian-process', kernel = 'matern'",
    "use = 'blend'",
    "use = 'blend', kernel = 0, linear = 0",
    "use = 'random-forest', trees = 20",
];

/// Six columns, of which only the first two matter.
fn labelled(rows: usize, label: impl Fn(u32, &[f32]) -> Example) -> (Matrix, Vec<Example>) {
    let (matrix, _) = cube(rows, 6, |_, _| false);
    let examples = (0..rows as u32).map(|row| label(row, &matrix.row(row).to_dense(6))).collect();
    (matrix, examples)
}

fn wave(rows: usize, origin: f32, unit: f32) -> (Matrix, Vec<Example>) {
    labelled(rows, |row, x| {
        Example::of_value(row, origin + unit * ((3.0 * x[0]).sin() + x[1] * x[1]))
    })
}

/// The fifth class has no row.
fn quadrants(rows: usize) -> (Matrix, Vec<Example>) {
    labelled(rows, |row, x| {
        Example::of_class(row, u16::from(x[0] > 0.0) + 2 * u16::from(x[1] > 0.0))
    })
}

fn rmse(model: &dyn Model, matrix: &Matrix, examples: &[Example]) -> f32 {
    let errors = decisions(model, matrix, examples).into_iter().zip(examples);
    let squares: f32 = errors.map(|(guess, example)| (guess - example.value).powi(2)).sum();
    (squares / examples.len() as f32).sqrt()
}

/// `Ridge(alpha = 1 / (2 C), fit_intercept = False)` of scikit-learn 1.9, on the rows with a column
/// of ones and the numbers less their mean.
#[test]
fn ridge_regression_agrees_with_scikit_learn() {
    let (matrix, _) = parabola(40);
    let examples: Vec<_> =
        (0..40).map(|row| Example::of_value(row, (row * row % 17) as f32)).collect();
    let cold = fit_target("use = 'linear-svm', c = 0.25", VALUE, &matrix, &examples[..10], None);
    let model = fit_target("use = 'linear-svm', c = 0.25", VALUE, &matrix, &examples, Some(cold));
    assert_near(
        &decisions(&*model, &matrix, &examples[..4]),
        &[7.24345, 8.74222, 6.97149, 8.82509],
        1e-4,
    );
}

#[test]
fn a_tuned_process_finds_the_columns_that_matter() {
    let (matrix, examples) = wave(400, 0.0, 1.0);
    let error = |relevance: f64| {
        let settings =
            format!("use = 'gaussian-process', kernel = 'matern', relevance = {relevance:?}");
        let model = fit_target(&settings, VALUE, &matrix, &examples[..60], None);
        rmse(&*model, &matrix, &examples[60..])
    };
    let (weighted, plain) = (error(0.4), error(0.0));
    assert!(weighted < 0.08 && plain > 0.2, "{weighted} against {plain}");
}

#[test]
fn the_unit_and_origin_of_a_number_do_not_matter() {
    for settings in REGRESSORS {
        let error = |origin: f32, unit: f32| {
            let (matrix, examples) = wave(300, origin, unit);
            let model = fit_target(settings, VALUE, &matrix, &examples[..80], None);
            rmse(&*model, &matrix, &examples[80..]) / unit
        };
        let usual = error(0.0, 1.0);
        assert!(usual < 0.6, "{settings}: {usual}");
        for other in [error(0.0, 1e-9), error(5e12, 1e10)] {
            assert!((other / usual - 1.0).abs() < 0.15, "{settings}: {other} against {usual}");
        }
    }
}

#[test]
fn a_failure_code_does_not_mislead_a_search() {
    let (matrix, clean) = wave(300, 0.0, 1.0);
    let mut spoilt = clean.clone();
    spoilt[7].value = -999.0;
    let settings = "use = 'gaussian-process', kernel = 'matern', outliers = 1.5";
    let model = fit_target(settings, VALUE, &matrix, &spoilt[..100], None);
    assert!(rmse(&*model, &matrix, &clean[100..]) < 0.4);
}

#[test]
fn a_model_depends_only_on_its_labels() {
    for (target, (matrix, examples)) in [(VALUE, wave(120, 0.0, 1.0)), (CLASSES, quadrants(120))] {
        for settings in ["use = 'gaussian-process'", "use = 'blend'"] {
            let next = |model, count| {
                Some(fit_target(settings, target, &matrix, &examples[..count], model))
            };
            let warm = (0..=50).fold(None, next).unwrap();
            let cold = next(None, 50).unwrap();
            let [warm, cold] = [warm, cold].map(|model| decisions(&*model, &matrix, &examples));
            assert_near(&warm, &cold, 1e-3);
        }
    }
}

#[test]
fn every_learner_tells_several_classes_apart_and_expects_no_unseen_one() {
    let (matrix, examples) = quadrants(400);
    let rows: Vec<u32> = (150..400).collect();
    for learner in ["blend", "gaussian-process", "linear-svm", "logistic", "extra-trees"] {
        let model =
            fit_target(&format!("use = '{learner}'"), CLASSES, &matrix, &examples[..150], None);
        let mut probabilities = vec![0.0; 5 * rows.len()];
        model.class_probabilities(&matrix, &rows, &mut probabilities);
        assert!(probabilities.chunks(5).all(|of_row| of_row[4] == 0.0), "{learner}");
        let guesses = probabilities.chunks(5).map(likeliest).zip(&examples[150..]);
        let right = guesses.filter(|(guess, example)| *guess == usize::from(example.class)).count();
        assert!(right > 200, "{learner} has {right} of 250 right");
    }
}

#[test]
fn the_reasons_for_a_class_are_the_columns_that_decide_it() {
    let (matrix, examples) = quadrants(200);
    let model = fit_target("use = 'blend'", CLASSES, &matrix, &examples[..150], None);
    let mut totals = [0.0; 6];
    for (column, part) in (150..200).flat_map(|row| model.contributions(&matrix, row)) {
        totals[column] += part;
    }
    assert!(
        totals[2..].iter().all(|other| 5.0 * other.abs() < totals[0].min(totals[1])),
        "{totals:?}"
    );
}

#[test]
fn equal_rows_of_several_classes_get_their_shares() {
    let matrix = Matrix::dense(10, 1, vec![1.0; 10]);
    let examples: Vec<_> =
        (0..10).map(|row| Example::of_class(row, [0, 0, 0, 1, 3][row as usize % 5])).collect();
    let model =
        fit_target("use = 'blend', kernel = 0, linear = 0", CLASSES, &matrix, &examples, None);
    let mut probabilities = [0.0; 5];
    model.class_probabilities(&matrix, &[0], &mut probabilities);
    assert_near(&probabilities, &[0.6, 0.2, 0.0, 0.2, 0.0], 1e-6);
}
