//! Projects of several classes, and of a number.

use crate::support::{Desk, class, items, score, with_class, with_score};
use rarefind::project::{Choice, Edit};
use serde_json::json;

/// The table with its last cell left only in the first `labelled` records.
pub fn partly_labelled(table: &str, labelled: usize) -> String {
    let line = |(at, line): (usize, &str)| match at <= labelled {
        true => format!("{line}\n"),
        false => format!("{},\n", line.rsplit_once(',').unwrap().0),
    };
    table.lines().enumerate().map(line).collect()
}

fn desk_with(table: &str, labelled: usize, options: &str) -> Desk {
    let desk = Desk::empty();
    desk.write("pool.csv", partly_labelled(table, labelled));
    desk.run(&format!("init p pool.csv {options}"));
    desk
}

/// Fills in a batch, and reads it back.
fn answer_batch(desk: &Desk, count: usize, label: impl Fn(u32) -> String) {
    desk.run(&format!("next p -n {count} --out batch.csv"));
    let cells =
        desk.column("batch.csv", "row").into_iter().zip(desk.column("batch.csv", "based_on"));
    let lines =
        cells.map(|(row, basis)| format!("{row};{};{basis}\n", label(row.parse().unwrap())));
    desk.write("batch.csv", format!("row;label;based_on\n{}", lines.collect::<String>()));
    assert_eq!(desk.json("label p --from batch.csv")["decisions"], count);
    std::fs::remove_file(desk.path("batch.csv")).unwrap();
}

#[test]
fn classes_are_found_learnt_and_exported_by_name() {
    let desk = desk_with(&with_class(300), 12, "--goal learn");
    for _ in 0..4 {
        answer_batch(&desk, 10, |row| class(row).to_uppercase());
    }
    let status = desk.json("status p");
    assert_eq!((&status["labelled"], &status["priors"]), (&json!(52), &json!(12)));
    let names: Vec<_> = items(&status["classes"]).iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, ["ash", "elm", "oak"]);
    assert_eq!(status["quality"]["measure"], "accuracy");
    assert_eq!(status["quality"]["checks"], 8);

    desk.run("export p out.csv");
    let (labels, predicted) =
        (desk.column("out.csv", "label"), desk.column("out.csv", "predicted"));
    assert!((0..).zip(&labels).all(|(row, it)| it.is_empty() || it == class(row)));
    assert!((0..).zip(&predicted).filter(|(row, it)| *it == class(*row)).count() > 240);
    assert_eq!(desk.json("label p --from out.csv")["decisions"], 0);
    for command in ["status p", "methods p", "status p --json", "methods p --json", "set p"] {
        let said = desk.run(command).to_lowercase();
        assert!(!said.contains("stop") && !said.contains("prisma"), "{said}");
    }
    desk.run("rescue p q");
    assert_eq!(desk.json("status q")["quality"], status["quality"]);
}

#[test]
fn a_class_is_changed_undone_sought_and_added() {
    let desk = desk_with(&with_class(60), 0, "--classes oak,elm,ash");
    assert_eq!(desk.next("-n 3").len(), 3);
    assert!(desk.run("label p 7 Elm").contains("row 7 is elm"));
    desk.run("export p old.csv");
    desk.run("label p 7 oak");
    assert_eq!(desk.json("label p --from old.csv")["decisions"], 0);
    assert_eq!(desk.json("search p --label oak")["records"][0]["label"], "oak");
    assert_eq!(desk.json("search p --label elm")["total"], 0);
    assert!(desk.run("undo p").contains("oak on row 7"));
    assert!(desk.run("show p 7").contains("elm (me"));

    desk.refuses("label p 8 yes", 2, &["none of the classes"]);
    assert!(desk.open().label("me", 8, Choice::Yes).is_err());
    assert!(desk.open().label("me", 8, Choice::Class(3)).is_err());
    desk.refuses("set p --goal find", 1, &["--positive"]);
    desk.refuses("set p --strategy expected-improvement", 1, &["several classes"]);
    desk.write("more.csv", "x0,x1,x2,x3,x4,label\n1,2,3,4,5,fir\n");
    desk.refuses("add p more.csv", 1, &["fir"]);
    desk.refuses("add p more.csv --classes fir,oak,elm,ash", 1, &["--add-class"]);
    desk.run("set p --add-class fir");
    assert_eq!(desk.json("add p more.csv")["labelled"], 1);
    assert_eq!(desk.json("show p 60")["label"], "fir");
    assert_eq!(desk.json("show p 7")["label"], "elm");
    assert_eq!(desk.next("").len(), 1);
}

