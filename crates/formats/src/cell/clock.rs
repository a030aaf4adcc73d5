//! The typed times of Parquet and xlsx as text, and back to the nanosecond.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// The nanoseconds of a day.
pub(crate) const DAY: i128 = 86_400_000_000_000;
const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// `2024-01-31 18:00:00+01:00`, from the nanoseconds since 1970. With no offset, midnight is only
/// its date. None past the year 9999.
pub(crate) fn spell_moment(nanoseconds: i128, offset: Option<Offset>) -> Option<String> {
    let east = offset.map_or(0, Offset::seconds);
    let seconds = i64::try_from(nanoseconds.div_euclid(1_000_000_000) + i128::from(east)).ok()?;
    let fraction = SignedDuration::from_nanos(nanoseconds.rem_euclid(1_000_000_000) as i64);
    let local =
        EPOCH.checked_add(SignedDuration::from_secs(seconds).checked_add(fraction)?).ok()?;
    let (day, time) = (local.date(), local.time());
    Some(match offset {
        None if time == Time::midnight() => day.to_string(),
        None => format!("{day} {time}"),
        Some(_) => {
            let (sign, minutes) = (if east < 0 { '-' } else { '+' }, east.abs() / 60);
            format!("{day} {time}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        }
    })
}

/// The reverse of [`spell_moment`], for a cell that has an offset if and only if it should.
pub(crate) fn parse_moment(cell: &str, has_offset: bool) -> Option<i128> {
    let pieces = Pieces::parse(cell).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    let offset = pieces.to_numeric_offset();
    let east = offset.map_or(0, |offset| i128::from(offset.seconds()) * 1_000_000_000);
    (offset.is_some() == has_offset).then(|| local.duration_since(EPOCH).as_nanos() - east)
}

/// `06:30:00`, from the nanoseconds since midnight.
pub(crate) fn spell_time(nanoseconds: i128) -> String {
    let since_midnight = SignedDuration::from_nanos(nanoseconds.rem_euclid(DAY) as i64);
    Time::midnight().wrapping_add(since_midnight).to_string()
}

pub(crate) fn parse_time(cell: &str) -> Option<i128> {
    let time: Time = Some(cell).filter(|cell| cell.find(':') == Some(2))?.parse().ok()?;
    Some(time.duration_since(Time::midnight()).as_nanos())
}

/// `3 days 06:30:00`, as pandas writes it.
pub(crate) fn spell_duration(nanoseconds: i128) -> String {
    format!("{} days {}", nanoseconds.div_euclid(DAY), spell_time(nanoseconds))
}

pub(crate) fn parse_duration(cell: &str) -> Option<i128> {
    let (days, time) = cell.split_once(" days ")?;
    Some(i128::from(days.parse::<i64>().ok()?) * DAY + parse_time(time)?)
}
