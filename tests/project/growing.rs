//! More records, their duplicates, and another strategy in mid-project.

use crate::setup::screen;
use crate::support::{Desk, ROWS, abstracts, is_positive, truth};
use rarefind::Matrix;
use rarefind::formats::encode_vectors;
use std::fs::{self, File};

const HEADER: &str = "title,abstract,doi,label\n";

fn with_works(works: &str) -> Desk {
    let desk = Desk::new();
    desk.write("first.csv", format!("{HEADER}{works}"));
    desk.run("init p first.csv");
    desk
}

fn add(desk: &Desk, works: &str) {
    desk.write("more.csv", format!("{HEADER}{works}"));
    desk.run("add p more.csv");
}

fn exported(desk: &Desk) -> [Vec<String>; 2] {
    desk.run("export p out.csv");
    ["duplicate_of_row", "label"].map(|name| desk.column("out.csv", name))
}

#[test]
fn a_work_is_shown_once_with_its_abstract_and_labelled_once() {
    let desk = with_works(
        "Honey for coughs,,10.1000/a,\nHoney for coughs,It helped.,10.1000/a,\n\
         Worms of the uplands,They were weighed.,10.1000/b,\n",
    );
    let mut rows = desk.next("-n 9");
    rows.sort_unstable();
    assert_eq!(rows, [1, 2]);
    desk.run("label p 0 yes");
    assert_eq!(desk.counts(), [1, 0, 0]);
    assert_eq!(exported(&desk), [["1", "", ""], ["1", "1", ""]]);
    desk.run("separate p 0");
    assert_eq!(exported(&desk), [["", "", ""], ["", "1", ""]]);
    assert_eq!(desk.next("-n 9").len(), 2);
}

#[test]
fn added_duplicates_never_displace_or_overrule_a_decision() {
    let desk = with_works(
        "Honey for coughs,,10.1000/a,\nWorms of the uplands,,10.1000/b,\n\
         Paint on steel bridges,It was painted.,10.1000/c,\n",
    );
    desk.run("label p 0 yes");
    add(
        &desk,
        "Honey for coughs,It helped.,10.1000/a,\nHoney for coughs,,10.1000/a,0\n\
         Worms of the uplands,They were weighed.,10.1000/b,\nPaint on steel bridges,,10.1000/c,0\n",
    );
    let [duplicate_of, labels] = exported(&desk);
    assert_eq!(duplicate_of, ["", "5", "", "0", "", "", "2"]);
    assert_eq!(labels, ["1", "", "0", "1", "0", "", "0"]);
    desk.run("separate p 6");
    assert_eq!(exported(&desk)[1], ["1", "", "", "1", "0", "", "0"]);
}

#[test]
fn an_added_label_replaces_no_skip_lone_opinion_or_conflict() {
    let works = |label: &str| -> String {
        let titles =
            ["Honey for coughs", "Worms of the uplands", "Paint on bridges", "Bees in winter"];
        let line = |(at, title)| format!("{title},It was studied.,10.1000/{at},{label}\n");
        titles.into_iter().enumerate().map(line).collect()
    };
    let desk = with_works(&works(""));
    for line in ["label p 0 skip", "set p --double", "label p 1 no", "label p 2 no"] {
        desk.run(line);
    }
    desk.run("label p 2 yes --reviewer Bob");
    desk.write("more.csv", format!("{HEADER}{}", works("1")));
    let before = desk.json("status p");
    let foreseen = desk.json("add p more.csv --dry-run");
    assert_eq!(desk.json("status p"), before);
    assert_eq!(desk.json("add p more.csv"), foreseen);
    assert_eq!([&foreseen["duplicates"], &foreseen["positives"], &foreseen["kept"]], [4, 1, 3]);
    desk.run("export p out.csv");
    assert_eq!(desk.column("out.csv", "decision")[..4], ["skip", "awaiting", "conflict", "yes"]);
}

#[test]
fn only_new_unlabelled_works_reset_the_draws() {
    let desk = Desk::with_project("");
    let mut project = desk.open();
    screen(&mut project, "me", 20);
    let before = desk.counts();
    desk.write("known.csv", abstracts(300..310, truth));
    desk.run("add p known.csv");
    assert_eq!(project.status().unwrap().draws, 20);

    desk.next("-n 5 --out b.csv");
    desk.write("new.csv", abstracts(310..400, |_| None));
    desk.run("add p new.csv");
    assert_eq!(desk.counts(), [before[0] + 1, before[1] + 9, 0]);
    screen(&mut project, "me", 8);
    assert_eq!(project.status().unwrap().draws, 3);
    assert_eq!(screen(&mut project, "me", 999).len(), 400 - 2 - 10 - 28);
}

#[test]
fn the_log_names_the_strategy_that_proposed_each_record() {
    let desk = Desk::with_project("--strategy a2l-ucb1");
    let mut project = desk.open();
    (0..4).for_each(|_| drop(screen(&mut project, "me", 2)));
    desk.write("mine.toml", "base = 'greedy'\nlearner = { c = 0.5 }");
    desk.run("set p --strategy mine.toml --set learner.c=0.25 --stop knee");
    fs::remove_file(desk.path("mine.toml")).unwrap();
    screen(&mut project, "me", 1);
    let settings = project.settings().unwrap();
    assert!(settings.strategy_toml.contains("c = 0.25") && settings.stop["use"] == "knee".into());
    let names = project.decisions().unwrap().into_iter().filter_map(|it| it.strategy);
    assert_eq!(names.collect::<Vec<_>>(), [&["a2l-ucb1"; 8][..], &["mine"]].concat());
    assert_eq!(project.status().unwrap().draws, 9);
}

#[test]
fn trying_another_stopping_rule_keeps_the_target() {
    let desk = Desk::with_project("--set stop.recall=0.99");
    desk.run("set p --stop negatives --set stop.run=40");
    assert_eq!(desk.json("set p --stop audit")["stop"]["recall"], 0.99);
    assert_eq!(desk.json("set p --stop negatives")["stop"]["run"], 40);
    assert_eq!(desk.json("set p --stop hypergeometric")["stop"]["recall"], 0.99);
    assert_eq!(desk.json("set p --stop audit --set stop.recall=0.9")["stop"]["recall"], 0.9);
}

#[test]
fn vectors_live_in_the_project() {
    let desk = Desk::new();
    let write = |name, rows: std::ops::Range<u32>| {
        let values =
            rows.clone().flat_map(|row| [f32::from(is_positive(row)) + 0.5, row as f32 / 999.0]);
        let matrix = Matrix::dense(rows.len(), 2, values.collect());
        encode_vectors(&matrix, &mut File::create(desk.path(name)).unwrap()).unwrap();
    };
    write("first.npy", 0..ROWS);
    write("more.npy", ROWS..ROWS + 20);
    desk.run("init p first.npy --strategy greedy");
    desk.run("add p more.npy");
    for name in ["first.npy", "more.npy", "p-cache"] {
        fs::remove_file(desk.path(name)).unwrap();
    }
    desk.run("label p 300 yes");
    desk.run("label p 301 no");
    assert!(desk.next("-n 31").into_iter().all(is_positive));
}
