//! Gaussian process regression: on labels of 0 and 1, on a number, or on each of several classes.

mod calibration;
mod classes;
mod front;
mod kernel;
mod regression;
mod relevance;
mod scout;
mod sites;
#[cfg(test)]
mod tests;
mod tile;
mod tuning;
mod values;

use anyhow::Result;
use calibration::Calibration;
use front::Front;
use kernel::{Kernel, Shape};
use rarefind_core::formula::{Curve, Detached, Source};
use rarefind_core::{
    Belief, Example, Group, Learner, Matrix, Model, Posterior, Range, Target, Training, component,
    logistic, reuse,
};
use rarefind_kernels::dense;
use regression::Regression;
use scout::Scout;
use sites::Site;
use tile::{LANES, Tile};
use tuning::{Outputs, Tuning};

component! {
    /// A Gaussian process, which knows how unsure it is of each row.
    ///
    /// Regression on labels of 0 and 1, with a prior mean of 0. `laplace` is e⁻ˢ and `matern` is
    /// (1 + s) e⁻ˢ, where s = ‖x − x'‖ / ℓ and ℓ is the root mean square distance in the pool.
    /// `tanimoto` is x · x' / (‖x‖² + ‖x'‖² − x · x'), for fingerprints. The common scale of the
    /// process and the noise is the likeliest one for the labels. It is exact up to 1536 labels, and
    /// then pools neighbouring ones.
    ///
    /// A number is standardised, and each of several classes has a regression of its own. For both,
    /// ℓ, `linear`, the noise and a weight for each column are then the likeliest for up to 256 of
    /// the labels, found again whenever these have grown by a quarter. Of over 1024 labels of
    /// classes, it learns from an even sample.
    Learner "gaussian-process" for Binary | Classes | Value => struct GaussianProcess {
        /// The kernel, whose variance is 1.
        kernel: Shape = Shape::Laplace;
        /// The variance of a linear kernel that is added to it.
        linear: f64 = 0.3, in Range::between(0.0, 100.0);
        /// The variance of a label around the process, for two classes.
        noise: f64 = 1.0, in Range::between(1e-3, 100.0);
        /// The share of each column's weight that follows how far the positives differ from the
        /// pool in it. For other targets, how far the weights may stray from 1. It applies to pools
        /// of up to 1024 columns.
        relevance: f64 = 0.4, in Range::between(0.0, 1.0);
        /// For a number: a label that is over this many interquartile ranges worse than the worst
        /// quarter's best counts as only that much worse. A search need not know how bad a failure is.
        outliers: Option<f64> = None, in Range::between(0.0, 1000.0);
    }
}

/// Weights make each site a dense vector.
const MOST_WEIGHTED_COLUMNS: usize = 1024;
/// How many rows stand for the pool in its mean and spread.
const SAMPLE: usize = 2048;
/// How many labels pass between two rounds of scouting.
const LABELS_PER_ROUND: usize = 16;
/// How many kernel values scouting may spend for each label, and in one round.
const SCOUTING: (usize, usize) = (1 << 16, 1 << 24);
/// A row keeps its place at the front by its mean plus this many deviations.
const OPTIMISM: f32 = 1.25;
/// Where tuning starts: 1 / ℓ as a multiple of its usual value, and the noise.
const TUNED_RATE: f32 = 1.7;
const TUNED_NOISE: f64 = 0.05;
/// The deviation of the logarithm of a tuned weight, at a `relevance` of 1.
const TUNED_FREEDOM: f64 = 3.0;

struct Process {
    regression: Regression,
    calibration: Calibration,
    /// A sample of the pool, for the calibration.
    typical: Option<Tile>,
    front: Front,
    scout: Scout,
    labelled: Vec<bool>,
    labels: usize,
    labels_at_scouting: usize,
}

