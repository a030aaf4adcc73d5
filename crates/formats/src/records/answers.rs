//! The labels that people give to stored records: how they are read, and how they are spelt.

use crate::cell::{ClassNames, Classes, Notation, class_key, listed, quoted};
use crate::schema::Spelling;
use crate::{
    Column, ColumnKind, DecimalMark, ReadOptions, Records, Schema, is_undecided, parse_label,
    read_records, read_sheet,
};
use anyhow::{Context, Result, bail, ensure};
use rarefind_core::{Answer, Guess, Target};
use std::path::PathBuf;
use std::sync::Arc;

impl Schema {
    /// What a label is.
    pub fn target(&self) -> Target {
        match self.classes {
            Classes::Several(ref names) => Target::Classes { count: names.names().len() as u16 },
            Classes::Number { lower_is_better, .. } => Target::Value { lower_is_better },
            _ => Target::Binary,
        }
    }

    /// The name of each class, if there are several.
    pub fn class_names(&self) -> &[String] {
        match &self.classes {
            Classes::Several(names) => names.names(),
            _ => &[],
        }
    }

    /// Adds classes after those that there are, which keep their numbers.
    pub fn add_classes(&mut self, names: &[String]) -> Result<()> {
        let known = self.class_names();
        ensure!(!known.is_empty(), "the labels are not several classes");
        self.classes = Classes::Several(ClassNames::new(&[known, names].concat())?);
        Ok(())
    }

    /// A label as a column `label` holds it: 1 or 0, a class's name, or a number. A skip is empty.
    pub fn spell(&self, answer: Answer) -> String {
        match answer {
            Answer::Positive => "1".to_owned(),
            Answer::Negative => "0".to_owned(),
            Answer::Skip => String::new(),
            Answer::Class(class) => {
                self.class_names().get(usize::from(class)).cloned().unwrap_or_default()
            }
            Answer::Value(value) => value.to_string(),
        }
    }

    /// As [`spell`](Self::spell), with no more digits than a model has.
    pub fn spell_guess(&self, guess: Guess) -> String {
        match guess.answer {
            Answer::Value(_) => guess.score.to_string(),
            answer => self.spell(answer),
        }
    }

    /// Reads a label that someone typed. `mark` settles a number such as `1,234`.
    pub fn parse_answer(&self, text: &str, mark: Option<DecimalMark>) -> Result<Answer> {
        let text = text.trim();
        if let Classes::Several(names) = &self.classes
            && let Ok(Some(class)) = names.parse(text)
        {
            return Ok(Answer::Class(class));
        }
        if text == "?" || is_undecided(text) {
            return Ok(Answer::Skip);
        }
        match &self.classes {
            Classes::Several(names) => {
                bail!("{} is none of the classes {}", quoted(text), listed(names.names()))
            }
            Classes::Number { notation, .. } => {
                typed_number(text, notation, mark).map(Answer::Value)
            }
            classes => {
                let label = parse_label(text).or_else(|| named_class(text, classes));
                label
                    .map(Answer::from)
                    .with_context(|| format!("`{text:.40}` is not yes, no or skip"))
            }
        }
    }
}

/// Whether a word is the name of the positive class or of the negative. Any other may be misspelt.
fn named_class(text: &str, classes: &Classes) -> Option<bool> {
    let key = class_key(text)?;
    match classes {
        Classes::Two { negative, .. } if key == *negative => Some(false),
        Classes::Two { positive, .. } | Classes::OneAgainstRest { positive } => {
            (key == *positive).then_some(true)
        }
        _ => None,
    }
}

/// Exports have a decimal point whatever the files had, and spreadsheets save with their own mark.
fn typed_number(text: &str, notation: &Notation, stated: Option<DecimalMark>) -> Result<f64> {
    let Notation::Number { mark: usual, unit } = notation else { bail!("the target is a date") };
    let read = |mark| Notation::Number { mark, unit: unit.clone() }.parse(text);
    let value = match (read(DecimalMark::Point), read(DecimalMark::Comma)) {
        (Some(point), Some(comma)) if point != comma => match stated {
            Some(DecimalMark::Point) => point,
            Some(DecimalMark::Comma) => comma,
            None if !text.contains(',') => point,
            None if *usual == DecimalMark::Comma => comma,
            None => {
                bail!("{} may be {comma} or {point}; write it so, or give --decimal", quoted(text))
            }
        },
        (point, comma) => {
            point.or(comma).with_context(|| format!("{} is not a number", quoted(text)))?
        }
    };
    let largest = Target::LARGEST_VALUE;
    ensure!(value.abs() <= largest, "{} is beyond ±{largest:e}", quoted(text));
    // Adding zero turns -0 into 0.
    Ok(value + 0.0)
}

impl Records {
    /// As [`read_records`], for records that are yet to be labelled. If the options name classes or a
    /// number and the files have no column for them, the records get an empty one.
    pub fn read_for_labelling(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        if options.target.is_none() && options.classes.is_empty() {
            return read_records(paths, options);
        }
        ReadOptions { no_label: false, ..options.clone() }.check_labels()?;
        let mut records = match read_records(paths, options) {
            Ok(records) if records.schema.label().is_some() => return Ok(records),
            Ok(records) => records,
            Err(fault) => Self::read_unlabelled(paths, options).ok_or(fault)?,
        };
        records.add_label_column(options)?;
        Ok(records)
    }

    /// The records, if all that is wrong with them is that no file has the column of labels.
    fn read_unlabelled(paths: &[PathBuf], options: &ReadOptions) -> Option<Self> {
        let mut plain = ReadOptions {
            label: None,
            positive: None,
            target: None,
            lower_is_better: false,
            classes: Vec::new(),
            finds_classes: true,
            ..options.clone()
        };
        if let Some(name) = options.label_column() {
            let lacks_it =
                |path: &PathBuf| read_sheet(path, &plain).is_ok_and(|it| it.find(name).is_none());
            if !paths.iter().all(lacks_it) {
                return None;
            }
            plain.no_label = true;
        }
        read_records(paths, &plain).ok().filter(|records| records.schema.label().is_none())
    }

    fn add_label_column(&mut self, options: &ReadOptions) -> Result<()> {
        self.schema.classes = if options.target.is_some() {
            let mark = options.decimal.unwrap_or(DecimalMark::Point);
            let notation = Notation::Number { mark, unit: String::new() };
            Classes::Number { notation, lower_is_better: options.lower_is_better }
        } else if let Some(positive) = &options.positive {
            ClassNames::new(&options.classes)?.parse(positive)?;
            Classes::OneAgainstRest { positive: class_key(positive).unwrap_or_default() }
        } else {
            Classes::Several(ClassNames::new(&options.classes)?)
        };
        let mut name = "label".to_owned();
        if let Some(named) = options.label_column() {
            name.clone_from(named);
            self.notes.push(format!(
                "there is no column `{name}`, so no record comes with a label; the columns are {}",
                listed(&Vec::from_iter(self.columns().iter().map(|column| &column.name)))
            ));
        }
        while self.columns().iter().any(|column| column.name.eq_ignore_ascii_case(&name)) {
            name += " (later)";
        }
        let cells = std::iter::repeat_n("", self.len()).collect();
        self.cells.push(Arc::new(cells));
        self.schema.columns.push(Column::new(&name, ColumnKind::Label, Spelling::Words));
        self.why_unlabelled = None;
        Ok(())
    }
}
