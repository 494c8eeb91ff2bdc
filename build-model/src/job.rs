//! One run of some stages.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lexassoc_corpus::crew::Crew;
use lexassoc_files::Monitor;

use crate::{Budget, Resources, Result};

/// A crew of threads, and the memory that they may use.
pub(crate) struct Job<'a> {
    pub budget: Budget,
    crew: &'a Crew,
}

impl Job<'_> {
    pub fn run<T: Send>(
        resources: &Resources,
        monitor: &Monitor,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> Result<T> {
        let budget = Budget::new(resources)?;
        Crew::run(budget.threads(), monitor, |crew| work(&Job { budget, crew }))
    }
}

impl Deref for Job<'_> {
    type Target = Crew;

    fn deref(&self) -> &Crew {
        self.crew
    }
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

    pub fn all(&self) -> &'a [T] {
        self.items
    }

    /// The items that nobody has taken.
    pub fn rest(&self) -> &'a [T] {
        self.items.get(self.taken.load(Relaxed)..).unwrap_or_default()
    }
}
