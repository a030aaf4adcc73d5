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
    /// rule out a recall under `floor`, or under `recall` if they find a positive that the ranking
    /// had passed over. Draws of any other kind, such as doubtful rows, do not count.
    Stopper "hypergeometric" => struct Hypergeometric {
        /// The share of the positives to find.
        recall: f64 = 0.95, in Range::inside(0.0, 1.0);
        /// How sure to be of it.
        confidence: f64 = 0.95, in Range::between(0.5, 0.999_999);
        /// The recall that holds even if the ranking is worse than random. By default it allows
        /// twice as many misses as `recall` does.
        floor: Option<f64> = None, in Range::inside(0.0, 1.0);
    }
}

const TRUSTED: &[Order] = &[Order::Likeliest, Order::Random];
const RANDOM: &[Order] = &[Order::Random];
const EVERY_ORDER: &[Order] = &[Order::Likeliest, Order::Random, Order::Other];
/// Random draws begin when this share of the evidence is in. They count towards the rest, and are
/// more than the floor needs, so the check costs next to no reading.
const BEFORE_SAMPLING: f64 = 0.2;

/// The rule with its default parameters.
pub(crate) const PROVEN: &dyn Stopper =
    &Hypergeometric { recall: 0.95, confidence: 0.95, floor: None };

/// Whether a random draw has found a positive that the ranking had passed over.
fn is_ranking_in_doubt(draws: &Draws) -> bool {
    let since_ranking = draws.orders.iter().zip(draws.labels);
    let mut since_ranking = since_ranking.skip_while(|&(&order, _)| order != Order::Likeliest);
    since_ranking.any(|(&order, &positive)| positive && order == Order::Random)
}

impl Hypergeometric {
    /// The recall that the random draws must show on their own.
    fn floor(&self, draws: &Draws) -> f64 {
        if is_ranking_in_doubt(draws) {
            return self.recall;
        }
        let usual = (2.0 * self.recall - 1.0).max(self.recall / 2.0);
        self.floor.unwrap_or(usual).min(self.recall)
    }

    fn shows(&self, recall: f64, draws: &Draws, counted: &'static [Order]) -> bool {
        let left = too_many(draws.found(), recall);
        Gambler::new(draws, recall, counted).rules_out(left, self.confidence)
    }

    /// Those who must each rule out a recall under the target.
    fn gamblers<'a>(&self, draws: &'a Draws) -> impl Iterator<Item = Gambler<'a>> {
        let recall = self.recall;
        let doubter = (self.floor(draws) == recall).then_some(RANDOM);
        [TRUSTED]
            .into_iter()
            .chain(doubter)
            .map(move |counted| Gambler::new(draws, recall, counted))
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
        let floor = self.floor(draws);
        let is_unconditional = floor == self.recall || draws.count(Order::Likeliest) == 0;
        let p = self.gamblers(draws).map(|gambler| gambler.p_value(left)).fold(0.0, f64::max);
        let stop = self.stops(draws);
        let [recall, confidence, floor] = [self.recall, self.confidence, floor].map(percent);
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
        } else if is_unconditional {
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
        self.shows(self.recall, draws, TRUSTED) && self.shows(self.floor(draws), draws, RANDOM)
    }

    fn sample(&self, draws: &Draws) -> usize {
        let is_due = self.is_near(draws) || self.shows(self.recall, draws, TRUSTED);
        usize::from(is_due && !self.stops(draws))
    }

    fn at_most(&self, draws: &Draws) -> Option<usize> {
        self.gamblers(draws).map(|gambler| gambler.most_left(self.confidence)).max()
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
        for (hidden, allowed) in [(12, 15), (300, 0)] {
            let pool = misleading(hidden);
            let ends = (0..200).map(|seed| search(PROVEN, &pool, Order::Likeliest, seed));
            assert!(ends.filter(|(labels, _)| recall(labels, &pool) < 0.9).count() <= allowed);
        }
    }

    #[test]
    fn a_strategy_that_does_not_seek_positives_is_held_to_the_whole_target() {
        let pool = misleading(6);
        let ends = (0..400).map(|seed| search(PROVEN, &pool, Order::Other, seed));
        // 5% of the runs, and two standard errors.
        assert!(ends.filter(|(labels, _)| recall(labels, &pool) < 0.95).count() <= 28);
    }

    #[test]
    fn a_positive_among_the_random_draws_ends_the_trust_in_the_ranking() {
        let mut labels = misleading(0)[..600].to_vec();
        let mut orders = vec![Order::Likeliest; 400];
        orders.resize(600, Order::Random);
        assert!(PROVEN.stops(&Draws::new(&labels, &orders, 400)));
        // The ranked negatives after it would still be enough, if they counted.
        (labels[100], orders[100]) = (true, Order::Random);
        let draws = Draws::new(&labels, &orders, 400);
        assert!(!PROVEN.stops(&draws) && PROVEN.at_most(&draws) > Some(5));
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
