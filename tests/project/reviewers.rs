//! Several people in one project.

use crate::setup::{next, screen};
use crate::support::{Desk, ROWS};
use rarefind::Seed;
use rarefind::project::{Choice, Edit, Options, Project, Search, Standing};
use serde_json::json;
use std::collections::HashSet;

fn double() -> Options {
    Options { double: Some(true), ..Options::default() }
}

#[test]
fn two_writers_at_once_share_the_pool_and_lose_nothing() {
    let desk = Desk::with_project("");
    let work = |name| {
        let mut project = desk.open();
        let batches = std::iter::repeat_with(|| screen(&mut project, name, 3));
        batches.take_while(|rows| !rows.is_empty()).flatten().collect::<Vec<_>>()
    };
    let mut rows = std::thread::scope(|scope| {
        let ann = scope.spawn(|| work("Ann"));
        [work("Bob"), ann.join().unwrap()].concat()
    });
    rows.sort_unstable();
    assert_eq!(rows, (2..ROWS).collect::<Vec<_>>());
    assert_eq!(desk.counts(), [30, 270, 0]);
}

#[test]
fn one_reviewer_neither_moves_nor_undoes_the_work_of_another() {
    let desk = Desk::with_project("");
    let anns = desk.next("--reviewer Ann");
    let bobs = screen(&mut desk.open(), "Bob", 5);
    assert!(!bobs.contains(&anns[0]));
    assert_eq!(desk.next("--reviewer ANN"), anns);
    desk.refuses("undo p --reviewer Ann", 1, &["no decision"]);
}

#[test]
fn double_screening_is_blind_until_both_have_decided() {
    let desk = Desk::new();
    let project = &mut desk.create(double());
    let row = next(project, "Ann", 1)[0];
    let noted = Edit { note: Some("telltale".into()), ..Edit::decide(row, Choice::Yes) };
    project.edit("Ann", &[noted], None).unwrap();
    assert_ne!(next(project, "ann", 1), [row]);

    let seen = project.next("Bob", 1).unwrap().remove(0);
    assert_eq!((seen.row, seen.standing), (row, Standing::Open));
    assert!(seen.decisions.is_empty() && seen.remarks.is_empty());
    assert_ne!(next(project, "Cy", 1), [row]);
    let found = |project: &mut Project, search| project.search("Bob", &search).unwrap().total;
    let by_note = || Search { words: "telltale".into(), ..Search::default() };
    assert_eq!(found(project, by_note()), 0);
    assert_eq!(found(project, Search { decided: true, ..Search::default() }), 2);
    assert_eq!(project.status().unwrap().positives, 1);

    project.label("Bob", row, Choice::No).unwrap();
    assert_eq!(found(project, by_note()), 1);
    assert_eq!(
        found(project, Search { standing: Some(Standing::Conflict), ..Search::default() }),
        1
    );
    project.edit("Bob", &[Edit { resolve: true, ..Edit::decide(row, Choice::No) }], None).unwrap();
    let status = project.status().unwrap();
    assert_eq!((status.conflicts, status.negatives, status.draws), (0, 2, 1));
    project.undo("Bob", 1, None).unwrap();
    assert_eq!(project.status().unwrap().conflicts, 1);
}

#[test]
fn kappa_matches_scikit_learn_and_outlasts_a_change_of_mind() {
    let desk = Desk::new();
    let mut project = desk.create(double());
    // cohen_kappa_score gives 0.4 for 20 yes-yes, 5 yes-no, 10 no-yes and 15 no-no.
    let ann = |at: u32| at < 25;
    let bob = |at: u32| at < 20 || (25..35).contains(&at);
    let votes = |says: &dyn Fn(u32) -> bool| -> Vec<Edit> {
        (0..50).map(|at| Edit::decide(at + 2, says(at).into())).collect()
    };
    project.edit("Ann", &votes(&ann), None).unwrap();
    project.edit("Bob", &votes(&bob), None).unwrap();
    assert_eq!(project.status().unwrap().conflicts, 15);
    project.edit("Bob", &votes(&ann), None).unwrap();
    let status = project.status().unwrap();
    let agreement = status.agreement.unwrap();
    assert_eq!((status.conflicts, agreement.pairs, agreement.agreed), (0, 50, 35));
    assert!((agreement.kappa.unwrap() - 0.4).abs() < 1e-12);
    assert!(project.methods().unwrap().text.contains("kappa 0.40"));
}

