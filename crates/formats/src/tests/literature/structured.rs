//! BibTeX, XML, CSL JSON and Cochrane's text.

use super::*;

const CITED: &str = "Owls & bats|AIM: To count. 5% were heard.|Müller, Ann; Owl Group|2019|10.1/a_b|Owl Notes|7|1-2|10-19";

#[test]
fn reads_cochrane_s_text() {
    let read = records(
        "citation-export.txt",
        "Search Name: owls\n\nID\tSearch\n#1\towl\n\nRecord #1 of 2\nID: CN-1\nAU: Müller, Ann\nAU: Owl Group\n\
         TI: Owls & bats\nSO: Owl Notes\nYR: 2019\nVL: 7\nNO: 1-2\nPG: 10-19\nDOI: 10.1/a_b\n\
         AB: AIM: To count.\n5% were heard.\nUS: https://example.org\n\n\nRecord #2 of 2\nID: CN-2\nTI: Moths\n",
    );
    assert_eq!((citation(&read).as_str(), read.len()), (CITED, 2));
}

#[test]
fn reads_bibtex_as_databases_write_it() {
    let read = records(
        "export.txt",
        r#"A Database
EXPORT DATE: today, by a@example.org
@String{notes = "Notes"}
@comment{nothing}
@ARTICLE{ Müller 2019,
  Author = {M{\"u}ller, Ann and {Owl Group} and others},
  Title = {{Owls \& bats}},
  Journal = "Owl " # notes, volume = 7, number = {1-2},
  % checked
  pages = {10--19}, date = {2019-03-01}, doi = {10.1/a\_b},
  Early Access Date = {MAR 2019}, label = {1},
  abstract = {AIM: To count.
     5% were heard.},
}@inproceedings{same, title = {Moths}} @book(same, title = "The {"}Newt{"}")
@article{open,
  abstract = {A set { left open},
  title = {Eels},
}
@article{closed,
  abstract = {A set closed}},
  title = {Toads}
}
% @article{old, title = {Gone}}
"#,
    );
    assert_eq!(citation(&read), CITED);
    assert_eq!(fields(&read, Role::Title)[1..], ["Moths", "The \"Newt\"", "Eels", "Toads"]);
    assert_eq!(column(&read, "BibTeX early access date")[0], "MAR 2019");
    assert_eq!((read.labels(), learnt(&read)), (vec![None; 5], vec!["title", "abstract"]));
}

#[test]
fn bibtex_s_abbreviations_cannot_grow_without_limit() {
    let doubling =
        lines("@string{s0 = {owl}}\n", 40, |n| format!("@string{{s{} = s{n} # s{n}}}", n + 1));
    assert_refused("t.bib", doubling, &["limit"]);
}

#[test]
fn reads_csl_json() {
    let read = records(
        "t.json",
        r#"[{"id": 1, "type": "article-journal", "title": "Owls & bats", "DOI": "10.1/a_b",
             "abstract": "AIM: To count. 5% were heard.", "container-title": ["Owl Notes"],
             "author": [{"family": "Müller", "given": "Ann"}, {"literal": "Owl Group"}],
             "issued": {"date-parts": [["2019", 3]]}, "volume": 7, "issue": "1-2", "page": "10-19"},
            {"id": 2, "type": "book", "title": "Moths", "issued": {"raw": "spring 2021"}}]"#,
    );
    assert_eq!(
        (citation(&read).as_str(), fields(&read, Role::Year)),
        (CITED, vec!["2019", "2021"])
    );
    assert_refused("t.json", r#"[{"id": 1, "type": "bug", "title": "a"}]"#, &["JSON Lines"]);
    let deep = format!(r#"[{{"a": {}{}}}]"#, "[".repeat(500), "]".repeat(500));
    assert_refused("t.json", deep, &["item 1", "limit"]);
}
