//! Parquet files with typed columns, as data frames write them.

use super::*;
use ::parquet::data_type::{
    ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type, Int64Type,
};
use ::parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use std::sync::Arc;

const SCHEMA: &str = "message frame {
    optional double depth;
    optional int32 seen (DATE);
    optional int64 clock;
    optional group embedding (LIST) { repeated group list { optional float element; } }
    optional int64 label;
    optional int64 __index_level_0__;
}";

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<&mut Vec<u8>>,
    cells: Vec<Option<T::T>>,
) {
    let defined: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
    let values: Vec<_> = cells.into_iter().flatten().collect();
    let mut writer = group.next_column().unwrap().unwrap();
    writer.typed::<T>().write_batch(&values, Some(&defined), None).unwrap();
    writer.close().unwrap();
}

/// 600 rows in three groups. Row 400 has no depth and no embedding.
fn frame(last_depth: f64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let schema = Arc::new(::parquet::schema::parser::parse_message_type(SCHEMA).unwrap());
    let mut file = SerializedFileWriter::new(&mut bytes, schema, Arc::default()).unwrap();
    for rows in [0..100, 100..450, 450..600] {
        let mut group = file.next_row_group().unwrap();
        let each = || rows.clone();
        let depth =
            |n| (n != 400).then_some(if n == 599 { last_depth } else { f64::from(n % 9) / 4.0 });
        column::<DoubleType>(&mut group, each().map(depth).collect());
        column::<Int32Type>(&mut group, each().map(|n| Some(20_000 + n % 50)).collect());
        column::<Int64Type>(
            &mut group,
            each().map(|n| Some((1 << 40) + i64::from(3 * n))).collect(),
        );
        let levels =
            each().flat_map(|n| if n == 400 { vec![(0, 0)] } else { vec![(3, 0), (3, 1)] });
        let (defined, repeated): (Vec<i16>, Vec<i16>) = levels.unzip();
        let values: Vec<_> = each().filter(|&n| n != 400).flat_map(|n| [n as f32, 0.1]).collect();
        let mut writer = group.next_column().unwrap().unwrap();
        writer.typed::<FloatType>().write_batch(&values, Some(&defined), Some(&repeated)).unwrap();
        writer.close().unwrap();
        column::<Int64Type>(&mut group, each().map(|n| Some((n % 2).into())).collect());
        column::<Int64Type>(&mut group, each().map(|n| Some((n * 7 % 600).into())).collect());
        group.close().unwrap();
    }
    file.close().unwrap();
    bytes
}

#[test]
fn typed_columns_give_what_their_text_gives() {
    let folder = Folder::new();
    for read in both_ways(&[folder.file("t.parquet", frame(1.0))]) {
        assert_eq!(
            kinds(&read),
            "depth:number seen:date clock:number embedding:number -label:label \
             -__index_level_0__:identifier"
        );
        assert_eq!(
            format!("{:?}", &numbers(&read)[399..402]),
            "[[0.75, 20049.0, 297.0], [NaN, 20000.0, 300.0], [1.25, 20001.0, 303.0]]"
        );
        assert_eq!(
            rows_of(&read.table.vectors[0])[399..402],
            [[399.0, 0.1], [0.0, 0.0], [401.0, 0.1]]
        );
        assert_eq!((read.table.rows, read.yes_or_no()[599]), (600, YES));
    }
    assert_refused("t.parquet", frame(f64::INFINITY), &["row 599", "`depth`", "infinite"]);
}

#[test]
fn a_damaged_file_never_panics() {
    let whole = frame(1.0);
    let damaged = (0..whole.len()).rev().step_by(97).filter(|&at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x55;
        dataset_with("t.parquet", bytes, "{}").is_err()
    });
    assert!(damaged.count() > 0);
}

