//! What the tests of the program share.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod desk;
mod samples;

pub use desk::{Desk, items, root, rows, succeed};
pub use samples::{
    ROWS, abstracts, class, fingerprints, is_positive, labels, pool, score, truth, value, vectors,
    with_class, with_score,
};
