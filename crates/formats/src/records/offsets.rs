//! Gives an offset to each column of numbers that needs one, by all of its values.

use super::Records;
use crate::cell::Notation;
use crate::precision::{Spread, narrow, offset_of};
use crate::schema::Spelling;
use rayon::prelude::*;

impl Records {
    /// A column that has an offset keeps it, so that later records land on the same scale.
    pub(super) fn fit_offsets(&mut self) {
        self.schema.columns.par_iter_mut().zip(&self.cells).for_each(|(column, cells)| {
            let Spelling::Scalar(scalar) = &mut column.spelling else { return };
            if column.learnt && scalar.offset == 0.0 {
                let values: Vec<f64> =
                    cells.iter().filter_map(|it| scalar.notation.parse(it)).collect();
                if may_need_offset(&values, &scalar.notation) {
                    scalar.offset = offset_of(values);
                }
            }
        });
    }

    /// The streamed columns whose exact values must be looked at after all.
    pub(super) fn streamed_in_need_of_offsets(&self) -> Vec<String> {
        let spread = Spread::of(&self.numbers.values, self.numbers.columns.len());
        let in_need = self.numbers.columns.iter().enumerate().filter_map(|(slot, &place)| {
            let column = &self.columns()[place];
            let is_date = column.learnt_scalar()?.notation.is_date();
            spread.may_need_offset(slot, is_date).then(|| column.name.clone())
        });
        in_need.collect()
    }
}

pub(crate) fn may_need_offset(values: &[f64], notation: &Notation) -> bool {
    let narrowed: Vec<f32> = values.iter().map(|&value| narrow(value)).collect();
    Spread::of(&narrowed, 1).may_need_offset(0, notation.is_date())
}
