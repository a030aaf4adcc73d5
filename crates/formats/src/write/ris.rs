//! RIS, for reference managers. The columns that have no tag share one note.

use super::Export;
use super::citation::{Citation, Field, Layout, lines};
use super::persons::{Author, authors};
use crate::read::tags::{Dialect, year_in};
use anyhow::Result;
use std::io::Write;

/// A reference manager keeps one value of each, so a second goes in the note.
const SINGLE: &[&str] = &["TY", "DO", "T2", "VL", "IS", "SP", "EP"];

pub(super) fn write(export: &Export, out: &mut (impl Write + Send)) -> Result<()> {
    let layout = Layout::new(export);
    export.write_in_parts(out, |rows| {
        let mut text = String::new();
        for at in rows {
            record(layout.citation(at), &mut text);
        }
        Ok(text.into_bytes())
    })
}

fn record(mut citation: Citation, out: &mut String) {
    let is_code = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_uppercase());
    let own_type = citation.rest.iter().position(|it| it.0.name == "type of reference");
    match own_type.filter(|&at| is_code(&citation.rest[at].1)) {
        Some(at) => field(out, "TY", &citation.rest.remove(at).1),
        None => field(out, "TY", citation.work_type.ris),
    }
    let own: Vec<_> = citation.rest.extract_if(.., |it| own_tag(&it.0.name).is_some()).collect();
    let own = own.iter().filter_map(|(column, cell)| Some((own_tag(&column.name)?, cell)));
    let fuller_date = own.clone().find(|(tag, _)| *tag == "PY").and_then(|it| year_in(it.1));
    for (kind, cell) in &citation.fields {
        match kind {
            Field::Authors => authors(cell).for_each(|it| field(out, "AU", &spelling(it))),
            Field::Year if fuller_date == Some(cell) => {}
            Field::Keywords => {}
            Field::Issn | Field::Language | Field::Url | Field::Publisher | Field::Accession => {
                lines(cell).for_each(|line| field(out, tag(*kind), line));
            }
            _ => field(out, tag(*kind), cell),
        }
    }
    for keyword in citation.keywords() {
        field(out, "KW", keyword);
    }
    for (tag, cell) in own {
        lines(cell).for_each(|line| field(out, tag, line));
    }
    field(out, "N1", &citation.note());
    *out += "ER  - \r\n\r\n";
}

fn tag(field: Field) -> &'static str {
    match field {
        Field::Title => "TI",
        Field::Abstract => "AB",
        Field::Authors => "AU",
        Field::Year => "PY",
        Field::Doi => "DO",
        Field::Keywords => "KW",
        Field::Journal => "T2",
        Field::Volume => "VL",
        Field::Issue => "IS",
        Field::Pages => "SP",
        Field::LastPage => "EP",
        Field::Publisher => "PB",
        Field::Issn => "SN",
        Field::Language => "LA",
        Field::Url => "UR",
        Field::Accession => "AN",
        Field::Notes => "N1",
    }
}

/// The tag that a column is named after, if it can be written under it again. Other programs take
/// a longer tag for text of the field above it.
fn own_tag(name: &str) -> Option<&str> {
    let tag = name.strip_prefix(Dialect::Ris.prefix())?;
    let is_tag = matches!(tag.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z' | b'0'..=b'9']);
    (is_tag && tag != "ER" && !SINGLE.contains(&tag)).then_some(tag)
}

/// A last comma keeps EndNote from taking an organisation's last word for a surname.
fn spelling(author: Author) -> String {
    match author {
        Author::Whole(name) if name.contains(' ') && !name.contains(',') => name + ",",
        Author::Whole(name) | Author::Person(name) => name,
    }
}

/// Further lines are indented, so that no text can pass for a tag.
fn field(out: &mut String, tag: &str, value: &str) {
    // `fold` rather than `all`, because without the early exit it is vectorised.
    if value.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
        && !value.trim().is_empty()
    {
        return out.extend([tag, "  - ", value.trim(), "\r\n"]);
    }
    for (number, line) in lines(value).enumerate() {
        let start = if number == 0 { [tag, "  - "] } else { ["  ", "    "] };
        out.extend(start.into_iter().chain([line, "\r\n"]));
    }
}
