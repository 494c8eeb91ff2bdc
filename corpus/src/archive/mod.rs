//! zip and tar, read as folders. Only one from a pipe or from another archive is copied to disk.

mod entries;
mod growth;
mod members;

pub(crate) use entries::Packed;
pub(crate) use growth::Growth;
pub(crate) use members::{Listed, Member, Reopen, list};
