//! Listening, and what stands between a request and its handler.

use crate::caller::{self, Gate};
use crate::keeper::{Keeper, Place};
use crate::{Token, api, assets, guard};
use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::serve::ListenerExt;
use rarefind_project::DEFAULT_REVIEWER;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, mpsc};

/// Where the page is served, and to whom.
pub struct Config {
    /// The address to listen on. With port 0, the system chooses one.
    pub address: SocketAddr,
    /// The host names to answer to, beside `localhost` and bare addresses.
    pub hosts: Vec<String>,
    /// The secret in the lead's requests. Other reviewers have those of their personal links.
    pub token: Token,
    /// The lead's name, unless it is that of a reviewer who gives none.
    pub reviewer: Option<String>,
}

impl Config {
    fn origin(&self) -> String {
        let Self { address, hosts, .. } = self;
        match hosts.first() {
            Some(name) => format!("http://{name}:{}", address.port()),
            None if address.ip().is_unspecified() => {
                format!("http://{}:{}", Ipv4Addr::LOCALHOST, address.port())
            }
            None => format!("http://{address}"),
        }
    }
}

/// A server that has its project and its port, and is ready to run.
pub struct Server {
    place: Place,
    listener: TcpListener,
    config: Config,
}

impl Server {
    /// Opens the project and takes the port. If nothing is at `project`, the page offers to start
    /// one there.
    pub fn bind(project: &Path, mut config: Config) -> Result<Self> {
        let mut place = Place::new(project);
        if place.find()?.is_none() {
            let absolute = std::path::absolute(project)?;
            let folder = absolute.parent().unwrap_or(&absolute);
            ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        }
        let listener = TcpListener::bind(config.address)
            .with_context(|| format!("cannot listen on {}", config.address))?;
        listener.set_nonblocking(true)?;
        config.address = listener.local_addr()?;
        Ok(Self { place, listener, config })
    }

    /// The address of the page, with the lead's token.
    pub fn url(&self) -> String {
        format!("{}/?token={}", self.config.origin(), self.config.token.as_str())
    }

    /// Answers requests until the process ends. Nothing is lost when it does: a write is on disk
    /// before it is answered.
    ///
    /// The project's work is done on the calling thread, and so in the caller's rayon pool.
    pub fn run(self) -> Result<()> {
        let Self { mut place, listener, config } = self;
        let (sender, jobs) = mpsc::channel();
        let routes = routes(Keeper(sender), config);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let network = std::thread::spawn(move || {
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener)?;
                axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).await
            })
        });
        // This only saves time later. If the model cannot be built, the request that needs it says
        // why, and the rest of the page works.
        drop(place.find()?.map(|project| project.warm_up()));
        place.work(jobs);
        Ok(network.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }
}

fn routes(keeper: Keeper, config: Config) -> Router {
    let origin = config.origin();
    let Config { address, hosts, token, reviewer } = config;
    let lead = reviewer.unwrap_or_else(|| DEFAULT_REVIEWER.to_owned());
    let hosts = guard::Hosts { shared: !address.ip().is_loopback(), names: hosts };
    let shared = hosts.shared || !hosts.names.is_empty();
    Router::new()
        .route("/", get(assets::index))
        .nest("/api", api::routes(keeper.clone(), api::Site { origin, shared }))
        .layer(from_fn_with_state(Gate { keeper, token, lead }, caller::identify))
        // The page's own files are the same for everyone, and modules cannot pass a token on.
        .route("/assets/{*name}", get(assets::file))
        .layer(from_fn_with_state(Arc::new(hosts), guard::site))
}
