//! Chooses what to subtract from a column.

use super::narrow;
use rayon::prelude::*;

/// The median of the distinct values, if most of them are near it and `f32` tells them apart no
/// worse that way, and otherwise 0. A code for "missing" is one value, however many rows have it.
pub(crate) fn offset_of(mut values: Vec<f64>) -> f64 {
    values.retain(|value| value.is_finite());
    if values.iter().all(|&value| f64::from(value as f32) == value) {
        return 0.0;
    }
    values.par_sort_unstable_by(f64::total_cmp);
    let ties = || values.chunk_by(|a, b| a == b);
    let distinct = ties().count();
    let Some(&[median, ..]) = ties().nth(distinct / 2) else { return 0.0 };
    let near = ties().filter(|tie| (tie[0] - median).abs() < median.abs() / 8.0).count();
    // The rows whose value could no longer be told from the next.
    let lost = |offset: f64| -> usize {
        let merged = (ties().zip(ties().skip(1)))
            .filter(|(low, high)| narrow(low[0] - offset) == narrow(high[0] - offset));
        merged.map(|(low, high)| low.len().min(high.len())).sum()
    };
    let stays_finite = values.iter().all(|value| (value - median).is_finite());
    let helps = near > 1 && 2 * near >= distinct && stays_finite && lost(median) <= lost(0.0);
    if helps { median } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_do_not_move_it() {
        let times = (0..101).map(|step| 1.7e12 + f64::from(step));
        assert_eq!(offset_of(times.chain([0.0; 900]).chain([1e15]).collect()), 1.7e12 + 50.0);
        assert_eq!(offset_of([[999_999_999.0; 9].as_slice(), &[0.1, 0.2]].concat()), 0.0);
        let codes = [999_999_997.0, 999_999_998.0, 999_999_999.0];
        assert_eq!(offset_of([[1.0; 9].as_slice(), &[2.0; 9], &codes].concat()), 0.0);
    }
}
