//! Builds and merges lexassoc models, exactly and within a memory budget.
//!
//! ```
//! use lexassoc_build::{Corpus, Monitor, Options};
//!
//! let folder = tempfile::tempdir()?;
//! let mut options = Options::default();
//! options.thresholds.min_count = 1;
//! let corpus = Corpus::paragraphs(["Cats purr.", "Dogs bark.", "Cats purr and dogs bark."]);
//! let built = lexassoc_build::build(corpus, &folder.path().join("model"), &options, &Monitor::default())?;
//! assert_eq!((built.manifest.totals.paragraphs, built.manifest.totals.words), (3, 5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each stage reads files and writes files, so the same stages serve a build in one process
//! ([`build`]), a [`merge`], and a build across machines ([`cluster`]).

mod budget;
mod build;
pub mod cluster;
pub mod corpus;
mod count;
mod disk;
mod error;
mod estimate;
mod job;
mod matrix;
mod merge;
mod monitor;
#[doc(hidden)]
pub mod named;
mod options;
mod output;
mod scratch;
mod vocabulary;

pub use budget::{Budget, MIN_MEMORY_BYTES};
pub use build::{Built, build};
pub use corpus::Corpus;
pub use error::{Error, Result};
pub use job::Job;
pub use merge::{MergeOptions, merge};
pub use monitor::{Monitor, Progress, Unit};
pub use options::{LongParagraphs, MAX_PARAGRAPH_WORDS, Options, Resources};

/// In a test build, arms the fail points that `FAILPOINTS` names until the result is dropped.
#[doc(hidden)]
pub fn failpoints_from_environment() -> impl Sized {
    fail::has_failpoints().then(fail::FailScenario::setup)
}
