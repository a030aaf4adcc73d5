//! Records as a strategy sees them.

use crate::cell::{category_key, is_blank, listed};
use crate::pairs::{PairRows, Pairs, exact_values};
use crate::precision::{used_columns, with_offsets};
use crate::records::{self, Records};
use crate::reshape::reshape;
use crate::schema::Spelling;
use crate::template::{Conversions, PairColumns};
use crate::vectors::List;
use crate::{Column, ColumnKind, ReadOptions, Role};
use anyhow::{Context, Result, bail, ensure};
use rarefind_core::{Categories, Labels, Matrix, Numbers, Storage, Strings, Table, Text, TextRole};
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// The columns to learn from, and apart from them the labels.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// What may be learnt from.
    pub table: Table,
    /// The label that each record came with.
    pub labels: Labels,
    /// Every column of the files, learnt from or not.
    pub columns: Vec<Column>,
    /// What else a [`Template`](crate::Template) needs.
    pub conversions: Conversions,
    /// How many records each file gave.
    pub file_rows: Vec<usize>,
    /// What was decided while reading that the user should hear of.
    pub notes: Vec<String>,
    /// If no record has a label because no column or value could be chosen: why, and the remedy.
    pub why_unlabelled: Option<String>,
}

/// Reads files into one pool, as [`read_records`](crate::read_records) and [`Records::dataset`]
/// would, but without keeping the text of numbers.
pub fn read_dataset(paths: &[PathBuf], options: &ReadOptions) -> Result<Dataset> {
    Records::read_lean(paths, options)?.into_dataset()
}

impl Dataset {
    /// Whether any record has a label.
    pub fn has_labels(&self) -> bool {
        (0..self.labels.rows() as u32).any(|row| self.labels.get(row).is_some())
    }

    /// Fails, with the cause and the remedy, unless there are labels: of two classes, of both.
    pub fn require_both_classes(&self) -> Result<()> {
        if let Some(why) = &self.why_unlabelled {
            bail!("{why}");
        }
        let Labels::Binary(labels) = &self.labels else {
            ensure!(self.has_labels(), "no record has a label");
            return Ok(());
        };
        match [true, false].map(|class| labels.contains(&Some(class))) {
            [true, true] => Ok(()),
            [true, false] => bail!("there is only one class: every labelled record is positive"),
            [false, true] => bail!("there is only one class: every labelled record is negative"),
            [false, false] => bail!("no record has a label"),
        }
    }
}

/// Fails if nothing in a table tells its records apart, so that any search would be at random.
/// `columns` are those that it was made from, if they are known.
pub fn require_something_to_learn(table: &Table, columns: &[Column]) -> Result<()> {
    let numbers = table.numbers.iter().map(|numbers| &numbers.matrix);
    let varies = numbers.chain(&table.vectors).any(|matrix| rows_differ(matrix))
        || table.categories.iter().any(|it| it.codes.iter().any(|&code| code != it.codes[0]))
        || table.texts.iter().any(|it| it.cells.iter().any(|cell| cell != it.cells.get(0)));
    let has_columns = columns.iter().any(|column| column.learnt)
        || columns.is_empty()
        || !table.vectors.is_empty();
    if varies || table.rows == 1 && has_columns {
        return Ok(());
    }
    let left_out = columns.iter().filter(|it| !it.learnt && it.kind != ColumnKind::Label);
    let left_out: Vec<&str> = left_out.map(|column| column.name.as_str()).collect();
    let cause = match (has_columns, &left_out[..]) {
        (true, []) => bail!("there is nothing to learn from: every record has the same values"),
        (false, []) => bail!(
            "there is nothing to learn from: the only column is the label; give vectors with --vectors"
        ),
        (true, _) => "the records differ only in columns that are left out",
        (false, _) => "every column is left out",
    };
    bail!(
        "there is nothing to learn from: {cause} ({}); name one to learn from with --kind, or give \
         vectors with --vectors",
        listed(&left_out)
    )
}

fn rows_differ(matrix: &Matrix) -> bool {
    let cells = |row: usize| {
        let mut cells = Vec::new();
        matrix.row(row as u32).for_each(|column, value| cells.push((column, value.to_bits())));
        cells
    };
    (1..matrix.rows()).any(|row| cells(row) != cells(0))
}

impl Records {
    /// The columns to learn from. Text is shared, not copied.
    pub fn dataset(&self) -> Result<Dataset> {
        self.clone().into_dataset()
    }

