//! What a column's heading says about it.

use std::collections::HashSet;

/// The headings of label columns, best first.
pub(crate) const LABELS: &[&str] = &[
    "label",
    "asreview label",
    "included",
    "label included",
    "final included",
    "included label",
    "included final",
    "included flag",
    "include",
    "relevant",
    "is relevant",
    "labels",
];

/// Headings that name a label only if the values look like one.
pub(crate) const POSSIBLE_LABELS: &[&str] =
    &["class", "target", "y", "outcome", "decision", "relevance", "inclusion"];

/// A heading in lower case with single spaces: `PassengerId` and `passenger_id` are the same.
pub(crate) fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len());
    let mut before = ' ';
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            let hump = before.is_lowercase() && letter.is_uppercase();
            if !words.is_empty() && (hump || !before.is_alphanumeric()) {
                words.push(' ');
            }
            words.extend(letter.to_lowercase());
        }
        before = letter;
    }
    words
}

pub(crate) fn is_identifier(heading: &str) -> bool {
    const ENDINGS: &[&str] =
        &["id", "uuid", "guid", "identifier", "url", "doi", "pmid", "pmcid", "isbn", "issn"];
    const WHOLE: &[&str] = &["key", "index", "row", "rownames", "accession number"];
    // As pandas names its index in a CSV file that it has read, and in Parquet.
    const STARTS: &[&str] = &["id ", "unnamed 0", "index level "];
    ENDINGS.contains(&last_word(heading))
        || WHOLE.contains(&heading)
        || STARTS.iter().any(|start| heading.starts_with(start))
}

/// Whether the column is an identifier if no value repeats.
pub(crate) fn may_identify(heading: &str) -> bool {
    const ENDINGS: &[&str] =
        &["number", "no", "nr", "code", "ref", "reference", "serial", "account", "name", "phone"];
    const WHOLE: &[&str] =
        &["case", "customer", "participant", "patient", "record", "sample", "subject", "user"];
    const QUANTITIES: &[&str] = &["aid", "cid", "oid", "pid", "uid"];
    let is_joined_id =
        heading.ends_with("id") && !QUANTITIES.iter().any(|it| heading.ends_with(it));
    ENDINGS.contains(&last_word(heading)) || WHOLE.contains(&heading) || is_joined_id
}

/// Postal codes are written as numbers, but are not quantities.
pub(crate) fn is_postal_code(heading: &str) -> bool {
    ["zip", "zip code", "zipcode", "postcode", "post code", "postal code"].contains(&heading)
}

pub(crate) fn is_text(heading: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "text",
        "title",
        "abstract",
        "description",
        "comment",
        "comments",
        "note",
        "notes",
        "message",
        "body",
        "summary",
        "smiles",
    ];
    ENDINGS.contains(&last_word(heading))
}

/// Whether a file's first line is a heading that can be told from a line of text.
pub(crate) fn is_usual(heading: &str) -> bool {
    const OTHERS: &[&str] = &["image", "file", "path", "sentence", "content", "review", "question"];
    is_text(heading)
        || is_identifier(heading)
        || [LABELS, POSSIBLE_LABELS, OTHERS].iter().any(|names| names.contains(&heading))
}

/// Whether the heading belongs to another stage's decision, as `label_abstract_screening` does.
pub(crate) fn is_earlier_result(heading: &str) -> bool {
    LABELS.contains(&heading)
        || heading.starts_with("asreview ")
        || ["label abstract", "label input", "exclusion reason", "reason for exclusion"]
            .iter()
            .any(|start| heading.starts_with(start))
}

/// For each heading, whether it is among those that an export of a project puts after the records'
/// own, from `label` to `duplicate_of`, or that a second export has renamed.
pub(crate) fn exported_results(headings: &[String]) -> Vec<bool> {
    let find = |name: &str| headings.iter().rposition(|heading| heading == name);
    let last = find("duplicate of row").or(find("duplicate of"));
    let block = match [find("label"), find("score"), find("rank"), last] {
        [Some(first), Some(_), Some(_), Some(last)] if first < last => first..last + 1,
        _ => 0..0,
    };
    let added: HashSet<&str> = headings[block.clone()].iter().map(String::as_str).collect();
    let is_second = find("score input").and(find("rank input")).is_some();
    let is_result = |(place, heading): (usize, &String)| {
        block.contains(&place) || is_second && added.contains(heading.trim_end_matches(" input"))
    };
    headings.iter().enumerate().map(is_result).collect()
}

/// Whether, beside titles and abstracts, this is where a screener wrote about the decision.
pub(crate) fn is_screening_remark(heading: &str) -> bool {
    const STEMS: &[&str] =
        &["comment", "decision", "exclu", "inclu", "note", "reason", "reviewer", "screen"];
    heading.split(' ').any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

fn last_word(heading: &str) -> &str {
    heading.rsplit(' ').next().unwrap_or_default()
}
