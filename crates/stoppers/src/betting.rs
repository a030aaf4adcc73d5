//! A confidence sequence for the positives of a pool, by betting (Waudby-Smith and Ramdas 2020).
//!
//! Suppose that the pool has K positives, so that j of them are left among u unseen rows. A draw
//! that is no worse than random is positive with a chance of at least j / u. A stake that is
//! multiplied by θ < 1 at a positive, and by (u / (u − 1))^(j (1 − θ)) at a negative, then has no
//! expected gain. By Ville's inequality, a wealth that starts at 1 ever reaches 1 / α with a chance
//! of at most α. So K is ruled out when its wealth does, however often one looks.
//!
//! The start of a search is full of positives, and would ruin a gambler who staked everything at
//! once. So each K has its wealth in parts, which come into play after different positives: most
//! of it just before the last moment at which stopping would miss the target.

use crate::trailing;
use rarefind_core::{Draws, Order, first_passing};

/// One way to bet.
struct Bet {
    /// Its share of the wealth.
    share: f64,
    /// What a positive leaves of a stake, θ.
    kept: f64,
    /// If L unfound positives would spoil the target, then (L / j) to this power is in play by the
    /// time that j are left.
    lateness: i32,
}

/// All or nothing on a run of negatives, which is how a review ends; and a hedge for large
/// searches, whose positives thin out but never cease. Any values would be as valid.
const BETS: [Bet; 2] =
    [Bet { share: 0.95, kept: 0.0, lateness: 4 }, Bet { share: 0.05, kept: 0.3, lateness: 1 }];
/// No stake shrinks faster than j to the minus this, which is the greatest `lateness` plus 1.
const STEEPEST: f64 = 5.0;
/// Older stakes are written off where the draws since have left this little of them. That only
/// understates the wealth, and makes its cost nearly independent of the length of the search.
const LOST: f64 = 1e-5;
/// Wealth beyond this is not counted.
const PLENTY: f64 = 1e30;
/// The least p-value that is told apart from 0.
const LEAST_P_VALUE: f64 = 1e-12;

/// Bets on some of the draws against every number of positives.
#[derive(Clone, Copy)]
pub(crate) struct Gambler<'a> {
    draws: &'a Draws<'a>,
    found: usize,
    /// The recall at which the stakes are aimed.
    target: f64,
    bets_on: &'static [Order],
}

/// The draws since a positive, up to the next.
struct Gap {
    /// The sum of ln(u / (u − 1)) over the negatives that were bet on.
    exposure: f64,
    /// The order of the positive that it follows, unless it starts the search.
    follows: Option<Order>,
}

impl<'a> Gambler<'a> {
    pub(crate) fn new(draws: &'a Draws<'a>, target: f64, bets_on: &'static [Order]) -> Self {
        Self { draws, found: draws.found(), target, bets_on }
    }

    /// The gap that ends before the draw `end`, and the place where it starts.
    fn gap(&self, end: usize) -> (Gap, usize) {
        let Draws { labels, orders, unseen, .. } = *self.draws;
        let unseen_before = |draw: usize| (unseen + labels.len() - draw) as f64;
        let start = end - trailing(&labels[..end], false);
        let mut exposure = 0.0;
        let mut until = end;
        while until > start {
            let order = orders[until - 1];
            let from = until - trailing(&orders[start..until], order);
            if self.bets_on.contains(&order) {
                exposure += libm::log(unseen_before(from) / unseen_before(until));
            }
            until = from;
        }
        (Gap { exposure, follows: start.checked_sub(1).map(|positive| orders[positive]) }, start)
    }

    /// The wealth against `left` positives among the unseen rows, which must be from 1 to all.
    pub(crate) fn wealth(&self, left: usize) -> f64 {
        let all = self.found + left;
        let spoiling = (all + 1 - (self.target * all as f64 - 1e-9).ceil() as usize) as f64;
        let mut wealth = 0.0;
        // What a stake of 1 has become, from the start of the gap until now.
        let mut growths = [1.0; BETS.len()];
        let mut end = self.draws.labels.len();
        for then_left in left.. {
            let (gap, start) = self.gap(end);
            for (bet, growth) in BETS.iter().zip(&mut growths).filter(|pair| *pair.1 > 0.0) {
                let in_play = |left: usize| power((spoiling / left as f64).min(1.0), bet.lateness);
                let earlier = if gap.follows.is_some() { in_play(then_left + 1) } else { 0.0 };
                let gain = libm::exp((1.0 - bet.kept) * then_left as f64 * gap.exposure);
                *growth = (*growth * gain).min(PLENTY * PLENTY);
                wealth += bet.share * (in_play(then_left) - earlier) * *growth;
                if gap.follows.is_some_and(|order| self.bets_on.contains(&order)) {
                    *growth *= bet.kept;
                }
            }
            if gap.follows.is_none() || wealth >= PLENTY || growths.iter().all(|&it| it < LOST) {
                break;
            }
            end = start - 1;
        }
        wealth.min(PLENTY)
    }

