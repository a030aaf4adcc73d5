use rarefind_core::{Follows, Order, Scorer, Shortcuts, Step, component};

component! {
    /// The row most likely to be positive, or with the best predicted number.
    ///
    /// score(x) = f(x). Chou and Lin 2014.
    Scorer "greedy" for Binary | Value => struct Greedy {}
}

impl Scorer for Greedy {
    fn order(&self) -> Order {
        Order::Likeliest
    }

    fn shortcuts(&self) -> Shortcuts {
        Shortcuts { follows: Follows::Decision, ceiling: false }
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        step.model().decide(rows, out);
    }
}
