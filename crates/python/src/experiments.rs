//! Simulations in memory, and experiments from a file.

use crate::calls::{Watch, detached, interruptible, parse};
use crate::cluster::Dask;
use crate::labels::{class_names, code_of_row, from_codes};
use crate::matrix::share;
use crate::strategy::Recipe;
use crate::table::Table;
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use rarefind_core::{Situation, Target, plugin};
use rarefind_experiment::{Cell, Config, Contender, Data, Folder, Protocol, Simulation};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::PathBuf;

/// Each part is put into JSON only when it is asked for: that can take longer than the runs did.
#[pyclass(frozen, module = "rarefind._native")]
pub(crate) struct Results {
    results: rarefind_experiment::Results,
    #[pyo3(get)]
    notes: Vec<String>,
}

impl Results {
    fn new(results: rarefind_experiment::Results, watch: &Watch) -> Self {
        Self { results, notes: watch.notes() }
    }

    /// A list with the data set, the strategy and one part of each cell.
    fn by_cell<'a, T: Serialize>(
        &'a self,
        py: Python,
        part: impl Fn(&'a Cell) -> T + Send + Sync,
    ) -> PyResult<String> {
        detached(py, || {
            let cells =
                self.results.simulations.iter().flat_map(|Simulation { name, cells, .. }| {
                    cells.iter().map(|cell| (&*name, &cell.contender.name, part(cell)))
                });
            Ok(serde_json::to_string(&Vec::from_iter(cells))?)
        })
    }
}

#[pymethods]
impl Results {
    fn estimates(&self, py: Python) -> PyResult<String> {
        self.by_cell(py, Cell::estimates)
    }

    fn runs(&self, py: Python) -> PyResult<String> {
        self.by_cell(py, |cell| {
            let arms = cell.contender.strategy.arms.iter().map(|arm| &arm.name);
            (Vec::from_iter(arms), &cell.runs)
        })
    }

    fn learners(&self, py: Python) -> PyResult<String> {
        self.by_cell(py, Cell::learner)
    }

    /// For each data set that is not of two classes, its classes and the code of each query's label.
    fn labels(&self, py: Python) -> PyResult<String> {
        let of_dataset = |simulation: &Simulation| {
            let runs = simulation.cells.iter().flat_map(|cell| &cell.runs);
            let rows = runs.flat_map(|run| &run.queries);
            let codes = Vec::from_iter(rows.map(|&row| code_of_row(&simulation.labels, row)));
            json!([simulation.name, class_names(&simulation.labels), codes])
        };
        let simulations = &self.results.simulations;
        let others = simulations.iter().filter(|one| one.target != Target::Binary);
        detached(py, || Ok(serde_json::Value::from_iter(others.map(of_dataset)).to_string()))
    }

    fn seconds(&self) -> String {
        let seconds = self.results.simulations.iter().map(|one| json!([one.name, one.seconds]));
        serde_json::Value::from_iter(seconds).to_string()
    }

    /// For each data set, its set-up and the table that the command line prints.
    fn tables(&self) -> String {
        let table = |simulation: &Simulation| {
            let measures = simulation.main_measures();
            let rows = simulation.cells.iter().map(|cell| {
                let shown = measures.iter().map(|&one| Some(cell.estimate(one)?.show(one)));
                (&cell.contender.name, Vec::from_iter(shown))
            });
            json!({
                "caption": format!("{}: {}", simulation.name, simulation.describe()),
                "headings": Vec::from_iter(measures.iter().map(|measure| measure.title())),
                "rows": Vec::from_iter(rows),
            })
        };
        serde_json::Value::from_iter(self.results.simulations.iter().map(table)).to_string()
    }

    fn figures(&self, py: Python) -> PyResult<String> {
        let figures = || self.results.simulations.iter().map(rarefind_report::curves);
        detached(py, || Ok(serde_json::to_string(&Vec::from_iter(figures()))?))
    }

