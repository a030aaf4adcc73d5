//! The options that say how to read files, shared by every command that does.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rarefind_formats::{ColumnKind, DateOrder, DecimalMark, ReadOptions, Uint8};
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading files")]
pub(crate) struct ReadArguments {
    /// The column that holds the labels
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// Take no column for the label
    #[arg(long, conflicts_with_all = ["label", "positive"])]
    no_label: bool,
    /// The label value that is positive; every other value is negative
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    positive: Option<String>,
    /// The column that holds a number as the label: to find the best of, or to learn a regression
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["label", "positive", "no_label", "classes"])]
    target: Option<String>,
    /// Seek the lowest numbers of the target, such as docking scores
    #[arg(long, requires = "target")]
    lower_is_better: bool,
    /// The classes of the label, if there are several [default: under `learn`, those that occur]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Vec<String>,
    /// The column that holds the titles, if its heading is not a usual one
    #[arg(long, value_name = "COLUMN")]
    title_column: Option<String>,
    /// The column that holds the abstracts, if its heading is not a usual one
    #[arg(long, value_name = "COLUMN")]
    abstract_column: Option<String>,
    /// Read a column as a number, category, date or text and learn from it, or as an identifier
    /// and leave it out
    #[arg(long = "kind", value_name = "COLUMN=KIND", value_parser = column_and_kind)]
    kinds: Vec<(String, ColumnKind)>,
    /// An embedding or a fingerprint for each record
    #[arg(long, value_name = "FILE.npy")]
    vectors: Option<PathBuf>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of the text files that are not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The character between the cells of a CSV file, or `tab`
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,
    /// How to read 01/02/2024 where no other date settles it
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>(&["day-first", "month-first"]))]
    dates: Option<DateOrder>,
    /// The decimal mark, for 1,234 where no other number settles it
    #[arg(long, value_name = "MARK", value_parser = one_of::<DecimalMark>(&["point", "comma"]))]
    decimal: Option<DecimalMark>,
    /// What each byte of a uint8 array holds: 8 packed bits, in an order to be found or with the
    /// lowest or highest first, or a number [default: told from the values]
    #[arg(long, value_name = "CONTENT", value_parser = one_of::<Uint8>(&["bits", "bits-little", "bits-big", "numbers"]))]
    uint8: Option<Uint8>,
}

impl ReadArguments {
    pub(crate) fn options(&self) -> ReadOptions {
        ReadOptions {
            label: self.label.clone(),
            no_label: self.no_label,
            positive: self.positive.clone(),
            target: self.target.clone(),
            lower_is_better: self.lower_is_better,
            classes: self.classes.clone(),
            finds_classes: false,
            title_column: self.title_column.clone(),
            abstract_column: self.abstract_column.clone(),
            kinds: self.kinds.iter().cloned().collect(),
            vectors: self.vectors.clone(),
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            separator: self.separator,
            dates: self.dates,
            decimal: self.decimal,
            uint8: self.uint8,
        }
    }
}

/// Reads a name as a config file spells it.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}

/// Takes one of the names under which a config file has the values of `T`.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| named(&name))
}

fn column_and_kind(text: &str) -> Result<(String, ColumnKind), String> {
    let (column, kind) = text.rsplit_once('=').ok_or("expected COLUMN=KIND, as in zip=category")?;
    Ok((column.to_owned(), named(kind).map_err(|error| error.to_string())?))
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "expected one character, or `tab`"),
    }
}
