//! The names of several classes, and which of them a cell means.

use super::{category_key, class_key, is_blank, listed, parse_number, quoted};
use crate::DecimalMark;
use anyhow::{Context, Result, ensure};
use rarefind_core::Target;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// The classes of a label, each as it is shown. Letter case and the spelling of a number do not
/// tell them apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct ClassNames {
    names: Vec<String>,
    places: HashMap<String, u16>,
}

impl From<Vec<String>> for ClassNames {
    fn from(names: Vec<String>) -> Self {
        Self { places: names.iter().map(|name| key(name)).zip(0..).collect(), names }
    }
}

impl From<ClassNames> for Vec<String> {
    fn from(classes: ClassNames) -> Self {
        classes.names
    }
}

fn key(cell: &str) -> String {
    class_key(cell).unwrap_or_else(|| category_key(cell))
}

impl ClassNames {
    /// The classes that a user lists, in that order.
    pub fn new(names: &[String]) -> Result<Self> {
        Target::classes(names.len())?;
        let classes = Self::from(Vec::from_iter(names.iter().map(|name| name.trim().to_owned())));
        for (name, place) in classes.names.iter().zip(0..) {
            ensure!(!name.is_empty(), "a class has no name");
            ensure!(
                classes.places[&key(name)] == place,
                "the class {} is listed twice",
                quoted(name)
            );
        }
        Ok(classes)
    }

    /// Each name, by the number of its class.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The class that a cell names, or none if it leaves that open.
    pub fn parse(&self, cell: &str) -> Result<Option<u16>> {
        let class = self.places.get(&key(cell)).copied();
        if class.is_none() && class_key(cell).is_none() {
            return Ok(None);
        }
        let unknown = || format!("{} is none of the classes {}", quoted(cell), listed(&self.names));
        class.map(Some).with_context(unknown)
    }
}

/// The classes among some cells with their sizes, numbers by value and words by the alphabet. Each
/// is named by its commonest spelling. It gives up once there are too many for a [`Target`].
pub(crate) fn tally_classes<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<(String, usize)> {
    let mut by_spelling: HashMap<&str, usize> = HashMap::new();
    for cell in cells.filter(|cell| !is_blank(cell)) {
        *by_spelling.entry(cell.trim().trim_matches('\'')).or_default() += 1;
        if by_spelling.len() > 8 * Target::MOST_CLASSES {
            break;
        }
    }
    let number = |name: &str| parse_number(name, DecimalMark::Point);
    // Among kinds of defect or of side effect, `none` is one. Among numbers it is a missing one.
    let has_words = by_spelling.keys().any(|it| class_key(it).is_some() && number(it).is_none());
    let is_class = |name: &str| class_key(name).is_some() || has_words && key(name) == "none";
    let mut spellings: Vec<(&str, usize)> = by_spelling.into_iter().collect();
    spellings.sort_by_key(|&(spelling, count)| (std::cmp::Reverse(count), spelling));
    let mut by_key: HashMap<String, (String, usize)> = HashMap::new();
    for (spelling, count) in spellings.into_iter().filter(|it| is_class(it.0)) {
        by_key.entry(key(spelling)).or_insert_with(|| (spelling.to_owned(), 0)).1 += count;
    }
    let mut classes: Vec<(String, usize)> = by_key.into_values().collect();
    let value = |name: &str| number(name).unwrap_or(f64::INFINITY);
    classes
        .sort_by(|(a, _), (b, _)| value(a).total_cmp(&value(b)).then_with(|| key(a).cmp(&key(b))));
    classes
}
