//! What a project tells its stopper.

use crate::setup::{next, screen};
use crate::support::{Desk, ROWS, abstracts, is_positive, truth};
use rarefind::project::{Choice, Edit, Origin, Project};

fn origins(project: &mut Project) -> Vec<Origin> {
    project.decisions().unwrap().iter().skip(2).map(|decision| decision.origin).collect()
}

#[test]
fn priors_and_picked_records_are_no_draws() {
    let desk = Desk::with_project("--stop negatives --set stop.run=5");
    let mut project = desk.open();
    let picks: Vec<Edit> = (2..200).map(|row| Edit::decide(row, Choice::No)).collect();
    project.edit("me", &picks, None).unwrap();
    let status = project.status().unwrap();
    assert_eq!((status.negatives, status.draws, status.stopping.stop), (199, 0, false));
}

#[test]
fn the_order_of_the_answers_cannot_make_a_run_of_negatives() {
    let desk = Desk::with_project("--stop negatives --set stop.run=5");
    let mut project = desk.open();
    let rows = next(&mut project, "me", 9);
    for (&row, place) in rows.iter().rev().zip(0..) {
        project.label("me", row, (place == 0).into()).unwrap();
    }
    let status = project.status().unwrap();
    assert_eq!((status.draws, status.since_positive, status.stopping.stop), (9, 0, false));
    project.label("me", rows[8], Choice::No).unwrap();
    assert!(project.status().unwrap().stopping.stop);
}

#[test]
fn an_audit_counts_only_random_records_however_late_it_is_chosen() {
    let desk = Desk::with_project("");
    let mut project = desk.open();
    (0..20).for_each(|_| drop(screen(&mut project, "me", 5)));
    desk.run("set p --stop audit --set stop.after=10 --set stop.sample=40 --set stop.recall=0.7");
    assert!(project.status().unwrap().stopping.message.contains("lacks 40"));

    let sample = [screen(&mut project, "Ann", 30), screen(&mut project, "Bob", 15)].concat();
    assert_eq!(origins(&mut project)[100..], [Origin::Audit; 45]);
    assert!(sample.iter().any(|&row| row < 100) && sample.iter().any(|&row| row > 200));
    let stopping = project.status().unwrap().stopping;
    assert!(stopping.message.starts_with("A random sample of 40 held 0"), "{stopping:?}");
    // The largest `left` with scipy.stats.hypergeom.cdf(0, 198, left, 40) > 0.05.
    assert_eq!((stopping.statistic, stopping.stop), (Some(12.0), true));

    screen(&mut project, "Ann", 1);
    assert_eq!(origins(&mut project).pop(), Some(Origin::Proposed));
}

#[test]
fn an_open_conflict_holds_the_verdict_back() {
    let desk = Desk::with_project("--double --stop negatives --set stop.run=3");
    let mut project = desk.open();
    for name in ["Ann", "Bob"] {
        for (place, row) in next(&mut project, name, 4).into_iter().enumerate() {
            project.label(name, row, (place == 0 && name == "Bob").into()).unwrap();
        }
    }
    assert!(!project.status().unwrap().stopping.stop);
    let row = &desk.json("search p --standing conflict")["records"][0]["row"];
    desk.run(&format!("label p {row} no --reviewer Cy"));
    assert!(project.status().unwrap().stopping.stop);
}

#[test]
fn a_batch_that_is_still_out_holds_the_verdict_back() {
    let desk = Desk::with_project("--stop negatives --set stop.run=3");
    desk.next("-n 40 --out b.csv --reviewer Ann");
    let mut project = desk.open();
    for row in next(&mut project, "Bob", 3) {
        project.label("Bob", row, Choice::No).unwrap();
    }
    assert!(!project.status().unwrap().stopping.stop);
    project.release("Ann").unwrap();
    assert!(project.status().unwrap().stopping.stop);
}

fn screen_until_stop(project: &mut Project, batch: usize) -> Vec<u32> {
    let mut rows = Vec::new();
    while !project.status().unwrap().stopping.stop {
        for row in next(project, "me", batch) {
            if !project.status().unwrap().stopping.stop {
                project.label("me", row, is_positive(row).into()).unwrap();
                rows.push(row);
            }
        }
    }
    rows
}

