//! How good a classifier of several classes is.

/// For each class, how often it was the truth, the guess, and both.
pub(crate) struct Confusion(Vec<Tally>);

#[derive(Clone, Copy, Default)]
struct Tally {
    truths: f64,
    guesses: f64,
    hits: f64,
}

impl Confusion {
    pub fn new(classes: usize) -> Self {
        Self(vec![Tally::default(); classes])
    }

    pub fn add(&mut self, guessed: u16, class: u16) {
        self.0[usize::from(guessed)].guesses += 1.0;
        self.0[usize::from(class)].truths += 1.0;
        self.0[usize::from(class)].hits += f64::from(guessed == class);
    }

    /// Accuracy, balanced accuracy, the mean F1 of the classes, and the MCC of Gorodkin 2004.
    pub fn qualities(&self) -> [f64; 4] {
        let sum = |part: fn(&Tally) -> f64| self.0.iter().map(part).sum::<f64>();
        // A class for which a ratio is 0 / 0 has no part in its mean.
        let mean = |ratio: fn(&Tally) -> f64| {
            let ratios: Vec<f64> = self.0.iter().map(ratio).filter(|it| !it.is_nan()).collect();
            ratios.iter().sum::<f64>() / ratios.len() as f64
        };
        let (rows, hits) = (sum(|class| class.truths), sum(|class| class.hits));
        let agreement = hits * rows - sum(|class| class.truths * class.guesses);
        let spread = (rows * rows - sum(|class| class.truths * class.truths))
            * (rows * rows - sum(|class| class.guesses * class.guesses));
        [
            hits / rows,
            mean(|class| class.hits / class.truths),
            mean(|class| 2.0 * class.hits / (class.truths + class.guesses)),
            if spread > 0.0 { agreement / spread.sqrt() } else { 0.0 },
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `sklearn.metrics` 1.9, with a class that is only guessed and one that never occurs.
    #[test]
    fn they_agree_with_scikit_learn() {
        let mut confusion = Confusion::new(5);
        let truths = [0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2];
        let guesses = [0, 0, 1, 3, 1, 1, 2, 2, 2, 2, 2, 0];
        guesses.into_iter().zip(truths).for_each(|(guess, truth)| confusion.add(guess, truth));
        let expected = [0.666666666667, 0.655555555556, 0.509523809524, 0.515710623129];
        for (found, expected) in confusion.qualities().into_iter().zip(expected) {
            assert!((found - expected).abs() < 1e-11, "{found} is not {expected}");
        }
    }
}
