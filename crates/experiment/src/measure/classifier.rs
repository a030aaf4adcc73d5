//! How good a classifier is, from its decision values.

/// MCC, balanced accuracy, F1 and ROC AUC, from the decision values of the positives and of the
/// negatives, of which there must be some. It reorders them.
pub(crate) fn qualities(positives: &mut [f32], negatives: &mut [f32]) -> [f64; 4] {
    let above_zero = |values: &[f32]| values.iter().filter(|&&value| value > 0.0).count() as f64;
    let (all_positive, all_negative) = (positives.len() as f64, negatives.len() as f64);
    let (true_positive, false_positive) = (above_zero(positives), above_zero(negatives));
    let (false_negative, true_negative) =
        (all_positive - true_positive, all_negative - false_positive);

    let predicted = (true_positive + false_positive) * (true_negative + false_negative);
    let spread = (predicted * all_positive * all_negative).sqrt();
    let agreement = true_positive * true_negative - false_positive * false_negative;
    [
        if spread > 0.0 { agreement / spread } else { 0.0 },
        (true_positive / all_positive + true_negative / all_negative) / 2.0,
        2.0 * true_positive / (true_positive + false_positive + all_positive),
        roc_auc(positives, negatives),
    ]
}

fn roc_auc(positives: &mut [f32], negatives: &mut [f32]) -> f64 {
    let pairs = positives.len() as f64 * negatives.len() as f64;
    if positives.len() <= negatives.len() {
        1.0 - pairs_below(positives, negatives) / pairs
    } else {
        pairs_below(negatives, positives) / pairs
    }
}

/// The pairs in which the value from `few` is below that from `many`, a tie counting half.
/// Only the smaller class is sorted, which is most of the cost when positives are rare.
fn pairs_below(few: &mut [f32], many: &[f32]) -> f64 {
    few.sort_unstable_by(f32::total_cmp);
    let twice = many.iter().map(|&value| {
        let below = few.partition_point(|&other| other < value);
        let tied = match few.get(below) {
            Some(&next) if next == value => few[below..].partition_point(|&other| other == value),
            _ => 0,
        };
        2 * below + tied
    });
    twice.sum::<usize>() as f64 / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `sklearn.metrics` 1.9, on values with ties and with zeros of both signs.
    #[test]
    fn they_agree_with_scikit_learn() {
        let (mut positives, mut negatives) =
            ([1.5, 0.2, -0.3, 0.2, 0.0], [-1.0, 0.2, -0.3, -2.0, 0.7, -0.0, -0.6]);
        let expected = [0.314285714286, 0.657142857143, 0.600000000000, 0.742857142857];
        for (found, expected) in qualities(&mut positives, &mut negatives).into_iter().zip(expected)
        {
            assert!((found - expected).abs() < 1e-11, "{found} is not {expected}");
        }
        assert!((roc_auc(&mut negatives, &mut positives) + expected[3] - 1.0).abs() < 1e-11);
    }

    #[test]
    fn a_model_that_says_no_to_everything_is_as_good_as_chance() {
        assert_eq!(qualities(&mut [-1.0; 2], &mut [-1.0; 5]), [0.0, 0.5, 0.0, 0.5]);
    }
}
