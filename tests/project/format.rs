//! Files from other versions.

use crate::support::{Desk, root};
use rarefind::project::FORMAT;
use std::fs;

/// Made by the first release, with every kind of event. Never make it again.
pub const VERSION_1: &[u8] = include_bytes!("version-1.rarefind");

/// The same, of a table with vectors: two files, three reviewers, a batch and an audit.
const VERSION_1_VECTORS: &[u8] = include_bytes!("version-1-vectors.rarefind");

fn with_file(bytes: &[u8]) -> Desk {
    let desk = Desk::new();
    desk.write("p", bytes);
    desk
}

/// The stored project with some text replaced by other text of the same length.
fn with_replaced(old: &str, new: &str) -> Desk {
    let mut bytes = VERSION_1.to_vec();
    for start in (0..bytes.len()).filter(|&at| VERSION_1[at..].starts_with(old.as_bytes())) {
        bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
    }
    assert!(bytes != VERSION_1);
    with_file(&bytes)
}

#[test]
fn a_project_of_version_1_opens_with_all_it_held_and_goes_on() {
    let desk = with_file(VERSION_1);
    desk.run("export p out.csv");
    let names = ["decision", "origin", "reviewer", "note", "tags", "duplicate_of_row"];
    let columns = names.map(|name| desk.column("out.csv", name));
    let lines = (0..columns[0].len()).map(|row| columns.each_ref().map(|it| &*it[row]).join("|"));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        include_str!("version-1.txt").lines().collect::<Vec<_>>()
    );
    assert!(desk.column("out.csv", "score").iter().all(|score| !score.is_empty()));
    assert_eq!(desk.json("label p 2 no --request first --reviewer Ann")["repeated"], true);
    let row = desk.next("--reviewer Dee")[0];
    assert_eq!(desk.json(&format!("label p {row} yes --reviewer Dee"))["decisions"], 1);
}

/// SQLite keeps `user_version` in bytes 60 to 63.
fn format_of(desk: &Desk) -> u8 {
    fs::read(desk.path("p")).unwrap()[63]
}

/// Checks the project `p` against the export that its own version wrote, but for the model's part.
#[track_caller]
fn assert_exports(desk: &Desk, then: &str) {
    desk.write("then.csv", then);
    desk.run("export p now.csv");
    let headings = then.trim_start_matches('\u{feff}').lines().next().unwrap().split(',');
    for name in headings.filter(|name| !["score", "rank", "based_on"].contains(name)) {
        assert_eq!(desk.column("now.csv", name), desk.column("then.csv", name), "{name}");
    }
}

#[test]
fn a_project_of_version_1_is_read_as_it_is_and_upgraded_by_its_first_write() {
    let desk = with_file(VERSION_1_VECTORS);
    let then = include_str!("version-1-vectors.csv");
    assert_exports(&desk, then);
    let (status, scores) = (desk.json("status p"), desk.open().scores().unwrap());
    assert!(desk.column("now.csv", "origin").contains(&"audit".to_owned()));
    desk.refuses("label p 40 yes", 1, &["no row 40"]);
    assert!(fs::read(desk.path("p")).unwrap() == VERSION_1_VECTORS);

    let mut opened_before = desk.open();
    assert_eq!(desk.json("label p 39 no --request once --reviewer Ann")["repeated"], true);
    assert_eq!(i32::from(format_of(&desk)), FORMAT);
    fs::remove_file(desk.path("p-cache")).unwrap();
    assert_exports(&desk, then);
    assert_eq!((desk.json("status p"), desk.open().scores().unwrap()), (status, scores));
    assert_eq!(opened_before.release("Bob").unwrap(), 2);
}

#[test]
fn a_project_of_version_1_that_cannot_be_written_opens_whole() {
    // A version above 2 in byte 18 makes SQLite open a file read-only, for the superuser too.
    let mut bytes = VERSION_1_VECTORS.to_vec();
    bytes[18] = 3;
    let desk = with_file(&bytes);
    assert_exports(&desk, include_str!("version-1-vectors.csv"));
    assert_eq!(desk.json("show p 39 --reviewer Ann")["note"], "Check the dose");
    desk.refuses("label p 3 yes", 1, &["nothing was saved", "readonly"]);
    assert!(fs::read(desk.path("p")).unwrap() == bytes);
}

/// The file has every kind of event that format 2 brought, and pins its checksums. Never remake it.
#[test]
fn a_project_of_format_2_opens_with_all_it_held_and_goes_on() {
    let stored = |name| fs::read(root().join("tests/project").join(name)).unwrap();
    let desk = with_file(&stored("version-2.rarefind"));
    let then = String::from_utf8(stored("version-2.csv")).unwrap();
    assert_exports(&desk, &then);
    assert!(desk.column("now.csv", "score").iter().all(|score| !score.is_empty()));
    assert!(desk.run("rescue p rescued").contains("Nothing was lost."));

    // Its export is still known for unedited, and for one of this project.
    desk.run("label p 2 skip --resolve --note Later --reviewer Ann");
    assert!(desk.run("label p --from then.csv --reviewer Ann").starts_with("Nothing changed."));
    let row = desk.next("--reviewer Dee")[0];
    assert_eq!(desk.json(&format!("label p {row} yes --reviewer Dee"))["decisions"], 1);
}

/// The operator came with SQLite 3.38, and an older one refuses a whole file that has it in a view.
#[test]
fn no_layout_has_an_arrow() {
    let (new, upgraded) = (Desk::with_project(""), with_file(VERSION_1));
    upgraded.run("label p 7 yes");
    let has_arrow = |bytes: &[u8]| bytes.windows(6).any(|it| it == b"t ->> ");
    assert!(has_arrow(VERSION_1));
    assert!(!has_arrow(&fs::read(new.path("p")).unwrap()));
    assert!(!has_arrow(&fs::read(upgraded.path("p")).unwrap()));
}

#[test]
fn a_project_of_a_newer_version_is_refused_untouched() {
    let mut bytes = VERSION_1.to_vec();
    bytes[63] = FORMAT as u8 + 1;
    let desk = with_file(&bytes);
    for line in
        ["status p", "next p", "label p 3 yes", "undo p", "add p pool.csv", "export p o.csv"]
    {
        desk.refuses(line, 1, &["newer version"]);
    }
    assert!(fs::read(desk.path("p")).unwrap() == bytes);
    assert_eq!(desk.files("."), ["p", "pool.csv"]);
}

#[test]
fn decisions_go_in_and_out_when_the_strategy_is_not_available() {
    let desk = with_replaced("linear-svm", "plugin-svm");
    desk.refuses("next p --reviewer Dee", 1, &["--plugin"]);
    desk.run("label p 3 yes --resolve");
    assert!(desk.json("export p out.csv")["unscored"].is_string());
    assert_eq!(desk.column("out.csv", "label")[3], "1");
    desk.run("set p --strategy greedy");
    assert_eq!(desk.next("--reviewer Dee").len(), 1);
}

#[test]
fn a_damaged_file_gets_an_error_and_no_panic() {
    with_replaced("\"row\":1,", "\"row\":x,").refuses("status p", 1, &["damaged"]);
    with_replaced("\"row\":1,\"choice\":\"no\"", "\"row\":1,\"choice\":\"on\"").refuses(
        "next p",
        1,
        &["damaged"],
    );
    with_replaced("\"rows\":10}", "\"rows\":99}").refuses("status p", 1, &["missing"]);
    with_file(&VERSION_1[..VERSION_1.len() / 2]).refuses("status p", 1, &["malformed"]);
}
