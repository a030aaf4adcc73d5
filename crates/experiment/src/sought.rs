//! Which answers count as finds: the positives, or the best numbers of the pool.

use rarefind_core::{Answer, Target};

/// Counts off the rows that a search is for, as their answers come.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sought {
    Positives,
    /// The best numbers. Rows that tie for the last places are as good as each other, so whichever
    /// come first take them, as in Graff, Shakhnovich and Coley 2021.
    Best {
        target: Target,
        /// The worst number that is among them, as components see it.
        threshold: f64,
        /// How many places are still left for rows that only equal it.
        tied_places: usize,
    },
}

impl Sought {
    /// The best `count` of these answers, which is from 1 to all.
    pub fn best(count: usize, target: Target, answers: impl Iterator<Item = Answer>) -> Self {
        let mut values: Vec<f64> = answers.filter_map(|answer| value(target, answer)).collect();
        let (better, &mut threshold, _) =
            values.select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a));
        let tied_places = 1 + better.iter().filter(|&&value| value == threshold).count();
        Self::Best { target, threshold, tied_places }
    }

    /// Whether the next answer is a find.
    pub fn take(&mut self, answer: Answer) -> bool {
        let Self::Best { target, threshold, tied_places } = self else {
            return answer == Answer::Positive;
        };
        let Some(value) = value(*target, answer) else { return false };
        if value == *threshold && *tied_places > 0 {
            *tied_places -= 1;
            return true;
        }
        value > *threshold
    }
}

fn value(target: Target, answer: Answer) -> Option<f64> {
    match answer {
        Answer::Value(value) => Some(target.oriented(value)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_fill_only_the_places_that_are_left() {
        let answers = [-8.0, -9.5, -8.0, -3.0, -8.0, -9.0, -8.0].map(Answer::Value);
        let target = Target::Value { lower_is_better: true };
        let mut sought = Sought::best(4, target, answers.into_iter());
        let finds = answers.map(|answer| sought.take(answer));
        assert_eq!(finds, [true, true, true, false, false, true, false]);
    }
}
