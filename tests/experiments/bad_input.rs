//! Each fault gets a message with its place and its cause.

use crate::setup::CONFIG;
use crate::support::{Desk, pool};

#[test]
fn a_fault_in_a_config_has_its_line() {
    let faults: [(&str, &str, &[&str]); 17] = [
        ("budget", "budgte", &["config.toml:1:", "did you mean `budget`?"]),
        ("budget = 20", "budget = -1", &["config.toml:1:", "at least 1"]),
        ("repeats = 4", "repeats = 0", &["config.toml:2:", "from 1"]),
        ("repeats = 4", "repeats = \"many\"", &["config.toml:2:", "a whole number"]),
        ("seed = 3", "seed = = 3", &["config.toml:3:"]),
        ("seed = 3", "goal = \"lern\"", &["config.toml:3:", "did you mean `learn`?"]),
        ("seed = 3", "seed = -3", &["config.toml:3:", "a whole number of at least 0"]),
        ("seed = 3", "sample = 50", &["config.toml:3:", "{ positives = P, negatives = N }"]),
        ("[[dataset]]", "[dataset]", &["config.toml:5:", "two brackets"]),
        ("path", "pth", &["config.toml:6:", "did you mean `path`?"]),
        (".csv\"\n", ".csv\"\nfeatures = { scael = \"unit\" }", &["config.toml:7:", "`scale`?"]),
        (".csv\"\n", ".csv\"\nsample = { positves = 1 }", &["config.toml:7:", "`positives`?"]),
        ("[strategy.greedy]", "[strategy.gredy]", &["config.toml:8:", "did you mean `greedy`?"]),
        ("rtg]", "x]\nscorer = \"ubc\"", &["config.toml:10:", "unknown scorer `ubc`"]),
        ("rtg]", "ucb]\nscorer = { alfa = 1 }", &["config.toml:10:", "`alpha`"]),
        ("rtg]", "rtg]\npolicy.epsilon = [0.5, 2]", &["config.toml:10:", "from 0 to 1, not 2"]),
        ("rtg]", "rtg]\nlearner.c = nan", &["config.toml:10:", "not nan"]),
    ];
    let desk = Desk::new();
    for (right, wrong, says) in faults {
        desk.write("config.toml", CONFIG.replace(right, wrong));
        desk.refuses("run config.toml", 1, says);
    }
    assert!(!desk.path("results").exists());
}

#[test]
fn a_fault_in_a_strategy_file_has_its_line() {
    let desk = Desk::new();
    desk.write("mine.toml", "scorer = \"greedy\"\nlerner = \"linear-svm\"\n");
    desk.refuses("simulate pool.csv --strategy mine.toml", 1, &["mine.toml:2:", "`learner`?"]);
}

#[test]
fn a_fault_in_an_option_is_wrong_usage() {
    let desk = Desk::new();
    for (line, says) in [
        ("simulate pool.csv --strategy gredy", "did you mean `greedy`?"),
        ("simulate pool.csv --strategy ucb --set scorer.alpha=-1", "not -1"),
        ("simulate pool.csv --stop hypergeometrc", "did you mean `hypergeometric`?"),
        ("simulate pool.csv --batch 0", "at least 1"),
        ("simulate pool.csv --sample 5", "positives,negatives"),
        ("run config.toml --set repets=2", "did you mean `repeats`?"),
        ("run config.toml --set strategy.gredy.learner.c=2", "did you mean `greedy`?"),
        ("list scorrers", "did you mean `scorers`?"),
    ] {
        desk.refuses(line, 2, &[says]);
    }
}

#[test]
fn a_fault_in_the_data_names_the_file() {
    let desk = Desk::new();
    let one_class = pool(20, |_| Some(false));
    let faults: [(&str, &str, &[&str]); 5] = [
        ("nan.libsvm", "+1 1:0.5\n-1 1:nan\n", &["line 2"]),
        ("wide.libsvm", "+1 1:0.5\n-1 99999999999:1\n", &["line 2", "99999999999"]),
        ("ragged.csv", "a,b,label\n1,2,1\n3,4,0\n5,6,7,0\n1,1,1\n", &["line 4"]),
        ("empty.csv", "", &[]),
        ("one.csv", &one_class, &["only one class"]),
    ];
    for (name, text, says) in faults {
        desk.write(name, text);
        desk.refuses(&format!("simulate {name}"), 1, &[says, &[name]].concat());
    }
    desk.refuses("simulate absent.csv", 1, &["absent.csv"]);
    desk.refuses(
        "simulate pool.csv --sample 30,10",
        1,
        &["pool.csv", "needs 30 positives", "has 29"],
    );
    desk.refuses("simulate pool.csv --start 0,300", 1, &["pool.csv", "row 300"]);
    desk.refuses("simulate pool.csv --start 0,0", 1, &["row 0 is twice"]);
}

#[test]
fn rows_with_no_features_are_fine() {
    let desk = Desk::new();
    desk.write("bare.libsvm", "+1 1:1\n-1\n+1\n-1 2:1\n+1 1:2\n-1\n");
    assert_eq!(desk.json("simulate bare.libsvm --strategy ucb")["metrics"]["recall"]["mean"], 1.0);
}