#[test]
fn kappa_counts_skips_is_unmoved_by_undo_and_follows_from_the_export() {
    let desk = Desk::new();
    let mut project = desk.create(double());
    let votes = |choices: [Choice; 3]| -> Vec<Edit> {
        let choice = |at| choices[usize::from(at >= 10) + usize::from(at >= 30)];
        (0..50).map(|at| Edit::decide(at + 2, choice(at))).collect()
    };
    // A slip that is mended before anyone else has decided is no opinion.
    project.label("Ann", 2, Choice::No).unwrap();
    project.undo("Ann", 1, None).unwrap();
    project.edit("Ann", &votes([Choice::Yes, Choice::No, Choice::No]), None).unwrap();
    project.edit("Bob", &votes([Choice::Yes, Choice::No, Choice::Skip]), None).unwrap();
    let agreement = desk.json("status p")["agreement"].clone();
    assert_eq!((&agreement["pairs"], &agreement["agreed"]), (&50.into(), &30.into()));
    // Chance gives (10 * 10 + 40 * 20) / 2500 = 0.36, and (0.6 - 0.36) / 0.64 = 0.375.
    assert!((agreement["kappa"].as_f64().unwrap() - 0.375).abs() < 1e-12);

    desk.run("undo p -n 20 --reviewer Bob");
    assert_eq!(desk.json("status p")["agreement"], agreement);
    project.edit("Bob", &votes([Choice::Yes, Choice::No, Choice::No]), None).unwrap();
    let status = desk.json("status p");
    assert_eq!((&status["agreement"], &status["conflicts"]), (&agreement, &0.into()));

    desk.run("label p 60 yes --note alone --reviewer Bob");
    desk.run("export p out.csv");
    let [anns, bobs, pairs, notes, times] =
        ["decision_Ann", "decision_Bob", "blind_pair", "note_Bob", "decided_at_Bob"]
            .map(|name| desk.column("out.csv", name));
    let paired = || (0..ROWS as usize).filter(|&row| pairs[row] == "Ann; Bob");
    assert_eq!(paired().count(), 50);
    assert_eq!(paired().filter(|&row| anns[row] == bobs[row]).count(), 30);
    assert_eq!([&anns[60], &bobs[60], &notes[60]], ["", "yes", "alone"]);
    assert!(times[60].ends_with('Z'));
}

#[test]
fn an_opinion_that_was_on_show_gets_no_blind_second() {
    let desk = Desk::with_project("--double");
    desk.run("label p 5 yes --tags telltale --reviewer Ann");
    assert!(!desk.run("status p --json").contains("telltale"));
    for line in ["export p out.csv", "set p --single"] {
        desk.refuses(line, 0, &["warning", "blind"]);
    }
    desk.run("set p --double");
    desk.run("label p 5 yes --reviewer Bob");
    assert!(desk.json("status p")["agreement"].is_null());
}

