//! Numbers keep their order and their differences, in whatever order the rows come.

use super::*;
use crate::{FrameColumn, read_frame, write_records};
use rand::seq::SliceRandom;
use rarefind_core::Seed;

const ROWS: usize = 600;

/// Columns that `f32` cannot hold as they are. Each ascends.
fn hard_columns() -> Vec<Vec<String>> {
    let column = |cell: &dyn Fn(usize) -> String| (0..ROWS).map(cell).collect();
    let milliseconds = |n: usize| (1_767_225_600_000 + n).to_string();
    vec![
        column(&milliseconds),
        column(&|n| if n < 400 { "0".to_owned() } else { milliseconds(n) }),
        column(&|n| if n < 100 { format!("5.{n:03}") } else { "999999999".to_owned() }),
        column(&|n| if n < 300 { "0".to_owned() } else { format!("1e-{}", ROWS - n) }),
        column(&|n| format!("1e{}", n / 2)),
        column(&|n| if n < 300 { "-999".to_owned() } else { format!("52.1234{n}") }),
        column(&|n| format!("0.999999999{n:03}")),
    ]
}

fn orders() -> [Vec<usize>; 3] {
    let mut shuffled: Vec<usize> = (0..ROWS).collect();
    shuffled.shuffle(&mut Seed(1).rng());
    [(0..ROWS).collect(), (0..ROWS).rev().collect(), shuffled]
}

/// The last column of numbers, in the order that the cells had before they were rearranged.
fn restored(read: &Dataset, order: &[usize]) -> Vec<f32> {
    let mut values = vec![0.0; ROWS];
    for (row, &place) in numbers(read).iter().zip(order) {
        values[place] = *row.last().unwrap();
    }
    values
}

#[track_caller]
fn assert_ascends_as(cells: &[String], values: &[f32]) {
    for at in 1..ROWS {
        let is_kept = match cells[at - 1] == cells[at] {
            true => values[at - 1] == values[at],
            false => values[at - 1] < values[at],
        };
        assert!(is_kept, "{:?} became {:?}", &cells[at - 1..=at], &values[at - 1..=at]);
    }
}

#[test]
fn every_format_and_order_gives_the_same_distinct_values() {
    for cells in hard_columns() {
        let mut found = Vec::new();
        for order in orders() {
            let folder = Folder::new();
            let cell = |n: usize| &cells[order[n]];
            let csv = |rows: std::ops::Range<usize>| {
                lines("a,x,label\n", rows.len(), |n| format!("{},{},", n % 3, cell(rows.start + n)))
            };
            let json = |n| format!("{{\"a\": {}, \"x\": {}, \"label\": null}}", n % 3, cell(n));
            let whole = folder.file("t.csv", csv(0..ROWS));
            let records = read_records(std::slice::from_ref(&whole), &options("{}")).unwrap();
            write_records(&folder.path("t.parquet"), &records, &[]).unwrap();
            for paths in [
                vec![whole],
                vec![folder.file("a.csv", csv(0..280)), folder.file("b.csv", csv(280..ROWS))],
                vec![folder.file("t.jsonl", lines("", ROWS, json))],
                vec![folder.path("t.parquet")],
            ] {
                found.extend(both_ways(&paths).map(|read| restored(&read, &order)));
            }
            let exact: Vec<f64> = (0..ROWS).map(|n| cell(n).parse().unwrap()).collect();
            let columns = [FrameColumn::Numbers(&exact), FrameColumn::Numbers(&[f64::NAN; ROWS])];
            let frame = read_frame(&["x".into(), "label".into()], &columns, &options("{}"));
            found.push(restored(&frame.unwrap(), &order));
        }
        assert_ascends_as(&cells, &found[0]);
        assert!(found.iter().all(|values| *values == found[0]), "{}", cells[ROWS - 1]);
    }
}

#[test]
fn a_libsvm_file_keeps_them_too() {
    for cells in &hard_columns()[..5] {
        for index in [1, 40] {
            let content = lines("", ROWS, |n| format!("{} {index}:{}", n % 2, cells[n]));
            let folder = Folder::new();
            for read in both_ways(&[folder.file("t.libsvm", &content)]) {
                assert_ascends_as(cells, &restored(&read, &orders()[0]));
            }
        }
    }
}

#[test]
fn seconds_stay_apart_beside_the_end_of_time() {
    let cell = |n: usize| match n {
        ..200 => format!("2024-01-31 12:{:02}:{:02}", n / 60, n % 60),
        _ => "9999-12-31".to_owned(),
    };
    let cells: Vec<String> = (0..ROWS).map(cell).collect();
    for order in orders() {
        let read =
            dataset("t.csv", lines("until,label\n", ROWS, |n| format!("{},", cells[order[n]])));
        assert_ascends_as(&cells, &restored(&read, &order));
    }
}

#[test]
fn late_rows_count_as_much_as_the_first() {
    let folder = Folder::new();
    let read = |cells: &dyn Fn(usize) -> String| {
        orders().map(|order| {
            let content = lines("nth;b;label\n", ROWS, |n| cells(order[n]) + ";");
            let [lean, whole] = both_ways(&[folder.file("t.csv", content)]);
            assert_eq!((kinds(&lean), numbers(&lean)), (kinds(&whole), numbers(&whole)));
            (kinds(&lean), restored(&lean, &order)[0])
        })
    };
    let expect =
        |kinds: &str, first: f32| [(); 3].map(|()| (format!("{kinds} -label:label"), first));
    let late_comma = |n| format!("{};1.25{}", if n == 500 { "1,5" } else { "3" }, n % 2);
    assert_eq!(read(&late_comma), expect("nth:number b:number", 1250.0));
    let late_unit = |n| format!("{};{}{}", n % 3, 4 + n % 2, if n < 300 { "" } else { " kg" });
    assert_eq!(read(&late_unit), expect("nth:number b:number", 4.0));
    assert_eq!(read(&|n| format!("{n};{}", 4 + n % 2)), expect("-nth:identifier b:number", 4.0));

    let doubtful = |n| format!("{};{}", if n == 500 { "1,234" } else { "3" }, n % 2);
    assert_refused("t.csv", lines("a;label\n", ROWS, doubtful), &["line 502", "--decimal"]);
}

#[test]
fn a_category_is_one_however_it_is_sorted() {
    for shop in [|n: usize| n / 4, |n: usize| n % 2000] {
        let content = lines("shop,label\n", 8000, |n| format!("s{},", shop(n)));
        assert_eq!(kinds(&dataset("t.csv", content)), "shop:category -label:label");
    }
}

#[test]
fn only_the_used_columns_of_a_very_wide_file_are_kept() {
    let folder = Folder::new();
    for read in both_ways(&[folder.file("t.libsvm", "1 3:0.5 33554432:2\n0 70:4\n")]) {
        assert_eq!(numbers(&read), [[0.5, 0.0, 2.0], [0.0, 4.0, 0.0]]);
        assert_eq!(
            *read.table.numbers.unwrap().names,
            ["column 3", "column 70", "column 33554432"]
        );
    }
}
