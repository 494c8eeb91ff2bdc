//! From tokens to the final word ids.
//!
//! Each thread numbers words as it meets them, in a hash map of its own (`interner`), and writes
//! its paragraphs in those numbers (`tokenise`). When the map is full or the corpus ends, its words
//! go to disk in byte order, as a `run`. Then `join` merges the runs and assigns the ids.

mod classes;
mod interner;
mod join;
mod pooling;
mod run;
mod script;
mod tokenise;

pub(crate) use classes::{Class, Classes};
pub(crate) use join::{DROPPED, Kept, Vocabulary, join};
pub(crate) use run::Run;
pub(crate) use tokenise::{CorpusTotals, Segment, Tokenised, tokenise};
