//! A record of EndNote's XML, which Zotero and Mendeley write too.

use super::element::Element;
use crate::read::citations::Citations;
use crate::read::tags::has_one_value;
use anyhow::Result;

/// The column of an element, by its parent's name and its own.
const COLUMNS: &[(&str, &str, &str)] = &[
    ("titles", "title", "title"),
    ("record", "abstract", "abstract"),
    ("authors", "author", "authors"),
    ("dates", "year", "year"),
    ("record", "electronic-resource-num", "doi"),
    ("keywords", "keyword", "keywords"),
    ("titles", "secondary-title", "journal"),
    ("periodical", "full-title", "journal"),
    ("record", "volume", "volume"),
    ("record", "number", "issue"),
    ("record", "issue", "issue"),
    ("record", "pages", "pages"),
    ("record", "publisher", "publisher"),
    ("record", "isbn", "issn"),
    ("record", "language", "language"),
    ("related-urls", "url", "url"),
    ("web-urls", "url", "url"),
    ("record", "accession-num", "accession number"),
];

/// Other XML has elements named `record` too.
pub(super) fn is_record(record: Element) -> bool {
    const SIGNS: &[&str] = &["ref-type", "titles", "contributors", "rec-number"];
    record.children().any(|child| SIGNS.contains(&child.name()))
}

pub(super) fn add(parent: Element, citations: &mut Citations) -> Result<()> {
    for element in parent.children() {
        // A field's text is in runs of one style each.
        if element.children().any(|child| child.name() != "style")
            && column(parent, element).is_none()
        {
            add(element, citations)?;
            continue;
        }
        match (element.name(), column(parent, element)) {
            ("ref-type", _) => {
                citations
                    .add("type of reference", element.attribute("name").unwrap_or_default())?;
            }
            ("notes", _) => element.lines().try_for_each(|line| citations.add_note(line))?,
            (_, Some(column)) if !(has_one_value(column) && citations.has(column)) => {
                citations.add(column, &element.text())?;
            }
            // These say what they are only by their parent's name, as in `secondary-authors`.
            ("author" | "url" | "date", _) => {
                citations.add(&format!("EndNote {}", parent.name()), &element.text())?;
            }
            (name, _) => citations.add(&format!("EndNote {name}"), &element.text())?,
        }
    }
    Ok(())
}

fn column(parent: Element, element: Element) -> Option<&'static str> {
    COLUMNS.iter().find(|it| (it.0, it.1) == (parent.name(), element.name())).map(|it| it.2)
}
