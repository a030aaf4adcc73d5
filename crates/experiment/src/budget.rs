//! The number of queries, as a count or in proportion to the pool.

use crate::Counts;
use serde::{Deserialize, Serialize};
use std::fmt;
use toml::Value;

/// A number of rows: the most queries in a run, the size of a batch, and the like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Budget {
    /// So many: `100`.
    Queries(usize),
    /// So many for each positive that is to be found: `"2P"`.
    PerPositive(f64),
    /// This percentage of the pool: `"10%"`.
    Percent(f64),
}

impl Budget {
    /// The number of queries on a pool with these rows to ask about.
    pub fn queries(self, open: Counts) -> usize {
        let wanted = match self {
            Self::Queries(queries) => queries,
            Self::PerPositive(each) => (each * open.positives as f64).round() as usize,
            Self::Percent(percent) => (percent * open.rows() as f64 / 100.0).round() as usize,
        };
        wanted.max(1).min(open.rows())
    }
}

impl std::str::FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let before = |unit: char| {
            let number: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
            (number.is_finite() && number > 0.0).then_some(number)
        };
        let queries = text.parse().ok().filter(|&queries: &i64| queries > 0);
        (queries.map(|queries| Self::Queries(queries as usize)))
            .or(before('P').map(Self::PerPositive))
            .or(before('%').map(Self::Percent))
            .ok_or(format!(
                "must be at least 1 query, a share of the pool such as \"10%\", \
                 or a multiple of its positives such as \"2P\", not {text}"
            ))
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Queries(queries) => write!(formatter, "{queries}"),
            Self::PerPositive(each) => write!(formatter, "{each}P"),
            Self::Percent(percent) => write!(formatter, "{percent}%"),
        }
    }
}

impl TryFrom<Value> for Budget {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Budget> for Value {
    fn from(budget: Budget) -> Self {
        match budget {
            Budget::Queries(queries) => Self::Integer(queries.try_into().unwrap_or(i64::MAX)),
            _ => budget.to_string().into(),
        }
    }
}
