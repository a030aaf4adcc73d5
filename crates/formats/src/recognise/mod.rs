//! Recognises what the columns of a sheet are.

mod kind;
mod label;
mod scalar;
mod target;
mod words;

pub(crate) use label::{classes_of, named_label};
pub(crate) use scalar::{Marks, notation_of};
pub(crate) use target::several_classes;

use crate::cell::{Classes, Notation, Scalar};
use crate::publications::{Given, Publications};
use crate::records::may_need_offset;
use crate::schema::Spelling;
use crate::sheet::Convention;
use crate::streamed::{NeedsText, Plan, needs_text};
use crate::{Column, ColumnKind, DecimalMark, LeftOut, ReadOptions, Role, Schema, Sheet, names};
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

pub(crate) struct Recognised {
    pub schema: Schema,
    pub notes: Vec<String>,
    /// Why no record has a label, and the remedy.
    pub why_unlabelled: Option<String>,
}

/// What the whole sheet says about each of its columns.
pub(crate) struct Survey<'a> {
    pub sheet: &'a Sheet,
    options: &'a ReadOptions,
    /// The [`names::words`] of each heading.
    headings: Vec<String>,
    pub roles: Vec<Option<Role>>,
    /// The kinds that the user chose.
    chosen: Vec<Option<ColumnKind>>,
    /// Whether the records are publications.
    literature: bool,
    /// Whether they come from a database or a reference manager, with its many fields.
    exported: bool,
    /// Whether each column was added by an export of a project.
    results: Vec<bool>,
    /// The decimal mark of the numbers that leave no doubt.
    mark: Option<DecimalMark>,
}

impl<'a> Survey<'a> {
    pub fn new(sheet: &'a Sheet, options: &'a ReadOptions) -> Self {
        let headings: Vec<String> = sheet.names.iter().map(|name| names::words(name)).collect();
        let named = |name: &Option<String>| sheet.find(name.as_ref()?);
        let given = Given {
            is_export: sheet.convention == Convention::Literature,
            title: named(&options.title_column),
            r#abstract: named(&options.abstract_column),
        };
        let Publications { roles, literature, exported } = Publications::new(&headings, given);
        let mut chosen = vec![None; headings.len()];
        for place in [given.title, given.r#abstract].into_iter().flatten() {
            chosen[place] = Some(ColumnKind::Text);
        }
        for (name, kind) in &options.kinds {
            sheet.find(name).into_iter().for_each(|place| chosen[place] = Some(*kind));
        }
        let mark = options.decimal.or_else(|| scalar::prevailing_mark(sheet));
        let results = names::exported_results(&headings);
        Self { sheet, options, headings, roles, chosen, literature, exported, results, mark }
    }

    fn find(&self, name: &str) -> Result<usize> {
        let known = self.sheet.names.iter().map(String::as_str);
        let unknown = || {
            format!("{}: {}", self.sheet.source.name, rarefind_core::unknown("column", name, known))
        };
        self.sheet.find(name).with_context(unknown)
    }

