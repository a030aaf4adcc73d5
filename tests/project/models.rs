//! A model that leaves its project.

#[path = "../../plugins/rocchio/src/lib.rs"]
mod rocchio;

use crate::support::{Desk, abstracts, fingerprints, items, labels, pool, root, truth, vectors};
use crate::support::{class, is_positive, score, value, with_class, with_score};
use rarefind::project::{Options, Project};
use serde_json::Value;
use std::fs;

fn known(row: u32) -> Option<bool> {
    (row < 60).then(|| is_positive(row))
}

/// Text, a category, a time and a number.
fn claims(rows: std::ops::Range<u32>) -> String {
    let line = |row: u32| {
        let site = ["Quayside", "Millbrook", "Harrowgate"][row as usize % 3];
        let words = if is_positive(row) { "a flooded cellar again" } else { "a cracked window" };
        let label = known(row).map_or(String::new(), |label| u8::from(label).to_string());
        let time = 1_700_000_000 + (100.0 * value(row, 1)) as u32;
        format!(
            "Reported {words} near door {},{site},{time},{:.3},{label}\n",
            row % 37,
            value(row, 0)
        )
    };
    "description,site,time,amount,label\n".to_owned() + &rows.map(line).collect::<String>()
}

fn column(list: &Value, key: &str) -> Vec<Value> {
    items(list).iter().map(|item| item[key].clone()).collect()
}

/// The project's own records, given as new ones, get their scores from it and from its model.
fn check(desk: &Desk, files: &str, options: &str) -> Value {
    desk.run(&format!("init p {files} {options}"));
    desk.run("model p m");
    let own = desk.open().scores().unwrap();
    let by_project = desk.json(&format!("predict p {files}"));
    fs::remove_file(desk.path("p")).unwrap();
    let alone = desk.json(&format!("predict m {files}"));
    for key in ["row", "score", "predicted", "title"] {
        assert_eq!(column(&alone, key), column(&by_project, key), "{files} {options}");
    }
    assert_eq!(items(&alone).len(), own.len());
    for (score, own) in column(&alone, "score").iter().zip(own) {
        assert!((score.as_f64().unwrap() - f64::from(own)).abs() < 5e-3, "{files}: {score}, {own}");
    }
    alone
}

#[test]
fn a_model_scores_every_kind_of_record_as_its_project_does() {
    let desk = Desk::empty();
    desk.write("table.csv", pool(100, known));
    desk.write("text.csv", abstracts(0..100, known));
    desk.write("claims.csv", claims(0..100));
    desk.write("bits.libsvm", fingerprints(100));
    desk.write("labels.csv", labels(100));
    desk.write("v.npy", vectors(100));
    for files in
        ["table.csv", "text.csv", "claims.csv", "bits.libsvm", "labels.csv --vectors v.npy"]
    {
        for goal in ["--goal find", "--goal learn"] {
            let predicted = column(&check(&desk, files, goal), "predicted");
            assert!(predicted.iter().all(|label| label == "0" || label == "1"));
        }
    }
}

#[test]
fn a_model_spells_classes_and_numbers_as_the_labels_are() {
    let desk = Desk::empty();
    desk.write("classes.csv", with_class(100));
    let predicted = column(&check(&desk, "classes.csv", "--goal learn"), "predicted");
    assert!((0..).zip(predicted).all(|(row, name)| name == class(row)));

    desk.write("scores.csv", with_score(100));
    let scored = check(&desk, "scores.csv", "--target score --lower-is-better");
    for (row, number) in (0..).zip(column(&scored, "predicted")) {
        assert!((number.as_str().unwrap().parse::<f64>().unwrap() - score(row)).abs() < 0.3);
    }
}

