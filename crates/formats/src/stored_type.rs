//! The type that a Parquet file gave a column, which an export gives it back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum StoredType {
    Boolean,
    Integer,
    Double,
    Bytes,
    Uuid,
    Date,
    Time(TimeUnit),
    Duration(TimeUnit),
    /// With a zone it is an instant, and with none what a clock on the wall showed.
    Timestamp {
        unit: TimeUnit,
        zone: Option<String>,
    },
}

/// Numbered as Arrow numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TimeUnit {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

impl TimeUnit {
    pub const ALL: [Self; 4] =
        [Self::Seconds, Self::Milliseconds, Self::Microseconds, Self::Nanoseconds];

    pub fn nanoseconds(self) -> i128 {
        1000_i128.pow(Self::Nanoseconds as u32 - self as u32)
    }
}
