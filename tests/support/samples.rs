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

/// One of three classes, by the largest of a row's first three values.
pub fn class(row: u32) -> &'static str {
    let largest = (0..3).max_by(|&a, &b| value(row, a).total_cmp(&value(row, b)));
    ["ash", "elm", "oak"][largest.unwrap_or(0) as usize]
}

/// A number from about −10 to −8 that follows a row's first two values, to two decimals.
pub fn score(row: u32) -> f64 {
    let exact = (4.0 * value(row, 0)).sin() * value(row, 1) - 9.0;
    (100.0 * exact).round() / 100.0
}

fn five_columns(rows: u32, heading: &str, last: impl Fn(u32) -> String) -> String {
    let mut text = format!("x0,x1,x2,x3,x4,{heading}\n");
    for row in 0..rows {
        text.extend((0..5).map(|column| format!("{:.4},", value(row, column))));
        text += &(last(row) + "\n");
    }
    text
}

/// A CSV file whose `label` is each row's [`class`].
pub fn with_class(rows: u32) -> String {
    five_columns(rows, "label", |row| class(row).to_owned())
}

/// A CSV file with each row's [`score`].
pub fn with_score(rows: u32) -> String {
    five_columns(rows, "score", |row| score(row).to_string())
}
