//! Users' files, for every lexassoc program: how they are read, and how they are written.
//!
//! - [`TextFile`] reads text, compressed or not, from a file or a pipe.
//! - [`table`] has the one reader and the one writer of tables.
//! - [`Saved`] and [`Workspace`] make an output appear whole or not at all.
//!
//! ```
//! use lexassoc_files::table::Column;
//! use lexassoc_files::{Saved, TextFile};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("words.csv.gz");
//! Saved::whole(&path, &[], b"My words\n\nid;Word\n1;cat\n2;dog\n")?;
//! let rows = TextFile::from(&path).load()?.rows(&[Column::required(&["word"])])?;
//! assert_eq!((rows[1].line, &*rows[1].cells[0]), (5, "dog"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A message names a setting as the library and Python spell it, between backticks, as in
//! `` `encoding="utf-16le"` ``. The command line shows that as its flag.

#[doc(hidden)]
pub mod decimal;
#[doc(hidden)]
pub mod decode;
mod unpack;

#[doc(hidden)]
pub mod disk;
mod error;
mod input;
mod monitor;
mod named;
mod pipe;
mod save;
pub mod table;
mod text;

pub use error::{Error, Place, Result, printable, serialize_path};
pub use input::Input;
pub use monitor::{Monitor, Progress, Unit};
pub use save::{Delivery, Saved, WORK_SUFFIX, Workspace, check_not_input, clean_up_on_signals};
pub use table::{Loaded, spreadsheet_cell};
pub use text::TextFile;
