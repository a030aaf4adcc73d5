//! The MCC or the accuracy, from the rate of errors in each stratum.
//!
//! Each rate has a posterior, and draws from them give the measure's. A few checks without an
//! error leave a perfect stratum possible, which no such draw is. So the upper end comes from
//! hopeful draws, in which such a stratum has no error, and the lower end from plain ones.

use super::{Check, QualityAt, Trial};
use crate::Choice;
use rarefind_core::{Seed, libm};
use std::f64::consts::FRAC_PI_2;

const DRAWS: usize = 400;
/// The share of the draws beyond each end of the interval.
const TAIL: f64 = 0.04;
/// The rates at which a posterior is worked out.
const GRID: usize = 96;
/// In a sure stratum, errors beyond this share of the rarer class become less likely. No small
/// sample could rule out that the many sure negatives hide more positives than were found.
const USUAL_ERRORS: f64 = 0.1;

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
    /// The prior is Jeffreys', divided by 1 + rate / `usual_rate`.
    fn new(checked: Tally, usual_rate: f64) -> Self {
        let (mut rates, mut logarithms) = (Vec::new(), Vec::new());
        for step in 0..GRID {
            // Jeffreys' prior is even in this angle, and squaring its steps resolves small rates.
            let place = (step as f64 + 0.5) / GRID as f64;
            let rate = libm::sin(FRAC_PI_2 * place * place).powi(2);
            let likelihood = checked.errors * libm::log(rate)
                + (checked.records - checked.errors) * libm::log(1.0 - rate);
            logarithms.push(likelihood + libm::log(place / (1.0 + rate / usual_rate)));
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

pub(super) fn estimate(trials: &[Trial], latest: &Check) -> QualityAt {
    let sizes: Vec<f64> = latest.sizes.iter().map(|&size| size as f64).collect();
    let is_binary = latest.predicted.label().is_some();
    let mut checked = vec![Tally::default(); sizes.len()];
    // The labelled records belong to no stratum, and are the hardest. They go by their true class.
    let mut labelled = [Tally::default(); 2];
    for trial in trials {
        let error = f64::from(u8::from(trial.predicted != trial.truth));
        labelled[usize::from(trial.truth == Choice::Yes)].add(1.0, error);
        if let Some(check) = trial.check
            && let Some(stratum) = checked.get_mut(check.stratum)
        {
            stratum.add(check.weight(latest), error);
        }
    }
    let of_side =
        |side: usize| sizes.iter().skip(2 * side).take(2).sum::<f64>() + labelled[side].records;
    let rarer = if is_binary { of_side(0).min(of_side(1)).max(1.0) } else { of_side(0) };
    let posterior = |stratum: usize| {
        let is_sure = stratum.is_multiple_of(2);
        let usual_rate =
            if is_sure { USUAL_ERRORS * rarer / sizes[stratum] } else { f64::INFINITY };
        Posterior::new(checked[stratum], usual_rate)
    };
    let posteriors: Vec<Posterior> = (0..sizes.len()).map(posterior).collect();

    let sorted_draws = |is_hopeful: bool| {
        let draw = |index: usize| {
            let seed = Seed(index as u64);
            let mut predicted = [Tally::default(); 2];
            for (stratum, posterior) in posteriors.iter().enumerate() {
                let is_spared = is_hopeful && checked[stratum].errors == 0.0;
                let rate = posterior.quantile(seed.at(stratum as u64).unit());
                predicted[(stratum / 2).min(1)]
                    .add(sizes[stratum], if is_spared { 0.0 } else { rate });
            }
            // On records like the labelled ones, the model now makes none to all of its errors then.
            let repeated = if is_hopeful { 0.0 } else { seed.named("labelled").unit() };
            let labelled = labelled.map(|it| Tally { errors: repeated * it.errors, ..it });
            if is_binary { mcc(predicted, labelled) } else { accuracy(predicted[0], labelled[0]) }
        };
        let mut draws: Vec<f64> = (0..DRAWS).map(draw).collect();
        draws.sort_by(f64::total_cmp);
        draws
    };
    let (plain, hopeful) = (sorted_draws(false), sorted_draws(true));
    let beyond = (TAIL * DRAWS as f64) as usize;
    QualityAt {
        labels: latest.labels,
        estimate: plain[DRAWS / 2].midpoint(hopeful[DRAWS / 2]),
        low: plain[beyond],
        high: hopeful[DRAWS - 1 - beyond],
    }
}

fn accuracy(unlabelled: Tally, labelled: Tally) -> f64 {
    1.0 - (unlabelled.errors + labelled.errors) / (unlabelled.records + labelled.records)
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
