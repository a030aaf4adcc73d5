//! The rows that a session chooses from.

use crate::strategy::ViewSpec;
use crate::{Inputs, Strategy, Table, View};
use anyhow::{Result, ensure};
use std::sync::Arc;

/// The records as rows, in each of a strategy's views. It holds no label. A clone shares the rows.
#[derive(Clone)]
pub struct Pool {
    views: Vec<View>,
    /// The records' texts and categories, which reasons quote. Views work on the numbers in place.
    pub(crate) wording: Arc<Table>,
    inputs: Option<Inputs>,
}

impl Pool {
    /// Builds the views of `strategy`. Only the first `fitted_on` records set their statistics.
    pub fn build(strategy: &Strategy, mut table: Table, fitted_on: usize) -> Result<Self> {
        let wording = Arc::new(Table {
            rows: table.rows,
            texts: table.texts.clone(),
            categories: table.categories.clone(),
            ..Table::default()
        });
        let inputs = Inputs::of(&table, strategy.views.iter().any(|view| view.part.is_some()));
        // The last view to read some columns gets them rather than a clone, and can work in place.
        let mut views = Vec::new();
        for (place, spec) in strategy.views.iter().enumerate() {
            let later = &strategy.views[place + 1..];
            let is_apart = |other: &ViewSpec| {
                spec.part.zip(other.part).is_some_and(|(own, other)| own != other)
            };
            let mut shared = (!later.iter().all(is_apart)).then(|| table.clone());
            let source = shared.as_mut().unwrap_or(&mut table);
            let own = match spec.part {
                Some(part) => source.take(part),
                None => std::mem::take(source),
            };
            let blank_rows = (fitted_on..own.rows).filter(|&row| own.is_blank(row));
            let blank_rows = blank_rows.map(|row| row as u32).collect();
            views.push(View { blank_rows, ..spec.features.features()?.build(own, fitted_on)? });
        }
        Ok(Self { wording, inputs: Some(inputs), ..Self::new(views)? })
    }

    /// A pool from ready-made views, in the order in which the strategy lists them.
    pub fn new(views: Vec<View>) -> Result<Self> {
        let rows = views.first().map(|view| view.matrix.rows());
        ensure!(rows.is_some(), "a pool needs a view");
        ensure!(
            views.iter().all(|view| Some(view.matrix.rows()) == rows),
            "the views of a pool differ in their number of rows"
        );
        Ok(Self { wording: unworded(views[0].matrix.rows()), views, inputs: None })
    }

    /// The columns of the table that it was built from, if it was.
    pub fn inputs(&self) -> Option<&Inputs> {
        self.inputs.as_ref()
    }

    /// Tells a pool of stored views what they were built from.
    pub fn with_inputs(self, inputs: Option<Inputs>) -> Self {
        Self { inputs, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.views[0].matrix.rows()
    }

    /// The views, in the strategy's order.
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// A copy of some rows, numbered from 0 in the order given.
    pub fn select(&self, rows: &[u32]) -> Self {
        let select = |view: &View| {
            let blank =
                (0..).zip(rows).filter(|(_, row)| view.blank_rows.binary_search(row).is_ok());
            View {
                matrix: Arc::new(view.matrix.select(rows)),
                blank_rows: blank.map(|(place, _)| place).collect(),
                ..view.clone()
            }
        };
        Self {
            views: self.views.iter().map(select).collect(),
            wording: unworded(rows.len()),
            inputs: self.inputs.clone(),
        }
    }
}

fn unworded(rows: usize) -> Arc<Table> {
    Arc::new(Table { rows, ..Table::default() })
}
