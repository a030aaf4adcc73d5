//! An active-set solver for the dual of the SVM, which follows the solution as labels arrive.
//!
//! With βᵢ = yᵢ αᵢ, it minimises ½ βᵀ K β − yᵀ β subject to Σ β = 0 and 0 ≤ yᵢ βᵢ ≤ Cᵢ. Each
//! coefficient is at 0, at its bound, or free. A Newton step solves for the free ones exactly; one
//! that would leave its interval is fixed at the end that it meets, and those that violate the
//! optimality conditions are freed (Scheinberg 2006). Unlike SMO, the number of steps does not grow
//! with C, and a new label costs only a few.

use super::free_set::FreeSet;
use super::gram::Gram;
use rarefind_core::Example;
use rarefind_kernels::{precise, vectorised};

/// How far yᵢ f(xᵢ) may be on the wrong side of 1: half of LIBSVM's default gap between two rows.
const TOLERANCE: f64 = 5e-4;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    HeldOut,
    Zero,
    Free,
    Bound,
}

/// One SVM to fit.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) gram: &'a Gram,
    pub(super) examples: &'a [Example],
    /// Which examples are only predicted. Those past its end are trained on.
    pub(super) held_out: &'a [bool],
    /// Cᵢ of a negative, then of a positive.
    pub(super) bounds: [f64; 2],
}

impl Problem<'_> {
    fn sign(&self, example: usize) -> f64 {
        self.examples[example].sign().into()
    }

    fn bound(&self, example: usize) -> f64 {
        self.bounds[usize::from(self.examples[example].positive)]
    }
}

/// A solution, and the warm start for the same problem with more examples or other bounds.
#[derive(Clone, Default)]
pub(super) struct Fit {
    status: Vec<Status>,
    /// +1 or −1 for the one way in which a fixed coefficient can move, and 0 for the rest. Times
    /// the error, that is how far the example is on the wrong side of its margin.
    ways: Vec<f64>,
    /// β.
    pub(super) coefficients: Vec<f64>,
    /// b, for the kernel as [`Gram`] holds it.
    pub(super) bias: f64,
    /// yᵢ − f(xᵢ), of the held-out examples too.
    errors: Vec<f64>,
    free: FreeSet,
    bounds: [f64; 2],
}

impl Fit {
    /// f(x) of each example.
    pub(super) fn decisions(&self, examples: &[Example]) -> impl Iterator<Item = f64> {
        examples.iter().zip(&self.errors).map(|(example, error)| f64::from(example.sign()) - error)
    }

    /// By what factor C can grow before any prediction changes.
    pub(super) fn headroom(&self, examples: &[Example]) -> f64 {
        if !self.status.contains(&Status::Bound) {
            return f64::INFINITY;
        }
        if self.status.iter().any(|status| matches!(status, Status::Zero | Status::Free)) {
            return 1.0;
        }
        // With every coefficient at its bound, f grows with C until a row reaches the margin.
        let trained = self.decisions(examples).zip(examples).zip(&self.status);
        let margins = trained.filter(|&(_, &status)| status == Status::Bound);
        1.0 / margins.map(|((f, example), _)| f * f64::from(example.sign())).fold(0.0, f64::max)
    }

    /// Brings the solution up to date. Both classes must be among the examples that are trained on.
    pub(super) fn solve(&mut self, problem: &Problem) {
        let seen = self.status.len();
        self.admit(problem);
        let mut unsettled = self.move_bounds(problem) | self.free_newcomers(seen, problem);
        // Rounding could make a degenerate problem cycle; every iterate is a usable solution.
        for _ in 0..100 + 20 * problem.examples.len() {
            if unsettled {
                self.settle(problem);
            }
            unsettled = self.free_violators(problem);
            if !unsettled {
                break;
            }
        }
    }

    fn admit(&mut self, problem: &Problem) {
        for new in self.status.len()..problem.examples.len() {
            let decision = precise::dot(&self.coefficients, problem.gram.row(new)) + self.bias;
            let held_out = problem.held_out.get(new) == Some(&true);
            self.status.push(if held_out { Status::HeldOut } else { Status::Zero });
            self.ways.push(if held_out { 0.0 } else { problem.sign(new) });
            self.errors.push(problem.sign(new) - decision);
            self.coefficients.push(0.0);
        }
    }