#[test]
fn merging_makes_two_opinions_one_and_keeps_every_remark() {
    let desk = Desk::with_project("--double");
    let held = desk.next("--reviewer Ann");
    assert_eq!(desk.next("--reviewer A.Lee"), held);
    desk.next("--reviewer Ann -n 1 --out ann.csv");
    desk.run("label p 5 yes --note first --tags a,b --reviewer Ann");
    desk.run("label p 5 no --note second --tags b,c --reviewer A.Lee");
    desk.refuses("rename p A.Lee Ann", 1, &["merge"]);
    desk.refuses("rename p Ann Me", 1, &["merge"]);
    desk.refuses("rename p Anna Bob", 1, &["Ann"]);
    desk.run("rename p a.lee ann --merge");

    let status = desk.json("status p");
    assert_eq!([&status["conflicts"], &status["awaiting"], &status["held"]], [0, 1, 1]);
    assert!(status["agreement"].is_null());
    let record = desk.json("show p 5 --reviewer A.Lee");
    assert_eq!([&record["mine"], &record["note"]], ["no", "first\nsecond"]);
    assert_eq!(record["tags"], json!(["a", "b", "c"]));
    desk.refuses("invite p A.Lee", 1, &["now called `Ann`"]);

    assert_eq!(desk.next("--reviewer Bob"), [5]);
    desk.run("label p 5 no --reviewer Bob");
    assert_eq!(desk.json("status p")["agreement"]["agreed"], 1);
    assert_eq!(desk.json("release p --reviewer Ann")["released"], 1);
    assert_eq!(desk.json("undo p -n 9 --reviewer Ann").as_array().unwrap().len(), 2);
}

#[test]
fn a_link_follows_its_reviewer_and_never_carries_the_token_of_the_lead() {
    let desk = Desk::with_project("");
    let link = desk.json("invite p Ann --address https://lab.test/review/?token=lead");
    let token = link["token"].as_str().unwrap();
    assert_eq!(link["url"], format!("https://lab.test/review/?token={token}"));
    desk.run("rename p Ann Anne");
    assert_eq!(desk.json("reviewers p")[0]["name"], "Anne");
    assert_eq!(desk.json("reviewers p")[0]["invited"], true);
    desk.run("invite p anne --revoke");
    assert_eq!(desk.json("reviewers p")[0]["invited"], false);
}

#[test]
fn whatever_people_do_the_file_replays_to_what_they_saw() {
    for (seed, strategy) in ["auto", "a2l-ucb1", "random"].into_iter().enumerate() {
        let desk = Desk::new();
        let strategy = Some(strategy.to_owned());
        let mut projects = [desk.create(Options { strategy, ..Options::default() }), desk.open()];
        let (names, mut is_double) = (["Ann", "Bob", "Cy"], false);
        for step in 0..150 {
            let draw = |purpose, below: usize| {
                Seed(seed as u64).at(step).named(purpose).0 as usize % below
            };
            let (project, name) = (&mut projects[draw("process", 2)], names[draw("name", 3)]);
            let choice = [Choice::Yes, Choice::No, Choice::No, Choice::Skip][draw("choice", 4)];
            match draw("action", 12) {
                0 | 1 => drop(project.undo(name, 1 + draw("count", 2), None).unwrap()),
                2 => drop(project.label(name, draw("row", 30) as u32, choice).unwrap()),
                3 => drop(project.release(name).unwrap()),
                4 => {
                    is_double = !is_double;
                    let options = Options { double: Some(is_double), ..Options::default() };
                    project.configure(name, &options).unwrap();
                }
                _ => {
                    let rows = next(project, name, 1 + draw("count", 3));
                    project.label(name, rows[draw("row", rows.len())], choice).unwrap();
                }
            }
            let held = names.map(|name| project.next(name, 1).unwrap().remove(0));
            assert!(held.iter().all(|it| it.standing == Standing::Open && it.mine.is_none()));
            let rows: HashSet<u32> = held.iter().map(|record| record.row).collect();
            assert!(rows.len() >= 3 - usize::from(is_double), "{step}: {rows:?}");
        }
        let status = desk.open().status().unwrap();
        assert!(projects.iter_mut().all(|project| project.status().unwrap() == status));
        let prisma = desk.open().methods().unwrap().prisma.unwrap();
        assert_eq!(prisma.labelled_before + prisma.screened + prisma.not_screened, ROWS as usize);
    }
}
