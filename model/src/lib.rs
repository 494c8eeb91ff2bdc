//! The lexassoc model: how text becomes words, how a model is stored, and how it is read.
//!
//! This crate knows nothing of corpora. `lexassoc-build` writes models, and the `lexassoc` crate
//! holds the scorers and a tutorial.

mod error;
pub mod format;
mod lookup;
pub mod measures;
mod model;
mod neighbors;
mod pair;
mod resolver;
pub mod simd;
mod spelling;
pub mod text;
mod vocabulary;

pub use error::{Error, Result};
pub use measures::{Measure, MeasureKind};
pub use model::Model;
pub use neighbors::{Neighbor, NeighborQuery};
pub use pair::{Pair, Status};
pub use resolver::Resolver;
pub use vocabulary::{Term, WordId};
