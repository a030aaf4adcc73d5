//! Searching text: `elas-u4` against ASReview, and what `auto` promises.

use rarefind::{Goal, Matrix, Pool, Session, Settings, Situation, Strategy, Table, TargetKind};

const AUTO: &str = "base = 'auto'";
const SOUGHT: [&str; 6] = ["zinc", "lozenges", "cold", "throat", "sneezing", "winter"];

fn is_positive(row: u32) -> bool {
    row % 25 == 7
}

/// Titles of 5 words and abstracts of 35, from a congruential generator that any language can
/// repeat. A word is one of [`SOUGHT`] twelve times as often in a positive.
fn records(rows: u32) -> Vec<[String; 2]> {
    let mut state = 1_u64;
    let mut draw = |limit: u64| {
        state = state * 48271 % 2_147_483_647;
        state % limit
    };
    let mut word = |row| match draw(100) < if is_positive(row) { 12 } else { 1 } {
        true => SOUGHT[draw(6) as usize].to_owned(),
        false => format!("w{}", draw(25) * draw(25)),
    };
    let mut text = |row, length| (0..length).map(|_| word(row)).collect::<Vec<_>>().join(" ");
    (0..rows).map(|row| [text(row, 5), text(row, 35)]).collect()
}

/// A session that knows the labels of these rows.
fn session(strategy: &str, table: Table, known: impl IntoIterator<Item = u32>) -> Session {
    let situation = Situation { goal: Goal::Find, data: table.kind(), target: TargetKind::Binary };
    let (strategy, rows) = (Strategy::from_toml(strategy, situation).unwrap(), table.rows);
    let pool = Pool::build(&strategy, table, rows).unwrap();
    let mut session = Session::new(&strategy, pool, Settings::default()).unwrap();
    known.into_iter().for_each(|row| session.tell(row, is_positive(row).into()).unwrap());
    session
}

fn search(session: &mut Session, steps: usize, batch: usize) -> Vec<u32> {
    let mut rows = Vec::new();
    for _ in 0..steps {
        for query in session.ask(batch).unwrap() {
            session.tell(query.row, is_positive(query.row).into()).unwrap();
            rows.push(query.row);
        }
    }
    rows
}

fn found(session: &mut Session, steps: usize, batch: usize) -> usize {
    search(session, steps, batch).into_iter().filter(|&row| is_positive(row)).count()
}

#[test]
fn elas_u4_asks_what_asreview_asks() {
    // ASReview 3.0.8's `Simulate` with `elas_u4`, on these records and from rows 7 and 0.
    let expected = [
        182, 32, 82, 207, 257, 57, 254, 259, 245, 176, 155, 98, 296, 158, 107, 67, 219, 91, 69,
        169, 104, 178, 221, 157, 262, 173, 132, 282, 28, 290, 1, 204, 226, 54, 153, 93, 4, 103,
        146, 244,
    ];
    let strategy = "base = 'elas-u4'\nlearner = { tolerance = 1e-5 }";
    let mut session = session(strategy, Table::from_abstracts(&records(300)), [7, 0]);
    assert_eq!(search(&mut session, expected.len(), 1), expected);
}

#[test]
fn auto_starts_from_no_label_or_one_class() {
    for known in [&[][..], &[0, 1, 2], &[7]] {
        let mut session =
            session(AUTO, Table::from_abstracts(&records(1500)), known.iter().copied());
        let found = found(&mut session, 300, 1);
        assert!(found >= 36, "{found} of 60 from {known:?}, where chance finds 12");
    }
}

#[test]
fn auto_starts_from_a_description() {
    let table = Table::from_abstracts(&records(1500))
        .with_description("Zinc lozenge for a cold throat")
        .unwrap();
    let mut session = session(AUTO, table, []);
    session.tell(1500, true.into()).unwrap();
    let found = found(&mut session, 20, 1);
    assert!(found >= 10, "{found}");
}

#[test]
fn a_description_in_unknown_words_does_no_harm() {
    let mut records = records(1500);
    records.iter_mut().step_by(5).for_each(|record| record[1].clear());
    let mut session =
        session(AUTO, Table::from_abstracts(&records).with_description("Erkältung").unwrap(), []);
    session.tell(1500, true.into()).unwrap();
    let order = search(&mut session, 200, 1);
    let bare = order.iter().filter(|&row| row % 5 == 0).count();
    let found = order.into_iter().filter(|&row| is_positive(row)).count();
    assert!(bare <= 40 && found >= 36, "{bare} bare titles and {found} positives");
}

