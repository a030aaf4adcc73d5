//! Weka's ARFF, dense or sparse.

use super::Reading;
use super::text::Text;
use crate::cell::{is_one_of, quoted};
use crate::sheet::Convention;
use crate::{Sheet, limits};
use anyhow::{Context, Result, bail, ensure};
use std::borrow::Cow;

pub(super) fn read(text: Text, reading: &Reading) -> Result<Sheet> {
    let mut attributes = Vec::new();
    let mut sheet: Option<Sheet> = None;
    let mut given = 0;
    text.for_each_line(|number, line| {
        let line = line.trim();
        if line.is_empty() || line.starts_with('%') {
            return Ok(());
        }
        if let Some(sheet) = &mut sheet {
            let cells = match line.strip_prefix('{') {
                Some(pairs) => sparse_row(pairs, &attributes)?,
                None => dense_row(line, attributes.len())?,
            };
            given += line.len();
            limits::check_padding(sheet.rows * attributes.len(), given)?;
            sheet.push_row(&cells, number)?;
            return reading.plan(sheet);
        }
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match keyword.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => {
                attributes.push(Attribute::parse(rest)?);
                limits::check_columns(attributes.len())?;
            }
            "@data" => {
                ensure!(!attributes.is_empty(), "no @attribute comes before @data");
                let names: Vec<_> = attributes.iter().map(|attribute| &attribute.name).collect();
                let started = sheet.insert(Sheet::new(&reading.source, &names)?);
                if attributes.last().is_some_and(|last| last.nominal) {
                    started.convention = Convention::ClassLast;
                }
            }
            _ => bail!("expected @relation, @attribute or @data, not {}", quoted(keyword)),
        }
        Ok(())
    })?;
    sheet.with_context(|| format!("{}: there is no @data line, so no records", reading.source.name))
}

struct Attribute {
    name: String,
    nominal: bool,
    /// The value in a sparse row that does not mention it.
    zero: String,
}

impl Attribute {
    fn parse(declaration: &str) -> Result<Self> {
        let (name, kind) = token(declaration, b" \t{")?;
        let kind = kind.trim();
        let word = kind.split_whitespace().next().unwrap_or_default();
        let zero = match kind.strip_prefix('{') {
            Some(levels) => token(levels, b",}")?.0.into_owned(),
            None if is_one_of(word, &["numeric", "real", "integer"]) => "0".to_owned(),
            None if is_one_of(word, &["string", "date"]) => String::new(),
            None => bail!("attributes of the type {} are not supported", quoted(word)),
        };
        Ok(Self { name: name.into_owned(), nominal: kind.starts_with('{'), zero })
    }
}

fn dense_row(mut line: &str, width: usize) -> Result<Vec<Cow<'_, str>>> {
    let mut cells = Vec::with_capacity(width);
    let separator = if line.contains(',') { b',' } else { b'\t' };
    loop {
        let (cell, rest) = token(line, &[separator, b'%'])?;
        cells.push(cell);
        match rest.trim_start_matches(' ').strip_prefix(char::from(separator)) {
            // A weight in braces may follow the last value.
            Some(rest) if !rest.trim_ascii_start().starts_with('{') => line = rest,
            _ => break,
        }
    }
    ensure!(
        cells.len() == width,
        "the row has {} values, but there are {width} attributes",
        cells.len()
    );
    Ok(cells)
}

fn sparse_row<'a>(mut pairs: &'a str, attributes: &'a [Attribute]) -> Result<Vec<Cow<'a, str>>> {
    let mut cells: Vec<Cow<str>> = attributes.iter().map(|it| it.zero.as_str().into()).collect();
    while !pairs.trim_start().starts_with('}') {
        let (index, rest) = token(pairs, b" \t")?;
        let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
        let cell =
            cell.with_context(|| format!("{} is not the index of an attribute", quoted(&index)))?;
        (*cell, pairs) = token(rest, b",}")?;
        pairs = pairs.trim_start();
        ensure!(pairs.starts_with([',', '}']), "the row does not end with `}}`");
        pairs = pairs.strip_prefix(',').unwrap_or(pairs);
    }
    Ok(cells)
}

/// A value that is in quotes or runs up to one of `ends`, and what follows it. A bare `?` is empty.
#[inline]
fn token<'a, const N: usize>(text: &'a str, ends: &[u8; N]) -> Result<(Cow<'a, str>, &'a str)> {
    let text = text.trim_ascii_start();
    let Some(quote) = text.chars().next().filter(|letter| matches!(letter, '\'' | '"')) else {
        let end = text.bytes().position(|byte| ends.contains(&byte));
        let (value, rest) = text.split_at(end.unwrap_or(text.len()));
        let value = Some(value.trim_ascii_end()).filter(|&value| value != "?");
        return Ok((value.unwrap_or_default().into(), rest));
    };
    quoted_token(&text[1..], quote)
}

fn quoted_token(text: &str, quote: char) -> Result<(Cow<'_, str>, &str)> {
    let (mut value, mut letters) = (String::new(), text.chars());
    loop {
        match letters.next().context("a quote is not closed")? {
            letter if letter == quote => return Ok((value.into(), letters.as_str())),
            '\\' => value.extend(letters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            letter => value.push(letter),
        }
    }
}
