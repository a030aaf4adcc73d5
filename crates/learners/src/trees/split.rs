//! The choice of a tree's splits.

use rarefind_core::{Matrix, Row, Seed, Storage};
use rarefind_kernels::bits;

/// An example within a node: its row, and its place among the examples.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) row: u32,
    pub(super) place: u32,
}

/// Rows whose value in `column` is above `threshold` go right.
#[derive(Clone, Copy, Default)]
pub(crate) struct Split {
    pub(crate) column: u32,
    pub(crate) threshold: f32,
}

impl Split {
    #[inline(always)]
    pub(super) fn sends_right(self, row: Row) -> bool {
        row.value(self.column) > self.threshold
    }

    /// The purest, by Gini impurity, of `tries` random splits. None if nothing parts the classes.
    ///
    /// Each try draws a positive, a negative and a column in which they differ, and cuts somewhere
    /// between them (Cutler and Zhao 2001). No try is spent on a column that is constant here, or
    /// on the empty ones of a sparse pool.
    pub(super) fn best(
        matrix: &Matrix,
        classes: [&[Member]; 2],
        tries: usize,
        seed: Seed,
    ) -> Option<Self> {
        let mut best: Option<(f32, Self)> = None;
        let mut tried = 0;
        for attempt in 0..8 * tries as u64 {
            // One draw is enough for all four choices, unless a class has over 65,536 rows.
            let draw = seed.at(attempt).0;
            let pick = |class: usize| {
                let place =
                    (((draw >> (16 * class)) & 0xffff) as usize * classes[class].len()) >> 16;
                matrix.row(classes[class][place].row)
            };
            let Some(split) = Self::random([pick(0), pick(1)], draw) else { continue };
            let impurity = split.impurity(matrix, classes);
            if best.is_none_or(|(least, _)| impurity < least) {
                best = Some((impurity, split));
            }
            tried += 1;
            if tried == tries || impurity == 0.0 {
                break;
            }
        }
        let rows = classes.into_iter().flatten().map(|member| matrix.row(member.row));
        best.map(|(_, split)| split).or_else(|| Self::any(rows))
    }

    /// A cut between two rows in one column, by the upper half of `draw`, if they differ there.
    pub(super) fn random(pair: [Row; 2], draw: u64) -> Option<Self> {
        let column = stored_column(pair[(draw >> 32) as usize & 1], (draw >> 42) as u32)?;
        Self::between(pair, column, ((draw >> 33) & 0x1ff) as f32 / 512.0)
    }

    fn between(pair: [Row; 2], column: u32, share: f32) -> Option<Self> {
        let [a, b] = pair.map(|row| row.value(column));
        let (low, high) = (a.min(b), a.max(b));
        let cut = low + share * (high - low);
        (low < high).then_some(Self { column, threshold: if cut < high { cut } else { low } })
    }

    /// For rows so alike that the draws missed what tells them apart.
    pub(super) fn any<'a>(mut rows: impl Iterator<Item = Row<'a>>) -> Option<Self> {
        let first = rows.next()?;
        let pair = [first, rows.find(|&other| other != first)?];
        let mut found = None;
        for row in pair {
            row.for_each(|column, _| found = found.or(Self::between(pair, column as u32, 0.5)));
        }
        found
    }

    /// Growing a tree is mostly this, so a dense pool is read without going through its rows.
    fn count_right(self, matrix: &Matrix, members: &[Member]) -> usize {
        let rows = members.iter().map(|member| member.row);
        let Storage::Dense(values) = matrix.storage() else {
            return rows.filter(|&row| self.sends_right(matrix.row(row))).count();
        };
        let (column, width) = (&values[self.column as usize..], matrix.columns());
        rows.filter(|&row| column[row as usize * width] > self.threshold).count()
    }

    fn impurity(self, matrix: &Matrix, classes: [&[Member]; 2]) -> f32 {
        let right = classes.map(|class| self.count_right(matrix, class) as f32);
        let left = [0, 1].map(|class| classes[class].len() as f32 - right[class]);
        [left, right].iter().map(|[a, b]| a * b / (a + b)).sum()
    }
}

/// One of the columns that a row stores, by a draw of 22 bits.
fn stored_column(row: Row, draw: u32) -> Option<u32> {
    let place = |count: usize| ((u64::from(draw) * count as u64) >> 22) as usize;
    match row {
        Row::Dense(values) => (!values.is_empty()).then(|| place(values.len()) as u32),
        Row::Sparse(columns, _) => columns.get(place(columns.len())).copied(),
        Row::Bits(words) => {
            bits::ones(words).nth(place(row.squared_norm() as usize)).map(|at| at as u32)
        }
    }
}
