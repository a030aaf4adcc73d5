use super::*;
use rarefind_core::{Example, Seed, Target};

const PLAIN: GaussianProcess = GaussianProcess {
    kernel: Shape::Laplace,
    linear: 0.3,
    noise: 1.0,
    relevance: 0.0,
    outliers: None,
};

/// Uniform points, positive in a small ball of the first two columns.
fn pool(rows: usize, columns: usize) -> (Matrix, Vec<Example>) {
    let values: Vec<f32> =
        (0..rows * columns).map(|at| Seed(7).at(at as u64).unit() as f32).collect();
    let label = |(row, x): (u32, &[f32])| Example::new(row, (x[0] - 0.8).hypot(x[1] - 0.8) < 0.2);
    let examples = (0..).zip(values.chunks(columns)).map(label).collect();
    (Matrix::dense(rows, columns, values), examples)
}

fn fit(
    learner: &GaussianProcess,
    matrix: &Matrix,
    examples: &[Example],
    step: usize,
) -> Box<dyn Model> {
    let candidates: Vec<u32> = (0..matrix.rows() as u32).collect();
    let mut model = None;
    for seen in (step..examples.len()).step_by(step).chain([examples.len()]) {
        let training = Training {
            matrix,
            examples: &examples[..seen],
            candidates: &candidates,
            seed: Seed(1),
            target: Target::Binary,
        };
        model = Some(learner.fit(&training, model).unwrap());
    }
    model.unwrap()
}

fn bounds(model: &dyn Model, matrix: &Matrix, rows: &[u32], deviations: f32) -> Vec<f32> {
    let mut out = vec![0.0; rows.len()];
    model.posterior().unwrap().bounds(matrix, rows, deviations, &mut out);
    out
}

#[test]
fn matches_the_textbook_posterior() {
    let values = vec![0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 3.0, 1.0, -1.0, 2.0];
    let matrix = Matrix::dense(5, 2, values);
    let examples =
        [(0, false), (1, true), (2, false)].map(|(row, positive)| Example::new(row, positive));
    let model = fit(&PLAIN, &matrix, &examples, 1);
    // From scikit-learn 1.9's GaussianProcessRegressor on the centred rows, with alpha = 1 and
    // Matern(√5.28, nu=0.5) + 0.3 / 2.64 · DotProduct(0). There yᵀ(K + N)⁻¹y is 0.5332.
    let (means, covariances) = ([0.2413, -0.036], [1.539, -0.2981, -0.2981, 1.0249]);
    let covariances = covariances.map(|covariance| covariance * (0.5332 + 0.25) / 4.0);
    let found = [
        bounds(&*model, &matrix, &[3, 4], 0.0),
        model.posterior().unwrap().covariances(&matrix, &[3, 4]),
    ];
    for (found, expected) in found.concat().into_iter().zip(means.into_iter().chain(covariances)) {
        assert!((found - expected).abs() < 1e-3, "{found} is not {expected}");
    }
}

#[test]
fn a_large_pool_keeps_its_best_rows_at_the_front_with_exact_values() {
    let (matrix, examples) = pool(30_000, 3);
    let warm = fit(&PLAIN, &matrix, &examples[..400], 8);
    let front = warm.posterior().unwrap().promising();
    assert!(front.len() < 12_000);
    let positives = examples[400..].iter().filter(|example| example.positive);
    assert!(positives.step_by(20).all(|example| front.contains(&example.row)));

    let cold = fit(&PLAIN, &matrix, &examples[..400], 400);
    let rows: Vec<u32> = (400..30_000).step_by(100).collect();
    assert_eq!(bounds(&*warm, &matrix, &rows, 0.5), bounds(&*cold, &matrix, &rows, 0.5));
}

#[test]
fn pooled_labels_still_give_calibrated_probabilities() {
    let (matrix, examples) = pool(7000, 3);
    let model = fit(&PLAIN, &matrix, &examples[..5000], 2500);
    let mut probabilities = vec![0.0; 2000];
    model.probability(&matrix, &(5000..7000).collect::<Vec<_>>(), &mut probabilities);
    let pairs = || probabilities.iter().zip(&examples[5000..]);
    let errors = pairs().filter(|(p, example)| (**p > 0.5) != example.positive).count();
    let excess: f32 = pairs().map(|(p, example)| p - f32::from(example.positive)).sum();
    assert!(errors < 70 && excess.abs() < 40.0, "{errors} errors, {excess} too many positives");

    let cold = fit(&PLAIN, &matrix, &examples[..5000], 5000);
    let rows: Vec<u32> = (5000..5100).collect();
    let [warm, cold] = [model, cold].map(|model| bounds(&*model, &matrix, &rows, 0.0));
    crate::testing::assert_near(&warm, &cold, 1e-3);
}

#[test]
fn the_columns_that_decide_the_label_count_most() {
    let (matrix, examples) = pool(400, 8);
    let model = fit(&GaussianProcess { relevance: 0.3, ..PLAIN }, &matrix, &examples[..300], 50);
    let mut totals = [0.0; 8];
    for example in examples[300..].iter().filter(|example| example.positive) {
        model
            .contributions(&matrix, example.row)
            .iter()
            .for_each(|&(column, part)| totals[column] += part);
    }
    assert!(
        totals[2..].iter().all(|noise| 2.0 * noise.abs() < totals[0].min(totals[1])),
        "{totals:?}"
    );
}

#[test]
fn labels_from_the_top_alone_do_not_promise_positives_everywhere() {
    let (matrix, mut examples) = pool(3000, 6);
    let distance = |example: &Example| {
        let x = matrix.row(example.row).to_dense(6);
        (x[0] - 0.9).hypot(x[1] - 0.9)
    };
    examples.iter_mut().for_each(|example| example.positive = distance(example) < 0.1);
    examples.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let near: Vec<Example> = examples[..200].iter().step_by(4).copied().collect();
    let far: Vec<u32> = examples[1000..].iter().map(|example| example.row).collect();
    let mut probabilities = vec![0.0; far.len()];
    fit(&PLAIN, &matrix, &near, 10).probability(&matrix, &far, &mut probabilities);
    let mean = probabilities.iter().sum::<f32>() / far.len() as f32;
    assert!(mean < 0.03, "{mean}");
}
