//! Lines up the columns of a later file with those of the records so far.

use super::Records;
use super::check::check;
use super::notes::is_chosen;
use crate::cell::{Classes, Notation, Scalar, in_full, is_missing, listed, spell_moment};
use crate::recognise::{Survey, classes_of, named_label, notation_of, several_classes};
use crate::schema::Spelling;
use crate::streamed::{NeedsText, Plan};
use crate::{Column, ColumnKind, DecimalMark, LeftOut, ReadOptions, Role, Sheet, names};
use anyhow::{Context, Result, ensure};
use rarefind_core::Strings;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

impl Records {
    /// The sheet's column for each of ours: the label, then by role, then by name.
    fn places(&self, survey: &Survey, options: &ReadOptions) -> Vec<Option<usize>> {
        let (sheet, columns) = (survey.sheet, self.columns());
        let mut places = vec![None; columns.len()];
        let mut taken = vec![false; sheet.names.len()];
        let mut assign = |find: &dyn Fn(&Column) -> Option<usize>| {
            for (column, place) in
                columns.iter().zip(&mut places).filter(|(_, place)| place.is_none())
            {
                *place = find(column).filter(|&found| !std::mem::replace(&mut taken[found], true));
            }
        };
        assign(&|column| {
            let is_usual = matches!(self.schema.classes, Classes::Usual | Classes::MinusOneUnseen);
            (column.kind == ColumnKind::Label).then(|| {
                let chosen = options.label_column().and_then(|name| sheet.find(name));
                let best = named_label(survey).filter(|_| is_usual);
                let is_newer =
                    |&place: &usize| names::words(&sheet.names[place]) == "asreview label";
                chosen.or(best.filter(is_newer)).or_else(|| sheet.find(&column.name)).or(best)
            })?
        });
        assign(&|column| {
            column.role.and_then(|role| survey.roles.iter().position(|it| *it == Some(role)))
        });
        let exact: HashMap<&str, usize> = sheet.names.iter().map(String::as_str).zip(0..).collect();
        assign(&|column| exact.get(column.name.as_str()).copied());
        let loose: HashMap<String, usize> =
            sheet.names.iter().map(|name| names::words(name)).zip(0..).collect();
        assign(&|column| loose.get(&names::words(&column.name)).copied());
        places
    }

    /// The columns of a later sheet that match the streamed ones, in their order.
    pub(super) fn streamed_in(&self, sheet: &Sheet, options: &ReadOptions) -> Plan {
        self.streamed_at(&self.places(&Survey::new(sheet, options), options)).unwrap_or_default()
    }

    fn streamed_at(&self, places: &[Option<usize>]) -> Option<Plan> {
        let streamed =
            self.numbers.columns.iter().map(|&column| match &self.columns()[column].spelling {
                Spelling::Scalar(scalar) => Some((places[column]?, scalar.clone())),
                _ => None,
            });
        let list = match &self.numbers.list {
            Some(list) => Some((places[list.place]?, list.length)),
            None => None,
        };
        Some(Plan { scalars: streamed.collect::<Option<_>>()?, list })
    }

    pub(crate) fn append(&mut self, mut sheet: Sheet, options: &ReadOptions) -> Result<()> {
        let file = sheet.source.name.clone();
        ensure!(
            sheet.vectors.is_some() == self.schema.only_vectors,
            "{file}: a .npy file of vectors and a table cannot make one pool; give vectors with --vectors"
        );
        let survey = Survey::new(&sheet, options);
        self.notes.extend(survey.check_named_texts()?);
        let mut places = self.places(&survey, options);
        self.require_learnt_columns(&places).with_context(|| file.clone())?;
        self.add_new_columns(&survey, &mut places, options)?;
        let respelt = self.respelt(&survey, &places)?;
        respelt.into_iter().for_each(|(place, cells)| sheet.columns[place] = cells);
        if sheet.streamed.width == 0 && sheet.streamed.list.is_none() {
            sheet.stream(self.streamed_at(&places).ok_or(NeedsText)?)?;
        }
        self.settle_classes(&sheet, &places, options).with_context(|| file.clone())?;
        check(&self.schema, &places, &mut sheet)?;

        self.numbers.append(&mut sheet)?;
        for (column, (cells, place)) in self.cells.iter_mut().zip(places).enumerate() {
            let cells = Arc::make_mut(cells);
            match place {
                Some(place) => std::mem::take(&mut sheet.columns[place])
                    .iter()
                    .for_each(|cell| cells.push(cell)),
                None if self.numbers.holds(column) => {}
                None => (0..sheet.rows).for_each(|_| cells.push("")),
            }
        }
        if let Some(vectors) = sheet.vectors {
            self.add_vectors(vectors, &file, options)?;
        }
        self.file_rows.push(sheet.rows);
        self.notes.append(&mut sheet.notes);
        self.append_further(sheet.further, options)
    }

    /// Appends the other files of an archive, which counts as one file.
    pub(super) fn append_further(
        &mut self,
        sheets: Vec<Sheet>,
        options: &ReadOptions,
    ) -> Result<()> {
        let archive = self.file_rows.len() - 1;
        for sheet in sheets {
            self.append(sheet, options)?;
        }
        let rows = self.file_rows.drain(archive..).sum();
        self.file_rows.push(rows);
        Ok(())
    }

