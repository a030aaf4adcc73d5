//! Finds the best open rows of one arm: exactly those that a full pass would, reading fewer.

use crate::drift::{Drift, Span};
use crate::{BLOCK, Follows, Ranked, Scorer, Seed, Step};
use anyhow::{Result, ensure};
use rarefind_kernels::Top;
use rayon::prelude::*;

/// The fewest rows worth handing to another thread.
const ROWS_PER_THREAD: usize = 16 * BLOCK;
/// How many rows with a high ceiling are scored before the floor is looked at again.
const GROUP: usize = 8;
/// How many runners-up set the first floor of the next step.
const RUNNERS_UP: usize = 8;

/// Finds one arm's best rows. What it remembers between steps never changes which are picked.
pub struct Selector {
    ties: Ties,
    drift: Option<Drift>,
    leaders: Vec<u32>,
}

/// Decides between rows with equal scores, by their numbers in the whole pool.
#[derive(Clone, Copy)]
struct Ties {
    seed: Seed,
    offset: i64,
}

impl Selector {
    /// For a session with this seed. A row's number in the whole pool is its place in the matrix
    /// plus `offset`, which is 0 unless the pool is in shards.
    pub fn new(seed: Seed, offset: i64) -> Self {
        Self { ties: Ties { seed: seed.named("ties"), offset }, drift: None, leaders: Vec::new() }
    }

    /// The `count` best open rows, best first. If `fewest` of those that the scorer
    /// [looks among](Scorer::among) are open, it keeps to those.
    pub fn best(
        &mut self,
        scorer: &dyn Scorer,
        step: &Step,
        (fewest, count): (usize, usize),
    ) -> Result<Vec<Ranked>> {
        let search = |floor, count| Search::new(scorer, step, self.ties, floor, count);
        let open = |rows: &[u32]| -> Vec<u32> {
            rows.iter().copied().filter(|&row| step.open[row as usize]).collect()
        };
        if let Some(among) = scorer.among().map(open).filter(|among| among.len() >= fewest) {
            let mut search = search(f32::NEG_INFINITY, count);
            among.chunks(BLOCK).for_each(|block| search.visit(block, None));
            return search.finish();
        }

        let shortcuts = scorer.shortcuts();
        let linear = step.models.first().and_then(|fitted| fitted.model.linear());
        match linear.filter(|_| shortcuts.follows != Follows::Nothing) {
            Some(linear) => {
                self.drift = self.drift.take().or_else(|| Drift::new(step.matrix));
                self.drift.iter_mut().for_each(|drift| drift.advance(linear, shortcuts.follows));
            }
            None => self.drift = None,
        }

        // The last step's runners-up are likely to lead again, and so give a high floor at once.
        let mut floor = f32::NEG_INFINITY;
        let mut kept = count;
        if self.drift.is_some() || shortcuts.ceiling {
            let mut first = search(floor, count);
            open(&self.leaders).chunks(BLOCK).for_each(|block| first.visit(block, None));
            floor = first.floor();
            kept = count.saturating_mul(2).saturating_add(RUNNERS_UP);
        }

        let rows = step.matrix.rows();
        let threads = rayon::current_num_threads();
        let length = if threads == 1 { rows } else { rows.div_ceil(4 * threads) };
        let length = length.max(ROWS_PER_THREAD);
        let spans: Vec<Option<Span>> = match &mut self.drift {
            Some(drift) => drift.spans(length).into_iter().map(Some).collect(),
            None => (0..rows.div_ceil(length)).map(|_| None).collect(),
        };
        let scan = |(place, span): (usize, Option<Span>)| {
            let mut search = search(floor, count);
            search.runners_up = (kept > count).then(|| Top::new(kept));
            search.scan(place * length..rows.min((place + 1) * length), span);
            search.finish()
        };
        let found: Vec<Vec<Ranked>> = if spans.len() == 1 {
            spans.into_iter().enumerate().map(scan).collect::<Result<_>>()?
        } else {
            spans.into_par_iter().enumerate().map(scan).collect::<Result<_>>()?
        };
        let mut best = found.concat();
        best.sort_unstable_by(|a, b| b.cmp(a));
        self.leaders = best.iter().take(kept).map(|ranked| ranked.row).collect();
        best.truncate(count);
        Ok(best)
    }
}

