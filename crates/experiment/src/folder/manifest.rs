//! What a result folder was made from.

use crate::Experiment;
use crate::config::find_file;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// The version of the folder's layout and of its files.
pub(super) const FORMAT: u32 = 2;
pub(super) const FILE: &str = "manifest.json";

/// The record of an experiment's inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    /// The version of rarefind that ran it.
    pub version: String,
    /// Whether every run has been tried.
    pub finished: bool,
    /// The hash of the config with its overrides, by which a resumed experiment is recognised.
    definition: String,
    /// Where the data was.
    pub data_dir: PathBuf,
    /// The data files, as the config names them.
    pub data: Vec<Input>,
    /// The plugin libraries that were loaded.
    pub plugins: Vec<Input>,
}

/// A file that the results depend on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Its path.
    pub path: PathBuf,
    /// The hash of its bytes.
    pub sha256: String,
}

impl Manifest {
    /// A data file that cannot be read is left out: its data set fails later, and says why.
    pub(super) fn of(experiment: &Experiment) -> Result<Self> {
        let mut definition = Sha256::new();
        let mut data: Vec<Input> = Vec::new();
        for entry in &experiment.entries {
            definition.update(entry.definition()?);
            for path in entry.files() {
                if data.iter().all(|input| input.path != *path) {
                    let sha256 = find_file(&experiment.data_dir, path).and_then(|path| hash(&path));
                    data.extend(sha256.map(|sha256| Input { path: path.clone(), sha256 }));
                }
            }
        }
        let plugins = rarefind_core::plugin::loaded().into_iter();
        let plugins = plugins.map(|path| Ok(Input { sha256: hash(&path)?, path }));
        Ok(Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            finished: false,
            definition: format!("{:x}", definition.finalize()),
            data_dir: std::path::absolute(Path::new(".").join(&experiment.data_dir))?,
            data,
            plugins: plugins.collect::<Result<_>>()?,
        })
    }

    /// Reads the manifest of a result folder.
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct AnyFormat {
            format: u32,
        }

        let path = folder.join(FILE);
        let text = fs::read_to_string(&path).with_context(|| {
            format!("{} is no result folder: cannot read {FILE}", folder.display())
        })?;
        let damaged = || format!("{} is damaged", path.display());
        let AnyFormat { format } = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(
            format <= FORMAT,
            "{} has format {format}: it needs a newer rarefind",
            path.display()
        );
        serde_json::from_str(&text).with_context(damaged)
    }

    /// Why runs made under `earlier` cannot be mixed with ours. `used` says which files they read.
    pub(super) fn conflict(&self, earlier: &Self, used: impl Fn(&Path) -> bool) -> Option<String> {
        let hashes = |manifest: &Self| {
            let plugins = manifest.plugins.iter().map(|plugin| plugin.sha256.clone());
            plugins.collect::<std::collections::BTreeSet<_>>()
        };
        if self.definition != earlier.definition {
            Some("another config".to_owned())
        } else if self.version != earlier.version {
            Some(format!("rarefind {}", earlier.version))
        } else if hashes(self) != hashes(earlier) {
            Some("other plugins".to_owned())
        } else {
            let changed = |input: &&Input| used(&input.path) && !self.data.contains(input);
            let changed = earlier.data.iter().find(changed)?;
            Some(format!("another {}", changed.path.display()))
        }
    }
}

pub(super) fn hash(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    File::open(path)
        .and_then(|mut file| std::io::copy(&mut file, &mut hasher))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(format!("{:x}", hasher.finalize()))
}