impl Learner for GaussianProcess {
    fn fit(&self, training: &Training, previous: Option<Box<dyn Model>>) -> Result<Box<dyn Model>> {
        Ok(match training.target {
            Target::Binary => self.fit_two_classes(training, reuse(previous)),
            Target::Classes { .. } => classes::fit(self, training, previous),
            Target::Value { .. } => values::fit(self, training, previous),
        })
    }
}

impl GaussianProcess {
    fn fit_two_classes(&self, training: &Training, previous: Option<Box<Process>>) -> Box<Process> {
        let Training { matrix, examples, .. } = *training;
        let is_stale = previous.as_ref().is_some_and(|process| {
            self.weighed_on(matrix, process.labels) != self.weighed_on(matrix, examples.len())
                || process.is_full(training)
        });
        let mut process =
            previous.unwrap_or_else(|| Box::new(Process::new(matrix, self.kernel(training))));
        let new = examples[process.labels..].iter();
        let sites = new.map(|example| Site::new(example.row, example.positive.into())).collect();
        let kernel = is_stale.then(|| self.kernel(training));
        let returning = process.observe(training, sites, kernel, self.noise);
        process.calibrate(training);
        process.renew_front(training, returning);
        process
    }

    /// The kernel and the noise under which these outputs of the examples are likeliest.
    fn tune(&self, training: &Training, examples: &[Example], outputs: Outputs) -> (Kernel, f64) {
        let matrix = training.matrix;
        let sample = pool_sample(training);
        let mut kernel = Kernel::new(self.kernel, self.linear as f32, None, matrix, &sample);
        kernel.rate *= TUNED_RATE;
        let is_weighted =
            self.kernel != Shape::Tanimoto && matrix.columns() <= MOST_WEIGHTED_COLUMNS;
        let column_freedom = if is_weighted { TUNED_FREEDOM * self.relevance } else { 0.0 };
        let rows = examples.iter().map(|example| example.row).collect();
        Tuning { matrix, rows, outputs, kernel, noise: TUNED_NOISE, column_freedom }.solve(&sample)
    }

    /// How many of the labels the column weights rest on. They are renewed each time that doubles.
    fn weighed_on(&self, matrix: &Matrix, labels: usize) -> Option<usize> {
        let applies = self.relevance > 0.0 && matrix.columns() <= MOST_WEIGHTED_COLUMNS;
        applies.then(|| if labels < 8 { 0 } else { 1 << labels.ilog2() })
    }

    fn kernel(&self, training: &Training) -> Kernel {
        let Training { matrix, examples, .. } = *training;
        let sample = pool_sample(training);
        let weights = self.weighed_on(matrix, examples.len()).map(|labels| {
            relevance::weights(matrix, &sample, &examples[..labels], self.relevance as f32)
        });
        Kernel::new(self.kernel, self.linear as f32, weights, matrix, &sample)
    }
}

fn pool_sample(training: &Training) -> Vec<u32> {
    let stride = training.candidates.len().div_ceil(SAMPLE).max(1);
    training.candidates.iter().copied().step_by(stride).collect()
}

impl Process {
    fn new(matrix: &Matrix, kernel: Kernel) -> Self {
        Self {
            regression: Regression::new(kernel),
            calibration: Calibration::default(),
            typical: None,
            front: Front::new(matrix.rows()),
            scout: Scout::default(),
            labelled: vec![false; matrix.rows()],
            labels: 0,
            labels_at_scouting: 0,
        }
    }

    /// Whether the new examples would make too many sites.
    fn is_full(&self, training: &Training) -> bool {
        self.regression.sites.len() + training.examples.len() - self.labels > sites::MOST
    }

