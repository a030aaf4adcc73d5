//! CSL JSON, as Zotero and Pandoc write it: one array of items.

use super::Reading;
use super::citations::Citations;
use super::tags::year_in;
use crate::read::work_type::WorkType;
use crate::{Sheet, limits};
use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

const COLUMNS: &[(&str, &str)] = &[
    ("title", "title"),
    ("abstract", "abstract"),
    ("author", "authors"),
    ("DOI", "doi"),
    ("keyword", "keywords"),
    ("type", "type of reference"),
    ("container-title", "journal"),
    ("volume", "volume"),
    ("issue", "issue"),
    ("page", "pages"),
    ("publisher", "publisher"),
    ("ISSN", "issn"),
    ("language", "language"),
    ("URL", "url"),
    ("PMID", "pmid"),
];

pub(super) fn read(bytes: &[u8], reading: &Reading) -> Result<Sheet> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_garbled, "the text is not UTF-8, as JSON must be");
    let items: Vec<&RawValue> = serde_json::from_str(&text).context("the JSON is damaged")?;
    let (mut citations, mut has_citation) = (Citations::new(&reading.source)?, false);
    for (item, number) in items.into_iter().zip(1..) {
        let mut add = || {
            limits::check_cell(item.get().len())?;
            let item: Map<String, Value> = serde_json::from_str(item.get())?;
            has_citation |= is_citation(&item);
            add(&item, &mut citations)?;
            citations.end_record(number)
        };
        add().with_context(|| format!("item {number}"))?;
    }
    ensure!(
        has_citation,
        "the file is one JSON array, and not CSL JSON; write it as JSON Lines, with one object on \
         each line"
    );
    Ok(citations.sheet)
}

fn is_citation(item: &Map<String, Value>) -> bool {
    let kind = item.get("type").and_then(Value::as_str).and_then(WorkType::named);
    item.contains_key("container-title")
        || item.get("issued").is_some_and(Value::is_object)
        || kind.is_some() && item.contains_key("id") && item.contains_key("title")
}

fn add(item: &Map<String, Value>, citations: &mut Citations) -> Result<()> {
    for (variable, value) in item {
        let column = match COLUMNS.iter().find(|known| known.0 == variable) {
            Some((_, column)) => (*column).to_owned(),
            None => format!("CSL {variable}"),
        };
        // Crossref makes a list even of a title.
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for text in values.iter().map(text_of) {
            match variable.as_str() {
                "note" => citations.add_note(&text)?,
                _ => citations.add(&column, &text)?,
            }
        }
    }
    let issued = item.get("issued").map(text_of).unwrap_or_default();
    citations.fill("year", year_in(&issued).unwrap_or_default())
}

/// A name as `Surname, Given names`, a date as `2019-3-1`, and anything else as it is.
fn text_of(value: &Value) -> String {
    let part = |key: &str| value.get(key).and_then(Value::as_str).unwrap_or_default();
    let join = |parts: &[&str], between| {
        parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(between)
    };
    if let Some(parts) = value.pointer("/date-parts/0").and_then(Value::as_array) {
        return parts.iter().map(text_of).collect::<Vec<_>>().join("-");
    }
    let surname = join(&[part("non-dropping-particle"), part("family")], " ");
    let given = join(&[part("given"), part("dropping-particle")], " ");
    let whole = ["literal", "raw", "name"].map(part).into_iter().find(|it| !it.is_empty());
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ if !surname.is_empty() => join(&[&surname, &given, part("suffix")], ", "),
        _ => whole.map_or_else(|| value.to_string(), str::to_owned),
    }
}
