use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, Result};

/// What a stage's progress is counted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Bytes of input.
    Bytes,
    /// Words of the vocabulary, or their rows.
    Words,
    /// Pairs of words, roughly.
    Pairs,
}

/// Shows long work to its user. Any thread may call it.
pub trait Progress: Send + Sync {
    /// A stage starts.
    fn stage(&self, name: &str, total: Option<u64>, unit: Unit);
    /// More of the stage is done.
    fn advance(&self, amount: u64);
    /// Something worth a line of its own.
    fn note(&self, message: &str);
}

/// The caller's line to running work: progress out, cancellation in. The default is silent, and a
/// clone is the same line.
#[derive(Clone, Default)]
pub struct Monitor {
    progress: Option<Arc<dyn Progress>>,
    cancelled: Arc<AtomicBool>,
}

impl Monitor {
    /// A monitor that reports to `progress`.
    pub fn new(progress: impl Progress + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..Self::default() }
    }

    /// A monitor that hands on only notes.
    pub fn of_notes(tell: impl Fn(&str) + Send + Sync + 'static) -> Self {
        struct Notes<F>(F);
        impl<F: Fn(&str) + Send + Sync> Progress for Notes<F> {
            fn stage(&self, _: &str, _: Option<u64>, _: Unit) {}
            fn advance(&self, _: u64) {}
            fn note(&self, message: &str) {
                self.0(message);
            }
        }
        Self::new(Notes(tell))
    }

    /// A monitor that is cancelled with this one, and shows nothing.
    pub fn silent(&self) -> Self {
        Self { progress: None, cancelled: self.cancelled.clone() }
    }

    /// Setting this flag makes the work clean up and return [`Error::Cancelled`].
    pub fn cancel_flag(&self) -> &Arc<AtomicBool> {
        &self.cancelled
    }

    /// Fails if the work should stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// See [`Progress::stage`].
    pub fn stage(&self, name: &str, total: Option<u64>, unit: Unit) {
        self.progress.iter().for_each(|progress| progress.stage(name, total, unit));
    }

    /// See [`Progress::advance`].
    pub fn advance(&self, amount: u64) {
        self.progress.iter().for_each(|progress| progress.advance(amount));
    }

    /// See [`Progress::note`].
    pub fn note(&self, message: &str) {
        self.progress.iter().for_each(|progress| progress.note(message));
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}
