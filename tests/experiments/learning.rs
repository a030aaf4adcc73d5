//! Learning a classifier, through the program.

use crate::support::{Desk, items, rows};
use rarefind::Seed;
use serde_json::Value;
use std::collections::BTreeSet;

const ROWS: u64 = 600;

fn value(row: u64, column: u64) -> f64 {
    2.0 * Seed(row).at(column).unit() - 1.0
}

/// A fifth of the rows, beyond a curve in the first two of four columns.
fn is_positive(row: u64) -> bool {
    value(row, 0) + value(row, 1).powi(2) > 0.95
}

/// A folder whose `table.csv` has these columns, made from each row's four values.
fn desk_with<const N: usize>(columns: impl Fn([f64; 4]) -> [f64; N]) -> Desk {
    let mut text: String = (0..N).map(|column| format!("x{column},")).collect();
    text += "label\n";
    for row in 0..ROWS {
        let cells = columns([0, 1, 2, 3].map(|column| value(row, column)));
        text.extend(cells.map(|cell| format!("{cell},")));
        text += if is_positive(row) { "1\n" } else { "0\n" };
    }
    let desk = Desk::empty();
    desk.write("table.csv", &text);
    desk
}

fn learn(desk: &Desk, options: &str) -> Value {
    desk.json(&format!("simulate table.csv --goal learn --threads 1 {options}"))
}

fn mean(result: &Value, measure: &str) -> f64 {
    result["metrics"][measure]["mean"].as_f64().unwrap()
}

#[test]
fn every_learner_works_with_every_scorer_and_no_batch_repeats_a_row() {
    let desk = desk_with(|values| values);
    let learners = ["rbf-svm", "linear-svm", "blend", "logistic", "knn", "gaussian-process"];
    let forests = ["random-forest", "extra-trees"].map(|name| format!("use='{name}',trees=10"));
    for learner in learners.map(|name| format!("use='{name}'")).into_iter().chain(forests) {
        for scorer in
            ["uncertain", "certain", "committee", "core-set", "density-weighted", "typiclust"]
        {
            desk.write("pair.toml", format!("learner = {{{learner}}}\nscorer = '{scorer}'"));
            let result = learn(&desk, "--strategy pair.toml --budget 24 --batch 8");
            let run = &result["runs"][0];
            let asked = rows(&run["start"]).into_iter().chain(rows(&run["queries"]));
            assert_eq!(asked.collect::<BTreeSet<_>>().len(), 34, "{learner}, {scorer}");
            assert!(mean(&result, "roc_auc") > 0.7, "{learner}, {scorer}");
        }
    }
}

#[test]
fn each_bandit_records_its_arms_and_rewards() {
    let desk = desk_with(|values| values);
    for strategy in ["a2l-ucb1", "a2l-exp3", "a2l-shiftband", "a2l-alternate", "albl"] {
        let result = learn(&desk, &format!("--strategy {strategy} --budget 40"));
        let (arms, rewards) = (rows(&result["runs"][0]["arms"]), &result["runs"][0]["rewards"]);
        let rewards: Vec<f64> = items(rewards).iter().filter_map(Value::as_f64).collect();
        assert_eq!([arms.len(), rewards.len()], [40; 2], "{strategy}");
        assert!(arms.contains(&0) && arms.contains(&1), "{strategy}");
        assert!(rewards.iter().any(|&reward| reward > 0.0), "{strategy}");
    }
}

#[test]
fn auto_beats_random_rows_and_loses_little_in_batches() {
    let desk = desk_with(|values| values);
    let mcc = |options| mean(&learn(&desk, &format!("--budget 50 --repeats 6 {options}")), "mcc");
    let (single, batched, random) = (mcc(""), mcc("--batch 10"), mcc("--set scorer=random"));
    assert!(single > random + 0.08 && batched > single - 0.04, "{single} {batched} {random}");
}

#[test]
fn auto_ignores_units_offsets_and_constant_columns() {
    let plain = desk_with(|values| values);
    let changed = desk_with(|[a, b, c, d]| [1e6 * a, b + 1000.0, 1e-6 * c, 40.0 * d - 7.0, 3.0]);
    let [plain, changed] =
        [plain, changed].map(|desk| mean(&learn(&desk, "--budget 50 --repeats 6"), "mcc_auc"));
    assert!((changed / plain - 1.0).abs() < 0.03, "{plain} became {changed}");
}

#[test]
fn auto_starts_from_no_labels_or_from_one_class() {
    let desk = desk_with(|values| values);
    for start in ["--start none", "--start-with 3,0", "--start-with 0,3"] {
        let mcc = mean(&learn(&desk, &format!("--budget 70 --repeats 2 {start}")), "mcc");
        assert!(mcc > 0.85, "{start}: {mcc}");
    }
}
