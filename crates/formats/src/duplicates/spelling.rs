//! Words, whichever way a database spelt them.

use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// The names of the letters from α to ω, in the order of Unicode.
pub(super) const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
    "lambda", "mu", "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi",
    "chi", "psi", "omega",
];

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The [`words`] with nothing between them.
pub(super) fn letters_of(mut text: String) -> String {
    if !text.is_ascii() {
        text.retain(char::is_alphanumeric);
        return text;
    }
    // Without a branch, which would be mispredicted at the end of each word.
    let (mut bytes, mut kept) = (text.into_bytes(), 0);
    for at in 0..bytes.len() {
        bytes[kept] = bytes[at];
        kept += usize::from(bytes[at].is_ascii_alphanumeric());
    }
    bytes.truncate(kept);
    String::from_utf8(bytes).expect("ASCII is UTF-8")
}

pub(super) fn unaccented(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // NFKD would turn a trade mark into the letters TM.
    let letters = text.chars().filter(|letter| !matches!(letter, '™' | '\u{fffd}' | '\u{ad}'));
    letters.nfkd().filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}')).nfc().collect()
}

/// A text in lower case, without accents or markup, and with Greek letters spelt out.
pub(super) fn folded(text: &str) -> String {
    let mut text = text.to_owned();
    if memchr::memchr3(b'&', b'<', b'?', text.as_bytes()).is_some() {
        text = without_markup(&text);
    }
    if text.is_ascii() {
        text.make_ascii_lowercase();
        return text;
    }
    let mut plain = String::with_capacity(text.len());
    for letter in unaccented(&text).to_lowercase().chars() {
        match letter {
            'α'..='ω' => plain.extend([" ", GREEK[letter as usize - 'α' as usize], " "]),
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            _ => plain.push(letter),
        }
    }
    plain
}

fn without_markup(text: &str) -> String {
    const TAGS: [&str; 10] = ["i", "b", "em", "strong", "italic", "sub", "sup", "inf", "scp", "sc"];
    let is_tag = |name: &str| crate::cell::is_one_of(name.trim_start_matches('/'), &TAGS);
    let text = text.replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">");
    let mut plain = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(at) = rest.find(['&', '<', '?']) {
        let (before, mark, after) = (&rest[..at], rest.as_bytes()[at], &rest[at + 1..]);
        plain.push_str(before);
        let name = |end: u8| Some(&after[..after.bytes().take(10).position(|it| it == end)?]);
        rest = after;
        match (mark, name(b'>'), name(b';')) {
            (b'<', Some(tag), _) if is_tag(tag) => rest = &after[tag.len() + 1..],
            (b'&', _, Some(entity)) if !entity.contains(' ') => {
                plain.push(character_of(entity));
                rest = &after[entity.len() + 1..];
            }
            (b'&', ..) => plain.push_str(" and "),
            // It stands for a letter that an export could not encode, as in "fran?ais".
            (b'?', ..) if after.starts_with(char::is_lowercase) => {}
            _ => plain.push(mark.into()),
        }
    }
    plain + rest
}

/// What an HTML entity stands for, as far as it bears on a word.
fn character_of(entity: &str) -> char {
    const ACCENTS: [&str; 8] = ["acute", "grave", "uml", "circ", "tilde", "cedil", "ring", "slash"];
    let code = match entity.strip_prefix("#x") {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => entity.strip_prefix('#').and_then(|decimal| decimal.parse().ok()),
    };
    let greek = GREEK.iter().position(|&name| name == entity).map(|at| 'α' as u32 + at as u32);
    let accented = entity.chars().next().filter(|_| ACCENTS.iter().any(|it| entity.ends_with(it)));
    code.or(greek).and_then(char::from_u32).or(accented).unwrap_or(' ')
}

/// How many bytes two texts share at their starts, and then at their ends.
pub(super) fn shared_ends(a: &str, b: &str) -> (usize, usize) {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let rests = a[start..].iter().rev().zip(b[start..].iter().rev());
    (start, rests.take_while(|(a, b)| a == b).count())
}

/// Where one Latin letter is added, dropped or changed, or two are swapped, if that is all.
pub(super) fn slip_between(a: &str, b: &str) -> Option<usize> {
    if a.len().abs_diff(b.len()) > 1 {
        return None;
    }
    let (start, end) = shared_ends(a, b);
    let [a, b] = [a, b].map(|it| &it.as_bytes()[start..it.len() - end]);
    let is_slip =
        a.len().max(b.len()) == 1 || matches!((a, b), ([p, q], [r, s]) if p == s && q == r);
    (is_slip && a.iter().chain(b).all(u8::is_ascii_alphabetic)).then_some(start)
}
