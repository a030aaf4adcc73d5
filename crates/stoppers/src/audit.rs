use crate::percent;
use crate::urn::{Sample, level, too_many};
use rarefind_core::{Draws, Range, Stopper, Verdict, component, first_passing, positives};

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
    Sampling { wanted: usize },
    Sampled(Sample),
}

impl Audit {
    /// Goes through the draws from the start, since they alone tell where the audits were.
    fn stage(&self, draws: &Draws) -> Stage {
        let (mut rest, mut known) = (draws.labels, draws.other_positives);
        while let Some(start) = end_of_run(rest, self.after) {
            known += positives(&rest[..start]);
            rest = &rest[start..];
            let drawn = self.size(known, draws.unseen + rest.len());
            let Some((sample, later)) = rest.split_at_checked(drawn) else {
                return Stage::Sampling { wanted: drawn - rest.len() };
            };
            let found = positives(sample);
            if later.is_empty() {
                return Stage::Sampled(Sample { drawn, found, unseen: draws.unseen });
            }
            (rest, known) = (later, known + found);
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
        let sample = match self.stage(draws) {
            Stage::Sampled(sample) => sample,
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
        let left = sample.most_left(level(self.confidence));
        let recall = if left == 0 { 1000 } else { 1000 * known / (known + left) };
        let message = format!(
            "A random sample of {} held {} positive. With {} confidence, at most {left} of the \
             other {} are positive, so at least {} of the positives are found.",
            sample.drawn,
            sample.found,
            percent(self.confidence),
            sample.unseen,
            percent(recall as f64 / 1000.0),
        );
        Verdict { stop: left < too_many(known, self.recall), statistic: Some(left as f64), message }
    }

    fn sample(&self, draws: &Draws) -> usize {
        if let Stage::Sampling { wanted } = self.stage(draws) { wanted } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{draws, stopper};
    use rarefind_core::rand::seq::SliceRandom;
    use rarefind_core::{Draws, Seed};

    #[test]
    fn the_bound_matches_scipy() {
        // The largest `left` with scipy.stats.hypergeom.cdf(found, 5300, found + left, 300) > 0.05.
        for (found, expected) in [(0, 51.0), (1, 80.0), (7, 219.0)] {
            let labels: Vec<bool> = (0..300).map(|at| at < found).collect();
            let rule = stopper("{ use = 'audit', after = 0, sample = 300 }");
            assert_eq!(rule.assess(&draws(&labels, 5000)).statistic, Some(expected));
        }
    }

    #[test]
    fn a_sample_follows_a_run_and_a_failed_one_resumes_the_search() {
        let rule = stopper("{ use = 'audit', after = 2, sample = 3, recall = 0.5 }");
        let labels = [true, false, false, true, true, false, true, false, false];
        let at = |seen: usize| draws(&labels[..seen], 1000 - seen);
        let wanted: Vec<usize> = (0..=9).map(|seen| rule.sample(&at(seen))).collect();
        assert_eq!(wanted, [0, 0, 0, 3, 2, 1, 0, 0, 0, 3]);
        assert!((0..=9).all(|seen| !rule.stops(&at(seen))));
    }

    #[test]
    fn it_seldom_passes_when_recall_is_just_under_the_target() {
        let rule = stopper("{ use = 'audit', after = 0 }");
        let size = rule.sample(&Draws { labels: &[], unseen: 1000, other_positives: 190 });
        let passed = |hidden: usize| {
            let passes = |&seed: &u64| {
                let mut labels: Vec<bool> = (0..1000).map(|at| at < hidden).collect();
                labels.shuffle(&mut Seed(seed).rng());
                let other_positives = 190;
                let draws = Draws { labels: &labels[..size], unseen: 1000 - size, other_positives };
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
