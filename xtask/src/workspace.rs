//! Where things are in the checkout, and how to run programs from it.

use anyhow::{Context, Result, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo's build directory.
pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

/// Cargo, in the top of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root());
    command
}

/// Runs a program to its end, and fails if it does.
pub fn finish(command: &mut Command) -> Result<()> {
    // `cargo run` describes xtask in these. The build script of `ring` watches them, so a cargo that
    // inherited them would compile it, and all that uses it, again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// The program that `RAREFIND_BIN` names, or else a fresh release build.
pub fn rarefind() -> Result<PathBuf> {
    if let Some(path) = env::var_os("RAREFIND_BIN") {
        return Ok(path.into());
    }
    finish(cargo().args(["build", "--release", "--bin", "rarefind"]))?;
    Ok(target().join("release").join(format!("rarefind{}", env::consts::EXE_SUFFIX)))
}
