//! Exports of publications.

mod archives;
mod boundaries;
mod citations;
mod headings;
mod labels;
mod structured;

use super::*;
use crate::Role;

fn fields(records: &Records, role: Role) -> Vec<&str> {
    (0..records.len()).map(|row| records.field(row, role)).collect()
}

/// The first record's title, abstract, authors, year, DOI, journal, volume, issue and pages.
fn citation(records: &Records) -> String {
    use Role::*;
    let roles = [Title, Abstract, Authors, Year, Doi, Journal, Volume, Issue, Pages];
    roles.map(|role| records.field(0, role)).join("|")
}

fn learnt(records: &Records) -> Vec<&str> {
    records.columns().iter().filter(|it| it.learnt).map(|it| it.name.as_str()).collect()
}

const RIS: &str = "Provider: A Library\n\n1.\nTY  - JOUR\nT1  - Owls at dusk\nN2  - Calls were counted\n\
    ER in the east.\nAU  - Roe, A.\nAU  - Doe, B.\nKW  - owl\ndusk\nY1  - 2019//\nLB  - 1\nVL  - 7\nER  -\n\n\
    Link: https://example.org/1\n\n2.\nTY  - BOOK\nTI  - Bats\nPY  - 2021\nLB  - 0\nER  - \nLink: none\n";

#[test]
fn reads_ris() {
    for content in [
        RIS.to_owned(),
        RIS.replace('\n', "\r\n"),
        RIS.replace("  - ", " - "),
        RIS.replace('\n', " \n\n"),
    ] {
        let read = records("export.txt", content);
        assert_eq!(fields(&read, Role::Title), ["Owls at dusk", "Bats"]);
        assert_eq!(fields(&read, Role::Abstract), ["Calls were counted ER in the east.", ""]);
        assert_eq!(fields(&read, Role::Authors), ["Roe, A.; Doe, B.", ""]);
        assert_eq!(fields(&read, Role::Keywords), ["owl; dusk", ""]);
        assert_eq!(fields(&read, Role::Year), ["2019", "2021"]);
        assert!(!cells(&read).concat().concat().contains("Link"));
        assert_eq!(read.labels(), [None, None]);
        let learnt = read.columns().iter().filter(|column| column.learnt);
        assert!(learnt.map(|column| &column.name).eq(["title", "abstract"]));
    }
}

#[test]
fn understands_asreview_s_notes() {
    let record = |note| format!("TY  - JOUR\nTI  - A\nN1  - Read twice\nN1  - {note}\nER  - \n");
    let notes = ["<p>ASReview_relevant</p>", "ASReview_irrelevant", "ASReview_not_seen"];
    assert_eq!(records("t.ris", notes.map(record).concat()).labels(), [YES, NO, None]);
}

#[test]
fn reads_the_other_tagged_formats() {
    for content in [
        "PMID- 1\nDP  - 2018 Apr\nTI  - Owls at\n      dusk\nLID - S1 [pii]\nLID - 10.1/a [doi]\nPMC - PMC1\n\nPMID- 2\nTI  - Bats\n",
        "\nPMC - PMC1\nPMID- 1\nDP  - 2018\nTI  - Owls at dusk\nAID - 10.1/a [doi]\n\nPMC - PMC2\nPMID- 2\nTI  - Bats\n",
        "FN Export\nVR 1.0\nPT J\nTI Owls at\n   dusk\nPY 2018\nDI 10.1/a\nER\n\nPT J\nTI Bats\nER\n\nEF",
        "%0 Journal Article\n%T Owls at dusk\n%D 2018\n%R 10.1/a\n\n%0 Book\n%T Bats\n",
    ] {
        let read = records("export.txt", content);
        let found = [Role::Title, Role::Year, Role::Doi].map(|role| fields(&read, role));
        assert_eq!(found, [["Owls at dusk", "Bats"], ["2018", ""], ["10.1/a", ""]], "{content}");
    }
}

#[test]
fn different_databases_make_one_pool() {
    let folder = Folder::new();
    let paths = [
        folder.file(
            "a.csv",
            "PMID,Document Title,Authors,Publication Year,DOI\n5,Owls at dusk,Roe A,2019,\n",
        ),
        folder.file("b.ris", RIS.replace("LB  - 0", "N1  - ASReview_relevant")),
    ];
    let read = read_dataset(&paths, &ReadOptions::default()).unwrap();
    let texts: Vec<Vec<&str>> =
        read.table.texts.iter().map(|text| text.cells.iter().collect()).collect();
    assert_eq!(
        texts,
        [["Owls at dusk", "Owls at dusk", "Bats"], ["", "Calls were counted ER in the east.", ""]]
    );
    assert!(read.table.numbers.is_none() && read.table.categories.is_empty());
    assert_eq!(read.yes_or_no(), [None, None, YES]);
}

#[test]
fn finds_a_doi_under_another_tag() {
    let read = records(
        "t.ris",
        "TY  - JOUR\nM3  - Article\nL3  - 10.1/a\nER  -\nTY  - JOUR\nL3  - a.pdf\nER  -\n",
    );
    assert_eq!(fields(&read, Role::Doi), ["10.1/a", ""]);
}

#[test]
fn a_database_may_lack_another_s_numbers() {
    let folder = Folder::new();
    let first = lines("title,abstract,cited\n", 300, |n| format!("a,b,{}", n % 9));
    for read in both_ways(&[folder.file("a.csv", first), folder.file("b.ris", RIS)]) {
        assert_eq!(format!("{:?}", &numbers(&read)[299..]), "[[2.0], [NaN], [NaN]]");
    }
}