    /// Checks the columns that were named as the title and the abstract. An export whose own are
    /// known may lack them, as they may be meant for another file of the pool.
    pub fn check_named_texts(&self) -> Result<Vec<String>> {
        let named = [&self.options.title_column, &self.options.abstract_column];
        let (mut notes, mut places) = (Vec::new(), Vec::new());
        for name in named.into_iter().flatten() {
            match self.find(name) {
                Ok(place) => places.push(place),
                Err(unknown) if !self.exported => return Err(unknown),
                Err(_) => notes.push(format!(
                    "{}: it has no column `{name}`, and is read by its own headings",
                    self.sheet.source.name
                )),
            }
        }
        if let [title, r#abstract] = places[..] {
            ensure!(title != r#abstract, "one column cannot be both the title and the abstract");
        }
        Ok(notes)
    }

    /// One column that is not the label.
    pub fn column(&self, place: usize) -> Result<Column> {
        let (heading, role) = (&self.headings[place], self.roles[place]);
        let is_content = matches!(role, Some(Role::Title | Role::Abstract));
        let left_out = match role {
            _ if self.chosen[place].is_some() || is_content => None,
            _ if names::is_earlier_result(heading) || self.results[place] => {
                Some(LeftOut::EarlierResult)
            }
            _ if self.exported => Some(LeftOut::Bibliographic),
            Some(
                Role::Authors
                | Role::Year
                | Role::Volume
                | Role::Issue
                | Role::Pages
                | Role::LastPage,
            ) => Some(LeftOut::Bibliographic),
            _ if self.literature && names::is_screening_remark(heading) => {
                Some(LeftOut::EarlierResult)
            }
            _ => None,
        };
        let (name, streamed) = (&self.sheet.names[place], &self.sheet.streamed);
        let mut column = match (streamed.slot(place), streamed.list_at(place)) {
            (Some((_, scalar)), _) => scalar_column(name, scalar.notation.clone()),
            (_, Some(list)) => Column::new(name, ColumnKind::Number, Spelling::List(list.length)),
            _ => kind::recognise(self, place, left_out.is_none())?,
        };
        column.stored_type = self.sheet.stored_types.get(place).cloned().flatten();
        // A title such as Mr or Ms is a category like any other.
        column.role =
            column.role.or(role.filter(|_| self.literature || column.kind == ColumnKind::Text));
        left_out.into_iter().for_each(|reason| column.leave_out(reason));
        Ok(column)
    }
}

fn scalar_column(name: &str, notation: Notation) -> Column {
    let kind = if notation.is_date() { ColumnKind::Date } else { ColumnKind::Number };
    Column::new(name, kind, Spelling::Scalar(Scalar { notation, offset: 0.0 }))
}

pub(crate) fn recognise(sheet: &Sheet, options: &ReadOptions) -> Result<Recognised> {
    options.check_labels()?;
    let survey = Survey::new(sheet, options);
    if survey.chosen.iter().filter(|kind| **kind == Some(ColumnKind::Label)).count() > 1 {
        bail!("only one column can be the label");
    }
    let mut notes = survey.check_named_texts()?;
    scalar::check_streamed_mark(&survey)?;
    let label = label::find(&survey)?;
    ensure!(label.is_none_or(|place| sheet.streamed.slot(place).is_none()), NeedsText);
    let recognise = |place| match label {
        Some(label) if label == place => {
            Ok(Column::new(&sheet.names[label], ColumnKind::Label, Spelling::Words))
        }
        _ => survey.column(place),
    };
    // Collected in order first, so that the error is the same on any number of threads.
    let columns: Vec<Result<Column>> =
        (0..sheet.names.len()).into_par_iter().map(recognise).collect();
    let columns = columns.into_iter().collect::<Result<Vec<_>>>()?;

    let (classes, why_unlabelled) = match label {
        Some(place) => label::describe(&survey, place, &mut notes)?,
        None => (Classes::Unknown, Some(label::why_none(&survey))),
    };
    let (only_vectors, packed_bits) = (sheet.vectors.is_some(), sheet.packed_bits);
    let schema = Schema { version: Schema::VERSION, columns, classes, only_vectors, packed_bits };
    Ok(Recognised { schema, notes, why_unlabelled })
}

/// The columns whose first rows are numbers, dates or vectors to learn from, and that can neither
/// be the label nor have a role.
pub(crate) fn streamable(head: &Sheet, options: &ReadOptions) -> Plan {
    let survey = Survey::new(head, options);
    let named = label::chosen(&survey).ok().flatten();
    let spelling = |place| {
        let column = survey.column(place).ok().filter(|it| it.learnt && it.role.is_none())?;
        let is_list = matches!(column.spelling, Spelling::List(_));
        (Some(place) != named && !label::is_candidate(&survey, place, is_list))
            .then_some((place, column.spelling))
    };
    let spellings: Vec<_> = (0..head.names.len()).into_par_iter().filter_map(spelling).collect();
    let mut plan = Plan::default();
    for (place, spelling) in spellings {
        match spelling {
            Spelling::Scalar(scalar) if is_settled(head, place, &scalar) => {
                plan.scalars.push((place, scalar))
            }
            Spelling::List(length) => plan.list = plan.list.or(Some((place, length))),
            _ => {}
        }
    }
    plan
}

/// Whether the first rows leave no doubt of how a column of numbers will be read. A unit, an offset
/// and whether the first column just numbers the rows each depend on all its cells.
fn is_settled(head: &Sheet, place: usize, scalar: &Scalar) -> bool {
    let cells = &head.columns[place];
    let values: Vec<f64> = cells.iter().filter_map(|cell| scalar.notation.parse(cell)).collect();
    let has_unit = matches!(&scalar.notation, Notation::Number { unit, .. } if !unit.is_empty());
    let may_count = place == 0 && kind::distinct_whole_numbers(cells).is_some();
    !(has_unit
        || may_count
        || may_need_offset(&values, &scalar.notation)
        || cells.iter().any(|cell| needs_text(scalar, cell)))
}
