//! zip and tar, read as folders. Nothing is unpacked to disk.

mod entries;
mod growth;
mod members;

pub(crate) use entries::Packed;
pub(crate) use growth::Growth;
pub(crate) use members::{Listed, Member, Reopen, list};
