//! What `auto` promises of a pool with several kinds of data.

use super::*;
use rarefind_core::{Categories, Part, Storage, Table, Text, TextRole, strategy};
use std::sync::Arc;

pub const ROWS: u32 = 600;
const SOUGHT: [&str; 4] = ["lozenges", "zinc", "rhinovirus", "sneezing"];

pub fn is_positive(row: u32) -> bool {
    row % 15 == 7
}

/// A draw from 0 to 1 for a cell of some part.
fn draw(part: Part, row: u32, column: u32) -> f32 {
    Seed(5).named(part.word()).at(row.into()).at(column.into()).unit() as f32
}

/// A table of these parts, in each of which the positives stand out by its strength, from 0 to 1.
pub fn table(parts: &[(Part, f32)]) -> Table {
    let mut table = Table { rows: ROWS as usize, ..Table::default() };
    for &(part, strength) in parts {
        let lift = |row| if is_positive(row) { strength } else { 0.0 };
        let dense = |width: u32, lifted: u32| {
            let cell = |at: u32| {
                let (row, column) = (at / width, at % width);
                let noise: f32 = (0..3).map(|term| draw(part, row, 3 * column + term)).sum();
                noise + if column < lifted { lift(row) } else { 0.0 }
            };
            Matrix::dense(ROWS as usize, width as usize, (0..ROWS * width).map(cell).collect())
        };
        match part {
            Part::Table => table.numbers = Table::from_matrix(dense(4, 2)).numbers,
            Part::Vectors => table.vectors.push(Arc::new(dense(24, 4))),
            Part::Fingerprints => {
                let word = |at: u32| {
                    let chance = |bit| {
                        0.05 + if at.is_multiple_of(8) && bit < 16 {
                            lift(at / 8) / 2.0
                        } else {
                            0.0
                        }
                    };
                    let is_set = |&bit: &u32| draw(part, at, bit) < chance(bit);
                    (0..64).filter(is_set).map(|bit| 1_u64 << bit).sum::<u64>()
                };
                let words: Vec<u64> = (0..ROWS * 8).map(word).collect();
                let bits = Matrix::new(ROWS as usize, 512, Storage::Bits(words.into()));
                table.vectors.push(Arc::new(bits.unwrap()));
            }
            Part::Text => {
                let word = |row, at| match draw(part, row, at) {
                    low if low < 0.01 + 0.25 * lift(row) => SOUGHT[at as usize % 4].to_owned(),
                    _ => format!("w{}", (150.0 * draw(part, row, 100 + at)) as u32),
                };
                let text = |row| (0..20).map(|at| word(row, at) + " ").collect::<String>();
                let cells = Arc::new((0..ROWS).map(text).collect());
                table.texts.push(Text { name: "notes".to_owned(), role: TextRole::Other, cells });
            }
        }
    }
    table
}

fn auto(table: &Table, goal: Goal, seed: u64) -> Session {
    let strategy = Strategy::named("auto", Situation { goal, data: table.kind(), ..FIND }).unwrap();
    let pool = Pool::build(&strategy, table.clone(), ROWS as usize).unwrap();
    let settings = Settings { seed, candidates: Some((0..ROWS).collect()), ..Settings::default() };
    Session::new(&strategy, pool, settings).unwrap()
}

/// A session after `queries`, from so many known labels of each class.
fn run(table: &Table, goal: Goal, seed: u32, queries: usize) -> Session {
    let mut session = auto(table, goal, seed.into());
    let known = if goal == Goal::Find { 1 } else { 5 };
    for first in [7, 0] {
        for row in (0..known).map(|at| first + 15 * (known * seed + at)) {
            session.tell(row, is_positive(row).into()).unwrap();
        }
    }
    let labels: Vec<bool> = (0..ROWS).map(is_positive).collect();
    search(&mut session, &labels, queries, 1);
    session
}

/// The positives among 60 queries, in all of six searches.
fn found(parts: &[(Part, f32)]) -> f64 {
    let table = table(parts);
    let one = |seed| {
        let session = run(&table, Goal::Find, seed, 60);
        session.history()[2..].iter().filter(|entry| is_positive(entry.row)).count() as f64
    };
    (0..6).map(one).sum()
}

/// The mean F1 on the whole pool after 40 queries.
fn learnt(parts: &[(Part, f32)]) -> f64 {
    let table = table(parts);
    let rows: Vec<u32> = (0..ROWS).collect();
    let one = |seed| {
        let decisions = run(&table, Goal::Learn, seed, 40).decisions(&rows).unwrap();
        let called = || rows.iter().filter(|&&row| decisions[row as usize] > 0.0);
        let hits = called().filter(|&&row| is_positive(row)).count();
        2.0 * hits as f64 / (called().count() + 40) as f64
    };
    (0..4).map(one).sum::<f64>() / 4.0
}

#[test]
fn useless_parts_cost_a_search_little() {
    for useful in Part::ALL {
        let alone = found(&[(useful, 1.0)]);
        let mixed = found(&Part::ALL.map(|part| (part, f32::from(part == useful))));
        assert!(alone > 150.0 && mixed > 0.93 * alone, "{useful:?}: {mixed} for {alone}");
    }
}

#[test]
fn a_useless_part_costs_a_classifier_little() {
    for [useful, useless] in [[Part::Table, Part::Text], [Part::Text, Part::Table]] {
        let alone = learnt(&[(useful, 1.0)]);
        let mixed = learnt(&[(useful, 1.0), (useless, 0.0)]);
        assert!(alone > 0.6 && mixed > 0.93 * alone, "{useful:?}: {mixed} for {alone}");
    }
}

