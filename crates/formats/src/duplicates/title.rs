//! How alike two titles are.

use super::spelling::{GREEK, folded, letters_of, shared_ends, slip_between, words};
use super::title_notes::without_notes;
use std::sync::OnceLock;

/// Words are aligned in quadratic time, so no more than these are. Real titles have up to 60.
const MOST_WORDS: usize = 100;
/// For the same reason, a cell that holds a whole text is cut here.
const MOST_LETTERS: usize = 1000;

/// Databases add, drop and change these freely.
const FILLERS: &[&str] = &["a", "an", "and", "the", "of", "s", "r", "tm", "sub", "sup", "inf"];
/// These do not make two titles alike.
const PREPOSITIONS: &[&str] = &["as", "at", "by", "for", "from", "in", "on", "to", "with"];
/// These make a title that of an answer to, or a correction of, the work that it names.
const FOLLOW_UPS: &[&str] = &[
    "addendum",
    "comment",
    "commentary",
    "correction",
    "corrigendum",
    "errata",
    "erratum",
    "re",
    "rejoinder",
    "replies",
    "reply",
    "respond",
    "responds",
    "retraction",
];
/// These name a section that a journal has in every issue.
const SECTIONS: &[&str] = &["editor", "editorial", "editors", "foreword", "issue", "preface"];

pub(super) struct Title<'a> {
    written: &'a str,
    /// Letters and digits only, in lower case, without accents and the notes of databases.
    pub letters: String,
    /// Most records are like no other, and never need them.
    words: OnceLock<Vec<String>>,
    specificity: OnceLock<Specificity>,
}

/// How two titles compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Likeness {
    /// One is missing.
    Unknown,
    Unrelated,
    /// One is a correction of the other, or a reply to it.
    FollowUp,
    /// They differ in a numeral, as the parts of a series do.
    Renumbered,
    /// They share about half of their words, as two translations do.
    Related,
    /// They share most.
    Similar,
    /// The words in which they differ look like slips, but may be other words.
    Misspelt,
    /// One is the start or the end of the other.
    Extended,
    /// They differ in spelling at most.
    Same,
}

/// How unlikely it is that another work by the same author has a title.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Specificity {
    /// As "Editorial" or "Reply to Smith".
    Generic,
    Telling,
    Long,
}

impl<'a> Title<'a> {
    pub fn new(written: &'a str) -> Self {
        let written = &written[..written.floor_char_boundary(MOST_LETTERS)];
        let mut letters = letters_of(plain(written));
        if matches!(&*letters, "untitled" | "notitle" | "notitleavailable" | "notavailable") {
            letters.clear();
        }
        Self { written, letters, words: OnceLock::new(), specificity: OnceLock::new() }
    }

    fn words(&self) -> &[String] {
        self.words
            .get_or_init(|| words(&plain(self.written)).take(MOST_WORDS).map(canonical).collect())
    }

    /// Whether it is in brackets, or in another script, and so may have a twin in another language.
    pub fn may_be_translated(&self) -> bool {
        self.written.trim_start_matches('"').starts_with('[') || !self.letters.is_ascii()
    }

    pub fn specificity(&self) -> Specificity {
        *self.specificity.get_or_init(|| {
            let words = self.words();
            let is_stock =
                |word: &String| [SECTIONS, FOLLOW_UPS].iter().any(|it| it.contains(&&**word));
            // Chinese has no spaces, but three bytes to a character.
            let is_phrase = words.len() >= 3 || !self.letters.is_ascii();
            match (self.letters.len(), words.iter().any(is_stock)) {
                (60.., true) | (35.., false) => Specificity::Long,
                (40.., true) => Specificity::Telling,
                (16.., false) if is_phrase => Specificity::Telling,
                _ => Specificity::Generic,
            }
        })
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let (a, b) = (&self.letters, &other.letters);
        if a.is_empty() || b.is_empty() {
            return Likeness::Unknown;
        }
        if a == b {
            return Likeness::Same;
        }
        let [ours, theirs] = unmatched_words(self.words(), other.words());
        let is_whole = self.words().len().max(other.words().len()) < MOST_WORDS;
        if is_whole && are_spellings(&ours, &theirs) {
            return Likeness::Same;
        }
        let [short, long] = if a.len() < b.len() { [self, other] } else { [other, self] };
        let [unmatched, added] =
            if a.len() < b.len() { [&ours, &theirs] } else { [&theirs, &ours] };
        let whole = count_content(short.words().iter().map(String::as_str));
        let shared = whole - count_content(unmatched.iter().copied());
        if 5 * shared < 2 * whole || shared == 0 {
            return Likeness::Unrelated;
        }
        let is_at_an_end =
            long.letters.starts_with(&short.letters) || long.letters.ends_with(&short.letters);
        // A title may be cut within a word, but "part i" is not "part ii" cut short.
        let has_numeral = |words: &[&str]| words.iter().any(|word| is_numeral(word));
        let is_follow_up = |words: &[&str]| words.iter().any(|word| FOLLOW_UPS.contains(word));
        let is_renumbered = has_numeral(unmatched) && has_numeral(added) && shared + 2 >= whole;
        if is_follow_up(unmatched) != is_follow_up(added) {
            Likeness::FollowUp
        } else if is_renumbered {
            Likeness::Renumbered
        } else if is_at_an_end && (unmatched.is_empty() || long.letters.starts_with(&short.letters))
        {
            Likeness::Extended
        } else if is_whole && are_slips(&ours, &theirs) {
            Likeness::Misspelt
        } else if 4 * shared >= 3 * whole {
            Likeness::Similar
        } else {
            Likeness::Related
        }
    }
}

