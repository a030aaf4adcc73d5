//! Features and models away from their pool.

use super::mixed::{ROWS, is_positive, table};
use super::*;
use rarefind_core::{Answer, Categories, Kind, Part, Predictor, Table, Target, registry};

/// The later records take no part in any fit.
const FITTED: u32 = 500;
const TARGETS: [Target; 3] =
    [Target::Binary, Target::Classes { count: 4 }, Target::Value { lower_is_better: true }];

/// One table of each kind, and one with them all.
fn tables() -> Vec<Table> {
    let mut all: Vec<Table> = Part::ALL.iter().map(|&part| table(&[(part, 1.0)])).collect();
    all.push(table(&Part::ALL.map(|part| (part, 0.7))));
    for place in [0, 4] {
        all[place].categories.push(Categories {
            name: "colour".to_owned(),
            levels: ["red", "green", "blue", "grey"].map(String::from).into(),
            codes: (0..ROWS).map(|row| row % if row < FITTED { 3 } else { 4 }).collect(),
        });
    }
    all
}

/// The last class never has an example.
fn answer(target: Target, row: u32) -> Answer {
    let lift = u16::from(is_positive(row));
    match target {
        Target::Binary => is_positive(row).into(),
        Target::Classes { .. } => Answer::Class(2 * lift + (1 - lift) * (row % 2) as u16),
        Target::Value { .. } => Answer::Value(f64::from(lift) + f64::from(row % 7) / 10.0),
    }
}

fn session(strategy: &Strategy, table: &Table, target: Target, labels: u32) -> Session {
    let pool = Pool::build(strategy, table.clone(), FITTED as usize).unwrap();
    let candidates = Some((0..FITTED).collect());
    let settings = Settings { candidates, target, ..Settings::default() };
    let mut session = Session::new(strategy, pool, settings).unwrap();
    (0..labels).for_each(|row| session.tell(row, answer(target, row)).unwrap());
    session
}

/// How many of the later rows the saved predictor scores otherwise than the session does.
fn disagreements(session: &mut Session, table: &Table) -> usize {
    let expected = session.scores(&(0..ROWS).collect::<Vec<_>>()).unwrap();
    let saved = session.predictor().unwrap().save().unwrap();
    let found = Predictor::restore(&saved).unwrap().predict(table).unwrap();
    assert_eq!(found, session.score_new(table).unwrap());
    assert_eq!(found.probabilities.len(), expected.probabilities.len());
    let width = found.probabilities.len() / ROWS as usize;
    let is_near = |a: f32, b: f32| (a - b).abs() <= 1e-3 * (1.0 + b.abs());
    let agrees = |row: usize| {
        let mut cells = row * width..(row + 1) * width;
        is_near(found.decisions[row], expected.decisions[row])
            && cells.all(|at| is_near(found.probabilities[at], expected.probabilities[at]))
    };
    (FITTED as usize..ROWS as usize).filter(|&row| !agrees(row)).count()
}

#[test]
fn auto_scores_new_records_as_it_scores_the_pool() {
    for table in tables() {
        for target in TARGETS {
            for (goal, labels) in
                [(Goal::Find, 0), (Goal::Find, 4), (Goal::Find, 30), (Goal::Learn, 30)]
            {
                if goal == Goal::Find && target.kind() == TargetKind::Classes {
                    continue;
                }
                let situation = Situation { goal, data: table.kind(), target: target.kind() };
                let strategy = Strategy::named("auto", situation).unwrap();
                let mut session = session(&strategy, &table, target, labels);
                assert_eq!(
                    disagreements(&mut session, &table),
                    0,
                    "{situation:?}, {labels} labels"
                );
            }
        }
    }
}

fn with_learner(name: &str, table: &Table, target: Target) -> Strategy {
    let situation = Situation { goal: Goal::Learn, data: table.kind(), target: target.kind() };
    let text = format!("features = 'columns'\nlearner = '{name}'\nscorer = 'random'");
    Strategy::from_toml(&text, situation).unwrap()
}

#[test]
fn every_learner_scores_new_records_as_it_scores_the_pool() {
    for learner in registry::components(Kind::Learner) {
        for table in &tables()[..4] {
            // Among fingerprints and texts many neighbours are equally near.
            let has_ties = learner.name == "knn" && table.numbers.is_none();
            for target in TARGETS.into_iter().filter(|it| learner.takes(it.kind()) && !has_ties) {
                let strategy = with_learner(&learner.name, table, target);
                for labels in [0, 24] {
                    let wrong =
                        disagreements(&mut session(&strategy, table, target, labels), table);
                    assert_eq!(
                        wrong,
                        0,
                        "{} on {:?}, {target:?}, {labels}",
                        learner.name,
                        table.kind()
                    );
                }
            }
        }
    }
}

#[test]
fn a_few_vectors_keep_their_part_though_they_look_like_fingerprints() {
    let mut pool = table(&[(Part::Table, 1.0)]);
    let values = (0..ROWS * 512).map(|at| if at < 512 { 1.0 } else { (at % 11) as f32 });
    pool.vectors.push(Matrix::dense(ROWS as usize, 512, values.collect()).into());
    let strategy = Strategy::named("auto", Situation { data: pool.kind(), ..FIND }).unwrap();
    let predictor = session(&strategy, &pool, Target::Binary, 40).predictor().unwrap();

    let mut first = Table::from_matrix(pool.numbers.as_ref().unwrap().matrix.select(&[0]));
    assert!(predictor.predict(&first).unwrap_err().to_string().contains("512 values of a vector"));
    first.vectors.push(pool.vectors[0].select(&[0]).into());
    let alone = predictor.predict(&first).unwrap().decisions;
    assert_eq!(alone, predictor.predict(&pool).unwrap().decisions[..1]);
}

#[test]
fn altered_bytes_give_scores_or_an_error() {
    let tables = tables();
    let by_auto = |table: &Table, goal| {
        Strategy::named("auto", Situation { goal, data: table.kind(), ..FIND }).unwrap()
    };
    let cases = [
        (by_auto(&tables[0], Goal::Find), &tables[0], Target::Binary),
        (by_auto(&tables[3], Goal::Find), &tables[3], Target::Binary),
        (with_learner("gaussian-process", &tables[1], TARGETS[1]), &tables[1], TARGETS[1]),
        (with_learner("blend", &tables[0], TARGETS[1]), &tables[0], TARGETS[1]),
        (with_learner("knn", &tables[0], TARGETS[1]), &tables[0], TARGETS[1]),
    ];
    for (strategy, table, target) in cases {
        let saved = session(&strategy, table, target, 9).predictor().unwrap().save().unwrap();
        let mut refused = 0;
        for attempt in 0..100 {
            let draw = |at: u64| Seed(attempt).at(at).0 as usize;
            let mut bytes = saved.clone();
            // Lengths and places lie thickest near the two ends.
            let span = if attempt % 2 == 0 { saved.len() } else { saved.len().min(120) };
            let place = draw(0) % span;
            bytes[if attempt % 4 == 1 { saved.len() - 1 - place } else { place }] = draw(1) as u8;
            refused +=
                usize::from(Predictor::restore(&bytes).and_then(|it| it.predict(table)).is_err());
        }
        assert!(refused > 0);
    }
}
