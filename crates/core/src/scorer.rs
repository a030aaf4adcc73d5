//! Scorers: which row to ask about next.

use crate::{Example, Fitted, Matrix, Order, Ranked, Seed, Target};
use anyhow::Result;

/// What a scorer sees when it is asked for rows.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// Every row of the pool, in the view of the arm's first model.
    pub matrix: &'a Matrix,
    /// The arm's models. Empty if the scorer [needs](Scorer::needs) none.
    pub models: &'a [Fitted<'a>],
    /// The labelled rows, oldest first. From one step to the next this only grows.
    pub examples: &'a [Example],
    /// The rows that the session chooses from, labelled or not, ascending. Test rows are not here.
    pub candidates: &'a [u32],
    /// For every row of the matrix, whether it may be asked about now.
    pub open: &'a [bool],
    /// Rows that were asked about and are not answered yet, other arms' part of this batch included.
    pub pending: &'a [u32],
    /// The number of queries before this step.
    pub asked: usize,
    /// The number of queries allowed in all, if it is known.
    pub budget: Option<usize>,
    /// The arm's own, and the same throughout a session.
    pub seed: Seed,
    /// What the labels are: one of the targets that the scorer declares.
    pub target: Target,
}

impl<'a> Step<'a> {
    /// The arm's first model.
    pub fn model(&self) -> &Fitted<'a> {
        &self.models[0]
    }
}

/// What a scorer cannot do without. A strategy that lacks it is refused before it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Needs {
    /// A fitted model. Without this, the arm never waits for a fit.
    pub model: bool,
    /// A known budget.
    pub budget: bool,
}

impl Needs {
    /// Only the rows and the labels.
    pub const NOTHING: Self = Self { model: false, budget: false };
    /// A fitted model.
    pub const MODEL: Self = Self { model: true, budget: false };
}

/// How a row's score is tied to the decision value f(x) of the arm's first model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Follows {
    /// No promise.
    #[default]
    Nothing,
    /// From any step to a later one, the score rises by at most f_later(x) − f_earlier(x).
    Decision,
    /// From any step to a later one, the score rises by at most |f_later(x) − f_earlier(x)|.
    DecisionEitherWay,
}

/// Promises that let the loop skip rows, and still pick exactly what a full pass would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Shortcuts {
    /// With a linear model, the loop then reads only the rows that could have reached the top.
    pub follows: Follows,
    /// [`Scorer::ceiling`] is much cheaper than [`Scorer::score`].
    pub ceiling: bool,
}

/// Scores rows; the loop asks about the best. Each arm of each session has its own instance.
///
/// The loop owns threads, masking and ties. A row's score must not depend on which other rows are
/// in the same call, and must not be NaN.
pub trait Scorer: Send + Sync {
    /// What it cannot do without.
    fn needs(&self) -> Needs {
        Needs::MODEL
    }

    /// What it promises, throughout a session.
    fn shortcuts(&self) -> Shortcuts {
        Shortcuts::default()
    }

    /// What its choices are to a stopper. Only [`Order::Likeliest`] and [`Order::Random`] make
    /// them evidence of what is left.
    fn order(&self) -> Order {
        Order::Other
    }

    /// Catches up with the labels, once before each choice of rows.
    fn prepare(&mut self, _step: &Step) -> Result<()> {
        Ok(())
    }

    /// The only rows worth scoring in this step, each once, if not all. The loop drops those that
    /// are not open, and scores the whole pool if too few are left.
    fn among(&self) -> Option<&[u32]> {
        None
    }

    /// The score of each of `rows`. Higher is asked about sooner.
    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]);

    /// For each of `rows`, a value that its score does not exceed.
    fn ceiling(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        self.score(step, rows, out);
    }

    /// How many of the best rows [`Scorer::choose`] wants to see, for a batch of this size.
    fn shortlist(&self, batch: usize) -> usize {
        batch
    }

    /// Picks `batch` different rows of the shortlist, which is best first and at least that long.
    fn choose(&mut self, _step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        Ok(shortlist[..batch].iter().map(|ranked| ranked.row).collect())
    }
}
