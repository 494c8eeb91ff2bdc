//! The one safe writer. An output is synced, and whole or absent. It keeps the permissions of what
//! it replaces, and nothing is deleted that we have no record of writing.
//!
//! A [`Workspace`] stages files in a hidden folder beside their output, and moves them into place.
//! Its `journal` lets anyone finish or undo that: the same process after an error, its `signals`
//! thread, or the next one after a kill. [`Saved`] is a workspace for one stream of bytes.

mod journal;
mod saved;
mod signals;
mod workspace;

pub use saved::{Saved, check_not_input};
pub use signals::clean_up_on_signals;
pub use workspace::{Delivery, WORK_SUFFIX, Workspace};
