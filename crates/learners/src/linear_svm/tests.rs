use super::*;
use rarefind_core::SparseBuilder;
use rarefind_core::Target;

/// Sparse rows from a congruential generator, with one label in seven flipped.
fn pool(rows: usize, columns: usize, one_in: u64) -> (Matrix, Vec<Example>) {
    let (mut state, mut builder, mut examples) = (12345u64, SparseBuilder::default(), Vec::new());
    for row in 0..rows as u32 {
        let mut contrast = 0.0;
        for column in 0..columns as u32 {
            state = (state * 1_103_515_245 + 12345) % (1 << 31);
            if (state >> 20) % one_in == 0 {
                let value = (((state >> 8) % 2001) as f64 - 1000.0) / 1000.0;
                builder.push(column, value as f32);
                contrast += if column % 2 == 0 { value } else { -value };
            }
        }
        builder.end_row();
        examples.push(Example::new(row, (contrast > 0.5) != (row % 7 == 0)));
    }
    (builder.finish(columns).unwrap(), examples)
}

fn densely(matrix: &Matrix, scale: impl Fn(usize) -> f32) -> Matrix {
    let rows = (0..matrix.rows() as u32).flat_map(|row| matrix.row(row).to_dense(matrix.columns()));
    let values = rows.enumerate().map(|(at, value)| value * scale(at % matrix.columns()));
    Matrix::dense(matrix.rows(), matrix.columns(), values.collect())
}

/// Fits on the first `start` examples, and then on `step` more at a time.
fn fit(
    matrix: &Matrix,
    examples: &[Example],
    svm: &LinearSvm,
    start: usize,
    step: usize,
) -> Box<dyn Model> {
    let mut model = None;
    for seen in (start..examples.len()).step_by(step).chain([examples.len()]) {
        let training = Training {
            matrix,
            examples: &examples[..seen],
            candidates: &[],
            seed: Seed(1),
            target: Target::Binary,
        };
        model = Some(svm.fit(&training, model).unwrap());
    }
    model.unwrap()
}

fn decisions(model: &dyn Model, matrix: &Matrix, rows: std::ops::Range<u32>) -> Vec<f32> {
    let mut out = vec![0.0; rows.len()];
    model.decide(matrix, &rows.collect::<Vec<_>>(), &mut out);
    out
}

fn assert_close(found: &[f32], expected: &[f32], within: f32) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < within);
    assert!(close, "{found:?} is not {expected:?}");
}

#[test]
fn matches_liblinear_cold_and_warm_dense_and_sparse() {
    // Decision values of rows 70 to 73 from LIBLINEAR, through scikit-learn 1.9's LinearSVC with
    // C = 0.5 and a tolerance of 1e-10, fitted on rows 0 to 69.
    let cases = [
        (6, 1, Loss::SquaredHinge, None, [0.0867, -0.0202, -1.1574, -0.6283]),
        (6, 1, Loss::SquaredHinge, Some(3.0), [0.5857, 0.6399, -0.4983, 0.1559]),
        (6, 1, Loss::Hinge, None, [-0.0101, -0.1134, -2.3305, -1.0110]),
        (6, 1, Loss::Hinge, Some(3.0), [1.3825, 1.2269, -0.2406, 1.0338]),
        (400, 8, Loss::SquaredHinge, None, [0.0043, 0.3875, 0.2782, -0.5183]),
        (400, 8, Loss::SquaredHinge, Some(3.0), [0.0296, 0.4134, 0.2972, -0.4754]),
        (400, 8, Loss::Hinge, None, [0.0208, 0.4087, 0.3011, -0.5459]),
        (400, 8, Loss::Hinge, Some(3.0), [0.0208, 0.4087, 0.3011, -0.5459]),
    ];
    for (columns, one_in, loss, balance, expected) in cases {
        let (sparse, examples) = pool(80, columns, one_in);
        let svm = LinearSvm { c: 0.5, loss, balance, tolerance: 1e-5 };
        for matrix in [&densely(&sparse, |_| 1.0), &sparse] {
            for start in [0, 70] {
                let model = fit(matrix, &examples[..70], &svm, start, 1);
                assert_close(&decisions(&*model, matrix, 70..74), &expected, 1e-3);
            }
        }
    }
}

#[test]
fn every_solver_reaches_the_same_optimum() {
    let (matrix, examples) = pool(2200, 400, 10);
    for loss in [Loss::SquaredHinge, Loss::Hinge] {
        let svm = LinearSvm { c: 0.02, loss, balance: Some(1.0), tolerance: 1e-5 };
        // Cold, it sweeps. Warm, it starts with Q in memory and outgrows that.
        let cold = fit(&matrix, &examples[..2100], &svm, 2100, 1);
        let warm = fit(&matrix, &examples[..2100], &svm, 0, 250);
        let held_out = |model: &dyn Model| decisions(model, &matrix, 2100..2200);
        assert_close(&held_out(&*warm), &held_out(&*cold), 2e-3);
    }
}

#[test]
fn columns_of_very_different_size_still_converge() {
    let (sparse, examples) = pool(200, 12, 1);
    let matrix = densely(&sparse, |column| 10f32.powi(column as i32 % 6 - 1));
    let svm = LinearSvm { c: 1.0, loss: Loss::SquaredHinge, balance: None, tolerance: 1e-3 };
    let all = |start| decisions(&*fit(&matrix, &examples, &svm, start, 1), &matrix, 0..200);
    assert_close(&all(0), &all(200), 1e-3);
}

#[test]
fn contributions_add_up_to_the_decision_less_the_bias() {
    let (matrix, examples) = pool(80, 400, 8);
    let svm = LinearSvm { c: 1.0, loss: Loss::SquaredHinge, balance: None, tolerance: 1e-3 };
    let model = fit(&matrix, &examples, &svm, 0, 1);
    let total = |row| model.contributions(&matrix, row).iter().map(|part| part.1).sum::<f32>();
    let decided = decisions(&*model, &matrix, 0..2);
    assert_close(&[total(0) - total(1)], &[decided[0] - decided[1]], 1e-4);
}
