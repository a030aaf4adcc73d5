//! One reviewer at a terminal.

use crate::support::{Desk, ROWS, abstracts, is_positive};
use std::fs;

#[test]
fn next_stays_until_something_is_labelled_and_undo_brings_it_back() {
    let desk = Desk::with_project("");
    assert_eq!(desk.counts(), [1, 1, 0]);
    let first = desk.json("next p -n 3");
    assert_eq!(desk.json("next p -n 3"), first);
    let rows = desk.next("-n 3");
    assert_eq!(desk.next(""), rows[..1]);
    assert_eq!(desk.next("-n 5")[..3], rows);

    desk.run(&format!("label p {} skip", rows[0]));
    assert!(!desk.next("-n 300").contains(&rows[0]));
    assert_eq!(desk.counts(), [1, 1, 1]);
    assert_eq!(desk.json("undo p")[0]["row"], rows[0]);
    assert_eq!((desk.next(""), desk.counts()), (vec![rows[0]], [1, 1, 0]));
    desk.refuses("undo p", 1, &["no decision to undo"]);
}

#[test]
fn undoing_a_change_of_mind_restores_the_earlier_decision() {
    let desk = Desk::with_project("");
    for line in ["label p 7 yes", "label p 7 no", "label p 7 no", "label p 0 no"] {
        desk.run(line);
    }
    assert_eq!(desk.counts(), [0, 3, 0]);
    desk.run("undo p -n 2");
    assert_eq!(desk.counts(), [2, 1, 0]);
}

#[test]
fn a_request_counts_once_even_if_it_changed_nothing() {
    let desk = Desk::with_project("");
    let lines = ["label p 7 yes --request a", "label p 7 yes --request b", "label p 7 no"];
    for line in lines.iter().chain(&lines[..2]) {
        desk.run(line);
    }
    assert_eq!(desk.counts(), [1, 2, 0]);
    assert_eq!(desk.json("undo p --request c"), desk.json("undo p --request c"));
    assert_eq!(desk.counts(), [2, 1, 0]);
}

#[test]
fn an_export_has_every_record_once_and_no_edit_clears_another() {
    let desk = Desk::with_project("");
    for edit in ["--note first", "yes", "--tags b,a,b", "--note second", "no"] {
        desk.run(&format!("label p 7 {edit}"));
    }
    desk.run("label p 8 skip --note =1+1");
    desk.next("");
    for file in ["out.csv", "out.xlsx", "out.parquet"] {
        desk.run(&format!("export p {file}"));
        assert_eq!(desk.column(file, "title"), desk.column("pool.csv", "title"));
        let cells = |row: usize| {
            ["label", "decision", "note", "tags"].map(|it| desk.column(file, it).remove(row))
        };
        assert_eq!(cells(0), ["1", "yes", "", ""]);
        assert_eq!(cells(7), ["0", "no", "second", "b; a"]);
        assert_eq!(cells(8), ["", "skip", "=1+1", ""]);
        let scores = desk.column(file, "score").into_iter().map(|it| it.parse::<f64>().unwrap());
        let ranks = desk.column(file, "rank").into_iter().map(|it| it.parse::<u32>().unwrap());
        let mut ranked: Vec<_> = ranks.zip(scores).collect();
        ranked.sort_by_key(|pair| pair.0);
        assert!(ranked.iter().map(|pair| pair.0).eq(1..=ROWS));
        assert!(ranked.is_sorted_by(|a, b| a.1 >= b.1));
    }
}

#[test]
fn a_few_words_start_a_search_and_are_no_record() {
    let desk = Desk::new();
    desk.write("bare.csv", abstracts(0..ROWS, |_| None));
    desk.run("init p bare.csv --describe zinc,colds");
    assert!(desk.next("-n 5").into_iter().all(is_positive));
    assert_eq!((desk.counts(), desk.next("-n 999").len()), ([0, 0, 0], ROWS as usize));
    let reason = &desk.json("next p")[0]["proposal"]["reasons"][0]["name"];
    assert!(
        ["zinc", "cold"].iter().any(|word| reason.as_str().unwrap().contains(word)),
        "{reason}"
    );
}

