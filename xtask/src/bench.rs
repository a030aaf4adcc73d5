//! `cargo xtask bench`: runs the scripts in `xtask/bench`, each of which times both sides.

use crate::workspace::{finish, rarefind, root, target};
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Arguments {
    /// The benchmarks to run, by the names of their scripts [default: all]
    names: Vec<String>,
    /// The folder of public data sets. Rows that need a missing file are left out
    #[arg(long, default_value = "data")]
    data_dir: PathBuf,
    /// A Python that has the peers installed [default: one set up in the build directory]
    #[arg(long)]
    python: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let python = arguments.python.map_or_else(install_peers, Ok)?;
    finish(
        Command::new(python)
            .arg(root().join("xtask/bench/main.py"))
            .args(arguments.names)
            .env("RAREFIND_BIN", rarefind()?)
            .env("RAREFIND_DATA", std::path::absolute(arguments.data_dir)?)
            // These pin NumPy to older, slower routines, which would flatter the ratios.
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE"),
    )
}

fn install_peers() -> Result<PathBuf> {
    let folder = target().join("peers");
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        finish(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    let requirements = root().join("xtask/bench/requirements.txt");
    finish(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "-r"])
            .arg(requirements)
            .arg(root()),
    )?;
    Ok(python)
}
