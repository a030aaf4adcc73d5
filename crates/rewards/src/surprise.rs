use rarefind_core::{Answer, Outcome, Reward, component};

component! {
    /// How wrong the model was about the row, before it saw the label.
    ///
    /// r = |m(x) − y|, with m the predicted class: 1 for a mistake, else 0. Czarnecki and Podolak
    /// 2014. For a number, the error is a share of the range of the labels, and at most 1.
    Reward "surprise" for Binary | Classes | Value => struct Surprise {
        /// Takes for m the probability of a positive.
        soft: bool = false;
    }
}

impl Reward for Surprise {
    fn reward(&self, outcome: &Outcome) -> f64 {
        let prediction = f64::from(outcome.query.prediction.unwrap_or(0.5));
        match outcome.history.last().map(|entry| entry.answer) {
            Some(Answer::Class(class)) => f64::from(prediction != f64::from(class)),
            Some(Answer::Value(value)) => {
                let range = range_of_values(outcome).max(f64::MIN_POSITIVE);
                ((prediction - value).abs() / range).min(1.0)
            }
            _ => {
                let predicted = if self.soft { prediction } else { f64::from(prediction > 0.5) };
                (predicted - f64::from(outcome.positive)).abs()
            }
        }
    }
}

fn range_of_values(outcome: &Outcome) -> f64 {
    let (mut lowest, mut highest) = (f64::MAX, f64::MIN);
    for entry in outcome.history {
        if let Answer::Value(value) = entry.answer {
            lowest = lowest.min(value);
            highest = highest.max(value);
        }
    }
    highest - lowest
}

#[cfg(test)]
mod tests {
    use super::*;
    use rarefind_core::Query;

    #[test]
    fn pays_for_mistakes() {
        let query =
            Query { row: 0, arm: 0, arm_probability: 1.0, score: 0.0, prediction: Some(0.75) };
        let rewards = |soft| {
            [true, false].map(|positive| {
                let outcome = Outcome { query: &query, positive, history: &[], refitted: None };
                Surprise { soft }.reward(&outcome)
            })
        };
        assert_eq!(rewards(false), [0.0, 1.0]);
        assert_eq!(rewards(true), [0.25, 0.75]);
    }
}
