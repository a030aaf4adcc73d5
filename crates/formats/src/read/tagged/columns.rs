//! Puts the fields of records under their columns.

use super::record::{Record, Tag};
use crate::read::citations::Citations;
use crate::read::tags::{Dialect, has_one_value, year_in};
use crate::sheet::Source;
use anyhow::Result;
use std::collections::BTreeMap;

/// Where a tag stands in [`Dialect::fields`].
#[derive(Clone, Copy)]
struct Known {
    field: usize,
    /// Its place among that field's tags.
    rank: usize,
}

pub(super) struct Columns {
    pub citations: Citations,
    dialect: Dialect,
    known: BTreeMap<u64, Known>,
    /// The column of each known field, once it has one.
    named: Vec<Option<usize>>,
    /// The columns that are named after their tags.
    own: BTreeMap<u64, usize>,
}

impl Columns {
    pub fn new(dialect: Dialect, source: &Source) -> Result<Self> {
        let mut known = BTreeMap::new();
        for (field, (_, tags)) in dialect.fields().iter().enumerate() {
            for (rank, tag) in tags.iter().enumerate() {
                known.insert(Tag::new(tag).key(), Known { field, rank });
            }
        }
        let named = vec![None; dialect.fields().len()];
        Ok(Self { citations: Citations::new(source)?, dialect, known, named, own: BTreeMap::new() })
    }

    /// The name of the column that a tag fills, if it has one of its own.
    pub fn name_of(&self, tag: Tag) -> Option<&'static str> {
        self.known.get(&tag.key()).map(|known| self.dialect.fields()[known.field].0)
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        let names = self.dialect.fields();
        let year = self.dialect.dates().iter().find_map(|tag| year_in(record.first(tag)?));
        // Where a record has two tags for one field, the worse keeps a column of its own, and so
        // does a date that is fuller than a year.
        let mut best = vec![usize::MAX; names.len()];
        let mut fields = Vec::with_capacity(record.iter().len());
        for (tag, value) in record.iter().filter(|(_, value)| !value.is_empty()) {
            let known = self.known.get(&tag.key()).copied();
            let known = known.filter(|it| names[it.field].0 != "year" || Some(value) == year);
            if let Some(Known { field, rank }) = known {
                best[field] = best[field].min(rank);
            }
            fields.push((tag, value, known));
        }
        let mut firsts = vec![None; names.len()];
        for &(tag, value, known) in &fields {
            let field = known.filter(|it| best[it.field] == it.rank).map(|it| it.field);
            let Some(field) = field else {
                self.add_under_tag(tag, value)?;
                continue;
            };
            let name = names[field].0;
            match firsts[field] {
                // Two authors may have one name.
                Some(first) if first == value && name != "authors" => {}
                Some(_) if has_one_value(name) => self.add_under_tag(tag, value)?,
                _ if name == "notes" => self.citations.add_note(value)?,
                _ => self.add_to_field(field, value)?,
            }
            firsts[field].get_or_insert(value);
        }
        self.citations.fill("year", year.unwrap_or_default())?;
        if !self.citations.has("doi") {
            let doi = fields.iter().find_map(|it| doi_in(it.0, it.1));
            self.citations.add("doi", doi.unwrap_or_default())?;
        }
        self.citations.end_record(record.line)
    }

    fn add_to_field(&mut self, field: usize, value: &str) -> Result<()> {
        let place = match self.named[field] {
            Some(place) => place,
            None => self.citations.sheet.place_of(self.dialect.fields()[field].0)?,
        };
        self.named[field] = Some(place);
        self.citations.add_at(place, value);
        Ok(())
    }

    fn add_under_tag(&mut self, tag: Tag, value: &str) -> Result<()> {
        let place = match self.own.get(&tag.key()) {
            Some(&place) => place,
            None => {
                let name = [self.dialect.prefix(), tag.as_str()].concat();
                *self.own.entry(tag.key()).or_insert(self.citations.sheet.place_of(&name)?)
            }
        };
        self.citations.add_at(place, value);
        Ok(())
    }
}

/// MEDLINE marks a DOI among other identifiers. EBSCO puts it in `L3`, and older exports in `M3`.
fn doi_in(tag: Tag, value: &str) -> Option<&str> {
    let bare = value.trim_start_matches("doi:").trim_start();
    let is_doi = [Tag::new("L3"), Tag::new("M3")].contains(&tag) && bare.starts_with("10.");
    value.strip_suffix(" [doi]").or((is_doi && bare.contains('/')).then_some(bare))
}
