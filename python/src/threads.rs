//! Running Rust work without the GIL.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lexassoc::Monitor;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raise;

/// How often a waiting call looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// A thread pool that belongs to this process: after a fork, rayon's global pool has no threads,
/// and would wait for them for ever.
pub fn pool(_with_gil: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    // Only locked with the GIL held, as a fork is made, so a child never finds it locked.
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut current = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let pool = match current.take() {
        Some((process, pool)) if process == std::process::id() => pool,
        inherited => {
            std::mem::forget(inherited);
            Arc::new(
                ThreadPoolBuilder::new()
                    .build()
                    .map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?,
            )
        }
    };
    *current = Some((std::process::id(), pool.clone()));
    Ok(pool)
}

/// Runs a query in the pool, without the GIL. Ctrl-C returns at once, and leaves the query to end
/// at its next look at the monitor. So it must leave no trace if that is cancelled.
pub fn abandonable<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Monitor) -> lexassoc::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (monitor, (sender, receiver)) = (Monitor::default(), mpsc::channel());
    let (watched, receiver) = (monitor.clone(), Mutex::new(receiver));
    pool(py)?.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&watched)))));
    loop {
        let wait = || receiver.lock().ok()?.recv_timeout(SIGNAL_INTERVAL).ok();
        if let Some(result) = py.detach(wait) {
            return result.unwrap_or_else(|panic| resume_unwind(panic)).map_err(raise);
        }
        py.check_signals().inspect_err(|_| monitor.cancel_flag().store(true, Relaxed))?;
    }
}

/// Runs `work` on another thread, while this one runs `feed` and then waits. If `feed` fails or a
/// signal handler raises, as it does on Ctrl-C, `work` is cancelled and has cleaned up on return.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    monitor: &Monitor,
    work: impl FnOnce() -> lexassoc::Result<T> + Send,
    feed: impl FnOnce() -> PyResult<()>,
) -> PyResult<T> {
    std::thread::scope(|scope| {
        let (working, done) = mpsc::channel::<()>();
        let worker = scope.spawn(move || {
            let _working = working;
            work()
        });
        let done = Mutex::new(done);
        let is_running = || {
            done.lock().is_ok_and(|done| {
                done.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout)
            })
        };
        let mut waited = feed();
        while waited.is_ok() && py.detach(is_running) {
            waited = py.check_signals();
        }
        monitor.cancel_flag().store(waited.is_err(), Relaxed);
        let result = py.detach(|| worker.join()).unwrap_or_else(|panic| resume_unwind(panic));
        waited.and(result.map_err(raise))
    })
}
