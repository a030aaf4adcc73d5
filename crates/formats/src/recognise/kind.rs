//! Recognises the kind of one column from its heading and its cells.

use super::scalar::{notation_of, values};
use super::words::kind_of_words;
use super::{Survey, scalar_column};
use crate::cell::{Notation, are_images, is_blank, is_padded_code, parse_list, quoted};
use crate::pairs::Pairs;
use crate::schema::Spelling;
use crate::sheet::Convention;
use crate::{Column, ColumnKind, DecimalMark, LeftOut, Role, names};
use anyhow::{Result, bail};
use rarefind_core::Strings;
use std::collections::HashSet;

/// The most cells that are looked at to tell which notation most of them have.
const SAMPLE: usize = 2000;

/// A column that will not be `learnt` from is never a reason to refuse the file.
pub(super) fn recognise(survey: &Survey, place: usize, learnt: bool) -> Result<Column> {
    let (name, cells) = (&survey.sheet.names[place], &survey.sheet.columns[place]);
    let (heading, role) = (survey.headings[place].as_str(), survey.roles[place]);
    let words = |kind| Ok(Column::new(name, kind, Spelling::Words));
    if survey.sheet.convention == Convention::Libsvm && place == 1 {
        return Ok(Column::new(name, ColumnKind::Number, Spelling::Pairs));
    }
    match (survey.chosen[place], role) {
        (Some(kind @ (ColumnKind::Number | ColumnKind::Date)), _) => {
            return chosen(survey, place, kind);
        }
        (Some(ColumnKind::Label), _) => return words(ColumnKind::Identifier),
        (Some(kind), _) => return words(kind),
        (_, Some(Role::Title | Role::Abstract | Role::Keywords | Role::Authors))
            if survey.literature =>
        {
            return words(ColumnKind::Text);
        }
        _ => {}
    }
    let filled = || cells.iter().filter(|cell| !is_blank(cell));
    if are_images(filled()) {
        return Ok(Column { role: Some(Role::Image), ..words(ColumnKind::Identifier)? });
    }
    if role == Some(Role::Doi) || names::is_identifier(heading) || name == "#" {
        return words(ColumnKind::Identifier);
    }
    if filled().next().is_none() {
        let mut column = words(ColumnKind::Category)?;
        column.leave_out(LeftOut::Empty);
        return Ok(column);
    }
    if names::is_postal_code(heading) {
        return words(ColumnKind::Category);
    }
    if let Some(spelling) = packed(heading, cells) {
        return Ok(Column::new(name, ColumnKind::Number, spelling));
    }
    if values(cells).next().is_none() {
        return words(ColumnKind::Category);
    }
    match notation_of(survey, place) {
        Ok(Some(Notation::Number { .. })) if is_code(survey, place) => {
            let repeats = distinct(values(cells).map(|it| it.1)) * 10 < values(cells).count() * 9;
            return words(if repeats { ColumnKind::Category } else { ColumnKind::Identifier });
        }
        Ok(Some(notation)) => return Ok(scalar_column(name, notation)),
        Ok(None) if learnt => refuse_strays(survey, place)?,
        Err(ambiguity) if learnt => return Err(ambiguity),
        _ => {}
    }
    words(kind_of_words(heading, cells))
}

/// A column that the user says holds numbers or dates. Its cells are checked with all the others.
fn chosen(survey: &Survey, place: usize, kind: ColumnKind) -> Result<Column> {
    let name = &survey.sheet.names[place];
    let is_date = kind == ColumnKind::Date;
    let found = notation_of(survey, place)?.filter(|it| matches!(it, Notation::Date(_)) == is_date);
    let fallback =
        if is_date { Notation::Date(survey.options.dates) } else { number_notation(survey) };
    Ok(scalar_column(name, found.unwrap_or(fallback)))
}

fn number_notation(survey: &Survey) -> Notation {
    Notation::Number { mark: survey.mark.unwrap_or(DecimalMark::Point), unit: String::new() }
}

/// The spelling of a column with many numbers in each cell.
fn packed(heading: &str, cells: &Strings) -> Option<Spelling> {
    let mut filled = cells.iter().filter(|cell| !is_blank(cell));
    if heading == "features" && filled.all(|cell| Pairs::default().push_row(cell).is_ok()) {
        return Some(Spelling::Pairs);
    }
    let mut filled = cells.iter().filter(|cell| !is_blank(cell));
    let mut values = Vec::new();
    let mut length = |cell| {
        values.clear();
        parse_list(cell, &mut values)
    };
    let first = length(filled.next()?).filter(|&length| length > 1)?;
    filled.all(|cell| length(cell) == Some(first)).then_some(Spelling::List(first))
}