    fn failures(&self) -> Vec<String> {
        self.results.all_failures().map(ToString::to_string).collect()
    }
}

#[derive(Deserialize)]
struct SimulateOptions {
    name: String,
    target: Target,
    classes: Vec<String>,
    protocol: Protocol,
    strategies: Vec<Recipe>,
    test_rows: usize,
    describe: Option<String>,
    embed: Option<String>,
}

#[pyfunction]
pub(crate) fn simulate(
    table: &Table,
    labels: &Bound<PyAny>,
    options: String,
    threads: usize,
) -> PyResult<Results> {
    let duplicate_of = table.duplicate_of.clone();
    let (py, table) = (labels.py(), table.table.clone());
    let codes = share::<f64>(labels)?.to_vec();
    interruptible(py, threads, move |watch| {
        let SimulateOptions {
            name,
            target,
            classes,
            protocol,
            strategies,
            test_rows,
            describe,
            embed,
        } = parse(&options)?;
        let mut data =
            Data::new(table, from_codes(target, classes, &codes))?.with_test_rows(test_rows)?;
        data = data.with_groups(&duplicate_of);
        if let Some(words) = &describe {
            data = data.with_description(words)?;
        }
        if let Some(model) = &embed {
            data = data.with_embedding(model)?;
        }
        let situation = Situation {
            goal: protocol.goal,
            data: data.table().kind(),
            target: data.target().kind(),
        };
        let contender =
            |recipe: &Recipe| Ok(Contender::new(&recipe.name, recipe.resolve(situation)?));
        let contenders = strategies.iter().map(contender).collect::<Result<_>>()?;
        let simulation = rarefind_experiment::simulate(&name, data, &protocol, contenders, watch)?;
        let simulations = vec![simulation];
        Ok(Results::new(rarefind_experiment::Results { simulations, ..Default::default() }, watch))
    })
}

#[derive(Deserialize)]
struct RunOptions {
    /// A path, or what such a file holds.
    config: toml::Value,
    strategies: toml::Table,
    learner: Option<toml::Value>,
    out: Option<PathBuf>,
    overwrite: bool,
    data_dir: Option<PathBuf>,
    settings: toml::Table,
}

#[pyfunction]
pub(crate) fn run(
    py: Python,
    options: String,
    workers: Option<Py<PyAny>>,
    threads: usize,
) -> PyResult<Results> {
    interruptible(py, threads, move |watch| {
        let RunOptions { config, strategies, learner, out, overwrite, data_dir, settings } =
            parse(&options)?;
        let mut config = match config {
            toml::Value::String(path) => Config::read(path.as_ref())?,
            table => Config::from_table(table.try_into()?),
        };
        for (name, table) in strategies {
            config.add_strategy_table(name, table.try_into()?)?;
        }
        if let Some(learner) = learner {
            config.set_learner(learner);
        }
        data_dir.into_iter().for_each(|folder| config.set_data_dir(folder));
        settings.into_iter().for_each(|(key, value)| config.set(key, value));
        for path in config.plugins()? {
            ensure!(
                plugin::is_loaded(&path),
                "the experiment names the plugin {}, which is native code; if you trust it, call \
                 `rarefind.load_plugin` first",
                path.display()
            );
        }
        let experiment = config.check()?;
        let Some(out) = out else { return Ok(Results::new(experiment.run(watch)?, watch)) };
        let mut folder = Folder::open(&out, experiment, overwrite)?;
        if let Some(workers) = workers {
            folder.share_out(&Dask(workers), watch)?;
        }
        let results = folder.run(watch)?;
        rarefind_report::write(&results, &out)?;
        Ok(Results::new(results, watch))
    })
}

#[pyfunction]
pub(crate) fn verify(py: Python, folder: PathBuf, data_dir: Option<PathBuf>) -> PyResult<usize> {
    interruptible(py, 0, move |watch| {
        rarefind_experiment::verify(&folder, data_dir.as_deref(), watch)
    })
}
