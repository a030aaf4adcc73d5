//! Runs the experiments of rarefind, from a TOML file to measures.
//!
//! A [`Config`] is checked into an [`Experiment`], which runs in memory or into a [`Folder`] that
//! can be resumed and [verified](verify). For records that are already in memory, make [`Data`] of
//! them and call [`simulate`]. Nothing here prints: a [`Watcher`] hears of progress, and can cancel.

mod budget;
mod config;
mod curves;
mod data;
mod folder;
mod generate;
mod map;
mod measure;
mod protocol;
mod results;
mod run;
mod simulate;
mod sought;
mod strata;
mod trial;
mod watcher;

pub use budget::Budget;
pub use config::{BadSetting, Config, Experiment, share_learner};
pub use data::Data;
pub use folder::{Cluster, Connector, Folder, Input, Manifest, compute, connect, verify};
pub use generate::Generator;
pub use map::{Frame, Map};
pub use measure::{Estimate, Measure, Quality};
pub use protocol::{Counts, Protocol, Start};
pub use results::{Cell, Failure, Results, Run, Seconds, Simulation};
pub use simulate::{Contender, simulate};
pub use watcher::{Cancelled, Watcher};
