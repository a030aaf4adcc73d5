use crate::trailing;
use rarefind_core::{Draws, Range, Stopper, Verdict, component};

component! {
    /// Stops after a run of negatives. It promises nothing about recall.
    ///
    /// The statistic is the length of the current run.
    Stopper "negatives" => struct Negatives {
        /// The length of the run.
        run: usize = 100, in Range::at_least(1.0);
    }
}

impl Stopper for Negatives {
    fn assess(&self, draws: &Draws) -> Verdict {
        let run = trailing(draws.labels, false);
        Verdict {
            stop: run >= self.run,
            statistic: Some(run as f64),
            message: format!(
                "The run of negatives is {run} long, and this rule of thumb asks for {}.",
                self.run
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{draws, stopper};

    #[test]
    fn only_an_unbroken_run_at_the_end_counts() {
        let rule = stopper("{ use = 'negatives', run = 2 }");
        assert!(rule.stops(&draws(&[true, false, false], 9)));
        assert!(!rule.stops(&draws(&[false, false, true, false], 9)));
        assert!(!rule.stops(&draws(&[false], 9)));
    }
}
