use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, Result};

/// What a stage's progress is counted in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Bytes of input.
    Bytes,
    /// Words of the vocabulary, or their rows.
    Words,
    /// Pairs of words, roughly.
    Pairs,
}

/// Shows a build to its user. Any of the build's threads may call it.
pub trait Progress: Send + Sync {
    /// A stage starts.
    fn stage(&self, name: &str, total: Option<u64>, unit: Unit);
    /// More of the stage is done.
    fn advance(&self, amount: u64);
    /// Something worth a line of its own.
    fn note(&self, message: &str);
}

/// The caller's line to a running build: progress out, cancellation in. The default is silent.
#[derive(Default)]
pub struct Monitor {
    progress: Option<Box<dyn Progress>>,
    cancelled: std::sync::Arc<AtomicBool>,
}

impl Monitor {
    /// A monitor that reports to `progress`.
    pub fn new(progress: impl Progress + 'static) -> Self {
        Self { progress: Some(Box::new(progress)), ..Self::default() }
    }

    /// Setting this flag makes the build clean up and return [`Error::Cancelled`].
    pub fn cancel_flag(&self) -> &std::sync::Arc<AtomicBool> {
        &self.cancelled
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn stage(&self, name: &str, total: Option<u64>, unit: Unit) {
        self.progress.iter().for_each(|progress| progress.stage(name, total, unit));
    }

    pub(crate) fn advance(&self, amount: u64) {
        self.progress.iter().for_each(|progress| progress.advance(amount));
    }

    pub(crate) fn note(&self, message: &str) {
        self.progress.iter().for_each(|progress| progress.note(message));
    }
}
