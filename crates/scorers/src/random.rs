use rarefind_core::{Needs, Order, Result, Scorer, Step, component, rand::seq::SliceRandom};

component! {
    /// A row at random.
    ///
    /// The pool is shuffled once, and the arm takes the open rows in that order.
    Scorer "random" for Binary | Classes | Value => struct Random {}
    state {
        order: Vec<u32>;
        /// Each row's place in `order`.
        places: Vec<u32>;
        /// No row before this place in `order` is open.
        first_open: usize;
    }
}

/// How many rows, from the first open one, are looked at before the whole pool is.
const WINDOW: usize = 64;

impl Scorer for Random {
    fn order(&self) -> Order {
        Order::Random
    }

    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        if self.order.is_empty() {
            self.order = step.candidates.to_vec();
            self.order.shuffle(&mut step.seed.rng());
            self.places = vec![0; step.matrix.rows()];
            (0..).zip(&self.order).for_each(|(place, &row)| self.places[row as usize] = place);
        }
        // A pending row may be withdrawn, and so be open again.
        let is_done = |row: &u32| !step.open[*row as usize] && !step.pending.contains(row);
        self.first_open +=
            self.order[self.first_open..].iter().take_while(|row| is_done(row)).count();
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        self.order.get(self.first_open..self.first_open + WINDOW)
    }

    fn score(&self, _step: &Step, rows: &[u32], out: &mut [f32]) {
        rows.iter().zip(out).for_each(|(&row, out)| *out = -(self.places[row as usize] as f32));
    }
}
