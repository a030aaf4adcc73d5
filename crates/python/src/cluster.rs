//! Dask as the cluster of an experiment.

use crate::calls::{attach, interruptible};
use anyhow::{Result, anyhow};
use pyo3::prelude::*;
use rarefind_core::inventory;
use rarefind_experiment::{Cluster, Connector};

/// A `rarefind._dask.Workers`.
pub(crate) struct Dask(pub(crate) Py<PyAny>);

impl Cluster for Dask {
    fn threads(&self) -> Result<usize> {
        attach(|py| Ok(self.0.call_method0(py, "threads")?.extract(py)?))
    }

    fn submit(&self, part: String) -> Result<()> {
        attach(|py| Ok(self.0.call_method1(py, "submit", (part,)).map(drop)?))
    }

    fn receive(&self) -> Result<Option<String>> {
        attach(|py| Ok(self.0.call_method0(py, "receive")?.extract(py)?))
    }
}

inventory::submit! {
    Connector(|address| attach(|py| {
        let workers = py.import("rarefind._dask")?.call_method1("Workers", (address,));
        let workers = workers.map_err(|error| anyhow!("{}", error.value(py)))?;
        Ok(Box::new(Dask(workers.unbind())) as Box<dyn Cluster>)
    }))
}

/// The runs of one part of an experiment. Dask gives each of a worker's threads a part.
#[pyfunction]
pub(crate) fn compute(py: Python, part: String, send: Py<PyAny>) -> PyResult<String> {
    let send = move |answer: String| attach(|py| Ok(send.call1(py, (answer,)).map(drop)?));
    interruptible(py, 1, move |watch| rarefind_experiment::compute(&part, watch, &send))
}
