//! Upper confidence bounds on a linear model.

mod directions;
mod waiting;
mod widths;

use rarefind_core::{Follows, Order, Range, Result, Scorer, Shortcuts, Step, component};
use widths::Widths;

component! {
    /// The row most likely to be positive, with a bonus for being unlike the labelled rows.
    ///
    /// score(x) = f(x) + α √(xᵀ(DᵀD + I)⁻¹x), where D holds the labelled rows. Chou and Lin 2014.
    Scorer "ucb" => struct Ucb {
        /// α, the weight of the bonus.
        alpha: f64 = 0.2, in Range::between(0.0, 1e6);
    }
    state {
        widths: Option<Widths>;
    }
}

impl Ucb {
    fn bound(
        &self,
        step: &Step,
        rows: &[u32],
        out: &mut [f32],
        width: impl Fn(&Widths, u32) -> f32,
    ) {
        let widths = self.widths.as_ref().expect("the loop prepares before it scores");
        step.model().decide(rows, out);
        for (&row, f) in rows.iter().zip(out) {
            *f += self.alpha as f32 * width(widths, row);
        }
    }
}

impl Scorer for Ucb {
    fn order(&self) -> Order {
        Order::Likeliest
    }

    /// A width only ever shrinks, so an old one serves as a ceiling.
    fn shortcuts(&self) -> Shortcuts {
        Shortcuts { follows: Follows::Decision, ceiling: true }
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        let widths = self.widths.get_or_insert_with(|| Widths::new(step.matrix));
        widths.learn(step.matrix, step.examples);
        Ok(())
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        self.bound(step, rows, out, |widths, row| widths.exact(step.matrix, row));
    }

    fn ceiling(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        self.bound(step, rows, out, Widths::ceiling);
    }
}
