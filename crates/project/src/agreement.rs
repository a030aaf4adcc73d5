//! How well reviewers agree.

use crate::state::State;
use crate::{Decision, Origin, Standing};
use rarefind_core::TargetKind;
use serde::Serialize;
use std::collections::BTreeMap;

/// How the two blind opinions of each record compare.
///
/// They are fixed when the second is given. From then on each reviewer can see the other's, so
/// nothing that they change or undo counts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// The records that two reviewers decided on blind. A skip is a decision like the others.
    pub pairs: usize,
    /// Those that they decided alike.
    pub agreed: usize,
    /// Cohen's kappa, with chance worked out for each pair of reviewers. There is none while
    /// every decision is the same, nor of numbers.
    pub kappa: Option<f64>,
}

/// For each row on which two opinions have met, their places in [`State::decisions`], unless the
/// second was not blind.
pub(crate) type Pairs = BTreeMap<u32, Option<[usize; 2]>>;

/// How often each of two reviewers made each choice.
type Margins = BTreeMap<String, [usize; 2]>;

impl Agreement {
    pub(crate) fn new(state: &State) -> Option<Self> {
        let mut margins: BTreeMap<[&str; 2], Margins> = BTreeMap::new();
        let (mut pairs, mut agreed) = (0, 0);
        for places in state.pairs.values().flatten() {
            let [first, second] = state.by_name(*places);
            let counts = margins.entry([&first.reviewer, &second.reviewer]).or_default();
            counts.entry(first.choice.to_string()).or_default()[0] += 1;
            counts.entry(second.choice.to_string()).or_default()[1] += 1;
            pairs += 1;
            agreed += usize::from(first.choice == second.choice);
        }
        let mut by_chance = 0.0;
        for counts in margins.into_values() {
            let alike: usize = counts.values().map(|[one, other]| one * other).sum();
            by_chance += alike as f64 / counts.values().map(|[one, _]| one).sum::<usize>() as f64;
        }
        let kappa = (agreed as f64 - by_chance) / (pairs as f64 - by_chance);
        let has_kappa = kappa.is_finite() && state.target().kind() != TargetKind::Value;
        (pairs > 0).then_some(Self { pairs, agreed, kappa: has_kappa.then_some(kappa) })
    }
}

impl State {
    /// Fixes a row's pair, if the decision that is about to be stored is its second opinion.
    pub fn pair_with(&mut self, second: &Decision) {
        let Decision { row, ref reviewer, origin, .. } = *second;
        let is_second = self.rows[row as usize].standing == Standing::Awaiting
            && origin != Origin::Prior
            && self.is_blind(row, reviewer);
        if !is_second {
            return;
        }
        // All the decisions on a row that waits are those of one reviewer.
        let is_blind =
            self.decided(row).all(|it| !self.blinding.has_shown(it.decision.id, reviewer));
        let first = self.rows[row as usize].decisions.last().filter(|_| is_blind);
        let pair = first.map(|&first| [first, self.decisions.len()]);
        self.pairs.entry(row).or_insert(pair);
    }

    /// The two opinions of a row that count towards the agreement.
    pub fn blind_pair(&self, row: u32) -> Option<[&Decision; 2]> {
        Some(self.by_name((*self.pairs.get(&row)?)?))
    }

    /// Two opinions that turn out to be one person's are no pair.
    pub fn forget_pairs_of_one(&mut self) {
        let author = |place: usize| &self.decisions[place].decision.reviewer;
        self.pairs.retain(|_, pair| pair.is_none_or(|[one, other]| author(one) != author(other)));
    }

    fn by_name(&self, places: [usize; 2]) -> [&Decision; 2] {
        let mut pair = places.map(|place| &self.decisions[place].decision);
        pair.sort_by_key(|decision| &decision.reviewer);
        pair
    }
}
