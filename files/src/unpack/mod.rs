//! The decompressors. Each is a library's, fed so that one file can use many cores.

mod bzip2_blocks;
mod bzip2_quick;
mod helpers;
mod members;
mod zstd_frames;

pub(crate) use bzip2_blocks::Bzip2Blocks;
pub use helpers::Helpers;
pub(crate) use members::{gzip, xz};
pub(crate) use zstd_frames::ZstdFrames;
