//! Authors as reference managers need them: one at a time, and as `Surname, Given names`.

/// One author.
#[derive(Debug, PartialEq)]
pub(super) enum Author {
    /// With a comma after the surname.
    Person(String),
    /// An organisation, or a name that cannot be divided.
    Whole(String),
}

/// The authors in a list, however a database spells it.
pub(super) fn authors(list: &str) -> impl Iterator<Item = Author> {
    let is_placeholder = |name: &str| name.starts_with('[') || name.starts_with("et al");
    let names = split(list).into_iter().map(str::trim);
    names.filter(move |name| !name.is_empty() && !is_placeholder(name)).map(author)
}

fn split(list: &str) -> Vec<&str> {
    let list = list.trim();
    // As pandas writes a list.
    if list.starts_with("['") && list.ends_with("']") && list.len() >= 4 {
        return list[2..list.len() - 2].split("', '").collect();
    }
    if list.contains([';', '|', '\n']) {
        return list.split([';', '|', '\n']).collect();
    }
    // An organisation may have a comma or an "and" in its name.
    let has_person = |part: &str| !is_organisation(part) && part.contains([',', ' ']);
    match list.split_once(" and ") {
        Some((head, last)) if head.ends_with(',') && !head.contains('.') && has_person(head) => {
            head.split(',').chain([last]).collect()
        }
        Some((head, _)) if has_person(head) => list
            .split(" and ")
            .flat_map(|part| split_at_commas(part.trim_end_matches(',')))
            .collect(),
        _ => split_at_commas(list),
    }
}

/// Splits `Roe A, Doe B`, `Roe, A., Doe, B.` and `Ann Roe, Bo Doe, Cy Poe`, but not `van Roe, Ann`.
fn split_at_commas(list: &str) -> Vec<&str> {
    let parts: Vec<&str> = list.split(", ").collect();
    let is_given = |part: &str| part.split_whitespace().all(is_initials);
    let has_initials = |part: &&str| !is_given(part) && part.split_whitespace().any(is_initials);
    let is_full = |part: &&str| part.contains(' ') && !is_given(part);
    if parts.len() > 2 && parts.chunks(2).all(|pair| pair.len() == 2 && is_given(pair[1])) {
        let mut rest = list;
        let take = |pair: &[&str]| {
            let (name, after) = rest.split_at(pair[0].len() + 2 + pair[1].len());
            rest = after.strip_prefix(", ").unwrap_or(after);
            name
        };
        return parts.chunks(2).map(take).collect();
    }
    let starts_with_person = parts.first().is_some_and(|first| !is_organisation(first));
    let is_list = parts.first().is_some_and(has_initials) && parts.get(1).is_some_and(is_full)
        || parts.len() > 2 && parts.iter().all(is_full);
    if starts_with_person && is_list { parts } else { vec![list] }
}

fn author(name: &str) -> Author {
    if name.ends_with(',') || is_organisation(name) {
        return Author::Whole(name.trim_end_matches(',').to_owned());
    }
    match name.split_once(", ") {
        // In a name that is all capitals, or with four of them, they may be a given name.
        Some((surname, given))
            if is_initials(given) && given.len() <= 3 && surname.contains(char::is_lowercase) =>
        {
            return Author::Person(format!("{surname}, {}", dotted(given)));
        }
        _ if name.contains(',') => return Author::Person(name.to_owned()),
        _ => {}
    }
    let mut words: Vec<&str> = name.split_whitespace().collect();
    let is_suffix = |word: &mut &str| ["Jr", "Sr", "2nd", "3rd"].contains(&word.trim_matches('.'));
    let suffix = words.pop_if(is_suffix).map(|word| format!(", {word}")).unwrap_or_default();
    if words.len() < 2 || !name.contains(char::is_uppercase) {
        return Author::Whole(name.to_owned());
    }
    let initials = words[1..].iter().rev().take_while(|word| is_initials(word)).count();
    if initials > 0 && !words[0].ends_with('.') {
        let (surname, initials) = words.split_at(words.len() - initials);
        let initials: Vec<String> = initials.iter().map(|word| dotted(word)).collect();
        return Author::Person(format!("{}, {}{suffix}", surname.join(" "), initials.join(" ")));
    }
    // The surname starts at a particle such as "van", and is otherwise the last word.
    let particle = (1..words.len()).find(|&at| words[at].starts_with(char::is_lowercase));
    let (given, surname) = words.split_at(particle.unwrap_or(words.len() - 1));
    Author::Person(format!("{}, {}{suffix}", surname.join(" "), given.join(" ")))
}

