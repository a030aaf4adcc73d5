//! Spreadsheets that go out and come back.

use crate::support::Desk;

/// Fills in the `label` cells of a batch in turn.
fn fill(desk: &Desk, file: &str, labels: &[&str]) {
    let text = desk.read(file);
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for (line, label) in lines[1..].iter_mut().zip(labels) {
        *line = format!("{}{label},,", line.strip_suffix(",,").unwrap());
    }
    desk.write(file, lines.join("\r\n"));
}

#[test]
fn a_batch_stays_held_and_its_answers_are_draws() {
    let desk = Desk::with_project("");
    let rows = desk.next("-n 5 --out b.csv");
    desk.refuses("next p -n 5 --out b.csv", 1, &["may hold labels"]);
    desk.run("label p 1 skip");
    assert!(desk.next("-n 300 --reviewer ann").iter().all(|row| !rows.contains(row)));

    fill(&desk, "b.csv", &["Yes", "0", "", "skip", " exclude "]);
    assert_eq!(desk.json("label p --from b.csv")["decisions"], 4);
    assert_eq!(desk.json("label p --from b.csv")["decisions"], 0);
    assert_eq!(desk.counts(), [2, 2, 2]);
    assert_eq!((desk.json("status p")["draws"].clone(), desk.next("")), (3.into(), vec![rows[2]]));
    assert_eq!(desk.json("release p")["released"], 1);
}

#[test]
fn a_faulty_sheet_is_refused_whole() {
    let desk = Desk::with_project("");
    let sheets = [
        ("row,label\n5,1\n6,perhaps\n", "line 3"),
        ("row,label\n5,1\n600,0\n", "no row 600"),
        ("row,label\n5,1\n,0\n", "not a row number"),
        ("row,label\n5,1\n5,0\n", "the same record"),
        ("row,label,title\n5,1,Of another project\n", "not the title of row 5"),
        ("id,label\n5,1\n", "no column `row`"),
    ];
    for (text, says) in sheets {
        desk.write("b.csv", text);
        desk.refuses("label p --from b.csv", 1, &[says]);
    }
    desk.refuses("next p --out b.doc", 1, &["must end in"]);
    assert_eq!((desk.counts(), desk.json("status p")["held"].clone()), ([1, 1, 0], 0.into()));
}

#[test]
fn an_export_read_back_changes_nothing() {
    let desk = Desk::with_project("");
    desk.run("label p 7 yes --note mine --tags a,b --reviewer ann");
    desk.run("label p 7 --note yours --tags c");
    desk.run("label p 8 skip");
    for file in ["out.csv", "out.xlsx"] {
        desk.run(&format!("export p {file}"));
        assert!(desk.run(&format!("label p --from {file}")).starts_with("Nothing changed."));
    }
}

#[test]
fn only_the_label_column_holds_decisions() {
    let desk = Desk::with_project("");
    desk.write("b.csv", "row,decision,label\n5.0,yes,\n6E+00,yes,no\n");
    desk.run("label p --from b.csv");
    assert_eq!(desk.counts(), [1, 2, 0]);
    desk.run("label p --from b.csv --label decision");
    assert_eq!(desk.counts(), [3, 1, 0]);
}
