//! The commands on experiments.

mod progress;
mod run;
mod simulate;
mod summary;

use crate::{Global, Usage, output};
use anyhow::Result;
use progress::Bar;
use rarefind_core::strategy::parse_setting;
use rarefind_experiment::{BadSetting, Cluster, Config, Experiment, Folder, Results};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Try strategies on a labelled file, with its labels as the expert
    Simulate(Box<simulate::Arguments>),
    /// Run an experiment: data sets × strategies × repeats
    Run(run::Arguments),
    /// Run a finished experiment again, and name the first query that differs
    Verify(run::VerifyArguments),
}

pub(crate) fn execute(command: Command, global: &Global) -> Result<()> {
    let done = match command {
        Command::Simulate(arguments) => simulate::execute(*arguments, global),
        Command::Run(arguments) => run::execute(arguments, global),
        Command::Verify(arguments) => run::verify(arguments, global),
    };
    done.map_err(|error| match error.downcast::<BadSetting>() {
        Ok(setting) => Usage(setting.to_string()).into(),
        Err(error) => error,
    })
}

#[derive(clap::Args)]
struct Overrides {
    /// Override a key, as in repeats=10, scorer.alpha=0.4 or features.scale=none. A list is a sweep
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = parse_setting)]
    settings: Vec<(String, toml::Value)>,
    /// Give every strategy this learner and the same features; `auto` is that strategy's model
    #[arg(long, value_name = "NAME")]
    learner: Option<String>,
}

impl Overrides {
    fn apply(self, config: &mut Config) {
        if let Some(learner) = self.learner {
            config.set_learner(learner.into());
        }
        self.settings.into_iter().for_each(|(key, value)| config.set(key, value));
    }
}

#[derive(clap::Args)]
struct Destination {
    /// Write every query, the summary and a report to this folder. The same command resumes it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Start afresh, even if the folder holds other results
    #[arg(long)]
    overwrite: bool,
}

impl Destination {
    fn run(&self, experiment: Experiment, cluster: Option<&dyn Cluster>) -> Result<Results> {
        let Some(path) = &self.out else { return experiment.run(&Bar::new()) };
        let mut folder = Folder::open(path, experiment, self.overwrite)?;
        if let done @ 1.. = folder.runs_done() {
            output::note(format_args!("note: {} already has {done} of the runs", path.display()));
        }
        cluster.into_iter().try_for_each(|cluster| folder.share_out(cluster, &Bar::new()))?;
        let results = folder.run(&Bar::new())?;
        rarefind_report::write(&results, path)?;
        output::note(format_args!("wrote {}", path.join(rarefind_report::PAGE).display()));
        Ok(results)
    }
}
