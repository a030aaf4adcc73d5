//! The stopping rules of rarefind.

mod audit;
mod betting;
mod calibrated;
mod callaghan;
pub mod forecast;
mod hypergeometric;
mod knee;
mod negatives;
mod urn;

/// A share as a percentage, without the digits that rounding adds.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1e8).round() / 1e6)
}

/// How many of the last values equal `value`.
fn trailing<T: Copy + PartialEq>(values: &[T], value: T) -> usize {
    const CHUNK: usize = 32;
    // With no early way out of a chunk, the compiler compares all of it at once.
    let is_even = |chunk: &&[T]| chunk.iter().fold(true, |even, &other| even & (other == value));
    let whole = CHUNK * values.rchunks_exact(CHUNK).take_while(is_even).count();
    let rest = values[..values.len() - whole].iter().rev();
    whole + rest.take_while(|&&other| other == value).count()
}

#[cfg(test)]
mod testing {
    use rarefind_core::rand::seq::SliceRandom;
    use rarefind_core::{Draws, Kind, Order, Seed, Spec, Stopper, toml};

    pub(crate) fn stopper(settings: &str) -> Box<dyn Stopper> {
        let settings: toml::Value = settings.parse().unwrap();
        Spec::parse(Kind::Stopper, &settings).unwrap().stopper().unwrap()
    }

    pub(crate) fn draws(labels: &[bool], unseen: usize) -> Draws<'_> {
        static ORDERS: [Order; 30_000] = [Order::Likeliest; 30_000];
        Draws::new(labels, &ORDERS[..labels.len()], unseen)
    }

    pub(crate) fn random(labels: &[bool], unseen: usize) -> Draws<'_> {
        static ORDERS: [Order; 3000] = [Order::Random; 3000];
        Draws::new(labels, &ORDERS[..labels.len()], unseen)
    }

    pub(crate) fn with_known(mut draws: Draws, positives: usize) -> Draws {
        draws.other_positives = positives;
        draws
    }

    pub(crate) fn shuffled(rows: usize, positives: usize, seed: u64) -> Vec<bool> {
        let mut labels: Vec<bool> = (0..rows).map(|at| at < positives).collect();
        labels.shuffle(&mut Seed(seed).rng());
        labels
    }

    /// The draws until a rule stops a strategy that would go through `pool` from first to last.
    pub(crate) fn search(
        rule: &dyn Stopper,
        pool: &[bool],
        order: Order,
        seed: u64,
    ) -> (Vec<bool>, Vec<Order>) {
        let mut unseen: Vec<bool> = pool.iter().rev().copied().collect();
        let (mut labels, mut orders) = (Vec::new(), Vec::new());
        while !unseen.is_empty() && !rule.stops(&Draws::new(&labels, &orders, unseen.len())) {
            if rule.sample(&Draws::new(&labels, &orders, unseen.len())) > 0 {
                let chance = Seed(seed).named("sample").at(labels.len() as u64).unit();
                labels.push(unseen.remove((chance * unseen.len() as f64) as usize));
                orders.push(Order::Random);
            } else {
                labels.extend(unseen.pop());
                orders.push(order);
            }
        }
        (labels, orders)
    }

    /// `count` labels, of which those at the square numbers below `until` are positive.
    pub(crate) fn squares(count: usize, until: usize) -> Vec<bool> {
        (0..count).map(|at| at < until && at.isqrt().pow(2) == at).collect()
    }

    /// Labels whose rate of positives dies away, as a ranking's does.
    pub(crate) fn fading(seed: u64, count: usize) -> Vec<bool> {
        let reach = 1.0 + Seed(seed).unit() * count as f64 / 4.0;
        let rate = |at: u64| libm::exp(-(at as f64) / reach);
        (0..count as u64).map(|at| Seed(seed).at(at).unit() < rate(at)).collect()
    }
}