#[test]
fn a_model_holds_no_cell_and_says_when_it_keeps_rows() {
    let desk = Desk::empty();
    desk.write("claims.csv", claims(0..200));
    desk.run("init p claims.csv");
    desk.run("model p m");
    let bytes = String::from_utf8_lossy(&fs::read(desk.path("m")).unwrap()).to_lowercase();
    for word in ["quays", "millb", "harro", "flood", "cella", "crack", "claims"] {
        assert!(!bytes.contains(word), "{word}");
    }
    desk.write("table.csv", pool(100, known));
    desk.run("init t table.csv");
    desk.refuses("model t m", 0, &["keeps 60 rows of features"]);
    desk.write("text.csv", abstracts(0..100, known));
    desk.run("init q text.csv");
    assert_eq!(desk.json("model q m")["kept_rows"], 0);
}

#[test]
fn scores_go_to_a_file_and_nothing_else_is_replaced() {
    let desk = Desk::empty();
    desk.write("claims.csv", claims(0..100));
    desk.write("new.csv", claims(100..130).replace("Quayside", "QUAYSIDE "));
    desk.write("plain.csv", claims(100..130));
    desk.run("init p claims.csv");
    desk.run("model p m");
    let scores = column(&desk.json("predict m plain.csv"), "score");
    for name in ["out.csv", "out.xlsx"] {
        desk.run(&format!("predict m new.csv --out {name}"));
        let written = desk.column(name, "score");
        assert_eq!(
            Vec::from_iter(written.iter().map(|it| it.parse::<f64>().ok())),
            Vec::from_iter(scores.iter().map(Value::as_f64))
        );
        assert_eq!(desk.column(name, "predicted").len(), 30);
    }
    desk.refuses("predict m new.csv --out new.csv", 1, &["came from"]);
    desk.refuses("model p p", 1, &["is not a model"]);
    desk.refuses("model p claims.csv", 1, &["is not a model"]);
    desk.write("other.csv", pool(20, truth));
    desk.refuses("predict m other.csv --out none.csv", 1, &["lacks"]);
    assert!(!desk.path("none.csv").exists());
}

#[test]
fn a_plugins_learner_predicts_but_is_not_saved() {
    let desk = Desk::empty();
    desk.write("text.csv", abstracts(0..100, known));
    let files = [desk.path("text.csv")];
    let options = Options {
        strategy: Some("mine".to_owned()),
        strategy_toml: Some("features = 'text'\nscorer = 'greedy'\nlearner = 'rocchio'".to_owned()),
        describe: Some("zinc".to_owned()),
        ..Options::default()
    };
    Project::create(&desk.path("p"), &files, &Default::default(), &options).unwrap();
    let mut project = desk.open();
    let predictions = project.predict(&files, &Default::default(), None).unwrap();
    let scores: Vec<f32> = predictions.iter().map(|prediction| prediction.score).collect();
    assert_eq!(scores, project.scores().unwrap());
    let refusal = project.model().err().unwrap().to_string();
    assert!(refusal.contains("`rocchio` cannot be saved"), "{refusal}");
}

#[test]
fn a_damaged_model_is_refused() {
    let desk = Desk::empty();
    desk.write("new.csv", claims(100..110));
    let whole = fs::read(root().join("tests/project/model-1-search.model")).unwrap();
    for place in [17, 22, 200, whole.len() / 2, whole.len() - 1] {
        desk.write("m", &whole[..place]);
        desk.refuses("predict m new.csv", 1, &["damaged"]);
        let mut altered = whole.clone();
        altered[place] ^= 4;
        desk.write("m", altered);
        desk.refuses("predict m new.csv", 1, &["damaged"]);
    }
}

/// Each reads text, numbers and a category. Their scores are from the version that wrote them.
#[test]
fn models_of_format_1_score_as_they_did() {
    let desk = Desk::empty();
    let folder = root().join("tests/project");
    fs::copy(folder.join("model-1.csv"), desk.path("new.csv")).unwrap();
    for kind in ["search", "classifier", "classes"] {
        fs::copy(folder.join(format!("model-1-{kind}.model")), desk.path("m")).unwrap();
        desk.run("predict m new.csv --out now.csv");
        for name in ["score", "predicted"] {
            assert_eq!(
                desk.column("now.csv", name),
                desk.column("now.csv", &format!("{kind}_{name}"))
            );
        }
    }
}