    /// A text may be absent, and databases of publications each have fields of their own. Any other
    /// column that a whole file lacks is more likely misspelt, and would be filled in silently.
    fn require_learnt_columns(&self, places: &[Option<usize>]) -> Result<()> {
        let is_in_first_file = |column: usize| {
            // A template has none of the earlier records.
            self.file_rows[0] == 0
                || self.numbers.holds(column)
                || self.cells[column].iter().take(self.file_rows[0]).any(|it| !it.is_empty())
        };
        let learnt = || {
            let all = self.columns().iter().zip(places).enumerate();
            all.filter(|(at, (column, _))| column.learnt && is_in_first_file(*at)).map(|it| it.1)
        };
        let none_match = learnt().all(|(_, place)| place.is_none());
        let is_literature = self.schema.with_role(Role::Abstract).is_some();
        let absent = learnt().filter(|(column, place)| {
            place.is_none() && (none_match || column.kind != ColumnKind::Text && !is_literature)
        });
        let absent: Vec<_> = absent.map(|(column, _)| &column.name).collect();
        ensure!(absent.is_empty(), "it lacks these columns of the first file: {}", listed(&absent));
        Ok(())
    }

    fn add_new_columns(
        &mut self,
        survey: &Survey,
        places: &mut Vec<Option<usize>>,
        options: &ReadOptions,
    ) -> Result<()> {
        let sheet = survey.sheet;
        let mut taken = vec![false; sheet.names.len()];
        places.iter().flatten().for_each(|&place| taken[place] = true);
        let chosen = options.label_column().and_then(|name| sheet.find(name));
        let label = chosen
            .or_else(|| named_label(survey))
            .filter(|_| !options.no_label && self.schema.label().is_none());
        if let Some(positive) =
            label.and(options.positive.as_deref()).and_then(crate::cell::class_key)
        {
            self.schema.classes = Classes::OneAgainstRest { positive };
        }
        if let Some(column) = places.iter().position(|place| place.is_some() && *place == label) {
            // The first file had this column, but left it empty or filled it with something else.
            if self.cells[column].iter().all(is_missing) && !self.cells[column].is_empty() {
                self.schema.columns[column] =
                    Column::new(&self.columns()[column].name, ColumnKind::Label, Spelling::Words);
            }
        }
        let rows = self.len();
        let mut used: HashSet<String> = self.columns().iter().map(|it| it.name.clone()).collect();
        for place in (0..taken.len()).filter(|&place| !taken[place]) {
            let mut name = sheet.names[place].clone();
            while !used.insert(name.clone()) {
                name += " (later)";
            }
            let mut column = match survey.column(place) {
                _ if Some(place) == label => Column::new(&name, ColumnKind::Label, Spelling::Words),
                Ok(column) => Column { name, ..column },
                Err(_) => Column::new(&name, ColumnKind::Category, Spelling::Words),
            };
            column.role = column.role.filter(|&role| self.schema.with_role(role).is_none());
            let is_content = matches!(column.role, Some(Role::Title | Role::Abstract));
            if !is_content && !is_chosen(&sheet.names[place], options) {
                column.leave_out(LeftOut::NotInFirstFile);
            }
            self.schema.columns.push(column);
            self.cells.push(Arc::new(std::iter::repeat_n("", rows).collect()));
            places.push(Some(place));
        }
        crate::limits::check_columns(places.len()).with_context(|| sheet.source.name.clone())
    }

    /// Files may each hold one class, so that only together they say what the labels mean.
    fn settle_classes(
        &mut self,
        sheet: &Sheet,
        places: &[Option<usize>],
        options: &ReadOptions,
    ) -> Result<()> {
        let Some(label) = self.schema.label() else { return Ok(()) };
        let Some(place) = places[label] else { return Ok(()) };
        let cells = || self.cells[label].iter().chain(sheet.columns[place].iter());
        let is_number = matches!(self.schema.classes, Classes::Number { .. });
        if !is_number && let Some(names) = several_classes(cells(), options)? {
            self.schema.classes = Classes::Several(names);
        } else if self.schema.classes == Classes::Unknown {
            self.schema.classes = classes_of(&names::words(&self.columns()[label].name), cells());
        }
        self.why_unlabelled.take_if(|_| self.schema.classes != Classes::Unknown);
        Ok(())
    }

    /// A column has one notation, so cells in another are rewritten: `1,5` to `1.5`.
    fn respelt(&self, survey: &Survey, places: &[Option<usize>]) -> Result<Vec<(usize, Strings)>> {
        let mut respelt = Vec::new();
        for (column, place) in self.columns().iter().zip(places) {
            let target = match (&self.schema.classes, column.kind) {
                (Classes::Number { notation, .. }, ColumnKind::Label) => {
                    Some(Scalar { notation: notation.clone(), offset: 0.0 })
                }
                _ => None,
            };
            let ours = column.learnt_scalar().or(target.as_ref());
            let (Some(ours), Some(place)) = (ours, *place) else { continue };
            let cells = &survey.sheet.columns[place];
            if cells.iter().all(|cell| ours.value(cell).is_some()) {
                continue;
            }
            let same_kind = |theirs: &Notation| {
                std::mem::discriminant(theirs) == std::mem::discriminant(&ours.notation)
            };
            let Some(theirs) = notation_of(survey, place)?.filter(same_kind) else { continue };
            let respell = |cell: &str| {
                let value = theirs.parse(cell)?;
                match (&ours.notation, &theirs) {
                    (Notation::Number { unit, .. }, Notation::Number { unit: other, .. })
                        if unit != other =>
                    {
                        None
                    }
                    (Notation::Number { mark: DecimalMark::Comma, .. }, _) => {
                        Some(in_full(value).replace('.', ","))
                    }
                    (Notation::Number { .. }, _) => Some(in_full(value)),
                    (Notation::Date(_), _) => {
                        spell_moment((value * 86_400_000.0).round() as i128 * 1_000_000, None)
                    }
                }
            };
            respelt.push((
                place,
                cells.iter().map(|cell| respell(cell).unwrap_or_else(|| cell.to_owned())).collect(),
            ));
        }
        Ok(respelt)
    }
}
