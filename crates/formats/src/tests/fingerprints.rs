//! Packed and unpacked fingerprints in one pool.

use super::matrices::npy;
use super::*;
use rarefind_core::Seed;

/// As long as MACCS keys, and so not a whole number of bytes.
const BITS: usize = 167;

/// As in real fingerprints, some bits are much commoner than others.
fn uneven(rows: std::ops::Range<u64>) -> Vec<Vec<u8>> {
    let is_set = |row, bit| Seed(row).at(bit).unit() < Seed(7777).at(bit).unit().powi(4);
    rows.map(|row| (0..BITS as u64).map(|bit| is_set(row, bit).into()).collect()).collect()
}

fn packed(row: &[u8], highest_first: bool) -> Vec<u8> {
    let place = |at: usize| if highest_first { 7 - at } else { at };
    let byte = |bits: &[u8]| bits.iter().enumerate().map(|(at, bit)| bit << place(at)).sum();
    row.chunks(8).map(byte).collect()
}

/// Unpacked if there is no order.
fn array(rows: &[Vec<u8>], highest_first: Option<bool>) -> Vec<u8> {
    let saved = |row: &Vec<u8>| highest_first.map_or(row.clone(), |order| packed(row, order));
    let shape = format!("({}, {})", rows.len(), saved(&rows[0]).len());
    npy("|u1", "False", &shape, rows.iter().flat_map(saved))
}

/// Whether the last row came out as the first did.
fn meet(first: Vec<u8>, later: Vec<u8>, json: &str) -> anyhow::Result<bool> {
    let folder = Folder::new();
    let is_packed = !String::from_utf8_lossy(&first[..128]).contains("167");
    let reading = options(if is_packed { r#"{"uint8": "bits"}"# } else { "{}" });
    let mut read = read_records(&[folder.file("a.npy", first)], &reading)?;
    read.append_files(&[folder.file("b.npy", later)], &options(json))?;
    let rows = rows_of(read.vectors().unwrap());
    Ok(rows.first() == rows.last())
}

#[test]
fn any_two_forms_meet_with_their_bits_in_one_order() {
    let (pool, new) = (uneven(0..200), [uneven(200..203), uneven(0..1)].concat());
    let forms = [None, Some(false), Some(true)];
    for (first, later) in forms.into_iter().flat_map(|first| forms.map(|later| (first, later))) {
        for json in ["{}", r#"{"uint8": "bits"}"#] {
            let same = meet(array(&pool, first), array(&new, later), json);
            assert!(same.unwrap(), "{first:?} {later:?} {json}");
        }
    }
}

#[test]
fn one_new_fingerprint_shows_its_order() {
    let (folder, new) = (Folder::new(), uneven(200..201));
    let pool = read_records(&[folder.file("a.npy", array(&uneven(0..200), None))], &options("{}"));
    for highest_first in [false, true] {
        let mut read = pool.as_ref().unwrap().clone();
        let later = folder.file("b.npy", array(&new, Some(highest_first)));
        read.append_files(&[later], &options("{}")).unwrap();
        assert!(
            rows_of(read.vectors().unwrap())[200].iter().map(|&bit| bit as u8).eq(new[0].clone())
        );
    }
}

#[test]
fn an_order_that_nothing_shows_must_be_named() {
    let row = |set: usize| (0..BITS).map(|bit| u8::from(bit == set)).collect::<Vec<_>>();
    let meet = |json| meet(array(&[row(9), row(20)], None), array(&[row(9)], Some(true)), json);
    assert!(format!("{:#}", meet(r#"{"uint8": "bits"}"#).unwrap_err()).contains("bits-big"));
    assert!(meet(r#"{"uint8": "bits-big"}"#).unwrap());
    assert!(!meet(r#"{"uint8": "bits-little"}"#).unwrap());
}

#[test]
fn a_column_of_bytes_meets_a_column_of_bits() {
    let rows = uneven(0..300);
    let bits = |n: usize| rows[n].iter().map(u8::to_string).collect::<String>() + "0,";
    let folder = Folder::new();
    for highest_first in [false, true] {
        let bytes = |n: usize| {
            let mut cell = String::new();
            crate::cell::spell_bytes(&packed(&rows[n], highest_first), &mut cell);
            cell + ","
        };
        let paths = [
            folder.file("a.csv", lines("fp,label\n", 300, bytes)),
            folder.file("b.csv", lines("fp,label\n", 3, bits)),
        ];
        for read in both_ways(&paths) {
            let read = rows_of(&read.table.vectors[0]);
            assert_eq!(read[..3], read[300..]);
        }
    }
}