/// One thread's pass over some rows.
struct Search<'a> {
    scorer: &'a dyn Scorer,
    step: &'a Step<'a>,
    ties: Ties,
    /// A score that enough rows are already known to reach.
    known_floor: f32,
    top: Top,
    /// The best of the rows that happened to be scored: a superset of `top`.
    runners_up: Option<Top>,
    met_nan: bool,
}

impl<'a> Search<'a> {
    fn new(
        scorer: &'a dyn Scorer,
        step: &'a Step,
        ties: Ties,
        known_floor: f32,
        count: usize,
    ) -> Self {
        Self {
            scorer,
            step,
            ties,
            known_floor,
            top: Top::new(count),
            runners_up: None,
            met_nan: false,
        }
    }

    fn floor(&self) -> f32 {
        self.known_floor.max(self.top.floor())
    }

    fn scan(&mut self, rows: std::ops::Range<usize>, mut memory: Option<Span>) {
        // Contenders gather until they fill a block, so that the scorer can read ahead.
        let mut waiting = [0; 2 * BLOCK];
        let mut count = 0;
        for start in rows.clone().step_by(BLOCK) {
            let block = start..rows.end.min(start + BLOCK);
            let is_last = block.end == rows.end;
            if let Some(memory) = &memory {
                let listed =
                    count..count + memory.contenders(block, self.floor(), &mut waiting[count..]);
                for place in listed {
                    waiting[count] = waiting[place];
                    count += usize::from(self.step.open[waiting[place] as usize]);
                }
            } else {
                for (row, &open) in block.clone().zip(&self.step.open[block]) {
                    waiting[count] = row as u32;
                    count += usize::from(open);
                }
            }
            if is_last || count >= BLOCK / 2 {
                waiting[..count].chunks(BLOCK).for_each(|rows| self.visit(rows, memory.as_mut()));
                count = 0;
            }
        }
    }

    fn visit(&mut self, rows: &[u32], mut memory: Option<&mut Span>) {
        if !self.scorer.shortcuts().ceiling {
            return self.score(rows, &mut [0.0; BLOCK][..rows.len()], memory);
        }
        let ceilings = &mut [0.0; BLOCK][..rows.len()];
        self.scorer.ceiling(self.step, rows, ceilings);
        memory.iter_mut().for_each(|memory| memory.remember(rows, ceilings));
        let floor = self.floor();
        let pairs = ceilings.iter().copied().zip(rows.iter().copied());
        let mut hopeful: Vec<(f32, u32)> = pairs.filter(|&(top, _)| reaches(top, floor)).collect();
        hopeful.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for group in hopeful.chunks(GROUP) {
            let floor = self.floor();
            let mut rows = [0; GROUP];
            let mut count = 0;
            for &(ceiling, row) in group {
                rows[count] = row;
                count += usize::from(reaches(ceiling, floor));
            }
            if count > 0 {
                self.score(&rows[..count], &mut [0.0; GROUP][..count], memory.as_deref_mut());
            }
        }
    }

    fn score(&mut self, rows: &[u32], scores: &mut [f32], memory: Option<&mut Span>) {
        self.scorer.score(self.step, rows, scores);
        if let Some(memory) = memory {
            memory.remember(rows, scores);
        }
        let mut floor = self.runners_up.as_ref().unwrap_or(&self.top).floor();
        for (&row, &score) in rows.iter().zip(&*scores) {
            if reaches(score, floor) {
                self.met_nan |= score.is_nan();
                let number = u64::from(row).wrapping_add_signed(self.ties.offset);
                let ranked = Ranked { row, score, tie: self.ties.seed.at(number).0 };
                self.top.offer(ranked);
                self.runners_up.iter_mut().for_each(|runners_up| runners_up.offer(ranked));
                floor = self.runners_up.as_ref().unwrap_or(&self.top).floor();
            }
        }
    }

    fn finish(self) -> Result<Vec<Ranked>> {
        ensure!(!self.met_nan, "a score is not a number");
        Ok(self.runners_up.unwrap_or(self.top).into_sorted())
    }
}

/// True for NaN too, so that a broken score is noticed rather than skipped.
#[inline]
fn reaches(score: f32, floor: f32) -> bool {
    score.partial_cmp(&floor) != Some(std::cmp::Ordering::Less)
}
