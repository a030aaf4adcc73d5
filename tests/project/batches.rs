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

/// Replaces one cell in the line of a row, in a file with no quotation marks.
fn edit(desk: &Desk, file: &str, row: u32, column: &str, cell: &str) {
    let text = desk.read(file);
    let mut lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let [rows, place] = ["row", column].map(|name| lines[0].iter().position(|it| *it == name));
    let line = lines.iter_mut().find(|line| line[rows.unwrap()] == row.to_string());
    line.unwrap()[place.unwrap()] = cell;
    desk.write(file, lines.iter().map(|line| line.join(",") + "\n").collect::<String>());
}

/// A row's standing, note and tags.
fn shown(desk: &Desk, row: u32) -> String {
    let record = desk.open().record("me", row).unwrap();
    format!("{}|{}|{}", record.standing, record.note, record.tags.join(";"))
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
        ("row,label,based_on\n5,1,v3\n", "not what rarefind wrote"),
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

#[test]
fn an_old_export_overturns_nothing() {
    let desk = Desk::with_project("");
    for line in ["label p 7 no --note 1.50 --tags a", "label p 8 no", "label p 9 yes"] {
        desk.run(line);
    }
    let files = ["out.csv", "out.tsv", "out.xlsx", "out.parquet"];
    for file in files {
        desk.run(&format!("export p {file}"));
    }
    for line in ["undo p", "label p 7 yes --note second --tags b", "label p 8 skip"] {
        desk.run(line);
    }
    for file in files {
        assert!(desk.run(&format!("label p --from {file}")).starts_with("Nothing changed."));
    }
    edit(&desk, "out.csv", 20, "label", "1");
    edit(&desk, "out.csv", 8, "note", "unsure");
    desk.run("label p --from out.csv");
    let rows = [7, 8, 9, 20].map(|row| shown(&desk, row));
    assert_eq!(rows, ["yes|second|b", "skip|unsure|", "open||", "yes||"]);
}

#[test]
fn an_edit_of_what_has_changed_since_is_refused_with_its_line() {
    let desk = Desk::with_project("");
    desk.run("label p 7 no --note first --tags a");
    desk.run("export p out.csv");
    desk.run("label p 7 skip --note second --tags b");
    let export = desk.read("out.csv");
    for (column, cell) in [("label", "1"), ("note", "third"), ("tags", "c")] {
        desk.write("out.csv", &export);
        edit(&desk, "out.csv", 20, "label", "1");
        edit(&desk, "out.csv", 7, column, cell);
        desk.refuses("label p --from out.csv", 1, &["nothing was saved", "line 9", "row 7"]);
        assert_eq!([7, 20].map(|row| shown(&desk, row)), ["skip|second|b", "open||"]);
    }
}

#[test]
fn a_batch_can_be_corrected_but_does_not_overturn_what_came_after_it() {
    let desk = Desk::with_project("");
    let row = desk.next("-n 3 --out b.csv")[0];
    for label in ["yes", "no"] {
        edit(&desk, "b.csv", row, "label", label);
        assert_eq!(desk.json("label p --from b.csv")["decisions"], 1);
    }
    desk.write("copy.csv", desk.read("b.csv"));
    edit(&desk, "copy.csv", row, "label", "skip");
    desk.refuses("label p --from copy.csv", 1, &["became `no`"]);
    desk.run(&format!("label p {row} yes"));
    desk.refuses("label p --from b.csv", 1, &["became `yes`"]);
    assert_eq!(shown(&desk, row), "yes||");
}

#[test]
fn an_edit_that_was_read_can_be_edited_back() {
    let desk = Desk::with_project("");
    desk.run("export p out.csv");
    for (label, standing) in [("1", "yes||"), ("0", "no||")] {
        edit(&desk, "out.csv", 1, "label", label);
        desk.run("label p --from out.csv");
        assert_eq!(shown(&desk, 1), standing);
    }
}

#[test]
fn a_long_note_comes_back_whole_from_a_workbook() {
    let desk = Desk::with_project("");
    let note = "Łong,_x000D_".repeat(4000);
    desk.run(&format!("label p 7 no --note {note}"));
    desk.run("export p out.xlsx");
    assert!(desk.run("label p --from out.xlsx").starts_with("Nothing changed."));
    desk.run("init other pool.csv");
    desk.run("label other --from out.xlsx");
    for project in ["p", "other"] {
        assert!(desk.json(&format!("show {project} 7"))["note"] == *note);
    }
}

#[test]
fn an_export_fills_in_what_a_restored_backup_lacks() {
    let desk = Desk::with_project("");
    desk.run("label p 7 no");
    let backup = std::fs::read(desk.path("p")).unwrap();
    for line in ["label p 7 yes", "label p 8 no --note later", "export p out.csv"] {
        desk.run(line);
    }
    desk.write("p", backup);
    desk.run("label p --from out.csv");
    assert_eq!([7, 8].map(|row| shown(&desk, row)), ["no||", "no|later|"]);
}

#[test]
fn an_export_without_its_basis_is_judged_by_its_decisions() {
    let desk = Desk::with_project("");
    desk.run("label p 7 yes");
    desk.run("label p 8 skip");
    let read =
        |lines: &str| desk.write("old.csv", format!("row,label,decision,decided_at\n{lines}"));
    read("7,0,no,then\n1,1,no,then\n");
    assert_eq!(desk.json("label p --from old.csv")["decisions"], 1);
    read("8,1,no,then\n");
    desk.refuses("label p --from old.csv", 1, &["became `skip`"]);
    assert_eq!([1, 7, 8].map(|row| shown(&desk, row)), ["yes||", "yes||", "skip||"]);
}
