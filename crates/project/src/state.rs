//! What the log adds up to. It does no I/O, and needs no model.

use crate::agreement::Pairs;
use crate::blinding::Blinding;
use crate::event::{Cause, Decided, Entry, Event, Import};
use crate::evidence::Cohorts;
use crate::refused::require;
use crate::reviewers::Roster;
use crate::{Choice, Decision, Origin, Remark, Settings, Source, Standing};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(crate) struct State {
    /// The newest entry that was applied.
    pub last: i64,
    pub settings: Settings,
    /// Those before, oldest first.
    pub replaced_settings: Vec<ReplacedSettings>,
    pub sources: Vec<Source>,
    import: Option<Box<Import>>,
    pub rows: Vec<Row>,
    pub offers: Vec<Offer>,
    /// The places in `offers` of those that wait for an answer.
    pub pending: BTreeSet<usize>,
    /// Every decision, undone or not.
    pub decisions: Vec<Logged>,
    /// For each reviewer, the places in `decisions` of theirs that stand.
    pub reviewers: BTreeMap<String, Vec<usize>>,
    pub roster: Roster,
    pub blinding: Blinding,
    pub pairs: Pairs,
    pub remarks: BTreeMap<u32, Vec<Remark>>,
    /// The pairs of rows that a person has told apart.
    pub parted: Vec<[u32; 2]>,
    /// The records that are hidden behind each that has duplicates.
    pub hidden: BTreeMap<u32, BTreeSet<u32>>,
    /// Each row as often as it was decided on or undone, for a session to follow.
    pub touched: Vec<u32>,
    pub cohorts: Cohorts,
    /// The entry that set the strategy.
    pub strategy_since: i64,
    /// The last entry that changed the strategy or the pool.
    pub ranking_since: i64,
}

pub(crate) struct ReplacedSettings {
    /// The entry that replaced them.
    pub until: i64,
    pub settings: Settings,
}

#[derive(Clone, Default)]
pub(crate) struct Row {
    pub standing: Standing,
    pub duplicate_of: Option<u32>,
    /// The records that it is judged with, counted from the oldest.
    pub cohort: usize,
    /// The last entry that changed its decisions, its standing or its group.
    pub changed: i64,
    /// Places in [`State::decisions`], without the undone.
    pub decisions: Vec<usize>,
    /// Places in [`State::offers`] of the pending ones.
    holders: Vec<usize>,
}

pub(crate) struct Offer {
    pub id: i64,
    pub at: String,
    pub row: u32,
    pub reviewer: String,
    pub sent: bool,
    pub cause: Cause,
    /// The place of the offer that first brought the record up: its own, unless it is a second.
    pub first: Option<usize>,
    /// The reviewer's [`State::outlook`] when it was made, or came back through an undo.
    pub as_of: (Option<usize>, i64),
    pub reward: Option<(Choice, f64)>,
}

pub(crate) struct Logged {
    pub decision: Decision,
    pub vote: bool,
    /// A place in [`State::offers`].
    pub offer: Option<usize>,
    pub undone: bool,
}

impl State {
    pub fn apply(&mut self, Entry { id, at, reviewer, event }: Entry) -> Result<()> {
        if !reviewer.is_empty() && !self.reviewers.contains_key(&reviewer) {
            self.reviewers.insert(reviewer.clone(), Vec::new());
        }
        match event {
            Event::Import(import) => {
                self.sources.extend(import.sources.iter().cloned());
                let count = self.sources.iter().map(|source| source.rows).sum();
                self.rows.resize(count, Row::default());
                (self.import, self.ranking_since) = (Some(import), id);
            }
            Event::Settings(settings) => self.set(id, *settings),
            Event::Distinct { row, other } => {
                self.row(row.max(other))?;
                self.parted.push([row, other]);
            }
            Event::Duplicate { row, of } => {
                if let (Some(shown), None) = (self.row(row)?.duplicate_of, of) {
                    self.parted.push([row, shown]);
                }
                self.group(row, of)?;
                self.rows[row as usize].changed = id;
                self.ranking_since = id;
            }
            Event::Recount => self.recount(id),
            Event::Late { rows, apart } => self.arrive(rows, apart, id)?,
            Event::Offer { row, sent, cause } => {
                self.row(row)?;
                let place = self.offers.len();
                let first = match cause {
                    Cause::Second { first } => first.map(|id| self.offer_at(id)).transpose()?,
                    _ => Some(place),
                };
                let (as_of, reward) = Default::default();
                self.offers.push(Offer {
                    id,
                    at,
                    row,
                    reviewer,
                    sent,
                    cause,
                    first,
                    as_of,
                    reward,
                });
                self.hold(place);
            }
            Event::Sent { offer } => {
                let place = self.offer_at(offer)?;
                self.offers[place].sent = true;
            }
            Event::Release { offer } => self.release(self.offer_at(offer)?),
            Event::Decision(Decided { row, choice, origin, vote, offer, strategy }) => {
                self.row(row)?;
                let offer = offer.map(|id| self.offer_at(id)).transpose()?;
                let label = self.name_of(choice.into());
                let decision = Decision { id, row, reviewer, at, choice, label, origin, strategy };
                self.decide(Logged { decision, vote, offer, undone: false });
            }
            Event::Reward { offer, choice, value } => {
                let place = self.offer_at(offer)?;
                self.offers[place].reward = Some((choice, value));
            }
            Event::Undo { decision } => self.undo(self.decision_at(decision)?, id),
            Event::Note { row, text } => self.remark_mut(row, reviewer)?.set_note(text, id),
            Event::Tags { row, tags } => self.remark_mut(row, reviewer)?.set_tags(tags, id),
            Event::Invite { name, hash } => {
                self.reviewers.entry(name.clone()).or_default();
                self.roster.invite(name, hash);
            }
            Event::Revoke { name } => self.roster.revoke(&name),
            Event::Rename { name, to } => self.rename(&name, &to, id),
            Event::Unblind => {
                self.blinding.lifted_for.insert(reviewer, id);
            }
            Event::Nothing => {}
        }
        self.last = id;
        Ok(())
    }

