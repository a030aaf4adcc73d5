//! Several people in one project.

use crate::setup::{next, screen};
use crate::support::{Desk, ROWS};
use rarefind::Seed;
use rarefind::project::{Choice, Edit, Options, Project, Search, Standing};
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
        let prisma = desk.open().methods().unwrap().prisma;
        assert_eq!(prisma.labelled_before + prisma.screened + prisma.not_screened, ROWS as usize);
    }
}
