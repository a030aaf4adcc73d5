//! Chooses how rows are stored, and joins blocks of columns side by side.

use anyhow::Result;
use rarefind_core::{Matrix, Row, SparseBuilder, Storage, View};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The cells of a row: ascending columns, and their values.
pub type Cells = Vec<(usize, f32)>;

/// A way of storing rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    Dense,
    Sparse,
    Bits,
}

impl Layout {
    pub fn of(matrix: &Matrix) -> Self {
        match matrix.storage() {
            Storage::Dense(_) => Self::Dense,
            Storage::Sparse { .. } => Self::Sparse,
            Storage::Bits(_) => Self::Bits,
        }
    }

    /// The layout that scores faster. A sparse value costs about six dense ones, and starting a
    /// sparse row about as much as 32.
    pub fn fastest(rows: usize, columns: usize, non_zeros: usize) -> Self {
        if rows * columns <= 6 * non_zeros + 32 * rows { Self::Dense } else { Self::Sparse }
    }

    /// The layout of later rows: that of the pool, so that they are scored with the same sums,
    /// unless it cannot hold them, or they are far too empty for it.
    pub fn for_later(self, blocks: &[View], rows: usize) -> Self {
        let matrices = || blocks.iter().map(|block| &block.matrix);
        let cells = rows * matrices().map(|matrix| matrix.columns()).sum::<usize>();
        let stored = rows + matrices().map(|matrix| matrix.stored()).sum::<usize>();
        let is_lossy = self == Self::Bits && !matrices().all(|matrix| matrix.is_binary());
        if is_lossy || cells > (256 * stored).max(1 << 26) { Self::Sparse } else { self }
    }

    /// A matrix whose rows `fill` gives, each into an empty list.
    pub fn collect(
        self,
        rows: usize,
        columns: usize,
        fill: impl Fn(u32, &mut Cells) + Sync,
    ) -> Result<Matrix> {
        fn fixed_width<T: Clone + Default + Send>(
            (rows, width): (usize, usize),
            fill: impl Fn(u32, &mut Cells) + Sync,
            set: impl Fn(&mut [T], usize, f32) + Sync,
        ) -> Vec<T> {
            let mut all = vec![T::default(); rows * width];
            let rows = all.par_chunks_mut(width.max(1)).enumerate().with_min_len(1024);
            rows.for_each_init(Cells::new, |cells, (row, out)| {
                fill(row as u32, cells);
                cells.drain(..).for_each(|(column, value)| set(out, column, value));
            });
            all
        }
        let storage = match self {
            Self::Dense => {
                let set = |out: &mut [f32], column: usize, value| out[column] = value;
                Storage::Dense(fixed_width((rows, columns), fill, set).into())
            }
            Self::Bits => {
                let set = |out: &mut [u64], column: usize, value: f32| {
                    out[column / 64] |= u64::from(value != 0.0) << (column % 64);
                };
                Storage::Bits(fixed_width((rows, columns.div_ceil(64)), fill, set).into())
            }
            Self::Sparse => {
                let (mut builder, mut cells) = (SparseBuilder::default(), Cells::new());
                for row in 0..rows as u32 {
                    fill(row, &mut cells);
                    cells.drain(..).for_each(|(column, value)| builder.push(column as u32, value));
                    builder.end_row();
                }
                return builder.finish(columns);
            }
        };
        Matrix::new(rows, columns, storage)
    }
}

/// How many values of the first `rows` rows are not 0. A sparse matrix's stored zeros count too.
pub fn non_zeros(matrix: &Matrix, rows: usize) -> usize {
    match matrix.storage() {
        Storage::Sparse { starts, .. } => starts[rows] - starts[0],
        Storage::Dense(values) => (values[..rows * matrix.columns()].par_chunks(1 << 16))
            .map(|part| part.iter().filter(|&&value| value != 0.0).count())
            .sum(),
        Storage::Bits(words) => (words[..rows * matrix.columns().div_ceil(64)].iter())
            .map(|word| word.count_ones() as usize)
            .sum(),
    }
}

