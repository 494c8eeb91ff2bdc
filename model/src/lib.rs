//! The lexassoc model: how text becomes words, how a model is stored, and how it is read.
//!
//! This crate knows nothing of corpora. `lexassoc-build` writes models, and the `lexassoc` crate
//! holds the scorers and a tutorial. Its hidden modules are what those crates share with it, and may
//! change in any release.

mod error;
#[doc(hidden)]
pub mod format;
pub mod index;
mod language;
mod lookup;
#[doc(hidden)]
pub mod measures;
mod memo;
mod model;
mod neighbors;
mod pair;
mod resolver;
mod salience;
#[doc(hidden)]
pub mod simd;
mod spelling;
pub mod text;
mod vectors;
mod vocabulary;
mod word_id;

#[doc(hidden)]
pub use {neighbors::keep_best, vectors::dot};

pub use error::{Error, Result};
pub use format::manifest::{Context, Manifest, Thresholds, Totals};
pub use format::part::{Part, PartKind};
pub use index::{Condition, Item, Occurrences, Subcorpus};
pub use measures::{Measure, MeasureKind, PairCounts};
pub use model::Model;
pub use neighbors::{Neighbor, NeighborQuery, StopChoice};
pub use pair::{Pair, Status};
pub use resolver::{ContentWords, Resolver};
pub use vectors::{Similar, Vectors};
pub use vocabulary::Term;
pub use word_id::WordId;