    /// Takes in the sites of the new examples. A new kernel, which is also needed if it
    /// [is full](Process::is_full), changes every earlier step: the front is then emptied, and its
    /// rows are returned.
    fn observe(
        &mut self,
        training: &Training,
        mut new_sites: Vec<Site>,
        kernel: Option<Kernel>,
        noise: f64,
    ) -> Vec<u32> {
        let Training { matrix, examples, seed, .. } = *training;
        let mut returning = Vec::new();
        if let Some(kernel) = kernel {
            new_sites.splice(..0, self.regression.sites.drain(..));
            self.regression = Regression::new(kernel);
            self.typical = None;
            returning = self.front.clear();
        }
        // Pooled where they would have been had the labels come one at a time.
        while new_sites.len() > sites::MOST {
            let later = new_sites.split_off(sites::MOST + 1);
            let labels = examples.len() - later.len();
            new_sites = sites::pool(matrix, new_sites, seed.at(labels as u64));
            new_sites.extend(later);
        }
        for site in new_sites {
            self.regression.observe(matrix, site, noise);
        }
        for example in &examples[self.labels..] {
            self.labelled[example.row as usize] = true;
        }
        self.labels = examples.len();
        returning
    }

    fn calibrate(&mut self, &Training { matrix, candidates, seed, .. }: &Training) {
        if candidates.is_empty() {
            return;
        }
        let tile = self.typical.get_or_insert_with(|| {
            let draw =
                |lane| (seed.named("typical").at(lane).unit() * candidates.len() as f64) as usize;
            let rows: Vec<u32> = (0..LANES as u64).map(|lane| candidates[draw(lane)]).collect();
            Tile::new(matrix, &self.regression, &rows)
        });
        tile.catch_up(matrix, &self.regression);
        let is_unlabelled = |&lane: &usize| !self.labelled[tile.rows[lane] as usize];
        let means = (0..LANES).filter(is_unlabelled).map(|lane| tile.means[lane]).collect();
        self.calibration.refit(&self.regression, means);
    }

    fn renew_front(&mut self, training: &Training, mut added: Vec<u32>) {
        let Training { matrix, candidates, seed, .. } = *training;
        let Self { regression, front, scout, labelled, .. } = self;
        let (sites, capacity) = (regression.sites.len(), Front::capacity(regression.sites.len()));
        added.retain(|&row| !labelled[row as usize]);
        added.truncate(capacity);
        if added.is_empty() && front.rows.is_empty() && candidates.len() <= capacity {
            added = candidates.to_vec();
        }
        front.update(matrix, regression, &added);

        let labels = self.labels - self.labels_at_scouting;
        let room = capacity.saturating_sub(front.rows.len());
        let is_whole =
            front.rows.len() + self.labels >= candidates.len() && front.rows.len() <= capacity;
        if is_whole && labels < 64 * LABELS_PER_ROUND
            || labels < LABELS_PER_ROUND && !front.rows.is_empty()
        {
            return;
        }
        self.labels_at_scouting = self.labels;
        // Enough newcomers to replace the rows that were labelled, and as many again.
        let count = (room + (2 * labels).min(capacity)).next_multiple_of(LANES);
        let tries = ((labels * SCOUTING.0).min(SCOUTING.1) / sites.max(32)).max(2 * count);
        let wanted = |row: u32| !labelled[row as usize] && front.find(row).is_none();
        let found = scout.best((matrix, regression), (candidates, &wanted), (tries, count), seed);
        front.update(matrix, regression, &found);
        let optimism = OPTIMISM * regression.amplitude();
        front.keep_best(capacity, |tile, lane| match labelled[tile.rows[lane] as usize] {
            true => f32::NEG_INFINITY,
            false => tile.means[lane] + optimism * tile.deviation(lane),
        });
    }

    fn means(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        let places = self.visit_front(rows, |place, tile, lane| out[place] = tile.means[lane]);
        let others: Vec<u32> = places.iter().map(|&place| rows[place]).collect();
        let mut means = vec![0.0; others.len()];
        self.regression.means(matrix, &others, &mut means);
        places.into_iter().zip(means).for_each(|(place, mean)| out[place] = mean);
    }

