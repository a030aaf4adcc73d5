use crate::testing::{assert_near, build, column_names, rows_of};
use rarefind_core::rand::RngExt;
use rarefind_core::{Matrix, Seed, Table, TextRole, View};

const RECORDS: [[&str; 2]; 4] = [
    ["Zinc for colds", "The zinc lozenges shortened colds in adults."],
    ["Bridge paint", "The steel bridges were painted twice."],
    ["Zinc syrup and colds", "The children with colds took zinc for colds."],
    ["The bridge bolts", "Steel bolts on bridges were tightened."],
];

fn tfidf(settings: &str, table: Table) -> View {
    let rows = table.rows;
    build("tfidf", settings, table, rows)
}

/// The dot products of the pairs (0, 1), (0, 2) and so on.
fn similarities(matrix: &Matrix) -> Vec<f32> {
    let rows = rows_of(matrix);
    let pairs = (0..rows.len()).flat_map(|a| (a + 1..rows.len()).map(move |b| (a, b)));
    pairs.map(|(a, b)| rows[a].iter().zip(&rows[b]).map(|(a, b)| a * b).sum()).collect()
}

#[test]
fn agrees_with_scikit_learn() {
    // TfidfVectorizer with `ngram_range=(1, 2), sublinear_tf=True, max_df=0.95`; with its defaults;
    // and with `analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True` on the text without stops.
    for (settings, expected) in [
        ("max-share = 0.95", [0.0, 0.361454, 0.0, 0.0, 0.230813, 0.0]),
        (
            "words = 1\nsublinear = false",
            [0.036127, 0.605487, 0.029294, 0.030356, 0.388438, 0.024614],
        ),
        ("words = 0\ncharacters = 4", [0.042741, 0.467942, 0.13788, 0.0181, 0.450259, 0.017681]),
    ] {
        for rare in ["", "min-records = 1"] {
            let matrix =
                tfidf(&format!("{settings}\n{rare}"), Table::from_abstracts(&RECORDS)).matrix;
            assert_near(&similarities(&matrix), &expected, 2e-6);
            assert_near(matrix.squared_norms(), &[1.0; 4], 1e-6);
        }
    }
}

#[test]
fn names_its_columns() {
    let table =
        Table::from_abstracts(&[["Zinc salts 感冒", ""], ["", "zinc SALTS, 感冒"], ["one", ""]]);
    let mut names: Vec<_> = column_names("tfidf", "", &table).into_iter().flatten().collect();
    names.sort();
    assert_eq!(names, ["salts", "salts 感", "zinc", "zinc salts", "冒", "感", "感冒"]);
}

#[test]
fn weighs_stems_titles_and_short_records() {
    let records = [
        ["Depressed", "rats rats"],
        ["", "depression in rats"],
        ["", "rats depressive"],
        ["", "rats"],
    ];
    let settings = "words = 1\nstem = 5\ntitle-bonus = 2\ndamping = 0.5\nremainder = false";
    let table = Table::from_abstracts(&records);
    let names: Vec<_> = column_names("tfidf", settings, &table).into_iter().flatten().collect();
    assert_eq!(names, ["rats", "depressed"]);
    let view = tfidf(settings, table);
    let rows = rows_of(&view.matrix);
    let idf = 1.0 + 1.25_f32.ln();
    let ratios = [rows[0][1] / rows[0][0], rows[1][1] / rows[1][0]];
    assert_near(&ratios, &[3.0 * idf / (1.0 + 2.0_f32.ln()), idf], 1e-5);
    // The records have 2, 3, 2 and 1 terms.
    assert_near(view.matrix.squared_norms(), &[1.0, 1.0, 1.0, 0.5], 1e-6);
}

#[test]
fn an_empty_record_is_an_empty_row() {
    let matrix =
        tfidf("", Table::from_abstracts(&[["Zinc", ""], ["", ""], ["?", "-"], ["", "zinc"]]))
            .matrix;
    assert_eq!(matrix.squared_norms(), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(
        rows_of(&tfidf("remainder = false", Table::from_abstracts(&[["", ""]])).matrix),
        [[0.0]]
    );
}

#[test]
fn can_leave_out_other_text() {
    let mut table = Table::from_abstracts(&[["Zinc", "Smith"], ["Paint", "Smith"]]);
    table.texts[1].role = TextRole::Other;
    assert!(similarities(&tfidf("", table.clone()).matrix)[0] > 0.0);
    assert_eq!(similarities(&tfidf("other-text = false", table).matrix), [0.0]);
}

#[test]
fn neither_threads_nor_later_records_change_a_row() {
    let mut rng = Seed(5).rng();
    let mut text = |_| (0..20).map(|_| format!("w{} ", rng.random_range(0..90))).collect();
    let records: Vec<[String; 2]> = (0..700).map(|_| std::array::from_fn(&mut text)).collect();
    let on_threads = |threads, rows: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| build("tfidf", "", Table::from_abstracts(&records[..rows]), 500).matrix)
    };
    let (first, all) = (on_threads(1, 500), on_threads(3, 700));
    assert_eq!(first.columns(), all.columns());
    assert!((0..500).all(|row| first.row(row) == all.row(row)));
    assert!(all.squared_norms()[699] > 0.5);
}

#[test]
fn a_large_pool_keeps_every_word_and_the_commonest_pairs() {
    let record = |row: usize| match row {
        1 | 2 => ["rare drug".to_owned(), String::new()],
        _ => ["zinc salts".to_owned(), format!("a{} b{}", row % 30, row % 30)],
    };
    let table = Table::from_abstracts(&(0..120).map(record).collect::<Vec<_>>());
    let names = column_names("tfidf", "max-grams = 40", &table);
    let names: Vec<_> = names.into_iter().flatten().collect();
    let view = tfidf("max-grams = 40", table);
    let has = |name: &str| names.iter().any(|known| known == name);
    assert!(has("rare") && has("a7") && has("zinc salts") && !has("rare drug"), "{names:?}");
    let weight = |name| rows_of(&view.matrix)[0][names.iter().position(|n| n == name).unwrap()];
    assert_near(&[weight("zinc salts") / weight("zinc")], &[1.0], 0.02);
}

#[test]
fn a_very_long_record_is_counted() {
    let long = "zinc ".repeat(10_000) + &"x".repeat(100_000);
    let matrix = tfidf("", Table::from_abstracts(&[[&*long, ""], ["zinc", ""]])).matrix;
    assert_near(matrix.squared_norms(), &[1.0; 2], 1e-6);
}