#[test]
fn a_project_and_a_simulation_stop_at_the_same_label() {
    let cases = [
        ("--stop hypergeometric", 1),
        ("--stop hypergeometric", 7),
        ("--stop hypergeometric --strategy random", 1),
        ("--stop hypergeometric --strategy a2l-ucb1", 1),
        ("--stop calibrated", 1),
        ("--stop audit --set stop.after=20", 7),
    ];
    for (options, batch) in cases {
        let desk = Desk::new();
        desk.write("all.csv", abstracts(0..ROWS, truth));
        let mut results =
            desk.json(&format!("simulate all.csv --start 0,1 --batch {batch} {options}"));
        let run = results["runs"][0].take();
        let simulated: Vec<u32> = serde_json::from_value(run["queries"].clone()).unwrap();
        assert!(simulated.len() < ROWS as usize - 2, "{options}");
        desk.run(&format!("init p pool.csv --seed {} {options}", run["seed"]));
        assert_eq!(screen_until_stop(&mut desk.open(), batch), simulated, "{options}, {batch}");
    }
}

#[test]
fn status_and_methods_give_both_rules_and_what_is_left() {
    let desk = Desk::with_project("");
    let mut project = desk.open();
    screen(&mut project, "me", 10);
    let early = project.status().unwrap().left;
    assert_eq!((early.estimate, early.high, early.to_read), (None, None, None));

    (0..5).for_each(|_| drop(screen(&mut project, "me", 10)));
    let status = project.status().unwrap();
    let left = &status.left;
    assert!([left.low, left.estimate, left.high, Some(left.at_most)].is_sorted());
    assert!(left.low == Some(0) && status.positives == 30);
    let read = screen_until_stop(&mut project, 1).len();
    assert!((read * 2 / 3..read * 3 / 2).contains(&left.to_read.unwrap()), "{left:?}, {read}");

    assert_eq!(project.status().unwrap().left.to_read, Some(0));
    assert!(desk.run("status p").contains("The calibrated rule is met."));
    assert!(project.methods().unwrap().text.contains("the calibrated rule was met"));
}

#[test]
fn the_evidence_stands_when_records_are_added() {
    let desk = Desk::with_project("");
    let mut project = desk.open();
    screen_until_stop(&mut project, 5);
    project.release("me").unwrap();
    desk.write("one.csv", abstracts(301..302, |_| None));
    desk.run("add p one.csv");
    assert_eq!(screen_until_stop(&mut project, 1), [ROWS]);

    // The file's rows keep their numbers, and so their labels.
    desk.write("gap.csv", abstracts(300..301, |_| Some(true)));
    desk.run("add p gap.csv");
    desk.write("many.csv", abstracts(302..900, |_| None));
    desk.run("add p many.csv");
    let later = screen_until_stop(&mut project, 5);
    assert!(later.iter().all(|&row| row > ROWS) && later.len() < 500);
    assert_eq!(later.into_iter().filter(|&row| is_positive(row)).count(), 59);
    assert!(project.status().unwrap().stopping.message.contains("Later records (598)"));
}

#[test]
fn a_separated_record_is_all_that_must_be_read() {
    let desk = Desk::new();
    desk.write("again.csv", abstracts(7..8, |_| None));
    desk.run("init p pool.csv again.csv");
    let mut project = desk.open();
    screen_until_stop(&mut project, 1);
    desk.run(&format!("separate p {ROWS}"));
    assert!(!project.status().unwrap().stopping.stop);
    assert_eq!(next(&mut project, "me", 3), [ROWS]);
    project.label("me", ROWS, Choice::No).unwrap();
    assert!(project.status().unwrap().stopping.stop);
}

#[test]
fn a_lone_vote_holds_the_verdict_back() {
    let desk = Desk::with_project("--double --stop negatives --set stop.run=3");
    let mut project = desk.open();
    for name in ["Ann", "Bob"] {
        for row in next(&mut project, name, 3) {
            project.label(name, row, Choice::No).unwrap();
        }
    }
    let row = next(&mut project, "Ann", 1)[0];
    project.label("Ann", row, Choice::Yes).unwrap();
    let stopping = project.status().unwrap().stopping;
    assert!(!stopping.stop && stopping.message.contains("await a second opinion (1)"));
}

#[test]
fn nobody_is_told_to_keep_going_with_nothing_to_screen() {
    let desk = Desk::with_project("--stop knee");
    let mut project = desk.open();
    project.label("me", 2, Choice::Skip).unwrap();
    screen(&mut project, "me", 999);
    let stopping = project.status().unwrap().stopping;
    assert_eq!(stopping.message, "To finish, settle the skipped records (1).");
    assert_eq!((stopping.stop, stopping.headline), (false, "Nothing new is left to screen"));
    project.label("me", 2, Choice::No).unwrap();
    assert!(project.status().unwrap().stopping.stop);

    let desk = Desk::with_project("--budget 4");
    screen(&mut desk.open(), "me", 9);
    assert_eq!(desk.open().status().unwrap().stopping.headline, "The budget is spent");
}
