//! How many positives are left, from the shape of the found curve.
//!
//! The number is negative binomial. The logarithm of its mean is linear in a few [`terms`] of the
//! ranked draws, with weights that were fitted to public searches. This module is public for the
//! example `fit`, which does that.

mod fitted;

pub(crate) use fitted::{CHECK, REVIEWS, TABLES};

use crate::trailing;
use crate::urn::too_many;
use rarefind_core::{Draws, Estimate, Order, positives};

/// The number of [`terms`].
pub const TERMS: usize = 5;
/// The recall for which the error of a stop by the forecast was measured.
pub const RECALL: f64 = 0.95;
/// A search may stop when the forecast gives a lower recall no more than this chance. It is well
/// under the error that is allowed, as a search gives it many occasions to be wrong.
const RISK: f64 = 0.01;
/// The chance that each side of an interval leaves out.
const TAIL: f64 = 0.05;

/// A curve has no shape to go by before this many draws, or this share of the pool.
const FEWEST_DRAWS: usize = 50;
const LEAST_SHARE: f64 = 0.01;
/// Nor with fewer positives than this, unless the search is [`ADVANCED`].
const FEWEST_POSITIVES: usize = 5;
const ADVANCED: f64 = 1.0 / 3.0;

/// The regression for one kind of data.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// The weight of each of the [`terms`].
    pub weights: [f64; TERMS],
    /// The negative binomial's shape. The lower it is, the wider the interval.
    pub shape: f64,
}

/// How stops by the forecast fared, each on a review that had no part in its fit.
pub(crate) struct Check {
    pub reviews: usize,
    pub runs: usize,
    pub short: usize,
}

/// What a forecast is made from, unless it is too early or the search is not mainly a ranking.
///
/// With the n ranked draws on a scale from 0 to 1, r positives among them at the places x, and u
/// rows unseen, these are 1 and the logarithms of: ln(1 + u/n), or how far there is to go; the mean
/// x, or how little the curve has bent; the sum of x⁸, or the latest finds; and r + 30.
pub fn terms(draws: &Draws) -> Option<[f64; TERMS]> {
    let ranked = draws.count(Order::Likeliest);
    let share = ranked as f64 / (ranked + draws.unseen) as f64;
    let is_ranking = ranked >= draws.count(Order::Other);
    if ranked < FEWEST_DRAWS || share < LEAST_SHARE || draws.unseen == 0 || !is_ranking {
        return None;
    }
    let (mut found, mut places, mut latest) = (0, 0.0, 0.0);
    let (mut end, mut later) = (draws.labels.len(), 0);
    while let Some(positive) = (end - trailing(&draws.labels[..end], false)).checked_sub(1) {
        let negatives = positive + 1..end;
        later += Draws::new(&draws.labels[negatives.clone()], &draws.orders[negatives], 0)
            .count(Order::Likeliest);
        if draws.orders[positive] == Order::Likeliest {
            let place = (ranked - later) as f64 / ranked as f64;
            let fourth = (place * place) * (place * place);
            found += 1;
            places += place;
            latest += fourth * fourth;
            later += 1;
        }
        end = positive;
    }
    if found < FEWEST_POSITIVES && share < ADVANCED {
        return None;
    }
    let to_go = -libm::log(share);
    let mean_place = (places + 0.5) / (found + 1) as f64;
    let logs = [to_go, mean_place, latest + 0.1, found as f64 + 30.0].map(libm::log);
    Some([1.0, logs[0], logs[1], logs[2], logs[3]])
}

impl Fit {
    /// The mean number of positives that are left.
    pub fn mean(&self, terms: &[f64; TERMS]) -> f64 {
        libm::exp(self.weights.iter().zip(terms).map(|(weight, term)| weight * term).sum())
    }
}

/// The distribution of the number of positives among the unseen rows.
pub struct Forecast {
    mean: f64,
    shape: f64,
    unseen: usize,
    found: usize,
}

