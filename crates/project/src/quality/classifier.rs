//! The MCC or the accuracy, from the rate of errors in each stratum.
//!
//! Each rate has a posterior, and draws from them give the measure's. How far the model has mended
//! the errors of its predecessors is not known, so each end of the interval has its own [`Outlook`].

use super::{Check, QualityAt, Trial, side_of};
use rarefind_core::{Seed, libm};
use std::ops::Range;

const DRAWS: usize = 400;
/// The log-odds at which a posterior is worked out, and at how many.
const LOG_ODDS: Range<f64> = -14.0..5.0;
const GRID: usize = 96;

/// Records of one predicted class, or of one true class, and how many of them are mistaken.
#[derive(Clone, Copy, Default)]
struct Tally {
    records: f64,
    errors: f64,
}

impl Tally {
    fn add(&mut self, records: f64, error_rate: f64) {
        self.records += records;
        self.errors += records * error_rate;
    }
}

/// The distribution of one stratum's rate of errors.
struct Posterior {
    rates: Vec<f64>,
    cumulative: Vec<f64>,
}

impl Posterior {
    /// The prior is Beta(`prior_errors`, ½), divided by 1 + rate / `usual_rate`.
    fn new(checked: Tally, prior_errors: f64, usual_rate: f64) -> Self {
        let wrong = checked.errors + prior_errors;
        let right = checked.records - checked.errors + 0.5;
        let (mut rates, mut logarithms) = (Vec::new(), Vec::new());
        for step in 0..GRID {
            let share = step as f64 / (GRID - 1) as f64;
            let log_odds = LOG_ODDS.start + share * (LOG_ODDS.end - LOG_ODDS.start);
            let rate = 1.0 / (1.0 + libm::exp(-log_odds));
            let beta = wrong * libm::log(rate) + right * libm::log(1.0 - rate);
            logarithms.push(beta - libm::log(1.0 + rate / usual_rate));
            rates.push(rate);
        }
        let peak = logarithms.iter().copied().fold(f64::MIN, f64::max);
        let mut cumulative = Vec::new();
        let mut total = 0.0;
        for logarithm in logarithms {
            total += libm::exp(logarithm - peak);
            cumulative.push(total);
        }
        Self { rates, cumulative }
    }

    fn quantile(&self, share: f64) -> f64 {
        let mass = share * self.cumulative[GRID - 1];
        self.rates[self.cumulative.partition_point(|&below| below < mass).min(GRID - 1)]
    }
}

/// What one figure takes for granted.
struct Outlook {
    /// The errors that each stratum is thought to have, beside those that the checks suggest.
    prior_errors: f64,
    /// An error counts by this power of its check's [weight](Check::weight).
    fading: i32,
    /// The share of its first errors on the labelled records that the model would make on new ones
    /// like them.
    repeated: Range<f64>,
    /// The share of the draws that lie below the figure.
    quantile: f64,
}

struct Sample<'a> {
    trials: &'a [Trial<'a>],
    latest: &'a Check,
    /// The labelled records belong to no stratum, and are the hardest. They go by their true class.
    labelled: [Tally; 2],
    /// The rate of errors among the recent checks of all strata. A model that errs much in one is
    /// likely to err in the others.
    overall: f64,
}

pub(super) fn estimate(trials: &[Trial], latest: &Check) -> QualityAt {
    let mut labelled = [Tally::default(); 2];
    let mut checked = Tally::default();
    for trial in trials {
        let error = f64::from(trial.predicted != trial.truth);
        labelled[side_of(trial.truth)].add(1.0, error);
        if let Some(check) = trial.check {
            checked.add(check.weight(latest).powi(2), error);
        }
    }
    let overall = checked.errors / checked.records;
    let sample = Sample { trials, latest, labelled, overall };
    let repeated = (2.0 * overall).min(1.0);
    let likely =
        Outlook { prior_errors: 0.05, fading: 2, repeated: repeated..repeated, quantile: 0.5 };
    let wary = Outlook { prior_errors: 0.3, fading: 1, repeated: 0.0..1.0, quantile: 0.04 };
    let hopeful = Outlook { prior_errors: 0.05, fading: 3, repeated: 0.0..0.0, quantile: 0.975 };
    let estimate = sample.figure(&likely);
    QualityAt {
        labels: latest.labels,
        estimate,
        // No draw is perfect, and a model can be.
        low: (100.0 * sample.figure(&wary).min(estimate)).floor() / 100.0,
        high: (100.0 * sample.figure(&hopeful).max(estimate)).ceil() / 100.0,
    }
}