    /// Frees the new examples that violate the margin, if they are few, and says whether it did.
    ///
    /// Without them, bounds that moved for their sake can stop a whole class of free coefficients,
    /// which would then all have to be freed again.
    fn free_newcomers(&mut self, seen: usize, problem: &Problem) -> bool {
        let before = self.free.members().len();
        if self.status.len() - seen <= before / 4 {
            for new in seen..self.status.len() {
                if self.errors[new] * self.ways[new] > TOLERANCE {
                    self.release(new, problem);
                }
            }
        }
        self.free.members().len() > before
    }

    /// Keeps the coefficients at or within bounds that have moved, and says whether any changed.
    fn move_bounds(&mut self, problem: &Problem) -> bool {
        if std::mem::replace(&mut self.bounds, problem.bounds) == problem.bounds {
            return false;
        }
        let mut changes = Vec::with_capacity(self.status.len());
        for (example, coefficient) in self.coefficients.iter_mut().enumerate() {
            let bound = problem.bound(example);
            if self.status[example] == Status::Bound || coefficient.abs() > bound {
                let moved = bound * problem.sign(example);
                changes.push((example, moved - std::mem::replace(coefficient, moved)));
            }
        }
        subtract_rows(&mut self.errors, problem.gram, &changes);
        self.free.forget_errors();
        !changes.is_empty()
    }

    /// Moves the free coefficients to their optimum, fixing each one that meets an end on the way.
    fn settle(&mut self, problem: &Problem) {
        let (mut start, mut start_bias) = (self.coefficients.clone(), self.bias);
        let mut errors = self.errors.clone();
        let mut excess: f64 = self.coefficients.iter().sum();
        let mut step = Vec::new();
        loop {
            if self.free.members().is_empty() {
                self.update_errors(problem, &start, start_bias);
                if excess.abs() <= negligible(problem) {
                    return;
                }
                // Some coefficient has to take up the excess.
                let (rising, falling) = self.extremes();
                let Some(chosen) = (if excess > 0.0 { falling } else { rising }) else { return };
                self.release(chosen, problem);
                (start, start_bias) = (self.coefficients.clone(), self.bias);
                errors.clone_from(&self.errors);
            }
            let bias_step = self.free.newton_step(&errors, excess, &mut step);
            let (mut length, mut blocked) = (1.0, None);
            for (place, (&member, &change)) in self.free.members().iter().zip(&step).enumerate() {
                let size = self.coefficients[member].abs();
                let grows = change * problem.sign(member) > 0.0;
                let room = if grows { problem.bound(member) - size } else { size };
                if room < length * change.abs() {
                    (length, blocked) = (room.max(0.0) / change.abs(), Some((place, grows)));
                }
            }
            for (&member, change) in self.free.members().iter().zip(&step) {
                self.coefficients[member] += length * change;
                errors[member] *= 1.0 - length;
            }
            self.free.scale_errors(1.0 - length);
            self.bias += length * bias_step;
            excess *= 1.0 - length;
            match blocked {
                Some((place, at_bound)) => self.fix(place, at_bound, problem),
                None => return self.update_errors(problem, &start, start_bias),
            }
        }
    }

    /// Accounts for the moves since `start`, by whichever of two ways reads less of the kernel.
    fn update_errors(&mut self, problem: &Problem, start: &[f64], start_bias: f64) {
        let moves = self.coefficients.iter().zip(start).map(|(now, then)| now - then);
        let shift = self.bias - start_bias;
        if 2 * self.free.members().len() > self.status.len() {
            let moves: Vec<f64> = moves.collect();
            for (example, error) in self.errors.iter_mut().enumerate() {
                if self.status[example] != Status::Free {
                    *error -= precise::dot(&moves, problem.gram.row(example)) + shift;
                }
            }
        } else {
            let mut changes = Vec::with_capacity(start.len());
            changes.extend(moves.enumerate().filter(|&(_, moved)| moved != 0.0));
            subtract_rows(&mut self.errors, problem.gram, &changes);
            self.errors.iter_mut().for_each(|error| *error -= shift);
        }
        self.free.members().iter().for_each(|&member| self.errors[member] = 0.0);
    }

