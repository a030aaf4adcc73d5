//! A folder with an experiment in it.

use crate::support::{Desk, ROWS, pool, truth};

/// A config of two strategies on `pool.csv`.
pub const CONFIG: &str = r#"budget = 20
repeats = 4
seed = 3

[[dataset]]
path = "pool.csv"

[strategy.greedy]
[strategy.rtg]
"#;

impl Desk {
    /// A fresh folder with `pool.csv` and `config.toml`.
    pub fn new() -> Self {
        let desk = Self::empty();
        desk.write("pool.csv", pool(ROWS, truth));
        desk.write("config.toml", CONFIG);
        desk
    }
}
