use crate::betting::Gambler;
use crate::percent;
use crate::urn::too_many;
use rarefind_core::{Draws, Order, Range, Stopper, Verdict, component};

component! {
    /// Stops when the labels rule out that recall is under a target, however often it is asked.
    ///
    /// It is a confidence sequence for sampling without replacement (Waudby-Smith and Ramdas 2020),
    /// and its statistic is a p-value. Draws of the likeliest rows count as no worse than random
    /// ones. To check that, it has the last stretch drawn at random, and those draws alone must
    /// rule out a recall under `floor`. Draws of any other kind, such as doubtful rows, do not count.
    Stopper "hypergeometric" => struct Hypergeometric {
        /// The share of the positives to find.
        recall: f64 = 0.95, in Range::inside(0.0, 1.0);
        /// How sure to be of it.
        confidence: f64 = 0.95, in Range::between(0.5, 0.999_999);
        /// The recall that holds even if the ranking is worse than random. By default it allows
        /// half as many misses again as `recall` does.
        floor: Option<f64> = None, in Range::inside(0.0, 1.0);
    }
}

const TRUSTED: &[Order] = &[Order::Likeliest, Order::Random];
const EVERY_ORDER: &[Order] = &[Order::Likeliest, Order::Random, Order::Other];
/// Random draws begin when this share of the evidence is in. They count towards the rest, and are
/// about as many as the floor needs, so the check costs next to no reading.
const BEFORE_SAMPLING: f64 = 0.2;

/// The rule with its default parameters.
pub(crate) const PROVEN: &dyn Stopper =
    &Hypergeometric { recall: 0.95, confidence: 0.95, floor: None };

impl Hypergeometric {
    fn floor(&self) -> f64 {
        let usual = (1.0 - 1.5 * (1.0 - self.recall)).max(self.recall / 2.0);
        self.floor.unwrap_or(usual).min(self.recall)
    }

    fn shows(&self, recall: f64, draws: &Draws, counted: &'static [Order]) -> bool {
        let left = too_many(draws.found(), recall);
        Gambler::new(draws, recall, counted).rules_out(left, self.confidence)
    }

    /// Whether the end looks near, if every draw is taken at its word.
    fn is_near(&self, draws: &Draws) -> bool {
        let left = too_many(draws.found(), self.recall);
        let enough = libm::pow(1.0 - self.confidence, -BEFORE_SAMPLING);
        left > draws.unseen || Gambler::new(draws, self.recall, EVERY_ORDER).wealth(left) >= enough
    }
}

impl Stopper for Hypergeometric {
    fn assess(&self, draws: &Draws) -> Verdict {
        let left = too_many(draws.found(), self.recall);
        let p = Gambler::new(draws, self.recall, TRUSTED).p_value(left);
        let stop = self.stops(draws);
        let [recall, confidence, floor] = [self.recall, self.confidence, self.floor()].map(percent);
        let claim =
            format!("With {confidence} confidence, at least {recall} of the positives are found");
        let message = if !stop && self.sample(draws) > 0 {
            format!(
                "It is not yet {confidence} sure that {recall} of the positives are found. This \
                 rule now needs records drawn at random, as a check on the strategy."
            )
        } else if !stop {
            format!("It is not yet {confidence} sure that {recall} of the positives are found.")
        } else if left > draws.unseen {
            format!("At least {recall} of the positives are found, whatever the other records are.")
        } else if draws.count(Order::Likeliest) == 0 || self.floor() == self.recall {
            format!("{claim}, on the evidence of records drawn at random.")
        } else {
            format!(
                "{claim} if the ranking was no worse than random, and at least {floor} whatever \
                 the ranking."
            )
        };
        Verdict { stop, statistic: Some(p), message }
    }

    fn stops(&self, draws: &Draws) -> bool {
        self.shows(self.recall, draws, TRUSTED) && self.shows(self.floor(), draws, &[Order::Random])
    }

