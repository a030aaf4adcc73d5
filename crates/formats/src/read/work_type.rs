//! The type of a publication, as each format and database names it.

use crate::names;

pub(crate) struct WorkType {
    pub ris: &'static str,
    pub bibtex: &'static str,
    /// Its other names, as their [`names::words`].
    names: &'static [&'static str],
}

const fn known(ris: &'static str, bibtex: &'static str, names: &'static [&str]) -> WorkType {
    WorkType { ris, bibtex, names }
}

/// What most records of a search are, and so what one of no known type is taken for.
pub(crate) const ARTICLE: WorkType =
    known("JOUR", "article", &["article", "journal article", "article journal", "ejour", "j"]);

/// A record may have several types, as in `Article; Book Chapter`. The first here counts.
const TYPES: &[WorkType] = &[
    known(
        "CHAP",
        "incollection",
        &["chapter", "book chapter", "book section", "incollection", "inbook", "echap"],
    ),
    ARTICLE,
    known(
        "CONF",
        "inproceedings",
        &[
            "conference paper",
            "conference proceedings",
            "conference proceeding",
            "conference proceedings article",
            "proceedings paper",
            "proceedings article",
            "paper conference",
            "inproceedings",
            "conference",
            "ieee conferences",
            "cpaper",
            "c",
        ],
    ),
    known(
        "THES",
        "phdthesis",
        &["thesis", "dissertation", "dissertation thesis", "phdthesis", "mastersthesis"],
    ),
    known("BOOK", "book", &["book", "edited book", "monograph", "proceedings", "ebook", "edbook"]),
    known("RPRT", "techreport", &["report", "technical report", "techreport", "working paper"]),
    known("UNPB", "unpublished", &["unpublished", "unpublished work", "unpd"]),
    known("MANSCPT", "unpublished", &["manuscript"]),
    known("DATA", "misc", &["dataset", "data set"]),
    known("PAT", "misc", &["patent", "p"]),
    known("ELEC", "misc", &["webpage", "web page", "online"]),
    known("NEWS", "article", &["newspaper article", "article newspaper"]),
    known("MGZN", "article", &["magazine article", "article magazine"]),
    known("COMP", "misc", &["software", "computer program"]),
    known("GEN", "misc", &["generic", "misc", "document", "preprint", "posted content"]),
];

impl WorkType {
    /// The type that a cell names, alone or in a list.
    pub fn named(cell: &str) -> Option<&'static Self> {
        let given: Vec<String> = cell.split([';', '\n', '|']).map(names::words).collect();
        let is_given = |known: &&Self| {
            let is_name = |name: &String| known.names.contains(&name.as_str());
            known.ris == cell || given.iter().any(is_name)
        };
        TYPES.iter().find(is_given)
    }
}
