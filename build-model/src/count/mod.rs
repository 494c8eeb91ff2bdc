//! Counting pairs, one row at a time.
//!
//! Row w holds w's pairs with the more frequent words. A `slice` keeps paragraphs in memory with a
//! list of where each word occurs, so a row is one walk of that list into an `accumulator` that
//! stays in the cache. When the paragraphs do not all fit, the rows of each slice go to disk as a
//! `spill`. `rows` adds up slices and spills alike, shard by shard.

mod accumulator;
mod load;
mod renumber;
mod reorder;
mod rows;
mod sequencer;
mod slice;
mod spill;
mod spilling;
mod top;

pub(crate) use accumulator::{Accumulator, Cells, Counter, Fill, RowShape, RowSums};
pub(crate) use load::load;
pub(crate) use renumber::{WordRange, renumber};
pub(crate) use rows::{RowSink, Sources};
pub(crate) use sequencer::Extent;
pub(crate) use spill::Spill;
pub(crate) use spilling::MAX_SPILLS;
