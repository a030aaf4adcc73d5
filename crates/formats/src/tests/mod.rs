//! Tests through the public interface, on files that they write. Blocks are a kilobyte here, so
//! that small files cross many of their seams.

mod columns;
mod duplicates;
mod exports;
mod fingerprints;
mod literature;
mod matrices;
mod notes;
mod parquet;
mod precision;
mod refusals;
mod tables;
mod targets;

use crate::{Dataset, ReadOptions, Records, read_dataset, read_records};
use rarefind_core::Matrix;
use std::path::PathBuf;

const YES: Option<bool> = Some(true);
const NO: Option<bool> = Some(false);

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }
}

fn options(json: &str) -> ReadOptions {
    serde_json::from_str(json).unwrap()
}

fn records(name: &str, content: impl AsRef<[u8]>) -> Records {
    read_records(&[Folder::new().file(name, content)], &ReadOptions::default()).unwrap()
}

fn dataset_with(name: &str, content: impl AsRef<[u8]>, json: &str) -> anyhow::Result<Dataset> {
    read_dataset(&[Folder::new().file(name, content)], &options(json))
}

fn dataset(name: &str, content: impl AsRef<[u8]>) -> Dataset {
    dataset_with(name, content, "{}").unwrap()
}

/// With numbers streamed, and with their text kept.
fn both_ways(paths: &[PathBuf]) -> [Dataset; 2] {
    let options = &ReadOptions::default();
    [read_dataset(paths, options), read_records(paths, options).unwrap().dataset()]
        .map(Result::unwrap)
}

#[track_caller]
fn assert_refused(name: &str, content: impl AsRef<[u8]>, parts: &[&str]) {
    let message = format!("{:#}", dataset_with(name, content, "{}").unwrap_err());
    assert!(parts.iter().chain([&name]).all(|part| message.contains(part)), "{message}");
}

/// Each column as `name:kind`, with `-` before one that is not learnt from.
fn kinds(dataset: &Dataset) -> String {
    let columns = dataset.columns.iter();
    let described =
        columns.map(|it| format!("{}{}:{}", if it.learnt { "" } else { "-" }, it.name, it.kind));
    described.collect::<Vec<_>>().join(" ")
}

fn rows_of(matrix: &Matrix) -> Vec<Vec<f32>> {
    (0..matrix.rows() as u32).map(|row| matrix.row(row).to_dense(matrix.columns())).collect()
}

fn numbers(dataset: &Dataset) -> Vec<Vec<f32>> {
    rows_of(&dataset.table.numbers.as_ref().unwrap().matrix)
}

fn column<'a>(records: &'a Records, name: &str) -> Vec<&'a str> {
    let place = records.columns().iter().position(|column| column.name == name).expect(name);
    (0..records.len()).map(|row| records.cell(row, place)).collect()
}

fn cells(records: &Records) -> Vec<Vec<&str>> {
    (0..records.len()).map(|row| records.row(row).collect()).collect()
}

fn lines(head: &str, count: usize, line: impl Fn(usize) -> String) -> String {
    head.to_owned() + &(0..count).map(|row| line(row) + "\n").collect::<String>()
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, content).unwrap();
    encoder.finish().unwrap()
}

impl crate::Dataset {
    #[track_caller]
    fn yes_or_no(&self) -> Vec<Option<bool>> {
        match &self.labels {
            rarefind_core::Labels::Binary(labels) => labels.clone(),
            other => panic!("the labels are not of two classes: {other:?}"),
        }
    }
}
