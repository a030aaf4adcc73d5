//! Data for the learners' tests.

use rarefind_core::{Example, Kind, Matrix, Model, Seed, Spec, Target, Training, toml};

/// Rows of three columns by a formula, so that a reference can be given the same ones. The classes
/// lie on either side of a parabola, and one label in eleven is flipped.
pub(crate) fn parabola(rows: usize) -> (Matrix, Vec<Example>) {
    let value = |i: usize, j: usize| {
        (((i * i * (7 + 4 * j) + i * (13 + 6 * j) + 5 * j) % 101) as f64 / 50.0 - 1.0) as f32
    };
    let example = |i: usize| {
        let above = value(i, 0) * value(i, 0) + 0.8 * value(i, 1) + 0.3 * value(i, 2) > 0.6;
        Example::new(i as u32, above != (i % 11 == 3))
    };
    let values = (0..rows * 3).map(|cell| value(cell / 3, cell % 3)).collect();
    (Matrix::dense(rows, 3, values), (0..rows).map(example).collect())
}

/// Rows spread evenly over a cube from −1 to 1, labelled by `rule`, which also gets a random draw.
pub(crate) fn cube(
    rows: usize,
    columns: usize,
    rule: impl Fn(&[f32], f64) -> bool,
) -> (Matrix, Vec<Example>) {
    let value = |cell: usize| (2.0 * Seed(1).at(cell as u64).unit() - 1.0) as f32;
    let values: Vec<f32> = (0..rows * columns).map(value).collect();
    let example = |(row, values)| Example::new(row, rule(values, Seed(2).at(row.into()).unit()));
    let examples = (0..).zip(values.chunks(columns)).map(example).collect();
    (Matrix::dense(rows, columns, values), examples)
}

/// Fits the learner that `settings` describes, such as `use = "knn", k = 3`.
pub(crate) fn fit(
    settings: &str,
    matrix: &Matrix,
    examples: &[Example],
    previous: Option<Box<dyn Model>>,
) -> Box<dyn Model> {
    fit_target(settings, Target::Binary, matrix, examples, previous)
}

/// The same for any target.
pub(crate) fn fit_target(
    settings: &str,
    target: Target,
    matrix: &Matrix,
    examples: &[Example],
    previous: Option<Box<dyn Model>>,
) -> Box<dyn Model> {
    let settings: toml::Value = format!("{{ {settings} }}").parse().unwrap();
    let learner = Spec::parse(Kind::Learner, &settings).unwrap().learner_of(target).unwrap();
    let candidates: Vec<u32> = (0..matrix.rows() as u32).collect();
    let training = Training { matrix, examples, candidates: &candidates, seed: Seed(0), target };
    learner.fit(&training, previous).unwrap()
}

/// Fits after each label in turn, every fit starting from the one before.
pub(crate) fn fit_one_by_one(
    settings: &str,
    matrix: &Matrix,
    examples: &[Example],
) -> Box<dyn Model> {
    let next = |model, count| Some(fit(settings, matrix, &examples[..count], model));
    (0..=examples.len()).fold(None, next).unwrap()
}

pub(crate) fn decisions(model: &dyn Model, matrix: &Matrix, examples: &[Example]) -> Vec<f32> {
    let rows: Vec<u32> = examples.iter().map(|example| example.row).collect();
    let mut out = vec![0.0; rows.len()];
    model.decide(matrix, &rows, &mut out);
    out
}

pub(crate) fn accuracy(model: &dyn Model, matrix: &Matrix, examples: &[Example]) -> f64 {
    let pairs = decisions(model, matrix, examples).into_iter().zip(examples);
    pairs.filter(|(f, example)| (*f > 0.0) == example.positive).count() as f64
        / examples.len() as f64
}

#[track_caller]
pub(crate) fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
