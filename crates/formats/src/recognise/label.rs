//! Finds the label column, on good evidence only, and works out which value is positive.

use super::Survey;
use crate::cell::{Classes, class_key, is_plain_label, is_short_form, listed, parse_label, quoted};
use crate::sheet::Convention;
use crate::{ColumnKind, names};
use anyhow::{Result, bail};
use std::collections::HashMap;

/// Past this many spellings, a column is not looked at further as a set of classes.
const MOST_CLASSES: usize = 100;

/// The classes among some cells with their sizes, in the order in which they occur.
fn tally<'a>(cells: impl Iterator<Item = &'a str>, most: usize) -> Vec<(String, usize)> {
    let mut classes: Vec<(String, usize)> = Vec::new();
    let mut places: HashMap<&str, Option<usize>> = HashMap::new();
    for cell in cells {
        let place = *places.entry(cell).or_insert_with(|| {
            let key = class_key(cell)?;
            classes.iter().position(|class| class.0 == key).or_else(|| {
                classes.push((key, 0));
                Some(classes.len() - 1)
            })
        });
        place.into_iter().for_each(|place| classes[place].1 += 1);
        if classes.len() > most {
            break;
        }
    }
    classes
}

/// The different values of a column, up to a few more than two.
fn few_values(survey: &Survey, place: usize) -> Vec<String> {
    const MOST: usize = 4;
    let streamed = &survey.sheet.streamed;
    let Some((slot, scalar)) = streamed.slot(place) else {
        return tally(survey.sheet.columns[place].iter(), MOST)
            .into_iter()
            .map(|it| it.0)
            .collect();
    };
    let mut seen = Vec::new();
    for value in streamed.values[*slot..].iter().step_by(streamed.width).filter(|it| !it.is_nan()) {
        if !seen.contains(&value) {
            seen.push(value);
        }
        if seen.len() > MOST {
            break;
        }
    }
    seen.into_iter().map(|&value| (f64::from(value) + scalar.offset).to_string()).collect()
}

fn are_usual(values: &[String]) -> bool {
    !values.is_empty() && values.iter().all(|value| parse_label(value).is_some())
}

/// The column that the user named.
pub(super) fn chosen(survey: &Survey) -> Result<Option<usize>> {
    let by_kind = survey.chosen.iter().position(|kind| *kind == Some(ColumnKind::Label));
    let Some(name) = survey.options.label_column() else { return Ok(by_kind) };
    // A table with no headings has only the places of its columns to go by.
    let by_place = name.parse().ok().filter(|place| (1..=survey.headings.len()).contains(place));
    survey
        .find(name)
        .or_else(|unknown| by_place.map(|place: usize| place - 1).ok_or(unknown))
        .map(Some)
}

/// Whether [`find`] could take this column without being told to.
pub(super) fn is_candidate(survey: &Survey, place: usize, is_list: bool) -> bool {
    let (sheet, heading) = (survey.sheet, survey.headings[place].as_str());
    // Separators at the end of each line make columns that will be removed.
    let is_last = (place + 1..sheet.names.len()).all(|later| sheet.is_spare(later));
    is_last && (!is_list || sheet.convention == Convention::ClassLast)
        || names::LABELS.contains(&heading)
        || names::POSSIBLE_LABELS.contains(&heading)
}

fn headed<'a>(survey: &'a Survey, names: &'a [&str]) -> impl Iterator<Item = usize> {
    let places = names.iter().filter_map(|name| survey.headings.iter().position(|it| it == name));
    places.filter(|&place| survey.chosen[place].is_none())
}

/// The best column that has both the heading and the values of a label.
pub(crate) fn named_label(survey: &Survey) -> Option<usize> {
    let is_usual = |&place: &usize| are_usual(&few_values(survey, place));
    // ASReview and rarefind each add their decisions after the columns that they were given.
    let is_ours = |&place: &usize| survey.results[place];
    let ours = headed(survey, &["label"]).find(is_ours);
    let newest = headed(survey, &["asreview label"]).chain(ours).filter(is_usual).max();
    newest.or_else(|| headed(survey, names::LABELS).find(is_usual))
}

