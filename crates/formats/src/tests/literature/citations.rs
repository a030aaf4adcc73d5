//! RIS and BibTeX as they are written.

use super::*;
use crate::{ExtraColumn, write_records};

/// The text of an export with labels and scores, and its records.
fn export(records: &Records, extension: &str) -> (String, Records) {
    let column = |name: &str, cells: [&str; 2]| ExtraColumn {
        name: name.to_owned(),
        cells: cells.iter().cycle().take(records.len()).collect(),
    };
    let folder = Folder::new();
    let path = folder.path(&format!("out.{extension}"));
    let extra = [column("label", ["1", ""]), column("score", ["0.5", "0.25"])];
    write_records(&path, records, &extra).unwrap();
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    (text, read_records(&[path], &ReadOptions::default()).unwrap())
}

const MEDLINE: &str = "PMID- 11\nOWN - NLM\nDP  - 2019 Mar\nTI  - Owls & {bats}\nAB  - 5% were heard.\n\
    AU  - Müller AB\nAU  - Owl Study Group\nPT  - Journal Article\nJT  - Owl Notes\nVI  - 7\nPG  - 10-19\n\
    MH  - Owls, Barn\nMH  - *Dusk\nOT  - calls\nLID - 10.1/a_b [doi]\n\n\
    PMID- 12\nTI  - Moths\nBTI - Night Life\nPT  - Review\nPT  - Book Chapter\n";

#[test]
fn ris_has_a_tag_for_each_part_of_a_citation_and_one_note() {
    let (text, back) = export(&records("t.nbib", MEDLINE), "ris");
    let expected = "TY  - JOUR\nTI  - Owls & {bats}\nAU  - Müller, A. B.\nAU  - Owl Study Group,\n\
        PY  - 2019\nT2  - Owl Notes\nVL  - 7\nSP  - 10-19\nDO  - 10.1/a_b\nAB  - 5% were heard.\n\
        AN  - 11\nKW  - calls\nKW  - Owls, Barn\nKW  - *Dusk\nN1  - ASReview_relevant\n      \
        rarefind: MEDLINE OWN = NLM\n";
    assert!(text.starts_with(expected), "{text}");
    assert!(text.contains("TY  - CHAP\nTI  - Moths\nT2  - Night Life\nAN  - 12\n"), "{text}");
    assert_eq!(text.matches("N1  - ").count(), 2);
    assert_eq!((back.labels(), column(&back, "score")), (vec![YES, None], vec!["0.5", "0.25"]));
}

#[test]
fn the_note_is_understood_after_a_reference_manager_has_had_it() {
    for note in [
        "<p>ASReview_relevant<br/>rarefind: score = 0.5</p>",
        "ASReview_relevant\nrarefind: score = 0.5",
        "ASReview_relevant\nN1  - ASReview_irrelevant\nN1  - rarefind: score = 0.5",
    ] {
        let read = records("t.ris", format!("TY  - JOUR\nTI  - Owls\nN1  - {note}\nER  -\n"));
        assert_eq!((read.labels(), column(&read, "score")), (vec![YES], vec!["0.5"]), "{note}");
    }
}

#[test]
fn each_database_s_word_for_a_type_becomes_the_format_s() {
    for (heading, word, ris, bibtex) in [
        ("Document Type", "Conference paper", "CONF", "inproceedings"),
        ("Document Type", "Article; Book Chapter", "CHAP", "incollection"),
        ("Document Type", "Book Review", "JOUR", "article"),
        ("Item Type", "bookSection", "CHAP", "incollection"),
        ("type", "dissertation", "THES", "phdthesis"),
        ("type of reference", "RPRT", "RPRT", "techreport"),
    ] {
        let read = records("t.csv", format!("title,abstract,{heading}\nOwls,Heard,{word}\n"));
        assert!(export(&read, "ris").0.starts_with(&format!("TY  - {ris}\n")), "{word}");
        assert!(export(&read, "bib").0.starts_with(&format!("@{bibtex}{{")), "{word}");
    }
}

#[test]
fn bibtex_has_keys_that_differ_and_text_that_stays_text() {
    let (text, back) = export(&records("t.nbib", [MEDLINE; 2].join("\n")), "bib");
    let expected = "@article{muller2019,\n  title = {Owls \\& \\textbraceleft{}bats\\textbraceright{}},\n  \
        author = {Müller, A. B. and {Owl Study Group}},\n  year = {2019},\n  journal = {Owl Notes},\n  \
        volume = {7},\n  pages = {10--19},\n  doi = {10.1/a_b},\n  abstract = {5\\% were heard.},\n";
    assert!(text.starts_with(expected), "{text}");
    assert_eq!(column(&back, "citation key"), ["muller2019", "record", "muller2019-2", "record-2"]);
    assert_eq!(
        citation(&back),
        "Owls & {bats}|5% were heard.|Müller, A. B.; Owl Study Group|2019|10.1/a_b|Owl Notes|7||10-19"
    );
    assert_eq!(back.labels(), [YES, None, YES, None]);
    assert_eq!(column(&back, "MEDLINE OWN")[0], "NLM");

    let forged = "title,abstract,notes\nA,\"b},\n}\n@book{x, title={B\",\"c\n@book(y, title=D)\"\n";
    assert_eq!(export(&records("t.csv", forged), "bib").1.len(), 1);
}
