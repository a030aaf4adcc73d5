//! Which queries are checks of the model, and how they are drawn.
//!
//! The untaken records are parted into strata by what the model predicts and how sure it is. The
//! strata take turns, and within one every record has the same chance.

use super::side_of;
use crate::Choice;
use crate::state::State;
use anyhow::Result;
use rarefind_core::{Answer, Goal, Guess, Query, Seed, Session, Target};
use serde::{Deserialize, Serialize};

/// One query in so many is a check.
const EVERY: usize = 5;
/// After this many queries, only every other one of those is.
const THINNED_AFTER: usize = 500;
/// A model with fewer labels says nothing of the later ones.
const FEWEST_LABELS: usize = 10;
/// A larger pool is stratified through a random sample of about this size.
const MOST_SCORED: f64 = 50_000.0;

/// A record that was drawn at random, with what the model said before it knew the label.
#[derive(Serialize, Deserialize)]
pub(crate) struct Check {
    pub predicted: Choice,
    /// The number of labels that the model had.
    pub labels: usize,
    /// The untaken records of each stratum. Of two classes, these are the sure and the doubtful
    /// negatives, and the sure and the doubtful positives. Of several, the sure and the doubtful.
    pub sizes: Vec<usize>,
    /// Its own.
    pub stratum: usize,
    /// The proposed records with a label that the model gets wrong even now: by the
    /// [side](side_of) of their label.
    pub unlearnt: [usize; 2],
}

/// A check among the next queries.
pub(crate) struct Drawn {
    /// Its place in the batch.
    pub place: usize,
    pub row: u32,
    pub check: Check,
}

/// Draws those of the next `count` queries that are checks, and has the session hold them.
pub(crate) fn draw_checks(
    state: &State,
    session: &mut Session,
    count: usize,
) -> Result<Vec<Drawn>> {
    if state.settings.goal != Goal::Learn {
        return Ok(Vec::new());
    }
    let history = session.history();
    let labels = history.iter().filter(|entry| entry.answer != Answer::Skip).count();
    let asked = history.iter().filter(|it| it.query.is_some()).count() + session.pending().len();
    let count = state.settings.budget.map_or(count, |it| count.min(it.saturating_sub(asked)));
    let untaken = || state.shown_rows().filter(|&row| state.is_untaken(row));
    let open = untaken().count();
    let turns: Vec<(usize, usize)> =
        (0..count.min(open)).filter_map(|place| Some((place, turn_of(asked + place)?))).collect();
    if turns.is_empty() || labels < FEWEST_LABELS {
        return Ok(Vec::new());
    }

    let seed = Seed(state.settings.seed).named("checks").at(labels as u64).at(asked as u64);
    let share = (MOST_SCORED / open as f64).min(1.0);
    let rows: Vec<u32> = untaken().filter(|&row| seed.at(row.into()).unit() < share).collect();
    let guessed = rows.iter().copied().zip(session.guesses(&rows)?).collect();
    let mut strata = stratify(state.target(), guessed);
    let sizes: Vec<usize> =
        strata.iter().map(|stratum| (stratum.len() as f64 / share).round() as usize).collect();

    let unlearnt = unlearnt(state, session)?;
    let mut drawn = Vec::new();
    for (place, turn) in turns {
        let mut in_turn = (turn..turn + strata.len()).map(|turn| turn % strata.len());
        let Some(stratum) = in_turn.find(|&at| !strata[at].is_empty()) else { break };
        let at = seed.named("row").at(place as u64).unit() * strata[stratum].len() as f64;
        let (row, guess) = strata[stratum].swap_remove(at as usize);
        session.hold(Query::sampled(row))?;
        let check = Check {
            predicted: guess.answer.into(),
            labels,
            sizes: sizes.clone(),
            stratum,
            unlearnt,
        };
        drawn.push(Drawn { place, row, check });
    }
    Ok(drawn)
}

/// See [`Check::unlearnt`].
fn unlearnt(state: &State, session: &mut Session) -> Result<[usize; 2]> {
    let mut errors = [0; 2];
    if state.target().class_count() == 0 {
        return Ok(errors);
    }
    let proposed = state.shown_rows().filter(|&row| state.proposal(row).is_some());
    let (rows, labels): (Vec<u32>, Vec<Choice>) = proposed
        .filter_map(|row| Some((row, state.rows[row as usize].standing.labelled()?)))
        .unzip();
    for (guess, label) in session.guesses(&rows)?.into_iter().zip(labels) {
        errors[side_of(label)] += usize::from(Choice::from(guess.answer) != label);
    }
    Ok(errors)
}

/// If the query after so many is a check, how many could come before it.
fn turn_of(asked: usize) -> Option<usize> {
    let (early, late) = (asked.min(THINNED_AFTER), asked.saturating_sub(THINNED_AFTER));
    let every = if asked < THINNED_AFTER { EVERY } else { 2 * EVERY };
    (asked + 1).is_multiple_of(every).then_some(early / EVERY + late / (2 * EVERY))
}

type Stratum = Vec<(u32, Guess)>;

/// See [`Check::sizes`].
fn stratify(target: Target, mut guessed: Stratum) -> Vec<Stratum> {
    guessed.sort_by(|a, b| a.1.score.total_cmp(&b.1.score));
    match target {
        Target::Value { .. } => vec![guessed],
        Target::Classes { count: 3.. } => {
            let sure = guessed.split_off(guessed.len() / 3);
            vec![sure, guessed]
        }
        _ => {
            let all = guessed.len();
            let (mut positives, mut negatives): (Stratum, Stratum) =
                guessed.into_iter().partition(|(_, guess)| side_of(guess.answer.into()) == 1);
            // There the score is the probability of a positive, and not of the predicted class.
            if target == Target::Binary {
                negatives.reverse();
            }
            // Beside a rare class, the errors that matter are among the few records nearest to it.
            let doubtful = |own: usize, other: usize| (own / 2).min(3 * other.max(all / 100));
            let counts = [negatives.len(), positives.len()];
            let sure_negatives = negatives.split_off(doubtful(counts[0], counts[1]));
            let sure_positives = positives.split_off(doubtful(counts[1], counts[0]));
            vec![sure_negatives, negatives, sure_positives, positives]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_turns_follow_one_another_when_the_checks_thin_out() {
        let turns: Vec<usize> = (0..1000).filter_map(turn_of).collect();
        assert_eq!(turns, Vec::from_iter(0..150));
    }
}
