//! The loop, driven with the built-in components.

mod auto;
mod mixed;
mod predictor;
mod session;
mod shortcuts;
mod strategies;

use rarefind_builtin as _;
use rarefind_core::{
    DataKind, Goal, Matrix, Pool, Seed, Session, Settings, Situation, SparseBuilder, Strategy,
    TargetKind,
};

const FIND: Situation =
    Situation { goal: Goal::Find, data: DataKind::Table, target: TargetKind::Binary };

/// A seeded pool of a random shape, with copies and empty rows, and about one positive in twelve.
fn random_pool(seed: Seed, rows: usize) -> (Matrix, Vec<bool>) {
    let draw = |purpose: &str, count: f64| (seed.named(purpose).unit() * count) as usize;
    let columns = [3, 20, 40, 340][draw("columns", 4.0)];
    let density = if columns > 100 { 0.1 } else { [0.3, 1.0][draw("density", 2.0)] };
    let (offset, unit) = [(0.0, 1.0), (5.0, 1.0), (0.0, 30.0)][draw("scale", 3.0)];
    let is_whole = draw("whole", 3.0) == 0;
    let (mut builder, mut labels) = (SparseBuilder::default(), Vec::new());
    for row in 0..rows as u64 {
        let own = seed.at(if row % 10 == 9 { row - 1 } else { row });
        let positive = own.unit() < 0.08;
        for column in
            (0..columns).filter(|&column| row % 97 != 0 && own.at(column).at(0).unit() < density)
        {
            let value =
                own.at(column).at(1).unit() * 2.0 - 1.0 + f64::from(positive && column % 2 == 0);
            builder.push(
                column as u32,
                (offset + unit * if is_whole { value.round() } else { value }) as f32,
            );
        }
        builder.end_row();
        labels.push(positive);
    }
    let sparse = builder.finish(columns as usize).unwrap();
    if density < 1.0 {
        return (sparse, labels);
    }
    let values =
        (0..rows as u32).flat_map(|row| sparse.row(row).to_dense(sparse.columns())).collect();
    (Matrix::dense(rows, sparse.columns(), values), labels)
}

fn session(strategy: &str, matrix: &Matrix, settings: Settings) -> Session {
    let strategy = Strategy::from_toml(strategy, FIND).unwrap();
    Session::new(&strategy, Pool::new(vec![matrix.clone().into()]).unwrap(), settings).unwrap()
}

/// Answers `steps` batches, and returns the rows that were asked about.
fn search(session: &mut Session, labels: &[bool], steps: usize, batch: usize) -> Vec<u32> {
    let mut rows = Vec::new();
    for _ in 0..steps {
        for query in session.ask(batch).unwrap() {
            session.tell(query.row, labels[query.row as usize].into()).unwrap();
            rows.push(query.row);
        }
    }
    rows
}
