use crate::linear_svm::{Loss, Problem, Svm, class_costs};
use crate::platt::{Curve, Evidence, Prior};
use anyhow::Result;
use rarefind_core::formula::{self, Detached, Source};
use rarefind_core::{Example, Learner, Matrix, Model, Range, Training, component, logistic, reuse};
use rarefind_kernels::dense;

/// As in `linear-svm`.
const TOLERANCE: f32 = 0.005;
const NEGLIGIBLE_COST: f32 = 1e-9;
/// How many rows of the pool give the mean and the deviation of its scores.
const SAMPLED: usize = 512;
/// About the most negatives that the curve is fitted to. Past that, each stands for several.
const MOST_NEGATIVES: usize = 1024;
/// The part of α ‖x‖² by which an example has moved its own score. Exact leave-one-out scores would
/// need more, but they blur the line between what was picked and what was left.
const OWN_PULL: f32 = 0.5;
/// Of the log-odds of an average row, and of their rise for each deviation of the score.
const PRIOR: Prior = Prior {
    mean: Curve { offset: -3.0, slope: 0.8 },
    precisions: [1.0, 1.0 / (0.4 * 0.4)],
    least_slope: 0.1,
};

component! {
    /// A balanced linear SVM for a search among wide rows, with log-odds as its decision values.
    ///
    /// The SVM is `linear-svm` with the squared hinge. Its scores are standardised over the pool,
    /// and a logistic curve is fitted to those of the examples (Platt 1999), less what each example
    /// did to its own score. Until there is a positive, it prefers typical rows that are unlike the
    /// negatives: w = the pool's mean − ½ the negatives' mean.
    Learner "calibrated-svm" => struct CalibratedSvm {
        /// As in `linear-svm`.
        c: f64 = 0.6, in Range::between(1e-9, 1e9);
        /// As in `linear-svm`.
        balance: f64 = 100.0, in Range::between(1e-6, 1e6);
    }
}

#[derive(Default)]
struct Calibrated {
    svm: Svm,
    /// The weights that stand in for the SVM until there is a positive.
    opening: Option<Vec<f32>>,
    /// Rows that stand for the pool, ascending.
    sample: Vec<u32>,
    /// The log-odds are `offset + slope · score`.
    offset: f32,
    slope: f32,
}

impl Learner for CalibratedSvm {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        let Training { matrix, examples, seed, .. } = *training;
        let mut model: Box<Calibrated> = reuse(previous).unwrap_or_default();
        model.sample = training.sample(SAMPLED);
        // An empty positive, such as a description in unknown words, could only raise the bias,
        // and would so send the emptiest rows to the top.
        let is_empty = |example: &Example| matrix.squared_norms()[example.row as usize] == 0.0;
        let mut costs = class_costs(examples, self.c, Some(self.balance));
        for (cost, example) in costs.iter_mut().zip(examples) {
            *cost = if example.positive && is_empty(example) { NEGLIGIBLE_COST } else { *cost };
        }
        let costs = &costs;
        if examples.iter().any(|example| example.positive && !is_empty(example)) {
            let loss = Loss::SquaredHinge;
            model.svm.solve(&Problem { matrix, examples, costs, loss, tolerance: TOLERANCE, seed });
            model.opening = None;
        } else {
            model.opening = Some(opening(matrix, &model.sample, examples));
        }
        model.calibrate(matrix, examples, costs);
        Ok(model)
    }
}

fn opening(matrix: &Matrix, sample: &[u32], negatives: &[Example]) -> Vec<f32> {
    let mut weights = matrix.mean(sample);
    for negative in negatives {
        matrix.row(negative.row).add_to(&mut weights, -0.5 / negatives.len() as f32);
    }
    weights
}

impl Calibrated {
    fn score(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        match &self.opening {
            Some(weights) => matrix.dots(rows, weights, out),
            None => self.svm.decide(matrix, rows, out),
        }
    }

