//! A record as a citation: which columns fill its fields, and the one note that holds the rest.

use super::{Export, Written};
use crate::read::tags::{COLUMN_NOTE, LABEL_NOTES, year_in};
use crate::read::work_type::{ARTICLE, WorkType};
use crate::{Role, names};
use std::borrow::Cow;

/// A field that both RIS and BibTeX have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Title,
    Abstract,
    Authors,
    Year,
    Doi,
    Keywords,
    Journal,
    Volume,
    Issue,
    Pages,
    LastPage,
    Publisher,
    Issn,
    Language,
    Url,
    Accession,
    Notes,
}

/// Each field with the role and the headings that fill it, best first.
const FIELDS: &[(Field, Option<Role>, &[&str])] = &[
    (Field::Title, Some(Role::Title), &["title"]),
    (Field::Authors, Some(Role::Authors), &["authors", "author"]),
    (Field::Year, Some(Role::Year), &["year"]),
    (
        Field::Journal,
        Some(Role::Journal),
        &["journal", "source title", "publication title", "journal title", "medline bti"],
    ),
    (Field::Volume, Some(Role::Volume), &["volume"]),
    (Field::Issue, Some(Role::Issue), &["issue", "issue number"]),
    // EndNote writes a range of pages under the first one's tag too.
    (Field::Pages, Some(Role::Pages), &["start page", "page start", "first page", "pages"]),
    (Field::LastPage, Some(Role::LastPage), &["end page", "page end", "last page"]),
    (Field::Doi, Some(Role::Doi), &["doi"]),
    (Field::Abstract, Some(Role::Abstract), &["abstract"]),
    (
        Field::Keywords,
        Some(Role::Keywords),
        &[
            "keywords",
            "medline mh",
            "mesh terms",
            "me sh terms",
            "index keywords",
            "keywords plus",
            "wo s id",
            "automatic tags",
            "subjects",
            "ieee terms",
            "emtree medical index terms",
            "emtree drug index terms",
            "keywords display name",
        ],
    ),
    (Field::Publisher, None, &["publisher", "book publisher"]),
    (Field::Issn, None, &["issn", "issns", "issn isbn", "isbn"]),
    (Field::Language, None, &["language", "article language", "language of original document"]),
    (Field::Url, None, &["url", "link", "study url", "plink", "web address", "external url"]),
    (
        Field::Accession,
        None,
        &[
            "ris an",
            "accession number",
            "pmid",
            "pubmed id",
            "pub med id",
            "medline pmid",
            "wo s ut",
            "ut unique wos id",
            "ut",
            "eid",
            "embase accession id",
            "central id",
            "cochrane id",
            "end note m",
            "nct number",
            "trial id",
            "lens id",
        ],
    ),
    (Field::Notes, None, &["notes"]),
];

/// The headings under which a record's type may be, best first.
const TYPE_HEADINGS: &[&str] = &[
    "type of reference",
    "item type",
    "reference type",
    "document type",
    "wo s dt",
    "dt",
    "publication type",
    "medline pt",
    "cochrane pt",
    "wo s pt",
    "pt",
    "end note 0",
    "doctype",
    "content type",
    "document identifier",
    "type crossref",
    "type",
];

/// The columns that each part of a citation may come from.
pub(super) struct Layout<'a> {
    export: &'a Export<'a>,
    fields: Vec<(Field, Vec<usize>)>,
    types: Vec<usize>,
}

/// One record.
pub(super) struct Citation<'a> {
    pub work_type: &'static WorkType,
    /// Only keywords come more than once.
    pub fields: Vec<(Field, Cow<'a, str>)>,
    /// The other columns that are filled, with their cells.
    pub rest: Vec<(&'a Written<'a>, Cow<'a, str>)>,
    label: Option<&'static str>,
}

impl<'a> Layout<'a> {
    pub fn new(export: &'a Export<'a>) -> Self {
        let headings: Vec<String> =
            export.columns.iter().map(|it| names::words(&it.name)).collect();
        let headed = |names: &[&str]| -> Vec<usize> {
            let places = names.iter().filter_map(|name| headings.iter().position(|it| it == name));
            places.filter(|&place| export.columns[place].role.is_none()).collect()
        };
        let columns_of = |&(field, role, names): &(Field, Option<Role>, &[&str])| {
            let by_role = export.columns.iter().position(|it| role.is_some() && it.role == role);
            (field, by_role.into_iter().chain(headed(names)).collect())
        };
        Self {
            export,
            fields: FIELDS.iter().map(columns_of).collect(),
            types: headed(TYPE_HEADINGS),
        }
    }

    pub fn citation(&self, at: usize) -> Citation<'a> {
        let columns = &self.export.columns;
        let filled = |cell: &Cow<str>| !cell.trim().is_empty();
        let mut cells: Vec<_> = columns.iter().map(|it| Some(it.cell(at)).filter(filled)).collect();
        let work_type = self.types.iter().find_map(|&it| WorkType::named(cells[it].as_ref()?));
        let mut fields = Vec::new();
        for (field, places) in &self.fields {
            for &place in places {
                let Some(cell) = cells[place].take() else { continue };
                match (field, year_in(&cell)) {
                    (Field::Year, Some(year)) if year != cell.trim() => {
                        fields.push((*field, year.to_owned().into()));
                        cells[place] = Some(cell);
                    }
                    (Field::Year, None) => cells[place] = Some(cell),
                    _ => fields.push((*field, cell)),
                }
                if *field != Field::Keywords {
                    break;
                }
            }
        }
        let (mut rest, mut label) = (Vec::new(), None);
        for (column, cell) in columns.iter().zip(cells) {
            if column.is_label {
                let note = LABEL_NOTES.iter().find(|note| Some(note.1) == cell.as_deref());
                label = Some(note.unwrap_or(&LABEL_NOTES[2]).0);
            } else if let Some(cell) = cell {
                rest.push((column, cell));
            }
        }
        Citation { work_type: work_type.unwrap_or(&ARTICLE), fields, rest, label }
    }
}

impl Citation<'_> {
    pub fn get(&self, wanted: Field) -> Option<&str> {
        self.fields.iter().find(|field| field.0 == wanted).map(|field| &*field.1)
    }

    /// Every keyword once.
    pub fn keywords(&self) -> Vec<&str> {
        let (mut keywords, mut met) = (Vec::new(), std::collections::HashSet::new());
        for (_, list) in self.fields.iter().filter(|field| field.0 == Field::Keywords) {
            // A subject heading may have a comma of its own.
            let by_commas = !list.contains([';', '|', '\n']) && list.matches(',').count() > 1;
            let separators: &[char] = if by_commas { &[','] } else { &[';', '|', '\n'] };
            let words = list.split(separators).map(str::trim);
            keywords.extend(words.filter(|word| !word.is_empty() && met.insert(*word)));
        }
        keywords
    }

    /// The label as ASReview notes it, and then a line for each line of the other columns.
    pub fn note(&self) -> String {
        let mut note = self.label.map(|label| format!("{label}\n")).unwrap_or_default();
        for (column, cell) in &self.rest {
            let name = column.name.replace(" = ", "=").replace(is_line_break, " ");
            for line in lines(cell) {
                note.extend([COLUMN_NOTE, &name, " = ", line, "\n"]);
            }
        }
        note
    }
}

/// The lines that are not empty, wherever any program would break one.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_line_break).map(str::trim).filter(|line| !line.is_empty())
}

fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
