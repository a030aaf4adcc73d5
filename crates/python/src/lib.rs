//! The native part of the Python package of rarefind.
//!
//! The package's own modules turn users' objects into buffers and JSON, and JSON into data frames.
//! `python/rarefind/_native.pyi` lists what is here.

mod calls;
mod cluster;
mod components;
mod experiments;
mod frame;
mod labels;
mod matrix;
mod model;
mod project;
mod session;
mod shards;
mod spool;
mod strategy;
mod table;

use rarefind_builtin as _;

#[global_allocator]
static ALLOCATOR: rarefind_cli::Allocator = rarefind_cli::Allocator;

#[pyo3::pymodule(name = "_native")]
mod native {
    use crate::calls::detached;
    use pyo3::prelude::*;
    use rarefind_core::plugin;
    use std::ffi::OsString;
    use std::path::PathBuf;

    #[pymodule_export]
    use crate::calls::Error;
    #[pymodule_export]
    use crate::cluster::compute;
    #[pymodule_export]
    use crate::experiments::{Results, run, simulate, verify};
    #[pymodule_export]
    use crate::matrix::Matrix;
    #[pymodule_export]
    use crate::model::{Model, ModelReader};
    #[pymodule_export]
    use crate::project::Project;
    #[pymodule_export]
    use crate::session::Session;
    #[pymodule_export]
    use crate::shards::{Fitter, Shard};
    #[pymodule_export]
    use crate::spool::{spool_columns, spool_vectors};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        crate::calls::note_process();
        Ok(())
    }

    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| rarefind_cli::run(arguments))
    }

    #[pyfunction]
    fn load_plugin(py: Python, path: PathBuf) -> PyResult<()> {
        detached(py, || plugin::load(path))
    }

    #[pyfunction]
    fn parse_label(word: &str) -> Option<bool> {
        rarefind_formats::parse_label(word)
    }
}
