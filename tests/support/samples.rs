//! Made-up records, of which every tenth is positive.

use rarefind::Seed;
use std::ops::Range;

/// The size of the usual pool.
pub const ROWS: u32 = 300;

pub fn is_positive(row: u32) -> bool {
    row.is_multiple_of(10)
}

/// The labels of a file that has them all, and right.
pub fn truth(row: u32) -> Option<bool> {
    Some(is_positive(row))
}

/// From 0 to 1, and a little higher in a positive.
pub fn value(row: u32, column: u64) -> f64 {
    Seed(row.into()).at(column).unit() + if is_positive(row) { 0.15 } else { 0.0 }
}

fn cell(label: Option<bool>) -> &'static str {
    label.map_or("", |positive| if positive { "1" } else { "0" })
}

/// A CSV file of 20 columns of numbers, with the labels that `label` gives.
pub fn pool(rows: u32, label: impl Fn(u32) -> Option<bool>) -> String {
    let mut text: String = (0..20).map(|column| format!("x{column},")).collect();
    text += "label\n";
    for row in 0..rows {
        text.extend((0..20).map(|column| format!("{:.4},", value(row, column))));
        text.extend([cell(label(row)), "\n"]);
    }
    text
}

/// A CSV file of abstracts in made-up words. The positive ones also mention zinc and colds.
pub fn abstracts(rows: Range<u32>, label: impl Fn(u32) -> Option<bool>) -> String {
    let words = |row: u32, places: Range<u64>| {
        let word = |place| {
            let stem = Seed(Seed(row.into()).at(place).0 % 150);
            (0..6).map(|at| char::from(b'a' + (stem.at(at).0 % 26) as u8)).collect::<String>()
        };
        places.map(word).collect::<Vec<_>>().join(" ")
    };
    let line = |row| {
        let topic = if is_positive(row) { "zinc shortened colds" } else { "" };
        format!("{},{} {topic},{}\n", words(row, 0..6), words(row, 6..20), cell(label(row)))
    };
    "title,abstract,label\n".to_owned() + &rows.map(line).collect::<String>()
}

/// A CSV file with nothing but the labels.
pub fn labels(rows: u32) -> String {
    let line = |row| format!("{}\n", cell(truth(row)));
    "label\n".to_owned() + &(0..rows).map(line).collect::<String>()
}

/// A LIBSVM file of 1024 bits to a row. The first 40 are more often set in a positive.
pub fn fingerprints(rows: u32) -> String {
    let mut text = String::new();
    for row in 0..rows {
        text += if is_positive(row) { "+1" } else { "-1" };
        for bit in 0..1024 {
            let chance = if is_positive(row) && bit < 40 { 0.2 } else { 0.04 };
            if Seed(row.into()).at(bit).unit() < chance {
                text += &format!(" {}:1", bit + 1);
            }
        }
        text += "\n";
    }
    text
}

/// A NumPy file with 32 floats to a row.
pub fn vectors(rows: u32) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, 32), }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:117}\n").bytes());
    for row in 0..rows {
        bytes.extend((0..32).flat_map(|column| (value(row, column) as f32).to_le_bytes()));
    }
    bytes
}
