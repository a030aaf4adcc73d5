//! The Arrow schema that pandas and Polars keep in a Parquet file. Only it has the names of time
//! zones, and says which integers are durations.
//!
//! It is a FlatBuffer, laid out by Arrow's `Message.fbs` and `Schema.fbs`. Arrow's own crates
//! would double the time of a build for these few fields.

use crate::stored_type::{StoredType, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::HashMap;

pub(crate) const KEY: &str = "ARROW:schema";
const CONTINUATION: [u8; 4] = [0xff; 4];
// Members of the union `Type`.
const INT: u8 = 2;
const FLOATING_POINT: u8 = 3;
const BINARY: u8 = 4;
const UTF8: u8 = 5;
const BOOL: u8 = 6;
const DATE: u8 = 8;
const TIME: u8 = 9;
const TIMESTAMP: u8 = 10;
const FIXED_SIZE_BINARY: u8 = 15;
const DURATION: u8 = 18;

/// The timestamps and durations among the top-level columns, by name. None if it is damaged.
pub(crate) fn decode(encoded: &str) -> Option<HashMap<String, StoredType>> {
    /// Many fields could point to one long text.
    const LONGEST_NAME: usize = 1024;
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let bytes = bytes.strip_prefix(&CONTINUATION).unwrap_or(&bytes).get(4..)?;
    let fields = Place { bytes, at: 0 }.follow()?.field(2)?.follow()?.field(1)?.follow()?;
    let mut types = HashMap::new();
    for number in 0..fields.length()?.min(crate::limits::COLUMNS) {
        let field = fields.ahead(4 + 4 * number).follow()?;
        let [member] = field.field(2)?.read()?;
        if member != TIMESTAMP && member != DURATION {
            continue;
        }
        let text = |place: Place| {
            let text = place.follow()?.text().filter(|text| text.len() <= LONGEST_NAME);
            text.map(str::to_owned)
        };
        let (name, details) = (text(field.field(0)?)?, field.field(3)?.follow()?);
        // A field that has its default is left out.
        let unit = match details.field(0).and_then(Place::read) {
            Some([number]) => *TimeUnit::ALL.get(usize::from(number))?,
            None if member == DURATION => TimeUnit::Milliseconds,
            None => TimeUnit::Seconds,
        };
        let stored = match member {
            DURATION => StoredType::Duration(unit),
            _ => StoredType::Timestamp { unit, zone: details.field(1).and_then(text) },
        };
        types.insert(name, stored);
    }
    Some(types)
}

/// The schema of some columns. One with no type holds text.
pub(crate) fn encode<'a>(
    columns: impl Iterator<Item = (&'a str, Option<&'a StoredType>)>,
) -> String {
    const VERSION_5: u32 = 4;
    const SCHEMA: u32 = 1;
    let schema = vec![Value::Absent, Value::Tables(columns.map(field).collect())];
    let message = vec![Value::Scalar(VERSION_5), Value::Scalar(SCHEMA), Value::Table(schema)];
    let mut bytes = vec![0; 4];
    Value::Table(message).write(0, &mut bytes);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    BASE64_STANDARD
        .encode([&CONTINUATION, &(bytes.len() as u32).to_le_bytes(), &bytes[..]].concat())
}

