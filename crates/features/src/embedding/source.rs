//! Where the files of a model come from: a folder, or the Hugging Face hub by way of one.

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};
use ureq::tls::{RootCerts, TlsConfig};

/// The largest file that is downloaded. Large encoders take 2.3 GB.
const MOST_BYTES: u64 = 8 << 30;

/// The hub, as its own clients are told of it.
pub struct Hub {
    pub endpoint: String,
    pub token: Option<String>,
    pub is_offline: bool,
}

impl Hub {
    pub fn from_environment() -> Self {
        let offline = env::var("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Self {
            endpoint: env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into()),
            token: env::var("HF_TOKEN").ok().filter(|token| !token.is_empty()),
            is_offline: matches!(offline.as_str(), "1" | "true" | "yes" | "on"),
        }
    }

    /// Saves a file of a model at `path`, whole or not at all. False if the model has no such file.
    fn download(&self, model: &str, name: &str, path: &Path) -> Result<bool> {
        ensure!(!self.is_offline, "HF_HUB_OFFLINE is set");
        #[allow(deprecated, reason = "the other provider is a large C build, for public files")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider.into())
            .root_certs(RootCerts::PlatformVerifier);
        let patience = Some(Duration::from_secs(60));
        let config = ureq::config::Config::builder().tls_config(tls.build());
        let agent = config.timeout_connect(patience).timeout_recv_response(patience).build();
        let url = format!("{}/{model}/resolve/main/{name}", self.endpoint.trim_end_matches('/'));
        let mut request = agent.new_agent().get(&url);
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let mut body = match request.call() {
            Err(ureq::Error::StatusCode(404)) => return Ok(false),
            Err(ureq::Error::StatusCode(401 | 403)) => {
                bail!("the hub has no public model of that name; a private one needs HF_TOKEN")
            }
            response => response?.into_body(),
        };
        let folder = path.parent().context("a file lies in a folder")?;
        fs::create_dir_all(folder)?;
        // It always has this name, so the next try writes over what an interrupted one left.
        let partial_path = path.with_added_extension("partial");
        let mut partial =
            fs::File::options().create(true).write(true).truncate(false).open(&partial_path)?;
        // Some file systems have no locks. Two downloads there write the same bytes.
        drop(partial.lock());
        if path.exists() {
            // Another process held the lock, and has finished.
            return Ok(true);
        }
        let bar = progress(name, body.content_length().unwrap_or(0), "{bytes}/{total_bytes}");
        let mut bytes = bar.wrap_read(body.with_config().limit(MOST_BYTES).reader());
        let length = io::copy(&mut bytes, &mut partial)?;
        partial.set_len(length)?;
        partial.sync_all()?;
        fs::rename(partial_path, path)?;
        Ok(true)
    }
}

/// A bar on standard error, if that is a terminal. `counts` is its template for the numbers.
pub fn progress(work: &str, total: u64, counts: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counts}, {{eta}} left"));
    let bar = ProgressBar::new(total).with_style(style.expect("the template is valid"));
    bar.with_message(work.to_owned()).with_finish(ProgressFinish::AndClear)
}

/// The files of one model.
pub struct Source {
    folder: PathBuf,
    /// The hub and the model's name there, while the folder may still lack a file.
    remote: Option<(Hub, String)>,
}

impl Source {
    /// The folder `model` if there is one, or else the hub's model of that name.
    pub fn find(model: &str, cache: &Path, hub: Hub) -> Result<Self> {
        if Path::new(model).is_dir() {
            return Ok(Self { folder: model.into(), remote: None });
        }
        ensure!(
            is_plain_path(model) && model.split('/').count() == 2,
            "it is neither a folder nor a name such as sentence-transformers/all-MiniLM-L6-v2"
        );
        let folder = cache.join("models").join(model);
        // The weights are fetched last, so with them the model is whole and the hub is left alone.
        let is_whole = folder.join("model.safetensors").exists();
        Ok(Self { folder, remote: (!is_whole).then(|| (hub, model.to_owned())) })
    }

    /// A file's bytes, if the model has it.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        ensure!(is_plain_path(name), "it names the file {name:?}, which is outside its folder");
        let path = self.folder.join(name);
        let is_there = match &self.remote {
            Some((hub, model)) => (hub.download(model, name, &path)).with_context(|| {
                format!("it is not a folder, and {name} cannot be downloaded from {}", hub.endpoint)
            })?,
            None => path.exists(),
        };
        let bytes = is_there.then(|| fs::read(&path)).transpose();
        bytes.with_context(|| format!("cannot read {}", path.display()))
    }
}

/// Whether a path goes only downwards, and needs no escaping in a URL.
fn is_plain_path(path: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    path.split('/')
        .all(|part| !part.is_empty() && !part.starts_with('.') && part.chars().all(is_plain))
}
