//! Which values of a record stand out in their columns.

use anyhow::Result;
use rarefind_core::{Categories, Numbers, Row, Storage, Table};
use rarefind_formats::Records;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// The most records whose values set what is usual for a number.
const SAMPLED: usize = 10_000;
/// One value in this many is unusual at most: at each end of a number's range, or of a category.
const ONE_IN: usize = 40;

/// How a value stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unusual {
    /// It is in the top 2.5%, and over 1.5 interquartile ranges above the upper quartile.
    High,
    /// The same at the low end.
    Low,
    /// Under 2.5% of the records have it, in a column where most have a commoner value.
    Rare,
}

/// What is usual in the columns that are learnt from. It is stored, so that showing one record
/// reads no other.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Usual {
    ranges: BTreeMap<String, [f32; 2]>,
    /// The common values of each category, in lower case.
    levels: BTreeMap<String, Vec<String>>,
}

impl Usual {
    pub fn new(table: &Table) -> Self {
        let is_dense = |numbers: &&Numbers| matches!(numbers.matrix.storage(), Storage::Dense(_));
        let ranges = table.numbers.par_iter().filter(is_dense).flat_map(|numbers| {
            let named = numbers.names.par_iter().enumerate();
            named.filter_map(|(column, name)| Some((name.clone(), range(numbers, column)?)))
        });
        let levels = table.categories.iter().filter_map(|it| Some((it.name.clone(), common(it)?)));
        Self { ranges: ranges.collect(), levels: levels.collect() }
    }

    /// A function from a place in `records` and a column's name to how that cell stands out.
    pub fn compare(&self, records: &Records) -> Result<impl Fn(usize, &str) -> Option<Unusual>> {
        let is_empty = self.ranges.is_empty() && self.levels.is_empty() || records.is_empty();
        let table = if is_empty { Table::default() } else { records.dataset()?.table };
        let mut found: HashMap<String, Vec<Option<Unusual>>> = HashMap::new();
        if let Some(numbers) = &table.numbers {
            for (column, name) in numbers.names.iter().enumerate() {
                let Some(&[low, high]) = self.ranges.get(name) else { continue };
                let judge = |row| match value(numbers, row, column) {
                    value if value > high => Some(Unusual::High),
                    value => (value < low).then_some(Unusual::Low),
                };
                found.insert(name.clone(), (0..table.rows).map(judge).collect());
            }
        }
        for Categories { name, levels, codes } in &table.categories {
            let Some(common) = self.levels.get(name) else { continue };
            let judge = |&code: &u32| {
                let level = levels.get(code as usize)?.to_lowercase();
                (!common.contains(&level)).then_some(Unusual::Rare)
            };
            found.insert(name.clone(), codes.iter().map(judge).collect());
        }
        Ok(move |at: usize, name: &str| found.get(name)?[at])
    }
}

fn value(numbers: &Numbers, row: usize, column: usize) -> f32 {
    match numbers.matrix.row(row as u32) {
        Row::Dense(values) => values[column],
        _ => f32::NAN,
    }
}

fn range(numbers: &Numbers, column: usize) -> Option<[f32; 2]> {
    let rows = numbers.matrix.rows();
    let sample = (0..rows).step_by(rows.div_ceil(SAMPLED).max(1));
    let mut values: Vec<f32> = sample.map(|row| value(numbers, row, column)).collect();
    values.retain(|value| value.is_finite());
    values.sort_unstable_by(f32::total_cmp);
    let last = values.len().checked_sub(1)?;
    let ends = |from_end: usize| [values[from_end], values[last - from_end]];
    let ([lower, upper], [low, high]) = (ends(last / 4), ends(last.div_ceil(ONE_IN)));
    let reach = 1.5 * (upper - lower);
    Some([low.min(lower - reach).max(f32::MIN), high.max(upper + reach).min(f32::MAX)])
}

fn common(Categories { levels, codes, .. }: &Categories) -> Option<Vec<String>> {
    let mut counts = vec![0; levels.len()];
    codes.iter().for_each(|&code| counts.get_mut(code as usize).into_iter().for_each(|n| *n += 1));
    let total: usize = counts.iter().sum();
    let common = || levels.iter().zip(&counts).filter(|(_, count)| *count * ONE_IN >= total);
    let covered: usize = common().map(|(_, count)| count).sum();
    (covered * 2 > total).then(|| common().map(|(level, _)| level.to_lowercase()).collect())
}
