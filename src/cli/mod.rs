//! The command line. Each command parses its flags, calls the library, and prints.

mod build;
mod cloze;
mod cloze_train;
mod cohesion;
mod commands;
mod evaluate;
mod export;
mod flags;
mod frequency;
mod info;
mod manual;
mod merge;
mod messages;
mod neighbors;
mod pair;
mod preview;
pub mod print;
mod program;
mod report;
mod rows;
mod schemas;
mod tightness;
mod topics;

pub use build::BuildFlags;
pub use commands::run;
pub use flags::{FileFlags, choice};
pub use messages::{as_flags, tell};
pub use print::OutputFlags;
pub use program::parse_and_run;
pub use schemas::{schema, schemas};
