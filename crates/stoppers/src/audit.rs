use crate::percent;
use crate::urn::{Sample, level, too_many};
use rarefind_core::{Draws, Order, Range, Stopper, Verdict, component, first_passing, positives};

component! {
    /// Stops when a random sample of the unseen rows rules out that recall is under a target.
    ///
    /// After a run of negatives it has a sample of fixed size drawn. The statistic is the exact
    /// hypergeometric upper bound on the positives that are left, which assumes nothing about the
    /// strategy. If it is too high the search goes on, until another run starts another audit.
    Stopper "audit" => struct Audit {
        /// The share of the positives to find.
        recall: f64 = 0.95, in Range::inside(0.0, 1.0);
        /// How sure each audit is to be of it.
        confidence: f64 = 0.95, in Range::between(0.5, 0.999_999);
        /// The run of negatives that starts an audit.
        after: usize = 100;
        /// The size of a sample. By default, enough to pass with a quarter as many positives in
        /// it as would spoil the target.
        sample: Option<usize> = None, in Range::at_least(1.0);
    }
}

enum Stage {
    Searching,
    Sampling {
        wanted: usize,
    },
    /// The latest audit, if it passed or has only just failed.
    Audited {
        sample: Sample,
        /// Its bound, less the positives that were drawn since.
        left: usize,
    },
}

impl Audit {
    /// Goes through the draws from the start, since they alone tell where the audits were.
    fn stage(&self, draws: &Draws) -> Stage {
        let Draws { labels, orders, .. } = *draws;
        let mut start = 0;
        while let Some(run) = end_of_run(&labels[start..], self.after) {
            start += run;
            // A sample is an unbroken stretch of random draws. The strategy's may come before it,
            // from a batch that was already out.
            let end = loop {
                start += orders[start..].iter().take_while(|&&it| it != Order::Random).count();
                let before = draws.first(start);
                let size = self.size(before.found(), before.unseen);
                let stretch = orders[start..].iter().take(size);
                match stretch.take_while(|&&order| order == Order::Random).count() {
                    drawn if drawn == size => break start + size,
                    drawn if start + drawn < labels.len() => start += drawn,
                    drawn => return Stage::Sampling { wanted: size - drawn },
                }
            };
            let then = draws.first(end);
            let found = positives(&labels[start..end]);
            let sample = Sample { drawn: end - start, found, unseen: then.unseen };
            let most = sample.most_left(level(self.confidence));
            // Finding more than the bound allowed shows that it was wrong.
            let left = most.checked_sub(positives(&labels[end..]));
            let passed = most < too_many(then.found(), self.recall);
            if let Some(left) = left.filter(|_| passed || end == labels.len()) {
                return Stage::Audited { sample, left: left.min(draws.unseen) };
            }
            start = end;
        }
        Stage::Searching
    }

    fn size(&self, known: usize, unseen: usize) -> usize {
        let found = too_many(known, self.recall) / 4;
        let passes = |drawn: usize| {
            let sample = Sample { drawn, found: found.min(drawn), unseen: unseen - drawn };
            sample.p_value(too_many(known + found, self.recall)) < level(self.confidence)
        };
        self.sample.unwrap_or_else(|| first_passing(1..unseen, passes)).min(unseen)
    }
}

/// Where the first run of `length` negatives ends.
fn end_of_run(labels: &[bool], length: usize) -> Option<usize> {
    let mut start = 0;
    while let Some(last) = labels.get(start..start + length)?.iter().rposition(|&label| label) {
        start += last + 1;
    }
    Some(start + length)
}