#[test]
fn a_batch_has_one_of_many_near_copies() {
    let mut records = records(500);
    for row in 100..120 {
        records[row] = [records[7][0].clone(), format!("{} w{row}", records[7][1])];
    }
    let mut session = session(AUTO, Table::from_abstracts(&records), [7, 0]);
    let batch = session.ask(10).unwrap();
    assert_eq!(batch.iter().filter(|query| (100..120).contains(&query.row)).count(), 1);
}

#[test]
fn a_tiny_pool_is_ranked_plainly() {
    let titles = ["Bridge paint", "Zinc syrup for colds", "Bridge bolts", "Zinc for long colds"];
    let mut records = titles.map(|title| [title.to_owned(), String::new()]).to_vec();
    records.push(["Zinc for colds".to_owned(), String::new()]);
    let mut session = session(AUTO, Table::from_abstracts(&records), [0]);
    session.tell(4, true.into()).unwrap();
    assert_eq!(session.ask(3).unwrap()[2].row, 2);
}

#[test]
fn records_without_an_abstract_are_neither_first_nor_lost() {
    let mut records = records(600);
    let is_bare = |row: &u32| row % 10 == 3;
    (0..600).filter(is_bare).for_each(|row| records[row as usize][1].clear());
    records[13][0].clear();
    records[32] = ["Zinc lozenges for the winter cold".to_owned(), String::new()];
    let mut session = session(AUTO, Table::from_abstracts(&records), [7, 57, 82, 0]);
    let order = search(&mut session, 600, 1);
    assert_eq!(order.len(), 596);
    assert!(order[..50].contains(&32) && !order[..50].contains(&13));
    assert!(order[..50].iter().filter(|row| is_bare(row)).count() <= 8, "{:?}", &order[..50]);
}

#[test]
fn auto_gives_probabilities_and_the_words_that_count() {
    let mut session = session(AUTO, Table::from_abstracts(&records(4000)), [7, 0]);
    let asked = search(&mut session, 40, 10);
    let open: Vec<u32> = (8..4000).filter(|row| !asked.contains(row)).collect();
    let expected: f32 = session.probabilities(&open).unwrap().iter().sum();
    let left = open.iter().filter(|&&row| is_positive(row)).count() as f32;
    assert!((0.5..2.0).contains(&(expected / left)), "{expected} for {left}");

    let next = session.ask(1).unwrap()[0].row;
    let reason = &session.explain(next, 1).unwrap()[0];
    assert!(reason.weight > 0.0 && SOUGHT.contains(&&*reason.name), "{reason:?}");
}

#[test]
fn vectors_find_what_the_words_cannot() {
    let mut records = records(1000);
    records.rotate_left(1);
    let value = |cell: u32| {
        let shift = if is_positive(cell / 64) && cell % 64 < 8 { 0.6 } else { 0.0 };
        shift + rarefind::Seed(1).at(cell.into()).unit() as f32
    };
    let vectors = vec![Matrix::dense(1000, 64, (0..64_000).map(value).collect()).into()];
    let found = found(
        &mut session(AUTO, Table { vectors, ..Table::from_abstracts(&records) }, [7, 0]),
        100,
        1,
    );
    assert!(found >= 30, "{found} of 39");
}

#[test]
fn scoring_part_of_a_large_pool_finds_as_much() {
    let table = Table::from_abstracts(&records(6000));
    let [part, whole] = [256, 6000].map(|scan| {
        let strategy = format!("base = 'auto-text'\nscorer = {{ scan = {scan} }}");
        found(&mut session(&strategy, table.clone(), [7, 0]), 400, 1)
    });
    assert!(whole > 100 && part * 100 >= whole * 95, "{part} against {whole}");
}

#[test]
fn many_labels_at_once_give_the_model_that_they_give_in_turn() {
    let table = Table::from_abstracts(&records(3000));
    let mut warm = session(AUTO, table.clone(), 0..2400);
    let asked = search(&mut warm, 100, 1);
    let mut cold = session(AUTO, table, (0..2400).chain(asked.iter().copied()));
    let open: Vec<u32> = (2400..3000).filter(|row| !asked.contains(row)).collect();
    let [warm, cold] = [&mut warm, &mut cold].map(|session| session.decisions(&open).unwrap());
    let gap = warm.iter().zip(cold).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(gap < 0.25, "log-odds differ by {gap}");
}