    fn set(&mut self, id: i64, settings: Settings) {
        let old = std::mem::replace(&mut self.settings, settings);
        if !old.ranks_like(&self.settings) {
            (self.strategy_since, self.ranking_since) = (id, id);
        }
        if old.double && !self.settings.double {
            self.blinding.lifted_for_all = id;
        }
        if old.double != self.settings.double {
            let held = self.pending.iter().map(|&place| self.offers[place].row);
            self.judge_again(self.touched.iter().copied().chain(held).collect(), id);
        }
        self.replaced_settings.push(ReplacedSettings { until: id, settings: old });
    }

    fn group(&mut self, row: u32, of: Option<u32>) -> Result<()> {
        let before = self.row(row)?.duplicate_of;
        before.and_then(|shown| self.hidden.get_mut(&shown)).map(|group| group.remove(&row));
        if let Some(shown) = of {
            ensure!(self.row(shown)?.duplicate_of.is_none(), "row {shown} is itself hidden");
            self.hidden.entry(shown).or_default().insert(row);
            // A better copy that takes an unseen record's place is as late as that record was.
            if self.rows[shown as usize].standing == Standing::Open && shown > row {
                self.rows[shown as usize].cohort = self.rows[row as usize].cohort;
            }
        }
        self.rows[row as usize].duplicate_of = of;
        Ok(())
    }

    fn decide(&mut self, logged: Logged) {
        let Decision { id, row, ref reviewer, .. } = logged.decision;
        let place = self.decisions.len();
        self.pair_with(&logged.decision);
        self.rows[row as usize].decisions.push(place);
        self.rows[row as usize].changed = id;
        if let Some(own) = self.reviewers.get_mut(reviewer) {
            own.push(place);
        }
        self.decisions.push(logged);
        self.judge(row);
    }

    fn undo(&mut self, place: usize, id: i64) {
        self.decisions[place].undone = true;
        let Logged { decision: Decision { row, ref reviewer, .. }, offer, .. } =
            self.decisions[place];
        self.rows[row as usize].decisions.retain(|&other| other != place);
        self.rows[row as usize].changed = id;
        if let Some(own) = self.reviewers.get_mut(reviewer)
            && let Some(at) = own.iter().rposition(|&other| other == place)
        {
            own.remove(at);
        }
        self.judge(row);
        if let Some(offer) = offer.filter(|&offer| self.is_free(row, &self.offers[offer].reviewer))
        {
            self.hold(offer);
        }
    }

    fn hold(&mut self, place: usize) {
        self.offers[place].as_of = self.outlook(&self.offers[place].reviewer);
        self.rows[self.offers[place].row as usize].holders.push(place);
        self.pending.insert(place);
    }

    fn release(&mut self, place: usize) {
        self.rows[self.offers[place].row as usize].holders.retain(|&other| other != place);
        self.pending.remove(&place);
    }

    /// Works out where a row stands, and ends the offers that it no longer needs.
    fn judge(&mut self, row: u32) {
        let votes = self.votes(row);
        self.rows[row as usize].standing = match (self.ruling(row), votes.as_slice()) {
            (Some(ruling), _) => ruling.choice.into(),
            (None, []) => Standing::Open,
            (None, [_]) if self.settings.double => Standing::Awaiting,
            (None, [first, rest @ ..]) if rest.iter().all(|vote| vote.choice == first.choice) => {
                first.choice.into()
            }
            _ => Standing::Conflict,
        };
        self.touched.push(row);
        let mut vacancies = self.opinions_wanted(row);
        for place in self.rows[row as usize].holders.clone() {
            let Offer { id, reviewer, .. } = &self.offers[place];
            // After a merge, one person may hold a row twice.
            let is_their_first = self.held(row, reviewer).is_some_and(|first| first.id == *id);
            match vacancies > 0 && is_their_first && self.own(row, reviewer).is_none() {
                true => vacancies -= 1,
                false => self.release(place),
            }
        }
    }

    /// Judges rows whose decisions entry `id` gave another meaning.
    pub fn judge_again(&mut self, rows: BTreeSet<u32>, id: i64) {
        for row in rows {
            let before = self.rows[row as usize].standing;
            self.judge(row);
            if self.rows[row as usize].standing != before {
                self.rows[row as usize].changed = id;
            }
        }
    }

