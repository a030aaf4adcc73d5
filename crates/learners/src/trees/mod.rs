//! Decision trees, and what a forest of them says of a row.

mod growing;
mod growing_forest;
mod split;
mod tree;
mod values;

pub(crate) use growing_forest::GrowingForest;
pub(crate) use split::Split;
pub(crate) use tree::{Soil, Tree};
pub(crate) use values::ValueTrees;

use rarefind_core::formula::{Forest, Formula, Function, Source};
use rarefind_core::{Matrix, Row};
use rarefind_kernels::vectorised;
use tree::LANES;

/// With more splits than this in a tree, each row follows its own path.
const MOST_SWEPT_SPLITS: usize = 512;
/// So it does with more columns than this.
const MOST_SWEPT_COLUMNS: usize = 1024;

/// Sets each of `out` to the sum over the trees of the share of its row's leaf.
pub(crate) fn total_shares(
    trees: &[impl AsRef<Tree>],
    matrix: &Matrix,
    rows: &[u32],
    out: &mut [f32],
) {
    out.fill(0.0);
    visit_shares(
        trees,
        matrix,
        rows,
        #[inline(always)]
        |first, shares| {
            for (total, share) in out[first..].iter_mut().zip(shares) {
                *total += share;
            }
        },
    );
}

/// For one run of the rows after another, and each tree in turn, calls `visit` with the place of the
/// run's first row and the share of each row's leaf.
fn visit_shares(
    trees: &[impl AsRef<Tree>],
    matrix: &Matrix,
    rows: &[u32],
    mut visit: impl FnMut(usize, &[f32]),
) {
    let sweeps = rows.len() >= LANES / 8
        && matrix.columns() <= MOST_SWEPT_COLUMNS
        && trees[0].as_ref().splits() <= MOST_SWEPT_SPLITS;
    if !sweeps {
        let rows: Vec<Row> = rows.iter().map(|&row| matrix.row(row)).collect();
        return trees.iter().for_each(|tree| visit(0, &tree.as_ref().descend(&rows)));
    }
    let mut columns = vec![[0.0; LANES]; matrix.columns()];
    for (run, rows) in rows.chunks(LANES).enumerate() {
        columns.fill([0.0; LANES]);
        for (lane, &row) in rows.iter().enumerate() {
            matrix.row(row).for_each(|column, value| columns[column][lane] = value);
        }
        vectorised(
            #[inline(always)]
            || {
                for tree in trees {
                    visit(run * LANES, &tree.as_ref().sweep(&columns)[..rows.len()]);
                }
            },
        );
    }
}

/// Each split on a row's paths is credited with the change that it made to the share of positives
/// (Saabas 2014), where a change from none to all in every tree is worth `whole_range`.
pub(crate) fn contributions(
    trees: &[impl AsRef<Tree>],
    row: Row,
    whole_range: f32,
) -> Vec<(usize, f32)> {
    let moves = trees.iter().flat_map(|tree| tree.as_ref().moves(row));
    moves.map(|(column, moved)| (column, whole_range * moved / trees.len() as f32)).collect()
}

/// What [`total_shares`] gives or, if there are any `classes`, the votes for each.
pub(crate) fn formula(trees: &[impl AsRef<Tree>], source: Source, classes: u16) -> Formula {
    let trees = trees.iter().map(|tree| tree.as_ref().bare_nodes()).collect();
    source.read(Function::Forest(Forest { trees, classes }))
}
