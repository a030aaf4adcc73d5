use crate::layout::Layout;
use crate::testing::{assert_near, build, column_names, rows_of};
use rarefind_core::rand::RngExt;
use rarefind_core::{Categories, Matrix, Meaning, Seed, Storage, Table, View};
use std::sync::Arc;

fn columns(settings: &str, table: Table, fitted_on: usize) -> View {
    build("columns", settings, table, fitted_on)
}

fn one_column(settings: &str, values: &[f32], fitted_on: usize) -> Vec<f32> {
    let table = Table::from_matrix(Matrix::dense(values.len(), 1, values.to_vec()));
    rows_of(&columns(settings, table, fitted_on).matrix).concat()
}

fn stored_as(layout: Layout, matrix: &Matrix) -> Matrix {
    let fill = |row, cells: &mut Vec<_>| matrix.row(row).for_each(|at, x| cells.push((at, x)));
    layout.collect(matrix.rows(), matrix.columns(), fill).unwrap()
}

#[test]
fn scales_by_the_fitted_rows_and_fills_with_their_mean() {
    let values = [2.0, 4.0, f32::NAN, 12.0, 22.0];
    assert_eq!(one_column("scale = 'none'", &values, 4), [2.0, 4.0, 6.0, 12.0, 22.0]);
    assert_eq!(one_column("scale = 'unit'", &values, 4), [0.0, 0.2, 0.4, 1.0, 2.0]);
    assert_eq!(one_column("", &values, 4), [-1.0, -0.6, -0.2, 1.0, 3.0]);
    // The deviation of 2, 4 and 12 is √(56/3).
    let standard = [-0.92582, -0.46291, 0.0, 1.38873, 3.70328];
    assert_near(&one_column("scale = 'standard'", &values, 4), &standard, 1e-5);
}

#[test]
fn only_the_default_leaves_a_binary_column_alone() {
    assert_eq!(one_column("", &[0.0, 1.0], 2), [0.0, 1.0]);
    assert_eq!(one_column("scale = 'symmetric'", &[0.0, 1.0], 2), [-1.0, 1.0]);
    assert_eq!(one_column("scale = 'normal'\nkeep-binary = true", &[0.0, 1.0], 2), [0.0, 1.0]);
}

#[test]
fn normal_scores_share_ties_and_interpolate_new_rows() {
    let values = [0.0, 1000.0, 0.0, -3.0, 7.0, f32::NAN, 3.5, 1e9];
    // scipy.stats.norm.ppf([0.4, 0.9, 0.1, 0.7]), from the mean ranks of the first five.
    let (tie, top, bottom, seven) = (-0.253347, 1.281552, -1.281552, 0.524401);
    let expected = [tie, top, tie, bottom, seven, 0.0, (tie + seven) / 2.0, top];
    assert_near(&one_column("scale = 'normal'", &values, 5), &expected, 1e-5);
}

#[test]
fn normal_scores_from_a_sample_are_near_the_exact_ones() {
    let rows = 300_000;
    let values: Vec<f32> = (0..rows).map(|row| libm::expf(row as f32 / 1e4)).collect();
    let scores = one_column("scale = 'normal'", &values, rows);
    assert!(scores.is_sorted());
    // scipy.stats.norm.ppf([0.001, 0.5, 0.975])
    assert_near(&[scores[300], scores[150_000], scores[292_500]], &[-3.0902, 0.0, 1.96], 0.02);
}

#[test]
fn robust_blends_scores_and_weighs_a_rare_value() {
    // The means of the `standard` scores above and of scipy.stats.norm.ppf([1/6, 1/2, 5/6]).
    let blended = [-0.946621, -0.231455, 0.0, 1.178076, 1.983711];
    let values = [2.0, 4.0, f32::NAN, 12.0, 22.0];
    assert_near(&one_column("scale = 'robust'", &values, 4), &blended, 1e-5);
    // A share of 0.2 has a deviation of 0.4.
    for (common, rare) in [(0.0, 1.0), (1.0, 0.0), (1999.0, -7.5)] {
        let scaled = one_column("scale = 'robust'", &[common, rare, common, common, common], 5);
        assert_near(&scaled, &[0.0, 1.118034, 0.0, 0.0, 0.0], 1e-6);
    }
}

#[test]
fn robust_goes_by_rank_where_far_values_swamp_the_rest_in_any_order() {
    let mut rng = Seed(2).rng();
    let mut draws = |value: fn(f32) -> f32| -> Vec<f32> {
        (0..2000).map(|_| value(rng.random_range(0.0..1.0))).collect()
    };
    for mut values in [
        draws(|draw| if draw < 0.16 { 999_999_999.0 } else { 5.0 + draw }),
        draws(|draw| if draw < 0.7 { -999_999_999.0 } else { 5.0 + draw }),
        draws(|draw| if draw < 0.002 { -1.77e12 } else { 60_000.0 * draw }),
        draws(|draw| if draw < 0.05 { 2.9e6 } else { (20.0 * draw).floor() }),
        draws(|draw| libm::exp10f(-36.0 * draw)),
    ] {
        let scores = one_column("scale = 'robust'", &values, 2000);
        assert_eq!(scores, one_column("scale = 'normal'", &values, 2000));
        let mut pairs: Vec<_> = values.iter().copied().zip(scores).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        values.sort_by(f32::total_cmp);
        let expected: Vec<f32> = pairs.into_iter().map(|pair| pair.1).collect();
        assert_eq!(one_column("scale = 'robust'", &values, 2000), expected);
    }
}

