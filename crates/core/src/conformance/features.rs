//! Features on a table of each kind. They may refuse some kinds, but not all.

use crate::{Categories, Matrix, Numbers, Seed, Spec, Table, Text, TextRole};
use anyhow::{Context, Result, ensure};
use std::sync::Arc;

const FITTED: usize = 30;
const ADDED: usize = 6;

/// A whole number below `limit`. Added rows go past it, as new data does.
fn draw(row: usize, column: usize, limit: usize) -> usize {
    let limit = if row < FITTED { limit } else { 2 * limit };
    (Seed(row as u64).at(column as u64).0 % limit as u64) as usize
}

fn matrix(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f32) -> Arc<Matrix> {
    let values = (0..rows * columns).map(|at| cell(at / columns, at % columns));
    Arc::new(Matrix::dense(rows, columns, values.collect()))
}

fn tables(rows: usize) -> [(&'static str, Table); 4] {
    let numbers = Some(Numbers {
        names: ["constant", "gaps", "size"].map(String::from).into(),
        matrix: matrix(rows, 3, |row, column| match column {
            0 => 7.0,
            1 if row % 5 == 0 => f32::NAN,
            _ => draw(row, column, 50) as f32 - 10.0,
        }),
    });
    let code = |row| if row == 2 { Categories::MISSING } else { draw(row, 9, 2) as u32 };
    let categories = vec![Categories {
        name: "colour".to_owned(),
        levels: ["red", "green", "blue", "grey"].map(String::from).into(),
        codes: (0..rows).map(code).collect(),
    }];
    const WORDS: [&str; 12] = [
        "trial", "dose", "mice", "Café", "risk", "heart", "blood", "sleep", "child", "review",
        "placebo", "cohort",
    ];
    let words = |row| (0..row % 7).map(|at| WORDS[draw(row, at, 6)]).collect::<Vec<_>>().join(" ");
    let cells = Arc::new((0..rows).map(words).collect());
    let texts = vec![Text { name: "title".to_owned(), role: TextRole::Title, cells }];
    let vectors = vec![matrix(rows, 4, |row, column| draw(row, column, 9) as f32 / 4.0)];
    let bits = vec![matrix(rows, 200, |row, column| f32::from(draw(row, column, 8) == 0))];
    let empty = || Table { rows, ..Table::default() };
    [
        ("numbers and categories", Table { numbers, categories, ..empty() }),
        ("text", Table { texts, ..empty() }),
        ("vectors", Table { vectors, ..empty() }),
        ("fingerprints", Table { vectors: bits, ..empty() }),
    ]
}

pub(super) fn examine(spec: &Spec) -> Result<()> {
    let build = |table: Table| -> Result<Vec<Vec<f32>>> {
        let matrix = spec.features()?.build(table, FITTED)?.matrix;
        Ok((0..matrix.rows() as u32)
            .map(|row| matrix.row(row).to_dense(matrix.columns()))
            .collect())
    };
    let mut refusals = Vec::new();
    let pairs = tables(FITTED).into_iter().zip(tables(FITTED + ADDED));
    let kinds = pairs.len();
    for ((name, table), (_, longer)) in pairs {
        let compare = |rows: Vec<Vec<f32>>| {
            let more = build(longer.clone())?;
            ensure!((rows.len(), more.len()) == (FITTED, FITTED + ADDED), "a record has no row");
            let mut values = rows.iter().chain(&more).flatten();
            ensure!(values.all(|value| value.is_finite()), "a value is not finite");
            ensure!(build(table.clone())? == rows, "built again, the rows changed");
            ensure!(more[..FITTED] == rows, "adding test records changed the other rows");
            check_restored(spec, longer, &more)
        };
        match build(table.clone()) {
            Ok(rows) => compare(rows).with_context(|| format!("on {name}"))?,
            Err(refusal) => refusals.push(format!("{name} ({refusal:#})")),
        }
    }
    ensure!(refusals.len() < kinds, "it refuses every table: {}", refusals.join("; "));
    Ok(())
}

/// A fit that is kept must survive saving, and give later records the rows that they would have had.
fn check_restored(spec: &Spec, table: Table, expected: &[Vec<f32>]) -> Result<()> {
    let features = spec.features()?;
    let Some(fit) = features.build(table.clone(), FITTED)?.transform else { return Ok(()) };
    let matrix = features.restore(&fit.save()?)?.apply(table)?;
    let row = |row: usize| matrix.row(row as u32).to_dense(matrix.columns());
    ensure!(
        (FITTED..FITTED + ADDED).all(|at| row(at) == expected[at]),
        "its saved fit gives new records other rows"
    );
    Ok(())
}
