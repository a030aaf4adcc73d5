//! What is left out, or may mislead, is said.

use super::*;
use crate::{Role, require_something_to_learn};
use rust_xlsxwriter::{Formula, Workbook};
use std::io::{Cursor, Write};

#[test]
fn a_column_that_is_taken_for_an_identifier_is_named() {
    let content = "ticket,amount,label\nT1,5,1\nT2,6,0\nT3,5,0\n";
    assert_eq!(
        dataset("t.csv", content).notes,
        ["`ticket` is taken for an identifier, and is not learnt from; --kind changes that"]
    );
    let told = dataset_with("t.csv", content, r#"{"kinds": {"ticket": "identifier"}}"#);
    assert!(told.unwrap().notes.is_empty());
}

#[test]
fn a_column_that_nearly_repeats_the_label_is_named_and_kept() {
    let content = lines("refunded,refund,status,reason,half,noise,label\n", 1000, |n| {
        let (label, nearly) = (n % 25 == 0, n % 25 == 0 || n == 7 || n == 601);
        let status = [["open", "paid"], ["stolen", "forged"]][usize::from(nearly)][n % 2];
        let reason =
            if nearly { format!("The holder called us on day {n}") } else { String::new() };
        let (refund, half) = (if nearly { n + 5 } else { 0 }, u8::from(n % 50 == 0));
        format!(
            "{},{refund},{status},{reason},{half},{},{}",
            u8::from(nearly),
            n % 7,
            u8::from(label)
        )
    });
    let folder = Folder::new();
    for read in both_ways(&[folder.file("t.csv", content)]) {
        let named: Vec<_> = read.notes.iter().map(|note| note.split('`').nth(1).unwrap()).collect();
        assert_eq!(named, ["refunded", "refund", "status", "reason"]);
        assert!(read.notes.iter().all(|note| note.contains("in 998 of 1000")));
        assert!(read.columns[..6].iter().all(|column| column.learnt));
    }
}

/// A workbook whose formulas do not claim an empty text as their value, as openpyxl writes them.
fn untyped(workbook: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        copy.start_file(part.name().unwrap(), zip::write::SimpleFileOptions::default()).unwrap();
        let xml = std::io::read_to_string(part).unwrap();
        copy.write_all(xml.replace(" t=\"str\"", "").as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn a_formula_that_was_never_computed_is_named() {
    let notes = |result: &str| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().set_formula_result_default(result);
        sheet.write_row(0, 0, ["depth", "twice"]).unwrap();
        for row in 1..4 {
            sheet.write(row, 0, 1.5).unwrap().write(row, 1, Formula::new("=2*A2")).unwrap();
        }
        dataset("t.xlsx", untyped(&workbook.save_to_buffer().unwrap())).notes.concat()
    };
    assert!(notes("").contains("row 2: a formula has no stored value"), "{}", notes(""));
    assert!(notes("0").contains("every formula has the stored value 0"));
    assert_eq!(notes("3"), "");
}

#[test]
fn a_pool_with_nothing_to_learn_from_is_refused() {
    let check = |content| {
        let read = dataset("t.csv", content);
        require_something_to_learn(&read.table, &read.columns).map_err(|error| error.to_string())
    };
    assert!(check("id,label\na,1\nb,0\n").unwrap_err().contains("`id`"));
    assert!(check("label\n1\n0\n").unwrap_err().contains("only column is the label"));
    assert!(check("x,site,label\n2,a,1\n2,A,0\n").unwrap_err().contains("same values"));
    assert_eq!(check("x,site,label\n2,a,1\n3,a,0\n"), Ok(()));
}

#[test]
fn a_project_hears_why_its_labels_are_not_used() {
    let read = records("t.csv", "x,label\n1,low\n2,High\n3,mid\n4,low\n");
    assert_eq!(read.unused_labels(), ["high", "low", "mid"]);
    assert!(read.notes()[0].starts_with("no label is used"));
    assert!(records("t.csv", "x,label\n1,1\n2,0\n").unused_labels().is_empty());
}

#[test]
fn a_list_of_images_keeps_its_first_and_survives_an_odd_one() {
    for (content, rows) in [
        ("cats/a.png\ncats/b.JPG\ncats/Thumbs.db\n", 3),
        ("cats/notes\ncats/a.png\ncats/b.png\n", 3),
        ("a.png\nb.png\n", 2),
        ("a.png,cat\nb.png,dog\nc.pdf,owl\n", 3),
        ("image.path\na.png\nb.png\nscan 7\n", 3),
    ] {
        let read = records("t.txt", content);
        assert_eq!((read.len(), read.columns()[0].role), (rows, Some(Role::Image)), "{content}");
    }
}

#[test]
fn a_column_of_a_later_file_can_be_given_a_kind() {
    let folder = Folder::new();
    let first = folder.file("a.csv", "x,label\n1,1\n2,0\n");
    let paths = [first.clone(), folder.file("b.csv", "x,ward\n3,7\n4,8\n"), first];
    let read = read_dataset(&paths, &options(r#"{"kinds": {"ward": "category"}}"#)).unwrap();
    assert_eq!(kinds(&read), "x:number -label:label ward:category");
}