#[test]
fn predict_scores_new_records_as_the_project_would_and_adds_nothing() {
    let desk = Desk::with_project("");
    for row in 2..22 {
        desk.open().label("me", row, is_positive(row).into()).unwrap();
    }
    desk.write("new.csv", abstracts(290..320, |_| Some(false)));
    let predictions = desk.json("predict p new.csv --out scored.csv");
    let scores = desk.open().scores().unwrap();
    for (prediction, row) in predictions.as_array().unwrap().iter().zip(290..) {
        assert_eq!(prediction["rank"].as_u64().unwrap() <= 3, is_positive(row));
        let own = scores.get(row as usize).map(|&score| f64::from(score));
        assert!(own.is_none_or(|own| (own - prediction["score"].as_f64().unwrap()).abs() < 1e-4));
    }
    assert_eq!((desk.column("scored.csv", "score").len(), scores.len()), (30, ROWS as usize));
}

#[test]
fn search_finds_words_phrases_notes_and_standings() {
    let desk = Desk::with_project("");
    desk.run("label p 7 skip --note Übersetzen --tags ask");
    desk.run("label p 20 yes");
    let total = |line: &str| desk.json(&format!("search p {line}"))["total"].clone();
    let lines =
        ["COLDS zinc", "zinc --standing open", "übersetzen", "--tag ask", ".*", "--decided"];
    assert_eq!(lines.map(total), [30, 28, 1, 1, 0, 4]);
    assert_eq!(desk.json("search p --decided -n 1")["records"][0]["row"], 20);
}

#[test]
fn a_table_row_has_its_unusual_values_marked() {
    let desk = Desk::new();
    let line = |row: u32| match row {
        7 => "900,-900,east\n".to_owned(),
        _ => format!("{}.5,{}.25,{}\n", row % 13, row % 7, ["north", "south"][row as usize % 2]),
    };
    desk.write("t.csv", "flow,head,site\n".to_owned() + &(0..200).map(line).collect::<String>());
    desk.run("init p t.csv");
    let marks = |row| {
        [0, 1, 2].map(|at| desk.json(&format!("show p {row}"))["fields"][at]["unusual"].clone())
    };
    assert_eq!(marks(7), ["high", "low", "rare"]);
    assert!(marks(12).iter().all(|mark| mark.is_null()));
}

#[test]
fn a_failed_init_leaves_nothing_and_init_never_overwrites() {
    let desk = Desk::new();
    desk.write("empty.csv", "title,abstract\n");
    desk.write("numbers.csv", "a,b\n1.5,2\n3.5,4\n");
    desk.refuses("init p empty.csv", 1, &["no records"]);
    desk.refuses("init p pool.csv --strategy gready", 1, &["greedy"]);
    desk.refuses("init p pool.csv --set stop.recall=2", 1, &["recall"]);
    desk.refuses("init p numbers.csv --describe zinc", 1, &["text"]);
    desk.refuses("init nowhere/p pool.csv", 1, &["no such folder"]);
    desk.refuses("init pool.csv numbers.csv", 2, &["name comes first"]);
    assert_eq!(desk.files("."), ["empty.csv", "numbers.csv", "pool.csv"]);

    desk.run("init p pool.csv");
    let before = fs::read(desk.path("p")).unwrap();
    desk.refuses("init p numbers.csv", 1, &["already exists"]);
    assert_eq!(fs::read(desk.path("p")).unwrap(), before);
    desk.write("q-journal", "");
    desk.refuses("init q pool.csv", 1, &["earlier project"]);
}

#[test]
fn bad_requests_are_refused_and_change_nothing() {
    let desk = Desk::with_project("");
    desk.write("blank", "");
    let before = fs::read(desk.path("p")).unwrap();
    desk.refuses("label p 300 yes", 1, &["no row 300"]);
    desk.refuses("label p 3 perhaps", 2, &["yes, no or skip"]);
    desk.refuses("label p 3", 2, &["required"]);
    desk.refuses(&format!("label p 3 yes --note {}", "x".repeat(100_001)), 1, &["limit"]);
    desk.refuses(&format!("label p 3 yes --reviewer {}", "x".repeat(201)), 1, &["limit"]);
    desk.refuses("set p --criteria new --strategy nothing", 1, &["nothing"]);
    desk.refuses("export p p", 1, &["the project itself"]);
    desk.refuses("status missing", 1, &["no such project"]);
    desk.refuses("status pool.csv", 1, &["not a rarefind project"]);
    desk.refuses("label blank 0 yes", 1, &["not a rarefind project"]);
    assert_eq!(fs::read(desk.path("p")).unwrap(), before);
    assert_eq!(desk.files("."), ["blank", "p", "p-cache", "pool.csv"]);
}