    pub(crate) fn into_dataset(mut self) -> Result<Dataset> {
        let mut streamed = std::mem::take(&mut self.numbers);
        let mut table = Table { rows: self.len(), ..Table::default() };
        let (mut pairs, mut list) = (streamed.pairs.take(), streamed.list.take());
        table.numbers = self.scalars(streamed)?;
        let mut conversions =
            Conversions { only_vectors: self.schema.only_vectors, ..Conversions::default() };
        for (place, column) in self.columns().iter().enumerate().filter(|it| it.1.learnt) {
            let (name, cells) = (column.name.clone(), &self.cells[place]);
            match (&column.spelling, column.kind) {
                (Spelling::Scalar(_), _) => {}
                (Spelling::Pairs, _) => {
                    let rows = pairs.take().map_or_else(|| parse_pairs(cells), Ok)?;
                    let (numbers, columns) = numbers_of_pairs(rows, cells)?;
                    conversions.pairs.push(columns);
                    match table.numbers {
                        None => table.numbers = Some(numbers),
                        Some(_) => table.vectors.push(numbers.matrix),
                    }
                }
                (Spelling::List(length), _) => {
                    let list = match list.take_if(|list| list.place == place) {
                        Some(list) => list,
                        None => {
                            let mut list = List::new(place, *length);
                            list.highest_bit_first = column.highest_bit_first == Some(true);
                            parse_lists(cells, list)?
                        }
                    };
                    conversions.packed.resize(table.vectors.len(), false);
                    conversions.packed.push(list.has_bytes());
                    table.vectors.push(Arc::new(list.finish()?));
                }
                (Spelling::Words, ColumnKind::Text) => {
                    let role = match column.role {
                        Some(Role::Title) => TextRole::Title,
                        Some(Role::Abstract) => TextRole::Abstract,
                        _ => TextRole::Other,
                    };
                    table.texts.push(Text { name, role, cells: cells.clone() });
                }
                (Spelling::Words, _) => table.categories.push(categories(name, cells)),
            }
        }
        conversions.packed.resize(table.vectors.len(), false);
        conversions.packed.push(self.schema.packed_bits);
        table.vectors.extend(self.vectors.clone());
        let labels = self.answers();
        let Records { schema, file_rows, notes, why_unlabelled, .. } = self;
        Ok(Dataset {
            table,
            labels,
            columns: schema.columns,
            conversions,
            file_rows,
            notes,
            why_unlabelled,
        })
    }

    /// The numbers and dates side by side, in the memory of those that were streamed.
    fn scalars(&self, streamed: records::Numbers) -> Result<Option<Numbers>> {
        let records::Numbers { columns: slots, mut values, .. } = streamed;
        let learnt = self.columns().iter().enumerate().filter_map(|(place, column)| {
            Some((place, column.learnt_scalar()?, slots.binary_search(&place).ok()))
        });
        let learnt: Vec<_> = learnt.collect();
        if learnt.is_empty() {
            return Ok(None);
        }
        if slots.is_empty() {
            values = vec![0.0; self.len() * learnt.len()];
        } else if !learnt.iter().map(|it| it.0).eq(slots.iter().copied()) {
            reshape(&mut values, self.len(), (slots.len(), learnt.len()), |_, old, new| {
                for ((.., slot), value) in learnt.iter().zip(new) {
                    *value = slot.map_or(0.0, |slot| old[slot]);
                }
            });
        }
        // The cells lie by column and the values by row, so both stay in the cache only in tiles.
        const TILE: usize = 64;
        let unread: Vec<_> = learnt.iter().enumerate().filter(|(_, it)| it.2.is_none()).collect();
        values.par_chunks_mut(TILE * learnt.len()).enumerate().for_each(|(tile, values)| {
            for &(at, &(place, scalar, _)) in &unread {
                for (row, values) in (tile * TILE..).zip(values.chunks_mut(learnt.len())) {
                    values[at] = scalar.value(self.cell(row, place)).unwrap_or(f32::NAN);
                }
            }
        });
        let names = learnt.iter().map(|it| self.columns()[it.0].name.clone()).collect();
        let matrix = Matrix::new(self.len(), learnt.len(), Storage::Dense(values.into()))?;
        Ok(Some(Numbers { names, matrix: Arc::new(matrix) }))
    }
}

fn parse_pairs(cells: &Strings) -> Result<PairRows> {
    const BATCH: usize = 1024;
    let mut rows = PairRows::default();
    for start in (0..cells.len()).step_by(BATCH) {
        let mut pairs = Pairs::default();
        for row in start..cells.len().min(start + BATCH) {
            let cell = Some(cells.get(row)).filter(|cell| !is_blank(cell)).unwrap_or_default();
            pairs.push_row(cell).with_context(|| format!("record {row}"))?;
        }
        rows.push(&pairs);
    }
    Ok(rows)
}

/// Rows with large values are never streamed, so their `cells` are there.
fn numbers_of_pairs(rows: PairRows, cells: &Strings) -> Result<(Numbers, PairColumns)> {
    let first = rows.first_index();
    let exact = |row, columns: &[usize]| {
        let indices: Vec<usize> = columns.iter().map(|column| first + column).collect();
        exact_values(cells.get(row), &indices)
    };
    let (matrix, offsets) = match rows.has_large_values {
        true => with_offsets(rows.finish()?, exact)?,
        false => (rows.finish()?, Vec::new()),
    };
    let width = matrix.columns();
    let numbers = used_columns(Arc::new(matrix))?;
    let columns = PairColumns::new(first, width, offsets, &numbers);
    Ok((numbers, columns))
}

pub(crate) fn parse_lists(cells: &Strings, mut list: List) -> Result<List> {
    for (row, cell) in cells.iter().enumerate() {
        list.push(cell).with_context(|| format!("record {row}"))?;
    }
    Ok(list)
}

/// Levels are numbered as they occur, so that later records change no earlier code.
fn categories(name: String, cells: &Strings) -> Categories {
    let mut levels = Vec::new();
    let (mut by_key, mut by_spelling) = (HashMap::new(), HashMap::new());
    let codes = cells.iter().map(|cell| {
        *by_spelling.entry(cell).or_insert_with(|| {
            if is_blank(cell) {
                return Categories::MISSING;
            }
            *by_key.entry(category_key(cell)).or_insert_with(|| {
                levels.push(cell.trim().to_owned());
                levels.len() as u32 - 1
            })
        })
    });
    let codes = codes.collect();
    Categories { name, levels: levels.into(), codes }
}
