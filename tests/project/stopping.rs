//! What a project tells its stopper.

use crate::setup::{next, screen};
use crate::support::{Desk, ROWS, is_positive};
use rarefind::project::{Choice, Edit, Origin, Project};
use rarefind::{Draws, Kind, Spec};

fn origins(project: &mut Project) -> Vec<Origin> {
    project.decisions().unwrap().iter().skip(2).map(|decision| decision.origin).collect()
}

#[test]
fn the_default_rule_sees_the_draws_and_stops_with_everything_found() {
    let desk = Desk::with_project("");
    let (mut project, mut labels) = (desk.open(), Vec::new());
    let rule = Spec::named(Kind::Stopper, "hypergeometric").unwrap().stopper().unwrap();
    let status = loop {
        labels.extend(screen(&mut project, "me", 7).into_iter().map(is_positive));
        let status = project.status().unwrap();
        let unseen = ROWS as usize - 2 - labels.len();
        let verdict = rule.assess(&Draws { labels: &labels, unseen, other_positives: 1 });
        assert_eq!(
            (status.stopping.stop, status.stopping.statistic),
            (verdict.stop, verdict.statistic)
        );
        assert!(status.left.at_most >= 30 - status.positives);
        if verdict.stop {
            break status;
        }
    };
    assert_eq!((status.positives, status.left.at_most), (30, 1));
    assert!(status.open > 30);
    assert_eq!(status.curve.last(), Some(&[labels.len(), 29]));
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
