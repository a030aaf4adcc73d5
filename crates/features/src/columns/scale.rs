//! Scales numeric columns and fills their missing cells.

use super::ranks::NormalScores;
use super::summary::{Summary, summarise};
use crate::MISFIT;
use crate::layout::{self, Layout};
use anyhow::{Result, ensure};
use rarefind_core::{Matrix, Storage, View, choice};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

choice! {
    /// How numeric columns are scaled.
    pub enum Scale {
        Auto = "auto",
        None = "none",
        Unit = "unit",
        Symmetric = "symmetric",
        Standard = "standard",
        Normal = "normal",
        Robust = "robust",
    }
}

impl Scale {
    /// Whether it looks at ranks, and drops constant columns.
    fn is_ranked(self) -> bool {
        matches!(self, Self::Normal | Self::Robust)
    }
}

/// `auto` does not look at sparse columns past this many: they are words or hashed features.
const WIDEST_INSPECTED: usize = 1 << 16;
/// `auto` fills the zeros of at most this many mostly empty columns.
const WIDEST_FILLED: usize = 1024;
/// Filling zeros may always make this many cells, which is 256 MB.
const AFFORDABLE_CELLS: usize = 1 << 26;
/// Where the middle half of a column's different values spans less of a deviation than this, a code
/// such as 999999999 or a spread over many decades has left them all with one z-score.
const LEAST_MIDDLE_SPAN: f64 = 1e-3;

/// How many rows give the means of a complete pool that is left as it is, for later missing cells.
const ROWS_FOR_MEANS: usize = 1024;

/// A rising map from the values of a column to scores near 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Curve {
    ranks: NormalScores,
    /// The mean and 1 / deviation, if the z-score is averaged in.
    standard: Option<(f64, f64)>,
}

impl Curve {
    #[inline]
    fn of(&self, value: f32) -> f64 {
        let score = self.ranks.of(value);
        self.standard.map_or(score, |(mean, factor)| {
            (score + ((f64::from(value) - mean) * factor).clamp(-3.0, 3.0)) / 2.0
        })
    }
}

/// What becomes of the values of one column: (curve(x) − origin) · factor.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Map {
    curve: Option<Box<Curve>>,
    origin: f64,
    factor: f64,
    /// What stands in for a missing cell, before the shift and the factor.
    fill: f64,
}

impl Map {
    fn filling(fill: f32) -> Self {
        Self { curve: None, origin: 0.0, factor: 1.0, fill: fill.into() }
    }

    fn linear(scale: Scale, column: &Summary) -> Self {
        let (min, max) = (f64::from(column.min), f64::from(column.max));
        let (origin, factor) = match scale {
            Scale::None | Scale::Normal | Scale::Robust => (0.0, 1.0),
            _ if column.is_constant() => (0.0, 0.0),
            Scale::Unit => (min, 1.0 / (max - min)),
            Scale::Auto | Scale::Symmetric => ((min + max) / 2.0, 2.0 / (max - min)),
            Scale::Standard => (column.mean(), 1.0 / column.deviation()),
        };
        Self { curve: None, origin, factor, fill: column.mean() }
    }

    fn ranked(scale: Scale, column: &Summary, ranks: NormalScores) -> Self {
        if scale == Scale::Robust && ranks.has_two_values() {
            return Self::two_valued(column);
        }
        let is_blended = scale == Scale::Robust
            && !column.is_constant()
            && ranks.middle_span() > LEAST_MIDDLE_SPAN * column.deviation();
        let standard = is_blended.then(|| (column.mean(), 1.0 / column.deviation()));
        Self {
            curve: Some(Box::new(Curve { ranks, standard })),
            origin: 0.0,
            factor: 1.0,
            fill: 0.0,
        }
    }

    /// The commoner value becomes 0. The rarer the other, the more it weighs, though less than
    /// under `standard`.
    fn two_valued(column: &Summary) -> Self {
        let (min, max) = (f64::from(column.min), f64::from(column.max));
        let share = ((column.mean() - min) / (max - min)).clamp(0.0, 1.0);
        let (common, rare) = if share > 0.5 { (max, min) } else { (min, max) };
        let height = 1.0 / (2.0 * (share * (1.0 - share)).sqrt()).max(0.05).sqrt();
        Self { curve: None, origin: common, factor: height / (rare - common), fill: column.mean() }
    }

    fn changes_values(&self) -> bool {
        self.curve.is_some() || self.origin != 0.0 || self.factor != 1.0
    }

