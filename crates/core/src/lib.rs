//! The pool, the component traits, the registry and the ask/tell loop of rarefind.
//!
//! A [`Table`] of records becomes a [`Pool`] of rows, as a [`Strategy`] describes. A [`Session`]
//! then asks for labels and is told them. Nothing here reads a file, and neither the table nor the
//! pool can hold a label, so no component sees one that it did not ask for.

mod augment;
mod buffer;
pub mod classes;
mod component;
pub mod conformance;
mod drift;
mod example;
mod features;
pub mod formula;
mod group;
mod history;
mod key_error;
mod labels;
mod learner;
mod matrix;
mod matrix_copies;
mod param;
mod parts;
pub mod plugin;
mod policy;
mod pool;
mod predictor;
pub mod registry;
mod reward;
mod row;
mod scorer;
mod seed;
mod select;
mod session;
mod sparse_builder;
mod stopper;
mod stopping;
pub mod strategy;
mod table;
mod target;
mod transform;

pub use buffer::Buffer;
pub use component::{Component, Instance, Kind, Spec};
pub use example::Example;
pub use features::{Features, Meaning, View};
pub use group::Group;
pub use history::{Answer, Entry, Query};
pub use key_error::{KeyError, unknown};
pub use labels::Labels;
pub use learner::{
    Belief, Fitted, Learner, Linear, Member, Model, Posterior, Training, logistic, reuse,
};
pub use matrix::{Matrix, Storage};
pub use param::{Param, ParamType, ParamValue, Range};
pub use parts::{DataKind, Part, Parts};
pub use policy::{Policy, Round};
pub use pool::Pool;
pub use predictor::{Predictor, Scores};
pub use reward::{Outcome, Reward};
pub use row::Row;
pub use scorer::{Follows, Needs, Scorer, Shortcuts, Step};
pub use seed::Seed;
pub use select::Selector;
pub use session::{Action, Guess, Predictions, Reason, Session, Settings};
pub use sparse_builder::SparseBuilder;
pub use stopper::{Draws, Estimate, Order, Stopper, Verdict, first_passing, positives};
pub use stopping::Stopping;
pub use strategy::{Goal, Situation, Strategy};
pub use table::{Categories, Numbers, Strings, Table, Text, TextRole};
pub use target::{Target, TargetKind};
pub use transform::{Inputs, SavedTransform, Transform, decode, encode};

// A plugin depends on this crate alone, so it gets the rest of what it needs from here.
pub use anyhow::{self, Result};
pub use rarefind_kernels::{self as kernels, Ranked};
pub use {inventory, libm, rand, toml};

/// The most rows that a component is given to score in one call.
pub const BLOCK: usize = 1024;