impl Sample<'_> {
    fn posterior(&self, stratum: usize, outlook: &Outlook) -> Posterior {
        let mut checked = Tally::default();
        for trial in self.trials {
            if let Some(check) = trial.check.filter(|check| check.stratum == stratum) {
                let weight = check.weight(self.latest);
                let error = f64::from(trial.predicted != trial.truth);
                checked.add(weight, error * weight.powi(outlook.fading - 1));
            }
        }
        Posterior::new(checked, outlook.prior_errors + 1.5 * self.overall, self.usual_rate(stratum))
    }

    /// In a sure stratum, errors beyond a share of the rarer class become less likely. No small
    /// sample could rule out that the many sure negatives hide more positives than were found.
    fn usual_rate(&self, stratum: usize) -> f64 {
        if !stratum.is_multiple_of(2) {
            return f64::INFINITY;
        }
        let sizes = &self.latest.sizes;
        let of_side = |side: usize| {
            sizes.iter().skip(2 * side).take(2).sum::<usize>() as f64 + self.labelled[side].records
        };
        let sides = [of_side(0), of_side(1)];
        let rarer = if self.latest.is_of_two_classes() {
            sides[0].min(sides[1])
        } else {
            sides[0] + sides[1]
        };
        (0.05 + 10.0 * self.overall.powi(2)) * rarer.max(1.0) / sizes[stratum] as f64
    }

    fn figure(&self, outlook: &Outlook) -> f64 {
        let Check { sizes, unlearnt, .. } = self.latest;
        let posteriors: Vec<Posterior> =
            (0..sizes.len()).map(|stratum| self.posterior(stratum, outlook)).collect();
        let draw = |index: usize| {
            let seed = Seed(index as u64);
            let mut predicted = [Tally::default(); 2];
            for (stratum, posterior) in posteriors.iter().enumerate() {
                let rate = posterior.quantile(seed.at(stratum as u64).unit());
                predicted[(stratum / 2).min(1)].add(sizes[stratum] as f64, rate);
            }
            let Range { start, end } = outlook.repeated;
            let repeated = start + (end - start) * seed.named("labelled").unit();
            let labelled = [0, 1].map(|side| {
                let Tally { records, errors } = self.labelled[side];
                let least = (unlearnt[side] as f64).min(records);
                Tally { records, errors: least + repeated * (errors - least).max(0.0) }
            });
            if self.latest.is_of_two_classes() {
                mcc(predicted, labelled)
            } else {
                accuracy([predicted[0], labelled[0], labelled[1]])
            }
        };
        let mut draws: Vec<f64> = (0..DRAWS).map(draw).collect();
        let place = (outlook.quantile * DRAWS as f64) as usize;
        *draws.select_nth_unstable_by(place, f64::total_cmp).1
    }
}

fn accuracy(parts: [Tally; 3]) -> f64 {
    let errors: f64 = parts.iter().map(|part| part.errors).sum();
    1.0 - errors / parts.iter().map(|part| part.records).sum::<f64>()
}

/// Each pair has the negatives first.
fn mcc(by_prediction: [Tally; 2], by_truth: [Tally; 2]) -> f64 {
    let right = |side: usize| {
        let tallies = [by_prediction[side], by_truth[side]];
        tallies.iter().map(|it| it.records - it.errors).sum::<f64>()
    };
    let (true_negative, true_positive) = (right(0), right(1));
    let false_negative = by_prediction[0].errors + by_truth[1].errors;
    let false_positive = by_prediction[1].errors + by_truth[0].errors;
    let spread = (true_positive + false_positive)
        * (true_positive + false_negative)
        * (true_negative + false_positive)
        * (true_negative + false_negative);
    let agreement = true_positive * true_negative - false_positive * false_negative;
    if spread > 0.0 { agreement / spread.sqrt() } else { 0.0 }
}
