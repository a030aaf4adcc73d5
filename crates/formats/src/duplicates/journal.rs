//! The names of journals and proceedings.

use super::spelling::{folded, words};

const MOST_LETTERS: usize = 300;

/// An abbreviation may leave these out.
const MINOR: &[&str] = &[
    "a",
    "and",
    "annual",
    "d",
    "de",
    "der",
    "des",
    "di",
    "du",
    "et",
    "for",
    "fur",
    "in",
    "l",
    "la",
    "of",
    "on",
    "proceedings",
    "the",
    "und",
    "y",
];

/// Whether two names can be one journal's: in full or abbreviated, with or without a subtitle, a
/// place or a second name.
pub(super) fn may_be_same(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    let [a, b] = [a, b].map(|name| folded(&name[..name.floor_char_boundary(MOST_LETTERS)]));
    let (ours, theirs) = (names_in(&a), names_in(&b));
    ours.iter().any(|a| theirs.iter().any(|b| abbreviates(a, b) || abbreviates(b, a)))
        || is_named_in(&a, &b)
        || is_named_in(&b, &a)
}

fn unnumbered_words(name: &str) -> impl Iterator<Item = &str> + Clone {
    words(name).filter(|word| !word.starts_with(char::is_numeric))
}

/// The words of each name in "Acta X (Oslo) = Journal of X [Tidsskrift for X]".
fn names_in(cell: &str) -> Vec<Vec<&str>> {
    let names = cell.split(['=', '/', '[']).filter_map(|name| name.split('(').next());
    // What follows a colon may be a section, which is part of the name, or a subtitle.
    let names = names.flat_map(|name| name.split([':', ';']).take(1).chain([name]));
    let mut names: Vec<Vec<&str>> = names.map(|name| unnumbered_words(name).collect()).collect();
    names.retain(|name| !name.is_empty() && name[..] != ["electronic", "resource"]);
    names.dedup();
    names.truncate(6);
    names
}

/// Whether a long name is all in another, as that of a conference is in the title of its
/// proceedings. A short one is in those of other journals too.
fn is_named_in(name: &str, cell: &str) -> bool {
    let mut major = unnumbered_words(name).filter(|word| word.len() > 1 && !MINOR.contains(word));
    major.clone().count() >= 4 && major.all(|word| words(cell).any(|other| other == word))
}

/// Whether the letters of `short` can be dealt out to the first words of `long`, so that each gets
/// its initial and then some of its other letters, in order. That covers "Natl Acad Sci", "JAMA"
/// and "Jthoracsurg".
fn abbreviates(short: &[&str], long: &[&str]) -> bool {
    // A single letter may name a series, as in "Physical Review A".
    let is_kept = |word: &&&str| word.len() == 1 || !MINOR.contains(word);
    let letters: Vec<u8> = short.iter().filter(is_kept).flat_map(|word| word.bytes()).collect();
    // Which counts of letters the words so far can have taken.
    let mut taken = vec![false; letters.len() + 1];
    taken[0] = true;
    for word in long {
        let mut next = if MINOR.contains(word) { taken.clone() } else { vec![false; taken.len()] };
        for start in (0..letters.len()).filter(|&at| taken[at] && letters[at] == word.as_bytes()[0])
        {
            let mut end = start;
            for byte in word.bytes() {
                if letters.get(end) == Some(&byte) {
                    end += 1;
                    next[end] = true;
                }
            }
        }
        taken = next;
        if taken[letters.len()] {
            return !letters.is_empty();
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::may_be_same;

    #[test]
    fn knows_a_journal_by_its_abbreviations() {
        let spellings = [
            "The Journal of Roof and Wall Ecology",
            "J Roof Wall Ecol",
            "J.Roof Wall Ecol.",
            "Jroofwallecol",
            "JRWE",
            "Journal of roof & wall ecology : official journal of the Moss Society",
            "Journal of Roof and Wall Ecology (Oslo, Norway : 1990)",
            "Tak og mur = Journal of roof and wall ecology",
        ];
        for name in spellings {
            assert!(may_be_same(name, spellings[0]) && may_be_same(spellings[1], name), "{name}");
            for other in ["Journal of Moss Ecology", "European Roof Journal", "Roof"] {
                assert!(!may_be_same(name, other), "{name} and {other}");
            }
        }
    }
}
