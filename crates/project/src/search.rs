//! Finding records by their words or by where they stand.

use crate::refused::{refused, require};
use crate::{Project, Record, Standing, limits};
use anyhow::Result;
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

/// The records in an answer, unless the search says.
const PAGE: usize = 50;

/// Which records to list. Each condition that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// Words and "quoted phrases" that all occur, in any letter case, in cells, notes or tags.
    pub words: String,
    /// Where they stand. [`Standing::Conflict`] gives the queue of conflicts.
    pub standing: Option<Standing>,
    /// Only those with a decision, and the latest first rather than by row.
    pub decided: bool,
    /// The same, for this reviewer's own decisions.
    pub mine: bool,
    /// Only those with a note or a tag.
    pub noted: bool,
    /// Only those with this tag.
    pub tag: Option<String>,
    /// Only those that follow an earlier answer, whose [`Found::next`] this is. Unlike an offset,
    /// it keeps its place when records leave the list or join it.
    pub after: Option<i64>,
    /// How many to pass over.
    pub offset: usize,
    /// The most to return. By default 50.
    pub limit: Option<usize>,
}

/// The answer to a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Found {
    /// How many records match, whatever the offset and the limit.
    pub total: usize,
    /// How many of them come before `records`.
    pub passed: usize,
    /// Those that were asked for.
    pub records: Vec<Record>,
    /// What to give as [`Search::after`] for the rest, if there are more.
    pub next: Option<i64>,
}

impl Project {
    /// Searches what this reviewer may see. A group of duplicates is listed once.
    pub fn search(&mut self, reviewer: &str, search: &Search) -> Result<Found> {
        let reviewer = &*self.meet(reviewer)?;
        let limit = search.limit.unwrap_or(PAGE);
        require!(limit <= limits::BATCH, "a search returns at most {} records", limits::BATCH);
        let patterns = patterns(&search.words)?;
        if !patterns.is_empty() {
            self.in_memory = Some(self.records()?);
        }
        let state = &self.state;
        let latest = |row: u32| match search.mine {
            true => state.own(row, reviewer).map(|own| own.id),
            false if state.is_blind(row, reviewer) => None,
            false => state.decided(row).next_back().map(|logged| logged.decision.id),
        };
        let is_history = search.decided || search.mine;
        let records = self.in_memory.as_ref();
        let occurs = |row: u32, pattern: &Regex| {
            let group = || std::iter::once(row).chain(state.duplicates_of(row));
            let cells =
                records.iter().flat_map(|all| group().flat_map(|row| all.row(row as usize)));
            let written = state
                .remarks_for(row, reviewer)
                .flat_map(|remark| remark.tags.iter().chain([&remark.note]));
            cells.chain(written.map(String::as_str)).any(|text| pattern.is_match(text))
        };
        let matches = |&row: &u32| {
            let remarks = || state.remarks_for(row, reviewer);
            search.standing.is_none_or(|wanted| wanted == state.standing_for(row, reviewer))
                && (!is_history || latest(row).is_some())
                && (!search.noted || remarks().next().is_some())
                && search.tag.as_ref().is_none_or(|tag| remarks().any(|it| it.tags.contains(tag)))
                && patterns.iter().all(|pattern| occurs(row, pattern))
        };
        let shown: Vec<u32> = state.shown_rows().collect();
        let mut rows: Vec<u32> = shown.into_par_iter().filter(matches).collect();
        let place = |row: u32| if is_history { -latest(row).unwrap_or(0) } else { row.into() };
        rows.sort_by_cached_key(|&row| place(row));
        let start =
            search.after.map_or(0, |after| rows.partition_point(|&row| place(row) <= after));
        let passed = start.saturating_add(search.offset).min(rows.len());
        let (page, rest) = rows[passed..].split_at(limit.min(rows.len() - passed));
        let next = page.last().filter(|_| !rest.is_empty()).map(|&last| place(last));
        Ok(Found { total: rows.len(), passed, records: self.show(reviewer, page)?, next })
    }
}

fn patterns(words: &str) -> Result<Vec<Regex>> {
    require!(words.len() <= limits::SEARCH, "a search has at most {} bytes", limits::SEARCH);
    let mut terms = Vec::new();
    for (place, part) in words.split(['"', '“', '”']).enumerate() {
        let words: Vec<String> = part.split_whitespace().map(regex::escape).collect();
        if place % 2 == 1 { terms.push(words.join(r"\s+")) } else { terms.extend(words) }
    }
    terms.retain(|term| !term.is_empty());
    let compile = |term: &String| RegexBuilder::new(term).case_insensitive(true).build();
    terms.iter().map(compile).collect::<Result<_, _>>().map_err(refused)
}