    /// Shifts the map so that 0 stays 0.
    fn keep_zero(&mut self) {
        self.origin = self.curve.as_ref().map_or(0.0, |curve| curve.of(0.0));
    }

    #[inline]
    fn apply(&self, value: f32) -> f32 {
        let value = match &self.curve {
            _ if !value.is_finite() => self.fill,
            Some(curve) => curve.of(value),
            None => value.into(),
        };
        // A new row can lie far outside the range that was fitted.
        (((value - self.origin) * self.factor) as f32).clamp(f32::MIN, f32::MAX)
    }
}

/// What becomes of some numeric columns.
#[derive(Serialize, Deserialize)]
pub struct Scaling {
    /// One for each column, or none if all stay as they are and a missing cell becomes 0.
    maps: Vec<Map>,
    /// The columns that stay, ascending, if some are dropped.
    kept: Option<Vec<usize>>,
}

impl Scaling {
    fn fit(matrix: &Matrix, rows: usize, scale: Scale, keep_binary: bool) -> Self {
        let summaries = summarise(matrix, rows);
        let maps = fit(matrix, rows, &summaries, scale, keep_binary);
        let varies = |&column: &usize| !scale.is_ranked() || !summaries[column].is_constant();
        let mut columns: Vec<_> = (0..matrix.columns()).filter(varies).collect();
        if columns.is_empty() && matrix.columns() > 0 {
            columns.push(0);
        }
        Self { maps, kept: (columns.len() < matrix.columns()).then_some(columns) }
    }

    fn leaving_alone(matrix: &Matrix, rows: usize) -> Self {
        if matrix.columns() > WIDEST_INSPECTED {
            return Self { maps: Vec::new(), kept: None };
        }
        let sample: Vec<u32> =
            (0..rows as u32).step_by(rows.div_ceil(ROWS_FOR_MEANS).max(1)).collect();
        Self { maps: matrix.mean(&sample).into_iter().map(Map::filling).collect(), kept: None }
    }

    /// The rows of later records.
    pub fn apply(&self, matrix: Arc<Matrix>) -> Result<View> {
        let mut curves = self.maps.iter().filter_map(|map| map.curve.as_ref());
        let mut kept = self.kept.iter();
        ensure!(
            (self.maps.is_empty() || self.maps.len() == matrix.columns())
                && curves.all(|curve| curve.ranks.is_sound())
                && kept
                    .all(|it| it.is_sorted_by(|a, b| a < b) && it.last() < Some(&self.maps.len())),
            MISFIT
        );
        let rows = matrix.rows();
        Ok(self.map(matrix, rows)?.into())
    }

    /// The first `fitted_on` rows choose the layout.
    fn map(&self, matrix: Arc<Matrix>, fitted_on: usize) -> Result<Arc<Matrix>> {
        let changes = self.kept.is_some() || self.maps.iter().any(Map::changes_values);
        if !changes && is_finite(&matrix) {
            return Ok(matrix);
        }
        let columns = self.kept.clone().unwrap_or_else(|| (0..matrix.columns()).collect());
        let zeros = vec![Map::filling(0.0); matrix.columns() - self.maps.len()];
        let maps = if self.maps.is_empty() { &zeros } else { &self.maps };
        Ok(Arc::new(transform(matrix, maps, &columns, fitted_on)?))
    }
}

/// The numbers, scaled by their first `fitted_on` rows and with no cell missing.
pub fn scaled(
    numbers: View,
    fitted_on: usize,
    scale: Scale,
    keep_binary: bool,
) -> Result<(View, Scaling)> {
    let View { mut matrix, meaning, .. } = numbers;
    let is_dense = matches!(matrix.storage(), Storage::Dense(_));
    let scale = match scale {
        Scale::Auto if !is_dense && matrix.columns() > WIDEST_INSPECTED => Scale::None,
        scale => scale,
    };
    let scaling = if scale == Scale::None && is_finite(&matrix) {
        Scaling::leaving_alone(&matrix, fitted_on)
    } else {
        let scaling = Scaling::fit(&matrix, fitted_on, scale, keep_binary);
        matrix = scaling.map(matrix, fitted_on)?;
        scaling
    };
    let kept = scaling.kept.clone();
    let view = View::new(matrix, move |column| match &kept {
        Some(kept) => meaning(*kept.get(column)?),
        None => meaning(column),
    });
    Ok((view, scaling))
}

