//! Rows of `index:value` pairs.

mod rows;

pub(crate) use rows::PairRows;

use crate::cell::{leading_number, quoted};
use crate::limits;
use crate::precision::narrow;
use anyhow::{Result, bail, ensure};

/// Compressed sparse rows, under the file's own indices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pairs {
    ends: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f32>,
    /// One more than the highest index, even if its value was zero.
    width: usize,
    uses_index_zero: bool,
}

impl Pairs {
    /// Adds a row from text such as `3:0.5 7:1`.
    pub fn push_row(&mut self, text: &str) -> Result<()> {
        let start = self.indices.len();
        let (mut rest, mut next, mut ascending) = (text.as_bytes().trim_ascii_start(), 0, true);
        while !rest.is_empty() {
            let Some((index, value, after)) = leading_pair(rest) else {
                let mut words = text[text.len() - rest.len()..].split_ascii_whitespace();
                let word = words.next().unwrap_or_default();
                // SVMlight's query identifier groups rows for ranking, and is no feature.
                ensure!(word.starts_with("qid:"), fault_in(word));
                rest = rest[word.len()..].trim_ascii_start();
                continue;
            };
            ascending &= index >= next;
            next = index + 1;
            self.width = self.width.max(next as usize);
            self.uses_index_zero |= index == 0;
            if value != 0.0 {
                self.indices.push(index);
                self.values.push(value);
            }
            rest = after.trim_ascii_start();
        }
        if !ascending {
            self.sort_from(start)?;
        }
        self.ends.push(self.indices.len());
        Ok(())
    }

    #[cold]
    fn sort_from(&mut self, start: usize) -> Result<()> {
        let mut row: Vec<_> = self.indices.drain(start..).zip(self.values.drain(start..)).collect();
        row.sort_by_key(|&(index, _)| index);
        if let Some(twice) = row.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!("the column index {} occurs twice", twice[0].0);
        }
        self.indices.extend(row.iter().map(|pair| pair.0));
        self.values.extend(row.iter().map(|pair| pair.1));
        Ok(())
    }
}

/// The values that a sound row has at some ascending indices, to every digit.
pub(crate) fn exact_values(text: &str, indices: &[usize]) -> Vec<f64> {
    let mut values = vec![0.0; indices.len()];
    for (index, value) in text.split_ascii_whitespace().filter_map(|pair| pair.split_once(':')) {
        if let Some(at) = index.parse().ok().and_then(|index| indices.binary_search(&index).ok()) {
            values[at] = value.parse().unwrap_or_default();
        }
    }
    values
}

#[inline]
fn leading_pair(bytes: &[u8]) -> Option<(u32, f32, &[u8])> {
    let (mut index, mut digits) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = bytes.get(digits) {
        index = index * 10 + u32::from(digit - b'0');
        digits += 1;
        if index > limits::INDEX {
            return None;
        }
    }
    let number = bytes[digits..].strip_prefix(b":").filter(|_| digits > 0)?;
    let (value, length) = match number {
        [digit @ b'0'..=b'9', b' ', ..] => (f32::from(digit - b'0'), 1),
        _ => leading_number(number).map(|(value, length)| (narrow(value), length))?,
    };
    let rest = &number[length..];
    (value.is_finite() && rest.first().is_none_or(u8::is_ascii_whitespace))
        .then_some((index, value, rest))
}

fn fault_in(word: &str) -> String {
    let Some((index, value)) = word.split_once(':') else {
        return format!("{} is not an index:value pair", quoted(word));
    };
    if index.is_empty() || !index.bytes().all(|byte| byte.is_ascii_digit()) {
        return format!("the column index {} is not a whole number from 0 up", quoted(index));
    }
    if index.parse().ok().is_none_or(|index: u32| index > limits::INDEX) {
        return format!(
            "the column index {} is past the limit of {}",
            quoted(index),
            limits::INDEX
        );
    }
    let cause = match value.parse::<f64>() {
        Ok(number) if number.is_nan() => "is NaN, not a number",
        Ok(number) if number.is_infinite() => "is infinite",
        _ => "is not a number",
    };
    format!("the value of {} {cause}", quoted(word))
}
