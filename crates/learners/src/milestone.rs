//! When to do again the work that is too costly for every label.
//!
//! It is done on the labels up to the last milestone. That depends on their number alone, so the
//! result is the same whether they came one at a time or all at once.

/// Each milestone is this many times the one before.
const GROWTH: f64 = 1.25;

/// The last milestone that `labels` have reached. A `phase` from 0 to 1 shifts the milestones by
/// that share of a step, so that many jobs can take turns.
pub(crate) fn milestone(labels: usize, phase: f64) -> usize {
    let mut reached = 0;
    let mut next = libm::pow(GROWTH, phase - 1.0);
    while next.ceil() as usize <= labels {
        reached = next.ceil() as usize;
        next *= GROWTH;
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_milestone_is_never_ahead_or_far_behind() {
        for phase in [0.0, 0.37, 0.99] {
            assert_eq!([0, 1].map(|labels| milestone(labels, phase)), [0, 1]);
            for labels in 1..3000 {
                let reached = milestone(labels, phase);
                assert!(reached <= labels && labels as f64 <= GROWTH * reached as f64 + 1.0);
                assert_eq!(milestone(reached, phase), reached);
            }
        }
    }
}
