//! The estimate of a model's quality, beside the truth.

use crate::setup::next;
use crate::support::{Desk, value};
use rarefind::project::{Choice, Edit, Quality};

const ROWS: u32 = 500;

/// Labels 80 proposed records of one pool. It returns the estimate, and the MCC of the export.
fn learn(seed: u32, threshold: f64, noise: f64) -> (Quality, f64) {
    let cell = |row: u32, column| value(seed * ROWS + row, column);
    let truth = |row| {
        (1.0 - noise) * cell(row, 0).midpoint(cell(row, 1)) + noise * cell(row, 9) > threshold
    };
    let first = [true, false].map(|label| (0..ROWS).find(|&row| truth(row) == label));
    let mut table = "a,b,c,label\n".to_owned();
    for row in 0..ROWS {
        let label = if first.contains(&Some(row)) { truth(row).to_string() } else { String::new() };
        table += &format!("{:.4},{:.4},{:.4},{label}\n", cell(row, 0), cell(row, 1), cell(row, 2));
    }
    let desk = Desk::empty();
    desk.write("pool.csv", table);
    desk.run(&format!("init p pool.csv --goal learn --seed {seed}"));
    let mut project = desk.open();
    for _ in 0..8 {
        let rows = next(&mut project, "me", 10).into_iter();
        let edits: Vec<_> = rows.map(|row| Edit::decide(row, Choice::from(truth(row)))).collect();
        project.edit("me", &edits, None).unwrap();
    }
    project.export(&desk.path("out.csv")).unwrap();
    let mut counts = [[0.0_f64; 2]; 2];
    for (row, predicted) in (0..).zip(desk.column("out.csv", "predicted")) {
        counts[usize::from(truth(row))][usize::from(predicted == "1")] += 1.0;
    }
    let [[a, b], [c, d]] = counts;
    let mcc = (a * d - b * c) / ((a + b) * (a + c) * (d + b) * (d + c)).sqrt().max(1.0);
    (project.status().unwrap().quality.unwrap(), mcc)
}

#[test]
fn the_interval_covers_the_truth_and_tells_good_models_from_bad() {
    let mut covered = 0;
    let mut means = Vec::new();
    // Clean, rare, noisy and hopeless.
    for (threshold, noise) in [(0.5, 0.0), (0.85, 0.0), (0.6, 0.4), (0.5, 1.0)] {
        let mut mean = 0.0;
        for seed in 0..5 {
            let (quality, mcc) = learn(seed, threshold, noise);
            assert_eq!((quality.measure, quality.checks), ("mcc", 14));
            covered += usize::from((quality.low.unwrap()..=quality.high.unwrap()).contains(&mcc));
            mean += quality.estimate.unwrap() / 5.0;
        }
        means.push(mean);
    }
    assert!(covered >= 17, "{covered} of 20");
    assert!(means[0] > 0.8 && means[3] < 0.5, "{means:?}");
}

#[test]
fn checks_count_towards_the_budget_and_stay_after_an_undo() {
    let desk = Desk::with_project("--goal learn --budget 22");
    let mut project = desk.open();
    crate::setup::screen(&mut project, "me", 14);
    let check = project.next("me", 1).unwrap().remove(0);
    assert!(check.proposal.as_ref().is_some_and(|it| it.audit && it.probability.is_none()));
    project.label("me", check.row, Choice::No).unwrap();
    assert_eq!(desk.json("status p")["quality"]["checks"], 1);
    desk.run("undo p");
    assert_eq!(desk.json("status p")["quality"]["checks"], 0);
    let rest = desk.next("-n 50");
    assert_eq!((rest[0], rest.len()), (check.row, 8));
}
