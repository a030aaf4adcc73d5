//! Doubtful pairs, and a person's word on them.

use crate::support::{Desk, items};
use serde_json::json;

const HEADER: &str = "title,authors,year,journal,abstract,label\n";
/// The first two are a year apart, and so in doubt.
const WORKS: [&str; 3] = [
    "Moss growth on slate roofs in wet valleys,Hart A,2018,Roof Notes,,",
    "Moss growth on slate roofs in wet valleys,Hart A,2019,Roof Notes,Tiles were scraped.,",
    "Lichen cover on dry stone walls near roads,Lund B,2019,Wall Letters,Walls were seen.,",
];

fn with_works(works: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("first.csv", format!("{HEADER}{}\n", works.join("\n")));
    desk.run("init p first.csv");
    desk
}

fn add(desk: &Desk, works: &[&str]) {
    desk.write("more.csv", format!("{HEADER}{}\n", works.join("\n")));
    desk.run("add p more.csv");
}

fn exported(desk: &Desk, column: &str) -> Vec<String> {
    desk.run("export p out.csv");
    desk.column("out.csv", column)
}

fn doubtful(desk: &Desk) -> serde_json::Value {
    items(&desk.json("duplicates p")["pairs"]).iter().map(|pair| pair["rows"].clone()).collect()
}

#[test]
fn a_doubtful_pair_is_listed_until_it_is_merged() {
    let desk = with_works(&WORKS);
    assert_eq!(desk.json("duplicates p")["pairs"][0]["differences"], json!(["year"]));
    assert!(desk.run("duplicates p").contains("Rows 0 and 1 differ in year"));
    desk.next("-n 3");
    desk.run("label p 0 --note early --tags preprint");
    assert_eq!(desk.json("merge p 0 1")["row"], 1);
    assert_eq!(doubtful(&desk), json!([]));
    assert_eq!(exported(&desk, "duplicate_of_row"), ["1", "", ""]);
    let shown = desk.json("show p 1");
    assert_eq!(json!([shown["note"], shown["tags"]]), json!(["early", ["preprint"]]));
    let mut rows = desk.next("-n 3");
    rows.sort_unstable();
    assert_eq!(rows, [1, 2]);
    desk.refuses("merge p 1 0", 1, &["one record already"]);
    desk.refuses("merge p 1 7", 1, &["there is no row 7"]);
}

#[test]
fn a_pair_that_was_told_apart_is_not_listed_again() {
    let desk = with_works(&WORKS);
    desk.run("separate p 0 1");
    add(&desk, &[WORKS[0], WORKS[2]]);
    assert_eq!(exported(&desk, "duplicate_of_row"), ["", "", "", "0", "2"]);
    assert_eq!(doubtful(&desk), json!([]));
}

#[test]
fn a_merge_keeps_the_decision_and_never_hides_another() {
    let desk = with_works(&WORKS);
    desk.run("label p 0 yes");
    desk.run("label p 1 no");
    desk.refuses("merge p 0 1", 1, &["not decided alike"]);
    desk.run("undo p");
    assert_eq!(desk.json("merge p 1 0")["row"], 0);
    assert_eq!(exported(&desk, "label"), ["1", "1", ""]);
}

#[test]
fn two_positives_that_are_merged_count_once() {
    let desk = with_works(&WORKS);
    for row in desk.next("-n 3") {
        desk.run(&format!("label p {row} {}", if row < 2 { "yes" } else { "no" }));
    }
    desk.run("merge p 0 1");
    assert_eq!(desk.counts(), [1, 1, 0]);
    assert_eq!(desk.next("-n 3"), [0; 0]);
}

#[test]
fn a_later_file_does_not_regroup_what_was_parted() {
    let copy = "LICHEN COVER ON DRY STONE WALLS NEAR ROADS,Lund B,2019,Wall Letters,,";
    let desk = with_works(&[WORKS[2], copy]);
    desk.run("separate p 1");
    add(&desk, &[copy, "Lichen cover on dry stone walls near roads.,Lund B,2019,,,"]);
    assert_eq!(exported(&desk, "duplicate_of_row"), ["", "", "1", ""]);
    assert_eq!(doubtful(&desk), json!([[0, 3]]));
}

#[test]
fn a_copy_with_another_label_is_not_hidden_but_listed() {
    let desk = with_works(&WORKS[1..]);
    desk.run("label p 0 yes");
    add(&desk, &[&format!("{}0", WORKS[1])]);
    assert_eq!(exported(&desk, "label"), ["1", "", "0"]);
    assert_eq!(doubtful(&desk), json!([[0, 2]]));
}
