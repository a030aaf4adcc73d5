//! What a project's labels are: yes or no, one of several classes, or a number.
//!
//! The schema of its records says so, and the log holds a class by its number.

use crate::event::{Event, Import};
use crate::refused::{checked_name, refused, require};
use crate::state::State;
use crate::{Choice, Project, Standing};
use anyhow::Result;
use rarefind_core::{Goal, Target, TargetKind};
use rarefind_formats::{DecimalMark, ReadOptions, Records};
use serde::Serialize;

/// How many of the best numbers a status lists.
const BEST: usize = 10;

/// A class, and how many records have it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ClassCount {
    /// Its name.
    pub name: String,
    /// The records.
    pub count: usize,
}

/// A record with its number.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Measured {
    /// The record.
    pub row: u32,
    /// Its number.
    pub value: f64,
}

impl Project {
    /// What the labels are. The kind never changes.
    pub fn target(&self) -> Target {
        self.state.target()
    }

    /// Whether it is a search for positives, to which alone stopping rules and PRISMA apply.
    pub fn is_search(&self) -> bool {
        self.state.is_search()
    }

    /// Reads a decision as a person gives it: `yes`, `no`, a class, a number or `skip`. `mark`
    /// settles a number such as `1,234`.
    pub fn choice(&mut self, text: &str, mark: Option<DecimalMark>) -> Result<Choice> {
        self.catch_up()?;
        self.state.choice(text, mark).map_err(refused)
    }

    /// A decision or a standing in a word, which [`choice`](Self::choice) reads.
    pub fn word(&self, standing: impl Into<Standing>) -> String {
        self.state.word(standing)
    }

    /// Adds classes to a project of several. Every decision stays.
    pub fn add_classes(&mut self, reviewer: &str, names: &[String]) -> Result<()> {
        for name in names {
            checked_name("a class's name", name)?;
        }
        self.change(Some(reviewer), None, |change| {
            let mut import = Import { sources: Vec::new(), ..change.state.import()?.clone() };
            import.schema.add_classes(names).map_err(refused)?;
            change.log(Event::Import(Box::new(import)))
        })
    }
}

/// The label that each record came with.
pub(crate) fn given_labels(records: &Records) -> Vec<Option<Choice>> {
    let answers = records.answers();
    (0..records.len() as u32).map(|row| answers.get(row).map(Choice::from)).collect()
}

impl State {
    pub fn target(&self) -> Target {
        self.import().map_or(Target::Binary, |import| import.schema.target())
    }

    pub fn is_search(&self) -> bool {
        self.settings.goal == Goal::Find && self.target() == Target::Binary
    }

    pub fn choice(&self, text: &str, mark: Option<DecimalMark>) -> Result<Choice> {
        self.import()?.schema.parse_answer(text, mark).map(Choice::from)
    }

    /// As a column `label` holds it.
    pub fn spell(&self, choice: Choice) -> String {
        self.import().map(|import| import.schema.spell(choice.into())).unwrap_or_default()
    }

    pub fn word(&self, standing: impl Into<Standing>) -> String {
        let standing = standing.into();
        self.name_of(standing).unwrap_or_else(|| standing.to_string())
    }

    /// A class's name, or a number.
    pub fn name_of(&self, standing: Standing) -> Option<String> {
        let choice = standing.labelled().filter(|choice| choice.label().is_none())?;
        Some(self.spell(choice))
    }

    /// Refuses a decision that is one on another kind of target.
    pub fn check_choice(&self, row: u32, choice: Choice) -> Result<()> {
        self.target().example(row, choice.into()).map(drop).map_err(refused)
    }

    /// Refuses options for further files that would give their labels another meaning.
    pub fn check_reading(&self, reading: &ReadOptions) -> Result<()> {
        let (target, names) = (self.target(), self.import()?.schema.class_names());
        let kind = target.kind();
        let is_other = reading.target.is_some() && kind != TargetKind::Value
            || reading.lower_is_better && target != Target::Value { lower_is_better: true }
            || reading.positive.is_some() && kind != TargetKind::Binary;
        require!(!is_other, "the project's labels are {kind}, as `init` read them, and stay so");
        require!(
            reading.classes.is_empty() || reading.positive.is_some() || reading.classes == names,
            "a project keeps its classes; one of several takes more with `rarefind set --add-class`"
        );
        Ok(())
    }

    pub fn class_counts(&self) -> Result<Vec<ClassCount>> {
        let names = self.import()?.schema.class_names().iter();
        let mut classes: Vec<ClassCount> =
            names.map(|name| ClassCount { name: name.clone(), count: 0 }).collect();
        for row in self.shown_rows() {
            if let Standing::Class(class) = self.rows[row as usize].standing
                && let Some(class) = classes.get_mut(usize::from(class))
            {
                class.count += 1;
            }
        }
        Ok(classes)
    }

    /// The best numbers so far, the best first.
    pub fn best(&self) -> Vec<Measured> {
        let measured = |row: u32| match self.rows[row as usize].standing {
            Standing::Value(value) => Some(Measured { row, value }),
            _ => None,
        };
        let mut best: Vec<Measured> = self.shown_rows().filter_map(measured).collect();
        let target = self.target();
        best.sort_by(|a, b| target.oriented(b.value).total_cmp(&target.oriented(a.value)));
        best.truncate(BEST);
        best
    }
}
