//! How work runs: without the GIL, open to Ctrl-C, and with its faults as exceptions.

use anyhow::{Context, Result};
use pyo3::exceptions::{PyFileNotFoundError, PyValueError};
use pyo3::prelude::*;
use rarefind_core::plugin::catch;
use rarefind_experiment::Watcher;
use rayon::ThreadPoolBuilder;
use serde::de::DeserializeOwned;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

pyo3::create_exception!(rarefind, Error, PyValueError, "Something that rarefind cannot do.");

/// An exception from the user's own function stays what it was.
pub(crate) fn exception(error: anyhow::Error) -> PyErr {
    let is_missing = |cause: &io::Error| cause.kind() == io::ErrorKind::NotFound;
    match error.downcast::<PyErr>() {
        Ok(original) => original,
        Err(error) if error.downcast_ref().is_some_and(is_missing) => {
            PyFileNotFoundError::new_err(reworded(&error))
        }
        Err(error) => Error::new_err(reworded(&error)),
    }
}

/// The message with Python's arguments in place of the command's options.
fn reworded(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    let reworded = attach(|py| {
        let text = py.import("rarefind._wording")?.call_method1("reworded", (&message,))?;
        Ok(text.extract::<String>()?)
    });
    reworded.unwrap_or(message)
}

/// Reads JSON by way of TOML, so that it is checked, and faults are worded, as in a config.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    let value: toml::Value = serde_json::from_str(json)?;
    value
        .try_into()
        .map_err(|fault| anyhow::anyhow!("{}", fault.to_string().trim().replace('\n', " ")))
}

/// Calls back into Python, from any thread.
pub(crate) fn attach<T>(work: impl FnOnce(Python) -> Result<T>) -> Result<T> {
    Python::try_attach(work).context("Python is shutting down")?
}

static IMPORTED_IN: OnceLock<(u32, ThreadId)> = OnceLock::new();

pub(crate) fn note_process() {
    IMPORTED_IN.get_or_init(|| (std::process::id(), thread::current().id()));
}

/// Makes this thread one of a pool's for good. From outside, each parallel pass would put it to
/// sleep and wake it again, which can take as long as the pass. The pool is not the global one, as
/// that must serve other threads while this one is busy in Python.
fn join_a_pool() -> Result<()> {
    if rayon::current_thread_index().is_none() {
        std::mem::forget(ThreadPoolBuilder::new().use_current_thread().build()?);
    }
    Ok(())
}

/// Runs short work on this thread.
pub(crate) fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let done = py.detach(|| {
        if let Some((_, importer)) = IMPORTED_IN.get().filter(|it| it.0 == std::process::id()) {
            // Other threads may come and go, and each would leave a pool behind.
            if *importer == thread::current().id() {
                join_a_pool()?;
            }
            return catch(work);
        }
        // A forked child has rayon's pool but none of its threads, and would wait for them for ever.
        static OWN: Mutex<Option<(u32, &rayon::ThreadPool)>> = Mutex::new(None);
        let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
        let threads = match own.filter(|(process, _)| *process == std::process::id()) {
            Some((_, threads)) => threads,
            None => Box::leak(Box::new(ThreadPoolBuilder::new().build()?)),
        };
        *own = Some((std::process::id(), threads));
        drop(own);
        threads.install(|| catch(work))
    });
    done.map_err(exception)
}

/// What long work and the thread that waits for it share.
#[derive(Default)]
pub(crate) struct Watch {
    cancelled: AtomicBool,
    notes: Mutex<Vec<String>>,
}

impl Watch {
    pub(crate) fn notes(&self) -> Vec<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Watcher for Watch {
    fn note(&self, message: &str) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(message.to_owned());
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

/// Runs long work on `threads` others, or all cores for 0, while this one looks out for Ctrl-C.
pub(crate) fn interruptible<T: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    const LOOK_EVERY: Duration = Duration::from_millis(50);
    /// A stage that cannot be cancelled, such as reading a file, is left to end by itself.
    const GRACE: Duration = Duration::from_secs(2);

    py.detach(|| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| exception(error.into()))?;
        let (sender, receiver) = mpsc::channel();
        let watch = Arc::new(Watch::default());
        let shared = watch.clone();
        pool.spawn(move || drop(sender.send(catch(|| work(&shared)))));
        loop {
            match receiver.recv_timeout(LOOK_EVERY) {
                Ok(done) => return done.map_err(exception),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new_err("the work was lost"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                watch.cancelled.store(true, Relaxed);
                drop(receiver.recv_timeout(GRACE));
                return Err(interrupt);
            }
        }
    })
}
