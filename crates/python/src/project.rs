//! A live project.

use crate::calls::{detached, interruptible, parse};
use crate::table::label;
use anyhow::Result;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use rarefind_formats::ColumnKind;
use rarefind_project::{Choice, Edit, Options};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// [`Options`] with the fields that it does not take from JSON, as a web page may not set them.
#[derive(Deserialize)]
struct Choices {
    options: Options,
    strategy: Option<toml::Table>,
    settings: toml::Table,
    embed: Option<String>,
}

fn options(json: &str) -> Result<Options> {
    let Choices { options, strategy, settings, embed } = parse(json)?;
    let strategy_toml = strategy.as_ref().map(toml::to_string).transpose()?;
    Ok(Options { strategy_toml, set: settings.into_iter().collect(), embed, ..options })
}

/// The library's methods under the same names, with their results as JSON.
#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct Project(Arc<Mutex<rarefind_project::Project>>);

impl Project {
    fn briefly<T: Serialize>(
        &self,
        py: Python,
        work: impl FnOnce(&mut rarefind_project::Project) -> Result<T> + Send,
    ) -> PyResult<String> {
        detached(py, || call(&self.0, work))
    }

    /// After Ctrl-C the work still ends by itself, whole or not at all, and the next call waits.
    fn at_length<T: Serialize>(
        &self,
        py: Python,
        work: impl FnOnce(&mut rarefind_project::Project) -> Result<T> + Send + 'static,
    ) -> PyResult<String> {
        let project = self.0.clone();
        interruptible(py, 0, move |_| call(&project, work))
    }
}

fn call<T: Serialize>(
    project: &Mutex<rarefind_project::Project>,
    work: impl FnOnce(&mut rarefind_project::Project) -> Result<T>,
) -> Result<String> {
    Ok(serde_json::to_string(&work(&mut locked(project))?)?)
}

fn locked<T>(project: &Mutex<T>) -> MutexGuard<'_, T> {
    project.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pymethods]
impl Project {
    #[new]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || Ok(Self(Arc::new(Mutex::new(rarefind_project::Project::open(&path)?)))))
    }

    /// Returns the notes on how the files were read.
    #[staticmethod]
    fn create(
        py: Python,
        path: PathBuf,
        files: Vec<PathBuf>,
        reading: String,
        choices: String,
    ) -> PyResult<Vec<String>> {
        interruptible(py, 0, move |_| {
            let (reading, options) = (parse(&reading)?, options(&choices)?);
            Ok(rarefind_project::Project::create(&path, &files, &reading, &options)?.1.notes)
        })
    }

    fn add(&self, py: Python, files: Vec<PathBuf>, reading: String) -> PyResult<String> {
        self.at_length(py, move |project| project.add(&files, &parse(&reading)?))
    }

    fn configure(&self, py: Python, reviewer: String, choices: String) -> PyResult<String> {
        self.at_length(py, move |project| project.configure(&reviewer, &options(&choices)?))
    }

    fn next(&self, py: Python, reviewer: &str, count: usize) -> PyResult<String> {
        self.briefly(py, |project| project.next(reviewer, count))
    }

    fn record(&self, py: Python, reviewer: &str, row: u32) -> PyResult<String> {
        self.briefly(py, |project| project.record(reviewer, row))
    }

    fn label(
        &self,
        py: Python,
        reviewer: &str,
        answers: Vec<(u32, i8)>,
        note: Option<String>,
    ) -> PyResult<String> {
        let edit = |(row, code)| Edit {
            note: note.clone(),
            ..Edit::decide(row, label(code).map_or(Choice::Skip, Choice::from))
        };
        let edits: Vec<Edit> = answers.into_iter().map(edit).collect();
        self.briefly(py, |project| project.edit(reviewer, &edits, None))
    }

    /// As `label`, for classes and numbers as they are spelt. None is a skip.
    fn label_as(
        &self,
        py: Python,
        reviewer: &str,
        answers: Vec<(u32, Option<String>)>,
        note: Option<String>,
    ) -> PyResult<String> {
        self.briefly(py, |project| {
            let mut edits = Vec::new();
            for (row, text) in answers {
                let choice = text.map_or(Ok(Choice::Skip), |text| project.choice(&text, None))?;
                edits.push(Edit { note: note.clone(), ..Edit::decide(row, choice) });
            }
            project.edit(reviewer, &edits, None)
        })
    }

    fn target(&self, py: Python) -> PyResult<String> {
        self.briefly(py, |project| Ok(project.target().kind()))
    }

    fn add_classes(&self, py: Python, reviewer: &str, names: Vec<String>) -> PyResult<String> {
        self.briefly(py, |project| project.add_classes(reviewer, &names))
    }

    fn undo(&self, py: Python, reviewer: &str, count: usize) -> PyResult<String> {
        self.briefly(py, |project| project.undo(reviewer, count, None))
    }

    fn doubtful_pairs(&self, py: Python) -> PyResult<String> {
        self.at_length(py, |project| project.doubtful_pairs())
    }

    fn merge(&self, py: Python, reviewer: &str, row: u32, other: u32) -> PyResult<String> {
        self.briefly(py, |project| project.merge(reviewer, row, other))
    }

    fn separate(
        &self,
        py: Python,
        reviewer: &str,
        row: u32,
        other: Option<u32>,
    ) -> PyResult<String> {
        self.briefly(py, |project| match other {
            Some(other) => project.tell_apart(reviewer, row, other),
            None => project.separate(reviewer, row),
        })
    }

    fn invite(&self, py: Python, name: &str, address: &str) -> PyResult<String> {
        self.briefly(py, |project| rarefind_web::Link::new(project, name, address))
    }

    fn revoke(&self, py: Python, name: &str) -> PyResult<String> {
        self.briefly(py, |project| project.revoke(name))
    }

    fn rename(&self, py: Python, name: &str, to: &str, merge: bool) -> PyResult<String> {
        self.briefly(py, |project| project.rename(name, to, merge))
    }

    fn release(&self, py: Python, reviewer: &str) -> PyResult<String> {
        self.briefly(py, |project| project.release(reviewer))
    }

    fn blinded(&self, py: Python, reviewer: &str) -> PyResult<String> {
        self.briefly(py, |project| project.blinded(Some(reviewer)))
    }

    fn status(&self, py: Python) -> PyResult<String> {
        self.briefly(py, |project| project.status())
    }

    fn export(&self, py: Python, file: PathBuf) -> PyResult<String> {
        self.at_length(py, move |project| project.export(&file))
    }

    fn predict(&self, py: Python, files: Vec<PathBuf>, reading: String) -> PyResult<String> {
        self.at_length(py, move |project| project.predict(&files, &parse(&reading)?, None))
    }

    fn model(&self, py: Python) -> PyResult<crate::model::Model> {
        let project = self.0.clone();
        interruptible(py, 0, move |_| Ok(locked(&project).model()?.into()))
    }

    /// The records' own columns, each with whether it holds numbers, and then those of an export.
    fn table<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let project = self.0.clone();
        let (records, extra) = interruptible(py, 0, move |_| locked(&project).table())?;
        let own = records.columns().iter().enumerate().map(|(place, column)| {
            let cells = (0..records.len()).map(|row| records.cell(row, place));
            (&column.name, column.kind == ColumnKind::Number, Vec::from_iter(cells))
        });
        let extra = extra.iter().map(|one| (&one.name, Vec::from_iter(one.cells.iter())));
        (Vec::from_iter(own), Vec::from_iter(extra)).into_bound_py_any(py)
    }
}
