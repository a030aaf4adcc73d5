//! BibTeX and BibLaTeX.
//!
//! The libraries for it refuse a whole file for what databases routinely write: a key that repeats
//! or has spaces, a field such as `Early Access Date`, or a lone brace in an abstract.

use super::Reading;
use super::citations::Citations;
use super::latex;
use super::tags::{BIBTEX_KEY, BIBTEX_PREFIX, year_in};
use super::text::Text;
use crate::cell::quoted;
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;

/// Each column, and the fields that fill it, best first.
const COLUMNS: &[(&str, &[&str])] = &[
    ("title", &["title"]),
    ("abstract", &["abstract"]),
    ("authors", &["author"]),
    ("year", &["year"]),
    ("doi", &["doi"]),
    ("keywords", &["author_keywords", "keywords", "keyword"]),
    ("journal", &["journal", "journaltitle", "booktitle"]),
    ("volume", &["volume"]),
    ("issue", &["number", "issue"]),
    ("pages", &["pages"]),
    ("publisher", &["publisher", "school", "institution"]),
    ("issn", &["issn", "isbn"]),
    ("language", &["language"]),
    ("url", &["url"]),
    ("pmid", &["pmid", "pubmed_id"]),
    ("accession number", &["accession", "unique-id"]),
    ("notes", &["annote", "annotation"]),
];

/// The type of the entry that starts a text, and what follows its opening brace.
pub(super) fn opening(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start().strip_prefix('@')?;
    let (kind, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let body = rest.trim_start().strip_prefix(['{', '('])?;
    (!kind.is_empty()).then_some((kind, body))
}

pub(super) fn read(mut text: Text, reading: &Reading) -> Result<Sheet> {
    let citations = Citations::new(&reading.source)?;
    let mut parser = Parser { citations, strings: HashMap::new(), read: 0, expanded: 0 };
    // An entry ends at the latest where the next starts a line, so that none can swallow another.
    let (mut entry, mut first_line) = (String::new(), 0);
    while let Some(block) = text.next_block()? {
        for (number, line) in block.lines() {
            let line = line.trim_start_matches('\u{feff}');
            // IEEE puts an entry straight after the last one's closing brace.
            let (end, line) = match line.strip_prefix('}') {
                Some(rest) if opening(rest).is_some() => ("}", rest),
                _ => ("", line),
            };
            if opening(line).is_some() {
                entry += end;
                parser
                    .entries(&entry, first_line)
                    .with_context(|| reading.source.at(first_line))?;
                entry.clear();
                first_line = number;
            }
            if first_line > 0 {
                entry.extend([line, "\n"]);
                limits::check_cell(entry.len()).with_context(|| reading.source.at(first_line))?;
            }
        }
    }
    parser.entries(&entry, first_line).with_context(|| reading.source.at(first_line))?;
    Ok(parser.citations.sheet)
}

struct Parser {
    citations: Citations,
    /// What `@string` has defined.
    strings: HashMap<String, String>,
    /// The bytes of the file so far, and those that its abbreviations have stood for.
    read: u64,
    expanded: u64,
}

/// How the end of a value in braces is found.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Balanced,
    /// At a brace that ends its line, for an entry whose braces do not balance.
    LineEnd,
}

/// A name in lower case, and its value in LaTeX.
type Fields = Vec<(String, String)>;

impl Parser {
    /// Reads the entries that follow each other at the start of a text. The rest is a comment.
    fn entries(&mut self, mut text: &str, line: u32) -> Result<()> {
        self.read += text.len() as u64;
        while let Some((kind, body)) = opening(text) {
            let kind = kind.to_lowercase();
            if kind == "comment" || kind == "preamble" {
                break;
            }
            let key_end = body.find([',', '=', '}']).unwrap_or(body.len());
            let has_key = !body[key_end..].starts_with('=');
            let (key, body) = body.split_at(if has_key { key_end } else { 0 });
            let (fields, rest) = self
                .fields(body, Ending::Balanced)
                .or_else(|fault| self.fields(body, Ending::LineEnd).map_err(|_| fault))?;
            if kind == "string" {
                self.strings.extend(fields);
            } else {
                self.citations.add("type of reference", &kind)?;
                self.citations.add(BIBTEX_KEY, key)?;
                self.add(fields)?;
                self.citations.end_record(line)?;
            }
            text = rest.trim_start_matches(',');
        }
        Ok(())
    }

