//! Data sets that need no file.

use crate::Data;
use anyhow::{Result, ensure};
use rand::RngExt;
use rand::seq::SliceRandom;
use rarefind_core::{Matrix, Seed, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The most values in a generated pool: 16 GB.
const MOST_VALUES: usize = 4_000_000_000;

/// A data set that is made up, or compiled in. It is the same for every repeat and experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "use", deny_unknown_fields, rename_all = "kebab-case")]
pub enum Generator {
    /// UCI's 1797 handwritten digits of 8 × 8 pixels (Alpaydin and Kaynak 1998), from smartcore.
    Digits {
        /// The digit that is positive.
        #[serde(default = "eight")]
        digit: u8,
    },
    /// Two small positive clusters on either side of a large negative one (Chou and Lin 2014).
    TwoClusters {
        /// Decides the points.
        #[serde(default)]
        seed: u64,
    },
    /// A square cut into two triangles, one of each class, whose outer tips have the other class
    /// (after the figure of Czarnecki and Podolak 2014).
    Triangles {
        /// The number of points.
        #[serde(default = "two_thousand")]
        rows: usize,
        /// Decides the points.
        #[serde(default)]
        seed: u64,
    },
    /// Two standard normal clouds.
    #[serde(rename_all = "kebab-case")]
    Gaussian {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
        /// The share of the rows that are positive.
        positive_share: f64,
        /// The distance between the two means, in standard deviations.
        #[serde(default = "two_and_a_half")]
        separation: f32,
        /// Decides the points.
        #[serde(default)]
        seed: u64,
    },
}

fn eight() -> u8 {
    8
}

fn two_thousand() -> usize {
    2000
}

fn two_and_a_half() -> f32 {
    2.5
}

impl Generator {
    /// Makes the data set.
    pub fn generate(&self) -> Result<Data> {
        let (columns, values, labels) = match *self {
            Self::Digits { digit } => digits(digit)?,
            Self::TwoClusters { seed } => two_clusters(Seed(seed)),
            Self::Triangles { rows, seed } => triangles(rows, Seed(seed))?,
            Self::Gaussian { rows, columns, positive_share, separation, seed } => {
                gaussian(rows, columns, positive_share, separation, Seed(seed))?
            }
        };
        let table = Table::from_matrix(Matrix::dense(labels.len(), columns, values));
        Data::new(table, Vec::from_iter(labels.into_iter().map(Some)))
    }
}

/// The number of columns, the values row by row, and the labels.
type Made = (usize, Vec<f32>, Vec<bool>);

fn digits(digit: u8) -> Result<Made> {
    ensure!(digit <= 9, "`digit` must be from 0 to 9");
    let set = smartcore::dataset::digits::load_dataset();
    let labels = set.target.iter().map(|&target| target == f32::from(digit)).collect();
    Ok((set.num_features, set.data, labels))
}

fn two_clusters(seed: Seed) -> Made {
    // The number of points, the centre, the standard deviation and the label. A line can cut off
    // both positive clusters, or no linear model could ever find the second.
    const CLUSTERS: [(usize, [f32; 2], f32, bool); 3] =
        [(25, [-3.0, 3.0], 0.3, true), (25, [3.0, 3.0], 0.3, true), (1000, [0.0, 0.0], 1.0, false)];
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    let mut rng = seed.rng();
    for (count, centre, deviation, positive) in CLUSTERS {
        for _ in 0..count {
            let offsets = normal_pair(&mut rng);
            values.extend([0, 1].map(|axis| centre[axis] + deviation * offsets[axis]));
            labels.push(positive);
        }
    }
    (2, values, labels)
}

fn triangles(rows: usize, seed: Seed) -> Result<Made> {
    check_size(rows, 2)?;
    let mut rng = seed.rng();
    let values: Vec<f32> = (0..2 * rows).map(|_| rng.random_range(-1.0..1.0)).collect();
    let label = |point: &[f32]| {
        let across = point[0] + point[1];
        (across > 0.0) != (across.abs() > 1.6)
    };
    let labels = values.chunks(2).map(label).collect();
    Ok((2, values, labels))
}

fn gaussian(rows: usize, columns: usize, share: f64, separation: f32, seed: Seed) -> Result<Made> {
    const ROWS_FOR_EACH_STREAM: usize = 256;

    check_size(rows, columns)?;
    ensure!(share > 0.0 && share < 1.0, "`positive-share` must be above 0 and below 1");
    ensure!((0.0..=1e6).contains(&separation), "`separation` must be from 0 to 1000000");
    let positives = (share * rows as f64).round() as usize;
    let mut labels: Vec<bool> = (0..rows).map(|row| row < positives).collect();
    labels.shuffle(&mut seed.named("labels").rng());

    let shift = separation / (columns as f32).sqrt();
    let mut values = vec![0.0; rows * columns];
    let blocks = values.par_chunks_mut(ROWS_FOR_EACH_STREAM * columns);
    blocks.zip(labels.par_chunks(ROWS_FOR_EACH_STREAM)).enumerate().for_each(
        |(block, (values, labels))| {
            let mut rng = seed.named("values").at(block as u64).rng();
            for pair in values.chunks_mut(2) {
                pair.copy_from_slice(&normal_pair(&mut rng)[..pair.len()]);
            }
            for (row, _) in values.chunks_mut(columns).zip(labels).filter(|(_, label)| **label) {
                row.iter_mut().for_each(|value| *value += shift);
            }
        },
    );
    Ok((columns, values, labels))
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    ensure!(
        (1..=MOST_VALUES).contains(&rows.saturating_mul(columns)),
        "rows × columns must be from 1 to {MOST_VALUES}"
    );
    Ok(())
}

/// Marsaglia's polar method, on `libm` so that the points are the same on every machine.
fn normal_pair(rng: &mut impl RngExt) -> [f32; 2] {
    loop {
        let point = [(); 2].map(|()| 2.0 * rng.random::<f32>() - 1.0);
        let square = point[0] * point[0] + point[1] * point[1];
        if square > 0.0 && square < 1.0 {
            let scale = (-2.0 * libm::logf(square) / square).sqrt();
            return point.map(|value| value * scale);
        }
    }
}
