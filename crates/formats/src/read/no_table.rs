//! Refuses text that is no table. As CSV it would have one column, and a record for each line.

use crate::cell::{parse_number, quoted};
use crate::{DecimalMark, names};
use anyhow::{Result, bail};

/// How many lines are looked at.
const SAMPLE: usize = 200;

/// Checks the start of a file that is in no other format. A file that is `named_as_table` ends in
/// `.csv` or the like.
pub(super) fn check(head: &str, named_as_table: bool) -> Result<()> {
    let lines: Vec<&str> = head.lines().filter(|it| !it.trim().is_empty()).take(SAMPLE).collect();
    let Some((&first, rest)) = lines.split_first() else { return Ok(()) };
    let count = |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
    let rows = count(is_row);
    if !is_heading_row(first) && count(is_molfile_counts) > 0 {
        bail!("the file is an SDF or MOL file of molecules; {MOLECULES}");
    }
    if is_smiles(first) && count(is_smiles) * 5 >= lines.len() * 4 {
        bail!("the file is a list of SMILES with no headings; {MOLECULES}");
    }
    if is_heading_row(first) || rows * 2 >= lines.len() || named_as_table && rows > 0 {
        return Ok(());
    }
    let is_numbers = !rest.is_empty() && rest.iter().all(|line| is_numbers(line));
    let is_paths = count(is_path) * 2 > lines.len();
    let has_paragraphs = head.trim().lines().take(SAMPLE).any(|line| line.trim().is_empty());
    let heading = names::words(first);
    let is_short = heading.split(' ').count() <= 4 && !first.ends_with('.');
    let is_headed = if named_as_table {
        is_short || first.trim_end_matches('"').ends_with('?')
    } else {
        is_short && !has_paragraphs && names::is_usual(&heading)
    };
    if is_numbers || is_paths || is_headed && count(is_tagged) * 2 <= lines.len() {
        return Ok(());
    }
    bail!(
        "the file is no table, nor an export that rarefind reads: it starts with {}. Export \
         publications as RIS or CSV. If each line is a record, put the heading `text` above them",
        quoted(first)
    )
}

const MOLECULES: &str = "save them as a CSV file with headings, such as `smiles,label`, and give \
    their fingerprints with --vectors";

/// Whether a line has cells. In prose, a space follows a comma, and several words come between two.
fn is_row(line: &str) -> bool {
    let cells = line.split([',', ';', '|']);
    let count = cells.clone().count();
    let is_tight = cells.skip(1).any(|cell| !cell.starts_with(' '));
    let ends_clause = line.trim_end().ends_with(',') && count == 2;
    let most_words =
        if line.trim_end().ends_with(['.', '?', '!']) { count * 3 / 2 } else { count * 3 };
    let is_terse = line.split_whitespace().count() <= most_words;
    !is_tagged(line)
        && (line.trim_start().contains('\t')
            || line.starts_with('\t') && !line.contains(' ')
            || count > 1 && (is_tight && !ends_clause || is_terse))
}

fn is_heading_row(line: &str) -> bool {
    let mut cells = line.split([',', ';', '|', '\t']);
    is_row(line) && cells.all(|cell| cell.split_whitespace().count() <= 4)
}

fn is_numbers(line: &str) -> bool {
    let is_number = |word| parse_number(word, DecimalMark::Point).is_some();
    line.split_whitespace().all(|word| is_number(word) || crate::cell::is_missing(word))
}

fn is_path(line: &str) -> bool {
    line.trim().trim_matches('"').rsplit_once('.').is_some_and(|(_, extension)| {
        (3..=4).contains(&extension.len()) && extension.bytes().all(|it| it.is_ascii_alphabetic())
    })
}

/// Whether a line starts as a field of some tagged format does, or is markup.
fn is_tagged(line: &str) -> bool {
    let tag = line.bytes().take_while(|it| it.is_ascii_uppercase() || it.is_ascii_digit()).count();
    let rest = &line[tag..];
    let is_tag = (2..=4).contains(&tag) && line.starts_with(char::is_alphabetic);
    is_tag && (rest.starts_with("  - ") || rest.starts_with(": "))
        || line.trim_start().starts_with('<') && line.contains("</")
}

fn is_molfile_counts(line: &str) -> bool {
    let line = line.trim_end();
    (line.ends_with(" V2000") || line.ends_with(" V3000")) && line.starts_with([' ', '1', '2'])
        || line == "M  END"
}

/// Whether a line's first word has carbon, and nothing but atoms, bonds and closed rings.
fn is_smiles(line: &str) -> bool {
    let word = line.trim_start().split([' ', '\t', ',', ';']).next().unwrap_or_default();
    // Whatever is in brackets is one atom.
    let bare: String = word.trim_matches('"').split(['[', ']']).step_by(2).collect();
    let bare = bare.replace("Cl", "F").replace("Br", "F");
    let is_closed = |digit| bare.matches(digit).count().is_multiple_of(2);
    bare.contains(['C', 'c'])
        && bare.chars().all(|letter| "BCNOPSFIbcnops0123456789%()=#-+/\\.:*".contains(letter))
        && ('0'..='9').all(is_closed)
}
