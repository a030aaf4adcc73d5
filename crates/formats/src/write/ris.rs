//! RIS, for reference managers. A column that has no tag becomes a note.

use super::{Export, Written};
use crate::read::tags::{COLUMN_NOTE, Dialect, LABEL_NOTES, joiner, year_in};
use crate::{Role, names};
use anyhow::Result;
use std::io::Write;

/// What the tables of databases and reference managers call the fields that make a citation.
const HEADINGS: &[(&str, &[&str])] = &[
    ("journal", &["source title", "publication title", "journal book", "journal title"]),
    ("issue", &["issue number"]),
    // EndNote writes a range of pages under the first one's tag too.
    ("start page", &["page start", "first page", "pages"]),
    ("end page", &["page end", "last page"]),
    ("url", &["link"]),
];

pub(super) fn write(export: &Export, out: &mut (impl Write + Send)) -> Result<()> {
    let tags: Vec<Option<(&str, &str)>> = export.columns.iter().map(tag_of).collect();
    export.write_in_parts(out, |rows| {
        let mut bytes = Vec::new();
        rows.into_iter().try_for_each(|at| record(export, &tags, at, &mut bytes))?;
        Ok(bytes)
    })
}

fn record(
    export: &Export,
    tags: &[Option<(&str, &str)>],
    at: usize,
    out: &mut Vec<u8>,
) -> Result<()> {
    let tagged = |wanted| {
        export.columns.iter().zip(tags).filter(move |(_, tag)| tag.is_some_and(|it| it.0 == wanted))
    };
    let kind = tagged("TY").map(|(column, _)| column.cell(at)).find(|cell| is_type(cell));
    field(out, "TY", kind.as_deref().unwrap_or("JOUR"))?;
    // A year that was taken from a fuller date is written as that date only.
    let fuller =
        tagged("PY").find(|(column, _)| column.role.is_none()).map(|(column, _)| column.cell(at));
    let mut given = Vec::new();
    for (column, tag) in export.columns.iter().zip(tags) {
        let cell = column.cell(at);
        match *tag {
            _ if column.is_label => {
                let note =
                    LABEL_NOTES.iter().find(|(_, label)| *label == cell).unwrap_or(&LABEL_NOTES[2]);
                field(out, "N1", note.0)?;
            }
            _ if cell.trim().is_empty() => {}
            Some(("TY", _)) if kind.as_ref() == Some(&cell) => {}
            Some(("PY", _))
                if column.role.is_some() && fuller.as_deref().and_then(year_in) == Some(&cell) => {}
            Some((tag, " ")) => field(out, tag, &cell)?,
            Some(("AU", _)) if column.role.is_some() => {
                authors(&cell).into_iter().try_for_each(|it| field(out, "AU", it))?
            }
            // A reference manager keeps one of each, so a second column of the kind is a note.
            Some((tag @ ("T2" | "IS" | "SP" | "EP"), joiner)) if !given.contains(&tag) => {
                given.push(tag);
                cell.split(joiner).try_for_each(|it| field(out, tag, it))?
            }
            Some((tag, joiner)) if tag != "TY" && !given.contains(&tag) => {
                cell.split(joiner).try_for_each(|it| field(out, tag, it))?
            }
            _ => {
                let name = column.name.replace(" = ", "=");
                cell.lines().try_for_each(|line| {
                    field(out, "N1", &format!("{COLUMN_NOTE}{name} = {line}"))
                })?;
            }
        }
    }
    Ok(out.write_all(b"ER  - \r\n\r\n")?)
}

/// The tag of a column, and what stands between the values in its cells.
fn tag_of<'a>(column: &'a Written) -> Option<(&'a str, &'static str)> {
    let is_tag = |tag: &&str| {
        *tag != "ER" && Dialect::Ris.split(&format!("{tag}  - ")).is_some_and(|it| it.0 == *tag)
    };
    if let Some(tag) = column.name.strip_prefix(Dialect::Ris.prefix()).filter(is_tag) {
        return Some((tag, "\n"));
    }
    let role = column.role.filter(|role| {
        matches!(
            role,
            Role::Title | Role::Abstract | Role::Keywords | Role::Authors | Role::Year | Role::Doi
        )
    });
    let name = role.map_or_else(|| names::words(&column.name), |role| role.to_string());
    let name = HEADINGS.iter().find(|it| it.1.contains(&&*name)).map_or(&*name, |it| it.0);
    let (name, tags) = Dialect::Ris.fields().iter().find(|field| field.0 == name)?;
    Some((tags[0], joiner(name)))
}

/// The names in a list, as `Roe, A.; Doe, B.`, `Roe, A. and Doe, B.` or `Roe A, Doe B.`. An
/// organisation may have a comma or an "and" in its name, so each part must end in initials or,
/// around an "and", have one comma.
fn authors(list: &str) -> Vec<&str> {
    let is_initials = |word: &str| {
        let mut letters = word.chars().filter(|letter| !matches!(letter, '.' | '-'));
        letters.clone().count() <= 4 && letters.all(char::is_uppercase)
    };
    let ends_in_initials = |name: &str| {
        let parts = name.trim_end_matches('.').trim_end_matches(" Jr").rsplit_once(' ');
        parts.is_some_and(|(surname, last)| is_initials(last) && !surname.ends_with('.'))
    };
    let separator = if list.contains("; ") {
        "; "
    } else if list.split(" and ").all(|name| name.matches(',').count() == 1)
        && list.contains(" and ")
    {
        " and "
    } else if list.split(", ").all(ends_in_initials) {
        ", "
    } else {
        return vec![list];
    };
    list.split(separator).collect()
}

fn is_type(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Further lines are indented, so that no text can pass for a tag.
fn field(out: &mut impl Write, tag: &str, value: &str) -> std::io::Result<()> {
    let is_break = |letter| {
        matches!(letter, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
    };
    // `fold` rather than `all`, because without the early exit it is vectorised.
    if value.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
        && !value.trim().is_empty()
    {
        return write!(out, "{tag}  - {}\r\n", value.trim());
    }
    let lines: Vec<&str> =
        value.split(is_break).map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return Ok(());
    }
    write!(out, "{tag}  - {}\r\n", lines.join("\r\n      "))
}
