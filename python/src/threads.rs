//! Running Rust work without the GIL.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lexassoc::Monitor;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raise;

/// Runs `work` without the GIL, in a thread pool that belongs to this process: after a fork,
/// rayon's global pool has no threads, and would wait for them for ever.
pub fn parallel<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> lexassoc::Result<T> + Send,
) -> PyResult<T> {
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
    drop(current);
    py.detach(|| pool.install(work)).map_err(raise)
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
                done.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout)
            })
        };
        let mut waited = feed();
        while waited.is_ok() && py.detach(is_running) {
            waited = py.check_signals();
        }
        monitor.cancel_flag().store(waited.is_err(), Relaxed);
        let result =
            py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        waited.and(result.map_err(raise))
    })
}
