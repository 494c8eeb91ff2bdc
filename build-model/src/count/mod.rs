//! Counting pairs, one row at a time.
//!
//! Row w holds w's pairs with the more frequent words. A `slice` keeps paragraphs in memory with a
//! list of where each word occurs, so a row is one walk of that list into an `accumulator` that
//! stays in the cache. When the paragraphs do not all fit, the rows of each slice go to disk as a
//! `spill`. `rows` adds up slices and spills alike, shard by shard.

mod accumulator;
mod block;
mod load;
mod pages;
mod renumber;
mod rows;
mod sequencer;
mod shards;
mod slice;
mod spill;
mod top;

pub(crate) use accumulator::Cells;
pub(crate) use block::Block;
pub(crate) use load::load;
pub(crate) use pages::Pages;
pub(crate) use renumber::renumber;
pub(crate) use rows::{RowSink, Sources};
pub(crate) use shards::Shards;
pub(crate) use spill::Spill;

/// Ids under this are "near": they fit 16 bits with a value to spare, and make up nearly all of
/// any text. The others are "far".
const NEAR: u32 = u16::MAX as u32;
