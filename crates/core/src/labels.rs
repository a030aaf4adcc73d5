//! The labels that records came with. They play the expert, and no component is given them.

use crate::{Answer, Target};

/// A label, or none, for each record.
#[derive(Clone, Debug, PartialEq)]
pub enum Labels {
    /// Positive or negative.
    Binary(Vec<Option<bool>>),
    /// One of several classes.
    Classes {
        /// The name of each class.
        names: Vec<String>,
        /// Each record's place in `names`.
        classes: Vec<Option<u16>>,
    },
    /// A number.
    Values {
        /// Whether the lowest are sought.
        lower_is_better: bool,
        /// Each record's number.
        values: Vec<Option<f64>>,
    },
}

impl From<Vec<Option<bool>>> for Labels {
    fn from(labels: Vec<Option<bool>>) -> Self {
        Self::Binary(labels)
    }
}

impl Labels {
    /// What they are labels of.
    pub fn target(&self) -> Target {
        match *self {
            Self::Binary(_) => Target::Binary,
            Self::Classes { ref names, .. } => Target::Classes { count: names.len() as u16 },
            Self::Values { lower_is_better, .. } => Target::Value { lower_is_better },
        }
    }

    /// The number of records.
    pub fn rows(&self) -> usize {
        match self {
            Self::Binary(labels) => labels.len(),
            Self::Classes { classes, .. } => classes.len(),
            Self::Values { values, .. } => values.len(),
        }
    }

    /// The label of a record, if it has one.
    #[inline]
    pub fn get(&self, row: u32) -> Option<Answer> {
        let row = row as usize;
        match self {
            Self::Binary(labels) => labels.get(row)?.map(Answer::from),
            Self::Classes { classes, .. } => classes.get(row)?.map(Answer::Class),
            Self::Values { values, .. } => values.get(row)?.map(Answer::Value),
        }
    }

    /// Takes the label from a duplicate, and gives it to the record that stands for it, if that has
    /// none. A positive also overrules a negative.
    pub fn merge(&mut self, duplicate: usize, into: usize) {
        fn fill<T: Copy>(labels: &mut [Option<T>], duplicate: usize, into: usize) {
            labels[into] = labels[into].or(labels[duplicate].take());
        }
        match self {
            Self::Binary(labels) => labels[into] = labels[into].max(labels[duplicate].take()),
            Self::Classes { classes, .. } => fill(classes, duplicate, into),
            Self::Values { values, .. } => fill(values, duplicate, into),
        }
    }
}
