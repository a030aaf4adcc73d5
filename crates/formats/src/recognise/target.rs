//! Labels that are not yes or no: several classes, or a number.

use super::{Survey, notation_of};
use crate::cell::{
    ClassNames, Classes, Notation, is_missing, listed, parse_label, parse_number, quoted,
    tally_classes,
};
use crate::{DecimalMark, ReadOptions};
use anyhow::{Result, bail, ensure};
use rarefind_core::Target;

/// A value that is this rare among yes and no is a slip, not a class.
const MOST_SLIPS: usize = 2;

/// What the label column means, if the options or its values make it another target than two classes.
pub(super) fn describe(
    survey: &Survey,
    place: usize,
    notes: &mut Vec<String>,
) -> Result<Option<Classes>> {
    let (file, name) = (&survey.sheet.source.name, &survey.sheet.names[place]);
    if survey.options.target.is_some() {
        let notation = number_notation(survey, place)?;
        return Ok(Some(Classes::Number {
            notation,
            lower_is_better: survey.options.lower_is_better,
        }));
    }
    let cells = survey.sheet.columns[place].iter();
    let found = several_classes(cells, survey.options);
    let found = found.map_err(|error| error.context(format!("{file}: the column `{name}`")))?;
    if let Some(names) = found.as_ref().filter(|_| survey.options.classes.is_empty()) {
        let names = names.names();
        notes.push(format!("{file}: `{name}` has {} classes: {}", names.len(), listed(names)));
    }
    Ok(found.map(Classes::Several))
}

/// The classes that the user listed, or else those of the cells if the goal allows over two.
pub(crate) fn several_classes<'a>(
    cells: impl Iterator<Item = &'a str>,
    options: &ReadOptions,
) -> Result<Option<ClassNames>> {
    if options.positive.is_some() {
        return Ok(None);
    }
    if !options.classes.is_empty() {
        return ClassNames::new(&options.classes).map(Some);
    }
    if !options.finds_classes {
        return Ok(None);
    }
    let classes = tally_classes(cells);
    if classes.len() < 3 || is_yes_or_no(&classes) {
        return Ok(None);
    }
    let rows: usize = classes.iter().map(|(_, size)| size).sum();
    let is_fraction = |(name, _): &(String, usize)| {
        let number =
            parse_number(name, DecimalMark::Point).or(parse_number(name, DecimalMark::Comma));
        number.is_some_and(|number| number.fract() != 0.0)
    };
    let is_crowded =
        classes.len() > 20 && (classes.len() > rows / 2 || classes.iter().any(is_fraction));
    ensure!(
        !is_crowded && classes.len() <= Target::MOST_CLASSES,
        "it has too many different values to be classes; if it is a number, name it with --target"
    );
    Ok(Some(Vec::from_iter(classes.into_iter().map(|(name, _)| name)).into()))
}

/// Whether the values are spellings of yes and no, but for slips that must be reported.
fn is_yes_or_no(classes: &[(String, usize)]) -> bool {
    let is_number = |name: &str| parse_number(name, DecimalMark::Point).is_some();
    if classes.iter().all(|(name, _)| is_number(name)) {
        return false;
    }
    let rows_of = |label| -> usize {
        classes.iter().filter(|(name, _)| parse_label(name) == label).map(|(_, size)| size).sum()
    };
    let others =
        classes.iter().filter(|(name, _)| !is_missing(name) && parse_label(name).is_none());
    let largest_other = others.map(|&(_, size)| size).max().unwrap_or(0);
    largest_other <= MOST_SLIPS && rows_of(Some(true)).min(rows_of(Some(false))) > largest_other
}

fn number_notation(survey: &Survey, place: usize) -> Result<Notation> {
    match notation_of(survey, place)? {
        Some(Notation::Date(_)) => {
            let (file, name) = (&survey.sheet.source.name, &survey.sheet.names[place]);
            bail!("{file}: the target {} holds dates, and must hold numbers", quoted(name))
        }
        Some(notation) => Ok(notation),
        // The cell that is no number is then reported with its line.
        None => Ok(Notation::Number {
            mark: survey.mark.unwrap_or(DecimalMark::Point),
            unit: String::new(),
        }),
    }
}