/// The faster layout for the first `rows` rows of some blocks, side by side.
pub fn fastest_for(blocks: &[View], rows: usize) -> Layout {
    let columns = blocks.iter().map(|block| block.matrix.columns()).sum();
    let cells = || blocks.iter().map(|block| non_zeros(&block.matrix, rows)).sum::<usize>();
    match blocks {
        [only] if Layout::of(&only.matrix) == Layout::Bits => Layout::Bits,
        // A copy of a dense pool must be small enough to hold beside it.
        [only] if Layout::of(&only.matrix) == Layout::Dense && columns <= 64 => Layout::Dense,
        [only] if Layout::of(&only.matrix) == Layout::Dense => {
            Layout::fastest(rows, columns, 2 * cells())
        }
        _ => Layout::fastest(rows, columns, cells()),
    }
}

/// The blocks side by side. The first is widened in place if it has the layout and one owner.
pub fn join(rows: usize, blocks: Vec<View>, layout: Layout) -> Result<View> {
    let (mut matrices, meanings): (Vec<_>, Vec<_>) = (blocks.into_iter())
        .map(|block| (block.matrix.clone(), (block.matrix.columns(), block.meaning)))
        .unzip();
    let columns = matrices.iter().map(|matrix| matrix.columns()).sum();
    let fits = matrices.first().is_some_and(|first| Layout::of(first) == layout);
    let matrix = match matrices.len() {
        0 => Arc::new(Matrix::dense(rows, 1, vec![0.0; rows])),
        1 if fits => matrices.remove(0),
        _ if fits && layout != Layout::Bits => {
            let first = Arc::unwrap_or_clone(matrices.remove(0));
            Arc::new(widen(first, &matrices, columns)?)
        }
        _ => Arc::new(layout.collect(rows, columns, |row, out| cells(&matrices, row, 0, out))?),
    };
    let meaning = move |mut column: usize| {
        for (width, meaning) in &meanings {
            match column.checked_sub(*width) {
                Some(beyond) => column = beyond,
                None => return meaning(column),
            }
        }
        None
    };
    Ok(View::new(matrix, meaning))
}

/// Appends the non-zero cells of a row of `blocks`, whose first column is numbered `offset`.
fn cells(blocks: &[Arc<Matrix>], row: u32, mut offset: usize, out: &mut Cells) {
    for block in blocks {
        Row::for_each(block.row(row), |column, value| {
            if value != 0.0 {
                out.push((offset + column, value));
            }
        });
        offset += block.columns();
    }
}

/// Moves the rows of `first` apart, the last one first, and writes `others` into the gaps.
fn widen(first: Matrix, others: &[Arc<Matrix>], width: usize) -> Result<Matrix> {
    let (rows, old_width) = (first.rows(), first.columns());
    let mut added = Cells::new();
    let storage = match first.into_storage() {
        Storage::Dense(values) => {
            let mut values = grown(values.into_vec(), rows * width);
            for row in (0..rows).rev() {
                values.copy_within(row * old_width..(row + 1) * old_width, row * width);
                let out = &mut values[row * width..][..width];
                out[old_width..].fill(0.0);
                cells(others, row as u32, old_width, &mut added);
                added.drain(..).for_each(|(column, value)| out[column] = value);
            }
            Storage::Dense(values.into())
        }
        Storage::Sparse { starts, columns, values } => {
            let mut starts = starts.into_vec();
            let mut end = starts[rows];
            for row in 0..rows as u32 {
                cells(others, row, old_width, &mut added);
                end += added.drain(..).len();
            }
            let mut columns = grown(columns.into_vec(), end);
            let mut values = grown(values.into_vec(), end);
            for row in (0..rows).rev() {
                let old = starts[row]..std::mem::replace(&mut starts[row + 1], end);
                cells(others, row as u32, old_width, &mut added);
                for (column, value) in added.drain(..).rev() {
                    end -= 1;
                    (columns[end], values[end]) = (column as u32, value);
                }
                end -= old.len();
                columns.copy_within(old.clone(), end);
                values.copy_within(old, end);
            }
            Storage::Sparse {
                starts: starts.into(),
                columns: columns.into(),
                values: values.into(),
            }
        }
        Storage::Bits(_) => unreachable!("bits are never widened"),
    };
    Matrix::new(rows, width, storage)
}

fn grown<T: Clone + Default>(mut values: Vec<T>, length: usize) -> Vec<T> {
    values.reserve_exact(length.saturating_sub(values.len()));
    values.resize(length, T::default());
    values
}
