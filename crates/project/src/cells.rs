//! Records from the JSON arrays that the file holds them in.

use anyhow::{Result, ensure};
use rarefind_core::Strings;
use rarefind_formats::{Records, Schema};
use serde::Deserialize;
use std::borrow::Cow;

/// It is copied only if it has an escape.
#[derive(Deserialize)]
struct Cell<'a>(#[serde(borrow)] Cow<'a, str>);

pub(crate) struct Cells<'a> {
    schema: &'a Schema,
    columns: Vec<Strings>,
    rows: usize,
}

impl<'a> Cells<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, columns: vec![Strings::default(); schema.columns.len()], rows: 0 }
    }

    pub fn is_readable(json: &str) -> bool {
        serde_json::from_str::<Vec<Cell>>(json).is_ok()
    }

    /// A record is empty in the columns that later files brought.
    pub fn push(&mut self, json: &str) -> Result<()> {
        let cells: Vec<Cell> = serde_json::from_str(json)?;
        ensure!(cells.len() <= self.columns.len(), "it has more cells than there are columns");
        let cells = cells.iter().map(|cell| &*cell.0).chain(std::iter::repeat(""));
        self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        self.rows += 1;
        Ok(())
    }

    pub fn into_records(self) -> Result<Records> {
        Records::from_stored(self.schema.clone(), self.columns, self.rows)
    }
}
