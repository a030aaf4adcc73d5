//! A live screening project of rarefind, in one SQLite file.
//!
//! The file holds the records and an append-only log of all that happened to them. Where each
//! record stands is a replay of that log, and the features and models are caches on top of it, so
//! labelling, progress and export go on without them.
//!
//! A program that opens projects must link the components, as `rarefind-builtin` does. A project
//! names its strategy's components, and never loads a plugin.

mod agreement;
mod batch;
mod blinding;
mod cache;
mod cells;
mod configure;
mod decision;
mod draft;
mod duplicates;
mod edit;
mod engine;
mod event;
mod evidence;
mod export;
mod import;
mod left;
pub mod limits;
mod methods;
mod options;
mod predict;
mod preview;
mod progress;
mod project;
mod propose;
mod quality;
mod record;
mod refused;
mod remarks;
mod rescue;
mod reviewers;
mod search;
mod stale;
mod state;
mod status;
mod store;
mod target;
mod unusual;

pub use agreement::Agreement;
pub use configure::needs_budget;
pub use decision::{Choice, Decision, Edit, Origin, Saved, Standing};
pub use draft::Draft;
pub use export::Exported;
pub use import::{Added, Source};
pub use left::Left;
pub use methods::{Methods, Prisma};
pub use options::{KeywordChanges, Keywords, Options, Settings};
pub use predict::Prediction;
pub use preview::{Brief, Preview};
pub use progress::Progress;
pub use project::Project;
pub use quality::{Quality, QualityAt};
pub use record::{Field, Proposal, Reason, Record};
pub use refused::{Ground, Refused, refused};
pub use remarks::Remark;
pub use rescue::{LostEntries, Rescued};
pub use reviewers::Member;
pub use search::{Found, Search};
pub use status::{Reviewer, Status, Stopping};
pub use target::{ClassCount, Measured};
pub use unusual::Unusual;

/// The newest format of a project's file that this version reads, and the one that it writes.
pub const FORMAT: i32 = 2;

/// The name of a reviewer who gives none.
pub const DEFAULT_REVIEWER: &str = "me";
