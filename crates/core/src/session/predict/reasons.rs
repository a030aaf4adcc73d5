//! Why the models score a record as they do, in the record's own words and values.

use crate::{Fitted, Meaning, Row, Session, Table};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

/// A word or column that counts for or against a record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// The record's word, the name of a numeric column, or a category with the record's value.
    pub name: String,
    /// What it adds to the decision value.
    pub weight: f32,
}

impl Session {
    /// The `count` words or columns that weigh most for or against a row, heaviest first.
    ///
    /// The levels of a category count as one reason, and a word that the record lacks as none.
    /// Only a pool from [`Pool::build`](crate::Pool::build) knows its records' words and levels.
    pub fn explain(&mut self, row: u32, count: usize) -> Result<Vec<Reason>> {
        let wording = self.pool.wording.clone();
        self.explain_record(row, &wording, row as usize, count)
    }

    /// [`Session::explain`] for a row whose record is at `place` in `table`, which need hold no
    /// other. An empty cell is never named.
    pub fn explain_record(
        &mut self,
        row: u32,
        table: &Table,
        place: usize,
        count: usize,
    ) -> Result<Vec<Reason>> {
        self.prepare_for(&[row])?;
        ensure!(place < table.rows, "the table has no record {place}");
        let mut words = HashMap::new();
        for view in &self.strategy.views {
            words.extend(view.features.features()?.terms(table, place)?);
        }
        let mut totals = BTreeMap::new();
        for (meaning, weight) in self.contributions(row) {
            let name = match meaning {
                Meaning::Term(key) => words.get(&key).cloned(),
                Meaning::Level(category) => own_level(table, place, &category),
                Meaning::Number(name, column) => has_number(table, place, column).then_some(name),
            };
            if let Some(name) = name {
                *totals.entry(name).or_insert(0.0) += weight;
            }
        }
        totals.retain(|_, weight| *weight != 0.0);
        let mut reasons: Vec<_> =
            totals.into_iter().map(|(name, weight)| Reason { name, weight }).collect();
        reasons.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        reasons.truncate(count);
        Ok(reasons)
    }

    /// What each column with a meaning adds to the mean of the models' decision values.
    fn contributions(&self, row: u32) -> Vec<(Meaning, f32)> {
        let mut parts = Vec::new();
        for (place, spec) in self.strategy.models.iter().enumerate() {
            let Fitted { model, matrix, .. } = self.models.fitted(place);
            for (column, weight) in model.contributions(matrix, row) {
                if let Some(meaning) = spec.meaning(&self.pool, column) {
                    parts.push((meaning, weight / self.strategy.models.len() as f32));
                }
            }
        }
        parts
    }
}

fn own_level(table: &Table, place: usize, category: &str) -> Option<String> {
    let column = table.categories.iter().find(|column| column.name == category)?;
    let level = column.levels.get(column.codes[place] as usize)?;
    Some(format!("{category} = {level}"))
}

fn has_number(table: &Table, place: usize, column: usize) -> bool {
    let value = match table.numbers.as_ref().map(|numbers| numbers.matrix.row(place as u32)) {
        Some(Row::Dense(values)) => values.get(column),
        Some(Row::Sparse(columns, values)) => {
            columns.binary_search(&(column as u32)).ok().map(|at| &values[at])
        }
        _ => None,
    };
    value.is_none_or(|value| !value.is_nan())
}