#[test]
fn two_reviewers_of_classes_are_blind_and_no_stale_write_is_taken() {
    let desk = desk_with(&with_class(60), 0, "--classes ash,elm,oak --double");
    desk.run("label p 3 ash --reviewer Ann");
    let blind = desk.json("show p 3 --reviewer Bob");
    assert!(blind["standing"] == "open" && !blind.to_string().contains("ash"));
    assert_eq!(desk.json("status p")["classes"][0]["count"], 0);
    desk.run("label p 3 elm --reviewer Bob");
    assert_eq!(desk.json("status p")["conflicts"], 1);

    let mut project = desk.open();
    let based_on = Some(project.as_of());
    desk.run("label p 3 oak --reviewer Cy");
    let late = Edit { based_on, resolve: true, ..Edit::decide(3, Choice::Class(0)) };
    assert!(project.edit("Ann", &[late], None).unwrap_err().to_string().contains("`oak` by Cy"));
    desk.run("export p out.csv");
    let cells =
        ["label", "decision_Ann", "decision_Bob"].map(|it| desk.column("out.csv", it).remove(3));
    assert_eq!(cells, ["oak", "ash", "elm"]);
}

#[test]
fn two_named_classes_have_an_mcc_until_there_is_a_third() {
    let desk = desk_with(&with_class(300).replace("elm", "ash"), 12, "--classes ash,oak");
    for _ in 0..4 {
        answer_batch(&desk, 10, |row| class(row).replace("elm", "ash"));
    }
    let quality = desk.json("status p")["quality"].take();
    assert!(
        quality["measure"] == "mcc" && quality["estimate"].as_f64().unwrap() > 0.5,
        "{quality}"
    );
    desk.run("set p --add-class elm");
    answer_batch(&desk, 10, |row| class(row).to_owned());
    let quality = desk.json("status p")["quality"].take();
    assert!(quality["measure"] == "accuracy" && quality["checks"] == 2, "{quality}");
}

#[test]
fn one_class_of_several_is_a_search() {
    let desk = desk_with(&with_class(60), 12, "--positive oak");
    assert!(desk.run("label p 20 OAK").contains("is yes"));
    desk.refuses("label p 21 oka", 2, &["not yes, no or skip"]);
    desk.run("export p out.csv");
    assert!(desk.column("out.csv", "predicted").iter().all(|it| it == "1" || it == "0"));
    assert_eq!(desk.json("status p")["stopping"]["stop"], false);
}

#[test]
fn the_lowest_numbers_are_found() {
    let desk = desk_with(&with_score(300), 5, "--target score --lower-is-better");
    for _ in 0..6 {
        answer_batch(&desk, 5, |row| score(row).to_string().replace('.', ","));
    }
    let mut scores: Vec<f64> = (0..300).map(score).collect();
    scores.sort_by(f64::total_cmp);
    let status = desk.json("status p");
    assert!(status["best"][0]["value"].as_f64().unwrap() <= scores[5], "{status}");
    assert!(status.get("stopping").is_none() && status.get("quality").is_none());
    desk.run("export p out.xlsx");
    let first = desk.column("out.xlsx", "rank").iter().position(|rank| rank == "1").unwrap();
    assert!(desk.column("out.xlsx", "predicted")[first].parse::<f64>().unwrap() < scores[30]);
    assert_eq!(desk.json("label p --from out.xlsx")["decisions"], 0);
}

#[test]
fn a_file_needs_no_column_for_its_labels() {
    let desk = Desk::empty();
    desk.write("pool.csv", "a,b\n1.5,2\n2.5,7\n0.5,3\n4.5,1\n");
    desk.run("init q pool.csv --classes ash,elm,oak");
    desk.run("label q 0 oak");
    desk.run("init r pool.csv --classes ash,elm,oak --positive oak");
    assert!(desk.run("label r 0 oak").contains("is yes"));

    assert!(
        desk.json("init p pool.csv --target yield --goal learn")["notes"]
            .to_string()
            .contains("no column")
    );
    assert_eq!(desk.next("").len(), 1);
    for (typed, read) in [("-7.25", "-7.25"), ("1,5", "1.5"), ("1.125", "1.125"), ("2e3", "2000")] {
        desk.run(&format!("label p 1 {typed}"));
        assert_eq!(desk.json("show p 1")["label"], read);
    }
    desk.refuses("label p 1 1,125", 2, &["1.125 or 1125"]);
    for typed in ["yes", "nan", "inf", "1e40"] {
        desk.refuses(&format!("label p 1 {typed}"), 2, &[typed]);
    }
    desk.write("more.csv", "a,b,yield\n3.5,3,0.25\n");
    assert_eq!(desk.json("add p more.csv")["labelled"], 1);
    assert_eq!(desk.json("status p")["quality"]["estimate"], json!(null));
}