#[test]
fn normal_drops_constant_columns_and_keeps_the_names() {
    let table = Table::from_matrix(Matrix::dense(2, 3, vec![5.0, 1.0, f32::NAN, 5.0, 2.0, 1.0]));
    let view = columns("scale = 'normal'", table, 2);
    assert_near(&rows_of(&view.matrix).concat(), &[-0.67449, 0.67449], 1e-5);
    assert_eq!((view.meaning)(0), Some(Meaning::Number("column 2".to_owned(), 1)));
    assert_eq!(one_column("scale = 'normal'", &[3.0, 3.0, 4.0], 2), [0.0; 3]);
}

#[test]
fn storage_changes_no_value_and_later_rows_change_no_earlier_one() {
    let mut rng = Seed(1).rng();
    for (width, share) in [(3, 0.9), (40, 0.3), (300, 0.02)] {
        let mut cell = |_| match rng.random_range(0.0..1.0) / share {
            1.0.. => 0.0,
            0.9.. => f32::NAN,
            0.5.. => 1.0,
            draw => draw as f32 * 40.0 - 5.0,
        };
        let dense = Matrix::dense(30, width, (0..30 * width).map(&mut cell).collect());
        let first: Vec<u32> = (0..20).collect();
        for scale in ["auto", "none", "unit", "symmetric", "standard", "normal", "robust"] {
            let rows = |matrix| {
                let settings = format!("scale = '{scale}'");
                rows_of(&columns(&settings, Table::from_matrix(matrix), 20).matrix)
            };
            let expected = rows(dense.clone());
            assert!(expected.concat().iter().all(|value| value.is_finite()));
            assert_eq!(rows(stored_as(Layout::Sparse, &dense)), expected, "{scale}");
            assert_eq!(rows(dense.select(&first)), expected[..20], "{scale}");
        }
    }
}

#[test]
fn copies_nothing_that_it_need_not() {
    let address = |matrix: &Matrix| match matrix.storage() {
        Storage::Dense(values) | Storage::Sparse { values, .. } => values.as_ptr(),
        Storage::Bits(_) => unreachable!(),
    };
    let owned = Matrix::dense(2, 1, vec![3.0, 5.0]);
    let before = address(&owned);
    assert_eq!(address(&columns("", Table::from_matrix(owned), 2).matrix), before);

    let wide = Layout::Sparse.collect(10_000, 1_000_000, |row, cells| {
        cells.push((row as usize * 100, 3.0));
    });
    let table = Table::from_matrix(wide.unwrap());
    let shared = table.numbers.clone().unwrap().matrix;
    assert!(Arc::ptr_eq(&columns("", table.clone(), 10_000).matrix, &shared));
    let scaled = columns("scale = 'symmetric'", table, 10_000).matrix;
    assert_eq!((scaled.stored(), scaled.squared_norms()[7]), (10_000, 4.0));
}

#[test]
fn joins_numbers_categories_and_vectors() {
    let mut table = Table::from_matrix(Matrix::dense(4, 1, vec![0.0, 10.0, 5.0, 5.0]));
    table.categories.push(Categories {
        name: "site".to_owned(),
        levels: ["new", "north", "south"].map(str::to_owned).into(),
        codes: [2, Categories::MISSING, 1, 0].into(),
    });
    table.vectors.push(Arc::new(Matrix::dense(4, 1, vec![7.0, 8.0, 9.0, 6.0])));
    let view = columns("", table, 3);
    let expected =
        [[-1.0, 1.0, 0.0, 7.0], [1.0, 0.0, 0.0, 8.0], [0.0, 0.0, 1.0, 9.0], [0.0, 0.0, 0.0, 6.0]];
    assert_eq!(rows_of(&view.matrix), expected);
    assert_eq!((view.meaning)(2), Some(Meaning::Level("site".to_owned())));
    assert_eq!((view.meaning)(3), None);
}

#[test]
fn packs_only_a_binary_pool() {
    let packed = |values: Vec<f32>| {
        let view = columns("bits = true", Table::from_matrix(Matrix::dense(2, 2, values)), 2);
        (Layout::of(&view.matrix), rows_of(&view.matrix).concat())
    };
    assert_eq!(packed(vec![0.0, 1.0, 1.0, 0.0]), (Layout::Bits, vec![0.0, 1.0, 1.0, 0.0]));
    assert_eq!(packed(vec![0.0, 2.0, 1.0, 0.0]), (Layout::Dense, vec![0.0, 1.0, 1.0, -1.0]));
}

#[test]
fn puts_numbers_after_the_words_of_a_text() {
    let records: Vec<_> = (0..100).map(|row| [format!("w{}", row / 2), String::new()]).collect();
    let mut table = Table::from_abstracts(&records);
    table.numbers =
        Table::from_matrix(Matrix::dense(100, 1, [3.0, 4.0, 5.0, 4.0].repeat(25))).numbers;
    let names = column_names("columns", "", &table);
    let view = columns("", table, 100);
    assert_eq!(Layout::of(&view.matrix), Layout::Sparse);
    for (row, number) in (0..100).zip([Some(-1.0), None, Some(1.0), None].repeat(25)) {
        let mut cells = Vec::new();
        view.matrix.row(row).for_each(|at, x| cells.push((names[at].clone().unwrap(), x)));
        let mut expected = vec![(format!("w{}", row / 2), 1.0)];
        expected.extend(number.map(|number| ("column 1".to_owned(), number)));
        assert_eq!(cells, expected);
    }
}
