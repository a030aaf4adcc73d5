//! Brings numbers into the `f32` of a table with their order and their differences.
//!
//! That type has 7 digits and 76 decades. A column that spends its digits on being far from zero,
//! as times do, has an offset subtracted. Sizes past its decades are squeezed into the last few.

mod matrix;
mod offset;
mod spread;

pub(crate) use matrix::has_large_values;
pub use matrix::{used_columns, with_offsets};
pub(crate) use offset::offset_of;
pub(crate) use spread::Spread;

/// From here on, `f32` rounds whole numbers.
const LARGE: f32 = (1 << 24) as f32;
/// 2⁻¹¹⁰ and 2¹¹⁰, as bits. They leave `f32` 16 powers of two at either end.
const SMALLEST_PLAIN: u64 = (1023 - 110) << 52;
const LARGEST_PLAIN: u64 = (1023 + 110) << 52;

/// The nearest `f32` for a size from about 1e-33 to 1e33. Any other finite value keeps its sign and
/// its order, to five digits, and so 1e-200 is neither 0 nor the same as 1e-150.
#[inline(always)]
pub fn narrow(value: f64) -> f32 {
    let size = value.abs().to_bits();
    // Zero wraps around, so that a column of many zeros takes no branch of its own.
    if size.wrapping_sub(1) < SMALLEST_PLAIN - 1 || size > LARGEST_PLAIN {
        return squeezed(value);
    }
    value as f32
}

/// The bits of a float grow as its logarithm does. Here 64 powers of two become one.
#[cold]
fn squeezed(value: f64) -> f32 {
    if !value.is_finite() {
        return value as f32;
    }
    let size = value.abs().to_bits();
    let edge = size.clamp(SMALLEST_PLAIN, LARGEST_PLAIN);
    let steps = (size as i64 - edge as i64) >> (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS + 6);
    let bits = (f64::from_bits(edge) as f32).to_bits().wrapping_add_signed(steps as i32);
    f32::from_bits(bits).copysign(value as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_keeps_its_place() {
        let sizes = (-307..308).flat_map(|power| {
            ["1", "1.0001", "5"].map(|digits| format!("{digits}e{power}").parse::<f64>().unwrap())
        });
        let sizes: Vec<f64> = [5e-324].into_iter().chain(sizes).chain([f64::MAX]).collect();
        let negatives = sizes.iter().rev().map(|size| -size);
        let all: Vec<f32> = negatives.chain([0.0]).chain(sizes.clone()).map(narrow).collect();
        assert!(all.is_sorted_by(|a, b| a < b));
        assert!(all.iter().all(|&value| value.is_normal() || value == 0.0));
        for size in sizes.into_iter().filter(|size| (1e-33..=1e33).contains(size)) {
            assert_eq!(narrow(size), size as f32);
        }
        assert!(narrow(f64::NAN).is_nan() && narrow(f64::INFINITY).is_infinite());
    }
}