fn is_finite(matrix: &Matrix) -> bool {
    let all_finite = |part: &[f32]| part.iter().fold(true, |all, value| all & value.is_finite());
    match matrix.storage() {
        Storage::Dense(values) | Storage::Sparse { values, .. } => {
            values.par_chunks(1 << 16).all(all_finite)
        }
        Storage::Bits(_) => true,
    }
}

fn fit(
    matrix: &Matrix,
    rows: usize,
    summaries: &[Summary],
    scale: Scale,
    keep_binary: bool,
) -> Vec<Map> {
    let is_left = |column: &Summary| column.is_binary() && (keep_binary || scale == Scale::Auto);
    let linear = |column| Map::linear(if is_left(column) { Scale::None } else { scale }, column);
    let mut maps: Vec<_> = summaries.iter().map(linear).collect();
    if scale.is_ranked() {
        let scores = NormalScores::fit(matrix, rows, summaries);
        for ((map, ranks), column) in maps.iter_mut().zip(scores).zip(summaries) {
            if !is_left(column) {
                *map = Map::ranked(scale, column, ranks);
            }
        }
    }
    if matches!(matrix.storage(), Storage::Dense(_)) {
        return maps;
    }
    let filled = maps.iter().filter(|map| map.apply(0.0) != 0.0).count();
    let grows = rows * filled > 4 * layout::non_zeros(matrix, rows);
    let too_large = grows && rows * filled > AFFORDABLE_CELLS;
    if scale == Scale::Auto && (too_large || (grows && filled > WIDEST_FILLED)) {
        return summaries.iter().map(|column| Map::linear(Scale::None, column)).collect();
    }
    if too_large {
        maps.iter_mut().for_each(Map::keep_zero);
    }
    maps
}

/// Maps the columns `kept`, in place where the layout allows it.
fn transform(matrix: Arc<Matrix>, maps: &[Map], kept: &[usize], fitted: usize) -> Result<Matrix> {
    let (rows, width) = (matrix.rows(), matrix.columns());
    let filled: Vec<_> = (kept.iter().enumerate())
        .map(|(place, &column)| (place, maps[column].apply(0.0)))
        .filter(|&(_, value)| value != 0.0)
        .collect();
    let in_place = match matrix.storage() {
        Storage::Dense(_) => true,
        Storage::Sparse { .. } => filled.is_empty() && kept.len() == width,
        Storage::Bits(_) => false,
    };
    if !in_place {
        let mut places = vec![None; width];
        (0..).zip(kept).for_each(|(place, &column)| places[column] = Some(place));
        let cells = layout::non_zeros(&matrix, fitted) + fitted * filled.len();
        let layout = Layout::fastest(fitted, kept.len(), cells);
        return layout.collect(rows, kept.len(), |row, cells| {
            let mut filled = filled.iter().copied().peekable();
            matrix.row(row).for_each(|column, value| {
                let Some(place) = places[column] else { return };
                cells.extend(std::iter::from_fn(|| filled.next_if(|cell| cell.0 < place)));
                filled.next_if(|cell| cell.0 == place);
                cells.push((place, maps[column].apply(value)));
            });
            cells.extend(filled);
        });
    }
    let storage = match Arc::unwrap_or_clone(matrix).into_storage() {
        Storage::Dense(values) => {
            Storage::Dense(transform_dense(values.into_vec(), maps, kept).into())
        }
        Storage::Sparse { starts, columns, values } => {
            let mut values = values.into_vec();
            let cells = values.par_iter_mut().zip(&columns[..]).with_min_len(1 << 14);
            cells.for_each(|(value, &column)| *value = maps[column as usize].apply(*value));
            Storage::Sparse { starts, columns, values: values.into() }
        }
        Storage::Bits(_) => unreachable!("bits are never mapped in place"),
    };
    Matrix::new(rows, kept.len(), storage)
}

fn transform_dense(mut values: Vec<f32>, maps: &[Map], kept: &[usize]) -> Vec<f32> {
    let width = maps.len();
    // A column at a time, so that its map stays in the cache, over rows that do too.
    values.par_chunks_mut(width * ((1 << 15) / width).max(16)).for_each(|rows| {
        for &column in kept {
            let map = &maps[column];
            rows.chunks_exact_mut(width).for_each(|row| row[column] = map.apply(row[column]));
        }
    });
    if kept.len() < width {
        let mut end = 0;
        for start in (0..values.len()).step_by(width) {
            for column in kept {
                values[end] = values[start + column];
                end += 1;
            }
        }
        values.truncate(end);
        values.shrink_to_fit();
    }
    values
}