/// Whether a column of numbers names things rather than measuring them.
fn is_code(survey: &Survey, place: usize) -> bool {
    const FEWEST: usize = 10;
    let (heading, cells) = (&survey.headings[place], &survey.sheet.columns[place]);
    if cells.iter().any(is_padded_code) {
        return true;
    }
    let counts = || {
        let Some(numbers) = distinct_whole_numbers(cells) else { return false };
        let span = numbers.last().zip(numbers.first()).map(|(last, first)| last.abs_diff(*first));
        // A few may be missing, but a sparse column of small counts is no index.
        2 * numbers.len() > cells.len() && span.is_some_and(|span| span < cells.len() as u128)
    };
    // `x` or `x1` is a variable, even if it counts up.
    let is_variable = heading.trim_end_matches(char::is_numeric).len() == 1;
    let is_index = survey.sheet.names[place] == crate::Sheet::unnamed(0)
        && survey.sheet.convention != Convention::ClassLast;
    // An index that has been shuffled or filtered still says where each row was.
    let all_whole = || values(cells).all(|(_, cell)| cell.trim().parse::<i128>().is_ok());
    place == 0
        && (is_index && all_whole()
            || values(cells).nth(FEWEST - 1).is_some() && !is_variable && counts())
        || names::may_identify(heading)
            && cells.len() >= FEWEST
            && all_whole()
            && distinct(cells.iter()) == cells.len()
}

/// The values in order, if they are whole numbers of which none recurs.
pub(super) fn distinct_whole_numbers(cells: &Strings) -> Option<Vec<i128>> {
    let numbers = values(cells).map(|(_, cell)| cell.trim().parse().ok());
    let mut numbers: Vec<i128> = numbers.collect::<Option<_>>()?;
    numbers.sort_unstable();
    numbers.is_sorted_by(|a, b| a < b).then_some(numbers)
}

fn distinct<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells.collect::<HashSet<_>>().len()
}

/// A few other things among numbers or dates are a fault to report. Read as a category, the column
/// would silently lose its order.
fn refuse_strays(survey: &Survey, place: usize) -> Result<()> {
    let (name, cells) = (&survey.sheet.names[place], &survey.sheet.columns[place]);
    let numbers = [DecimalMark::Point, DecimalMark::Comma]
        .map(|mark| Notation::Number { mark, unit: String::new() });
    let dates = [crate::DateOrder::DayFirst, crate::DateOrder::MonthFirst]
        .map(|order| Notation::Date(Some(order)));
    let step = values(cells).count().div_ceil(SAMPLE).max(1);
    let sample: Vec<&str> = values(cells).step_by(step).map(|(_, cell)| cell).collect();
    let hits =
        |notation: &&Notation| sample.iter().filter(|cell| notation.parse(cell).is_some()).count();
    let Some(best) =
        numbers.iter().chain(&dates).rev().max_by_key(hits).filter(|best| hits(best) > 0)
    else {
        return Ok(());
    };
    let (mut good, mut strays, mut first_stray, mut fractions) = (0, 0, None, false);
    let mut levels = HashSet::new();
    for (row, cell) in values(cells) {
        if let Some(value) = best.parse(cell) {
            good += 1;
            fractions |= value.fract() != 0.0;
            levels.extend((levels.len() <= 10).then_some(value.to_bits()));
        } else {
            strays += 1;
            first_stray.get_or_insert((row, cell));
        }
    }
    // Whole numbers with few levels and a recurring word, such as 1, 2, 3 and 4+, are a category.
    let measured = levels.len() > 10;
    let is_fault = good >= 2 * strays
        && (strays <= (good / 1000).max(1) || measured && (fractions || strays * 20 <= good));
    if let Some((row, cell)) = first_stray.filter(|_| is_fault) {
        let kind = if matches!(best, Notation::Date(_)) { "date" } else { "number" };
        bail!(
            "{}: {} is not a {kind}, unlike most of the column `{name}`; correct or empty the cell, \
             or add `--kind \"{name}=category\"`",
            survey.sheet.place(row),
            quoted(cell)
        );
    }
    Ok(())
}
