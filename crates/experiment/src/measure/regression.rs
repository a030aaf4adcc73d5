//! How good a regression is.

/// The root mean squared error, the mean absolute error and R², from pairs of a prediction and the
/// true value. R² is 0 where every value is the same.
pub(crate) fn qualities(pairs: &[(f64, f64)]) -> [f64; 3] {
    let mean = |part: &dyn Fn(f64, f64) -> f64| {
        let total: f64 = pairs.iter().map(|&(guess, value)| part(guess, value)).sum();
        total / pairs.len() as f64
    };
    let squared_error = mean(&|guess, value| (guess - value) * (guess - value));
    let centre = mean(&|_, value| value);
    let variance = mean(&|_, value| (value - centre) * (value - centre));
    [
        squared_error.sqrt(),
        mean(&|guess, value| (guess - value).abs()),
        if variance > 0.0 { 1.0 - squared_error / variance } else { 0.0 },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `sklearn.metrics` 1.9.
    #[test]
    fn they_agree_with_scikit_learn() {
        let pairs = [(1.5, 1.0), (-2.0, -3.5), (4.0, 4.0), (0.25, 2.0), (7.0, 6.5)];
        let expected = [1.078192932642, 0.850000000000, 0.895270270270];
        for (found, expected) in qualities(&pairs).into_iter().zip(expected) {
            assert!((found - expected).abs() < 1e-11, "{found} is not {expected}");
        }
    }
}
