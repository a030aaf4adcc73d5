//! Reads a short decimal with no branch on its sign or length, which in a table of measurements
//! would be mispredicted at every cell.

/// The value and the length of the number that `bytes` starts with, which may be NaN or infinite.
#[inline(always)]
pub(crate) fn leading_number(bytes: &[u8]) -> Option<(f64, usize)> {
    leading_short(bytes).or_else(|| leading_long(bytes))
}

/// The value of a cell that is one number and nothing else, which may be NaN or infinite.
#[inline]
pub(crate) fn whole_number(bytes: &[u8]) -> Option<f64> {
    let (value, length) = whole_short(bytes).or_else(|| leading_long(bytes))?;
    (length == bytes.len()).then_some(value)
}

#[inline(never)]
fn leading_long(bytes: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(bytes).ok()
}

#[inline(always)]
fn leading_short(bytes: &[u8]) -> Option<(f64, usize)> {
    let bytes: &[u8; 10] = bytes.first_chunk()?;
    let sign = usize::from(bytes[0] == b'-');
    let number = short(sign, u64::from_le_bytes(*bytes[sign..].first_chunk()?))?;
    Some(number).filter(|it| !matches!(bytes[it.1], b'0'..=b'9' | b'.' | b'e' | b'E'))
}

#[inline]
fn whole_short(bytes: &[u8]) -> Option<(f64, usize)> {
    let sign = usize::from(*bytes.first()? == b'-');
    let rest = Some(&bytes[sign..]).filter(|rest| rest.len() <= 8)?;
    // Two reads that overlap cover four to eight bytes.
    let [low, high] = [rest.first_chunk()?, rest.last_chunk()?].map(|it| u32::from_le_bytes(*it));
    let word = u64::from(low) | u64::from(high) << (8 * (rest.len() - 4));
    short(sign, word).filter(|number| number.1 == bytes.len())
}

/// Reads the digits, with up to one point, that start the eight bytes after `sign` minuses. They
/// and the power of ten are both exact, so that their quotient is correctly rounded.
#[inline(always)]
fn short(sign: usize, bytes: u64) -> Option<(f64, usize)> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    let values = bytes ^ (ONES * u64::from(b'0'));
    // The top bit of each byte that is no digit.
    let others = (((values & (ONES * 0x7f)) + ONES * (0x80 - 10)) | values) & (ONES * 0x80);
    let whole = others.trailing_zeros() as usize / 8;
    if whole == 0 || whole == 8 {
        return None;
    }
    let (length, count, digits) = if (bytes >> (8 * whole)) as u8 == b'.' {
        let length = (others & (others - 1)).trailing_zeros() as usize / 8;
        let before = (1 << (8 * whole)) - 1;
        (length, length - 1, values & before | values >> 8 & !before)
    } else {
        (whole, whole, values)
    };
    // Neighbours are joined into twos, fours and the eight.
    let digits = digits << (64 - 8 * count);
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    let all = (fours as u32) * 10_000 + (fours >> 32) as u32;
    let size = f64::from(all) / POWERS[count - whole];
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), sign + length))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::seq::IndexedRandom;
    use rarefind_core::Seed;

    #[test]
    fn gives_the_bits_of_the_general_parser() {
        let (mut rng, mut answered) = (Seed(1).rng(), 0);
        for _ in 0..200_000 {
            let bytes =
                [(); 12].map(|()| *b"00123456789999..--,e+/:\xb5".choose(&mut rng).unwrap());
            if let Some((value, length)) = leading_short(&bytes) {
                let (expected, end) = fast_float2::parse_partial::<f64, _>(bytes).unwrap();
                assert_eq!((value.to_bits(), length), (expected.to_bits(), end), "{bytes:?}");
                answered += 1;
            }
            let cell = &bytes[..answered % 12];
            let expected = str::from_utf8(cell).ok().and_then(|cell| cell.parse().ok());
            assert_eq!(
                whole_number(cell).map(f64::to_bits),
                expected.map(f64::to_bits),
                "{cell:?}"
            );
        }
        assert!(answered > 50_000);
    }
}
