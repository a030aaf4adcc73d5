//! What all the strategies of one repeat share: the sample, the starting rows and the test rows.

use crate::sought::Sought;
use crate::strata::Strata;
use crate::{Budget, Counts, Data, Protocol, Start};
use anyhow::{Context, Result, ensure};
use rarefind_core::{Answer, Goal, Labels, Seed, Target};
use std::collections::BTreeSet;

/// The set-up of one repeat. Its rows are those of the sample, if there is one.
pub(crate) struct Trial<'a> {
    pub repeat: usize,
    /// The seed of each strategy's session.
    pub seed: u64,
    /// The data set's row for each row of the sample.
    pub sample: Option<Vec<u32>>,
    /// By the data set's rows.
    labels: &'a Labels,
    pub description: Option<u32>,
    pub start: Vec<u32>,
    /// The starting rows and those that may be asked about, ascending.
    pub candidates: Vec<u32>,
    /// How many may be asked about. The positives are those that are still to be found.
    pub open: Counts,
    /// What is still to be found after the starting rows.
    pub sought: Sought,
    /// The number of best rows that are sought, starting rows included, if the target is a number.
    pub top: Option<usize>,
    /// The rows that the model is measured on, if it is.
    pub measured: Option<Vec<u32>>,
}

impl Trial<'_> {
    /// The data set's number for a row.
    pub fn original(&self, row: u32) -> u32 {
        self.sample.as_ref().map_or(row, |sample| sample[row as usize])
    }

    pub fn target(&self) -> Target {
        self.labels.target()
    }

    /// What the expert says of a row.
    pub fn answer(&self, row: u32) -> Answer {
        self.labels.get(self.original(row)).unwrap_or(Answer::Skip)
    }

    /// Makes the best rows those that are sought.
    fn seek_best(&mut self, top: Budget) {
        let count = top.queries(Counts { positives: 0, negatives: self.candidates.len() });
        let answers = self.candidates.iter().map(|&row| self.answer(row));
        let mut sought = Sought::best(count, self.target(), answers);
        let given = self.start.iter().filter(|&&row| sought.take(self.answer(row))).count();
        let positives = count - given;
        self.open = Counts { positives, negatives: self.open.rows() - positives };
        self.sought = sought;
        self.top = Some(count);
    }

    /// Numbers the rows that it uses from 0, so that it runs on a compact copy of them.
    fn renumber(&mut self) {
        let mut used = self.candidates.clone();
        used.extend(self.measured.iter().flatten().chain(&self.description));
        used.sort();
        used.dedup();
        let rows = self.measured.iter_mut().flatten().chain(&mut self.candidates);
        for row in rows.chain(&mut self.start).chain(&mut self.description) {
            *row = used.partition_point(|other| other < row) as u32;
        }
        self.sample = Some(used);
    }
}

/// A protocol that has been checked against the labels, so that every repeat can be drawn.
pub(crate) struct Trials<'a> {
    seed: Seed,
    learns: bool,
    labels: &'a Labels,
    description: Option<u32>,
    /// The pool's labelled rows, but for `given_start`.
    free: Strata<'a>,
    given_start: Vec<u32>,
    /// How many starting rows are drawn from each stratum, and how many from any.
    drawn_start: Vec<usize>,
    random_start: usize,
    /// The size of each stratum in a sample, with its starting rows.
    sample: Option<Vec<usize>>,
    holdout: Option<Vec<usize>>,
    test: Option<Vec<u32>>,
    top: Option<Budget>,
}