#[test]
fn two_weak_parts_beat_either_alone() {
    let parts = [(Part::Table, 0.6), (Part::Text, 0.5)];
    let [table, text, both] = [&parts[..1], &parts[1..], &parts].map(found);
    assert!(both > 1.05 * table.max(text), "{both} for {table} and {text}");
}

#[test]
fn a_weaker_part_does_not_shift_a_classifiers_boundary() {
    let parts = [(Part::Table, 0.6), (Part::Text, 0.5)];
    let [table, both] = [&parts[..1], &parts].map(learnt);
    assert!(both > 0.95 * table, "{both} for {table}");
}

#[test]
fn a_description_teaches_only_the_text() {
    let table = table(&[(Part::Table, 0.0), (Part::Fingerprints, 0.0), (Part::Text, 1.0)]);
    let mut session = auto(&table.with_description("zinc lozenges").unwrap(), Goal::Find, 0);
    session.tell(ROWS, true.into()).unwrap();
    let first = session.ask(10).unwrap();
    assert!(first.iter().filter(|query| is_positive(query.row)).count() >= 9);
    let reasons = session.explain(first[0].row, 100).unwrap();
    assert!(reasons.iter().all(|reason| !reason.name.starts_with("column")), "{reasons:?}");
}

#[test]
fn a_restart_gives_the_same_probabilities() {
    let table = table(&[(Part::Table, 0.6), (Part::Text, 0.5)]);
    let rows: Vec<u32> = (0..ROWS).collect();
    for goal in [Goal::Find, Goal::Learn] {
        let mut warm = run(&table, goal, 1, 200);
        let mut cold = auto(&table, goal, 1);
        warm.history().iter().for_each(|&entry| cold.restore(entry).unwrap());
        let [warm, cold] = [&mut warm, &mut cold].map(|it| it.probabilities(&rows).unwrap());
        let gap = warm.iter().zip(cold).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(gap < 0.01, "{goal}: {gap}");
    }
}

#[test]
fn reasons_are_a_records_own_words_and_values() {
    let mut table = table(&[(Part::Table, 0.6), (Part::Text, 0.6)]);
    let levels = ["web", "shop", "phone"];
    let code = |row: u32| match row % 11 {
        0 => Categories::MISSING,
        _ if is_positive(row) => 0,
        rest => rest % 3,
    };
    table.categories.push(Categories {
        name: "channel".to_owned(),
        levels: levels.map(String::from).into(),
        codes: (0..ROWS).map(code).collect(),
    });
    for goal in [Goal::Find, Goal::Learn] {
        let mut session = run(&table, goal, 0, 60);
        let mut met = std::collections::BTreeSet::new();
        for row in 0..100 {
            let text = format!(" {}", table.texts[0].cells.get(row as usize));
            let level = levels.get(code(row) as usize).map(|level| format!("channel = {level}"));
            for name in session.explain(row, 8).unwrap().into_iter().map(|reason| reason.name) {
                let is_own = text.contains(&format!(" {name} ")) || Some(&name) == level.as_ref();
                assert!(is_own || name.starts_with("column "), "{name} in row {row}");
                met.insert(name);
            }
        }
        for name in ["rhinovirus", "channel = web", "column 1"] {
            assert!(met.contains(name), "{goal}: no {name} in {met:?}");
        }
    }
}

#[test]
fn each_part_gets_what_it_would_alone_and_can_be_overridden() {
    let data = table(&Part::ALL.map(|part| (part, 0.0))).kind();
    let mixed = Situation { data, ..FIND };
    let strategy = Strategy::named("auto", mixed).unwrap();
    assert_eq!(Strategy::parse(&strategy.to_table()).unwrap(), strategy);
    assert_eq!(strategy.models[0].members.len(), 4);
    for (member, (part, data)) in strategy.models[0].members.iter().zip(data.parts()) {
        let alone = Strategy::named("auto", Situation { data, ..FIND }).unwrap();
        let view = &strategy.views[member.view];
        assert_eq!((view.part, &view.features), (Some(part), &alone.views[0].features));
        assert_eq!(member.learner, alone.models[0].learner);
    }

    let mut keys = strategy::expand(strategy::builtin("auto").unwrap(), mixed).unwrap();
    strategy::set(&mut keys, "views.text.stem", 0.into()).unwrap();
    let text = Strategy::parse(&keys).unwrap().views.pop().unwrap();
    assert_eq!(text.features.to_table()["stem"], 0.into());

    let by_kind = "cases = [{ data = ['text-and-vectors'], base = 'greedy' }]";
    assert_eq!(
        Strategy::from_toml(by_kind, mixed).unwrap(),
        Strategy::named("greedy", FIND).unwrap()
    );
}

#[test]
fn sentence_embeddings_stay_with_their_text() {
    for parts in [&[(Part::Text, 0.0)][..], &[(Part::Text, 0.0), (Part::Table, 0.0)]] {
        let mut table = table(parts);
        let promised = table.kind().with_embedding();
        table.embedding = Some(Arc::new(Matrix::dense(ROWS as usize, 1, vec![1.0; ROWS as usize])));
        assert_eq!(table.kind(), promised);
        assert_eq!(table.take(Part::Text).kind(), DataKind::TextAndVectors);
    }
}
