//! Rows of features: dense, sparse or packed bits.

use crate::plugin::Twins;
use crate::{Buffer, Row, SparseBuilder};
use anyhow::{Result, ensure};
use rarefind_kernels::{bits, dense, precise, sparse};
use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// How a matrix holds its values. All three are row-major.
#[derive(Clone)]
pub enum Storage {
    /// Every value.
    Dense(Buffer<f32>),
    /// Compressed sparse rows.
    Sparse {
        /// Where each row starts in `columns` and `values`, and then where the last one ends.
        starts: Buffer<usize>,
        /// The columns of each row, ascending.
        columns: Buffer<u32>,
        /// The value in each of those columns.
        values: Buffer<f32>,
    },
    /// Whole words for each row: column `c` is bit `c % 64` of word `c / 64`. Spare bits are 0.
    Bits(Buffer<u64>),
}

/// Rows of features. It never changes, so what is derived from it can be kept with it.
pub struct Matrix {
    pub(crate) twins: Twins,
    rows: usize,
    columns: usize,
    /// Shared with clones, and with the mirrors that plugins hold.
    pub(crate) storage: Arc<Storage>,
    squared_norms: OnceLock<Vec<f32>>,
    derived: Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>,
}

impl Matrix {
    /// Checks that the storage has the stated shape.
    pub fn new(rows: usize, columns: usize, storage: Storage) -> Result<Self> {
        let limit = u32::MAX as usize;
        ensure!(rows < limit && columns < limit, "a pool holds under {limit} rows and columns");
        let fits = match &storage {
            Storage::Dense(values) => values.len() == rows * columns,
            Storage::Bits(words) => words.len() == rows * columns.div_ceil(64),
            Storage::Sparse { starts, columns: stored, values } => {
                let in_order = |span: &[usize]| {
                    stored.get(span[0]..span[1]).is_some_and(|row| {
                        row.is_sorted_by(|a, b| a < b)
                            && row.last().is_none_or(|&last| (last as usize) < columns)
                    })
                };
                starts.len() == rows + 1
                    && stored.len() == values.len()
                    && starts.windows(2).all(in_order)
            }
        };
        ensure!(fits, "the values do not form {rows} rows of {columns} columns in order");
        Ok(Self::unchecked(rows, columns, storage.into()))
    }

    fn unchecked(rows: usize, columns: usize, storage: Arc<Storage>) -> Self {
        Self {
            twins: Twins::default(),
            rows,
            columns,
            storage,
            squared_norms: OnceLock::new(),
            derived: Mutex::default(),
        }
    }

    /// A dense matrix from its values, row after row.
    ///
    /// # Panics
    /// If there are not `rows × columns` values.
    pub fn dense(rows: usize, columns: usize, values: Vec<f32>) -> Self {
        Self::new(rows, columns, Storage::Dense(values.into())).expect("a value for every cell")
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values as they are stored.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Gives up the values, so that they can be changed without a copy.
    pub fn into_storage(self) -> Storage {
        // A mirror holds the values too, and would make this a copy.
        drop(self.twins);
        Arc::unwrap_or_clone(self.storage)
    }

    /// How many values a pass over every row reads.
    pub fn stored(&self) -> usize {
        match self.storage() {
            Storage::Dense(values) | Storage::Sparse { values, .. } => values.len(),
            Storage::Bits(_) => self.rows * self.columns,
        }
    }

    /// Whether every value is 0 or 1.
    pub fn is_binary(&self) -> bool {
        match self.storage() {
            Storage::Dense(values) | Storage::Sparse { values, .. } => {
                values.iter().all(|&value| value == 0.0 || value == 1.0)
            }
            Storage::Bits(_) => true,
        }
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: u32) -> Row<'_> {
        let row = row as usize;
        match self.storage() {
            Storage::Dense(values) => Row::Dense(&values[row * self.columns..][..self.columns]),
            Storage::Sparse { starts, columns, values } => {
                let span = starts[row]..starts[row + 1];
                Row::Sparse(&columns[span.clone()], &values[span])
            }
            Storage::Bits(words) => {
                let width = self.columns.div_ceil(64);
                Row::Bits(&words[row * width..][..width])
            }
        }
    }

    /// The dot product of each of `rows` with `weights`, which has a value for every column.
    pub fn dots(&self, rows: &[u32], weights: &[f32], out: &mut [f32]) {
        let weights = &weights[..self.columns];
        match self.storage() {
            Storage::Dense(values) => dense::dots(values, rows, weights, out),
            Storage::Bits(words) => bits::dots(words, rows, weights, out),
            Storage::Sparse { .. } => self.each_row(rows, out, |row| row.dot(weights)),
        }
    }

    #[inline]
    fn each_row(&self, rows: &[u32], out: &mut [f32], value: impl Fn(Row) -> f32) {
        let outgrows_cache = self.stored() > 1 << 18;
        for (place, (&row, out)) in rows.iter().zip(out).enumerate() {
            if outgrows_cache && let Some(&ahead) = rows.get(place + 2) {
                self.row(ahead).prefetch();
            }
            *out = value(self.row(row));
        }
    }

