//! Threads that work together and stop together.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use lexassoc_files::{Error, Monitor, Result};
use rayon::prelude::*;

/// The threads of one piece of work, its monitor, and whether any of them has failed.
#[derive(Debug)]
pub struct Crew {
    threads: usize,
    monitor: Monitor,
    failed: AtomicBool,
    /// Held while a waiting thread looks, so that it cannot miss a change.
    looking: Mutex<()>,
    changed: Condvar,
}

impl Crew {
    /// Runs `work` in a thread pool of its own. Rayon's global pool would not survive a fork.
    pub fn run<T: Send, E: From<Error> + Send>(
        threads: usize,
        monitor: &Monitor,
        work: impl FnOnce(&Self) -> Result<T, E> + Send,
    ) -> Result<T, E> {
        let (failed, looking, changed) = Default::default();
        let crew = Self { threads, monitor: monitor.clone(), failed, looking, changed };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|cause| {
                Error::Settings(format!("cannot start threads: {cause}. Lower `threads`"))
            })?;
        pool.install(|| work(&crew))
    }

    /// Its line to the caller.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// Fails if the work should stop.
    pub fn check(&self) -> Result<()> {
        if self.failed.load(Relaxed) { Err(Error::Cancelled) } else { self.monitor.check() }
    }

    /// Sleeps until `ready` gives a value, or another thread fails. Whoever changes what `ready`
    /// looks at must then call [`Self::wake`], holding no lock that `ready` takes.
    pub fn wait_for<T>(&self, mut ready: impl FnMut() -> Option<T>) -> Result<T> {
        let mut looking = lock(&self.looking);
        loop {
            if let Some(value) = ready() {
                return Ok(value);
            }
            self.check()?;
            looking = self.changed.wait(looking).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Has the waiting threads look again.
    pub fn wake(&self) {
        let _looking = lock(&self.looking);
        self.changed.notify_all();
    }

    /// Runs `work` once for each thread. Workers may wait for what another has started, so they
    /// must not use rayon themselves: a stolen worker would then wait for the one under it.
    pub fn workers<T: Send>(&self, work: impl Fn() -> Result<T> + Sync) -> Result<Vec<T>> {
        self.map(0..self.threads, |_| work())
    }

    /// Runs `work` on each item in parallel. The error is the first that caused the others.
    pub fn map<I: Send, T: Send>(
        &self,
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        /// Stops the others on an error or a panic.
        struct Alarm<'a>(&'a Crew);
        impl Drop for Alarm<'_> {
            fn drop(&mut self) {
                self.0.failed.store(true, Relaxed);
                self.0.wake();
            }
        }
        let guarded = |item| {
            let alarm = Alarm(self);
            self.check().and_then(|()| work(item)).inspect(|_| std::mem::forget(alarm))
        };
        let mut results: Vec<_> = items.into_par_iter().with_max_len(1).map(guarded).collect();
        results.sort_by_key(|result| matches!(result, Err(Error::Cancelled)));
        results.into_iter().collect()
    }
}

/// After a panic the work is failing anyway, and the other threads only need to reach a check.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
