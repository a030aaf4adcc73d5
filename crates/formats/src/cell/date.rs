//! Dates and times as databases, spreadsheets and people write them.

use crate::DateOrder;
use jiff::civil::{Date, date};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Days since the start of 1970, in UTC if the cell has an offset. With no `order`, a date that
/// could be two different days is not read. A time of day or a duration is in days too.
pub(crate) fn parse_date(cell: &str, order: Option<DateOrder>) -> Option<f64> {
    const LONGEST: usize = 48;
    let cell = cell.trim();
    if cell.len() > LONGEST {
        return None;
    }
    let (day, seconds) = match cell.find(':') {
        Some(colon) => {
            let Some(gap) = cell[..colon].rfind([' ', 'T']) else {
                return Some(seconds_of(cell)? / 86_400.0);
            };
            (&cell[..gap], seconds_of(&cell[gap + 1..])?)
        }
        None => (cell, 0.0),
    };
    // As pandas and Python write a duration.
    if let Some(days) = day.trim_end_matches([',', 's']).strip_suffix(" day") {
        return Some(f64::from(days.parse::<i32>().ok()?) + seconds / 86_400.0);
    }
    let since = day_of(day, order)?.duration_since(date(1970, 1, 1));
    Some((since.as_secs() as f64 + seconds) / 86_400.0)
}

fn day_of(text: &str, order: Option<DateOrder>) -> Option<Date> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (first, second) = (parts.next()?, parts.next()?);
    let Some(third) = parts.next() else { return month_of(text, first, second) };
    if parts.next().is_some() {
        return None;
    }
    let build = |year: &str, month: Option<i8>, day: &str| {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Date::new(year, month?, day.parse().ok()?).ok()
    };
    if first.len() == 4 && first.starts_with(|letter: char| letter.is_ascii_digit()) {
        return build(first, second.parse().ok().or_else(|| month_named(second)), third);
    }
    if let Some(month) = month_named(second) {
        return build(third, Some(month), first);
    }
    if let Some(month) = month_named(first) {
        return build(third, Some(month), second);
    }
    // `1.2.10` is a version, and `10 11 12` three numbers.
    if text.contains([' ', ',']) || third.len() == 2 && !text.contains('/') && text.len() < 8 {
        return None;
    }
    let day_first = build(third, second.parse().ok(), first);
    let month_first = build(third, first.parse().ok(), second);
    // Nobody who puts the month first writes dates with points.
    match order.or(text.contains('.').then_some(DateOrder::DayFirst)) {
        Some(DateOrder::DayFirst) => day_first,
        Some(DateOrder::MonthFirst) => month_first,
        None if day_first == month_first => day_first,
        None => day_first.xor(month_first),
    }
}

/// The first day of a month such as `2019-03`, `2019 Mar` or `March 2019`.
fn month_of(text: &str, first: &str, second: &str) -> Option<Date> {
    // `2019.03` is a number, and `2019/20` a season.
    let numbered = || second.parse().ok().filter(|_| second.len() == 2 && text.contains('-'));
    let (year, month) = match month_named(first) {
        Some(month) => (second, month),
        None => (first, month_named(second).or_else(numbered)?),
    };
    Date::new(year.parse().ok().filter(|year| (1800..2200).contains(year))?, month, 1).ok()
}

fn month_named(word: &str) -> Option<i8> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    MONTHS.iter().position(starts).filter(|_| word.len() >= 3).map(|month| month as i8 + 1)
}

fn seconds_of(text: &str) -> Option<f64> {
    let end = text.find(|letter| !matches!(letter, '0'..='9' | ':' | '.')).unwrap_or(text.len());
    let mut parts = text[..end].splitn(3, ':');
    let mut hour: u8 = parts.next()?.parse().ok()?;
    let minute: u8 = parts.next().filter(|minute| minute.len() == 2)?.parse().ok()?;
    let second: f64 = parts.next().map_or(Some(0.0), |second| second.parse().ok())?;
    if hour > 24 || minute > 59 || second >= 61.0 {
        return None;
    }
    let mut minutes_east = 0;
    match text[end..].trim().to_ascii_uppercase().as_str() {
        "" | "Z" | "UTC" | "GMT" => {}
        "AM" => hour %= 12,
        "PM" => hour = hour % 12 + 12,
        offset if offset.starts_with(['+', '-']) => {
            let digits = offset.replace(':', "");
            let number = i32::from(digits.parse::<i16>().ok()?);
            minutes_east =
                if digits.len() <= 3 { number * 60 } else { number / 100 * 60 + number % 100 };
        }
        _ => return None,
    }
    Some(f64::from((i32::from(hour) * 60 + i32::from(minute) - minutes_east) * 60) + second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling() {
        // Python: (date(2024, 1, 31) - date(1970, 1, 1)).days
        let day = 19_753.0;
        for cell in [
            "2024-01-31",
            "2024/1/31",
            "31/01/2024",
            "1/31/24",
            "31.01.2024",
            "31-Jan-24",
            "January 31, 2024",
        ] {
            assert_eq!(parse_date(cell, None), Some(day), "{cell}");
        }
        for cell in ["2024-01-31T18:00:00Z", "1/31/2024 6:00 PM", "2024-01-31 12:30:00.0-05:30"] {
            assert_eq!(parse_date(cell, None), Some(day + 0.75), "{cell}");
        }
    }

    #[test]
    fn reads_months_and_the_ends_of_time() {
        for cell in ["2024-02", "2024 Feb", "February 2024"] {
            assert_eq!(parse_date(cell, None), Some(19_754.0), "{cell}");
        }
        assert_eq!(parse_date("9999-12-31", None), Some(2_932_896.0));
        assert_eq!(parse_date("0001-01-01", None), Some(-719_162.0));
        for cell in ["2024.02", "2024-25", "4711-03", "1-2"] {
            assert_eq!(parse_date(cell, None), None, "{cell}");
        }
    }

    #[test]
    fn times_and_durations_are_parts_of_days() {
        for (cell, days) in [("6:00 PM", 0.75), ("3 days 06:00:00", 3.25), ("1 day, 0:00:00", 1.0)]
        {
            assert_eq!(parse_date(cell, None), Some(days), "{cell}");
        }
    }

    #[test]
    fn does_not_guess() {
        for cell in ["01/02/2024", "2023-02-29", "1.2.10", "10 11 12", "1:3", "2024-01-31 x"] {
            assert_eq!(parse_date(cell, None), None, "{cell}");
        }
        assert_eq!(parse_date("01/02/2024", Some(DateOrder::DayFirst)), Some(19_754.0));
    }
}
