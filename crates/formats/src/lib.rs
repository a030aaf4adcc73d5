//! Reads files into records for rarefind, and writes them back.
//!
//! Every reader makes a [`Sheet`]: cells as they came, under their headings. The first sheet's
//! columns are recognised once, as a [`Schema`]. Sheets and schema together are [`Records`], which
//! a project stores and exports, and which become the [`Dataset`] that a strategy learns from.

mod arrow_schema;
mod cell;
mod dataset;
mod duplicates;
mod frame;
#[cfg(test)]
mod fuzz;
pub mod limits;
mod model_file;
mod names;
mod options;
mod overview;
mod pairs;
mod precision;
mod publications;
mod read;
mod recognise;
mod records;
mod reshape;
mod schema;
mod sheet;
mod stored_type;
mod streamed;
mod template;
#[cfg(test)]
mod tests;
mod vectors;
mod write;

pub use cell::{is_undecided, parse_label, spreadsheet_safe};
pub use dataset::{Dataset, read_dataset, require_something_to_learn};
pub use duplicates::{
    Difference, DoubtfulPair, Duplicates, duplicates, find_duplicates, is_abstract,
};
pub use frame::{FrameColumn, read_frame};
pub use model_file::{ModelFile, ModelHeader};
pub use options::{DateOrder, DecimalMark, ReadOptions, Uint8};
pub use overview::{Overview, read_overview};
pub use precision::{narrow, used_columns, with_offsets};
pub use read::read_sheet;
pub use records::{Records, read_records};
pub use schema::{Column, ColumnKind, LeftOut, Role, Schema};
pub use sheet::Sheet;
pub use template::{Batch, Conversions, Template};
pub use vectors::{decode_vectors, encode_vectors};
pub use write::{
    BatchWriter, ExtraColumn, Unfinished, can_sync_beside, sync, write_records, write_rows,
};