fn field<'a>((name, stored): (&'a str, Option<&'a StoredType>)) -> Value<'a> {
    use Value::{Absent, Scalar, Table, Tables, Text};
    let (member, details) = match stored {
        None => (UTF8, vec![]),
        Some(StoredType::Boolean) => (BOOL, vec![]),
        Some(StoredType::Integer) => (INT, vec![Scalar(64), Scalar(1)]),
        Some(StoredType::Double) => (FLOATING_POINT, vec![Scalar(2)]),
        Some(StoredType::Bytes) => (BINARY, vec![]),
        Some(StoredType::Uuid) => (FIXED_SIZE_BINARY, vec![Scalar(16)]),
        Some(StoredType::Date) => (DATE, vec![Scalar(0)]),
        Some(StoredType::Time(unit @ TimeUnit::Milliseconds)) => {
            (TIME, vec![Scalar(*unit as u32), Scalar(32)])
        }
        Some(StoredType::Time(unit)) => (TIME, vec![Scalar(*unit as u32), Scalar(64)]),
        Some(StoredType::Duration(unit)) => (DURATION, vec![Scalar(*unit as u32)]),
        Some(StoredType::Timestamp { unit, zone }) => {
            (TIMESTAMP, vec![Scalar(*unit as u32), zone.as_deref().map_or(Absent, Text)])
        }
    };
    let mut metadata = Vec::new();
    if stored == Some(&StoredType::Uuid) {
        metadata.push(Table(vec![Text("ARROW:extension:name"), Text("arrow.uuid")]));
    }
    let (nullable, dictionary, children) = (Scalar(1), Absent, Tables(Vec::new()));
    let (member, details) = (Scalar(member.into()), Table(details));
    Table(vec![Text(name), nullable, member, details, dictionary, children, Tables(metadata)])
}

/// A place in a FlatBuffer that is being read.
#[derive(Clone, Copy)]
struct Place<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Place<'a> {
    fn ahead(self, bytes: usize) -> Self {
        Self { at: self.at.saturating_add(bytes), ..self }
    }

    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.bytes.get(self.at..)?.first_chunk().copied()
    }

    fn length(self) -> Option<usize> {
        Some(u32::from_le_bytes(self.read()?) as usize)
    }

    /// What the offset here points to.
    fn follow(self) -> Option<Self> {
        Some(self.ahead(self.length()?))
    }

    fn text(self) -> Option<&'a str> {
        str::from_utf8(self.bytes.get(self.ahead(4).at..)?.get(..self.length()?)?).ok()
    }

    /// A field of the table here, which starts with the distance back to the list of their places.
    fn field(self, number: usize) -> Option<Self> {
        let back = i32::from_le_bytes(self.read()?) as isize;
        let places = Self { at: self.at.checked_add_signed(back.checked_neg()?)?, ..self };
        let short = |at| places.ahead(at).read().map(u16::from_le_bytes).map(usize::from);
        let entry = 4 + 2 * number;
        let place = short(entry).filter(|&place| place > 0 && Some(entry) < short(0))?;
        Some(self.ahead(place))
    }
}

/// A part of a FlatBuffer that is being written. Every field of a table gets four bytes, of which
/// a reader of a shorter number takes the first.
enum Value<'a> {
    Absent,
    Scalar(u32),
    Text(&'a str),
    Table(Vec<Value<'a>>),
    Tables(Vec<Value<'a>>),
}

impl Value<'_> {
    /// Fills the four bytes at `slot`, with the value or with the offset of what it appends.
    fn write(&self, slot: usize, out: &mut Vec<u8>) {
        let fill = |out: &mut Vec<u8>, number: usize| {
            out[slot..slot + 4].copy_from_slice(&(number as u32).to_le_bytes());
        };
        out.resize(out.len().next_multiple_of(4), 0);
        let start = out.len();
        let (first_word, members) = match self {
            Self::Absent => return,
            Self::Scalar(number) => return fill(out, *number as usize),
            Self::Text(text) => (text.len(), &[][..]),
            Self::Tables(tables) => (tables.len(), &tables[..]),
            Self::Table(fields) => {
                let sizes = [4 + 2 * fields.len(), 4 + 4 * fields.len()];
                let place = |(number, field)| {
                    if matches!(field, &Self::Absent) { 0 } else { 4 + 4 * number }
                };
                let shorts = sizes.into_iter().chain(fields.iter().enumerate().map(place));
                out.extend(shorts.flat_map(|short: usize| (short as u16).to_le_bytes()));
                out.resize(out.len().next_multiple_of(4), 0);
                (out.len() - start, &fields[..])
            }
        };
        let own = out.len();
        fill(out, own - slot);
        out.extend((first_word as u32).to_le_bytes());
        if let Self::Text(text) = self {
            out.extend(text.bytes().chain([0]));
        }
        out.resize(out.len() + 4 * members.len(), 0);
        for (number, member) in members.iter().enumerate() {
            member.write(own + 4 + 4 * number, out);
        }
    }
}
