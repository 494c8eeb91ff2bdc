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

mod batch;
mod budget;
mod build;
pub mod cluster;
mod count;
mod error;
mod estimate;
mod finish;
mod index;
mod job;
mod matrix;
mod merge;
mod options;
mod output;
mod pages;
mod plan;
mod row_file;
mod scratch;
mod shards;
mod strip;
mod vectors;
mod vocabulary;
pub mod windows;

pub use build::{Built, build, scan};
pub use error::{Error, Result};
pub use lexassoc_corpus::{self as corpus, Corpus};
pub use lexassoc_files::{Monitor, Progress, Unit};
pub use merge::{MergeOptions, merge};
pub use options::{LongParagraphs, MAX_PARAGRAPH_WORDS, Options, Resources, parse_size};

pub use strip::strip;
pub use vectors::{VectorOptions, add_vectors};

use budget::Budget;
use job::Job;
