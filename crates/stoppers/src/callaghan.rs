use crate::percent;
use crate::urn::{Sample, level, too_many};
use rarefind_core::{Draws, Range, Stopper, Verdict, component, positives};

component! {
    /// Stops when the p-value of Callaghan and Müller-Hansen (2020) is small. It is bolder than it says.
    ///
    /// With r positives known, each window of the last m of n draws, holding k positives, has
    /// K = ⌊r/τ⌋ + 1 − (r − k) and p(m) = P[Hypergeometric(N − n + m, K, m) ≤ k]. The statistic is
    /// the least p(m), as in the package `buscarpy`. Nothing corrects it for the number of windows
    /// or of looks, so it is for those who must report that figure.
    Stopper "callaghan" => struct Callaghan {
        /// The share of the positives to find, τ.
        recall: f64 = 0.95, in Range::inside(0.0, 1.0);
        /// The p-value must be under 1 minus this.
        confidence: f64 = 0.95, in Range::between(0.5, 0.999_999);
    }
}

impl Callaghan {
    /// The least p-value of any window, or `ceiling` if none is lower.
    fn least_p_value(&self, draws: &Draws, ceiling: f64) -> f64 {
        let left = too_many(draws.found(), self.recall);
        let nothing = Sample { drawn: 0, found: 0, unseen: draws.unseen };
        if left > draws.unseen { 0.0 } else { least(nothing, draws.labels, left, ceiling) }
    }
}

/// The least p-value under `best` of the windows that reach from `recent` back into `earlier`.
///
/// No such window can beat the one that would result if all of `earlier` were negative. That
/// settles most stretches at once, and the others are halved.
fn least(recent: Sample, earlier: &[bool], left: usize, best: f64) -> f64 {
    let hope = Sample { drawn: recent.drawn + earlier.len(), ..recent };
    if best <= 0.5 && hope.is_ordinary(left) {
        return best;
    }
    let bound = hope.p_value(left);
    if bound >= best {
        return best;
    }
    let (older, newer) = earlier.split_at(earlier.len() / 2);
    match (positives(newer), older) {
        (0, _) if !older.contains(&true) => bound,
        // One more positive at the far end of a window only raises its p-value.
        (_, []) => best,
        (found, _) => {
            let best = least(recent, newer, left, best);
            let (drawn, found) = (recent.drawn + newer.len(), recent.found + found);
            least(Sample { drawn, found, ..recent }, older, left, best)
        }
    }
}

impl Stopper for Callaghan {
    fn assess(&self, draws: &Draws) -> Verdict {
        let p = self.least_p_value(draws, 1.0);
        let stop = p < level(self.confidence);
        let message = format!(
            "Callaghan and Müller-Hansen's test of a recall under {} gives p = {p:.3}, which is \
             not corrected for being taken after every label.",
            percent(self.recall)
        );
        Verdict { stop, statistic: Some(p), message }
    }

    fn stops(&self, draws: &Draws) -> bool {
        let level = level(self.confidence);
        self.least_p_value(draws, level) < level
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{draws, fading, squares, stopper, with_known};

    #[test]
    fn p_values_match_buscarpy() {
        // buscarpy.calculate_h0(labels, count + unseen, recall)
        let cases = [
            (50, 50, 950, 0.95, 0.9998316073082428),
            (700, 400, 300, 0.95, 0.22071524534578724),
            (3000, 2500, 200, 0.9, 0.00023413701234380644),
            (9000, 9000, 400, 0.8, 9.844017370835467e-14),
            (200, 0, 100, 0.95, 0.3333333333333333),
            (30000, 10000, 9000, 0.99, 0.09500477355848995),
        ];
        for (count, until, unseen, recall, expected) in cases {
            let rule = stopper(&format!("{{ use = 'callaghan', recall = {recall} }}"));
            let p = rule.assess(&draws(&squares(count, until), unseen)).statistic.unwrap();
            assert!((p - expected).abs() <= 1e-8 * expected, "{p} is not {expected}");
        }
    }

    #[test]
    fn it_first_stops_where_buscarpy_does() {
        // buscarpy.retrospective_h0(labels, rows, batch_size=1). The first ends on p = 0.05 exactly.
        for (rows, until, expected) in [(210, 10, 200), (1000, 400, 857), (2000, 1500, 1795)] {
            let (labels, rule) = (squares(rows, until), stopper("'callaghan'"));
            let first = (0..=rows).find(|&seen| rule.stops(&draws(&labels[..seen], rows - seen)));
            assert_eq!(first, Some(expected));
        }
    }

    #[test]
    fn skipping_windows_changes_nothing() {
        let rule = stopper("{ use = 'callaghan', recall = 0.9 }");
        for seed in 0..300 {
            let labels = fading(seed, 1 + seed as usize * 2);
            let draws = draws(&labels, 20 + seed as usize % 17 * 30);
            let left = too_many(positives(&labels), 0.9);
            let every_window = (1..=labels.len()).map(|drawn| {
                let found = positives(&labels[labels.len() - drawn..]);
                Sample { drawn, found, unseen: draws.unseen }.p_value(left)
            });
            let expected = every_window.fold(1.0, f64::min);
            let verdict = rule.assess(&draws);
            assert!((verdict.statistic.unwrap() - expected).abs() <= 1e-9 * expected, "{seed}");
            assert_eq!(rule.stops(&draws), verdict.stop);
        }
    }

    #[test]
    fn other_positives_count_as_found_but_not_as_draws() {
        let rule = stopper("'callaghan'");
        let known = |labels| with_known(draws(labels, 100), 190);
        assert_eq!(rule.assess(&known(&[])).statistic, Some(1.0));
        assert!(rule.stops(&known(&[false; 40])));
        assert!(!rule.stops(&draws(&[false; 40], 100)));
        assert!(rule.stops(&draws(&[], 0)));
    }
}
