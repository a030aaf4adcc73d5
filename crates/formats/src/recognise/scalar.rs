//! How a column writes its numbers or dates.

use super::Survey;
use crate::cell::{Notation, is_missing, parse_number, quoted, unit_of};
use crate::streamed::NeedsText;
use crate::{DateOrder, DecimalMark, Sheet};
use anyhow::{Result, bail, ensure};
use rarefind_core::Strings;
use rayon::prelude::*;

/// The cells that have a value, with their rows.
pub(super) fn values(cells: &Strings) -> impl Iterator<Item = (usize, &str)> {
    cells.iter().enumerate().filter(|(_, cell)| !is_missing(cell))
}

/// The decimal marks of the columns whose numbers can be read in one way only.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    pub fn of<'a>(columns: impl IntoParallelIterator<Item = &'a Strings>) -> Self {
        let columns: Vec<&Strings> = columns.into_par_iter().collect();
        let fits = |cells, mark| {
            let is_whole = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
            values(cells).all(|(_, cell)| is_whole(cell) || parse_number(cell, mark).is_some())
        };
        let shows =
            |mark, other| columns.par_iter().any(|cells| !fits(cells, other) && fits(cells, mark));
        Self {
            point: shows(DecimalMark::Point, DecimalMark::Comma),
            comma: shows(DecimalMark::Comma, DecimalMark::Point),
        }
    }

    /// The one mark, if they agree.
    pub fn prevailing(self) -> Option<DecimalMark> {
        match (self.point, self.comma) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

pub(super) fn prevailing_mark(sheet: &Sheet) -> Option<DecimalMark> {
    let text = Marks::of(&sheet.columns);
    let streamed = sheet.streamed.head.as_ref().map(|head| head.streamed_marks).unwrap_or_default();
    Marks { point: text.point || streamed.point, comma: text.comma || streamed.comma }.prevailing()
}

/// Fails if numbers were streamed under a decimal mark that the later rows do not bear out.
pub(super) fn check_streamed_mark(survey: &Survey) -> Result<()> {
    let Some(head) = &survey.sheet.streamed.head else { return Ok(()) };
    let planned = survey.options.decimal.or(head.marks.prevailing());
    let is_comma = |mark| mark == Some(DecimalMark::Comma);
    ensure!(is_comma(planned) == is_comma(survey.mark), NeedsText);
    Ok(())
}

/// The notation in which every value of a column can be read. If two give different values, and
/// nothing else settles it, that is an error.
pub(crate) fn notation_of(survey: &Survey, place: usize) -> Result<Option<Notation>> {
    let cells = &survey.sheet.columns[place];
    let fits = |notation: &Notation| values(cells).all(|(_, cell)| notation.parse(cell).is_some());
    let ambiguous = |a: &Notation, b: &Notation, remedy: &str| {
        if let Some((row, cell)) = values(cells).find(|(_, cell)| a.parse(cell) != b.parse(cell)) {
            // A streamed column may have settled it.
            ensure!(survey.sheet.streamed.width == 0, NeedsText);
            let (at, name) = (survey.sheet.place(row), &survey.sheet.names[place]);
            bail!(
                "{at}: {} in the column `{name}` can be read in two ways; add {remedy}",
                quoted(cell)
            );
        }
        Ok(())
    };

    // The `k` of `3k` beside `500` is no unit.
    let is_shared = |unit: &&str| {
        let all = || values(cells).map(|it| it.1.trim());
        all().any(|cell| cell.contains(char::is_whitespace))
            || all().all(|cell| cell.ends_with(unit))
    };
    let is_bare = |cell: &str| cell.ends_with(|letter: char| letter.is_ascii_digit());
    let unit =
        values(cells).find(|(_, cell)| !is_bare(cell.trim_end())).and_then(|it| unit_of(it.1));
    let unit = unit.filter(is_shared).unwrap_or_default();
    let number = |mark| Notation::Number { mark, unit: unit.to_owned() };
    let (point, comma) = (number(DecimalMark::Point), number(DecimalMark::Comma));
    if let Some(settled) = survey.mark.map(number).filter(fits) {
        return Ok(Some(settled));
    }
    if fits(&point) {
        // With nothing to say otherwise, `1.234` is what a program would mean by it.
        if values(cells).any(|(_, cell)| cell.contains(',')) && fits(&comma) {
            ambiguous(&point, &comma, "`--decimal point` or `--decimal comma`")?;
        }
        return Ok(Some(point));
    }
    if fits(&comma) {
        return Ok(Some(comma));
    }

    let [day, month] =
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|it| Notation::Date(Some(it)));
    let chosen = Notation::Date(survey.options.dates);
    if survey.options.dates.is_some() && fits(&chosen) {
        return Ok(Some(chosen));
    }
    Ok(match (fits(&day), fits(&month)) {
        (true, true) if fits(&Notation::Date(None)) => Some(Notation::Date(None)),
        (true, true) => {
            ambiguous(&day, &month, "`--dates day-first` or `--dates month-first`")?;
            Some(day)
        }
        (true, false) => Some(day),
        (false, true) => Some(month),
        (false, false) => None,
    })
}
