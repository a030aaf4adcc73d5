//! Stoppers across the boundary.

use super::library::Side;
use super::object::{Interface, Object};
use super::wire::{Maybe, Sink, Slice, text};
use crate::{Draws, Estimate, Order, Stopper, Verdict};
use anyhow::Result;

#[repr(C)]
pub(super) struct SentDraws<'a> {
    labels: Slice<'a, bool>,
    orders: Slice<'a, Order>,
    unseen: usize,
    other_positives: usize,
    abstracts: bool,
}

impl<'a> SentDraws<'a> {
    fn send(&Draws { labels, orders, unseen, other_positives, abstracts }: &Draws<'a>) -> Self {
        Self { labels: labels.into(), orders: orders.into(), unseen, other_positives, abstracts }
    }

    fn receive(self) -> Draws<'a> {
        let Self { labels, orders, unseen, other_positives, abstracts } = self;
        Draws { labels: labels.get(), orders: orders.get(), unseen, other_positives, abstracts }
    }
}

#[repr(C, u8)]
pub(super) enum StopperCall<'a> {
    Assess(SentDraws<'a>, &'a mut bool, &'a mut Maybe<f64>, Sink<'a, u8>),
    Stops(SentDraws<'a>, &'a mut bool),
    Sample(SentDraws<'a>, &'a mut usize),
    AtMost(SentDraws<'a>, &'a mut Maybe<usize>),
    Estimate(SentDraws<'a>, &'a mut Maybe<Estimate>),
}

#[warn(clippy::missing_trait_methods)]
impl Stopper for Object<dyn Stopper> {
    fn assess(&self, draws: &Draws) -> Verdict {
        let (mut stop, mut statistic, mut message) = (false, Maybe::None, Vec::new());
        let draws = SentDraws::send(draws);
        self.call(StopperCall::Assess(draws, &mut stop, &mut statistic, (&mut message).into()));
        Verdict { stop, statistic: statistic.get(), message: text(&message) }
    }

    fn stops(&self, draws: &Draws) -> bool {
        let mut stop = false;
        self.call(StopperCall::Stops(SentDraws::send(draws), &mut stop));
        stop
    }

    fn sample(&self, draws: &Draws) -> usize {
        let mut size = 0;
        self.call(StopperCall::Sample(SentDraws::send(draws), &mut size));
        size
    }

    fn at_most(&self, draws: &Draws) -> Option<usize> {
        let mut bound = Maybe::None;
        self.call(StopperCall::AtMost(SentDraws::send(draws), &mut bound));
        bound.get()
    }

    fn estimate(&self, draws: &Draws) -> Option<Estimate> {
        let mut estimate = Maybe::None;
        self.call(StopperCall::Estimate(SentDraws::send(draws), &mut estimate));
        estimate.get()
    }
}

impl Interface for dyn Stopper {
    type Call<'a> = StopperCall<'a>;

    unsafe fn answer(this: *mut Self, call: StopperCall, _caller: Side) -> Result<()> {
        // SAFETY: `this` is valid.
        let stopper = unsafe { &*this };
        match call {
            StopperCall::Assess(draws, stop, statistic, message) => {
                let verdict = stopper.assess(&draws.receive());
                (*stop, *statistic) = (verdict.stop, verdict.statistic.into());
                message.put(verdict.message.as_bytes());
            }
            StopperCall::Stops(draws, stop) => *stop = stopper.stops(&draws.receive()),
            StopperCall::Sample(draws, size) => *size = stopper.sample(&draws.receive()),
            StopperCall::AtMost(draws, bound) => *bound = stopper.at_most(&draws.receive()).into(),
            StopperCall::Estimate(draws, out) => *out = stopper.estimate(&draws.receive()).into(),
        }
        Ok(())
    }
}
