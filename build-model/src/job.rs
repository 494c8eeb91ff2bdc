//! Threads that work together and stop together.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use crate::{Budget, Error, Monitor, Resources, Result};

/// One run of some stages: its budget, its monitor, and whether any thread has failed.
pub struct Job<'a> {
    pub(crate) budget: Budget,
    pub(crate) monitor: &'a Monitor,
    failed: AtomicBool,
}

impl<'a> Job<'a> {
    /// Runs `work` in a thread pool of its own. Rayon's global pool would not survive a fork.
    pub fn run<T: Send>(
        resources: &Resources,
        monitor: &'a Monitor,
        work: impl FnOnce(&Self) -> Result<T> + Send,
    ) -> Result<T> {
        let job = Self { budget: Budget::new(resources)?, monitor, failed: AtomicBool::new(false) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(job.budget.threads()).build();
        let pool = pool.map_err(|cause| {
            Error::Settings(format!("cannot start threads: {cause}. Lower --threads"))
        })?;
        pool.install(|| work(&job))
    }

    /// Fails if the job should stop.
    pub(crate) fn check(&self) -> Result<()> {
        if self.failed.load(Relaxed) { Err(Error::Cancelled) } else { self.monitor.check() }
    }

    /// Lets another thread get on.
    pub(crate) fn pause(&self) -> Result<()> {
        std::thread::sleep(Duration::from_micros(100));
        self.check()
    }

    /// Runs `work` once for each thread. Workers may wait for what another has started, so they
    /// must not use rayon themselves: a stolen worker would then wait for the one under it.
    pub(crate) fn workers<T: Send>(&self, work: impl Fn() -> Result<T> + Sync) -> Result<Vec<T>> {
        self.map(0..self.budget.threads(), |_| work())
    }

    /// Runs `work` on each item in parallel. The error is the first that caused the others.
    pub(crate) fn map<I: Send, T: Send>(
        &self,
        items: impl IntoParallelIterator<Item = I, Iter: IndexedParallelIterator>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        /// Raises the flag on an error or a panic.
        struct Alarm<'a>(&'a AtomicBool);
        impl Drop for Alarm<'_> {
            fn drop(&mut self) {
                self.0.store(true, Relaxed);
            }
        }
        let guarded = |item| {
            let alarm = Alarm(&self.failed);
            self.check().and_then(|()| work(item)).inspect(|_| std::mem::forget(alarm))
        };
        let mut results: Vec<_> = items.into_par_iter().with_max_len(1).map(guarded).collect();
        results.sort_by_key(|result| matches!(result, Err(Error::Cancelled)));
        results.into_iter().collect()
    }
}

/// Runs `work` with `background` on a thread of its own, and fails if either does.
pub(crate) fn beside<T>(
    background: impl FnOnce() -> Result<()> + Send,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    std::thread::scope(|scope| {
        let background = scope.spawn(background);
        let result = work();
        let background = background.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        result.and_then(|value| background.map(|()| value))
    })
}

/// Hands out items in order, to whichever thread asks.
pub(crate) struct Queue<'a, T> {
    items: &'a [T],
    taken: AtomicUsize,
}

impl<'a, T> Queue<'a, T> {
    pub fn new(items: &'a [T]) -> Self {
        Self { items, taken: AtomicUsize::new(0) }
    }

    /// The next item and its index.
    pub fn take(&self) -> Option<(usize, &'a T)> {
        let index = self.taken.fetch_add(1, Relaxed);
        self.items.get(index).map(|item| (index, item))
    }

    /// The items that nobody has taken.
    pub fn rest(&self) -> &'a [T] {
        self.items.get(self.taken.load(Relaxed)..).unwrap_or_default()
    }
}

/// After a panic the job is failing anyway, and the other threads only need to reach a check.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
