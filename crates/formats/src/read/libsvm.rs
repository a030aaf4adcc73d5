//! LIBSVM and SVMlight: a label, and then `index:value` pairs.

use super::Reading;
use super::text::{Block, Text};
use crate::Sheet;
use crate::cell::quoted;
use crate::pairs::{PairRows, Pairs};
use crate::sheet::Convention;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

pub(super) fn read(text: Text, reading: &Reading) -> Result<Sheet> {
    let mut sheet = Sheet::new(&reading.source, &["label", "features"])?;
    sheet.convention = Convention::Libsvm;
    sheet.streamed.pairs = reading.planner.map(|_| PairRows::default());
    text.for_each_batch(|blocks| {
        let parse = |block| parse(block, sheet.fragment(), reading);
        for parsed in blocks.par_iter().map(parse).collect::<Vec<_>>() {
            let (fragment, pairs) = parsed?;
            sheet.append(fragment);
            if let Some(rows) = &mut sheet.streamed.pairs {
                rows.push(&pairs);
            }
        }
        reading.hand_over(&mut sheet)
    })?;
    Ok(sheet)
}

fn parse(block: &Block, mut sheet: Sheet, reading: &Reading) -> Result<(Sheet, Pairs)> {
    let mut pairs = Pairs::default();
    for (number, line) in block.lines() {
        let line = line.split_once('#').map_or(line, |(data, _comment)| data).trim_ascii();
        if line.is_empty() {
            continue;
        }
        let (label, features) = match line.split_once([' ', '\t']).unwrap_or((line, "")) {
            (first, _) if first.contains(':') => ("", line),
            (label, features) => (label, features.trim_ascii_start()),
        };
        let checked = check_label(label).and_then(|()| pairs.push_row(features));
        checked.with_context(|| reading.source.at(number))?;
        sheet.columns[0].push(label);
        if reading.planner.is_none() {
            sheet.columns[1].push(features);
        }
        sheet.lines.push(number);
        sheet.rows += 1;
    }
    Ok((sheet, pairs))
}

fn check_label(label: &str) -> Result<()> {
    if label.is_empty() || label.parse().is_ok_and(f64::is_finite) {
        return Ok(());
    }
    ensure!(
        !label.split(',').all(|part| part.parse::<i64>().is_ok()),
        "the row has several labels, {}; multi-label files are not supported",
        quoted(label)
    );
    anyhow::bail!("the label {} is not a number", quoted(label))
}
