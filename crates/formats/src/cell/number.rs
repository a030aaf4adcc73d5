//! Numbers as programs, spreadsheets and people write them.

use super::short::whole_number;
use crate::DecimalMark;
use unicode_normalization::UnicodeNormalization;

/// The value of a cell, which may be infinite but is never NaN.
#[inline]
pub(crate) fn parse_number(cell: &str, mark: DecimalMark) -> Option<f64> {
    match (cell.as_bytes(), mark) {
        ([], _) => None,
        (&[digit @ b'0'..=b'9'], _) => Some(f64::from(digit - b'0')),
        (_, DecimalMark::Point) => plain(cell).or_else(|| decorated(cell, '.', ',')),
        (_, DecimalMark::Comma) => decorated(cell, ',', '.'),
    }
}

#[inline]
fn plain(cell: &str) -> Option<f64> {
    whole_number(cell.as_bytes()).filter(|value| !value.is_nan())
}

/// Reads grouped digits, a currency or per cent sign, and the ways of writing a minus.
#[cold]
fn decorated(cell: &str, point: char, thousands: char) -> Option<f64> {
    const LONGEST: usize = 80;
    if cell.len() > LONGEST {
        return None;
    }
    let folded: String;
    let cell = if cell.is_ascii() {
        cell
    } else {
        folded = cell.nfkc().map(|letter| if letter == '−' { '-' } else { letter }).collect();
        &folded
    };
    let bare = |text| str::trim_matches(text, [' ', '\t', '$', '€', '£', '¥', '%']);
    let cell = bare(cell);
    let negated = (cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')))
        .or_else(|| cell.strip_prefix('-'))
        .or_else(|| cell.strip_suffix('-'));
    let digits = bare(negated.or_else(|| cell.strip_prefix('+')).unwrap_or(cell));
    if digits.starts_with(['+', '-']) {
        return None;
    }
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let is_gap = |letter| letter == thousands || matches!(letter, ' ' | '\'' | '’');
    let mut number = String::with_capacity(digits.len() + 1);
    let grouped = whole.contains(is_gap);
    for (place, group) in whole.split(is_gap).enumerate() {
        let fits = match place {
            0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
            _ => group.len() == 3,
        };
        if grouped && !(fits && group.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
        number.push_str(group);
    }
    if whole.len() < digits.len() {
        number.push('.');
        number.push_str(fraction);
    }
    plain(&number).map(|value| if negated.is_some() { -value } else { value })
}

/// Appends the shortest spelling that reads back as the same number, and nothing for NaN.
pub(crate) fn spell_number<F: zmij::Float + Into<f64>>(value: F, out: &mut String) {
    match value.into() {
        0.0 => out.push('0'),
        wide if wide.is_nan() => {}
        _ => {
            let mut buffer = zmij::Buffer::new();
            let text = buffer.format(value);
            out.push_str(text.strip_suffix(".0").unwrap_or(text));
        }
    }
}

/// [`spell_number`], but a long identifier gets no exponent, and so keeps its look.
pub(crate) fn in_full(value: f64) -> String {
    let mut text = String::new();
    spell_number(value, &mut text);
    if text.contains('e') && (1e-9..1e30).contains(&value.abs()) { value.to_string() } else { text }
}

/// Whether a cell is a code such as `007`. Two digits are more likely a month, a day or an hour.
#[inline]
pub(crate) fn is_padded_code(cell: &str) -> bool {
    cell.len() > 2 && has_leading_zero(cell)
}

/// Whether a cell starts with zeros that a number would lose.
#[inline]
pub(crate) fn has_leading_zero(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', rest @ ..] if !rest.is_empty() && rest.iter().all(u8::is_ascii_digit))
}

/// The unit in a cell such as `12.5 kg` or `12.5kg`.
pub(crate) fn unit_of(cell: &str) -> Option<&str> {
    let cell = cell.trim();
    let joined = || cell.split_at(cell.trim_end_matches(char::is_alphabetic).len());
    let (number, unit) = cell.rsplit_once(char::is_whitespace).unwrap_or_else(joined);
    let is_unit = unit.len() <= 10 && !unit.starts_with(|letter: char| letter.is_ascii_digit());
    (is_unit && number.ends_with(|letter: char| letter.is_ascii_digit())).then_some(unit)
}

/// Appends the numbers of a cell such as `[0.5, null, -1]`, or the bits of a fingerprint such as
/// `0010…` or `\x04…`, and returns how many there were. A missing one is NaN, and none is infinite.
pub(crate) fn parse_list(cell: &str, values: &mut Vec<f32>) -> Option<usize> {
    const FEWEST_BITS: usize = 64;
    let (cell, before) = (cell.trim(), values.len());
    if cell.len() >= FEWEST_BITS && cell.bytes().all(|byte| matches!(byte, b'0' | b'1')) {
        values.extend(cell.bytes().map(|digit| f32::from(digit - b'0')));
        return Some(cell.len());
    }
    if let Some(bytes) = super::parse_bytes(cell) {
        values.extend(
            bytes.iter().flat_map(|byte| (0..8).map(move |bit| f32::from(byte >> bit & 1))),
        );
        return Some(8 * bytes.len());
    }
    let mut rest = cell.strip_prefix('[')?.strip_suffix(']')?.as_bytes();
    let is_gap = |byte: &u8| matches!(byte, b',' | b' ' | b'\n');
    while let Some(start) = rest.iter().position(|byte| !is_gap(byte)) {
        let missing = || {
            let word = ["null", "None", "NA"]
                .into_iter()
                .find(|it| rest[start..].starts_with(it.as_bytes()));
            word.map(|word| (f32::NAN, word.len()))
        };
        let (value, length) = fast_float2::parse_partial(&rest[start..]).ok().or_else(missing)?;
        rest = &rest[start + length..];
        values.push(Some(value).filter(|it| !it.is_infinite() && rest.first().is_none_or(is_gap))?);
    }
    Some(values.len() - before)
}

#[cfg(test)]
mod tests {
    use super::*;
    use DecimalMark::{Comma, Point};

    #[test]
    fn reads_each_spelling() {
        for (cell, mark, value) in [
            ("1.25E+03", Point, 1250.0),
            ("1,234,567.5", Point, 1_234_567.5),
            ("1.234,5", Comma, 1234.5),
            ("1\u{a0}234,5", Comma, 1234.5),
            ("1'234.5", Point, 1234.5),
            ("(3.5)", Point, -3.5),
            ("3-", Point, -3.0),
            ("−３", Point, -3.0),
            ("-$1,200", Point, -1200.0),
            (" 12,5 %", Comma, 12.5),
            ("1,5e-3", Comma, 0.0015),
        ] {
            assert_eq!(parse_number(cell, mark), Some(value), "{cell}");
        }
    }

    #[test]
    fn refuses_what_only_looks_like_a_number() {
        for cell in ["1,5", "0,123", "1,23,4", "--3", "-", "NaN", "1.2.3", "12 34", "3-4", "$", "."]
        {
            assert_eq!(parse_number(cell, Point), None, "{cell}");
        }
        assert_eq!(parse_number("1.5", Comma), None);
    }
}
