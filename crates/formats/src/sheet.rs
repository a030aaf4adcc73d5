//! The cells of one file, under their headings.

use crate::cell::is_blank;
use crate::recognise::Marks;
use crate::stored_type::StoredType;
use crate::streamed::{Head, Plan, Streamed, convert};
use crate::vectors::List;
use crate::{limits, names};
use anyhow::{Context, Result};
use rarefind_core::{Matrix, Strings};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The cells of one file under its headings, with no kinds.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The headings, which differ from each other.
    pub names: Vec<String>,
    /// The cells under each heading.
    pub columns: Vec<Strings>,
    /// The number of records.
    pub rows: usize,
    pub(crate) source: Source,
    /// Where in the file each record starts. Empty if records go by their own numbers.
    pub(crate) lines: Vec<u32>,
    pub(crate) convention: Convention,
    pub(crate) notes: Vec<String>,
    pub(crate) vectors: Option<Arc<Matrix>>,
    pub(crate) packed_bits: bool,
    pub(crate) streamed: Streamed,
    /// The other files of an archive whose first this is.
    pub(crate) further: Vec<Sheet>,
    /// The type of each column, in a format that has types. Otherwise it is empty.
    pub(crate) stored_types: Vec<Option<StoredType>>,
    /// For formats that name each field: the place of each name, and the cells that were given.
    places: HashMap<String, usize>,
    filled: usize,
}

/// What a file's format says about its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Convention {
    #[default]
    None,
    /// The last column is the class, as in ARFF and in tables with no headings.
    ClassLast,
    /// A label, and then `index:value` pairs.
    Libsvm,
    /// A list of publications.
    Literature,
}

/// A file, for messages.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub name: String,
    /// Whether it has rows rather than lines.
    pub has_rows: bool,
}

impl Source {
    pub fn at(&self, line: u32) -> String {
        format!("{}, {} {line}", self.name, if self.has_rows { "row" } else { "line" })
    }
}

impl Sheet {
    /// The column of this name, in any letter case.
    pub fn column(&self, name: &str) -> Option<&Strings> {
        self.find(name).map(|place| &self.columns[place])
    }

    /// Where a record is, for a message: `FILE, line N`.
    pub fn place(&self, row: usize) -> String {
        self.source.at(self.lines.get(row).map_or(row as u32, |line| *line))
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        // Columns may have been removed since `places` was filled.
        let is_there = |place: &usize| self.names.get(*place).is_some_and(|known| known == name);
        let exact = self.places.get(name).copied().filter(is_there);
        exact.or_else(|| self.names.iter().position(|known| known == name)).or_else(|| {
            let words = names::words(name);
            self.names.iter().position(|known| !words.is_empty() && names::words(known) == words)
        })
    }

    /// A sheet with no records. Empty headings are named by their place, and repeats are numbered.
    pub(crate) fn new<S: AsRef<str>>(source: &Source, headings: &[S]) -> Result<Self> {
        limits::check_columns(headings.len()).with_context(|| source.name.clone())?;
        let mut sheet = Self { source: source.clone(), ..Self::default() };
        let mut taken = HashSet::new();
        for (place, heading) in headings.iter().enumerate() {
            let mut name = match heading.as_ref().trim() {
                "" => Self::unnamed(place),
                name => name.to_owned(),
            };
            while !taken.insert(name.clone()) {
                name = format!("{name} ({})", place + 1);
            }
            sheet.add_column(name);
        }
        Ok(sheet)
    }

    pub(crate) fn unnamed(place: usize) -> String {
        format!("column {}", place + 1)
    }

    /// The reverse of [`Sheet::unnamed`].
    pub(crate) fn place_of_unnamed(name: &str) -> Option<usize> {
        name.strip_prefix("column ")?.parse::<usize>().ok()?.checked_sub(1)
    }

    fn add_column(&mut self, name: String) {
        self.places.insert(name.clone(), self.names.len());
        self.names.push(name);
        self.columns.push(std::iter::repeat_n("", self.rows).collect());
    }

    /// The place of a column, which is found soonest if it is the `likely` one.
    pub(crate) fn known_place(&self, name: &str, likely: usize) -> Option<usize> {
        let is_there = self.names.get(likely).is_some_and(|known| known == name);
        if is_there { Some(likely) } else { self.places.get(name).copied() }
    }

    /// The place of a column, which is added if it is new.
    pub(crate) fn place_of(&mut self, name: &str) -> Result<usize> {
        if let Some(&place) = self.places.get(name) {
            return Ok(place);
        }
        limits::check_columns(self.names.len() + 1)?;
        limits::check_padding(self.rows * (self.names.len() + 1), self.filled)?;
        self.add_column(name.to_owned());
        Ok(self.names.len() - 1)
    }

    /// Adds columns with no heading until there are `width`.
    pub(crate) fn widen(&mut self, width: usize) -> Result<()> {
        while self.names.len() < width {
            let mut name = Self::unnamed(self.names.len());
            while self.places.contains_key(&name) {
                name.push('+');
            }
            self.place_of(&name)?;
        }
        Ok(())
    }

