//! What a simulation promises.

use crate::support::{Desk, ROWS, abstracts, is_positive, items, pool, rows, succeed, truth};
use std::collections::BTreeSet;

const FINDERS: [&str; 7] = ["auto", "random", "greedy", "rtg", "ustg", "ucb", "ens"];
const LEARNERS: [&str; 3] = ["auto", "uncertainty", "a2l-exp3"];

fn each(strategies: &[&str]) -> String {
    strategies.iter().map(|name| format!(" --strategy {name}")).collect()
}

fn positives(rows: &[u32]) -> usize {
    rows.iter().filter(|&&row| is_positive(row)).count()
}

#[test]
fn with_no_budget_a_search_ends_at_its_last_positive() {
    let answer = Desk::new().json("simulate pool.csv");
    let (start, queries) = (rows(&answer["runs"][0]["start"]), rows(&answer["runs"][0]["queries"]));
    assert_eq!((start.len(), positives(&start)), (2, 1));
    assert_eq!(positives(&queries), 29);
    assert!(is_positive(*queries.last().unwrap()));
    assert!(queries.iter().all(|row| !start.contains(row)));

    // The loss as ASReview writes it, from the sum of the recall curve.
    let (all, sought) = (298.0, 29.0);
    let curve: usize = (1..=298).map(|asked| positives(&queries[..queries.len().min(asked)])).sum();
    let loss = (sought * (all - (sought - 1.0) / 2.0) - curve as f64) / (sought * (all - sought));
    assert!((answer["metrics"]["loss"]["mean"].as_f64().unwrap() - loss).abs() < 1e-12);
}

#[test]
fn with_no_budget_a_strategy_that_plans_takes_the_pool_for_one() {
    let desk = Desk::new();
    desk.refuses("simulate pool.csv --strategy rtg", 0, &["plans for the whole pool"]);
    let [open, whole] = ["", "--budget 100%"].map(|options| {
        rows(&desk.json(&format!("simulate pool.csv --strategy rtg {options}"))["runs"][0]["queries"])
    });
    assert!(whole.starts_with(&open) && positives(&open) == 29 && open.len() < whole.len());
}

#[test]
fn a_sample_keeps_the_files_rows_and_is_shared_by_the_strategies() {
    let line = "simulate pool.csv --sample 5,40 --budget 1000 --repeats 3";
    let answer = Desk::new().json(&(line.to_owned() + &each(&["greedy", "random"])));
    let sample = |strategy: usize, repeat: usize| {
        let run = &answer["strategies"][strategy]["runs"][repeat];
        let queries = rows(&run["queries"]);
        assert_eq!((queries.len(), positives(&queries)), (45, 5));
        (rows(&run["start"]), BTreeSet::from_iter(queries))
    };
    (0..3).for_each(|repeat| assert_eq!(sample(0, repeat), sample(1, repeat)));
    assert_ne!(sample(0, 0), sample(0, 1));
}

#[test]
fn a_budget_or_batch_larger_than_the_pool_ends_cleanly() {
    for options in ["--budget 5000", "--budget 5000 --batch 7", "--batch 5000"] {
        let answer = Desk::new().json(&format!("simulate pool.csv --strategy ucb {options}"));
        let queries = rows(&answer["runs"][0]["queries"]);
        assert_eq!((queries.len(), BTreeSet::from_iter(queries).len()), (298, 298), "{options}");
    }
}

#[test]
fn a_budget_can_be_a_share_of_the_pool_or_of_its_positives() {
    for (budget, queries) in [("10%", 30.0), ("2P", 58.0)] {
        let answer =
            Desk::new().json(&format!("simulate pool.csv --strategy random --budget {budget}"));
        assert_eq!(answer["metrics"]["queries"]["mean"], queries);
    }
}

#[test]
fn a_search_can_start_with_one_class_or_no_labels() {
    for (options, start) in [("--start none", 0), ("--start 1,2", 2), ("--start-with 3,0", 3)] {
        let answer = Desk::new().json(&format!("simulate pool.csv {options}"));
        assert_eq!(rows(&answer["runs"][0]["start"]).len(), start);
        assert_eq!(answer["metrics"]["recall"]["mean"], 1.0);
    }
}

