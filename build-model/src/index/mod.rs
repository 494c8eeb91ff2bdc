//! Writing the index.
//!
//! While the corpus is read, each thread's `recorder` writes *drafts*: segments that have their text
//! and fields, but local ids and no postings. Once the vocabulary is joined, `complete` renumbers
//! each and adds its postings. A merge gives it the finished segments of its models in their place.

mod complete;
mod origins;
mod recorder;

pub(crate) use complete::{Batch, SegmentFile, write};
pub(crate) use recorder::Recorder;
