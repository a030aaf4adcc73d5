//! Bytes as text: `\x0aff`, as PostgreSQL writes them, or a UUID.

const DIGITS: &[u8; 16] = b"0123456789abcdef";
/// The bytes of each group of a UUID.
const GROUPS: [std::ops::Range<usize>; 5] = [0..4, 4..6, 6..8, 8..10, 10..16];

pub(crate) fn spell_bytes(bytes: &[u8], out: &mut String) {
    out.push_str("\\x");
    spell_hex(bytes, out);
}

pub(crate) fn parse_bytes(cell: &str) -> Option<Vec<u8>> {
    parse_hex(cell.strip_prefix("\\x")?)
}

/// From its 16 bytes.
pub(crate) fn spell_uuid(bytes: &[u8], out: &mut String) {
    for group in GROUPS {
        out.push_str(if group.start > 0 { "-" } else { "" });
        spell_hex(&bytes[group], out);
    }
}

pub(crate) fn parse_uuid(cell: &str) -> Option<Vec<u8>> {
    let has_groups = cell.split('-').map(str::len).eq(GROUPS.map(|group| 2 * group.len()));
    parse_hex(&cell.replace('-', "")).filter(|_| has_groups)
}

fn spell_hex(bytes: &[u8], out: &mut String) {
    for byte in bytes {
        out.extend([byte >> 4, byte & 15].map(|digit| char::from(DIGITS[usize::from(digit)])));
    }
}

fn parse_hex(digits: &str) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_bytes().as_chunks() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}
