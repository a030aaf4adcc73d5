//! A record and a vector for every row, from those that are left and another project's.

use crate::Project;
use crate::state::State;
use crate::store::{Salvage, joined};
use anyhow::{Result, ensure};
use rarefind_core::Matrix;
use rarefind_formats::Records;
use std::path::Path;

#[derive(Default)]
pub(super) struct MendedRecords {
    /// Each record's cells, as JSON.
    pub cells: Vec<String>,
    pub vectors: Option<Matrix>,
    pub lost_records: Vec<u32>,
    pub lost_vectors: Vec<u32>,
}

impl MendedRecords {
    pub fn new(salvage: &mut Salvage, state: &State, records_from: Option<&Path>) -> Result<Self> {
        let spare = records_from.map(|path| same_records(path, salvage, state)).transpose()?;
        let columns = state.import()?.schema.columns.len();
        let mut mended = Self::default();
        for row in 0..state.rows.len() {
            let found = salvage.records.remove(&(row as i64));
            let found = found.filter(|json| cells_of(json).len() <= columns);
            mended.cells.push(match (found, &spare) {
                (Some(json), _) => json,
                (None, Some(spare)) if row < spare.len() => {
                    serde_json::to_string(&spare.row(row).take(columns).collect::<Vec<_>>())?
                }
                (None, _) => {
                    mended.lost_records.push(row as u32);
                    "[]".to_owned()
                }
            });
        }
        let spare = spare.as_ref().and_then(Records::vectors).map(|vectors| &**vectors);
        mended.mend_vectors(salvage, state, spare)?;
        Ok(mended)
    }

    fn mend_vectors(
        &mut self,
        salvage: &mut Salvage,
        state: &State,
        spare: Option<&Matrix>,
    ) -> Result<()> {
        // An import of format 1 does not say.
        let any = salvage.vectors.values().next().or(spare);
        let Some(columns) = state.import()?.vector_columns.or(any.map(Matrix::columns)) else {
            return Ok(());
        };
        let count = state.rows.len() as u32;
        let mut parts = Vec::new();
        let mut row = 0;
        while row < count {
            let part = match (salvage.vectors.remove(&row.into()), spare) {
                (Some(part), _) if part.rows() > 0 => {
                    part.select(&(0..count - row).take(part.rows()).collect::<Vec<_>>())
                }
                (_, Some(spare)) if (row as usize) < spare.rows() => spare.select(&[row]),
                _ => {
                    self.lost_vectors.push(row);
                    Matrix::dense(1, columns, vec![0.0; columns])
                }
            };
            ensure!(part.columns() == columns, "the vectors of row {row} are of another length");
            row += part.rows() as u32;
            parts.push(part);
        }
        self.vectors = joined(parts)?;
        Ok(())
    }
}

/// The records of another project, if they agree with all that is left of the damaged one's.
fn same_records(path: &Path, salvage: &Salvage, state: &State) -> Result<Records> {
    let project = Project::open(path)?;
    let records = project.records()?;
    let mut files = project.state.sources.iter().zip(&state.sources);
    let mut shared = salvage.records.range(0..records.len() as i64);
    let is_same = |(&row, json): (&i64, &String)| {
        records.row(row as usize).zip(cells_of(json)).all(|(theirs, own)| theirs == own)
    };
    let has_same_vectors = |(&first, part): (&i64, &Matrix)| {
        records.vectors().is_some_and(|theirs| {
            let mut rows = (first as u32..theirs.rows() as u32).zip(0..part.rows() as u32);
            let values = |matrix: &Matrix, row| matrix.row(row).to_dense(matrix.columns());
            rows.all(|(row, own)| values(theirs, row) == values(part, own))
        })
    };
    ensure!(
        files.all(|(theirs, own)| theirs.rows == own.rows)
            && shared.all(is_same)
            && salvage.vectors.iter().all(has_same_vectors),
        "{} has other records than the damaged project, or has them in another order",
        path.display()
    );
    Ok(records)
}

fn cells_of(json: &str) -> Vec<String> {
    serde_json::from_str(json).unwrap_or_default()
}
