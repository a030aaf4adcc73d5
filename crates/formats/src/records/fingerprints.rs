//! Gives the records their vectors, and keeps the bits of all their fingerprints in one order.

use super::Records;
use crate::cell::is_blank;
use crate::schema::Spelling;
use crate::vectors::{self, Earlier, List, Meeting};
use crate::{ReadOptions, Uint8};
use anyhow::{Context, Result, ensure};
use rarefind_core::{Matrix, Storage};
use std::sync::Arc;

impl Records {
    /// Later bytes are read as numbers, and then their width says what they are.
    pub(super) fn for_later_files(&self, options: &ReadOptions) -> ReadOptions {
        let uint8 = if self.vectors.is_some() { Some(Uint8::Numbers) } else { options.uint8 };
        ReadOptions { uint8, ..options.clone() }
    }

    /// Gives `options.vectors` to the records from `first` on.
    pub(super) fn attach_vectors(&mut self, options: &ReadOptions, first: usize) -> Result<()> {
        let Some(path) = &options.vectors else {
            let all_have_one =
                self.vectors.as_ref().is_none_or(|vectors| vectors.rows() == self.len());
            ensure!(
                all_have_one,
                "the earlier records have vectors; give the new ones theirs with --vectors"
            );
            return Ok(());
        };
        let (name, wanted) = (path.display().to_string(), self.len() - first);
        ensure!(!self.schema.only_vectors, "{name}: the records are vectors already");
        ensure!(
            first == 0 || self.vectors.is_some(),
            "{name}: the earlier records have no vectors"
        );
        let vectors::Vectors { matrix, packed, note } =
            vectors::read(path, self.for_later_files(options).uint8)?;
        self.schema.packed_bits |= packed;
        self.notes.extend(note.map(|note| format!("{name}: {note}")));
        ensure!(
            matrix.rows() == wanted,
            "{name}: it has {} rows, but there are {wanted} records",
            matrix.rows()
        );
        self.add_vectors(Arc::new(matrix), &name, options)
    }

    pub(super) fn add_vectors(
        &mut self,
        more: Arc<Matrix>,
        file: &str,
        options: &ReadOptions,
    ) -> Result<()> {
        let Some(matrix) = &self.vectors else {
            self.vectors = Some(more);
            return Ok(());
        };
        let earlier = Earlier { matrix, packed: self.schema.packed_bits };
        let (all, note) = earlier.stack(&more, options.uint8).with_context(|| file.to_owned())?;
        self.notes.extend(note.map(|note| format!("{file}: {note}")));
        self.vectors = Some(Arc::new(all));
        Ok(())
    }

    /// Where a column has bytes in some records and lists of bits in others, finds the order in
    /// which the bytes were packed.
    pub(super) fn settle_bit_orders(&mut self, options: &ReadOptions) -> Result<()> {
        for (column, cells) in self.schema.columns.iter_mut().zip(&self.cells) {
            let Spelling::List(length) = column.spelling else { continue };
            let filled = |is_bytes: bool| {
                let filled = cells.iter().filter(|cell| !is_blank(cell));
                filled.filter(move |cell| cell.trim_start().starts_with('\\') == is_bytes)
            };
            let is_mixed = || filled(true).next().and_then(|_| filled(false).next()).is_some();
            if !column.learnt || column.highest_bit_first.is_some() || !is_mixed() {
                continue;
            }
            let side = |is_bytes| {
                let mut list = List::new(0, length);
                filled(is_bytes).try_for_each(|cell| list.push(cell))?;
                list.finish().map(Matrix::into_storage)
            };
            if let (Storage::Bits(packed), Storage::Bits(unpacked)) = (side(true)?, side(false)?) {
                let meeting = Meeting { sides: [&packed, &unpacked], width: length.div_ceil(64) };
                let order = meeting.is_highest_first(options.uint8);
                column.highest_bit_first =
                    Some(order.with_context(|| format!("column `{}`", column.name))?);
            }
        }
        Ok(())
    }
}