/// A file of one row group.
fn file(schema: &str, fill: impl FnOnce(&mut SerializedRowGroupWriter<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let schema = Arc::new(::parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(&mut bytes, schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    fill(&mut group);
    group.close().unwrap();
    file.close().unwrap();
    bytes
}

#[test]
fn bytes_are_a_fingerprint_unless_they_are_all_text() {
    let bytes = file("message m { optional binary fp; optional binary site; }", |group| {
        let fingerprint = |n: usize| (n != 400).then(|| vec![b'A', (n % 2) as u8].into());
        column::<ByteArrayType>(group, (0..500).map(fingerprint).collect());
        column::<ByteArrayType>(
            group,
            (0..500).map(|n| Some(["Łódź", "Oslo"][n % 2].into())).collect(),
        );
    });
    let folder = Folder::new();
    for read in both_ways(&[folder.file("t.parquet", bytes)]) {
        assert_eq!(*read.table.categories[0].levels, ["Łódź", "Oslo"]);
        let set = |row: &Vec<f32>| (0..16).filter(|&bit| row[bit] == 1.0).collect::<Vec<_>>();
        let rows: Vec<_> = rows_of(&read.table.vectors[0])[398..401].iter().map(set).collect();
        assert_eq!(rows, [vec![0, 6], vec![0, 6, 8], vec![]]);
    }
}

#[test]
fn a_null_in_a_list_is_one_missing_value() {
    let schema = "message m { optional group v (LIST) { repeated group list { optional double element; } } }";
    let bytes = file(schema, |group| {
        let is_null = |at: usize| at == 2 * 7 || at == 2 * 400 + 1;
        let defined: Vec<i16> = (0..1000).map(|at| if is_null(at) { 2 } else { 3 }).collect();
        let present = (0..1000).filter(|&at| !is_null(at));
        let values: Vec<f64> = present.map(|at| [2.5, -4.0][at % 2]).collect();
        let mut writer = group.next_column().unwrap().unwrap();
        let repeated = [0, 1].repeat(500);
        writer.typed::<DoubleType>().write_batch(&values, Some(&defined), Some(&repeated)).unwrap();
        writer.close().unwrap();
    });
    assert_eq!(records("t.parquet", &bytes).cell(7, 0), "[null,-4]");
    let folder = Folder::new();
    for read in both_ways(&[folder.file("t.parquet", bytes)]) {
        assert_eq!(rows_of(&read.table.vectors[0]), [[2.5, -4.0]; 500]);
    }
}

#[test]
fn times_and_uuids_come_out_as_they_went_in() {
    let schema = "message m {
        optional int64 opens (TIME(MICROS, false));
        optional int64 paid (TIMESTAMP(NANOS, true));
        optional int64 until (TIMESTAMP(MILLIS, false));
        optional int32 day (DATE);
        optional fixed_len_byte_array(16) id (UUID);
    }";
    let bytes = file(schema, |group| {
        column::<Int64Type>(group, vec![Some(23_400_000_001), None]);
        column::<Int64Type>(group, vec![Some(1_706_659_200_000_000_000), Some(-1)]);
        column::<Int64Type>(group, vec![Some(253_402_300_799_000), None]);
        column::<Int32Type>(group, vec![Some(2_932_896), Some(-1)]);
        column::<FixedLenByteArrayType>(group, vec![Some(Vec::from_iter(0..16).into()), None]);
    });
    let (folder, read) = (Folder::new(), records("t.parquet", bytes));
    let expected = [
        [
            "06:30:00.000001",
            "2024-01-31 00:00:00+00:00",
            "9999-12-31 23:59:59",
            "9999-12-31",
            "00010203-0405-0607-0809-0a0b0c0d0e0f",
        ],
        ["", "1969-12-31 23:59:59.999999999+00:00", "", "1969-12-31", ""],
    ];
    assert_eq!(cells(&read), expected);
    for name in ["out.csv", "out.xlsx", "out.parquet"] {
        crate::write_records(&folder.path(name), &read, &[]).unwrap();
        let back = read_records(&[folder.path(name)], &ReadOptions::default()).unwrap();
        assert_eq!(cells(&back), expected, "{name}");
        assert_eq!(back.columns() == read.columns(), name == "out.parquet");
    }
}
