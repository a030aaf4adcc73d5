//! Rows by class, so that a draw can take its share of each.

use rand::seq::index;
use rarefind_core::{Answer, Labels, Seed};

/// The labelled rows of each class, ascending. Of two classes the positives come first. Rows with
/// a number are all in one stratum.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Strata<'a> {
    labels: &'a Labels,
    lists: Vec<Vec<u32>>,
}

impl<'a> Strata<'a> {
    pub fn of(rows: impl Iterator<Item = u32>, labels: &'a Labels) -> Self {
        let mut lists = vec![Vec::new(); labels.target().class_count().max(1)];
        for row in rows {
            match labels.get(row) {
                Some(Answer::Positive | Answer::Value(_)) => lists[0].push(row),
                Some(Answer::Negative) => lists[1].push(row),
                Some(Answer::Class(class)) => lists[usize::from(class)].push(row),
                Some(Answer::Skip) | None => {}
            }
        }
        Self { labels, lists }
    }

    /// What the rows of a stratum are called.
    pub fn name(&self, stratum: usize) -> String {
        match self.labels {
            Labels::Binary(_) => ["positives", "negatives"][stratum].to_owned(),
            Labels::Classes { names, .. } => format!("rows of the class `{}`", names[stratum]),
            Labels::Values { .. } => "rows".to_owned(),
        }
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.lists.iter().map(Vec::len).collect()
    }

    /// Stratum after stratum.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        self.lists.iter().flatten().copied()
    }

    /// So many random rows of each stratum.
    pub fn draw(&self, sizes: &[usize], seed: Seed) -> Self {
        let draw = |(stratum, rows): (usize, &Vec<u32>)| {
            draw_from(rows, sizes[stratum], seed.named(&self.name(stratum)))
        };
        Self { labels: self.labels, lists: self.lists.iter().enumerate().map(draw).collect() }
    }

    /// So many random rows, of whichever strata.
    pub fn draw_any(&self, count: usize, seed: Seed) -> Self {
        let mut rows: Vec<u32> = self.rows().collect();
        rows.sort();
        Self::of(draw_from(&rows, count, seed).into_iter(), self.labels)
    }

    /// Removes rows that are among these.
    pub fn remove(&mut self, taken: &Self) {
        for (rows, taken) in self.lists.iter_mut().zip(&taken.lists) {
            let mut taken = taken.iter().peekable();
            rows.retain(|row| taken.next_if_eq(&row).is_none());
        }
    }
}

/// Some of the rows, ascending.
fn draw_from(rows: &[u32], count: usize, seed: Seed) -> Vec<u32> {
    let places = index::sample(&mut seed.rng(), rows.len(), count.min(rows.len()));
    let mut drawn: Vec<u32> = places.into_iter().map(|place| rows[place]).collect();
    drawn.sort_unstable();
    drawn
}
