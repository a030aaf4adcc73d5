//! The result folder: verifying it, resuming it, and leaving it alone.

use crate::setup::CONFIG;
use crate::support::{Desk, pool, succeed};
use std::process::Stdio;

const RUN: &str = "run config.toml --out out";

fn finished() -> Desk {
    let desk = Desk::new();
    desk.run(RUN);
    desk
}

#[test]
fn verify_names_the_first_query_that_differs() {
    let desk = finished();
    assert_eq!(desk.json("verify out")["runs"], 8);
    let parse = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let text = desk.read("out/runs.jsonl");
    let mut runs: Vec<_> = text.lines().map(parse).collect();
    runs[6]["queries"][4] = 9999.into();
    runs[7]["queries"][0] = 9999.into();
    desk.write("out/runs.jsonl", runs.iter().map(|run| format!("{run}\n")).collect::<String>());
    desk.refuses("verify out", 1, &["pool, rtg, repeat 2: query 5 differs: it was 9999"]);
}

#[test]
fn verify_names_a_changed_input_and_finds_a_moved_one() {
    let desk = finished();
    desk.write("moved/pool.csv", desk.read("pool.csv"));
    desk.write("pool.csv", pool(300, |row| Some(row < 30)));
    desk.refuses("verify out", 1, &["pool.csv has changed"]);
    desk.run("verify out --data-dir moved");
}

#[test]
fn a_reviewer_needs_the_files_but_not_the_authors_folders() {
    let (author, reviewer) = (Desk::new(), Desk::new());
    let mut simulate = author.command("simulate --budget 5 --out");
    succeed(simulate.arg(reviewer.path("out")).arg(author.path("pool.csv")));
    drop(author);
    reviewer.refuses("verify out", 1, &["pool.csv", "--data-dir"]);
    reviewer.run("verify out --data-dir .");
}

#[test]
fn verify_notices_a_doctored_summary_and_a_newer_format() {
    let desk = finished();
    desk.write(
        "out/summary.json",
        desk.read("out/summary.json").replacen("\"mean\": 0.", "\"mean\": 1.", 1),
    );
    desk.refuses("verify out", 1, &["summary.json"]);
    desk.write("out/manifest.json", "{ \"format\": 99 }");
    desk.refuses("verify out", 1, &["newer rarefind"]);
}

#[test]
fn a_simulation_of_any_kind_can_be_kept_and_verified() {
    let desk = Desk::new();
    desk.run(
        "simulate pool.csv --goal learn --budget 5 --strategy auto --strategy a2l-exp3 --out a",
    );
    desk.run("simulate pool.csv --start 0,1 --stop hypergeometric --batch 3 --out b");
    desk.run("verify a");
    desk.run("verify b");
}

#[test]
fn resuming_keeps_the_runs_that_it_cannot_take_up() {
    let desk = finished();
    let text = desk.read("out/runs.jsonl");
    let other = text.lines().next().unwrap().replacen("\"pool\"", "\"unreadable\"", 1);
    let log = format!("{text}{other}\n");
    desk.write("out/runs.jsonl", &log);
    desk.run(RUN);
    assert_eq!(desk.read("out/runs.jsonl"), log);
    desk.refuses("verify out", 1, &["unfinished"]);
}

#[test]
fn a_killed_experiment_resumes_to_the_same_files() {
    let desk = Desk::new();
    let options = "--set repeats=300 --set budget=40";
    desk.run(&format!("run config.toml --out whole {options}"));

    let line = format!("{RUN} {options} --threads 1");
    let mut child =
        desk.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let logged = || desk.path("out/runs.jsonl").metadata().map_or(0, |file| file.len());
    while logged() < 5000 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    // As if the kill had come in the middle of a write.
    let log = desk.read("out/runs.jsonl");
    desk.write("out/runs.jsonl", &log[..log.len() - 30]);

    desk.refuses(&line, 0, &["already has"]);
    for file in ["runs.jsonl", "summary.json", "resolved.toml", "manifest.json", "report.html"] {
        assert!(desk.read(&format!("out/{file}")) == desk.read(&format!("whole/{file}")), "{file}");
    }
}

#[test]
fn other_results_and_other_files_are_never_overwritten_unasked() {
    let desk = finished();
    let before = desk.read("out/runs.jsonl");
    desk.refuses(&format!("{RUN} --set seed=4"), 1, &["another config", "--overwrite"]);
    desk.refuses(&format!("{RUN} --set learner.c=2"), 1, &["another config"]);
    desk.write("pool.csv", pool(300, |row| Some(row < 30)));
    desk.refuses(RUN, 1, &["another pool.csv"]);
    assert_eq!(desk.read("out/runs.jsonl"), before);

    desk.write("out/plots/mine.svg", "<svg/>");
    desk.run(&format!("{RUN} --overwrite --set dataset.0.name=new"));
    assert_ne!(desk.read("out/runs.jsonl"), before);
    assert!(
        desk.path("out/plots/mine.svg").exists()
            && !desk.path("out/plots/pool-recall.svg").exists()
    );

    desk.write("thesis/summary.csv", "mine");
    desk.refuses("run config.toml --out thesis", 1, &["other files"]);
    assert_eq!(desk.path("thesis").read_dir().unwrap().count(), 1);
}

#[test]
fn adding_a_strategy_or_a_data_set_changes_no_other_cell() {
    let desk = finished();
    let more = CONFIG
        .replace("[[dataset]]", "[[dataset]]\ngenerator = \"two-clusters\"\n[[dataset]]")
        .replace("[strategy.greedy]", "[strategy.random]\n[strategy.ucb]\n[strategy.greedy]");
    desk.write("more.toml", &more);
    desk.run("run more.toml --out more");
    let larger = desk.read("more/runs.jsonl");
    assert_eq!(larger.lines().count(), 2 * 4 * 4);
    assert!(desk.read("out/runs.jsonl").lines().all(|line| larger.contains(line)));
}

#[test]
fn a_data_set_that_fails_leaves_the_others_and_can_be_mended() {
    let desk = Desk::new();
    desk.write(
        "config.toml",
        CONFIG.replace("[[dataset]]", "[[dataset]]\npath = \"late.csv\"\n[[dataset]]"),
    );
    desk.write("late.csv", "");
    desk.refuses(RUN, 1, &["failed: late"]);
    assert_eq!(desk.json("verify out")["runs"], 8);
    desk.write("late.csv", desk.read("pool.csv"));
    desk.refuses(RUN, 0, &["already has 8"]);
    assert_eq!(desk.json("verify out")["runs"], 16);
}
