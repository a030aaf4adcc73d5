use crate::forecast::{CHECK, Forecast, RECALL, REVIEWS, TABLES};
use crate::hypergeometric::PROVEN;
use crate::percent;
use rarefind_core::{Draws, Estimate, Order, Stopper, Verdict, component};

component! {
    /// Stops when the found curve looks like those of public reviews that had reached 95% recall.
    ///
    /// A negative binomial regression gives the positives that are left, and the statistic is its
    /// chance that they are too many. Nothing is proved: its error was measured. It speaks only for
    /// records with abstracts, screened likeliest first. Elsewhere it is `hypergeometric`.
    Stopper "calibrated" => struct Calibrated {}
}

/// Whether this is the kind of search on which the rule was checked.
fn is_familiar(draws: &Draws) -> bool {
    // Random draws may follow the ranked ones: `hypergeometric` ends with them.
    let began_ranked = draws.orders.first().is_none_or(|&order| order == Order::Likeliest);
    draws.abstracts && began_ranked && draws.count(Order::Other) == 0
}

impl Stopper for Calibrated {
    fn assess(&self, draws: &Draws) -> Verdict {
        if !is_familiar(draws) {
            let proven = PROVEN.assess(draws);
            let message = format!(
                "The calibrated rule was checked only on abstracts that are screened likeliest \
                 first, so the hypergeometric rule decides here. {}",
                proven.message
            );
            return Verdict { message, ..proven };
        }
        let forecast = Forecast::new(&REVIEWS, draws);
        let stop = forecast.as_ref().is_some_and(Forecast::allows_stop);
        if !stop && PROVEN.stops(draws) {
            return PROVEN.assess(draws);
        }
        let recall = percent(RECALL);
        let message = if stop {
            format!(
                "The search looks like those that had found {recall} of the positives. That is \
                 experience and no proof: stopping here was short in {} of {} runs on {} public \
                 reviews, each left out of the fit in its turn.",
                CHECK.short, CHECK.runs, CHECK.reviews
            )
        } else {
            format!(
                "The search does not yet look like those that had found {recall} of the positives."
            )
        };
        Verdict { stop, statistic: forecast.map(|it| it.chance_of_being_short()), message }
    }

    fn stops(&self, draws: &Draws) -> bool {
        let by_forecast = || Forecast::new(&REVIEWS, draws).is_some_and(|it| it.allows_stop());
        is_familiar(draws) && by_forecast() || PROVEN.stops(draws)
    }

    fn sample(&self, draws: &Draws) -> usize {
        if is_familiar(draws) { 0 } else { PROVEN.sample(draws) }
    }

    fn estimate(&self, draws: &Draws) -> Option<Estimate> {
        let fit = if draws.abstracts { &REVIEWS } else { &TABLES };
        Forecast::new(fit, draws).map(|forecast| forecast.estimate())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{draws, random, squares};

    fn of_a_review(mut draws: Draws) -> Draws {
        draws.abstracts = true;
        draws
    }

    #[test]
    fn it_stops_a_review_whose_curve_has_gone_flat_and_says_that_this_is_no_proof() {
        let flat: Vec<bool> = (0..1200).map(|at| at < 120 && at % 2 == 0).collect();
        let verdict = Calibrated {}.assess(&of_a_review(draws(&flat, 2000)));
        assert!(verdict.stop && verdict.message.contains("no proof"), "{verdict:?}");
        assert!(!Calibrated {}.stops(&of_a_review(draws(&flat[..150], 3050))));
        assert!(!Calibrated {}.stops(&of_a_review(draws(&squares(1200, 1200), 2000))));
    }

    #[test]
    fn on_other_searches_it_is_the_proven_rule() {
        let flat: Vec<bool> = (0..1200).map(|at| at < 120 && at % 2 == 0).collect();
        let doubtful = Draws::new(&flat, &[Order::Other; 1200], 2000);
        for draws in [draws(&flat, 2000), of_a_review(doubtful), of_a_review(random(&flat, 2000))] {
            let verdict = Calibrated {}.assess(&draws);
            assert_eq!((verdict.stop, verdict.statistic), (false, PROVEN.assess(&draws).statistic));
            assert_eq!(Calibrated {}.sample(&draws), PROVEN.sample(&draws));
        }
    }
}
