//! What each column of a Parquet file holds, and its integers and bytes as text.

use crate::cell::{
    DAY, spell_bytes, spell_duration, spell_moment, spell_number, spell_time, spell_uuid,
};
use crate::stored_type::{StoredType, TimeUnit};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};
use parquet::basic::{self, ConvertedType, LogicalType, Type};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use std::fmt::Write;

/// One column of the file.
pub(super) struct Leaf {
    pub descriptor: ColumnDescPtr,
    /// The type of each value. None for text, and for the numbers that an export has no type for.
    pub stored: Option<StoredType>,
    zone: Option<TimeZone>,
}

impl Leaf {
    /// `in_arrow` is what the file's Arrow schema says of the column.
    pub fn new(descriptor: ColumnDescPtr, in_arrow: Option<&StoredType>) -> Self {
        let mut stored = stored_type(&descriptor);
        match (&mut stored, in_arrow) {
            (Some(StoredType::Integer), Some(StoredType::Duration(_))) => {
                stored = in_arrow.cloned()
            }
            (
                Some(StoredType::Timestamp { zone: Some(zone), .. }),
                Some(StoredType::Timestamp { zone: Some(named), .. }),
            ) => zone.clone_from(named),
            _ => {}
        }
        // Where the system does not know the zone, the same instants are shown in UTC.
        let zone = match &stored {
            Some(StoredType::Timestamp { zone: Some(name), .. }) => {
                Some(DateTimeParser::new().parse_time_zone(name).unwrap_or(TimeZone::UTC))
            }
            _ => None,
        };
        Self { descriptor, stored, zone }
    }

    pub fn is_list(&self) -> bool {
        self.descriptor.max_rep_level() > 0
    }

    pub fn integer(&self, value: i128, out: &mut String) {
        let time = match &self.stored {
            Some(StoredType::Date) => spell_moment(value * DAY, None),
            Some(StoredType::Time(unit)) => Some(spell_time(value * unit.nanoseconds())),
            Some(StoredType::Duration(unit)) => Some(spell_duration(value * unit.nanoseconds())),
            Some(StoredType::Timestamp { unit, .. }) => self.moment(value * unit.nanoseconds()),
            _ => None,
        };
        let is_decimal = self.descriptor.converted_type() == ConvertedType::DECIMAL;
        match (time, is_decimal.then(|| self.descriptor.type_scale() as usize)) {
            (Some(time), _) => out.write_str(&time),
            (None, Some(scale @ 1..=38)) => {
                let (size, one) = (value.unsigned_abs(), 10_u128.pow(scale as u32));
                let sign = if value < 0 { "-" } else { "" };
                write!(out, "{sign}{}.{:0scale$}", size / one, size % one)
            }
            _ => write!(out, "{value}"),
        }
        .expect("a string has room");
    }

    fn moment(&self, nanoseconds: i128) -> Option<String> {
        let Some(zone) = &self.zone else { return spell_moment(nanoseconds, None) };
        let instant = i64::try_from(nanoseconds.div_euclid(1_000_000_000)).ok();
        let instant = instant.and_then(|second| Timestamp::from_second(second).ok());
        // Before the railways, offsets had seconds, which few programs read.
        let offset = instant.map(|it| zone.to_offset(it)).filter(|it| it.seconds() % 60 == 0);
        spell_moment(nanoseconds, Some(offset.unwrap_or(Offset::UTC)))
    }

    pub fn binary(&self, bytes: &[u8], out: &mut String) {
        let is_decimal = self.descriptor.converted_type() == ConvertedType::DECIMAL;
        match (&self.stored, self.descriptor.logical_type_ref(), bytes) {
            (Some(StoredType::Bytes), ..) => spell_bytes(bytes, out),
            (Some(StoredType::Uuid), ..) if bytes.len() == 16 => spell_uuid(bytes, out),
            (_, Some(LogicalType::Float16), &[low, high]) => {
                spell_number(half::f16::from_le_bytes([low, high]).to_f32(), out)
            }
            (_, _, [first, rest @ ..]) if is_decimal && rest.len() < 16 => {
                let signed = i128::from(*first as i8);
                let value = rest.iter().fold(signed, |value, &byte| value << 8 | i128::from(byte));
                self.integer(value, out)
            }
            _ => match simdutf8::basic::from_utf8(bytes) {
                Ok(text) => out.push_str(text),
                Err(_) => spell_bytes(bytes, out),
            },
        }
    }
}

fn stored_type(leaf: &ColumnDescriptor) -> Option<StoredType> {
    use ConvertedType::*;
    let unit_of = |unit: &basic::TimeUnit| match unit {
        basic::TimeUnit::MILLIS => TimeUnit::Milliseconds,
        basic::TimeUnit::MICROS => TimeUnit::Microseconds,
        basic::TimeUnit::NANOS => TimeUnit::Nanoseconds,
    };
    let timestamp = |unit, is_instant: bool| StoredType::Timestamp {
        unit,
        zone: is_instant.then(|| "UTC".to_owned()),
    };
    Some(match (leaf.logical_type_ref(), leaf.converted_type(), leaf.physical_type()) {
        (Some(LogicalType::Uuid), ..) => StoredType::Uuid,
        (Some(LogicalType::Timestamp(it)), ..) => {
            timestamp(unit_of(&it.unit), it.is_adjusted_to_u_t_c)
        }
        (Some(LogicalType::Time(it)), ..) => StoredType::Time(unit_of(&it.unit)),
        (_, TIME_MILLIS, _) => StoredType::Time(TimeUnit::Milliseconds),
        (_, TIME_MICROS, _) => StoredType::Time(TimeUnit::Microseconds),
        (_, TIMESTAMP_MILLIS, _) => timestamp(TimeUnit::Milliseconds, true),
        (_, TIMESTAMP_MICROS, _) => timestamp(TimeUnit::Microseconds, true),
        (_, _, Type::INT96) => timestamp(TimeUnit::Microseconds, false),
        (_, DATE, _) => StoredType::Date,
        (_, INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16, _)
        | (None, NONE, Type::INT32 | Type::INT64) => StoredType::Integer,
        (_, _, Type::BOOLEAN) => StoredType::Boolean,
        (_, _, Type::FLOAT | Type::DOUBLE) => StoredType::Double,
        (None, NONE, Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => StoredType::Bytes,
        _ => return None,
    })
}
