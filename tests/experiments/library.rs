//! Experiments without the command line.

use crate::support::Desk;
use rarefind::experiment::{
    Budget, Cancelled, Cluster, Config, Contender, Folder, Generator, Protocol, Simulation,
    Watcher, compute, simulate,
};
use rarefind::{DataKind, Goal, Result, Scorer, Situation, Step, Strategy, TargetKind, component};
use std::sync::Mutex;

component! {
    /// Panics in about half of the repeats.
    Scorer "fragile" => struct Fragile {}
}

impl Scorer for Fragile {
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        assert!(step.asked < 3 || step.seed.unit() < 0.5, "out of luck");
        step.model().decide(rows, out);
    }
}

/// Adds up the progress, and cancels at some point of it.
struct Tally {
    runs: Mutex<f64>,
    limit: f64,
}

impl Watcher for Tally {
    fn advance(&self, runs: f64) {
        *self.runs.lock().unwrap() += runs;
    }

    fn cancelled(&self) -> bool {
        *self.runs.lock().unwrap() > self.limit
    }
}

fn watched(limit: f64) -> (Result<Simulation>, f64) {
    let situation =
        Situation { goal: Goal::Find, data: DataKind::Table, target: TargetKind::Binary };
    let contenders = ["fragile", "greedy"].map(|name| {
        Contender::new(name, Strategy::from_toml(&format!("scorer = '{name}'"), situation).unwrap())
    });
    let protocol =
        Protocol { budget: Some(Budget::Queries(10)), repeats: 12, ..Protocol::default() };
    let data = Generator::TwoClusters { seed: 0 }.generate().unwrap();
    let tally = Tally { runs: Mutex::new(0.0), limit };
    let simulation = simulate("clusters", data, &protocol, contenders.into(), &tally);
    (simulation, tally.runs.into_inner().unwrap())
}

#[test]
fn a_run_that_panics_does_not_take_the_others_down() {
    let (simulation, progress) = watched(f64::INFINITY);
    let [fragile, greedy] = &simulation.unwrap().cells[..] else { panic!("two cells") };
    assert_eq!((greedy.runs.len(), fragile.runs.len() + fragile.failures.len()), (12, 12));
    assert!(!fragile.runs.is_empty() && fragile.failures[0].message.contains("out of luck"));
    assert_eq!(progress, 24.0);
}

#[test]
fn a_watcher_can_cancel() {
    assert!(watched(0.0).0.is_err_and(|error| error.is::<Cancelled>()));
}

/// Computes the parts here, and gives their answers last first.
#[derive(Default)]
struct Backwards(Mutex<Vec<String>>);

impl Cluster for Backwards {
    fn threads(&self) -> Result<usize> {
        Ok(3)
    }

    fn submit(&self, part: String) -> Result<()> {
        let keep = |answer| {
            self.0.lock().unwrap().push(answer);
            Ok(())
        };
        keep(compute(&part, &(), &keep)?)
    }

    fn receive(&self) -> Result<Option<String>> {
        Ok(self.0.lock().unwrap().pop())
    }
}

#[test]
fn parts_that_are_computed_elsewhere_give_the_same_folder() {
    let desk = Desk::new();
    desk.run("run config.toml --out whole");
    let experiment = Config::read(&desk.path("config.toml")).unwrap().check().unwrap();
    let mut folder = Folder::open(&desk.path("parts"), experiment, false).unwrap();
    desk.refuses("run config.toml --out parts", 1, &["another rarefind"]);

    folder.share_out(&Backwards::default(), &()).unwrap();
    assert_eq!(folder.runs_done(), 8);
    folder.run(&()).unwrap();
    assert_eq!(desk.read("parts/runs.jsonl"), desk.read("whole/runs.jsonl"));
}

#[test]
fn the_plain_program_says_how_to_reach_a_cluster() {
    let desk = Desk::new();
    desk.refuses("run config.toml --scheduler anywhere", 1, &["rarefind[dask]"]);
    assert!(!desk.path("results").exists());
}