    /// [`Matrix::dots`] in double precision.
    pub fn precise_dots(&self, rows: &[u32], weights: &[f64], out: &mut [f64]) {
        if let Storage::Dense(values) = self.storage() {
            return precise::widened_dots(values, rows, &weights[..self.columns], out);
        }
        rows.iter().zip(out).for_each(|(&row, out)| *out = self.row(row).precise_dot(weights));
    }

    /// The dot product of each of `rows` with the row `other`. Swapping a pair changes no bit.
    pub fn dots_with_row(&self, rows: &[u32], other: u32, out: &mut [f32]) {
        match (self.storage(), self.row(other)) {
            (Storage::Dense(values), Row::Dense(other)) => dense::dots(values, rows, other, out),
            (Storage::Bits(words), Row::Bits(other)) => bits::shared(words, rows, other, out),
            (_, other) => self.sparse_dots_with_row(rows, other, out),
        }
    }

    /// Both ways add the products in the order of the columns, and so give the same bits.
    fn sparse_dots_with_row(&self, rows: &[u32], other: Row, out: &mut [f32]) {
        let values_read = rows.len() * (self.stored() / self.rows + 1);
        let spread = (values_read * 32 > self.columns).then(|| other.to_dense(self.columns));
        self.each_row(rows, out, |row| {
            let mut total = 0.0;
            match (&spread, row, other) {
                (Some(spread), row, _) => row.for_each(|at, value| total += value * spread[at]),
                (None, Row::Sparse(a, a_values), Row::Sparse(b, b_values)) => {
                    sparse::merge((a, a_values), (b, b_values), |a, b| total += a * b);
                }
                _ => unreachable!("the rows of a sparse matrix are sparse"),
            }
            total
        });
    }

    /// The squared Euclidean distance of each of `rows` from the row `other`.
    pub fn squared_distances(&self, rows: &[u32], other: u32, out: &mut [f32]) {
        if let (Storage::Dense(values), Row::Dense(other)) = (self.storage(), self.row(other)) {
            return dense::squared_distances(values, rows, other, out);
        }
        self.dots_with_row(rows, other, out);
        let norms = self.squared_norms();
        for (&row, out) in rows.iter().zip(out) {
            *out = (norms[row as usize] + norms[other as usize] - 2.0 * *out).max(0.0);
        }
    }

    /// The mean of some rows, with a value for every column. With no rows it is 0.
    pub fn mean(&self, rows: &[u32]) -> Vec<f32> {
        let mut mean = vec![0.0; self.columns];
        rows.iter().for_each(|&row| self.row(row).add_to(&mut mean, 1.0 / rows.len() as f32));
        mean
    }

    /// ‖x‖² of every row.
    pub fn squared_norms(&self) -> &[f32] {
        self.squared_norms
            .get_or_init(|| (0..self.rows as u32).map(|row| self.row(row).squared_norm()).collect())
    }

    /// Something derived from the rows alone, such as a neighbour graph, shared by every run on
    /// this matrix. `key` must name everything else that it depends on.
    pub fn derived<T: Any + Send + Sync>(&self, key: &str, derive: impl FnOnce() -> T) -> Arc<T> {
        let known = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(key).and_then(|any| any.clone().downcast().ok()) {
            return found;
        }
        // Two threads may both derive it. Waiting instead could deadlock: a thread inside
        // `derive` can pick up another run's work from the thread pool, and come back here.
        let made = Arc::new(derive());
        known().insert(key.to_owned(), made.clone());
        made
    }

    /// A copy of some rows, in the order given.
    pub fn select(&self, rows: &[u32]) -> Self {
        fn gather<T: Copy>(all: &[T], width: usize, rows: &[u32]) -> Buffer<T> {
            let mut taken = Vec::with_capacity(rows.len() * width);
            rows.iter().for_each(|&row| taken.extend(&all[row as usize * width..][..width]));
            taken.into()
        }
        let storage = match self.storage() {
            Storage::Dense(values) => Storage::Dense(gather(values, self.columns, rows)),
            Storage::Bits(words) => Storage::Bits(gather(words, self.columns.div_ceil(64), rows)),
            Storage::Sparse { .. } => {
                let mut builder = SparseBuilder::default();
                for &row in rows {
                    self.row(row).for_each(|column, value| builder.push(column as u32, value));
                    builder.end_row();
                }
                builder.into_storage()
            }
        };
        Self::unchecked(rows.len(), self.columns, storage.into())
    }
}

impl Clone for Matrix {
    fn clone(&self) -> Self {
        Self::unchecked(self.rows, self.columns, self.storage.clone())
    }
}

impl std::fmt::Debug for Matrix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Matrix({} × {})", self.rows, self.columns)
    }
}
