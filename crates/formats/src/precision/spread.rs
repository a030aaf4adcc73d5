//! Tells from `f32` values alone which columns are worth a look at their exact ones.

use super::LARGE;
use rayon::prelude::*;

/// How far the values of each column reach. No order of the rows changes it.
pub(crate) struct Spread {
    all: Ranges,
    /// Codes for "missing" are whole numbers, and would hide how close the others lie.
    fractions: Ranges,
}

impl Spread {
    /// From rows of `width` values.
    pub fn of(values: &[f32], width: usize) -> Self {
        const ROWS_AT_ONCE: usize = 4096;
        let empty = || Self { all: Ranges::new(width), fractions: Ranges::new(width) };
        let of_part = |part: &[f32]| {
            let mut spread = empty();
            for row in part.chunks_exact(width) {
                spread.all.widen(row.iter().copied());
                spread.fractions.widen(row.iter().map(|&value| unless_whole(value)));
            }
            spread
        };
        values.par_chunks(ROWS_AT_ONCE * width.max(1)).map(of_part).reduce(
            empty,
            |mut all, part| {
                all.all.merge(&part.all);
                all.fractions.merge(&part.fractions);
                all
            },
        )
    }

    /// Whether rounding may have hidden differences that an offset would keep. It rounds a time
    /// of day to minutes, which is too coarse however far apart the dates are.
    pub fn may_need_offset(&self, column: usize, is_date: bool) -> bool {
        let (low, high) = self.all.of(column);
        let (first, last) = self.fractions.of(column);
        let is_large = low <= -LARGE || high >= LARGE;
        let looks_constant = low == high && low != 0.0;
        let is_crowded = first < last && last - first < last.abs() / 1000.0;
        is_large || looks_constant || is_crowded || is_date && first <= last
    }
}

/// NaN for a whole number. Adding 2²³ rounds a fraction away, and unlike `round` is vectorised.
#[inline(always)]
fn unless_whole(value: f32) -> f32 {
    let rounded = (value.abs() + LARGE / 2.0) - LARGE / 2.0;
    if rounded == value.abs() { f32::NAN } else { value }
}

/// The lowest and the highest value of each column. NaN counts for neither.
struct Ranges {
    lows: Vec<f32>,
    highs: Vec<f32>,
}

impl Ranges {
    fn new(width: usize) -> Self {
        Self { lows: vec![f32::INFINITY; width], highs: vec![f32::NEG_INFINITY; width] }
    }

    fn of(&self, column: usize) -> (f32, f32) {
        (self.lows[column], self.highs[column])
    }

    #[inline(always)]
    fn widen(&mut self, row: impl Iterator<Item = f32>) {
        for ((low, high), value) in self.lows.iter_mut().zip(&mut self.highs).zip(row) {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
    }

    fn merge(&mut self, other: &Self) {
        for column in 0..self.lows.len() {
            self.lows[column] = self.lows[column].min(other.lows[column]);
            self.highs[column] = self.highs[column].max(other.highs[column]);
        }
    }
}