    /// Adds a record. Cells past the last column are dropped, and absent ones are empty.
    #[inline]
    pub(crate) fn push_row<S: AsRef<str>>(&mut self, cells: &[S], line: u32) -> Result<()> {
        let Streamed { slots, width, values, first_nan, list, .. } = &mut self.streamed;
        let start = values.len();
        values.resize(start + *width, 0.0);
        for (place, column) in self.columns.iter_mut().enumerate() {
            let cell = cells.get(place).map_or("", S::as_ref);
            if let Some(Some((slot, scalar))) = slots.get(place) {
                values[start + slot] = convert(scalar, cell, self.rows, first_nan)?;
            } else if let Some(list) = list.as_mut().filter(|list| list.place == place) {
                list.push(cell)?;
            } else {
                limits::check_cell(cell.len())?;
                column.push(cell);
            }
        }
        self.lines.push(line);
        self.rows += 1;
        Ok(())
    }

    /// Adds a record from a format that leaves out empty cells: each cell comes with its place.
    pub(crate) fn push_fields<S: AsRef<str>>(
        &mut self,
        fields: &[(usize, S)],
        line: u32,
    ) -> Result<()> {
        let mut cells = vec![""; self.columns.len()];
        fields.iter().for_each(|(place, cell)| cells[*place] = cell.as_ref());
        self.push_sparse_row(&cells, fields.len(), line)
    }

    /// Adds a record of which the file gave only some cells.
    pub(crate) fn push_sparse_row<S: AsRef<str>>(
        &mut self,
        cells: &[S],
        given: usize,
        line: u32,
    ) -> Result<()> {
        self.filled += given;
        self.check_padding()?;
        self.push_row(cells, line)
    }

    pub(crate) fn check_padding(&self) -> Result<()> {
        limits::check_padding(self.rows * self.columns.len(), self.filled)
    }

    /// From now on keeps some columns as numbers only.
    pub(crate) fn stream(&mut self, Plan { scalars: columns, list }: Plan) -> Result<()> {
        let example = |cells: &Strings| cells.iter().find(|it| !is_blank(it)).map(str::to_owned);
        self.streamed.head = Some(Head {
            marks: Marks::of(&self.columns),
            streamed_marks: Marks::of(columns.par_iter().map(|(place, _)| &self.columns[*place])),
            examples: self.columns.iter().map(|it| example(it).unwrap_or_default()).collect(),
        });
        if let Some((place, length)) = list {
            let list = self.streamed.list.insert(List::new(place, length));
            std::mem::take(&mut self.columns[place]).iter().try_for_each(|it| list.push(it))?;
        }
        let Streamed { slots, width, values, first_nan, .. } = &mut self.streamed;
        *width = columns.len();
        *values = vec![0.0; self.rows * *width];
        let mut planned = vec![None; self.names.len()];
        for (slot, (place, scalar)) in columns.into_iter().enumerate() {
            for (row, cell) in std::mem::take(&mut self.columns[place]).iter().enumerate() {
                values[row * *width + slot] = convert(&scalar, cell, row, first_nan)?;
            }
            planned[place] = Some((slot, scalar));
        }
        *slots = planned.into();
        Ok(())
    }

    /// An empty sheet of the same shape, for another thread to fill.
    pub(crate) fn fragment(&self) -> Self {
        Self {
            columns: vec![Strings::default(); self.columns.len()],
            streamed: self.streamed.emptied(),
            ..Self::default()
        }
    }

    pub(crate) fn append(&mut self, fragment: Self) {
        for (column, more) in self.columns.iter_mut().zip(&fragment.columns) {
            more.iter().for_each(|cell| column.push(cell));
        }
        self.streamed.append(fragment.streamed, self.rows);
        self.lines.extend(fragment.lines);
        self.filled += fragment.filled;
        self.rows += fragment.rows;
    }

    /// Takes the first records away, with the notes so far. No column may be streamed.
    pub(crate) fn take_first(&mut self, rows: usize) -> Self {
        let rest = self.columns.iter().map(|cells| cells.iter().skip(rows).collect()).collect();
        let columns = std::mem::replace(&mut self.columns, rest);
        let mut first = Self { columns, ..self.clone() };
        first.truncate(rows);
        self.lines.drain(..rows);
        self.notes.clear();
        self.rows -= rows;
        first
    }

    /// Keeps only the first records.
    pub(crate) fn truncate(&mut self, rows: usize) {
        self.rows = rows;
        self.lines.truncate(rows);
        self.streamed.truncate(rows);
        for column in &mut self.columns {
            *column = column.iter().take(self.rows).collect();
        }
    }

    /// Whether a column has neither a heading nor a value.
    pub(crate) fn is_spare(&self, place: usize) -> bool {
        self.names[place] == Self::unnamed(place)
            && self.streamed.slot(place).is_none()
            && self.streamed.list_at(place).is_none()
            && self.columns[place].iter().all(|cell| cell.trim().is_empty())
    }

    /// Removes the spare columns.
    pub(crate) fn remove_empty_columns(&mut self) {
        fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
            let mut kept = kept.iter();
            items.retain(|_| kept.next().is_some_and(|kept| *kept));
        }
        let kept: Vec<bool> = (0..self.names.len()).map(|place| !self.is_spare(place)).collect();
        retain(&mut self.names, &kept);
        retain(&mut self.columns, &kept);
        let Streamed { slots, head, list, .. } = &mut self.streamed;
        let mut left = slots.to_vec();
        retain(&mut left, &kept);
        *slots = left.into();
        head.iter_mut().for_each(|head| retain(&mut head.examples, &kept));
        if let Some(List { place, .. }) = list {
            *place = kept[..*place].iter().filter(|kept| **kept).count();
        }
    }
}
