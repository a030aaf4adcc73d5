//! A record of PubMed's XML. Its columns are those of the same record in MEDLINE's format.

use super::element::Element;
use crate::read::citations::Citations;
use crate::read::tags::year_in;
use anyhow::Result;

/// The attributes that are read.
pub(super) const ATTRIBUTES: &[&str] = &["Label", "IdType", "EIdType", "Type"];

/// Columns, and the paths of their values from the article or the book's chapter.
const IN_ARTICLE: &[(&str, &str)] = &[
    ("title", "ArticleTitle"),
    ("journal", "Journal/Title"),
    ("volume", "Journal/JournalIssue/Volume"),
    ("issue", "Journal/JournalIssue/Issue"),
    ("pages", "Pagination/MedlinePgn"),
    ("issn", "Journal/ISSN"),
    ("language", "Language"),
    ("publisher", "Book/Publisher/PublisherName"),
    ("MEDLINE TA", "Journal/ISOAbbreviation"),
    ("MEDLINE TT", "VernacularTitle"),
    ("MEDLINE BTI", "Book/BookTitle"),
    ("MEDLINE PT", "PublicationTypeList/PublicationType"),
    ("MEDLINE PT", "PublicationType"),
    ("MEDLINE AD", "AuthorList/Author/AffiliationInfo/Affiliation"),
    ("MEDLINE GR", "GrantList/Grant/GrantID"),
    ("MEDLINE SI", "DataBankList/DataBank/AccessionNumberList/AccessionNumber"),
    ("MEDLINE CI", "Abstract/CopyrightInformation"),
];

/// The same, from the citation around the article.
const IN_CITATION: &[(&str, &str)] = &[
    ("pmid", "PMID"),
    ("keywords", "KeywordList/Keyword"),
    ("MEDLINE RN", "ChemicalList/Chemical/NameOfSubstance"),
    ("MEDLINE COIS", "CoiStatement"),
];

pub(super) fn add(record: Element, citations: &mut Citations) -> Result<()> {
    let is_citation = |it: &Element| matches!(it.name(), "MedlineCitation" | "BookDocument");
    let citation = record.children().find(is_citation).unwrap_or(record);
    let article = citation.all("Article").first().copied().unwrap_or(citation);
    for (from, paths) in [(article, IN_ARTICLE), (citation, IN_CITATION)] {
        for (column, path) in paths {
            for element in from.all(path) {
                citations.add(column, &element.text())?;
            }
        }
    }
    if citation.name() == "BookDocument" {
        citations
            .add("MEDLINE PT", if citations.has("title") { "Book Chapter" } else { "Book" })?;
    }
    citations.fill("title", &article.text_at("Book/BookTitle"))?;
    citations.fill("title", &article.text_at("VernacularTitle"))?;
    citations.fill("pages", &article.text_at("Pagination/StartPage"))?;

    // An abstract in another language, or for lay readers, stands in where there is no other.
    let mut sections = article.all("Abstract/AbstractText");
    if sections.is_empty() {
        sections = citation.all("OtherAbstract/AbstractText");
    }
    for section in sections {
        let label = section.attribute("Label").map(|label| format!("{label}: "));
        citations.add("abstract", &(label.unwrap_or_default() + &section.text()))?;
    }
    for list in article.all("AuthorList") {
        let are_editors = list.attribute("Type") == Some("editors");
        for author in list.children() {
            citations.add(if are_editors { "MEDLINE FED" } else { "authors" }, &name(author))?;
        }
    }
    for heading in citation.all("MeshHeadingList/MeshHeading") {
        let parts: Vec<String> = heading.children().map(Element::text).collect();
        citations.add("MEDLINE MH", &parts.join("/"))?;
    }
    for date in ["Journal/JournalIssue/PubDate", "Book/PubDate", "ArticleDate"] {
        for part in article.all(date).into_iter().flat_map(Element::children) {
            citations.fill("year", year_in(&part.text()).unwrap_or_default())?;
        }
    }
    // The works that it cites have identifiers too, further down.
    let lists = ["PubmedData/ArticleIdList/ArticleId", "PubmedBookData/ArticleIdList/ArticleId"];
    let listed = lists.iter().flat_map(|path| record.all(path));
    for id in article.all("ELocationID").into_iter().chain(listed) {
        match id.attribute("EIdType").or(id.attribute("IdType")) {
            Some("doi") => citations.fill("doi", &id.text())?,
            Some("pmc") => citations.fill("MEDLINE PMC", &id.text())?,
            _ => {}
        }
    }
    Ok(())
}

fn name(author: Element) -> String {
    let mut given = author.text_at("ForeName");
    if given.is_empty() {
        given = author.text_at("Initials");
    }
    let parts = [
        author.text_at("CollectiveName"),
        author.text_at("LastName"),
        given,
        author.text_at("Suffix"),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}