/// The one column that says include and exclude, or relevant and irrelevant, under any heading.
fn only_verdicts(survey: &Survey) -> Option<usize> {
    let mut found = (0..survey.headings.len()).filter(|&place| {
        let values = few_values(survey, place);
        let is_verdict = |value: &String| value.contains("clude") || value.contains("relevant");
        let has = |label| values.iter().any(|value| parse_label(value) == Some(label));
        survey.chosen[place].is_none()
            && are_usual(&values)
            && values.iter().all(is_verdict)
            && has(true)
            && has(false)
    });
    found.next().filter(|_| found.next().is_none())
}

pub(super) fn find(survey: &Survey) -> Result<Option<usize>> {
    if survey.options.no_label {
        return Ok(None);
    }
    if let Some(place) = chosen(survey)? {
        return Ok(Some(place));
    }
    let values = |place| few_values(survey, place);
    let last = survey.headings.len().checked_sub(1).filter(|&last| survey.chosen[last].is_none());
    // In a list of studies, an outcome is something that a study reports.
    let possible = || {
        headed(survey, names::POSSIBLE_LABELS)
            .filter(|&place| !survey.literature || survey.headings[place] != "outcome")
    };
    if let Some(positive) = survey.options.positive.as_deref().map(class_key) {
        let has_it =
            |&place: &usize| survey.sheet.columns[place].iter().any(|it| class_key(it) == positive);
        let usual = named_label(survey).into_iter().chain(headed(survey, names::LABELS));
        let found = usual.chain(possible()).chain(last).find(has_it);
        return match found.or_else(|| headed(survey, names::LABELS).chain(possible()).next()) {
            None => bail!(why_none(survey)),
            found => Ok(found),
        };
    }
    // A reference manager has a field called Label of its own, which people fill with anything.
    let is_meant = |&place: &usize| {
        let values = values(place);
        !survey.exported || values.is_empty() || values.iter().any(|value| is_plain_label(value))
    };
    let named = named_label(survey)
        .or_else(|| headed(survey, names::LABELS).find(is_meant))
        .or_else(|| possible().find(|&place| are_usual(&values(place))))
        .or_else(|| only_verdicts(survey));
    if named.is_some() || survey.literature {
        return Ok(named);
    }
    let is_plain = |place: usize| {
        let values = values(place);
        values.len() > 1 && values.iter().all(|value| is_plain_label(value))
    };
    let wants_classes = survey.options.finds_classes || !survey.options.classes.is_empty();
    let has_few_classes = |place: usize| {
        let classes = tally(survey.sheet.columns[place].iter(), MOST_CLASSES).len();
        classes <= (survey.sheet.rows / 2).clamp(2, MOST_CLASSES)
    };
    let is_class = |&last: &usize| {
        let says_so = survey.sheet.convention == Convention::ClassLast
            || possible().any(|place| place == last);
        says_so && has_few_classes(last)
    };
    Ok((last.filter(is_class))
        .or_else(|| last.filter(|&last| is_plain(last) && !(0..last).any(is_plain)))
        .or_else(|| possible().find(|&place| values(place).len() == 2))
        .or_else(|| possible().find(|&place| wants_classes && has_few_classes(place))))
}

/// What the values under a heading mean.
pub(crate) fn classes_of<'a>(heading: &str, cells: impl Iterator<Item = &'a str>) -> Classes {
    let classes = tally(cells, MOST_CLASSES);
    let has = |key: &str| classes.iter().any(|class| class.0 == key);
    let meanings: Vec<_> = classes.iter().map(|class| parse_label(&class.0)).collect();
    let is_review = heading.contains("include") || heading.starts_with("asreview");
    let is_word = |class: &(String, usize)| class.0.parse::<f64>().is_err();
    let says = |label| {
        let mut words = classes.iter().filter(|it| classes.len() <= 3 || !is_short_form(&it.0));
        words.any(|class| parse_label(&class.0) == Some(label))
    };
    let has_both = says(true) && says(false);
    match &classes[..] {
        _ if has("0") && has("-1") && is_review => Classes::MinusOneUnseen,
        [_, _, _, ..] if has("0") && has("-1") => Classes::Unknown,
        [_, _] if has("0") && has("-1") => two(&classes),
        _ if meanings.iter().all(Option::is_some) => Classes::Usual,
        // A stray word among yes and no is then reported with its line, and no label is lost.
        _ if has_both && classes.len() <= MOST_CLASSES && classes.iter().any(is_word) => {
            Classes::Usual
        }
        [_, _] => two(&classes),
        _ => Classes::Unknown,
    }
}

