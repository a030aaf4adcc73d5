//! Finds the pairs of records that may be one work, by sorting them so that such pairs lie close.

use super::author::Authorship;
use super::comparison::{Comparison, authorship};
use super::spelling::shared_ends;
use super::title::Likeness;
use super::verdict::Verdict;
use super::work::Work;
use crate::Role;
use rayon::prelude::*;
use std::cmp::{Ordering, Reverse};
use std::hash::{DefaultHasher, Hash, Hasher};

/// How many of the records before it, in each order, a record is compared with.
const WINDOW: usize = 12;
/// How many pairs a record makes with those at most.
const MOST_PAIRS: usize = 4;

/// Two records that are not plainly distinct.
pub(super) struct Pair {
    /// The lower comes first.
    pub rows: [usize; 2],
    pub verdict: Verdict,
    /// How many of their fields agree.
    agreements: usize,
}

/// A row, with what it is sorted by first. Most comparisons then read no title.
#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    row: usize,
}

/// The pairs, surest first, in an order that no hash or thread decides.
pub(super) fn likely_pairs(works: &[Work]) -> Vec<Pair> {
    let mut pairs = by_doi(works);
    pairs.extend(by_place(works));
    // A slip, a subtitle or a translation beside it leaves one end of a title as it was.
    pairs.extend(by_title(works, End::First));
    pairs.extend(by_title(works, End::Last));
    pairs.par_sort_unstable_by_key(|pair| {
        (pair.verdict, Reverse(pair.agreements), pair.rows[1], pair.rows[0])
    });
    pairs.dedup_by_key(|pair| pair.rows);
    pairs
}

fn by_doi(works: &[Work]) -> Vec<Pair> {
    let key = |work: &Work| work.doi.as_ref().map(hash);
    pairs_in_runs(works, key, |run| {
        sort(works, run, |a, b| (&a.doi, &a.title.letters).cmp(&(&b.doi, &b.title.letters)));
        let groups = run.chunk_by(|a, b| works[a.row].doi == works[b.row].doi);
        let pairs = groups.flat_map(|group| {
            let is_shared =
                group.windows(2).any(|two| are_two_works(&works[two[0].row], &works[two[1].row]));
            neighbours(works, group, is_shared, |_, _| true)
        });
        pairs.collect()
    })
}

/// Whether a DOI that both have must cover several works.
fn are_two_works(a: &Work, b: &Work) -> bool {
    authorship(a, b) == Authorship::Different
        && !matches!(a.title.likeness(&b.title), Likeness::Same | Likeness::Unknown)
}

/// The pairs that start on one page of one volume, whatever their titles.
fn by_place(works: &[Work]) -> Vec<Pair> {
    let key = |work: &Work| {
        Some(hash(&(work.volume, work.pages?.first, work.year.filter(|_| work.volume.is_none()))))
    };
    pairs_in_runs(works, key, |run| {
        sort(works, run, |_, _| Ordering::Equal);
        neighbours(works, run, true, |a, b| authorship(a, b) != Authorship::Different)
    })
}

/// An end of a title.
#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    Last,
}

/// The pairs whose titles are the same at one end.
fn by_title(works: &[Work], end: End) -> Vec<Pair> {
    let key = |work: &Work| {
        let title = work.title.letters.as_bytes();
        // With a slip in the middle, this much is whole at either end.
        let shared = title.len().min(9);
        let at_end =
            if end == End::First { &title[..shared] } else { &title[title.len() - shared..] };
        (shared > 0).then(|| hash(&at_end))
    };
    let is_worth_comparing = |a: &Work, b: &Work| {
        let (ours, theirs) = (&a.title.letters, &b.title.letters);
        if ours == theirs {
            let starts = [a, b].map(|work| work.pages.map(|pages| pages.first));
            let is_on_one_page = starts[0].is_some() && starts[0] == starts[1];
            // Both orders would find the same pairs.
            return end == End::First
                && (is_on_one_page || authorship(a, b) != Authorship::Different);
        }
        let (start, end) = shared_ends(ours, theirs);
        start + end >= (ours.len().min(theirs.len()) / 2).min(20)
            && a.year.zip(b.year).is_none_or(|(a, b)| a.abs_diff(b) <= 1)
            && match authorship(a, b) {
                Authorship::Different => false,
                // Without authors, only a difference in spelling would do.
                Authorship::Unknown => ours.len().abs_diff(theirs.len()) <= 8,
                _ => true,
            }
    };
    pairs_in_runs(works, key, |run| {
        sort(works, run, |a, b| match end {
            End::First => a.title.letters.cmp(&b.title.letters),
            End::Last => a.title.letters.bytes().rev().cmp(b.title.letters.bytes().rev()),
        });
        neighbours(works, run, true, is_worth_comparing)
    })
}

/// Sorts by `order`, and then so that copies lie together even among thousands that tie in it.
fn sort(works: &[Work], run: &mut [Entry], order: impl Fn(&Work, &Work) -> Ordering + Sync) {
    run.par_sort_by(|a, b| {
        let (a, b) = (&works[a.row], &works[b.row]);
        order(a, b)
            .then_with(|| a.year.cmp(&b.year))
            .then_with(|| a.surname().cmp(&b.surname()))
            .then_with(|| (a.volume, a.pages).cmp(&(b.volume, b.pages)))
            .then_with(|| a.cell(Role::Issue).cmp(b.cell(Role::Issue)))
            .then_with(|| a.cell(Role::Abstract).cmp(b.cell(Role::Abstract)))
    });
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What `pairs` finds among each set of rows that share a key.
fn pairs_in_runs(
    works: &[Work],
    key: impl Fn(&Work) -> Option<u64> + Sync,
    pairs: impl Fn(&mut [Entry]) -> Vec<Pair> + Sync + Send,
) -> Vec<Pair> {
    let entry = |(row, work)| Some(Entry { key: key(work)?, row });
    let mut entries: Vec<Entry> = works.par_iter().enumerate().filter_map(entry).collect();
    entries.par_sort_unstable_by_key(|entry| (entry.key, entry.row));
    let runs = entries.par_chunk_by_mut(|a, b| a.key == b.key).filter(|run| run.len() > 1);
    runs.flat_map_iter(pairs).collect()
}

/// Each row with the nearest few before it that may be the same work. Only the order by DOI can
/// tell that a DOI is one work's alone, so the others take every DOI for shared.
fn neighbours(
    works: &[Work],
    run: &[Entry],
    is_doi_shared: bool,
    is_worth_comparing: impl Fn(&Work, &Work) -> bool + Sync,
) -> Vec<Pair> {
    let pair = |a: usize, b: usize| {
        let rows = [a.min(b), a.max(b)];
        let [a, b] = rows.map(|row| &works[row]);
        let comparison = is_worth_comparing(a, b).then(|| Comparison::new(a, b))?;
        let verdict = comparison.verdict(is_doi_shared);
        (verdict != Verdict::Distinct).then(|| Pair {
            rows,
            verdict,
            agreements: comparison.agreements(),
        })
    };
    let pairs_of = |at: usize| {
        let before = run[at.saturating_sub(WINDOW)..at].iter().rev();
        before.filter_map(move |other| pair(other.row, run[at].row)).take(MOST_PAIRS)
    };
    (1..run.len()).into_par_iter().with_min_len(64).flat_map_iter(pairs_of).collect()
}