    /// The least wealth against `left` or more, or `ceiling` if that is lower. It gives up once it
    /// is under `floor`.
    ///
    /// More positives make every stake grow faster, but may have smaller stakes. Those shrink no
    /// faster than a known power, so one wealth vouches for a whole stretch of larger numbers.
    fn least_wealth(&self, mut left: usize, floor: f64, ceiling: f64) -> f64 {
        let mut least = ceiling;
        while left <= self.draws.unseen {
            let wealth = self.wealth(left);
            least = least.min(wealth);
            if least < floor {
                break;
            }
            let vouched = left as f64 * libm::pow(wealth / least, 1.0 / STEEPEST);
            left = (vouched as usize).saturating_add(1);
        }
        least
    }

    /// Whether `left` and every larger number are ruled out.
    pub(crate) fn rules_out(&self, left: usize, confidence: f64) -> bool {
        let needed = 1.0 / (1.0 - confidence);
        self.least_wealth(left, needed, needed) >= needed
    }

    /// A p-value for `left` or more, which stays valid however often it is taken.
    pub(crate) fn p_value(&self, left: usize) -> f64 {
        (1.0 / self.least_wealth(left, 1.0, 1.0 / LEAST_P_VALUE)).min(1.0)
    }

    /// The upper end of the confidence sequence.
    pub(crate) fn most_left(&self, confidence: f64) -> usize {
        first_passing(1..self.draws.unseen + 1, |left| self.rules_out(left, confidence)) - 1
    }
}

/// `f64::powi` may round differently from one processor to another.
fn power(base: f64, exponent: i32) -> f64 {
    (0..exponent).fold(1.0, |product, _| product * base)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{draws, fading};
    use rarefind_core::positives;

    const ALL: &[Order] = &[Order::Likeliest, Order::Random];

    /// The wealth as a gambler would keep it, draw by draw from the start.
    fn forwards(draws: &Draws, target: f64, bets_on: &[Order], left: usize) -> f64 {
        let all = draws.found() + left;
        let spoiling = (1..=all).find(|&left| ((all - left) as f64) < target * all as f64 - 1e-9);
        let one = |bet: &Bet| {
            let in_play =
                |left: usize| (spoiling.unwrap() as f64 / left as f64).min(1.0).powi(bet.lateness);
            let mut left = left + positives(draws.labels);
            let mut unseen = (draws.unseen + draws.labels.len()) as f64;
            let mut stake = in_play(left);
            for (&positive, order) in draws.labels.iter().zip(draws.orders) {
                let gain = (unseen / (unseen - 1.0)).powf(left as f64 * (1.0 - bet.kept));
                if bets_on.contains(order) {
                    stake *= if positive { bet.kept } else { gain };
                }
                if positive {
                    stake += in_play(left - 1) - in_play(left);
                    left -= 1;
                }
                unseen -= 1.0;
            }
            bet.share * stake
        };
        BETS.iter().map(one).sum()
    }

    #[test]
    fn going_backwards_gives_the_wealth_of_going_forwards() {
        for seed in 0..200 {
            let labels = fading(seed, 20 + seed as usize);
            let order = |at: usize| [Order::Likeliest, Order::Random, Order::Other][at / 7 % 3];
            let orders: Vec<Order> = (0..labels.len()).map(order).collect();
            let draws = Draws::new(&labels, &orders, 300);
            for (left, bets_on) in [(1, ALL), (3, ALL), (20, ALL), (4, &[Order::Random])] {
                let wealth = Gambler::new(&draws, 0.9, bets_on).wealth(left);
                let expected = forwards(&draws, 0.9, bets_on, left);
                assert!((wealth - expected).abs() < 1e-3 * expected + 1e-4, "{wealth} {expected}");
            }
        }
    }

    #[test]
    fn over_every_order_of_a_small_pool_the_mean_wealth_is_at_most_one() {
        const ROWS: u32 = 14;
        for (all, seen) in (1..=6).flat_map(|all| (0..ROWS).map(move |seen| (all, seen as usize))) {
            let pools = (0u32..1 << ROWS).filter(|bits| bits.count_ones() == all);
            let wealths: Vec<f64> = pools
                .map(|bits| {
                    let labels: Vec<bool> = (0..seen).map(|at| bits >> at & 1 == 1).collect();
                    let draws = draws(&labels, ROWS as usize - seen);
                    match all as usize - positives(&labels) {
                        0 => 0.0,
                        left => Gambler::new(&draws, 0.7, ALL).wealth(left),
                    }
                })
                .collect();
            assert!(wealths.iter().sum::<f64>() <= wealths.len() as f64 + 1e-9, "{all} {seen}");
        }
    }

    #[test]
    fn skipping_numbers_misses_no_lower_wealth() {
        for seed in 0..200 {
            let labels = fading(seed, 50 + 3 * seed as usize);
            let draws = draws(&labels, 100 + 7 * seed as usize);
            let gambler = Gambler::new(&draws, 0.95, ALL);
            for left in [1, 5, 30] {
                let every = (left..=draws.unseen).map(|left| gambler.wealth(left));
                let expected = (1.0 / every.fold(f64::MAX, f64::min)).clamp(LEAST_P_VALUE, 1.0);
                assert!((gambler.p_value(left) - expected).abs() <= 1e-9 * expected, "{seed}");
                assert_eq!(gambler.rules_out(left, 0.95), expected <= 0.05);
            }
        }
    }
}