    /// An entry's fields, and what follows its closing brace.
    fn fields<'a>(&mut self, mut text: &'a str, ending: Ending) -> Result<(Fields, &'a str)> {
        let mut fields = Vec::new();
        loop {
            text = text.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            if text.starts_with('%') {
                text = text.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            if let Some(rest) = text.strip_prefix(['}', ')']) {
                let after = rest.trim_start().trim_start_matches(',');
                ensure!(field_name(after).is_none(), "a brace closes the entry before its end");
                return Ok((fields, rest));
            }
            ensure!(!text.is_empty(), "the entry is not closed; is the file cut short?");
            let Some((name, rest)) = field_name(text) else {
                bail!("{} is not a field such as `title = {{…}}`", quoted(text));
            };
            text = rest;
            fields.push((name.to_lowercase(), self.value(&mut text, ending)?));
        }
    }

    /// Takes the pieces of a value, which `#` joins.
    fn value(&mut self, text: &mut &str, ending: Ending) -> Result<String> {
        let mut value = String::new();
        loop {
            let rest = text.trim_start();
            let length = if rest.starts_with(['{', '"']) {
                let end = closing(rest, ending).context("a brace or a quote is not closed")?;
                value += &rest[1..end];
                end + 1
            } else {
                let end = rest.find([',', '}', ')', '#', '\n']).unwrap_or(rest.len());
                let word = rest[..end].trim();
                let piece = self.strings.get(&word.to_lowercase()).map_or(word, String::as_str);
                self.expanded += piece.len() as u64;
                limits::check_unpacked(self.read, self.expanded)?;
                value += piece;
                end
            };
            limits::check_cell(value.len())?;
            *text = &rest[length..];
            match text.trim_start().strip_prefix('#') {
                Some(rest) => *text = rest,
                None => return Ok(value),
            }
        }
    }

    fn add(&mut self, mut fields: Fields) -> Result<()> {
        fields.retain(|(_, value)| !value.trim().is_empty());
        let date = fields.iter().find(|field| field.0 == "date").and_then(|it| year_in(&it.1));
        let date = date.unwrap_or_default().to_owned();
        for (column, names) in COLUMNS {
            let place = names.iter().find_map(|name| fields.iter().position(|it| it.0 == *name));
            if let Some(place) = place {
                self.add_known(column, &fields.remove(place).1)?;
            }
        }
        self.citations.fill("year", &date)?;
        for (name, value) in fields {
            // Scopus gives a database's keywords beside the authors'.
            let column = if name == "keywords" { name } else { format!("{BIBTEX_PREFIX}{name}") };
            self.citations.add(&column, &text_of(&value))?;
        }
        Ok(())
    }

    fn add_known(&mut self, column: &str, value: &str) -> Result<()> {
        match column {
            "authors" => names(value).iter().try_for_each(|it| self.citations.add(column, it)),
            "notes" => value.lines().try_for_each(|it| self.citations.add_note(&text_of(it))),
            "doi" | "url" => self.citations.add(column, &value.replace(['\\', '{', '}'], "")),
            "pages" => self.citations.add(column, &text_of(value).replace('–', "-")),
            _ => self.citations.add(column, &text_of(value)),
        }
    }
}

/// The name before an equals sign, and what follows that.
fn field_name(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let is_in_name = |letter: char| letter.is_alphanumeric() || " \t\u{a0}_-:./+".contains(letter);
    let (name, rest) = text.split_at(text.find(|letter| !is_in_name(letter))?);
    Some((name.trim(), rest.trim_start().strip_prefix('=')?)).filter(|_| !name.is_empty())
}

/// The place of the brace or quote that closes the one at the start of a text.
fn closing(text: &str, ending: Ending) -> Option<usize> {
    let close = if text.starts_with('{') { b'}' } else { b'"' };
    if ending == Ending::LineEnd {
        let ends_field = |&at: &usize| {
            let rest = text[at + 1..].trim_start_matches([',', ' ', '\t']);
            let next = rest.strip_prefix('\n').map(str::trim_start);
            rest.starts_with("}\n") && rest[1..].trim_start().is_empty()
                || next.is_some_and(|next| next.starts_with('}') || field_name(next).is_some())
        };
        return memchr::memchr_iter(close, text.as_bytes()).filter(|&at| at > 0).find(ends_field);
    }
    let (mut depth, mut is_escaped) = (0_usize, false);
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            _ if is_escaped => {}
            _ if byte == close && depth == 0 => return Some(at),
            b'{' => depth += 1,
            b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

/// The names between each "and" that is outside braces.
fn names(list: &str) -> Vec<String> {
    let (mut names, mut name, mut depth) = (Vec::new(), Vec::new(), 0_isize);
    for word in list.split_whitespace() {
        if depth <= 0 && word.eq_ignore_ascii_case("and") {
            names.push(latex::plain(&name.join(" ")));
            name.clear();
        } else {
            depth += word.matches('{').count() as isize - word.matches('}').count() as isize;
            name.push(word);
        }
    }
    names.push(latex::plain(&name.join(" ")));
    names.retain(|name| name != "others");
    names
}

fn text_of(latex: &str) -> String {
    latex::plain(&latex.split_whitespace().collect::<Vec<_>>().join(" "))
}