#[test]
fn a_description_starts_a_search_and_is_never_asked_about() {
    let desk = Desk::new();
    desk.write("text.csv", abstracts(0..60, truth));
    for options in ["", "--sample 4,30"] {
        let answer =
            desk.json(&format!("simulate text.csv --describe zinc --budget 100 {options}"));
        let queries = rows(&answer["runs"][0]["queries"]);
        assert!(rows(&answer["runs"][0]["start"]).is_empty());
        assert!(is_positive(queries[0]) && queries.iter().all(|&row| row < 60));
    }
}

#[test]
fn duplicates_are_asked_about_once_only_on_request() {
    let desk = Desk::new();
    let record = |row: u32| {
        let (paper, label) = (row % 20, u8::from(row % 20 < 3 && row >= 20));
        format!(
            "Paper number {paper} on a subject,Some words on topic {paper}.,10.1000/p{paper},{label}\n"
        )
    };
    desk.write(
        "twice.csv",
        (0..40).map(record).fold("title,abstract,doi,label\n".to_owned(), |a, b| a + &b),
    );
    for (options, negatives) in [("", 37), ("--group-duplicates", 17)] {
        let answer = desk.json(&format!("simulate twice.csv --start none {options}"));
        assert_eq!(
            answer["runs"][0]["pool"],
            serde_json::json!({ "positives": 3, "negatives": negatives })
        );
    }
}

#[test]
fn records_with_no_label_take_no_part() {
    let desk = Desk::new();
    desk.write("part.csv", pool(ROWS, |row| (row % 3 != 0).then_some(is_positive(row))));
    let answer = desk.json("simulate part.csv --budget 1000 --strategy greedy");
    let queries = rows(&answer["runs"][0]["queries"]);
    assert_eq!(queries.len(), 198);
    assert!(queries.iter().all(|row| row % 3 != 0));
    desk.refuses("simulate part.csv --start 3", 1, &["row 3", "no label"]);
}

#[test]
fn learning_holds_out_a_stratified_share_that_it_never_asks_about() {
    let answer = Desk::new().json("simulate pool.csv --goal learn --strategy greedy --budget 1000");
    let run = &answer["runs"][0];
    let (start, queries) = (rows(&run["start"]), rows(&run["queries"]));
    assert_eq!((start.len(), positives(&start)), (10, 5));
    assert_eq!((queries.len(), positives(&queries)), (210 - 10, 21 - 5));
    let curve: Vec<f64> = serde_json::from_value(run["curves"]["mcc"].clone()).unwrap();
    let area = answer["metrics"]["mcc_auc"]["mean"].as_f64().unwrap();
    assert_eq!(curve.len(), 200);
    assert!(area > 20.0 && (curve.iter().sum::<f64>() - area).abs() < 1e-3);
}

#[test]
fn a_test_file_is_measured_on_and_changes_no_query() {
    let desk = Desk::new();
    desk.write("right.csv", pool(100, truth));
    desk.write("wrong.csv", pool(100, |row| Some(!is_positive(row))));
    let [right, wrong, pool] = ["--test right.csv", "--test wrong.csv", "--holdout 0"].map(|options| {
        desk.json(&format!("simulate pool.csv --goal learn --strategy greedy {options}"))["runs"][0].take()
    });
    assert_eq!(rows(&right["queries"]).len(), 100);
    assert!(right["queries"] == wrong["queries"] && right["queries"] == pool["queries"]);
    let [right, wrong] = [right, wrong].map(|run| run["metrics"]["mcc"].as_f64().unwrap());
    assert!(right > 0.5 && (right + wrong).abs() < 1e-12);
}

