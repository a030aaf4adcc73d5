use crate::beliefs::class_probabilities;
use rarefind_core::classes::likeliest;
use rarefind_core::kernels::dense;
use rarefind_core::{Ranked, Result, Scorer, Step, component};

/// The most rows that a batch is drawn from.
const SHORTLIST: usize = 20_000;

component! {
    /// A batch of rows whose labels would move the model far, and in different directions (BADGE).
    ///
    /// g(x) = (p(x) − e) ⊗ x, with e the likeliest class, is the gradient of a linear last layer's
    /// loss. score(x) = ‖g‖². A batch is the best row, and then draws in proportion to the squared
    /// distance of g from the nearest taken one (k-means++), among the 20,000 best. Ash et al. 2020.
    Scorer "badge" for Binary | Classes => struct Badge {}
}

/// p(x) − e for each row.
fn residuals(step: &Step, rows: &[u32]) -> Vec<f32> {
    let mut residuals = class_probabilities(step, rows);
    for of_row in residuals.chunks_mut(step.target.class_count()) {
        of_row[likeliest(of_row)] -= 1.0;
    }
    residuals
}

impl Scorer for Badge {
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let residuals = residuals(step, rows);
        let of_rows = residuals.chunks(step.target.class_count());
        for ((out, &row), residual) in out.iter_mut().zip(rows).zip(of_rows) {
            *out = dense::dot(residual, residual) * step.matrix.row(row).squared_norm();
        }
    }

    fn shortlist(&self, batch: usize) -> usize {
        if batch > 1 { SHORTLIST.max(batch) } else { batch }
    }

    /// g · g' = ((p − e) · (p' − e')) (x · x'), so no gradient is ever written out.
    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let rows: Vec<u32> = shortlist.iter().map(|ranked| ranked.row).collect();
        let places: Vec<u32> = (0..rows.len() as u32).collect();
        let classes = step.target.class_count();
        let residuals = residuals(step, &rows);
        let mut nearest = vec![f32::INFINITY; rows.len()];
        let mut taken = vec![false; rows.len()];
        let mut of_rows = vec![0.0; rows.len()];
        let mut of_residuals = vec![0.0; rows.len()];
        let mut picks = vec![0];
        while picks.len() < batch {
            let last = picks[picks.len() - 1];
            taken[last] = true;
            step.matrix.dots_with_row(&rows, rows[last], &mut of_rows);
            let residual = &residuals[last * classes..][..classes];
            dense::dots(&residuals, &places, residual, &mut of_residuals);
            for (place, nearest) in nearest.iter_mut().enumerate() {
                let norms = shortlist[place].score + shortlist[last].score;
                let distance = norms - 2.0 * of_rows[place] * of_residuals[place];
                *nearest = nearest.min(distance.max(0.0));
            }
            nearest[last] = 0.0;
            let draw = step.seed.at((step.asked + picks.len()) as u64);
            let first_free = || taken.iter().position(|&taken| !taken);
            picks.extend(crate::draw::in_proportion(&nearest, draw).or_else(first_free));
        }
        Ok(picks.into_iter().map(|place| rows[place]).collect())
    }
}