    fn sample(&self, draws: &Draws) -> usize {
        let is_due = self.is_near(draws) || self.shows(self.recall, draws, TRUSTED);
        usize::from(is_due && !self.stops(draws))
    }

    fn at_most(&self, draws: &Draws) -> Option<usize> {
        Some(Gambler::new(draws, self.recall, TRUSTED).most_left(self.confidence))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{draws, search, shuffled, stopper, with_known};
    use rarefind_core::positives;

    fn recall(found: &[bool], pool: &[bool]) -> f64 {
        positives(found) as f64 / positives(pool) as f64
    }

    #[test]
    fn it_is_seldom_short_in_random_orders() {
        for (rows, all, runs) in
            [(200, 1, 2000), (200, 19, 2000), (300, 59, 1000), (2000, 399, 300)]
        {
            let is_short = |&seed: &u64| {
                let pool = shuffled(rows, all, seed);
                let (labels, _) = search(PROVEN, &pool, Order::Random, seed);
                recall(&labels, &pool) < 0.95
            };
            // 5% of the runs, and two standard errors.
            let allowed = 0.05 * runs as f64 + 2.0 * (0.0475 * runs as f64).sqrt();
            let short = (0..runs).filter(is_short).count();
            assert!(short as f64 <= allowed, "{short} of {runs} with {all} positives");
        }
    }

    #[test]
    fn the_bound_is_seldom_wrong_at_any_label_of_a_random_order() {
        let is_ever_wrong = |&seed: &u64| {
            let pool = shuffled(120, 30, seed);
            (0..120).any(|seen| {
                let bound = PROVEN.at_most(&draws(&pool[..seen], 120 - seen));
                bound < Some(positives(&pool[seen..]))
            })
        };
        assert!((0..400).filter(is_ever_wrong).count() <= 20);
    }

    /// 100 positives come first, and `hidden` more after every negative.
    fn misleading(hidden: usize) -> Vec<bool> {
        (0..1000).map(|at| at < 100 || at >= 1000 - hidden).collect()
    }

    #[test]
    fn random_draws_expose_a_ranking_that_puts_positives_last() {
        for (hidden, allowed) in [(9, 10), (300, 0)] {
            let pool = misleading(hidden);
            let ends = (0..200).map(|seed| search(PROVEN, &pool, Order::Likeliest, seed));
            assert!(ends.filter(|(labels, _)| recall(labels, &pool) < 0.925).count() <= allowed);
        }
    }

    #[test]
    fn a_strategy_that_does_not_seek_positives_is_held_to_the_whole_target() {
        let pool = misleading(6);
        let ends = (0..400).map(|seed| search(PROVEN, &pool, Order::Other, seed));
        assert!(ends.filter(|(labels, _)| recall(labels, &pool) < 0.95).count() <= 20);
    }

    #[test]
    fn a_clean_end_saves_much_and_the_bound_agrees_with_the_verdict() {
        let rule = stopper("'hypergeometric'");
        let (labels, orders) = search(&*rule, &misleading(0), Order::Likeliest, 0);
        let draws = Draws::new(&labels, &orders, 1000 - labels.len());
        assert!(draws.unseen > 450 && draws.count(Order::Random) > 100);
        assert!(rule.at_most(&draws).is_some_and(|most| most <= 5));
        assert!(rule.assess(&draws).statistic <= Some(0.05));
    }

    #[test]
    fn ranked_draws_alone_never_stop_it_but_a_remainder_too_small_to_matter_does() {
        let rule = stopper("'hypergeometric'");
        let pool = misleading(0);
        assert!(!rule.stops(&draws(&pool[..900], 100)));
        assert_eq!(rule.sample(&draws(&pool[..900], 100)), 1);
        assert!(rule.stops(&with_known(draws(&[], 10), 190)));
        assert!(!rule.stops(&with_known(draws(&[], 11), 190)));
    }
}
