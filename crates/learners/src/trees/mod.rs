//! Decision trees, and what a forest of them says of a row.

mod split;
mod tree;

pub(crate) use split::Split;
pub(crate) use tree::{Soil, Tree};

use rarefind_core::{Matrix, Row};
use rarefind_kernels::vectorised;
use tree::LANES;

/// With more splits than this in a tree, each row follows its own path.
const MOST_SWEPT_SPLITS: usize = 512;
/// So it does with more columns than this.
const MOST_SWEPT_COLUMNS: usize = 1024;

/// Sets each of `out` to the sum over the trees of the share of positives in its row's leaf.
pub(crate) fn total_shares(trees: &[Tree], matrix: &Matrix, rows: &[u32], out: &mut [f32]) {
    let sweeps = rows.len() >= LANES / 8
        && matrix.columns() <= MOST_SWEPT_COLUMNS
        && trees[0].splits() <= MOST_SWEPT_SPLITS;
    if !sweeps {
        let rows: Vec<Row> = rows.iter().map(|&row| matrix.row(row)).collect();
        out.fill(0.0);
        return trees.iter().for_each(|tree| tree.descend(&rows, out));
    }
    let mut columns = vec![[0.0; LANES]; matrix.columns()];
    for (rows, out) in rows.chunks(LANES).zip(out.chunks_mut(LANES)) {
        columns.fill([0.0; LANES]);
        for (lane, &row) in rows.iter().enumerate() {
            matrix.row(row).for_each(|column, value| columns[column][lane] = value);
        }
        let mut totals = [0.0; LANES];
        vectorised(
            #[inline(always)]
            || {
                for tree in trees {
                    tree.sweep(&columns, &mut totals);
                }
            },
        );
        out.copy_from_slice(&totals[..out.len()]);
    }
}

/// Each split on a row's paths is credited with the change that it made to the share of positives
/// (Saabas 2014), where a change from none to all in every tree is worth `whole_range`.
pub(crate) fn contributions(trees: &[Tree], row: Row, whole_range: f32) -> Vec<(usize, f32)> {
    let moves = trees.iter().flat_map(|tree| tree.moves(row));
    moves.map(|(column, moved)| (column, whole_range * moved / trees.len() as f32)).collect()
}
