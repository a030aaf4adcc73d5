//! Labels of several classes, and numbers as labels.

use super::*;
use rarefind_core::Labels;

fn file(labels: &[&str]) -> String {
    let line = |(row, label)| format!("{},{label}\n", row * 7 % 5);
    "x,label\n".to_owned() + &labels.iter().enumerate().map(line).collect::<String>()
}

fn to_learn(files: &[String]) -> anyhow::Result<Dataset> {
    let folder = Folder::new();
    let paths = files.iter().enumerate().map(|(at, text)| folder.file(&format!("{at}.csv"), text));
    let options = ReadOptions { finds_classes: true, ..ReadOptions::default() };
    read_dataset(&paths.collect::<Vec<_>>(), &options)
}

/// Each record's class by name, with `_` for none.
fn classes(read: anyhow::Result<Dataset>) -> String {
    let Labels::Classes { names, classes } = read.unwrap().labels else { return "two".to_owned() };
    let shown = classes.iter().map(|class| class.map_or("_", |class| &names[usize::from(class)]));
    format!("{}: {}", names.join(" "), shown.collect::<Vec<_>>().join(" "))
}

fn fault(read: anyhow::Result<Dataset>) -> String {
    format!("{:#}", read.unwrap_err())
}

#[test]
fn classes_are_found_whatever_their_spelling_and_order() {
    let cases: [(&[&str], &str); 6] = [
        (&["dog", "Cat", " DOG", "dog", "", "ant", "skip"], "ant Cat dog: dog Cat dog dog _ ant _"),
        (&["10", "2", "2.0", "2", "-1", "none"], "-1 2 10: 10 2 2 2 -1 _"),
        (&["dent", "none", "scratch", "NA"], "dent none scratch: dent none scratch _"),
        (
            &["positive", "neutral", "negative"],
            "negative neutral positive: positive neutral negative",
        ),
        (&["1", "0", "-1"], "-1 0 1: 1 0 -1"),
        (&["yes", "No", "include", "unknown", "1"], "two"),
    ];
    for (labels, expected) in cases {
        assert_eq!(classes(to_learn(&[file(labels)])), expected);
    }
    let each_has_some = [file(&["b", "c", "b"]), file(&["a", "a"])];
    assert_eq!(classes(to_learn(&each_has_some)), "a b c: b c b a a");
}

#[test]
fn a_slip_or_a_measurement_is_no_class() {
    let slip = fault(to_learn(&[file(&["yes", "no", "yes", "no", "yse"])]));
    assert!(slip.contains("line 6") && slip.contains("`yse`"), "{slip}");
    let values: Vec<String> = (0..200).map(|row| format!("{}.5", row % 30)).collect();
    let measured = to_learn(&[file(&Vec::from_iter(values.iter().map(String::as_str)))]);
    assert!(fault(measured).contains("--target"));
}

#[test]
fn listed_classes_keep_their_order_and_refuse_others() {
    let listed = r#"{"classes": ["low", "unknown", 3]}"#;
    let read = dataset_with("t.csv", file(&["3.0", "LOW", "Unknown", ""]), listed);
    assert_eq!(classes(read), "low unknown 3: 3 low unknown _");
    let other = fault(dataset_with("t.csv", file(&["low", "high"]), listed));
    assert!(other.contains("line 3") && other.contains("`high` is none of the classes"), "{other}");
    assert!(
        fault(dataset_with("t.csv", file(&["a"]), r#"{"classes": ["a", "A"]}"#)).contains("twice")
    );
}

#[test]
fn a_number_is_read_as_its_column_writes_it() {
    let target = r#"{"target": "Score", "lower-is-better": true}"#;
    let values = vec![Some(-9.25), None, Some(1234.5), None];
    for content in [
        "score,x\n-9.25,1\n,2\n1234.5,3\nn/a,4\n",
        "score;x\n-9,25;1\n-;2\n1.234,5;3\nNaN;4\n",
        "score,x\n-9.25 nM,1\n,2\n1234.5 nM,3\n?,4\n",
    ] {
        let read = dataset_with("t.csv", content, target).unwrap();
        assert_eq!(read.labels, Labels::Values { lower_is_better: true, values: values.clone() });
        assert_eq!(read.table.numbers.unwrap().names[..], ["x"]);
    }
    for (cell, cause) in [("failed", "`failed` is not a number"), ("1e40", "`1e40` is beyond")] {
        let said = fault(dataset_with("t.csv", format!("score,x\n1.5,1\n{cell},2\n"), target));
        assert!(said.contains("line 3") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_column_that_gives_the_class_or_the_number_away_is_left_out() {
    let line = |row: usize| {
        let (class, score) = (row % 3, row as f64 / 4.0);
        format!("{},{},{},{score},{}\n", row * 7 % 5, 10 + class, -score, ["a", "b", "c"][class])
    };
    let content = "x,group,loss,score,label\n".to_owned() + &(0..30).map(line).collect::<String>();
    let learnt = |read: Dataset| read.table.numbers.unwrap().names.join(" ");
    assert_eq!(
        learnt(dataset_with("t.csv", &content, r#"{"target": "score"}"#).unwrap()),
        "x group"
    );
    assert_eq!(learnt(to_learn(&[content]).unwrap()), "x loss score");
}
