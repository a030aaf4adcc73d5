//! Another file that takes the place of an open project.

use crate::setup::{next, screen};
use crate::support::{Desk, ROWS, abstracts};
use rarefind::project::{Choice, Project};
use std::fs;

fn copy(desk: &Desk, from: &str, to: &str) {
    fs::copy(desk.path(from), desk.path(to)).unwrap();
}

fn rename(desk: &Desk, from: &str, to: &str) {
    fs::rename(desk.path(from), desk.path(to)).unwrap();
}

#[track_caller]
fn refusal(project: &mut Project) -> String {
    format!("{:#}", project.label("me", 299, Choice::Yes).unwrap_err())
}

#[test]
fn a_backup_is_read_afresh_and_the_next_write_is_told() {
    for restore in [copy, rename] {
        let desk = Desk::with_project("");
        let mut project = desk.open();
        screen(&mut project, "me", 3);
        copy(&desk, "p", "backup");
        let counts = desk.counts();
        screen(&mut project, "me", 5);
        let row = next(&mut project, "me", 1)[0];

        restore(&desk, "backup", "p");
        assert_eq!(project.status().unwrap().negatives as u64, counts[1]);
        let said = format!("{:#}", project.label("me", row, Choice::Skip).unwrap_err());
        assert!(said.contains("nothing was saved") && said.contains("backup"), "{said}");
        assert_eq!(desk.counts(), counts);
        project.label("me", row, Choice::Skip).unwrap();
        assert_eq!(desk.counts(), [counts[0], counts[1], 1]);
        screen(&mut project, "me", 5);
        assert_eq!(project.scores().unwrap().len(), desk.open().scores().unwrap().len());
    }
}

/// SQLite's count of changes, the file's length and its time are then all as they were.
#[test]
fn a_copy_that_went_another_way_is_noticed_however_alike() {
    let desk = Desk::with_project("");
    copy(&desk, "p", "other");
    let mut project = desk.open();
    project.label("me", 5, Choice::No).unwrap();
    desk.run("label other 6 no");
    let modified = desk.path("p").metadata().unwrap().modified().unwrap();
    copy(&desk, "other", "p");
    fs::File::options().write(true).open(desk.path("p")).unwrap().set_modified(modified).unwrap();

    assert!(refusal(&mut project).contains("backup"));
    let mine = [5, 6].map(|row| project.record("me", row).unwrap().mine);
    assert_eq!(mine, [None, Some(Choice::No)]);
}

#[test]
fn a_copy_that_has_all_the_work_is_taken_without_a_word() {
    let desk = Desk::with_project("");
    let mut project = desk.open();
    project.label("me", 5, Choice::No).unwrap();
    copy(&desk, "p", "further");
    desk.run("label further 6 no");
    rename(&desk, "further", "p");
    project.label("me", 7, Choice::No).unwrap();
    assert_eq!(desk.counts(), [1, 4, 0]);
}

#[test]
fn a_backup_from_before_more_records_came_is_read_afresh() {
    let desk = Desk::with_project("");
    copy(&desk, "p", "backup");
    desk.write("more.csv", abstracts(ROWS..ROWS + 5, |_| None));
    desk.run("add p more.csv");
    let mut project = desk.open();
    project.warm_up().unwrap();
    copy(&desk, "backup", "p");
    assert!(refusal(&mut project).contains("backup"));
    assert_eq!(project.scores().unwrap().len(), ROWS as usize);
}

#[test]
fn another_project_or_none_gets_no_label_that_was_meant_for_this_one() {
    let desk = Desk::with_project("");
    let mut project = desk.open();
    desk.write("pool.csv", abstracts(ROWS..2 * ROWS, |_| None));
    desk.run("init other pool.csv");
    rename(&desk, "p", "own");
    assert!(refusal(&mut project).contains("moved or deleted"));
    copy(&desk, "other", "p");
    for _ in 0..2 {
        assert!(refusal(&mut project).contains("another project"));
    }
    assert_eq!(desk.counts(), [0, 0, 0]);
    rename(&desk, "own", "p");
    project.label("me", 5, Choice::No).unwrap();
    assert_eq!(desk.counts(), [1, 2, 0]);
}
