//! Sums over dense `f32` rows.
//!
//! A `matrix` is row-major, and as wide as the vector that it is compared with.

use crate::level::{level, prefetch, vectorised};
use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};

/// How many rows ahead of the one being summed to start loading.
pub(crate) const LOOKAHEAD: usize = 8;

/// What one pair of values adds to a sum.
pub(crate) trait Term {
    fn scalar(a: f32, b: f32) -> f32;
    fn lanes<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S>;
}

macro_rules! term {
    ($name:ident, |$a:ident, $b:ident| $value:expr) => {
        pub(crate) struct $name;
        impl Term for $name {
            #[inline(always)]
            fn scalar($a: f32, $b: f32) -> f32 {
                $value
            }
            #[inline(always)]
            fn lanes<S: Simd>($a: f32x16<S>, $b: f32x16<S>) -> f32x16<S> {
                $value
            }
        }
    };
}

term!(Product, |a, b| a * b);
term!(SquaredGap, |a, b| (a - b) * (a - b));
term!(AbsoluteGap, |a, b| (a - b).abs());

#[inline(always)]
fn sum<S: Simd, T: Term>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let b = &b[..a.len()];
    let (Some(a_last), Some(b_last)) = (a.last_chunk::<16>(), b.last_chunk::<16>()) else {
        return a.iter().zip(b).fold(0.0, |total, (&a, &b)| total + T::scalar(a, b));
    };
    let load = f32x16::load_array_ref;
    // The last sixteen values overlap the whole chunks; only the lanes beyond those count.
    let beyond = mask32x16::from_bitmask(simd, 0xffff_0000 >> (a.len() % 16));
    let tail = T::lanes(load(simd, a_last), load(simd, b_last));
    let mut total = beyond.select(tail, f32x16::splat(simd, 0.0));
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        total += T::lanes(load(simd, a), load(simd, b));
    }
    total.reduce_sum()
}

#[inline(always)]
fn sums<S: Simd, T: Term>(simd: S, matrix: &[f32], rows: &[u32], other: &[f32], out: &mut [f32]) {
    let width = other.len();
    let outgrows_cache = size_of_val(matrix) > 1 << 20;
    for (place, (&row, out)) in rows.iter().zip(out).enumerate() {
        if outgrows_cache && let Some(&ahead) = rows.get(place + LOOKAHEAD) {
            prefetch(&matrix[ahead as usize * width..][..width]);
        }
        *out = sum::<S, T>(simd, &matrix[row as usize * width..][..width], other);
    }
}

/// a · b.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(level(), simd => sum::<_, Product>(simd, a, b))
}

/// ‖a − b‖².
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(level(), simd => sum::<_, SquaredGap>(simd, a, b))
}

/// The dot product of each of `rows` with `other`.
pub fn dots(matrix: &[f32], rows: &[u32], other: &[f32], out: &mut [f32]) {
    dispatch!(level(), simd => sums::<_, Product>(simd, matrix, rows, other, out));
}

/// The squared Euclidean distance of each of `rows` from `other`.
pub fn squared_distances(matrix: &[f32], rows: &[u32], other: &[f32], out: &mut [f32]) {
    dispatch!(level(), simd => sums::<_, SquaredGap>(simd, matrix, rows, other, out));
}

/// The city-block distance of each of `rows` from `other`.
pub fn absolute_distances(matrix: &[f32], rows: &[u32], other: &[f32], out: &mut [f32]) {
    dispatch!(level(), simd => sums::<_, AbsoluteGap>(simd, matrix, rows, other, out));
}

/// target += scale · values.
pub fn add_scaled(target: &mut [f32], scale: f32, values: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (target, value) in target.iter_mut().zip(values) {
                *target += scale * value;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random_values;
    use fearless_simd::Level;

    #[test]
    fn sums_match_double_precision_at_every_length() {
        for width in 0..70 {
            let (a, b) = (random_values(width, 1), random_values(width, 2));
            let exact = |term: fn(f64, f64) -> f64| -> f32 {
                let terms = a.iter().zip(&b).map(|(&a, &b)| term(a.into(), b.into()));
                terms.sum::<f64>() as f32
            };
            let mut city_block = [0.0];
            absolute_distances(&a, &[0], &b, &mut city_block);
            assert!((dot(&a, &b) - exact(|a, b| a * b)).abs() < 1e-4);
            assert!((squared_distance(&a, &b) - exact(|a, b| (a - b).powi(2))).abs() < 1e-4);
            assert!((city_block[0] - exact(|a, b| (a - b).abs())).abs() < 1e-4);
        }
    }

    #[test]
    fn the_baseline_instruction_set_gives_the_same_bits() {
        for width in 0..200 {
            let (a, b) = (random_values(width, 3), random_values(width, 4));
            let baseline = dispatch!(Level::baseline(), simd => sum::<_, Product>(simd, &a, &b));
            assert_eq!(dot(&a, &b).to_bits(), baseline.to_bits());
        }
    }
}
