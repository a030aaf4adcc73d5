//! What the columns are: all that must be stored beside the cells.

use crate::cell::{Classes, Scalar};
use crate::stored_type::StoredType;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The columns of some records, and what their labels mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub(crate) version: u32,
    /// Every column, in order. At most one is of the kind [`ColumnKind::Label`].
    pub columns: Vec<Column>,
    pub(crate) classes: Classes,
    /// Whether the vectors are the records themselves, as in a pool read from a `.npy` file.
    pub(crate) only_vectors: bool,
    /// Whether the first vectors came with eight columns in a byte, in an order that nobody stated.
    #[serde(default)]
    pub(crate) packed_bits: bool,
}

impl Schema {
    pub(crate) const VERSION: u32 = 1;

    /// The place of the label column.
    pub fn label(&self) -> Option<usize> {
        self.columns.iter().position(|column| column.kind == ColumnKind::Label)
    }

    /// The place of the column that has a role.
    pub fn with_role(&self, role: Role) -> Option<usize> {
        self.columns.iter().position(|column| column.role == Some(role))
    }
}

/// One column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// What its cells hold.
    pub kind: ColumnKind,
    /// What it is to the record.
    pub role: Option<Role>,
    /// Whether strategies learn from it.
    pub learnt: bool,
    /// Why they do not, where its kind does not say.
    pub left_out: Option<LeftOut>,
    pub(crate) spelling: Spelling,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) stored_type: Option<StoredType>,
    /// The order of the bits in cells that are bytes, once they have met cells that are not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) highest_bit_first: Option<bool>,
}

impl Column {
    pub(crate) fn new(name: &str, kind: ColumnKind, spelling: Spelling) -> Self {
        let learnt = !matches!(kind, ColumnKind::Identifier | ColumnKind::Label);
        Self {
            name: name.to_owned(),
            kind,
            role: None,
            learnt,
            left_out: None,
            spelling,
            stored_type: None,
            highest_bit_first: None,
        }
    }

    pub(crate) fn leave_out(&mut self, reason: LeftOut) {
        if self.learnt {
            (self.learnt, self.left_out) = (false, Some(reason));
        }
    }

    /// How to read its cells, if it gives the table one column of numbers.
    pub(crate) fn learnt_scalar(&self) -> Option<&Scalar> {
        match &self.spelling {
            Spelling::Scalar(scalar) if self.learnt => Some(scalar),
            _ => None,
        }
    }
}

/// What the cells of a column hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColumnKind {
    /// A number, or a list of them.
    Number,
    /// One of a few recurring values.
    Category,
    /// A date, with or without a time.
    Date,
    /// Free text.
    Text,
    /// A name for the record, which is never learnt from.
    Identifier,
    /// The label.
    Label,
}

impl fmt::Display for ColumnKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What a column is to its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Its title.
    Title,
    /// Its abstract.
    Abstract,
    /// Its keywords.
    Keywords,
    /// Its authors.
    Authors,
    /// Its year of publication.
    Year,
    /// Its digital object identifier.
    Doi,
    /// The journal, book or proceedings in which it appeared.
    Journal,
    /// The journal's volume.
    Volume,
    /// The journal's issue.
    Issue,
    /// Its range of pages, or the first of them.
    Pages,
    /// Its last page, where that has a column of its own.
    LastPage,
    /// The path of its image file.
    Image,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Why a column is not learnt from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeftOut {
    /// It has no values.
    Empty,
    /// It says where a work was published, not what it is about.
    Bibliographic,
    /// It gives the label away.
    RepeatsLabel,
    /// It holds decisions or scores from an earlier screening.
    EarlierResult,
    /// Only a later file has it.
    NotInFirstFile,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Empty => "empty",
            Self::Bibliographic => "bibliographic",
            Self::RepeatsLabel => "repeats the label",
            Self::EarlierResult => "an earlier result",
            Self::NotInFirstFile => "not in the first file",
        })
    }
}

/// How the cells of a column are written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Spelling {
    /// As they are.
    Words,
    /// One number or date.
    Scalar(Scalar),
    /// The `index:value` pairs of a LIBSVM line.
    Pairs,
    /// This many numbers in brackets, zeros and ones side by side, or bits in bytes: a vector.
    List(usize),
}
