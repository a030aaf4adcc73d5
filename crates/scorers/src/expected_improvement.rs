use crate::beliefs::posterior;
use rarefind_core::{Result, Scorer, Step, component};
use std::f64::consts::{PI, SQRT_2};

component! {
    /// The row that is expected to beat the best number so far by the most.
    ///
    /// score(x) = ln(σ (z Φ(z) + φ(z))) with z = (μ − best) / σ, from the model's posterior mean and
    /// deviation (Jones, Schonlau and Welch 1998). The logarithm keeps hopeless rows in order.
    Scorer "expected-improvement" for Value => struct ExpectedImprovement {}
    state {
        best: f32;
        promising: Vec<u32>;
    }
}

impl Scorer for ExpectedImprovement {
    fn prepare(&mut self, step: &Step) -> Result<()> {
        self.promising = posterior(step)?.promising().to_vec();
        self.best = step.examples.iter().map(|it| it.value).reduce(f32::max).unwrap_or(0.0);
        Ok(())
    }

    fn among(&self) -> Option<&[u32]> {
        Some(&self.promising)
    }

    fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
        let posterior = posterior(step).expect("`prepare` has seen it");
        let mut means = vec![0.0; rows.len()];
        posterior.bounds(step.matrix, rows, 0.0, &mut means);
        posterior.bounds(step.matrix, rows, 1.0, out);
        for (out, mean) in out.iter_mut().zip(means) {
            *out = log_improvement((mean - self.best).into(), (*out - mean).into()) as f32;
        }
    }
}

/// ln E[max(0, y)] for a normal y.
fn log_improvement(mean: f64, deviation: f64) -> f64 {
    let deviation = deviation.max(1e-6 * mean.abs()).max(f64::MIN_POSITIVE);
    let z = mean / deviation;
    let log_density = -z * z / 2.0 - libm::log(2.0 * PI) / 2.0;
    // Far out the two terms cancel, and what is left of them tends to φ(z) / z².
    let standard = match z < -25.0 {
        true => log_density - libm::log(z * z),
        false => libm::log(z * libm::erfc(-z / SQRT_2) / 2.0 + libm::exp(log_density)),
    };
    libm::log(deviation) + standard
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_integral_and_rises_with_the_mean() {
        for (mean, deviation) in [(0.0, 1.0), (1.5, 0.5), (-2.0, 0.7)] {
            let density = |y: f64| (-((y - mean) / deviation).powi(2) / 2.0).exp();
            let sum: f64 =
                (0..100_000).map(|at| f64::from(at) * 1e-4).map(|y| y * density(y)).sum();
            let integral = sum * 1e-4 / (deviation * (2.0 * PI).sqrt());
            assert!((log_improvement(mean, deviation) - integral.ln()).abs() < 1e-5);
        }
        let scores = (-400..40).map(|at| log_improvement(f64::from(at) / 8.0, 1.0));
        assert!(scores.is_sorted_by(|a, b| a < b));
    }
}
