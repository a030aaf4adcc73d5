//! LIBSVM and NumPy files.

use super::*;
use crate::{decode_vectors, encode_vectors, vectors};
use rand::RngExt;
use rarefind_core::{Buffer, Seed, Storage};

#[test]
fn reads_libsvm() {
    let read = dataset("t.txt", "# note\n+1 3:2.5\t1:-5 # more\n-1 qid:4 2:0\n\n-1\n");
    assert_eq!(numbers(&read), [[-5.0, 0.0, 2.5], [0.0; 3], [0.0; 3]]);
    assert_eq!(read.yes_or_no(), [YES, NO, NO]);
    assert_eq!(numbers(&dataset("t.libsvm", "1 0:4 1:5\n0 1:6\n")), [[4.0, 5.0], [0.0, 6.0]]);
    assert_eq!(dataset("t.libsvm", "2 1:1\n4 1:1\n2 1:1\n").yes_or_no(), [NO, YES, NO]);
}

#[test]
fn libsvm_takes_the_smaller_form_however_its_density_changes() {
    for (early, late, dense) in
        [(0.9, 0.9, true), (0.05, 0.05, false), (1.0, 0.02, false), (0.02, 1.0, true)]
    {
        let mut rng = Seed(7).rng();
        let mut row = |n: usize| -> Vec<f32> {
            let density = if n < 60 { early } else { late };
            let width = if n < 30 { 12 } else { 20 };
            (0..20)
                .map(|at| if at < width && rng.random_bool(density) { rng.random() } else { 0.0 })
                .collect()
        };
        let rows: Vec<Vec<f32>> = (0..400).map(&mut row).collect();
        let line = |n: usize| {
            let pairs = rows[n].iter().zip(1..).filter(|it| *it.0 != 0.0);
            pairs.fold("1".to_owned(), |line, (value, index)| format!("{line} {index}:{value}"))
        };
        let folder = Folder::new();
        let paths = [
            folder.file("a.libsvm", lines("", 350, line)),
            folder.file("b.libsvm", lines("", 50, |n| line(350 + n))),
        ];
        for read in both_ways(&paths) {
            assert_eq!(numbers(&read), rows);
            assert_eq!(
                matches!(read.table.numbers.unwrap().matrix.storage(), Storage::Dense(_)),
                dense
            );
        }
    }
}

