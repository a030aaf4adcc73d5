//! Builds the components that this test links into libraries as well.

use crate::support::root;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

pub const EXAMPLES: [&str; 5] = ["boltzmann", "drought", "rocchio", "thompson", "windfall"];

pub fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugins");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Compiles a library outside the workspace. It calls rustc on the `rarefind-core` that cargo has
/// built already, which takes seconds and needs no network.
pub fn build(name: &str, source: &str) -> PathBuf {
    let dependencies = env::current_exe().unwrap().parent().unwrap().to_owned();
    let files = fs::read_dir(&dependencies).unwrap().map(|entry| entry.unwrap().path());
    let is_core = |path: &PathBuf| {
        let file = path.file_name().unwrap().to_string_lossy();
        file.starts_with("librarefind_core-") && file.ends_with(".rlib")
    };
    let core =
        files.filter(is_core).max_by_key(|path| path.metadata().unwrap().modified().unwrap());
    let outside = tempfile::tempdir().unwrap();
    let file = format!("{DLL_PREFIX}{name}{DLL_SUFFIX}");
    fs::write(outside.path().join("lib.rs"), source).unwrap();
    let status = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .current_dir(outside.path())
        .args(["lib.rs", "--edition=2024", "--crate-type=cdylib", "-Cstrip=debuginfo", "-o", &file])
        .arg(format!("--extern=rarefind_core={}", core.unwrap().display()))
        .arg(format!("-Ldependency={}", dependencies.display()))
        .status();
    assert!(status.unwrap().success());
    // Tests may run in processes of their own, and a loaded file must never be written to.
    let copy = tempfile::NamedTempFile::new_in(scratch()).unwrap();
    fs::copy(outside.path().join(&file), &copy).unwrap();
    copy.persist(scratch().join(&file)).unwrap();
    scratch().join(file)
}

/// Every component that this test links, with `suffix` after its name.
pub fn all_sources(suffix: &str) -> String {
    let examples = EXAMPLES.map(|name| format!("plugins/{name}/src/lib.rs"));
    let own = ["probes", "faults"].map(|name| format!("tests/plugins/{name}.rs"));
    let module = |(at, file)| {
        format!("mod part_{at} {{ {} }}", fs::read_to_string(root().join(file)).unwrap())
    };
    let source: String = examples.into_iter().chain(own).enumerate().map(module).collect();
    source.replace("\" => struct", &format!("{suffix}\" => struct"))
}

/// A twin of each, named `NAME-loaded`.
pub static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| build("twins", &all_sources("-loaded")));
