//! Tells a file's format from its first bytes, as names such as `export.txt` say little.

use super::tags::Dialect;
use super::{bibtex, no_table};
use crate::{ReadOptions, vectors};
use anyhow::{Result, bail};
use std::path::Path;

/// The formats that are not read by lines.
pub(super) enum Binary {
    JsonArray,
    Npy,
    Parquet,
    Xls,
    Zip,
}

pub(super) enum Textual {
    Arff,
    Bibtex,
    Delimited,
    JsonLines,
    Libsvm,
    Tagged(Dialect),
}

/// The extension in lower case, without any `.gz`.
pub(super) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// Whether a file is XML or a web page. A table's first heading may be in angle brackets too.
pub(super) fn is_xml(start: &[u8]) -> bool {
    const STARTS: &[&str] =
        &["<?xml", "<!", "<xml", "<records", "<pubmedarticle", "<html", "<table"];
    let text = encoding_rs::UTF_8.decode(start).0.trim_start().to_lowercase();
    STARTS.iter().any(|start| text.starts_with(start))
}

pub(super) fn binary(start: &[u8]) -> Result<Option<Binary>> {
    const UNREAD: &[(&[u8], &str)] = &[
        (b"%PDF-", "a PDF file; export the records as RIS or CSV"),
        (b"{\\rtf", "a text document; export the records as RIS or CSV"),
        (b"ARROW1\0", "in Arrow's Feather format; save it as Parquet"),
        (b"\x89HDF", "HDF5; save a table as Parquet, or an array as .npy"),
        (b"SQLite format 3\0", "an SQLite database; export the records as CSV"),
        (b"\x80\x04\x95", "a Python pickle; save a table as Parquet, or an array as .npy"),
        (b"\x80\x05\x95", "a Python pickle; save a table as Parquet, or an array as .npy"),
        (b"X\n\0\0", "R data; save it as CSV or Parquet"),
        (b"RDX3\n", "R data; save it as CSV or Parquet"),
        (b"$FL2", "SPSS data; save it as CSV"),
        (b"<stata_dta>", "Stata data; save it as CSV"),
        (b"BZh91AY", "compressed with bzip2; unpack it first"),
        (b"\xfd7zXZ", "compressed with xz; unpack it first"),
        (b"\x28\xb5\x2f\xfd", "compressed with Zstandard; unpack it first"),
    ];
    if let Some((_, what)) = UNREAD.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!("the file is {what}");
    }
    let text = encoding_rs::UTF_8.decode(start).0;
    let mut signs = text.chars().filter(|letter| !letter.is_whitespace());
    Ok(match start {
        _ if (signs.next(), signs.next()) == (Some('['), Some('{')) => Some(Binary::JsonArray),
        _ if start.starts_with(vectors::MAGIC) => Some(Binary::Npy),
        // A page header follows, whose first byte no heading such as `PAR1,PAR2` has.
        [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Binary::Parquet),
        [b'P', b'K', 3, 4, ..] => Some(Binary::Zip),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Binary::Xls),
        _ => None,
    })
}

pub(super) fn textual(head: &str, extension: &str, options: &ReadOptions) -> Result<Textual> {
    if head.bytes().take(400).filter(|&byte| byte == 0).count() * 4 > head.len().min(400) {
        bail!(super::text::NOT_TEXT);
    }
    let is_table = matches!(extension, "csv" | "tsv" | "tab");
    let lines = || head.lines().map(str::trim).filter(|line| !line.is_empty()).take(200);
    // A cell of a table may quote a tagged record, but other files may have any preamble.
    let preamble = if is_table { 1 } else { usize::MAX };
    if let Some(dialect) = lines().take(preamble).find_map(Dialect::opened_by) {
        return Ok(Textual::Tagged(dialect));
    }
    if lines().take(preamble).any(Dialect::is_cochrane_counter) {
        return Ok(Textual::Tagged(Dialect::Cochrane));
    }
    let declaration = lines().find(|line| !line.starts_with('%')).unwrap_or_default();
    if declaration.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("@relation")) {
        return Ok(Textual::Arff);
    }
    let mut starts = head.chars().filter(|letter| !letter.is_whitespace());
    if let (Some('{'), Some('"' | '}')) = (starts.next(), starts.next()) {
        return Ok(Textual::JsonLines);
    }
    if lines().take(preamble).any(|line| bibtex::opening(line).is_some()) {
        return Ok(Textual::Bibtex);
    }
    let mut words = lines().filter(|line| !line.starts_with('#')).map(str::split_ascii_whitespace);
    let has_pairs = words.find_map(|mut words| words.nth(1)).is_some_and(is_pair);
    Ok(match extension {
        "libsvm" | "svm" | "svmlight" => Textual::Libsvm,
        "arff" => Textual::Arff,
        "bib" => Textual::Bibtex,
        "jsonl" | "ndjson" => Textual::JsonLines,
        "ris" => Textual::Tagged(Dialect::Ris),
        "nbib" => Textual::Tagged(Dialect::Medline),
        "parquet" | "npy" => bail!("the file is damaged, or is not a .{extension} file"),
        _ if has_pairs && !is_table => Textual::Libsvm,
        _ if options.separator.is_some() => Textual::Delimited,
        _ => {
            no_table::check(head, is_table)?;
            Textual::Delimited
        }
    })
}

fn is_pair(word: &str) -> bool {
    word.split_once(':').is_some_and(|(index, value)| {
        (index == "qid" || index.parse::<u64>().is_ok()) && value.parse::<f64>().is_ok()
    })
}