/// A file as `numpy.save` writes it.
pub(super) fn npy(
    descr: &str,
    fortran: &str,
    shape: &str,
    data: impl IntoIterator<Item = u8>,
) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    let start = [b"\x93NUMPY\x01\x00v\x00", format!("{header:117}\n").as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

#[test]
fn reads_each_layout_of_npy() {
    let (folder, expected) = (Folder::new(), [[1.0, 2.0, 3.0], [4.0, 5.0, -6.0]]);
    let floats =
        npy("<f4", "False", "(2, 3)", expected.concat().into_iter().flat_map(f32::to_le_bytes));
    let mapped = vectors::read(&folder.file("a.npy", &floats), None).unwrap().matrix;
    assert!(matches!(mapped.storage(), Storage::Dense(Buffer::Shared(_))));
    for bytes in [
        gzip(&floats),
        floats,
        npy(
            ">f8",
            "True",
            "(2, 3)",
            [1.0, 4.0, 2.0, 5.0, 3.0, -6.0].into_iter().flat_map(f64::to_be_bytes),
        ),
        npy("<i2", "False", "(2, 3)", [1, 2, 3, 4, 5, -6].into_iter().flat_map(i16::to_le_bytes)),
    ] {
        assert_eq!(rows_of(&dataset("t.npy", bytes).table.vectors[0]), expected);
    }
    assert_refused("t.npy", npy("<f4", "False", "(2, 3)", [0; 20]), &["cut short"]);
    assert_refused(
        "t.npy",
        npy("<f4", "False", "(9999999999999, 9999999999999)", []),
        &["cut short"],
    );
    assert_refused("t.npy", npy("|O", "False", "(2, 3)", []), &["not numbers"]);
    assert_refused("t.npy", npy("<f4", "False", "(1, 2)", [0xff; 8]), &["row 0", "NaN"]);
}

#[test]
fn fingerprints_become_bits_and_can_be_stored() {
    let bits = || (0..140).map(|at| u8::from(at % 3 == 0));
    let expected: Vec<f32> = bits().map(f32::from).collect();
    let doubles = bits().flat_map(|bit| f64::from(bit).to_le_bytes());
    for bytes in [npy("|b1", "False", "(2, 70)", bits()), npy("<f8", "False", "(2, 70)", doubles)] {
        let mut stored = Vec::new();
        encode_vectors(&decode_vectors(&bytes).unwrap(), &mut stored).unwrap();
        let matrix = decode_vectors(&stored).unwrap();
        assert!(matches!(matrix.storage(), Storage::Bits(_)));
        assert_eq!(rows_of(&matrix).concat(), expected);
    }
}

#[test]
fn vectors_go_beside_a_table() {
    let folder = Folder::new();
    let vectors = Some(folder.file("v.npy", npy("|i1", "False", "(2, 2)", [1, 2, 3, 4])));
    let options = ReadOptions { vectors, ..ReadOptions::default() };
    let table = [folder.file("y.npy", npy("|b1", "False", "(2,)", [1, 0]))];
    let mut read = read_records(&table, &options).unwrap();
    assert!(read.append_files(&table, &ReadOptions::default()).is_err());
    read.append_files(&table, &options).unwrap();
    assert_eq!(read.labels(), [YES, NO, YES, NO]);
    assert_eq!(rows_of(read.vectors().unwrap()).concat(), [1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0]);
    let error = read_dataset(&[folder.file("t.csv", "label\n1\n0\n1\n")], &options).unwrap_err();
    assert!(error.to_string().contains("2 rows, but there are 3 records"));
}

#[test]
fn libsvm_fingerprints_are_packed_until_a_count_comes() {
    for (first, count_at) in [(1, None), (0, None), (1, Some(250))] {
        let mut rng = Seed(3).rng();
        let mut rows: Vec<Vec<f32>> = (0..300)
            .map(|n| (0..640).map(|at| f32::from(at < 520 + n && rng.random_bool(0.1))).collect())
            .collect();
        (rows[0][0], rows[299][639]) = (1.0, 1.0);
        count_at.into_iter().for_each(|row: usize| rows[row][5] = 2.0);
        let line = |n: usize| {
            let pairs = rows[n].iter().zip(first..).filter(|it| *it.0 != 0.0);
            pairs.fold("1".to_owned(), |line, (value, index)| format!("{line} {index}:{value}"))
        };
        let folder = Folder::new();
        let paths = [
            folder.file("a.libsvm", lines("", 200, line)),
            folder.file("b.libsvm", lines("", 100, |n| line(200 + n))),
        ];
        for read in both_ways(&paths) {
            assert_eq!(numbers(&read), rows);
            let is_packed =
                matches!(read.table.numbers.unwrap().matrix.storage(), Storage::Bits(_));
            assert_eq!(is_packed, count_at.is_none());
        }
    }
}

#[test]
fn packed_bytes_are_bits_where_they_lie() {
    let folder = Folder::new();
    for width in [16, 13] {
        let is_set = |at: usize| Seed(5).at(at as u64).unit() < 0.04;
        let byte = |at: usize| (0..8).map(|bit| u8::from(is_set(8 * at + bit)) << bit).sum::<u8>();
        let shape = format!("(100, {width})");
        let path = [folder.file("a.npy", npy("|u1", "False", &shape, (0..100 * width).map(byte)))];
        let mut read = read_records(&path, &ReadOptions::default()).unwrap();
        let matrix = read.vectors().unwrap();
        assert!(
            rows_of(matrix)
                .concat()
                .into_iter()
                .eq((0..800 * width).map(|at| f32::from(is_set(at))))
        );
        assert_eq!(matches!(matrix.storage(), Storage::Bits(Buffer::Shared(_))), width == 16);

        // One row is too few to tell by, so it is read as those before it were.
        let shape = format!("(1, {width})");
        let later = [folder.file("b.npy", npy("|u1", "False", &shape, vec![3; width]))];
        read.append_files(&later, &ReadOptions::default()).unwrap();
        assert_eq!(rows_of(read.vectors().unwrap())[100][..3], [1.0, 1.0, 0.0]);
        let told = read_dataset(&path, &options(r#"{"uint8": "numbers"}"#)).unwrap();
        assert_eq!(told.table.vectors[0].columns(), width);
    }
    let pixels = npy("|u1", "False", "(4, 64)", 0..=255);
    assert_eq!(dataset("t.npy", &pixels).table.vectors[0].columns(), 64);
    let told = dataset_with("t.npy", &pixels, r#"{"uint8": "bits"}"#).unwrap();
    assert_eq!(told.table.vectors[0].columns(), 512);
}

#[test]
fn an_array_may_hold_its_label() {
    let row =
        |n: i32| [f64::from(n % 7) / 4.0, if n == 400 { f64::NAN } else { 2.0 }, f64::from(n % 2)];
    let bytes = npy("<f8", "False", "(500, 3)", (0..500).flat_map(row).flat_map(f64::to_le_bytes));
    let read = dataset_with("t.npy", bytes, r#"{"label": "3"}"#).unwrap();
    assert_eq!(format!("{:?}", &numbers(&read)[400..402]), "[[0.25, NaN], [0.5, 2.0]]");
    assert_eq!(read.yes_or_no()[400..402], [NO, YES]);
}

#[test]
fn a_column_may_hold_vectors() {
    let bits =
        |n: usize| (0..70).map(|at| if at == n % 70 { '1' } else { '0' }).collect::<String>();
    let row = |n: usize| match n {
        300 => "1,,,".to_owned(),
        _ => format!("{},,\"[{n}.5, -1]\",{}", n % 2, bits(n)),
    };
    let folder = Folder::new();
    let paths = [
        folder.file("a.csv", lines("label,,embedding,fingerprint\n", 400, row)),
        folder.file(
            "b.jsonl",
            format!("{{\"fingerprint\": \"{}\", \"embedding\": [7, 8]}}", bits(1)),
        ),
    ];
    for read in both_ways(&paths) {
        let [embeddings, fingerprints] = &read.table.vectors[..] else {
            panic!("{}", kinds(&read))
        };
        assert_eq!(rows_of(embeddings)[299..301], [[299.5, -1.0], [0.0, 0.0]]);
        assert_eq!(rows_of(embeddings)[400], [7.0, 8.0]);
        assert!(matches!(fingerprints.storage(), Storage::Bits(_)));
        assert_eq!(rows_of(fingerprints)[400][..3], [0.0, 1.0, 0.0]);
    }
}
