//! Groups the records that are one publication.
//!
//! Hiding a different work loses it, while showing one twice costs a moment, so a pair that is in
//! doubt stays apart, and is returned for a person to settle.
//!
//! `candidates` pairs each record with a few neighbours in four sorted orders, which takes
//! O(n log n) time however many records share a title. `comparison` sets the fields of a pair side
//! by side, `verdict` weighs them, and `groups` joins the pairs that are one work.

mod author;
mod candidates;
mod columns;
mod comparison;
mod doi;
mod groups;
mod journal;
mod locator;
mod spelling;
mod summary;
mod title;
mod title_notes;
mod verdict;
mod work;

pub use comparison::Difference;
pub use summary::is_abstract;

use crate::Records;
use columns::Columns;
use comparison::Comparison;
use groups::Groups;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::HashSet;
use work::Work;

/// The duplicates among some records.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Duplicates {
    /// For each record, the row that is shown in its place, or none if it is shown itself. The
    /// first record of a group that has an abstract is the one shown.
    pub duplicate_of: Vec<Option<u32>>,
    /// The pairs that are kept apart but may be one work, in the order of their rows. Two groups
    /// have one pair at most.
    pub doubtful: Vec<DoubtfulPair>,
}

/// Two records that may be one work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DoubtfulPair {
    /// Their rows, the lower first.
    pub rows: [u32; 2],
    /// What differs between them. If nothing does, they have too few fields to tell by.
    pub differences: Vec<Difference>,
}

impl DoubtfulPair {
    /// Says what differs between the two records of each of any pairs.
    pub fn compare(records: &Records, pairs: impl IntoIterator<Item = [u32; 2]>) -> Vec<Self> {
        let columns = Columns::new(records);
        let differences = |rows: [u32; 2]| {
            let columns = columns.as_ref()?;
            let [a, b] = rows.map(|row| Work::new(columns, row as usize));
            Some(Comparison::new(&a, &b).differences())
        };
        let pair = |rows| Self { rows, differences: differences(rows).unwrap_or_default() };
        pairs.into_iter().map(pair).collect()
    }
}

/// For each record, the row that is shown in its place. See [`find_duplicates`].
pub fn duplicates(records: &Records) -> Vec<Option<u32>> {
    find_duplicates(records).duplicate_of
}

/// Groups the records that are one publication, and lists the pairs that are in doubt. A table of
/// anything else has neither.
pub fn find_duplicates(records: &Records) -> Duplicates {
    let Some(columns) = Columns::new(records) else {
        return Duplicates { duplicate_of: vec![None; records.len()], doubtful: Vec::new() };
    };
    let works: Vec<Work> =
        (0..records.len()).into_par_iter().map(|row| Work::new(&columns, row)).collect();
    let pairs = candidates::likely_pairs(&works);
    let mut groups = Groups::new(&works);
    for pair in &pairs {
        groups.join_if_one_work(pair);
    }

    let mut listed = HashSet::new();
    let mut doubtful = Vec::new();
    for pair in &pairs {
        let [a, b] = pair.rows.map(|row| groups.root(row));
        if a != b && listed.insert((a.min(b), a.max(b))) {
            let differences =
                Comparison::new(&works[pair.rows[0]], &works[pair.rows[1]]).differences();
            doubtful.push(DoubtfulPair { rows: pair.rows.map(|row| row as u32), differences });
        }
    }
    doubtful.sort_unstable_by_key(|pair| pair.rows);
    Duplicates { duplicate_of: groups.duplicate_of(), doubtful }
}