    pub fn opinions_wanted(&self, row: u32) -> usize {
        match self.rows[row as usize].standing {
            Standing::Open => 1 + usize::from(self.settings.double),
            Standing::Awaiting => 1,
            _ => 0,
        }
    }

    /// Whether a row may be handed to this reviewer.
    pub fn is_free(&self, row: u32, reviewer: &str) -> bool {
        self.rows[row as usize].holders.len() < self.opinions_wanted(row)
            && self.own(row, reviewer).is_none()
            && self.held(row, reviewer).is_none()
    }

    /// Whether a row is shown, and neither decided on nor handed out.
    pub fn is_untaken(&self, row: u32) -> bool {
        let Row { standing, duplicate_of, holders, .. } = &self.rows[row as usize];
        *standing == Standing::Open && duplicate_of.is_none() && holders.is_empty()
    }

    /// The decisions on a row that were not undone, oldest first.
    pub fn decided(&self, row: u32) -> impl DoubleEndedIterator<Item = &Logged> {
        self.rows[row as usize].decisions.iter().map(|&place| &self.decisions[place])
    }

    /// The latest decision on a row that needs no second opinion.
    pub fn ruling(&self, row: u32) -> Option<&Decision> {
        self.decided(row).rfind(|logged| !logged.vote).map(|logged| &logged.decision)
    }

    /// Each reviewer's latest vote on a row, in the order in which they first voted.
    pub fn votes(&self, row: u32) -> Vec<&Decision> {
        let mut votes: Vec<&Decision> = Vec::new();
        for Logged { decision, .. } in self.decided(row).filter(|logged| logged.vote) {
            match votes.iter_mut().find(|vote| vote.reviewer == decision.reviewer) {
                Some(vote) => *vote = decision,
                None => votes.push(decision),
            }
        }
        votes
    }

    /// A reviewer's latest decision on a row.
    pub fn own(&self, row: u32, reviewer: &str) -> Option<&Decision> {
        let decisions = self.decided(row).map(|logged| &logged.decision);
        decisions.rev().find(|decision| decision.reviewer == reviewer)
    }

    /// What the model learns of a row. The first vote stands in until it is settled.
    pub fn taught(&self, row: u32) -> Option<Choice> {
        self.ruling(row).or_else(|| self.votes(row).first().copied()).map(|first| first.choice)
    }

    /// The offer that led to a row's first decision. There is none if a file or a reviewer's own
    /// pick came first.
    pub fn proposal(&self, row: u32) -> Option<usize> {
        let known = self.decided(row).any(|logged| logged.decision.origin == Origin::Prior);
        self.offers[self.decided(row).next().filter(|_| !known)?.offer?].first
    }

    /// The pending offers of a row.
    pub fn holders(&self, row: u32) -> impl Iterator<Item = &Offer> {
        self.rows[row as usize].holders.iter().map(|&place| &self.offers[place])
    }

    pub fn held(&self, row: u32, reviewer: &str) -> Option<&Offer> {
        self.holders(row).find(|offer| offer.reviewer == reviewer)
    }

    /// The pending offers, oldest first.
    pub fn waiting(&self) -> impl Iterator<Item = &Offer> {
        self.pending.iter().map(|&place| &self.offers[place])
    }

    /// What must stay the same for a reviewer's next records to: their own latest decision, the
    /// strategy and the pool.
    pub fn outlook(&self, reviewer: &str) -> (Option<usize>, i64) {
        (self.reviewers.get(reviewer).and_then(|own| own.last().copied()), self.ranking_since)
    }

    pub fn row(&self, row: u32) -> Result<&Row> {
        let count = self.rows.len();
        require!(
            (row as usize) < count,
            "there is no row {row}: the project has {count} rows, counted from 0"
        );
        Ok(&self.rows[row as usize])
    }

    /// The row that stands for this one: itself, unless it is a duplicate.
    pub fn shown(&self, row: u32) -> Result<u32> {
        Ok(self.row(row)?.duplicate_of.unwrap_or(row))
    }

    /// Every row that is not a duplicate.
    pub fn shown_rows(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.rows).filter(|(_, row)| row.duplicate_of.is_none()).map(|(row, _)| row)
    }

    pub fn duplicates_of(&self, row: u32) -> impl Iterator<Item = u32> {
        self.hidden.get(&row).into_iter().flatten().copied()
    }

    /// The newest import, which describes the columns.
    pub fn import(&self) -> Result<&Import> {
        self.import.as_deref().context("the project has no records")
    }

    fn offer_at(&self, id: i64) -> Result<usize> {
        let place = self.offers.binary_search_by_key(&id, |offer| offer.id);
        place.ok().with_context(|| format!("entry {id} is not an offer"))
    }

    pub fn decision_at(&self, id: i64) -> Result<usize> {
        let place = self.decisions.binary_search_by_key(&id, |logged| logged.decision.id);
        place.ok().with_context(|| format!("entry {id} is not a decision"))
    }
}
