//! Tells text, identifiers and categories apart, by all their cells and not by their order.

use crate::cell::{category_key, is_blank};
use crate::{ColumnKind, names};
use rarefind_core::Strings;
use std::collections::{BTreeMap, HashMap};

/// How varied a column is goes by a sample of this many cells, as a model meets no more labels.
const SAMPLE: usize = 2000;

pub(super) fn kind_of_words(heading: &str, cells: &Strings) -> ColumnKind {
    let filled = || cells.iter().filter(|cell| !is_blank(cell));
    let (all, words) =
        filled().fold((0, 0), |(all, words), cell| (all + 1, words + words_in(cell)));
    let mean_words = words as f64 / all as f64;
    if mean_words >= 8.0 {
        return ColumnKind::Text;
    }
    let count = all.min(SAMPLE) as f64;
    let levels = levels_in_sample(filled(), count / all as f64);
    let varied = levels * 2.0 > count;
    let unique = all > 2 && levels * 10.0 >= count * 9.0;
    if names::may_identify(heading) && unique && mean_words < 5.0 {
        ColumnKind::Identifier
    } else if mean_words >= 3.0 && (levels > 50.0 || names::is_text(heading))
        || varied && (mean_words >= 2.5 || names::is_text(heading))
        || unique && mean_words >= 2.0
    {
        ColumnKind::Text
    } else if unique {
        ColumnKind::Identifier
    } else {
        ColumnKind::Category
    }
}

/// How many levels to expect in a random sample that takes this share of the cells.
fn levels_in_sample<'a>(cells: impl Iterator<Item = &'a str>, share: f64) -> f64 {
    let mut spellings: HashMap<&str, i32> = HashMap::new();
    cells.for_each(|cell| *spellings.entry(cell).or_default() += 1);
    let mut levels: HashMap<String, i32> = HashMap::with_capacity(spellings.len());
    for (cell, count) in spellings {
        *levels.entry(category_key(cell)).or_default() += count;
    }
    // Summed in the order of the sizes, since that of a hash table differs from run to run.
    let mut sizes: BTreeMap<i32, f64> = BTreeMap::new();
    levels.into_values().for_each(|size| *sizes.entry(size).or_default() += 1.0);
    sizes.into_iter().map(|(size, levels)| levels * (1.0 - (1.0 - share).powi(size))).sum()
}

/// Scripts that are written without spaces have a word in about every two letters.
fn words_in(cell: &str) -> usize {
    const MOST: usize = 40;
    let unspaced = |letter: &char| matches!(letter, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}');
    let spaced = cell.split_whitespace().take(MOST).count();
    if spaced == MOST || cell.is_ascii() {
        return spaced;
    }
    spaced.max(cell.chars().take(2 * MOST).filter(unspaced).count() / 2)
}
