//! The decision boundary of a run on data with two columns.

use crate::run::Job;
use crate::trial::Trial;
use crate::{Cell, Data, Protocol};
use anyhow::{Context, Result};
use rarefind_core::{Answer, Matrix, Pool, Table, plugin::catch};
use rayon::prelude::*;

/// The first repeat of a simulation, in the plane.
#[derive(Clone, Debug)]
pub struct Map {
    /// The place of each record of the data set.
    pub points: Vec<[f32; 2]>,
    /// The rows that took part, with their labels.
    pub pool: Vec<(u32, bool)>,
    /// The least and the greatest value on each axis of the grid.
    pub extent: [[f32; 2]; 2],
    /// For each cell, its model at the chosen steps.
    pub frames: Vec<Vec<Frame>>,
}

/// A model at one step.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The number of queries so far.
    pub queries: usize,
    /// The decision value at each node of the grid, row by row from the lowest.
    pub decisions: Vec<f32>,
}

impl Map {
    /// The number of nodes along each side of the grid.
    pub const SIDE: usize = 72;

    /// There is no map unless the data is two numbers for each record, with none missing.
    pub(crate) fn draw(
        data: Data,
        protocol: &Protocol,
        trial: &Trial,
        cells: &[Cell],
    ) -> Option<Self> {
        let Table { numbers, categories, texts, vectors, rows, .. } = &data.table;
        let only_numbers = categories.is_empty() && texts.is_empty() && vectors.is_empty();
        let matrix = &numbers.as_ref().filter(|_| only_numbers)?.matrix;
        let point = |row| {
            let point: [f32; 2] = matrix.row(row).to_dense(matrix.columns()).try_into().ok()?;
            point.iter().all(|value| value.is_finite()).then_some(point)
        };
        let points: Vec<[f32; 2]> = (0..*rows as u32).map(point).collect::<Option<_>>()?;
        let extent = [0, 1].map(|axis| {
            let values = || points.iter().map(|point| point[axis]);
            let (low, high) =
                (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
            let margin = if high > low { (high - low) * 0.03 } else { 1.0 };
            [low - margin, high + margin]
        });
        let along = |[low, high]: [f32; 2], node: usize| {
            low + (high - low) * node as f32 / (Self::SIDE - 1) as f32
        };
        let nodes = (0..Self::SIDE * Self::SIDE)
            .map(|node| [along(extent[0], node % Self::SIDE), along(extent[1], node / Self::SIDE)]);
        let values: Vec<f32> = points.iter().copied().chain(nodes).flatten().collect();
        let with_grid = Table::from_matrix(Matrix::dense(values.len() / 2, 2, values));

        // A model that cannot be drawn costs its picture, and not the results.
        let frames = cells.par_iter().map(|cell| {
            catch(|| replay(cell, &with_grid, &data, protocol, trial)).unwrap_or_default()
        });
        let labelled = |&row: &u32| (trial.original(row), trial.answer(row) == Answer::Positive);
        Some(Self {
            frames: frames.collect(),
            pool: trial.candidates.iter().map(labelled).collect(),
            points,
            extent,
        })
    }
}

/// Fits the cell's models to its first run's labels again, in a pool that also has the grid.
/// The run itself never sees the grid, so asking for a picture changes no query.
fn replay(
    cell: &Cell,
    with_grid: &Table,
    data: &Data,
    protocol: &Protocol,
    trial: &Trial,
) -> Result<Vec<Frame>> {
    let run = cell.runs.first().filter(|run| run.repeat == 0).context("the run failed")?;
    let strategy = &cell.contender.strategy;
    let mut pool = Pool::build(strategy, with_grid.clone(), data.pool_rows)?;
    let grid = data.table.rows as u32..with_grid.rows as u32;
    if let Some(sample) = &trial.sample {
        pool = pool.select(&sample.iter().copied().chain(grid.clone()).collect::<Vec<_>>());
    }
    let grid: Vec<u32> = ((pool.rows() - grid.len()) as u32..pool.rows() as u32).collect();
    let mut session = Job { strategy, pool: &pool, trial, protocol, stopper: None }.begin()?;
    let mut frames = Vec::new();
    let last = protocol.plot_at.iter().copied().max().unwrap_or(0).min(run.queries.len());
    for queries in 0..=last {
        if let Some(&row) = run.queries[..queries].last() {
            let in_sample = |sample: &Vec<u32>| sample.partition_point(|&other| other < row) as u32;
            let row = trial.sample.as_ref().map_or(row, in_sample);
            session.tell(row, trial.answer(row))?;
        }
        if queries % protocol.batch.queries(trial.open) == 0 {
            session.fit()?;
        }
        if queries == last || protocol.plot_at.contains(&queries) {
            frames.push(Frame { queries, decisions: session.decisions(&grid)? });
        }
    }
    Ok(frames)
}