    /// Calls `visit` with the place in `rows`, the tile and the lane of each row.
    fn visit(&self, matrix: &Matrix, rows: &[u32], mut visit: impl FnMut(usize, &Tile, usize)) {
        for places in self.visit_front(rows, &mut visit).chunks(LANES) {
            let rows: Vec<u32> = places.iter().map(|&place| rows[place]).collect();
            let mut tile = Tile::new(matrix, &self.regression, &rows);
            tile.catch_up(matrix, &self.regression);
            places.iter().enumerate().for_each(|(lane, &place)| visit(place, &tile, lane));
        }
    }

    /// Visits only the rows at the front, and returns the places of the others.
    fn visit_front(&self, rows: &[u32], mut visit: impl FnMut(usize, &Tile, usize)) -> Vec<usize> {
        let mut others = Vec::new();
        for (place, &row) in rows.iter().enumerate() {
            match self.front.find(row) {
                Some((tile, lane)) => visit(place, tile, lane),
                None => others.push(place),
            }
        }
        others
    }
}

impl Model for Process {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        self.means(matrix, rows, out);
        out.iter_mut().for_each(|mean| *mean = self.calibration.log_odds(*mean));
    }

    fn probability_at(&self, log_odds: f32) -> Option<f32> {
        Some(logistic(log_odds))
    }

    fn contributions(&self, matrix: &Matrix, row: u32) -> Vec<(usize, f32)> {
        let scale = self.calibration.log_odds(1.0) - self.calibration.log_odds(0.0);
        self.regression.contributions(matrix, row, &self.regression.solution.alphas, scale)
    }

    fn posterior(&self) -> Option<&dyn Posterior> {
        Some(self)
    }

    fn detach(&self, source: Source) -> Option<Detached> {
        Some(Detached {
            score: self.regression.formula(source, &[(&self.regression.solution.alphas, 0.0)]),
            to_decision: self.calibration.curves(),
            to_probability: vec![Curve::Logistic],
        })
    }
}

impl Posterior for Process {
    fn bounds(&self, matrix: &Matrix, rows: &[u32], deviations: f32, out: &mut [f32]) {
        if deviations == 0.0 {
            return self.means(matrix, rows, out);
        }
        let deviations = deviations * self.regression.amplitude();
        self.visit(matrix, rows, |place, tile, lane| {
            out[place] = tile.means[lane] + deviations * tile.deviation(lane)
        });
    }

    fn covariances(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let kernel = &self.regression.kernel;
        let sites = self.regression.sites.len();
        let mut coordinates = vec![0.0; rows.len() * sites];
        self.visit(matrix, rows, |place, tile, lane| {
            coordinates[place * sites..][..sites].copy_from_slice(&tile.coordinates(lane));
        });
        let positions: Vec<_> = rows.iter().map(|&row| kernel.position(matrix, row)).collect();
        let places: Vec<u32> = (0..rows.len() as u32).collect();
        let mut explained = vec![0.0; rows.len()];
        let mut all = vec![0.0; rows.len() * rows.len()];
        let group = Group::new(matrix, rows, rows.len());
        for (place, column) in all.chunks_mut(rows.len().max(1)).enumerate() {
            kernel.column(&group, &positions, &kernel.anchor(matrix, rows[place]), column);
            dense::dots(
                &coordinates,
                &places,
                &coordinates[place * sites..][..sites],
                &mut explained,
            );
            dense::add_scaled(column, -1.0, &explained);
        }
        let scale = self.regression.amplitude().powi(2);
        all.into_iter().map(|covariance| scale * covariance).collect()
    }

    fn promising(&self) -> &[u32] {
        &self.front.rows
    }

    fn known(&self, rows: &[u32]) -> Vec<Option<Belief>> {
        let amplitude = self.regression.amplitude();
        let belief = |&row: &u32| {
            let (tile, lane) = self.front.find(row)?;
            Some(Belief { mean: tile.means[lane], deviation: amplitude * tile.deviation(lane) })
        };
        rows.iter().map(belief).collect()
    }
}
