//! What must not change unnoticed. `cargo xtask snapshots --accept` records a change that is meant.

use crate::support::{Desk, ROWS, abstracts, fingerprints, items, labels, truth, vectors};
use rarefind::Kind;

fn check(name: &str, text: String) {
    insta::with_settings!(
        { snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, text) }
    );
}

fn queries(options: &str, strategies: &[&str]) -> String {
    queries_on(&Desk::new(), &format!("pool.csv {options}"), strategies)
}

fn queries_on(desk: &Desk, arguments: &str, strategies: &[&str]) -> String {
    let line = |strategy: &&str| {
        let run = &desk.json(&format!("simulate {arguments} --strategy {strategy}"))["runs"][0];
        format!("{strategy}\n  start   {}\n  queries {}\n", run["start"], run["queries"])
    };
    strategies.iter().map(line).collect()
}

#[test]
fn interactive_verification() {
    let strategies = ["random", "greedy", "rtg", "ustg", "ucb"];
    check("interactive_verification", queries("--sample 15,200 --budget 25 --seed 1", &strategies));
}

#[test]
fn adaptive_active_learning() {
    let strategies = ["uncertainty", "a2l-ucb1", "a2l-exp3", "a2l-shiftband", "a2l-alternate"];
    check("adaptive_active_learning", queries("--goal learn --budget 15 --seed 1", &strategies));
}

#[test]
fn defaults_and_looking_ahead() {
    let find = queries("--budget 25 --seed 1", &["auto", "ens"]);
    check("defaults", find + &queries("--goal learn --budget 15 --seed 1", &["auto"]));
}

/// `auto` under both goals, and the strategy that it should choose to search with.
fn defaults_on(desk: &Desk, files: &str, chosen: &str) -> String {
    let find = queries_on(desk, &format!("{files} --budget 60 --seed 1"), &["auto", chosen]);
    find + &queries_on(desk, &format!("{files} --goal learn --budget 15 --seed 1"), &["auto"])
}

#[test]
fn defaults_on_text() {
    let desk = Desk::empty();
    desk.write("papers.csv", abstracts(0..ROWS, truth));
    check("defaults_on_text", defaults_on(&desk, "papers.csv", "auto-text"));
}

#[test]
fn defaults_on_fingerprints() {
    let desk = Desk::empty();
    desk.write("bits.libsvm", fingerprints(ROWS));
    check("defaults_on_fingerprints", defaults_on(&desk, "bits.libsvm", "auto-fingerprints"));
}

#[test]
fn defaults_on_vectors() {
    let desk = Desk::empty();
    desk.write("labels.csv", labels(ROWS));
    desk.write("vectors.npy", vectors(ROWS));
    let files = "labels.csv --vectors vectors.npy";
    check("defaults_on_vectors", defaults_on(&desk, files, "auto-vectors"));
}

/// A crate that no code names is dropped by the linker, and its components with it.
#[test]
fn registry() {
    let list = Desk::new().json("list");
    let section = |kind: &Kind| {
        let names = items(&list[kind.plural()]).iter().map(|item| item["name"].as_str().unwrap());
        names.map(|name| format!("{} {name}\n", kind.word())).collect::<String>()
    };
    check("registry", Kind::ALL.iter().map(section).collect());
}
