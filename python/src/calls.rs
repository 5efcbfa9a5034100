//! Runs work without the GIL, while the calling thread shows progress and listens for Ctrl-C.
//!
//! Each call has threads of its own, and none outlives its work. A forked process therefore lacks nothing that a call
//! needs, where it would wait for ever on a shared pool whose threads it did not inherit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::{Result, anyhow};
use parselens_core::corpus::Interrupt;
use pyo3::prelude::*;

use crate::errors::to_python;

const TICK: Duration = Duration::from_millis(50);

/// What the work and its caller tell each other.
#[derive(Default)]
pub struct Progress {
    done: AtomicUsize,
    /// 0 while it is unknown.
    total: AtomicUsize,
    interrupt: Interrupt,
}

impl Progress {
    pub fn expect(&self, total: usize) {
        self.total.store(total, Ordering::Relaxed);
    }

    /// Ends the work once nobody waits for it.
    pub fn advance(&self, count: usize) {
        self.done.fetch_add(count, Ordering::Relaxed);
        self.interrupt.check();
    }
}

/// Runs `work` on all cores. While it lasts, `watcher` is called with how much is done, and of how much.
pub fn watched<T: Send + 'static>(
    watcher: &Bound<'_, PyAny>,
    work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    on_threads(watcher.py(), 0, Some(watcher), work)
}

pub fn run<T: Send + 'static>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send + 'static) -> PyResult<T> {
    on_threads(py, 0, None, |_| work())
}

/// For work that takes less time than starting a thread for each core would.
pub fn run_briefly<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    on_threads(py, 1, None, |_| work())
}

/// `threads` is 0 for one on each core.
fn on_threads<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    watcher: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    // Without a handler, rayon would end the process at a panic. With it, the sender is merely dropped.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).panic_handler(drop).build();
    let progress = Arc::new(Progress::default());
    let (sender, mut receiver) = channel();
    let shared = Arc::clone(&progress);
    pool.map_err(to_python)?.spawn(move || {
        // This fails only once the caller has stopped waiting.
        let _ = shared.interrupt.run(|| sender.send(work(&shared)));
    });
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(TICK)) {
            Ok(result) => return result.map_err(to_python),
            Err(RecvTimeoutError::Disconnected) => return Err(to_python(anyhow!("Parselens met a fault of its own"))),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let counts = (progress.done.load(Ordering::Relaxed), progress.total.load(Ordering::Relaxed));
        let shown = || watcher.map(|watcher| watcher.call1(counts)).transpose();
        if let Err(interruption) = py.check_signals().and_then(|()| shown()) {
            progress.interrupt.raise();
            return Err(interruption);
        }
    }
}
