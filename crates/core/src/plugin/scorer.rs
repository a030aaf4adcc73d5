//! Scorers across the boundary.

use super::library::Side;
use super::matrix::MatrixRef;
use super::model::SentFitted;
use super::object::{Interface, Object};
use super::wire::{Maybe, Sink, Slice, SliceMut};
use crate::{Example, Needs, Order, Ranked, Scorer, Seed, Shortcuts, Step, Target};
use anyhow::Result;

#[repr(C)]
pub(super) struct SentStep<'a> {
    matrix: MatrixRef<'a>,
    models: Slice<'a, SentFitted<'a>>,
    examples: Slice<'a, Example>,
    candidates: Slice<'a, u32>,
    open: Slice<'a, bool>,
    pending: Slice<'a, u32>,
    asked: usize,
    budget: Maybe<usize>,
    seed: u64,
    target: Target,
}

impl SentStep<'_> {
    fn send<R>(step: &Step, to: Side, call: impl FnOnce(&SentStep) -> R) -> R {
        let matrix = MatrixRef::send(step.matrix, to);
        let models = step.models.iter().map(|fitted| {
            let shared = std::ptr::eq(fitted.matrix, step.matrix);
            SentFitted::new(
                fitted,
                if shared { matrix } else { MatrixRef::send(fitted.matrix, to) },
            )
        });
        gathered(models, |models| {
            call(&SentStep {
                matrix,
                models: models.into(),
                examples: step.examples.into(),
                candidates: step.candidates.into(),
                open: step.open.into(),
                pending: step.pending.into(),
                asked: step.asked,
                budget: step.budget.into(),
                seed: step.seed.0,
                target: step.target,
            })
        })
    }

    fn receive<R>(&self, work: impl FnOnce(&Step) -> R) -> R {
        gathered(self.models.get().iter().map(SentFitted::receive), |models| {
            work(&Step {
                matrix: self.matrix.receive(),
                models,
                examples: self.examples.get(),
                candidates: self.candidates.get(),
                open: self.open.get(),
                pending: self.pending.get(),
                asked: self.asked,
                budget: self.budget.get(),
                seed: Seed(self.seed),
                target: self.target,
            })
        })
    }
}

/// Lends the items as a slice. Nearly every arm has one model, which needs no allocation.
fn gathered<T, R>(mut items: impl ExactSizeIterator<Item = T>, work: impl FnOnce(&[T]) -> R) -> R {
    match items.len() {
        0 | 1 => work(items.next().as_slice()),
        _ => work(&items.collect::<Vec<_>>()),
    }
}

#[repr(C)]
pub(super) struct SentRanked(u32, f32, u64);

#[repr(C, u8)]
pub(super) enum ScorerCall<'a> {
    Needs(&'a mut Needs),
    Shortcuts(&'a mut Shortcuts),
    Order(&'a mut Order),
    Prepare(&'a SentStep<'a>),
    /// The rows are borrowed from the scorer, not for ever.
    Among(&'a mut Maybe<Slice<'static, u32>>),
    Score(&'a SentStep<'a>, Slice<'a, u32>, SliceMut<'a, f32>),
    Ceiling(&'a SentStep<'a>, Slice<'a, u32>, SliceMut<'a, f32>),
    Shortlist(usize, &'a mut usize),
    Choose(&'a SentStep<'a>, Slice<'a, SentRanked>, usize, Sink<'a, u32>),
}

#[warn(clippy::missing_trait_methods)]
impl Scorer for Object<dyn Scorer> {
    fn needs(&self) -> Needs {
        let mut needs = Needs::NOTHING;
        self.call(ScorerCall::Needs(&mut needs));
        needs
    }

    fn shortcuts(&self) -> Shortcuts {
        let mut shortcuts = Shortcuts::default();
        self.call(ScorerCall::Shortcuts(&mut shortcuts));
        shortcuts
    }

    fn order(&self) -> Order {
        let mut order = Order::default();
        self.call(ScorerCall::Order(&mut order));
        order
    }

    fn prepare(&mut self, step: &Step) -> Result<()> {
        SentStep::send(step, self.side, |step| self.attempt(ScorerCall::Prepare(step)))
    }

    fn among(&self) -> Option<&[u32]> {
        let mut rows = Maybe::None;
        self.call(ScorerCall::Among(&mut rows));
        Some(rows.get()?.get())
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        SentStep::send(step, self.side, |step| {
            self.call(ScorerCall::Score(step, rows.into(), out.into()));
        });
    }

    fn ceiling(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        SentStep::send(step, self.side, |step| {
            self.call(ScorerCall::Ceiling(step, rows.into(), out.into()));
        });
    }

    fn shortlist(&self, batch: usize) -> usize {
        let mut length = 0;
        self.call(ScorerCall::Shortlist(batch, &mut length));
        length
    }

    fn choose(&mut self, step: &Step, shortlist: &[Ranked], batch: usize) -> Result<Vec<u32>> {
        let send = |ranked: &Ranked| SentRanked(ranked.row, ranked.score, ranked.tie);
        let shortlist: Vec<SentRanked> = shortlist.iter().map(send).collect();
        let mut chosen = Vec::new();
        SentStep::send(step, self.side, |step| {
            self.attempt(ScorerCall::Choose(
                step,
                shortlist[..].into(),
                batch,
                (&mut chosen).into(),
            ))
        })?;
        Ok(chosen)
    }
}

impl Interface for dyn Scorer {
    type Call<'a> = ScorerCall<'a>;

    unsafe fn answer(this: *mut Self, call: ScorerCall, _caller: Side) -> Result<()> {
        // SAFETY: `this` is valid, and the caller ties `among` to its borrow of the scorer.
        let shared = || unsafe { &*this };
        // SAFETY: it is unshared in the methods that take `&mut self`.
        let unique = || unsafe { &mut *this };
        match call {
            ScorerCall::Needs(out) => *out = shared().needs(),
            ScorerCall::Shortcuts(out) => *out = shared().shortcuts(),
            ScorerCall::Order(out) => *out = shared().order(),
            ScorerCall::Prepare(step) => step.receive(|step| unique().prepare(step))?,
            ScorerCall::Among(out) => *out = shared().among().map(Slice::from).into(),
            ScorerCall::Score(step, rows, out) => {
                step.receive(|step| shared().score(step, rows.get(), out.get()));
            }
            ScorerCall::Ceiling(step, rows, out) => {
                step.receive(|step| shared().ceiling(step, rows.get(), out.get()));
            }
            ScorerCall::Shortlist(batch, out) => *out = shared().shortlist(batch),
            ScorerCall::Choose(step, shortlist, batch, out) => {
                let receive =
                    |&SentRanked(row, score, tie): &SentRanked| Ranked { row, score, tie };
                let shortlist: Vec<Ranked> = shortlist.get().iter().map(receive).collect();
                out.put(&step.receive(|step| unique().choose(step, &shortlist, batch))?);
            }
        }
        Ok(())
    }
}