/// The rarer value is what a search is for. Of two that are as common, the later one in order.
fn two(classes: &[(String, usize)]) -> Classes {
    let rank = |(key, count): &(String, usize)| {
        let said = parse_label(key).filter(|_| key.parse::<f64>().is_err() && !is_short_form(key));
        (said.map_or(1, |positive| 2 * u8::from(positive)), std::cmp::Reverse(*count), key.clone())
    };
    let positive = usize::from(rank(&classes[1]) > rank(&classes[0]));
    Classes::Two {
        positive: classes[positive].0.clone(),
        negative: classes[1 - positive].0.clone(),
    }
}

/// The meaning of the label column, and why it has none if so.
pub(super) fn describe(
    survey: &Survey,
    place: usize,
    notes: &mut Vec<String>,
) -> Result<(Classes, Option<String>)> {
    let (file, name) = (&survey.sheet.source.name, &survey.sheet.names[place]);
    let (heading, cells) = (survey.headings[place].as_str(), &survey.sheet.columns[place]);
    let values =
        || tally(cells.iter(), MOST_CLASSES).into_iter().map(|it| it.0).collect::<Vec<_>>();
    if let Some(wanted) = &survey.options.positive {
        let positive = class_key(wanted).unwrap_or_default();
        if !values().is_empty()
            && !cells.iter().any(|cell| class_key(cell).as_ref() == Some(&positive))
        {
            bail!(
                "{file}: no record has {} in the column `{name}`, whose values are {}",
                quoted(wanted),
                listed(&values())
            );
        }
        return Ok((Classes::OneAgainstRest { positive }, None));
    }
    if !names::LABELS.contains(&heading) && chosen(survey)?.is_none() {
        notes.push(format!(
            "{file}: `{name}` is taken for the label; --label or --no-label changes that"
        ));
    }
    if let Some(classes) = super::target::describe(survey, place, notes)? {
        return Ok((classes, None));
    }
    let classes = classes_of(heading, cells.iter());
    if let Classes::Two { positive, negative } = &classes {
        let (positive, negative) = (quoted(positive), quoted(negative));
        notes.push(format!("{file}: {positive} is taken as positive and {negative} as negative; --positive changes that"));
    }
    let why = (classes == Classes::Unknown).then(|| match &values()[..] {
        [only] => format!("{file}: the column `{name}` has only one class, {}", quoted(only)),
        values => format!(
            "{file}: the column `{name}` has more than two classes, {}; choose one against the rest with --positive, learn them all with --goal learn, or name a number with --target",
            listed(values)
        ),
    });
    Ok((classes, why))
}

pub(super) fn why_none(survey: &Survey) -> String {
    let (file, names) = (&survey.sheet.source.name, &survey.sheet.names);
    if survey.sheet.vectors.is_some() {
        return format!(
            "{file} has no labels; give a table of labels as the file and this one with --vectors, \
             or the number of its label column with --label"
        );
    }
    let two_valued = (0..names.len()).rev().filter(|&place| few_values(survey, place).len() == 2);
    let mut two_valued: Vec<_> = two_valued.take(9).map(|place| &names[place]).collect();
    if two_valued.len() < 9 {
        two_valued.reverse();
    }
    let remedy = match two_valued.len() {
        0 => "add a column `label` of 1 and 0, or give --label and --positive \
              (no column has two values)"
            .to_owned(),
        _ => format!(
            "name one with --label (the columns with two values are {})",
            listed(&two_valued)
        ),
    };
    format!("{file}: no label column was found; {remedy}")
}