    fn calibrate(&mut self, matrix: &Matrix, examples: &[Example], costs: &[f32]) {
        let stride = examples.len().div_ceil(MOST_NEGATIVES);
        let places = (0..examples.len()).filter(|&at| examples[at].positive || at % stride == 0);
        let places: Vec<usize> = places.collect();
        let own_rows = places.iter().map(|&at| examples[at].row);
        let rows: Vec<u32> = own_rows.chain(self.sample.iter().copied()).collect();
        let mut scores = vec![0.0; rows.len()];
        self.score(matrix, &rows, &mut scores);
        let (own, of_sample) = scores.split_at_mut(places.len());

        if self.opening.is_none() {
            // An example moves its own score only in directions that the others leave free.
            let free = (1.0 - examples.len() as f32 / matrix.columns() as f32).max(0.0);
            let norms = matrix.squared_norms();
            for (score, &at) in own.iter_mut().zip(&places) {
                let (row, sign) = (examples[at].row, examples[at].sign());
                let alpha = 2.0 * costs[at] * (1.0 - sign * *score).max(0.0);
                *score -= OWN_PULL * free * sign * alpha * norms[row as usize];
                self.sample.binary_search(&row).iter().for_each(|&at| of_sample[at] = *score);
            }
        }
        let sampled = of_sample.len().max(1) as f32;
        let mean = of_sample.iter().sum::<f32>() / sampled;
        of_sample.iter_mut().for_each(|score| *score -= mean);
        let deviation = (dense::dot(of_sample, of_sample) / sampled).sqrt() + 1e-3;

        // The first example of each class was usually known beforehand, not found.
        let firsts =
            [false, true].map(|class| examples.iter().position(|one| one.positive == class));
        let found = places.iter().zip(own).filter(|&(&at, _)| !firsts.contains(&Some(at)));
        let evidence = found.map(|(&at, score)| Evidence {
            score: f64::from((*score - mean) / deviation),
            positives: examples[at].positive.into(),
            labels: if examples[at].positive { 1.0 } else { stride as f64 },
        });
        let curve = PRIOR.fit(PRIOR.mean, &evidence.collect::<Vec<_>>(), 1e-3);
        let (average, slope) = (curve.offset as f32, curve.slope as f32);
        (self.offset, self.slope) = (average - slope * mean / deviation, slope / deviation);
    }
}

impl Model for Calibrated {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.score(matrix, rows, out);
        out.iter_mut().for_each(|score| *score = self.offset + self.slope * *score);
    }

    fn probability_at(&self, log_odds: f32) -> Option<f32> {
        Some(logistic(log_odds))
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        if self.opening.is_some() {
            return Vec::new();
        }
        // Measured from the average row, so that words which every record has count for little.
        let (weights, mean) = (self.svm.weights(matrix), matrix.mean(&self.sample));
        let mut parts = Vec::new();
        matrix.row(row).for_each(|column, value| {
            parts.push((column, self.slope * weights[column] * (value - mean[column])));
        });
        parts
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        let score = match &self.opening {
            Some(weights) => source.linear(weights.clone(), 0.0),
            None => self.svm.detach(source)?.score,
        };
        let log_odds =
            score.then(&[formula::Curve::Times(self.slope), formula::Curve::Plus(self.offset)]);
        Some(Detached::new(log_odds, &[formula::Curve::Logistic]))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{cube, decisions, fit};
    use rarefind_core::{Example, Matrix, logistic};

    const LEARNER: &str = "use = 'calibrated-svm'";

    #[test]
    fn ranks_as_the_plain_svm_does() {
        let (matrix, examples) = cube(300, 5, |x, draw| x[0] + x[1] > 0.5 + draw as f32);
        let plain =
            fit("use = 'linear-svm', c = 0.6, balance = 100", &matrix, &examples[..99], None);
        let calibrated = fit(LEARNER, &matrix, &examples[..99], None);
        let [plain, odds] = [plain, calibrated].map(|model| decisions(&*model, &matrix, &examples));
        let mut pairs: Vec<_> = plain.into_iter().zip(odds).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(pairs.windows(20).all(|run| run[0].1 < run[19].1));
    }

    #[test]
    fn expects_as_many_positives_as_remain_after_a_greedy_search() {
        let chance = |x: &[f32]| f64::from(logistic(-3.5 + 2.0 * (x[0] + x[1] + x[2])));
        let (matrix, truth) = cube(4000, 6, |x, draw| draw < chance(x));
        let (mut open, mut labelled, mut model) = (truth, Vec::new(), None);
        for _ in 0..40 {
            let fitted = fit(LEARNER, &matrix, &labelled, model);
            let mut ranked: Vec<_> =
                decisions(&*fitted, &matrix, &open).into_iter().zip(open).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            open = ranked.into_iter().map(|pair| pair.1).collect();
            labelled.extend(open.drain(..20));
            model = Some(fitted);
        }
        let odds = decisions(&*fit(LEARNER, &matrix, &labelled, model), &matrix, &open);
        let expected: f32 = odds.into_iter().map(logistic).sum();
        let remaining = open.iter().filter(|example| example.positive).count() as f32;
        assert!((0.5..2.0).contains(&(expected / remaining)), "{expected} for {remaining}");
    }

    #[test]
    fn without_a_positive_it_prefers_typical_rows_unlike_the_negatives() {
        let rows = [[1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
        let matrix = Matrix::dense(5, 2, rows.concat());
        let all: Vec<_> = (0..5).map(|row| Example::new(row, false)).collect();
        let odds = decisions(&*fit(LEARNER, &matrix, &all[..1], None), &matrix, &all);
        assert!(odds[2] > odds[4] && odds[4] > odds[1], "{odds:?}");
    }
}
