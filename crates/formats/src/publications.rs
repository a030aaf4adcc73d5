//! Tells a list of publications by its headings, and gives its columns their roles.
//!
//! Headings are compared as their [`words`](crate::names::words).

use crate::Role;

type Headings = &'static [(Role, &'static [&'static str])];

/// The headings that mean one thing wherever they come from, best first.
const USUAL: Headings = &[
    (
        Role::Title,
        &[
            "title",
            "primary title",
            "title primary",
            "article title",
            "document title",
            "item title",
            "paper title",
            "study title",
            "brief title",
            "public title",
            "official title",
            "scientific title",
            "title 题名",
        ],
    ),
    (
        Role::Abstract,
        &[
            "abstract",
            "abstract note",
            "notes abstract",
            "abstract text",
            "brief summary",
            "summary 摘要",
        ],
    ),
    (
        Role::Keywords,
        &["keywords", "author keywords", "key words", "manual tags", "keyword 关键词"],
    ),
    (
        Role::Authors,
        &[
            "authors",
            "author",
            "author names",
            "author s",
            "first authors",
            "authors primary",
            "author string",
            "authorships author display name",
            "author 作者",
        ],
    ),
    (
        Role::Year,
        &["year", "publication year", "pub year", "published year", "year published", "year 年"],
    ),
    (Role::Doi, &["doi", "item doi", "doi link", "digital object identifier"]),
    (
        Role::Journal,
        &[
            "journal",
            "source title",
            "publication title",
            "journal title",
            "journal name",
            "journal book",
            "periodical full",
            "pubtitle",
            "container title",
            "primary location source display name",
            "source 文献来源",
        ],
    ),
];

/// Headings that other tables have too, with other meanings. They count only in an export.
const IN_EXPORTS: Headings = &[
    (Role::Title, &["display name"]),
    (Role::Abstract, &["summary", "description"]),
    (Role::Authors, &["contributors", "creators"]),
    (Role::Year, &["publication date", "date published", "cover date"]),
    (
        Role::Journal,
        &["secondary title", "publication name", "publication", "venue", "booktitle", "source"],
    ),
    (Role::Issue, &["number"]),
];

/// Where in its journal a work is. These count in any list of publications.
const PLACE: Headings = &[
    (Role::Volume, VOLUME),
    (Role::Issue, &["issue", "issue number", "journal issue", "biblio issue", "period 期"]),
    (Role::Pages, PAGES),
    (Role::LastPage, &["end page", "page end", "last page", "biblio last page", "other pages"]),
];
const VOLUME: &[&str] = &["volume", "journal volume", "biblio volume", "volume 卷"];
const PAGES: &[&str] = &[
    "start page",
    "page start",
    "first page",
    "biblio first page",
    "pages",
    "pagination",
    "page range",
    "page info",
    "page count 页码",
];

/// Ovid has its tags for headings. Any other table of `TI` and `AB` is read in the same way.
const OVID: Headings = &[
    (Role::Title, &["ti"]),
    (Role::Abstract, &["ab"]),
    (Role::Keywords, &["de", "kw", "kf"]),
    (Role::Authors, &["au"]),
    (Role::Year, &["py", "yr"]),
    (Role::Doi, &["di", "do"]),
    (Role::Journal, &["jn", "so"]),
    (Role::Volume, &["vo", "vl"]),
    (Role::Issue, &["ip"]),
    (Role::Pages, &["pg"]),
];

/// Exports that are known by some headings together, and what their other headings mean.
const EXPORTS: &[(&[&str], Headings)] = &[
    (&["ti", "orn"], OVID),
    // Web of Science
    (
        &["ti", "au", "py"],
        &[
            (Role::Title, &["ti"]),
            (Role::Abstract, &["ab"]),
            (Role::Keywords, &["de"]),
            (Role::Authors, &["au"]),
            (Role::Year, &["py"]),
            (Role::Doi, &["di", "do"]),
            (Role::Journal, &["so", "t2"]),
            (Role::Volume, &["vl"]),
            (Role::Issue, &["is"]),
            (Role::Pages, &["bp", "sp"]),
            (Role::LastPage, &["ep"]),
        ],
    ),
    (&["ti", "ab"], OVID),
    // ClinicalTrials.gov
    (&["nct number"], &[]),
    (&["nct id", "brief title"], &[]),
    // The WHO's registry has no summary. What was tried says most about a trial.
    (&["trial id", "public title"], &[(Role::Abstract, &["intervention"])]),
    // EPPI-Reviewer
    (&["short title", "title", "year"], &[]),
    // OpenAlex
    (&["display name", "publication year"], &[]),
];

/// Headings that only a list of publications has, other than those of roles.
const SIGNS: &[&str] = &["issn", "pmid", "pubmed id", "pub med id"];
/// Headings that are such a sign only in what is known to be such a list.
const WEAK_SIGNS: &[&str] = &["volume", "issue", "start page"];
/// A table of books has these beside its ratings and prices, but no abstracts.
const SIGNS_BESIDE_ABSTRACTS: &[&str] = &["pages", "publisher", "isbn"];

/// What is known of a table apart from its headings.
#[derive(Clone, Copy, Default)]
pub(crate) struct Given {
    /// Whether its format holds nothing but publications.
    pub is_export: bool,
    /// The place of the column that the user named as the title.
    pub title: Option<usize>,
    /// The place of the column that the user named as the abstract.
    pub r#abstract: Option<usize>,
}

/// What a table's headings say of it.
pub(crate) struct Publications {
    /// The role of each column.
    pub roles: Vec<Option<Role>>,
    /// Whether the records are publications.
    pub literature: bool,
    /// Whether they come from a database or a reference manager, with its many fields.
    pub exported: bool,
}

impl Publications {
    pub fn new(headings: &[String], given: Given) -> Self {
        let among = |names: &[&str]| headings.iter().filter(|it| names.contains(&&***it)).count();
        let mut roles = vec![None; headings.len()];
        for (role, place) in [(Role::Title, given.title), (Role::Abstract, given.r#abstract)] {
            if let Some(place) = place {
                roles[place] = Some(role);
            }
        }
        assign(USUAL, headings, &mut roles);
        let is_complete = |marks: &[&str]| marks.iter().all(|mark| among(&[mark]) > 0);
        let known = EXPORTS.iter().find(|(marks, _)| is_complete(marks));
        if let Some((_, own)) = known {
            assign(own, headings, &mut roles);
        }

        let has = |role| roles.contains(&Some(role));
        let is_cited = has(Role::Authors) && among(VOLUME) > 0 && among(PAGES) > 0;
        let mut signs = among(SIGNS) + 2 * usize::from(is_cited);
        signs += usize::from(has(Role::Doi)) + usize::from(has(Role::Journal));
        if signs > 0 || has(Role::Abstract) || has(Role::Authors) && has(Role::Year) {
            signs += among(WEAK_SIGNS);
        }
        if has(Role::Abstract) {
            signs += among(SIGNS_BESIDE_ABSTRACTS) + usize::from(has(Role::Authors));
        }
        let has_content = has(Role::Title) || has(Role::Abstract);
        // A registry's number is also a column in tables of measurements, which have no title.
        let is_known = known.is_some() && (has_content || among(&["display name"]) > 0);
        let exported = given.is_export || is_known || has_content && signs >= 2;
        // Tickets, posts and commits have titles and authors too.
        let literature = exported
            || has(Role::Abstract)
            || has(Role::Title) && (signs > 0 || has(Role::Authors) && has(Role::Year));

        if literature {
            assign(PLACE, headings, &mut roles);
            assign(if exported { IN_EXPORTS } else { &[] }, headings, &mut roles);
        } else {
            roles = roles.iter().map(|role| role.filter(|role| *role == Role::Title)).collect();
        }
        Self { roles, literature, exported }
    }
}

/// Gives each role that no column has yet to the best column that has none.
fn assign(table: Headings, headings: &[String], roles: &mut [Option<Role>]) {
    for &(role, names) in table {
        let free = |name: &&str| {
            (0..headings.len()).find(|&place| headings[place] == *name && roles[place].is_none())
        };
        if !roles.contains(&Some(role))
            && let Some(place) = names.iter().find_map(free)
        {
            roles[place] = Some(role);
        }
    }
}
