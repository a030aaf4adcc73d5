//! Written by the example `fit`. See `docs/stopping.md`.

use super::{Check, Fit};

pub(crate) const REVIEWS: Fit = Fit { weights: [1.5, 0.87, 3.0, 0.0, 0.82], shape: 1.5 };
pub(crate) const TABLES: Fit = Fit { weights: [3.2, 0.9, -0.2, 1.08, -0.3], shape: 0.7 };
pub(crate) const CHECK: Check = Check { reviews: 0, runs: 0, short: 0 };
