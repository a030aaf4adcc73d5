//! The side that holds some rows, and finds the best of them.

use super::resolve;
use crate::calls::detached;
use crate::matrix::{Matrix as SharedMatrix, parts};
use crate::table::Table;
use anyhow::{Context, Result, anyhow, bail, ensure};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rarefind_core::{
    Buffer, Example, Fitted, Linear, Matrix, Model, Pool, Ranked, Scorer, Seed, Selector, Step,
    Storage, Strategy, Target,
};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

/// The labelled rows that a shard first makes room for.
const FIRST_ROOM: usize = 4096;

struct Plane(Vec<f32>, f32);

impl Model for Plane {
    fn decide(&self, matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
        matrix.dots(rows, &self.0, out);
        out.iter_mut().for_each(|value| *value += self.1);
    }

    fn linear(&self) -> Option<Linear<'_>> {
        Some(Linear { weights: &self.0, bias: self.1 })
    }
}

/// Consecutive rows of the pool.
#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct Shard {
    strategy: Strategy,
    /// The places of its own rows in the matrix. Those before them fixed the scale.
    own: Range<u32>,
    /// The first one's number in the pool.
    first: u64,
    state: Mutex<State>,
}

/// It only saves work, and so a shard that is loaded anew gives the same rows.
struct State {
    /// It ends in room for the labelled rows, as a scorer looks for those among the others.
    matrix: Arc<Matrix>,
    scorer: Box<dyn Scorer>,
    /// It comes with the first query, which tells the seed.
    selector: Option<(Seed, Selector)>,
    examples: Vec<Example>,
}

#[pymethods]
impl Shard {
    /// The first `start` rows of `table` have the ranges of the whole pool, and fix the scale.
    #[new]
    fn new(py: Python, table: &Table, recipe: &str, start: u32, first: u64) -> PyResult<Self> {
        detached(py, || {
            let (strategy, table) = (resolve(recipe)?, &table.table);
            let mut matrix = match &table.vectors[..] {
                [vectors] => vectors.clone(),
                _ => {
                    Pool::build(&strategy, table.clone(), start as usize)?.views()[0].matrix.clone()
                }
            };
            let (rows, columns) = (matrix.rows(), matrix.columns());
            if table.vectors.is_empty() && !matches!(matrix.storage(), Storage::Dense(_)) {
                let values = (0..rows as u32).flat_map(|row| matrix.row(row).to_dense(columns));
                matrix = Arc::new(Matrix::dense(rows, columns, values.collect()));
            }
            let scorer = strategy.arms[0].scorer.scorer()?;
            let state = Mutex::new(State { matrix, scorer, selector: None, examples: Vec::new() });
            Ok(Self { strategy, own: start..rows as u32, first, state })
        })
    }

    /// Some rows as the model sees them, by their numbers in the pool.
    fn rows<'py>(&self, py: Python<'py>, rows: Vec<u64>) -> PyResult<Bound<'py, PyTuple>> {
        let selected = detached(py, || {
            let places = rows.iter().map(|&row| self.place(row).context("a row is elsewhere"));
            Ok(self.state()?.matrix.select(&places.collect::<Result<Vec<_>>>()?))
        });
        parts(py, &selected?)
    }

    /// The score, the tie-breaker and the number of each of the best rows that are not `closed`.
    /// `labelled` begins with the rows of the last call.
    #[pyo3(signature = (model, labelled, closed, count, seed))]
    fn best(
        &self,
        py: Python,
        model: (Vec<f32>, f32),
        labelled: Option<PyRef<SharedMatrix>>,
        closed: Vec<u64>,
        count: usize,
        seed: u64,
    ) -> PyResult<Vec<(f32, u64, u64)>> {
        let labelled = labelled.map(|matrix| matrix.0.clone());
        detached(py, || {
            let state = &mut *self.state()?;
            labelled.iter().try_for_each(|labelled| self.take_in(state, labelled))?;
            let best = self.search(state, &Plane(model.0, model.1), &closed, count, Seed(seed))?;
            Ok(best.iter().map(|best| (best.score, best.tie, self.number(best.row))).collect())
        })
    }
}

impl Shard {
    fn state(&self) -> Result<MutexGuard<'_, State>> {
        self.state.lock().map_err(|_| anyhow!("an earlier query broke this shard"))
    }

    fn place(&self, row: u64) -> Option<u32> {
        let place =
            u32::try_from(row.checked_sub(self.first)?).ok()?.checked_add(self.own.start)?;
        self.own.contains(&place).then_some(place)
    }

    fn number(&self, place: u32) -> u64 {
        self.first + u64::from(place - self.own.start)
    }

    /// Writes the labelled rows after the shard's own.
    fn take_in(&self, state: &mut State, labelled: &Matrix) -> Result<()> {
        fn write<T: Copy + Default>(
            all: Buffer<T>,
            length: usize,
            at: usize,
            new: &[T],
        ) -> Buffer<T> {
            let mut all = all.into_vec();
            all.reserve_exact(length - all.len());
            all.resize(length, T::default());
            all[at..][..new.len()].copy_from_slice(new);
            all.into()
        }

        let (end, columns) = (self.own.end as usize, state.matrix.columns());
        ensure!(labelled.rows() >= state.examples.len(), "a later query has been answered");
        ensure!(labelled.columns() == columns, "the shards differ in their columns");
        let mut rows = state.matrix.rows();
        if rows < end + labelled.rows().max(1) {
            // A scorer keeps something for each row, and so it must begin again.
            rows = end + FIRST_ROOM.max(4 * labelled.rows());
            (state.scorer, state.selector) = (self.strategy.arms[0].scorer.scorer()?, None);
        }
        let old = std::mem::replace(&mut state.matrix, Arc::new(labelled.select(&[])));
        let storage = match (Arc::unwrap_or_clone(old).into_storage(), labelled.storage()) {
            (Storage::Dense(all), Storage::Dense(new)) => {
                Storage::Dense(write(all, rows * columns, end * columns, new))
            }
            (Storage::Bits(all), Storage::Bits(new)) => {
                let words = columns.div_ceil(64);
                Storage::Bits(write(all, rows * words, end * words, new))
            }
            _ => bail!("the shards differ in their columns"),
        };
        state.matrix = Arc::new(Matrix::new(rows, columns, storage)?);
        // The widths of `ucb` do not depend on what the labels were.
        let places = (self.own.end..).take(labelled.rows());
        state.examples = places.map(|row| Example::new(row, true)).collect();
        Ok(())
    }

    fn search(
        &self,
        State { matrix, scorer, selector, examples }: &mut State,
        model: &Plane,
        closed: &[u64],
        count: usize,
        seed: Seed,
    ) -> Result<Vec<Ranked>> {
        let learner = self.strategy.models[0].learner.learner()?;
        let mut open = vec![false; matrix.rows()];
        open[self.own.start as usize..self.own.end as usize].fill(true);
        let closed = closed.iter().filter_map(|&row| self.place(row));
        closed.for_each(|place| open[place as usize] = false);
        let step = Step {
            matrix,
            models: &[Fitted { model, matrix, learner: &*learner }],
            examples,
            candidates: &[],
            open: &open,
            pending: &[],
            asked: 0,
            budget: None,
            seed: Seed(0),
            target: Target::Binary,
        };
        scorer.prepare(&step)?;
        selector.take_if(|(known, _)| *known != seed);
        let offset = self.first as i64 - i64::from(self.own.start);
        let (_, selector) = selector.get_or_insert_with(|| (seed, Selector::new(seed, offset)));
        selector.best(&**scorer, &step, (count, count))
    }
}
