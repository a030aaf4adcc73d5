//! How files were read, and what they would do to a project, before anything is stored.

use crate::target::given_labels;
use crate::{Added, Choice, Source};
use rarefind_core::TargetKind;
use rarefind_formats::{Column, Records, Role};
use serde::Serialize;
use std::collections::BTreeMap;

const SAMPLE_ROWS: usize = 5;
const SAMPLE_GROUPS: usize = 50;
const SAMPLE_LABELS: usize = 50;
const SAMPLE_LETTERS: usize = 300;

/// How some files were read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Preview {
    /// The number of their records.
    pub rows: usize,
    /// What a label is.
    pub target: TargetKind,
    /// The classes, if there are several.
    pub classes: Vec<String>,
    /// The records that came with a label.
    pub labelled: usize,
    /// Those that came with a positive one.
    pub positives: usize,
    /// Those that came with a negative one.
    pub negatives: usize,
    /// The first different values of the label column, for choosing the positive one.
    pub label_values: Vec<String>,
    /// The files.
    pub files: Vec<Source>,
    /// The columns.
    pub columns: Vec<Column>,
    /// How many of those the project has already, so that their kinds are settled.
    pub columns_before: usize,
    /// The first records, with their long cells cut.
    pub sample: Vec<Vec<String>>,
    /// The records that would be hidden behind another.
    pub duplicates: usize,
    /// The first groups of duplicates, each led by the record that would be shown.
    pub groups: Vec<Vec<Brief>>,
    /// What was decided while reading that the user should hear of.
    pub notes: Vec<String>,
    /// What adding them would do, if there is a project to add them to.
    pub added: Option<Added>,
}

/// Enough to recognise a record by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Brief {
    /// Its row.
    pub row: u32,
    /// The start of its title.
    pub title: String,
}

impl Preview {
    /// `files` gave the last of the `records`. `hidden_behind` has, for each of the records, the one
    /// that would be shown in its place.
    pub(crate) fn new(
        files: Vec<Source>,
        records: &Records,
        hidden_behind: &[Option<u32>],
    ) -> Self {
        let rows = files.iter().map(|file| file.rows).sum();
        let first = records.len() - rows;
        let labels = given_labels(records).split_off(first);
        let cut = |cell: &str| cell.chars().take(SAMPLE_LETTERS).collect();
        let brief = |row: u32| Brief { row, title: cut(records.field(row as usize, Role::Title)) };
        let mut groups: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for (row, &shown) in (0..).zip(hidden_behind) {
            if let Some(shown) = shown.filter(|&shown| shown.max(row) as usize >= first) {
                groups.entry(shown).or_insert_with(|| vec![shown]).push(row);
            }
        }
        let listed =
            |group: &Vec<u32>| group.iter().take(SAMPLE_GROUPS).copied().map(brief).collect();
        let sampled = (first..records.len()).take(SAMPLE_ROWS);
        Self {
            rows,
            target: records.schema().target().kind(),
            classes: records.schema().class_names().to_vec(),
            labelled: labels.iter().flatten().count(),
            positives: labels.iter().filter(|&&label| label == Some(Choice::Yes)).count(),
            negatives: labels.iter().filter(|&&label| label == Some(Choice::No)).count(),
            label_values: label_values(records, first),
            files,
            columns: records.columns().to_vec(),
            columns_before: 0,
            sample: sampled.map(|row| records.row(row).map(cut).collect()).collect(),
            duplicates: groups.values().map(|group| group.len() - 1).sum(),
            groups: groups.values().take(SAMPLE_GROUPS).map(listed).collect(),
            notes: records.notes().to_vec(),
            added: None,
        }
    }
}

fn label_values(records: &Records, first: usize) -> Vec<String> {
    let Some(column) = records.schema().label() else { return Vec::new() };
    let mut values: Vec<String> = Vec::new();
    for cell in (first..records.len()).map(|row| records.cell(row, column).trim()) {
        let is_new = !cell.is_empty() && !values.iter().any(|it| it.eq_ignore_ascii_case(cell));
        if is_new && values.len() < SAMPLE_LABELS {
            values.push(cell.to_owned());
        }
    }
    values
}
