//! What databases add to a title.

use super::spelling::words;

/// Where Cochrane's register goes on to the language or the original title.
const TAILS: [&str; 3] = ["<original>", "] la: ", "] to: "];

/// A note is made of these words and of numbers, as "[Review] [31 refs]" is.
const NOTE_WORDS: &str = "abstract abstracts and article author brief citation comment comments \
    conference consumer corrected editorial in letter meeting no number poster process \
    provisional record ref refs references review s see structured summary transl with \
    arabic bulgarian chinese croatian czech danish dutch english farsi finnish french german \
    greek hebrew hungarian italian japanese korean lithuanian norwegian persian polish \
    portuguese romanian russian serbian slovak slovene slovenian spanish swedish thai turkish \
    ukrainian";

/// A note that starts so points to another record, whose citation follows.
const POINTERS: [&str; 8] = [
    "erratum appears",
    "erratum in",
    "published erratum",
    "published correction",
    "corrected and republished",
    "retraction in",
    "republished in",
    "update in",
];

/// How databases and journals begin the title of a correction.
const CORRECTIONS: [&str; 8] = [
    "author correction:",
    "correction to:",
    "correction:",
    "corrigendum to",
    "corrigendum:",
    "erratum to",
    "erratum:",
    "publisher correction:",
];

/// A title in lower case, without the notes in it. That of a correction starts with "erratum".
pub(super) fn without_notes(title: String) -> String {
    let mut is_correction = false;
    let title = match memchr::memchr3(b'[', b'(', b'<', title.as_bytes()) {
        Some(_) => without_bracketed_notes(title, &mut is_correction),
        None => title,
    };
    let corrected = CORRECTIONS.iter().find_map(|start| title.strip_prefix(start));
    if is_correction || corrected.is_some() {
        return format!("erratum {}", corrected.unwrap_or(&title));
    }
    // As in "Abstract P123: Title".
    let numbered = title.strip_prefix("abstract ").and_then(|rest| rest.split_once(": "));
    match numbered {
        Some((number, rest)) if !number.contains(' ') && is_number(number) => rest.to_owned(),
        _ => title,
    }
}

fn without_bracketed_notes(mut title: String, is_correction: &mut bool) -> String {
    if let Some(tail) = TAILS.iter().filter_map(|tail| title.find(tail)).filter(|&at| at > 0).min()
    {
        title.truncate(tail);
    }
    let mut kept = String::with_capacity(title.len());
    let mut rest = title.as_str();
    while let Some(open) = rest.find(['[', '(']) {
        kept.push_str(&rest[..open]);
        kept.push(' ');
        rest = &rest[open + 1..];
        let (inside, after) = split_at_closing(rest);
        // Brackets around a whole title say that it is translated.
        if words(&kept).next().is_none() {
            continue;
        }
        if is_note(inside) {
            rest = after;
        } else if cites_what_it_corrects(inside) {
            *is_correction = true;
            rest = after;
        }
    }
    kept + rest
}

/// What comes before and after the bracket that closes. A title may have been cut before it.
fn split_at_closing(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' if depth == 0 => return (&text[..at], &text[at + 1..]),
            b']' | b')' => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}

fn is_number(word: &str) -> bool {
    word.contains(|letter: char| letter.is_ascii_digit())
}

/// Web of Science writes "(vol 12, pg 345, 2009)", and Embase "(Journal (2009) 12 (345-350))".
fn cites_what_it_corrects(inside: &str) -> bool {
    let starts_with_year = |part: &str| {
        part.split_once(") ").is_some_and(|(year, rest)| {
            year.len() == 4 && year.parse::<u16>().is_ok() && rest.starts_with(char::is_numeric)
        })
    };
    inside.starts_with("vol ") && inside.contains(" pg ")
        || inside.split('(').skip(1).any(starts_with_year)
}

fn is_note(inside: &str) -> bool {
    let is_known = |word: &str| NOTE_WORDS.split(' ').any(|known| known == word);
    let mut named = words(inside).filter(|word| !is_number(word));
    // A number alone may be the part of a series, and "(NO)" and "(S)" are chemistry.
    let has_whole_word = named.clone().any(|word| word.len() > 2);
    POINTERS.iter().any(|start| inside.starts_with(start)) || has_whole_word && named.all(is_known)
}