/// Without a leading article too, which some databases drop, so that copies sort together.
fn plain(title: &str) -> String {
    let mut title = without_notes(folded(title));
    let start = title.trim_start_matches([' ', '"']);
    if let Some(rest) = ["the ", "an ", "a "].iter().find_map(|article| start.strip_prefix(article))
    {
        title.drain(..title.len() - rest.len());
    }
    title
}

/// One form for "II", "two" and "2", and for British and American spellings.
fn canonical(word: &str) -> String {
    const ROMAN: [&str; 10] = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"];
    const NAMED: [&str; 10] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    match [ROMAN, NAMED].iter().find_map(|names| names.iter().position(|&name| name == word)) {
        Some(at) => (at + 1).to_string(),
        None if word == "vs" => "versus".to_owned(),
        None if word.len() > 4 => word.replace("ae", "e").replace("oe", "e"),
        None => word.to_owned(),
    }
}

fn is_numeral(word: &str) -> bool {
    word.len() == 1 && word != "s" || word.contains(char::is_numeric)
}

fn count_content<'a>(words: impl Iterator<Item = &'a str>) -> usize {
    words.filter(|word| !FILLERS.contains(word) && !PREPOSITIONS.contains(word)).count()
}

/// Whether the words that two titles do not share leave the meaning as it is. A Greek letter is
/// often lost on its way, but one in the place of another is another thing.
fn are_spellings(ours: &[&str], theirs: &[&str]) -> bool {
    let [ours, theirs] =
        [ours, theirs].map(|words| words.iter().filter(|word| !FILLERS.contains(word)));
    (ours.clone().next().is_none() || theirs.clone().next().is_none())
        && ours.chain(theirs).all(|word| GREEK.contains(word))
}

/// Whether the words that two titles do not share pair off into words that are mostly the same.
fn are_slips(ours: &[&str], theirs: &[&str]) -> bool {
    const OPPOSITES: &[&str] =
        &["endo", "exo", "hyper", "hypo", "inter", "intra", "macro", "micro", "post", "pre"];
    let prefix = |word: &str| OPPOSITES.iter().position(|prefix| word.starts_with(prefix));
    let is_slip = |(a, b): (&&str, &&str)| {
        let (start, end) = shared_ends(a, b);
        let is_close = start >= 2 && 5 * (start + end) >= 3 * a.len().max(b.len())
            || a.len() == b.len() && slip_between(a, b).is_some();
        a.len().min(b.len()) >= 4 && a.is_ascii() && is_close && prefix(a) == prefix(b)
    };
    let [ours, theirs] =
        [ours, theirs].map(|words| words.iter().filter(|word| !FILLERS.contains(word)));
    ours.clone().count() == theirs.clone().count() && ours.zip(theirs).all(is_slip)
}

/// Allows one slip in a long word, past any prefix that could reverse it, as in "atypical" or
/// "macrovascular".
fn is_same_word(a: &str, b: &str) -> bool {
    let is_initial_of = |letter: &str, name: &str| {
        letter.len() == 1 && name.starts_with(letter) && GREEK.contains(&name)
    };
    let is_plural_of =
        |plural: &str, one: &str| one.len() >= 3 && plural.strip_suffix('s') == Some(one);
    if a.as_bytes().first() != b.as_bytes().first() {
        return false;
    }
    a == b
        || a.len().max(b.len()) >= 6
            && slip_between(a, b).is_some_and(|at| at >= 2)
            && !is_numeral(a)
        || is_plural_of(a, b)
        || is_plural_of(b, a)
        || is_initial_of(a, b)
        || is_initial_of(b, a)
}

/// How many of `parts`, if two or more, run together into `word`, as "non small" does.
fn parts_of(word: &str, parts: &[String]) -> Option<usize> {
    let mut rest = word;
    for (count, part) in (1..).zip(parts) {
        rest = rest.strip_prefix(part.as_str())?;
        if rest.is_empty() {
            return Some(count).filter(|&count| count > 1);
        }
    }
    None
}

/// The words of each title that are left over by their longest common subsequence.
fn unmatched_words<'a>(a: &'a [String], b: &'a [String]) -> [Vec<&'a str>; 2] {
    // How many words of each title match, from these places on.
    let step = |i: usize, j: usize| {
        if is_same_word(&a[i], &b[j]) {
            return Some((1, 1));
        }
        let split_in_b = parts_of(&a[i], &b[j..]).map(|count| (1, count));
        split_in_b.or_else(|| parts_of(&b[j], &a[i..]).map(|count| (count, 1)))
    };
    let width = b.len() + 1;
    let mut matched = vec![0; (a.len() + 1) * width];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            let skipping = matched[(i + 1) * width + j].max(matched[i * width + j + 1]);
            let taking = step(i, j).map_or(0, |(m, n)| m + n + matched[(i + m) * width + j + n]);
            matched[i * width + j] = skipping.max(taking);
        }
    }
    let (mut i, mut j) = (0, 0);
    let [mut ours, mut theirs] = [Vec::new(), Vec::new()];
    while i < a.len() && j < b.len() {
        let best = matched[i * width + j];
        if matched[(i + 1) * width + j] == best {
            ours.push(a[i].as_str());
            i += 1;
        } else if matched[i * width + j + 1] == best {
            theirs.push(b[j].as_str());
            j += 1;
        } else {
            let (m, n) = step(i, j).expect("only a match can have raised the count");
            (i, j) = (i + m, j + n);
        }
    }
    ours.extend(a[i..].iter().map(String::as_str));
    theirs.extend(b[j..].iter().map(String::as_str));
    [ours, theirs]
}
