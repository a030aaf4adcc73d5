//! The second pass: from terms to rows.

use super::corpus::{Chunk, Corpus};
use super::terms::{Counter, Term};
use super::vocabulary::{Entry, Vocabulary};
use anyhow::Result;
use rarefind_core::{Matrix, Storage};
use rayon::prelude::*;

/// Turns the terms of a record into its row.
pub struct Weigher {
    pub vocabulary: Vocabulary,
    /// By count.
    pub tf: Vec<f32>,
    pub title_bonus: f32,
    pub damping: f32,
    pub mean_terms: f32,
    /// How many terms have a column.
    pub terms: usize,
    /// How many records have a column of their own, after those of the terms.
    pub remainders: usize,
    /// Whether the rows are of later records, which have none of those columns.
    pub is_later: bool,
    pub most_kept: usize,
}

/// Consecutive sparse rows.
#[derive(Default)]
struct Rows {
    ends: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

/// A column above the bits of its value, so that cells sort as plain numbers.
type Cell = u64;

impl Weigher {
    /// Goes in waves, so that the rows are never held twice.
    pub fn matrix(&self, corpus: &Corpus, mut chunks: Vec<Option<Chunk>>) -> Result<Matrix> {
        let mut all = Rows { ends: vec![0], ..Rows::default() };
        let wave = 16 * rayon::current_num_threads();
        for (first, chunks) in (0..).step_by(wave).zip(chunks.chunks_mut(wave)) {
            let weigh = |(counter, cells): &mut (Counter, Vec<Cell>),
                         (place, chunk): (usize, _)| {
                let chunk =
                    Option::take(chunk).unwrap_or_else(|| corpus.chunk(first + place, counter));
                let mut rows = Rows::default();
                rows.columns.reserve(chunk.terms.len());
                rows.values.reserve(chunk.terms.len());
                chunk.rows().for_each(|(row, terms)| self.push_row(row, terms, cells, &mut rows));
                rows
            };
            let parts = chunks.par_iter_mut().enumerate().map_init(Default::default, weigh);
            let parts: Vec<Rows> = parts.collect();
            let mut offset = all.values.len();
            for part in &parts {
                all.ends.extend(part.ends.iter().map(|end| offset + end));
                offset += part.values.len();
            }
            rayon::join(
                || parts.iter().for_each(|part| all.columns.extend(&part.columns)),
                || parts.iter().for_each(|part| all.values.extend(&part.values)),
            );
        }
        let storage = Storage::Sparse {
            starts: all.ends.into(),
            columns: all.columns.into(),
            values: all.values.into(),
        };
        Matrix::new(corpus.rows, (self.terms + self.remainders).max(1), storage)
    }

    fn push_row(&self, row: u32, terms: &[Term], cells: &mut Vec<Cell>, out: &mut Rows) {
        let column = |cell: Cell| (cell >> 32) as u32;
        let value = |cell: Cell| f32::from_bits(cell as u32);
        let energy = |cells: &[Cell]| {
            cells.iter().map(|&cell| f64::from(value(cell)) * f64::from(value(cell))).sum::<f64>()
        };
        cells.clear();
        cells.extend(self.vocabulary.entries(terms).zip(terms).map(
            |(Entry { column, idf }, term)| {
                let tf = self.tf[term.count()] + self.title_bonus * f32::from(term.is_in_title());
                u64::from(column) << 32 | u64::from((tf * idf).to_bits())
            },
        ));
        let total = energy(cells);
        let mut kept = 0;
        for place in 0..cells.len() {
            cells[kept] = cells[place];
            kept += usize::from(column(cells[kept]) != Entry::NO_COLUMN);
        }
        cells.truncate(kept);
        if kept > self.most_kept {
            // Positive floats are ordered as their bits are.
            cells.select_nth_unstable_by_key(self.most_kept, |cell| !cell.rotate_left(32));
            cells.truncate(self.most_kept);
        }
        cells.sort_unstable();

        let length = libm::powf((terms.len() as f32 / self.mean_terms).min(1.0), self.damping);
        let scale = length / total.sqrt() as f32;
        out.columns.extend(cells.iter().map(|&cell| column(cell)));
        out.values.extend(cells.iter().map(|&cell| value(cell) * scale));
        let rest = (total - energy(cells)) / total;
        if !self.is_later && (row as usize) < self.remainders && rest > 1e-12 {
            out.columns.push(self.terms as u32 + row);
            out.values.push(length * rest.sqrt() as f32);
        }
        out.ends.push(out.values.len());
    }
}
