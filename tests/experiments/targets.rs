//! Simulations of several classes and of a number.

use crate::support::{Desk, ROWS, abstracts, class, rows, score, with_class, with_score};
use serde_json::Value;

fn desk() -> Desk {
    let desk = Desk::empty();
    desk.write("trees.csv", with_class(ROWS));
    desk.write("scores.csv", with_score(ROWS));
    desk
}

fn mean(result: &Value, measure: &str) -> f64 {
    result["metrics"][measure]["mean"].as_f64().unwrap()
}

#[test]
fn classes_are_learnt_from_one_row_of_each() {
    let result = desk().json("simulate trees.csv --goal learn --budget 40");
    let start: Vec<&str> = rows(&result["runs"][0]["start"]).into_iter().map(class).collect();
    assert_eq!(start, ["ash", "elm", "oak"]);
    assert!(mean(&result, "accuracy") > 0.9);
    let curve = result["runs"][0]["curves"]["accuracy"].as_array().unwrap();
    let area: f64 = curve.iter().map(|point| point.as_f64().unwrap()).sum();
    assert!(curve.len() == 40 && (area - mean(&result, "accuracy_auc")).abs() < 1e-4);
}

#[test]
fn every_baseline_runs_on_its_target_one_by_one_and_in_batches() {
    let desk = desk();
    let of_classes = ["margin", "entropy", "badge", "bald", "probcover", "random"];
    for (strategy, batch) in of_classes.iter().flat_map(|name| [(name, 1), (name, 10)]) {
        let line = format!(
            "simulate trees.csv --goal learn --budget 40 --batch {batch} --strategy {strategy}"
        );
        assert!(mean(&desk.json(&line), "accuracy") > 0.7, "{line}");
    }
    for strategy in ["auto", "greedy-sampling", "expected-improvement", "greedy", "random"] {
        let line = format!(
            "simulate scores.csv --target score --goal learn --budget 40 --batch 10 --strategy {strategy}"
        );
        let most = if strategy == "auto" { 0.12 } else { 0.5 };
        assert!(mean(&desk.json(&line), "rmse") < most, "{line}");
    }
}

#[test]
fn top_found_counts_the_best_scores_that_are_known() {
    let desk = desk();
    for (direction, sign) in [("--lower-is-better", 1.0), ("", -1.0)] {
        let line = format!(
            "simulate scores.csv --target score {direction} --top 5% --start-with 4% --batch 2% --budget 6%"
        );
        let result = desk.json(&line);
        let run = &result["runs"][0];
        let known = [rows(&run["start"]), rows(&run["queries"])].concat();
        assert_eq!(known.len(), 12 + 17);
        let best_first = |rows: Vec<u32>| {
            let mut scores: Vec<f64> = rows.into_iter().map(|row| sign * score(row)).collect();
            scores.sort_by(f64::total_cmp);
            scores
        };
        let mut missed = best_first((0..ROWS).collect())[..15].to_vec();
        for found in best_first(known) {
            if let Some(place) = missed.iter().position(|&best| best == found) {
                missed.remove(place);
            }
        }
        assert_eq!(mean(&result, "top_found"), (15 - missed.len()) as f64 / 15.0);
        assert!(missed.len() <= 7, "{line} misses {missed:?}");
    }
}

#[test]
fn useless_text_beside_a_table_costs_little() {
    let desk = desk();
    for (file, options, measure, least) in
        [("trees.csv", "", "accuracy", 0.85), ("scores.csv", "--target score", "r2", 0.85)]
    {
        let (table, texts) = (desk.read(file), abstracts(0..ROWS, |_| None));
        let notes = std::iter::once("comment").chain(texts.lines().skip(1).map(|line| &line[..41]));
        desk.write(
            "mixed.csv",
            String::from_iter(
                notes.zip(table.lines()).map(|(note, line)| format!("{note},{line}\n")),
            ),
        );
        let result =
            desk.json(&format!("simulate mixed.csv {options} --goal learn --budget 50 --batch 2"));
        assert!(mean(&result, measure) > least, "{file}: {}", mean(&result, measure));
    }
}

#[test]
fn a_wrong_pairing_is_refused_before_the_data_is_read() {
    let desk = desk();
    for (options, cause) in [
        (
            "--target score --strategy ucb",
            "the scorer `ucb` is for two classes, and the target is a number",
        ),
        (
            "--target score --set learner=knn",
            "the learner `knn` is for two classes or several classes",
        ),
        ("--target score --stop hypergeometric", "the stopper `hypergeometric` is for two classes"),
        ("--target score --sample 5,50", "is for two classes"),
        ("--strategy expected-improvement", "is for a number, and the target is two classes"),
        ("--goal learn --classes a,b,c --strategy greedy", "the target is several classes"),
        ("--classes a,b,c", "name it with `positive`"),
        ("--top 10", "is for finding the best of a number"),
    ] {
        desk.refuses(&format!("simulate absent.csv {options}"), 2, &[cause]);
    }
    desk.refuses("simulate trees.csv", 1, &["--positive", "--goal learn"]);
}

#[test]
fn a_folder_of_every_target_has_its_report_and_verifies() {
    let desk = desk();
    desk.write(
        "all.toml",
        "budget = 12\nbatch = 3\nrepeats = 2\n[strategy.auto]\n[strategy.random]\n\
         [[dataset]]\npath = 'trees.csv'\ngoal = 'learn'\n\
         [[dataset]]\nname = 'oaks'\npath = 'trees.csv'\npositive = 'oak'\n\
         [[dataset]]\nname = 'best'\npath = 'scores.csv'\ntarget = 'score'\nlower-is-better = true\ntop = 10\n\
         [[dataset]]\npath = 'scores.csv'\ntarget = 'score'\ngoal = 'learn'\n",
    );
    desk.run("run all.toml --out out");
    desk.run("verify out");
    let report = desk.read("out/report.html");
    for words in ["area under accuracy", "3 classes among", "top found", "the lowest 10 of", "RMSE"]
    {
        assert!(report.contains(words), "no {words:?}");
    }
}