/// `AB` as `A. B.`, since a citation style would shorten it to `A.`.
fn dotted(initials: &str) -> String {
    let bare = initials.trim_end_matches('.');
    if bare.contains(['.', '-']) {
        return initials.to_owned();
    }
    bare.chars().map(|letter| format!("{letter}.")).collect::<Vec<_>>().join(" ")
}

fn is_initials(word: &str) -> bool {
    let mut letters = word.chars().filter(|letter| !matches!(letter, '.' | '-'));
    (1..=4).contains(&letters.clone().count()) && letters.all(char::is_uppercase)
}

fn is_organisation(name: &str) -> bool {
    const WORDS: &[&str] = &["of", "for", "the", "team", "trial", "study", "board", "panel", "inc"];
    const STEMS: &[&str] = &[
        "academy",
        "administration",
        "agency",
        "association",
        "center",
        "centre",
        "collaborat",
        "college",
        "commission",
        "committee",
        "consortium",
        "council",
        "department",
        "foundation",
        "group",
        "initiative",
        "institut",
        "investigators",
        "ministry",
        "network",
        "organi",
        "program",
        "project",
        "service",
        "society",
        "universit",
    ];
    let starts = |word: &str, stem: &str| {
        word.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem))
    };
    // What follows a comma may be a given name, and a lone word before one is a surname.
    let head = name.split(',').next().unwrap_or_default();
    let words = || head.split_whitespace().filter(|word| !is_initials(word));
    words().nth(1).is_some()
        && words().any(|word| {
            crate::cell::is_one_of(word, WORDS) || STEMS.iter().any(|stem| starts(word, stem))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(list: &str) -> String {
        let spell = |author| match author {
            Author::Person(name) => name,
            Author::Whole(name) => format!("({name})"),
        };
        authors(list).map(spell).collect::<Vec<_>>().join(" / ")
    }

    #[test]
    fn each_database_s_list_gives_persons() {
        for (list, expected) in [
            ("Roe AB, van Doe C.-D., Poe E Jr.", "Roe, A. B. / van Doe, C.-D. / Poe, E., Jr."),
            ("Roe A, O'Doe RE.", "Roe, A. / O'Doe, R. E."),
            ("Roe A, Doe B, Owl Study Group", "Roe, A. / Doe, B. / (Owl Study Group)"),
            ("Roe L.N.; Doe J.", "Roe, L.N. / Doe, J."),
            ("Roe, A., Doe, B. C.", "Roe, A. / Doe, B. C."),
            ("Roe, A. and Doe, Cy", "Roe, A. / Doe, Cy"),
            ("Roe, Ann M; Doe, Bo; ", "Roe, Ann M / Doe, Bo"),
            ("Ann Roe|Bo van der Doe|J. K. Poe", "Roe, Ann / van der Doe, Bo / Poe, J. K."),
            ("Ann Roe, Bo Doe, and Cy Poe", "Roe, Ann / Doe, Bo / Poe, Cy"),
            ("Ann Roe, Bo Doe, Cy Poe", "Roe, Ann / Doe, Bo / Poe, Cy"),
            ("['Roe, Ann', 'Doe, Bo']", "Roe, Ann / Doe, Bo"),
            ("van Roe, Ann Mary", "van Roe, Ann Mary"),
            ("Roe-Doe, PS; ROE, ANN", "Roe-Doe, P. S. / ROE, ANN"),
            ("Roe C D", "Roe, C. D."),
            ("Office of Owls, Bats and Moths", "(Office of Owls, Bats and Moths)"),
            ("Food and Drug Administration", "(Food and Drug Administration)"),
            ("王小明; Anonymous", "(王小明) / (Anonymous)"),
            ("[No author name available]", ""),
        ] {
            assert_eq!(spelt(list), expected);
        }
    }
}
