//! A stopper on every beginning of a few searches.

use crate::{Draws, Order, Seed, Spec, Stopper};
use anyhow::{Result, ensure};

const ROWS: usize = 150;

pub(super) fn examine(spec: &Spec) -> Result<()> {
    let thinning = (0..ROWS).map(|at| Seed(at as u64).unit() < 0.9 - at as f64 / 40.0);
    let searches = [
        ("only negatives", vec![false; ROWS]),
        ("only positives", vec![true; ROWS]),
        ("ever fewer positives", thinning.collect()),
    ];
    let stopper = spec.stopper()?;
    for (name, labels) in searches {
        for (order, other_positives) in [(Order::Likeliest, 0), (Order::Other, 2)] {
            let mut orders = vec![order; ROWS * 2 / 3];
            orders.resize(ROWS, Order::Random);
            let abstracts = order == Order::Likeliest;
            let whole = Draws { other_positives, abstracts, ..Draws::new(&labels, &orders, 0) };
            // Shorter again at the end, as after an undo.
            for seen in (0..=ROWS).chain([ROWS / 2, 1, 0]) {
                let draws = whole.first(seen);
                for (holds, fault) in rules(&*stopper, &*spec.stopper()?, &draws) {
                    ensure!(
                        holds,
                        "after {seen} draws of {name}, {fault}: {:?}",
                        stopper.assess(&draws)
                    );
                }
            }
        }
    }
    Ok(())
}

fn rules(used: &dyn Stopper, fresh: &dyn Stopper, draws: &Draws) -> [(bool, &'static str); 6] {
    let verdict = used.assess(draws);
    let is_in_order = used
        .estimate(draws)
        .is_none_or(|left| [left.low, left.median, left.high, draws.unseen].is_sorted());
    [
        (verdict.statistic.is_none_or(f64::is_finite), "its statistic is not finite"),
        (!verdict.message.is_empty(), "its message is empty"),
        (used.stops(draws) == verdict.stop, "`stops` and `assess` disagree"),
        (fresh.assess(draws) == verdict, "a fresh instance disagrees"),
        (used.at_most(draws) <= Some(draws.unseen), "its bound is above the unseen rows"),
        (is_in_order, "its estimate is outside its interval, or above the unseen rows"),
    ]
}
