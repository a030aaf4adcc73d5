//! The command line of rarefind.
//!
//! Data goes to standard output and talk to standard error. The exit status is 0 when done, 1 on
//! failure and 2 on wrong usage.

mod experiment;
mod inspect;
mod list;
mod memory;
mod output;
mod project;
mod reading;
mod shell;

pub use memory::Allocator;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use rarefind_builtin as _;
use std::ffi::OsString;
use std::path::PathBuf;

/// Chooses what an expert checks next, to find the most positives or to learn the best classifier.
#[derive(Parser)]
#[command(name = "rarefind", version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
struct Global {
    /// Print one JSON value on standard output
    #[arg(long, global = true)]
    json: bool,
    /// The number of threads, which never changes a result [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Load a plugin library. It is native code: load only what you trust
    #[arg(long = "plugin", global = true, value_name = "PATH")]
    plugins: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Experiment(experiment::Command),
    /// Show how files are read
    Inspect(inspect::Arguments),
    /// List the components and strategies, with their parameters
    List(list::Arguments),
    #[command(flatten)]
    Project(project::Command),
    #[command(flatten)]
    Shell(shell::Command),
}

/// A fault in the arguments that shows only after they are parsed. It gives exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Runs one command and returns its exit status. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            drop(error.print());
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    match rarefind_core::plugin::catch(|| execute(cli)) {
        Ok(()) => 0,
        Err(error) if output::reader_left(&error) => 0,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            if error.is::<Usage>() { 2 } else { 1 }
        }
    }
}

fn execute(Cli { command, global }: Cli) -> Result<()> {
    memory::keep_freed_buffers();
    global.plugins.iter().try_for_each(rarefind_core::plugin::load)?;
    let threads = global.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| match command {
        Command::Experiment(command) => experiment::execute(command, &global),
        Command::Inspect(arguments) => inspect::execute(arguments, &global),
        Command::List(arguments) => list::execute(arguments, &global),
        Command::Project(command) => project::execute(command, &global),
        Command::Shell(command) => shell::execute(command),
    })
}