impl Forecast {
    /// The ranked draws give a gamma distribution of what was left after them, and any random draws
    /// since then update it. Enough of those speak for themselves.
    pub fn new(fit: &Fit, draws: &Draws) -> Option<Self> {
        let sampled = trailing(draws.orders, Order::Random);
        let before = draws.first(draws.labels.len() - sampled);
        let hits = positives(&draws.labels[before.labels.len()..]);
        let share = sampled as f64 / before.unseen.max(1) as f64;
        let (shape, rate) = match terms(&before) {
            Some(terms) => (fit.shape, fit.shape / fit.mean(&terms)),
            // Jeffreys's prior.
            None if hits >= FEWEST_POSITIVES || share >= ADVANCED => (0.5, 0.0),
            None => return None,
        };
        let shape = shape + hits as f64;
        let mean = shape / (rate + share) * (1.0 - share);
        Some(Self { mean, shape, unseen: draws.unseen, found: draws.found() })
    }

    /// The chance that at most 0, 1, 2 and so on are left, for each number under all the unseen.
    fn cumulative(&self) -> impl Iterator<Item = f64> {
        let ratio = self.mean / (self.mean + self.shape);
        let mut log_chance = self.shape * libm::log1p(-ratio);
        let mut total = 0.0;
        (0..self.unseen).map(move |left| {
            total += libm::exp(log_chance);
            log_chance += libm::log(ratio * (left as f64 + self.shape) / (left as f64 + 1.0));
            total
        })
    }

    /// The median, and the interval.
    pub fn estimate(&self) -> Estimate {
        let chances: Vec<f64> = self.cumulative().take_while(|&it| it < 1.0 - TAIL).collect();
        let quantile = |level: f64| chances.partition_point(|&chance| chance < level);
        Estimate { median: quantile(0.5), low: quantile(TAIL), high: chances.len() }
    }

    /// The chance that recall is under [`RECALL`].
    pub fn chance_of_being_short(&self) -> f64 {
        let harmless = too_many(self.found, RECALL) - 1;
        self.cumulative().nth(harmless).map_or(0.0, |chance| (1.0 - chance).max(0.0))
    }

    /// Whether that chance is small enough.
    pub fn allows_stop(&self) -> bool {
        self.chance_of_being_short() <= RISK
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{draws, random, shuffled, squares};

    #[test]
    fn quantiles_and_tails_match_scipy() {
        // scipy.stats.nbinom(shape, shape / (shape + mean)): ppf([0.05, 0.5, 0.95]) and sf(2)
        let cases = [
            (0.3, 1.5, [0, 0, 1], 0.009471648030298561),
            (12.0, 0.7, [0, 7, 42], 0.7116816765953069),
            (5000.0, 2000.0, [4784, 4999, 5219], 1.0),
        ];
        for (mean, shape, [low, median, high], tail) in cases {
            let forecast = Forecast { mean, shape, unseen: 100_000, found: 40 };
            assert_eq!(forecast.estimate(), Estimate { median, low, high });
            assert!((forecast.chance_of_being_short() - tail).abs() < 1e-9);
        }
    }

    #[test]
    fn the_terms_pass_over_draws_that_were_not_ranked() {
        let labels = squares(100, 100);
        let plain = terms(&draws(&labels, 900)).unwrap();
        // The positives are the draws 1, 2, 5, 10, … 82, whose sum is 295.
        assert!((plain[2] - (3.45f64 / 11.0).ln()).abs() < 1e-12);
        let mixed: Vec<bool> = labels.iter().flat_map(|&label| [true, label]).collect();
        let orders = [Order::Random, Order::Likeliest].repeat(100);
        assert_eq!(terms(&Draws::new(&mixed, &orders, 900)), Some(plain));
    }

    #[test]
    fn it_says_nothing_while_it_is_too_early() {
        let labels = squares(100, 100);
        assert!(Forecast::new(&REVIEWS, &draws(&labels[..49], 900)).is_none());
        assert!(Forecast::new(&REVIEWS, &draws(&labels, 40_000)).is_none());
        assert!(Forecast::new(&REVIEWS, &draws(&squares(100, 10), 900)).is_none());
        assert!(Forecast::new(&REVIEWS, &Draws::new(&labels, &[Order::Other; 100], 900)).is_none());
    }

    #[test]
    fn in_a_random_order_the_interval_holds_the_truth_nine_times_in_ten() {
        let covers = |&seed: &u64| {
            let pool = shuffled(2000, 200, seed);
            let left = Forecast::new(&TABLES, &random(&pool[..500], 1500)).unwrap().estimate();
            (left.low..=left.high).contains(&positives(&pool[500..]))
        };
        assert!((870..=930).contains(&(0..1000).filter(covers).count()));
    }
}