    /// Frees the coefficients that are furthest from optimal, and says whether there were any.
    fn free_violators(&mut self, problem: &Problem) -> bool {
        if let [lone] = *self.free.members() {
            let size = self.coefficients[lone].abs();
            let at_bound = problem.bound(lone) - size <= negligible(problem);
            if at_bound || size <= negligible(problem) {
                self.fix(0, at_bound, problem);
            }
        }
        if self.free.members().is_empty() {
            // No row pins the bias, so it takes the middle of its interval, as in LIBSVM.
            let (Some(rising), Some(falling)) = self.extremes() else { return false };
            let middle = (self.errors[rising] + self.errors[falling]) / 2.0;
            self.bias += middle;
            self.errors.iter_mut().for_each(|error| *error -= middle);
            let violated = self.errors[rising] > TOLERANCE;
            if violated {
                self.release(rising, problem);
                self.release(falling, problem);
            }
            return violated;
        }
        let violations = self.errors.iter().zip(&self.ways).map(|(error, way)| error * way);
        let mut violators: Vec<(f64, usize)> =
            violations.zip(0..).filter(|&(violation, _)| violation > TOLERANCE).collect();
        let worst_first =
            |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        // The larger the free set, the less its new members get in each other's way.
        let count = 1 + self.free.members().len() / 16;
        if count < violators.len() {
            violators.select_nth_unstable_by(count, worst_first);
            violators.truncate(count);
        }
        violators.sort_unstable_by(worst_first);
        violators.iter().for_each(|&(_, example)| self.release(example, problem));
        !violators.is_empty()
    }

    /// Of the fixed coefficients, the one that gains most by rising and the one by falling.
    fn extremes(&self) -> (Option<usize>, Option<usize>) {
        let best = |way: f64| {
            (0..self.status.len())
                .filter(|&example| self.ways[example] == way)
                .max_by(|&a, &b| (way * self.errors[a]).total_cmp(&(way * self.errors[b])))
        };
        (best(1.0), best(-1.0))
    }

    fn release(&mut self, example: usize, problem: &Problem) {
        (self.status[example], self.ways[example]) = (Status::Free, 0.0);
        self.free.push(example, problem.gram);
    }

    fn fix(&mut self, place: usize, at_bound: bool, problem: &Problem) {
        let example = self.free.members()[place];
        self.free.remove(place);
        self.ways[example] = if at_bound { -problem.sign(example) } else { problem.sign(example) };
        (self.status[example], self.coefficients[example]) = match at_bound {
            true => (Status::Bound, problem.bound(example) * problem.sign(example)),
            false => (Status::Zero, 0.0),
        };
    }
}

/// A change of a coefficient that is only rounding.
fn negligible(problem: &Problem) -> f64 {
    let largest_entry = problem.gram.row(0)[0];
    (1e-10 * problem.bounds[0].min(problem.bounds[1])).min(1e-6 / largest_entry)
}

/// target −= Σ scale · (a row of the kernel), four rows to a pass.
fn subtract_rows(target: &mut [f64], gram: &Gram, changes: &[(usize, f64)]) {
    let (fours, rest) = changes.as_chunks::<4>();
    vectorised(
        #[inline(always)]
        || {
            for &[(a, p), (b, q), (c, r), (d, s)] in fours {
                let rows = gram.row(a).iter().zip(gram.row(b)).zip(gram.row(c)).zip(gram.row(d));
                for (target, (((a, b), c), d)) in target.iter_mut().zip(rows) {
                    *target -= (p * a + q * b) + (r * c + s * d);
                }
            }
        },
    );
    rest.iter().for_each(|&(row, scale)| precise::add_scaled(target, -scale, gram.row(row)));
}