impl Stopper for Audit {
    fn assess(&self, draws: &Draws) -> Verdict {
        let not_yet = |message| Verdict { stop: false, statistic: None, message };
        let (sample, left) = match self.stage(draws) {
            Stage::Audited { sample, left } => (sample, left),
            Stage::Sampling { wanted } => {
                return not_yet(format!("The audit's sample still lacks {wanted} of its labels."));
            }
            Stage::Searching => {
                return not_yet(format!(
                    "An audit starts after {} negatives in a row.",
                    self.after
                ));
            }
        };
        let known = draws.found();
        let recall = if left == 0 { 1000 } else { 1000 * known / (known + left) };
        let message = format!(
            "A random sample of {} held {} positive. With {} confidence, at most {left} of the \
             other {} are positive, so at least {} of the positives are found.",
            sample.drawn,
            sample.found,
            percent(self.confidence),
            draws.unseen,
            percent(recall as f64 / 1000.0),
        );
        Verdict { stop: left < too_many(known, self.recall), statistic: Some(left as f64), message }
    }

    fn sample(&self, draws: &Draws) -> usize {
        if let Stage::Sampling { wanted } = self.stage(draws) { wanted } else { 0 }
    }

    fn at_most(&self, draws: &Draws) -> Option<usize> {
        if let Stage::Audited { left, .. } = self.stage(draws) { Some(left) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{random, shuffled, stopper, with_known};
    use rarefind_core::{Draws, Order};

    #[test]
    fn the_bound_matches_scipy() {
        // The largest `left` with scipy.stats.hypergeom.cdf(found, 5300, found + left, 300) > 0.05.
        for (found, expected) in [(0, 51.0), (1, 80.0), (7, 219.0)] {
            let labels: Vec<bool> = (0..300).map(|at| at < found).collect();
            let rule = stopper("{ use = 'audit', after = 0, sample = 300 }");
            assert_eq!(rule.assess(&random(&labels, 5000)).statistic, Some(expected));
        }
    }

    #[test]
    fn a_sample_follows_a_run_and_a_failed_one_resumes_the_search() {
        let rule = stopper("{ use = 'audit', after = 2, sample = 3, recall = 0.5 }");
        let labels = [true, false, false, true, true, false, true, false, false];
        let at = |seen: usize| random(&labels[..seen], 1000 - seen);
        let wanted: Vec<usize> = (0..=9).map(|seen| rule.sample(&at(seen))).collect();
        assert_eq!(wanted, [0, 0, 0, 3, 2, 1, 0, 0, 0, 3]);
        assert!((0..=9).all(|seen| !rule.stops(&at(seen))));
    }

    #[test]
    fn only_random_draws_make_a_sample_and_one_that_passed_stands() {
        let rule = stopper("{ use = 'audit', after = 2, sample = 10, recall = 0.5 }");
        let mut orders = [Order::Likeliest; 25];
        orders[4..6].fill(Order::Random);
        orders[10..20].fill(Order::Random);
        let mut labels = [false; 25];
        labels[22] = true;
        let draws = with_known(Draws::new(&labels, &orders, 50), 40);
        let wanted = [1, 3, 6, 9, 19, 20].map(|seen| rule.sample(&draws.first(seen)));
        assert_eq!(wanted, [0, 10, 8, 10, 1, 0]);
        assert!(
            !rule.stops(&draws.first(19)) && rule.stops(&draws.first(20)) && rule.stops(&draws)
        );
        assert_eq!(rule.at_most(&draws), rule.at_most(&draws.first(20)).map(|most| most - 1));
    }

    #[test]
    fn it_seldom_passes_when_recall_is_just_under_the_target() {
        let rule = stopper("{ use = 'audit', after = 0 }");
        let size = rule.sample(&with_known(random(&[], 1000), 190));
        let passed = |hidden: usize| {
            let passes = |&seed: &u64| {
                let labels = shuffled(1000, hidden, seed);
                let draws = with_known(random(&labels[..size], 1000 - size), 190);
                let found = rarefind_core::positives(draws.labels);
                (rule.stops(&draws), (190 + found) as f64 / (190 + hidden) as f64)
            };
            (0..1000).map(|seed| passes(&seed)).filter(|&(stop, _)| stop).collect::<Vec<_>>()
        };
        assert_eq!(passed(2).len(), 1000);
        for hidden in 11..20 {
            assert!(passed(hidden).iter().filter(|(_, recall)| *recall < 0.95).count() <= 60);
        }
    }
}
