//! The authors of a publication.

use super::spelling::{folded, slip_between, unaccented, words};
use crate::cell::is_one_of;

/// So much of a list is read. Databases cut long lists at different places.
const MOST_LETTERS: usize = 200;

/// Databases keep, drop or move these.
const AFFIXES: &[&str] = &[
    "al", "and", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "et", "jr",
    "la", "le", "sr", "st", "van", "von",
];
/// These stand where no person is named.
const NOBODY: &[&str] = &[
    "anon",
    "anonymous",
    "association",
    "collaboration",
    "collaborators",
    "committee",
    "consortium",
    "group",
    "investigators",
    "society",
    "unknown",
];

pub(super) struct Authors {
    first: Person,
    /// The names of them all, without initials.
    names: Vec<String>,
}

/// How two lists of authors compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Authorship {
    Different,
    Unknown,
    /// The first authors are not clearly one, but the lists overlap, as if in another order.
    Overlapping,
    SameFirst,
}

/// A name, as "Smith, J.", "Smith J" or "Jane Smith".
struct Person {
    names: Vec<String>,
    initials: Vec<char>,
}

impl Authors {
    /// There are none if the first is not a person.
    pub fn new(list: &str) -> Option<Self> {
        // A question mark stands for a letter that an export could not encode.
        let list = unaccented(&list[..list.floor_char_boundary(MOST_LETTERS)]).replace('?', "");
        let first = list.split([';', '\n', '，', '、']).next()?.split(" and ").next()?;
        let first = Person::new(first.split("', ").next()?)?;
        let mut names: Vec<String> =
            words(&list).filter(|word| !is_initials(word)).filter_map(name_of).collect();
        names.sort_unstable();
        names.dedup();
        Some(Self { first, names })
    }

    /// The first name that is written out, which in most databases is the surname.
    pub fn surname(&self) -> &str {
        &self.first.names[0]
    }

    pub fn compare(&self, other: &Self) -> Authorship {
        if self.first.may_be(&other.first) {
            return Authorship::SameFirst;
        }
        let shared = self.names.iter().filter(|name| other.names.contains(name)).count();
        let fewest = self.names.len().min(other.names.len());
        let [ours, theirs] = [self, other].map(|it| it.first.names.concat());
        // A surname of several parts may be run together, as in "AlBatran".
        let is_part = |part: &str, whole: &str| part.len() >= 4 && whole.contains(part);
        let has_part_of = |of: &Person, whole: &str| of.names.iter().any(|it| is_part(it, whole));
        if shared > 0 && 2 * shared >= fewest
            || has_part_of(&self.first, &theirs)
            || has_part_of(&other.first, &ours)
        {
            Authorship::Overlapping
        } else {
            Authorship::Different
        }
    }
}

impl Person {
    fn new(written: &str) -> Option<Self> {
        // A comma follows either a surname or a whole name.
        let mut parts = written.split(',');
        let (head, next) = (parts.next()?, parts.next().unwrap_or_default());
        // As "[No author name available]" and "[No authors listed]".
        let is_placeholder = head.to_ascii_lowercase().contains("no author");
        if is_placeholder || words(head).any(|word| is_one_of(word, NOBODY)) {
            return None;
        }
        let goes_on =
            words(head).count() == 1 || !words(head).any(is_initials) && parts.next().is_none();
        let mut person = Self { names: Vec::new(), initials: Vec::new() };
        for (at, word) in words(head).chain(words(next).filter(|_| goes_on)).take(8).enumerate() {
            // "LI X" starts with a surname, and "JK Smith" and "J. Smith" do not.
            let is_surname = at == 0 && word.len() > 1 && !head.contains(char::is_lowercase);
            if is_initials(word) && !is_surname {
                person.initials.extend(word.to_lowercase().chars());
            } else if words(head).count() == 1 && at == 0 {
                // Alone, "Le" and "Du" are surnames.
                person.names.push(spelt_plainly(word));
            } else {
                person.names.extend(name_of(word));
            }
        }
        if person.names.is_empty() {
            person.names.extend(words(head).find(|word| !is_initials(word)).map(spelt_plainly));
        }
        (!person.names.is_empty()).then_some(person)
    }

    fn has(&self, name: &str) -> bool {
        let is_misspelt =
            |own: &str| own.len().max(name.len()) >= 6 && slip_between(own, name).is_some();
        self.names.iter().any(|own| own == name || is_misspelt(own))
    }

    /// Whether a name is shared, and what is left of each could be the same given name.
    fn may_be(&self, other: &Self) -> bool {
        let rest = |of: &Self, than: &Self| -> Vec<char> {
            let unshared = of.names.iter().filter(|name| !than.has(name));
            unshared
                .filter_map(|name| name.chars().next())
                .chain(of.initials.iter().copied())
                .collect()
        };
        self.names.iter().any(|name| other.has(name)) && {
            let (ours, theirs) = (rest(self, other), rest(other, self));
            ours.is_empty() || theirs.is_empty() || ours.iter().any(|it| theirs.contains(it))
        }
    }
}

fn is_initials(word: &str) -> bool {
    word.chars().count() <= 3 && word.chars().all(char::is_uppercase)
}

fn name_of(word: &str) -> Option<String> {
    let is_name = !is_one_of(word, AFFIXES) && !word.starts_with(char::is_numeric);
    is_name.then(|| spelt_plainly(word))
}

/// One form for "Müller", "Mueller" and "MULLER".
fn spelt_plainly(name: &str) -> String {
    folded(name).replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(a: &str, b: &str) -> Authorship {
        Authors::new(a).unwrap().compare(&Authors::new(b).unwrap())
    }

    #[test]
    fn knows_an_author_in_each_database_s_spelling() {
        let spellings = [
            "Müller, Jan K.; Roe, B.",
            "Muller JK, Roe B, Doe C.",
            "Muller J.K., Roe B.",
            "J. K. Müller and B. Roe",
            "Jan Muller; Bo Roe",
            "MULLER, JK",
            "Mueller, J.",
            "M?ller, J. and Roe, B.",
            "von Muller Jr, J.",
            "['Müller, Jan', 'Roe, Bo']",
        ];
        for a in spellings {
            for b in spellings {
                assert_eq!(compare(a, b), Authorship::SameFirst, "{a} and {b}");
            }
            for other in ["Muller, P.", "Roe B, Muller JK, Doe C.", "Jan Smith", "von Berg, J."] {
                assert_ne!(compare(a, other), Authorship::SameFirst, "{a} and {other}");
            }
        }
    }

    #[test]
    fn knows_a_list_in_another_order_and_a_list_of_nobody() {
        assert_eq!(compare("Hart A, Lund B", "Lund, B.; Hart, A."), Authorship::Overlapping);
        assert_eq!(compare("Hart A, Lund B", "Moss, A.; Reed, B."), Authorship::Different);
        assert_eq!(compare("Author, A.", "A. Author"), Authorship::SameFirst);
        assert_eq!(compare("Le T", "Le, Thanh"), Authorship::SameFirst);
        for nobody in ["", "[No author name available]", "Anonymous", "The Moss Study Group"] {
            assert!(Authors::new(nobody).is_none(), "{nobody}");
        }
    }
}
