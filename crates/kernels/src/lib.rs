//! Vector code for rarefind that gives the same bits on every processor.
//!
//! Every sum runs over a fixed number of lanes, multiplies and then adds (never a fused
//! multiply-add), and is reduced in a fixed order. The instruction set, chosen when the program
//! runs, therefore changes the speed and nothing else.

pub mod bits;
mod cholesky;
pub mod dense;
mod exp;
mod inverse;
mod level;
mod panels;
pub mod precise;
pub mod sparse;
mod top;

pub use cholesky::Cholesky;
pub use exp::exp_in_place;
pub use inverse::Inverse;
pub use level::{prefetch, vectorised};
pub use panels::Panels;
pub use top::{Ranked, Top};

#[cfg(test)]
pub(crate) fn random_values(count: usize, seed: u64) -> Vec<f32> {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| rng.random_range(-2.0..2.0)).collect()
}
