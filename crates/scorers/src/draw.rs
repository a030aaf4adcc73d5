//! A weighted random choice.

use rarefind_core::Seed;

/// A place, with a chance in proportion to its weight. There is none if all are 0.
pub(crate) fn in_proportion(weights: &[f32], seed: Seed) -> Option<usize> {
    let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
    let mut remaining = total * seed.unit();
    for (place, &weight) in weights.iter().enumerate() {
        remaining -= f64::from(weight);
        if remaining < 0.0 {
            return Some(place);
        }
    }
    None
}
