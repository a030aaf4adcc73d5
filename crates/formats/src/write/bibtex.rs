//! BibTeX, in UTF-8. The columns that have no field share `annote`, which no citation prints.

use super::Export;
use super::citation::{Citation, Field, Layout, lines};
use super::persons::{Author, authors};
use crate::read::latex::escaped;
use crate::read::tags::{BIBTEX_KEY, BIBTEX_PREFIX};
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::io::Write;
use unicode_normalization::UnicodeNormalization;

pub(super) fn write(export: &Export, out: &mut impl Write) -> Result<()> {
    let (layout, mut keys) = (Layout::new(export), Keys::default());
    for at in 0..export.rows {
        out.write_all(entry(layout.citation(at), &mut keys).as_bytes())?;
    }
    Ok(())
}

fn entry(mut citation: Citation, keys: &mut Keys) -> String {
    let own_key = citation.rest.iter().position(|it| it.0.name == BIBTEX_KEY && is_key(&it.1));
    let key = match own_key {
        Some(at) => citation.rest.remove(at).1.into_owned(),
        None => made_key(&citation),
    };
    let kind = citation.work_type.bibtex;
    citation.rest.retain(|(column, cell)| column.name != "type of reference" || cell != kind);

    let mut fields: Vec<(&str, String)> = Vec::new();
    for (field, cell) in &citation.fields {
        let value = match field {
            Field::Keywords | Field::LastPage | Field::Notes => continue,
            Field::Authors => authors(cell).map(spelling).collect::<Vec<_>>().join(" and "),
            Field::Pages => pages(cell, citation.get(Field::LastPage)),
            Field::Doi | Field::Url => verbatim(cell),
            _ => one_line(cell),
        };
        fields.push((name(*field, kind), value));
    }
    fields.push(("keywords", one_line(&citation.keywords().join("; "))));
    for (column, cell) in std::mem::take(&mut citation.rest) {
        let is_free = |name: &&str| is_key(name) && fields.iter().all(|field| field.0 != *name);
        match column.name.strip_prefix(BIBTEX_PREFIX).filter(is_free) {
            Some(name) if name != "annote" => fields.push((name, one_line(&cell))),
            _ => citation.rest.push((column, cell)),
        }
    }
    let note = citation.note() + citation.get(Field::Notes).unwrap_or_default();
    fields.push(("annote", lines(&note).map(escaped).collect::<Vec<_>>().join("\n    ")));

    let mut entry = format!("@{kind}{{{},\n", keys.unique(key));
    for (name, value) in fields.iter().filter(|field| !field.1.is_empty()) {
        entry.extend(["  ", name, " = {", value, "},\n"]);
    }
    entry + "}\n\n"
}

fn name(field: Field, kind: &str) -> &'static str {
    match (field, kind) {
        (Field::Title, _) => "title",
        (Field::Abstract, _) => "abstract",
        (Field::Authors, _) => "author",
        (Field::Year, _) => "year",
        (Field::Doi, _) => "doi",
        (Field::Keywords, _) => "keywords",
        (Field::Journal, "inproceedings" | "incollection") => "booktitle",
        (Field::Journal, _) => "journal",
        (Field::Volume, _) => "volume",
        (Field::Issue, _) => "number",
        (Field::Pages | Field::LastPage, _) => "pages",
        (Field::Publisher, "phdthesis") => "school",
        (Field::Publisher, "techreport") => "institution",
        (Field::Publisher, _) => "publisher",
        (Field::Issn, "book" | "incollection") => "isbn",
        (Field::Issn, _) => "issn",
        (Field::Language, _) => "language",
        (Field::Url, _) => "url",
        (Field::Accession, _) => "accession",
        (Field::Notes, _) => "annote",
    }
}

fn one_line(cell: &str) -> String {
    lines(cell).map(escaped).collect::<Vec<_>>().join(" ")
}

/// LaTeX takes a link as it is, so only what would end the field is encoded.
fn verbatim(link: &str) -> String {
    let link = lines(link).collect::<Vec<_>>().join(" ");
    link.replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C")
}

fn pages(first: &str, last: Option<&str>) -> String {
    let last = last.filter(|_| !first.contains(['-', '–']));
    let ends = first.split(['-', '–']).chain(last).filter(|end| !end.trim().is_empty());
    ends.map(one_line).collect::<Vec<_>>().join("--")
}

/// Braces keep a name whole, whatever commas or "and" it has.
fn spelling(author: Author) -> String {
    match author {
        // BibTeX has a suffix such as Jr. before the given names.
        Author::Person(name) if !name.contains(" and ") => {
            match name.split(", ").collect::<Vec<_>>()[..] {
                [surname, given, suffix] => one_line(&[surname, suffix, given].join(", ")),
                [_] | [_, _] => one_line(&name),
                _ => format!("{{{}}}", one_line(&name)),
            }
        }
        Author::Person(name) | Author::Whole(name) => format!("{{{}}}", one_line(&name)),
    }
}

fn is_key(key: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_:./+".contains(letter);
    !key.is_empty() && key.chars().all(is_plain)
}

/// The first author's surname and the year, as `roe2019`.
fn made_key(citation: &Citation) -> String {
    let first = citation.get(Field::Authors).and_then(|list| authors(list).next());
    let name = match &first {
        Some(Author::Person(name) | Author::Whole(name)) => name.split(',').next(),
        None => None,
    };
    let letters = name.unwrap_or_default().nfd().filter(char::is_ascii_alphabetic).take(30);
    let name = letters.collect::<String>().to_lowercase();
    let name = if name.is_empty() { "record" } else { &name };
    format!("{name}{}", citation.get(Field::Year).unwrap_or_default().trim())
}

/// The keys that are in use. BibTeX drops an entry whose key it has seen, in any letter case.
#[derive(Default)]
struct Keys {
    used: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Keys {
    fn unique(&mut self, wanted: String) -> String {
        let mut key = wanted.clone();
        while !self.used.insert(key.to_lowercase()) {
            let repeats = self.repeats.entry(wanted.to_lowercase()).or_insert(1);
            *repeats += 1;
            key = format!("{wanted}-{repeats}");
        }
        key
    }
}
