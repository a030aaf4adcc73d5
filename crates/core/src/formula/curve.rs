//! Functions of one number, from which models build their decision values and probabilities.

use crate::logistic;
use serde::{Deserialize, Serialize};

/// A function of x.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Curve {
    /// a x.
    Times(f32),
    /// x / a.
    Over(f32),
    /// x + a.
    Plus(f32),
    /// 1 / (1 + e⁻ˣ).
    Logistic,
    /// The inverse hyperbolic tangent.
    Atanh,
    /// The inverse hyperbolic sine.
    Asinh,
    /// x / √(1 + x² / a²), which levels off at ±a.
    Saturate(f32),
    /// ln(s(x) / s(1 − x)) with s(x) = x + √(x² + a): a logit that goes on outside 0 to 1.
    SoftLogit(f64),
}

impl Curve {
    /// From −1 to 1, onto 0 to 1.
    pub const ONTO_UNIT: [Self; 2] = [Self::Plus(1.0), Self::Times(0.5)];

    /// Its value at `x`.
    #[inline]
    pub fn of(self, x: f32) -> f32 {
        match self {
            Self::Times(factor) => factor * x,
            Self::Over(divisor) => x / divisor,
            Self::Plus(offset) => x + offset,
            Self::Logistic => logistic(x),
            Self::Atanh => libm::atanhf(x),
            Self::Asinh => libm::asinhf(x),
            Self::Saturate(limit) => {
                let held = x.clamp(-1e9, 1e9);
                held / (1.0 + held * held / (limit * limit)).sqrt()
            }
            Self::SoftLogit(softness) => Self::soft_logit(x.into(), softness) as f32,
        }
    }

    /// The value at `x` of one curve after another.
    #[inline]
    pub fn chain(curves: &[Self], x: f32) -> f32 {
        curves.iter().fold(x, |x, curve| curve.of(x))
    }

    /// [`Curve::SoftLogit`] in double precision.
    pub fn soft_logit(x: f64, softness: f64) -> f64 {
        let above_zero = |value: f64| value + (value * value + softness).sqrt();
        libm::log(above_zero(x) / above_zero(1.0 - x))
    }
}
