//! Asking, telling, undoing and restoring.

use super::*;
use rarefind_core::Answer;
use std::collections::BTreeSet;

const BANDIT: &str = "arms = ['ucb', 'random']\npolicy = 'exp3'\nreward = 'hit'";

fn with_budget(budget: usize) -> Settings {
    Settings { seed: 3, budget: Some(budget), ..Settings::default() }
}

#[test]
fn ties_follow_the_seed_and_not_the_order_of_the_rows() {
    let blank = Matrix::dense(1000, 1, vec![0.0; 1000]);
    let first = |seed| {
        let mut session =
            session("scorer = 'greedy'", &blank, Settings { seed, ..Settings::default() });
        session.ask(1).unwrap()[0].row
    };
    let early = (0..200).filter(|&seed| first(seed) < 500).count();
    assert!((75..125).contains(&early), "{early} of 200 picks were in the first half");
    assert_eq!(first(5), first(5));
}

#[test]
fn a_batch_ends_with_the_budget_or_the_pool() {
    let (matrix, labels) = random_pool(Seed(1), 30);
    for (budget, expected) in [(12, 12), (100, 30)] {
        let rows = search(&mut session(BANDIT, &matrix, with_budget(budget)), &labels, 8, 7);
        assert_eq!((rows.len(), BTreeSet::from_iter(&rows).len()), (expected, expected));
    }
}

#[test]
fn predictions_are_the_decisions_and_the_probabilities() {
    let (matrix, labels) = random_pool(Seed(4), 2500);
    let rows: Vec<u32> = (0..2500).rev().collect();
    for learner in rarefind_core::registry::components(rarefind_core::Kind::Learner) {
        let strategy = format!("learner = '{}'\nscorer = 'random'", learner.name);
        let mut session = session(&strategy, &matrix, Settings::default());
        for steps in [0, 60] {
            search(&mut session, &labels, steps, 1);
            let both = session.predictions(&rows).unwrap();
            assert_eq!(both.decisions, session.decisions(&rows).unwrap(), "{strategy}");
            assert_eq!(both.probabilities, session.probabilities(&rows).unwrap(), "{strategy}");
        }
    }
}

#[test]
fn only_candidates_are_asked_about() {
    let (matrix, labels) = random_pool(Seed(2), 40);
    let settings = Settings { candidates: Some(vec![30, 4, 11]), ..with_budget(10) };
    let rows = search(&mut session(BANDIT, &matrix, settings), &labels, 1, 10);
    assert_eq!(BTreeSet::from_iter(rows), BTreeSet::from([4, 11, 30]));
}

#[test]
fn only_a_labelled_query_earns_a_reward_and_counts_as_a_draw() {
    let (matrix, _) = random_pool(Seed(3), 40);
    let mut session = session(BANDIT, &matrix, with_budget(10));
    session.tell(0, Answer::Positive).unwrap();
    let queries = session.ask(2).unwrap();
    session.tell(queries[0].row, Answer::Skip).unwrap();
    session.tell(queries[1].row, Answer::Positive).unwrap();
    let rewards: Vec<_> = session.history().iter().map(|entry| entry.reward).collect();
    assert_eq!(rewards, [None, None, Some(1.0)]);
    let draws = session.draws();
    assert_eq!((draws.labels, draws.unseen, draws.other_positives), (&[true][..], 38, 1));

    assert_eq!(
        session.tell(0, Answer::Negative).unwrap_err().to_string(),
        "row 0 already has a label"
    );
    assert!(session.tell(40, Answer::Negative).unwrap_err().to_string().contains("no row 40"));
    session.tell(queries[0].row, Answer::Negative).unwrap();
}

#[test]
fn a_withdrawn_row_is_proposed_again() {
    let (matrix, _) = random_pool(Seed(4), 200);
    for scorer in ["greedy", "random"] {
        let mut session = session(&format!("scorer = '{scorer}'"), &matrix, Settings::default());
        let first = session.ask(1).unwrap();
        assert_ne!(session.ask(1).unwrap()[0].row, first[0].row);
        session.withdraw(first[0].row).unwrap();
        assert_eq!(session.ask(1).unwrap(), first);
    }
}

#[test]
fn undoing_a_wrong_answer_leaves_no_trace() {
    let (matrix, labels) = random_pool(Seed(5), 300);
    let expected = search(&mut session(BANDIT, &matrix, with_budget(40)), &labels, 40, 1);

    let mut session = session(BANDIT, &matrix, with_budget(40));
    let mut rows = search(&mut session, &labels, 20, 1);
    let row = session.ask(1).unwrap()[0].row;
    session.tell(row, (!labels[row as usize]).into()).unwrap();
    session.ask(3).unwrap();
    assert_eq!(session.undo().unwrap().unwrap().row, row);
    session.tell(row, labels[row as usize].into()).unwrap();
    rows.push(row);
    rows.extend(search(&mut session, &labels, 19, 1));
    assert_eq!(rows, expected);
}

#[test]
fn a_log_restores_the_policy() {
    let (matrix, labels) = random_pool(Seed(6), 300);
    let mut live = session(BANDIT, &matrix, with_budget(60));
    search(&mut live, &labels, 50, 1);
    let mut restored = session(BANDIT, &matrix, with_budget(60));
    live.history().iter().for_each(|&entry| restored.restore(entry).unwrap());
    let arm = |session: &mut Session| {
        session.ask(1).map(|asked| (asked[0].arm, asked[0].arm_probability))
    };
    assert_eq!(arm(&mut restored).unwrap(), arm(&mut live).unwrap());
}