#[test]
fn a_stopper_ends_the_run_and_the_work_saved_is_reported() {
    let line = "simulate pool.csv --strategy greedy --stop negatives";
    let run = Desk::new().json(line)["runs"][0].take();
    let queries = rows(&run["queries"]);
    assert!(queries.len() < 298 && positives(&queries[queries.len() - 20..]) == 0);
    assert_eq!(run["metrics"]["work_saved"], 1.0 - queries.len() as f64 / 298.0);
    assert_eq!(run["metrics"]["recall"], positives(&queries) as f64 / 29.0);
}

#[test]
fn learning_that_is_stopped_shows_its_queries_and_no_work_saved() {
    let table = Desk::new().run("simulate pool.csv --goal learn --stop negatives --set stop.run=2");
    assert!(table.contains("queries") && table.contains("stopped"), "{table}");
    assert!(!table.contains("saved") && !table.contains("missed"), "{table}");
}

#[test]
fn a_stopper_looks_within_a_batch_and_a_stop_that_is_too_early_is_a_miss() {
    let desk = Desk::new();
    let line = "simulate pool.csv --strategy random --batch 200 --stop negatives --set stop.run=3";
    let run = desk.json(line)["runs"][0].take();
    let queries = rows(&run["queries"]);
    assert_eq!(queries.windows(3).position(|run| positives(run) == 0), Some(queries.len() - 3));
    assert_eq!(run["metrics"]["missed"], 1.0);
    let patient = desk.json(&line.replace("run=3", "run=290"));
    assert_eq!(patient["metrics"]["missed"]["mean"], 0.0);
}

#[test]
fn an_audit_draws_its_whole_sample_at_random_from_the_next_batch_on() {
    let line = "simulate pool.csv --strategy rtg --budget 200 --batch 7 --stop audit \
                --set policy.epsilon=0 --set stop.after=10 --set stop.sample=25";
    let run = Desk::new().json(line)["runs"][0].take();
    let (queries, arms) = (rows(&run["queries"]), items(&run["arms"]));
    let begins = queries.windows(10).position(|run| positives(run) == 0).unwrap() + 10;
    let begins = begins.next_multiple_of(7);
    assert_eq!(arms.iter().position(|arm| arm.is_null()), Some(begins));
    assert!(arms[begins..begins + 25].iter().all(|arm| arm.is_null()));
    assert_eq!(BTreeSet::from_iter(&queries).len(), queries.len());
}

#[test]
fn queries_are_the_same_on_any_threads_and_instructions() {
    let desk = Desk::new();
    // Over a block of rows, so that scoring is spread over the threads too.
    desk.write("large.csv", pool(3000, truth));
    for (goal, strategies) in [("find", &FINDERS[..]), ("learn", &LEARNERS)] {
        let line = format!(
            "simulate large.csv --json --goal {goal} --budget 15 --repeats 2{}",
            each(strategies)
        );
        let on = |threads: &str, level: &str| {
            succeed(desk.command(&line).args(["--threads", threads]).env("RAREFIND_SIMD", level))
        };
        let first = on("1", "baseline");
        assert!(on("3", "avx2") == first, "{goal} on AVX2");
        assert!(desk.run(&line) == first, "{goal} on this machine's best");
    }
}

#[test]
fn flipping_every_label_that_was_never_asked_for_changes_no_query() {
    let desk = Desk::new();
    let finders = FINDERS.map(|strategy| ("find", strategy));
    for (goal, strategy) in finders.into_iter().chain(LEARNERS.map(|strategy| ("learn", strategy)))
    {
        let queries = |file: &str| {
            let options = format!("--goal {goal} --strategy {strategy} --holdout 0");
            let answer =
                desk.json(&format!("simulate {file} --start 0,10,1,2 --budget 20 {options}"));
            rows(&answer["runs"][0]["queries"])
        };
        let asked = queries("pool.csv");
        let known = |row| asked.contains(&row) || [0, 10, 1, 2].contains(&row);
        desk.write("flipped.csv", pool(ROWS, |row| Some(is_positive(row) == known(row))));
        assert_eq!(queries("flipped.csv"), asked, "{strategy} for {goal}");
    }
}
