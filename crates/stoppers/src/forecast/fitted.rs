//! Written by the example `fit`. See `docs/stopping.md`.

use super::{Check, Fit};

pub(crate) const REVIEWS: Fit = Fit { weights: [2.191, 0.8939, 2.153, 0.2822, 0.4244], shape: 1.5 };
pub(crate) const TABLES: Fit =
    Fit { weights: [3.239, 0.9023, -0.1955, 1.0898, -0.2893], shape: 0.7 };
pub(crate) const CHECK: Check = Check { reviews: 37, runs: 370, short: 0 };
