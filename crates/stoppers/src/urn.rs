//! What a random sample says of the positives that were not drawn.

use rarefind_core::first_passing;

/// Rows drawn without replacement, and those left behind.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) drawn: usize,
    pub(crate) found: usize,
    pub(crate) unseen: usize,
}

/// The fewest positives that must still be unseen for recall to be under `target`.
pub(crate) fn too_many(found: usize, target: f64) -> usize {
    ((found as f64 / target) as usize - found).saturating_add(1)
}

/// The p-values under this reject a hypothesis.
///
/// Small counts often give exactly 1 − confidence, which rejects; rounding must not decide that.
pub(crate) fn level(confidence: f64) -> f64 {
    (1.0 - confidence) * (1.0 + 1e-8)
}

impl Sample {
    /// The chance of finding so few, if `left` positives are among the unseen rows:
    /// P[Hypergeometric(drawn + unseen, found + left, drawn) ≤ found].
    ///
    /// It rises with `found`, and falls with `drawn` and with `left`.
    pub(crate) fn p_value(self, left: usize) -> f64 {
        if left > self.unseen {
            return 0.0;
        }
        let Self { drawn, found, unseen } = self;
        let ln_table = ln_choose(drawn, found) + ln_choose(unseen, left)
            - ln_choose(drawn + unseen, found + left);
        let (missed, spare) = (drawn - found, unseen - left);
        // The tail away from the mean is summed, since its terms only shrink.
        if self.is_ordinary(left) {
            1.0 - libm::exp(ln_table) * tail([missed, left], [found, spare])
        } else {
            libm::exp(ln_table) * (1.0 + tail([found, spare], [missed, left]))
        }
    }

    /// Whether at least the expected number was found. The median is the mean rounded up or down,
    /// so the p-value is then at least a half.
    pub(crate) fn is_ordinary(self, left: usize) -> bool {
        self.found as u128 * self.unseen as u128 >= self.drawn as u128 * left as u128
    }

    /// The exact upper confidence bound on the positives among the unseen rows.
    pub(crate) fn most_left(self, level: f64) -> usize {
        first_passing(1..self.unseen + 1, |left| self.p_value(left) < level) - 1
    }
}

/// The chance of all the 2 × 2 tables in which one diagonal is smaller, over that of this table.
fn tail(shrinking: [usize; 2], growing: [usize; 2]) -> f64 {
    let (mut term, mut total) = (1.0, 0.0);
    for step in 0..shrinking[0].min(shrinking[1]) {
        let [a, d] = shrinking.map(|cell| (cell - step) as f64);
        let [b, c] = growing.map(|cell| (cell + step + 1) as f64);
        term *= a * d / (b * c);
        total += term;
        if term < total * f64::EPSILON {
            break;
        }
    }
    total
}

fn ln_choose(all: usize, some: usize) -> f64 {
    let ln_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
    ln_factorial(all) - ln_factorial(some) - ln_factorial(all - some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_match_scipy() {
        // scipy.stats.hypergeom.cdf(found, drawn + unseen, found + left, drawn)
        let cases = [
            (10, 0, 90, 3, 0.7265306122448979),
            (300, 4, 5000, 200, 0.008008871501926437),
            (300, 40, 5000, 200, 0.9999999999285392),
            (9000, 150, 31000, 700, 0.0002612406056515881),
            (5, 5, 10, 2, 1.0),
            (50, 3, 4, 4, 0.00011067158680921168),
        ];
        for (drawn, found, unseen, left, expected) in cases {
            let p: f64 = Sample { drawn, found, unseen }.p_value(left);
            assert!((p - expected).abs() <= 1e-8 * expected, "{p} is not {expected}");
        }
    }

    #[test]
    fn an_ordinary_sample_has_a_p_value_of_at_least_a_half() {
        for (drawn, unseen) in (1..25).flat_map(|drawn| (1..25).map(move |all| (drawn, all))) {
            for (found, left) in (0..=drawn).flat_map(|k| (1..=unseen).map(move |m| (k, m))) {
                let sample = Sample { drawn, found, unseen };
                assert!(!sample.is_ordinary(left) || sample.p_value(left) >= 0.5 - 1e-12);
            }
        }
    }
}