impl<'a> Trials<'a> {
    /// `labels` and `rows` are those of one [`Data`].
    pub fn new(labels: &'a Labels, rows: Rows, protocol: &Protocol) -> Result<Self> {
        let pool_rows = rows.pool;
        let mut free = Strata::of(0..pool_rows, labels);
        enough_labels(&free, labels.target(), "the data")?;
        let test_rows = pool_rows..labels.rows() as u32;
        let test = (!test_rows.is_empty()).then(|| Strata::of(test_rows, labels));
        if let Some(test) = &test {
            enough_labels(test, labels.target(), "the test data")?;
        }

        let mut given_start = Vec::new();
        let mut drawn_start = vec![0; free.sizes().len()];
        let mut random_start = 0;
        match protocol.start.clone() {
            Some(Start::Drawn(counts)) => drawn_start = vec![counts.positives, counts.negatives],
            // A class that only the test records have cannot be started from.
            Some(Start::Each { each }) => {
                drawn_start = free.sizes().iter().map(|&size| each * size.min(1)).collect();
            }
            Some(Start::Random { random }) => random_start = random.queries(counts(&free, labels)),
            Some(Start::Rows(rows)) => given_start = rows,
            None => {}
        }
        let given = Strata::of(checked_start(&given_start, labels, pool_rows)?.into_iter(), labels);
        free.remove(&given);

        let learns = protocol.goal == Goal::Learn;
        let holds_out = learns && test.is_none() && protocol.holdout > 0.0;
        let sample = protocol.sample.map(|sample| [sample.positives, sample.negatives]);
        let (mut open_sizes, mut held_sizes) = (Vec::new(), Vec::new());
        for (stratum, (there, given)) in free.sizes().into_iter().zip(given.sizes()).enumerate() {
            let (class, start) = (free.name(stratum), drawn_start[stratum]);
            ensure!(start <= there, "the start needs {start} {class}, but the data has {there}");
            let left = there - start;
            let open = sample.map_or(left, |sample| sample[stratum]);
            ensure!(
                open <= left,
                "the sample needs {open} {class}, but the data has {left} besides the starting rows"
            );
            // Among many classes, one with a single row is no reason to refuse.
            ensure!(
                !holds_out || open > 0 || matches!(labels, Labels::Classes { .. }),
                "no {class} are left to hold out besides the starting rows"
            );
            let held = (protocol.holdout * (open + start + given) as f64).round() as usize;
            open_sizes.push(open);
            held_sizes.push(held.max(1).min(open));
        }
        ensure!(
            learns || open_sizes[0] > 0,
            "no positive is left to find besides the starting rows"
        );
        ensure!(
            !holds_out || held_sizes.iter().any(|&held| held > 0),
            "no rows are left to hold out besides the starting rows"
        );
        let with_start = open_sizes.iter().zip(&drawn_start).map(|(open, start)| open + start);
        Ok(Self {
            seed: Seed(protocol.seed).named("repeat"),
            learns,
            labels,
            description: rows.description,
            sample: sample.map(|_| with_start.collect()),
            free,
            given_start,
            drawn_start,
            random_start,
            holdout: holds_out.then_some(held_sizes),
            test: test.map(|test| test.rows().collect()),
            top: protocol.top,
        })
    }

    /// A repeat depends on the seed, its own number and the labels, and on nothing else.
    pub fn draw(&self, repeat: usize) -> Trial<'a> {
        let seed = self.seed.at(repeat as u64);
        let mut open = match &self.sample {
            Some(sizes) => self.free.draw(sizes, seed.named("sample")),
            None => self.free.clone(),
        };
        let mut take = |sizes, purpose| {
            let taken = open.draw(sizes, seed.named(purpose));
            open.remove(&taken);
            taken.rows().collect::<Vec<u32>>()
        };
        let mut start = self.given_start.clone();
        start.extend(take(&self.drawn_start, "start"));
        let held_out = self.holdout.as_ref().map(|sizes| take(sizes, "holdout"));
        if self.random_start > 0 {
            let taken = open.draw_any(self.random_start, seed.named("random start"));
            open.remove(&taken);
            start.extend(taken.rows());
        }

        let mut candidates: Vec<u32> = open.rows().chain(start.iter().copied()).collect();
        // The stable sort merges the runs that are already there.
        candidates.sort();
        let measured = self.test.clone().or(held_out);
        let mut trial = Trial {
            repeat,
            seed: seed.named("session").0,
            sample: None,
            labels: self.labels,
            description: self.description,
            open: counts(&open, self.labels),
            sought: Sought::Positives,
            top: None,
            measured: measured.or_else(|| self.learns.then(|| candidates.clone())),
            start,
            candidates,
        };
        if let Some(top) = self.top {
            trial.seek_best(top);
        }
        if self.sample.is_some() {
            trial.renumber();
        }
        trial
    }
}

/// Where the pool ends in a data set, and where its description is.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pool: u32,
    description: Option<u32>,
}

impl Data {
    pub(crate) fn rows(&self) -> Rows {
        Rows { pool: self.pool_rows as u32, description: self.description_row() }
    }
}

fn counts(strata: &Strata, labels: &Labels) -> Counts {
    let sizes = strata.sizes();
    let positives = if labels.target() == Target::Binary { sizes[0] } else { 0 };
    Counts { positives, negatives: sizes.iter().sum::<usize>() - positives }
}

fn checked_start(rows: &[u32], labels: &Labels, pool_rows: u32) -> Result<BTreeSet<u32>> {
    let mut checked = BTreeSet::new();
    for &row in rows {
        ensure!(
            row < pool_rows,
            "cannot start from row {row}: the rows are 0 to {}",
            pool_rows - 1
        );
        labels.get(row).with_context(|| format!("cannot start from row {row}: it has no label"))?;
        ensure!(checked.insert(row), "row {row} is twice among the starting rows");
    }
    Ok(checked)
}

fn enough_labels(strata: &Strata, target: Target, what: &str) -> Result<()> {
    let sizes = strata.sizes();
    ensure!(
        sizes.iter().any(|&size| size > 0),
        "{what} has no labels, and a simulation needs them to play the expert"
    );
    if let (Target::Binary, &[positives, negatives]) = (target, &sizes[..]) {
        ensure!(
            positives > 0 && negatives > 0,
            "{what} has only one class: {positives} positives and {negatives} negatives"
        );
    }
    Ok(())
}
