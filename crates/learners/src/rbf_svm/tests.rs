use super::confusion::Confusion;
use super::folds::held_out;
use super::gram::Gram;
use super::solver::{Fit, Problem};
use super::*;
use crate::constant::class_counts;
use crate::testing::{accuracy, assert_near, cube, decisions, fit, fit_one_by_one, parabola};
use rarefind_core::{Example, Matrix, Seed, Target};

const TUNED: &str = r#"use = "rbf-svm""#;

fn chosen(model: &dyn Model) -> (f64, f64) {
    (model as &dyn std::any::Any).downcast_ref::<Machine>().unwrap().memory.search.chosen()
}

fn distances(matrix: &Matrix, examples: &[Example]) -> Distances {
    let candidates: Vec<u32> = (0..matrix.rows() as u32).collect();
    let training = Training {
        matrix,
        examples,
        candidates: &candidates,
        seed: Seed(0),
        target: Target::Binary,
    };
    let mut distances = Distances::new(&training);
    distances.extend(matrix, examples);
    distances
}

#[test]
fn matches_libsvm_cold_and_warm() {
    // From LIBSVM as scikit-learn 1.9 has it: SVC(tol=1e-8).decision_function.
    let cases = [
        ("c = 1, gamma = 0.5", [-1.4138, -0.73371, 0.58051, -0.51116, -0.73456, -0.25184]),
        ("c = 100, gamma = 1", [-1.5547, -2.4261, 0.92012, -1.2233, -2.7972, -0.52059]),
        ("c = 1e4, gamma = 0.01", [-1.6555, -0.72996, 0.61434, -0.85727, -0.77079, -0.54019]),
        (
            "c = 10, gamma = 10, balanced = false",
            [-0.71967, -1.2354, 1.4384, -1.0733, -1.0452, -0.57959],
        ),
    ];
    let (matrix, examples) = parabola(70);
    let (train, test) = examples.split_at(64);
    for (parameters, expected) in cases {
        let settings = format!("{TUNED}, {parameters}");
        for model in
            [fit(&settings, &matrix, train, None), fit_one_by_one(&settings, &matrix, train)]
        {
            assert_near(&decisions(&*model, &matrix, test), &expected, 3e-3);
        }
    }
}

#[test]
fn chooses_the_cell_that_scikit_learn_does() {
    // From SVC(class_weight="balanced") on the same folds, for γ from 1e-3 to 1e3.
    let (matrix, examples) = parabola(64);
    for (labels, expected) in [(30, (10.0, 0.1)), (47, (100.0, 0.01)), (64, (1000.0, 0.01))] {
        assert_eq!(chosen(&*fit(TUNED, &matrix, &examples[..labels], None)), expected);
        assert_eq!(chosen(&*fit_one_by_one(TUNED, &matrix, &examples[..labels])), expected);
    }
}

#[test]
fn the_shortcuts_find_the_best_score_of_the_whole_grid() {
    let (matrix, examples) = cube(60, 4, |x, draw| x[0] * x[1] + x[2] + draw as f32 > 0.7);
    let mut model = None;
    for count in 12..=examples.len() {
        let examples = &examples[..count];
        let previous = model.take();
        let fitted = model.insert(fit(TUNED, &matrix, examples, previous));
        if count % 16 != 12 {
            continue;
        }
        let score = |(c, gamma): (f64, f64)| {
            let settings = format!("{TUNED}, c = {c:e}, gamma = {gamma:e}");
            let folds = held_out(examples).map(|held_out| {
                let part = |out| {
                    (0..count).filter(|&at| held_out[at] == out).map(|at| examples[at]).collect()
                };
                let (train, test): (Vec<_>, Vec<_>) = (part(false), part(true));
                let found = decisions(&*fit(&settings, &matrix, &train, None), &matrix, &test);
                let pairs = found.iter().zip(&test);
                pairs.map(|(&f, example)| Confusion::one(example.positive, f > 0.0)).sum()
            });
            folds.into_iter().sum::<Confusion>().mcc()
        };
        let cells =
            (-5..=10).flat_map(|c| (-9..=2).map(move |gamma| (10f64.powi(c), 10f64.powi(gamma))));
        assert_eq!(
            score(chosen(&**fitted)),
            cells.map(score).fold(-1.0, f64::max),
            "{count} labels"
        );
    }
}

#[test]
fn every_cell_ends_at_its_optimum() {
    // The formula repeats after 101 rows, some of them with the other label.
    let (matrix, examples) = parabola(130);
    let distances = distances(&matrix, &examples);
    for gamma in [1e-9, 1e-5, 1e-2, 1.0, 1e2, 1e5] {
        for c in [1e-5, 0.1, 10.0, 1e4, 1e7, 1e10] {
            let (mut gram, mut fit) = (Gram::new(gamma), Fit::default());
            for count in (16..60).chain([90, 110, 111, 130]) {
                let examples = &examples[..count];
                let bounds =
                    class_counts(examples).map(|size| c * count as f64 / (2 * size) as f64);
                gram.extend(&distances, count);
                fit.solve(&Problem { gram: &gram, examples, held_out: &[], bounds });
                assert!(fit.coefficients.iter().sum::<f64>().abs() < 1e-8 * c);
                for (at, example) in examples.iter().enumerate() {
                    let f =
                        rarefind_kernels::precise::dot(&fit.coefficients, gram.row(at)) + fit.bias;
                    let (sign, bound) =
                        (f64::from(example.sign()), bounds[usize::from(example.positive)]);
                    let (margin, alpha) = (sign * f, sign * fit.coefficients[at] / bound);
                    let optimal =
                        (alpha == 0.0 || margin < 1.002) && (alpha == 1.0 || margin > 0.998);
                    assert!(
                        optimal && (-1e-12..1.0 + 1e-12).contains(&alpha),
                        "C {c}, γ {gamma}, {count} labels: α/C {alpha} at margin {margin}"
                    );
                }
            }
        }
    }
}

#[test]
fn learns_from_one_label_of_a_class() {
    let (matrix, examples) = cube(300, 2, |x, _| x[0] > 0.0);
    let far =
        |positive| (examples.iter().copied()).filter(move |example| example.positive == positive);
    let train: Vec<Example> = far(true).take(1).chain(far(false).take(8)).collect();
    assert!(accuracy(&*fit(TUNED, &matrix, &train, None), &matrix, &examples) > 0.6);
}

#[test]
fn stops_tuning_at_the_limit() {
    let (matrix, examples) = parabola(64);
    let settings = format!("{TUNED}, tuning-labels = 30");
    let (cold, warm) =
        (fit(&settings, &matrix, &examples, None), fit_one_by_one(&settings, &matrix, &examples));
    assert_eq!([chosen(&*cold), chosen(&*warm)], [(10.0, 0.1); 2]);
    assert_near(
        &decisions(&*cold, &matrix, &examples),
        &decisions(&*warm, &matrix, &examples),
        3e-3,
    );
}

#[test]
fn contributions_add_up_to_the_differences_between_rows() {
    let (matrix, examples) = parabola(70);
    let model = fit(&format!("{TUNED}, c = 10, gamma = 0.5"), &matrix, &examples[..64], None);
    let unexplained = |(row, f): (u32, f32)| {
        f - model.contributions(&matrix, row).iter().map(|part| part.1).sum::<f32>()
    };
    let rests: Vec<f32> =
        (0..).zip(decisions(&*model, &matrix, &examples)).map(unexplained).collect();
    assert_near(&rests, &[rests[0]; 70], 0.01);
}
