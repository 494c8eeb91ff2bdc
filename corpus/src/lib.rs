//! Reading corpora as people hold them: from files, folders, archives or memory to context units of
//! tokens.
//!
//! `find` lists the files. `head` decodes the start of one, `detect` tells what it is, and `open` makes of it an `archive` of more
//! files, a table of `records`, or text that `chunks` cuts for a reader in `formats`. Where a format
//! does not mark its paragraphs, `layout` finds them. `units` tokenises them for a [`Consumer`].
//! `pool` shares all that among threads, and `one_file` does it in order.

mod archive;
mod chunks;
#[doc(hidden)]
pub mod crew;
mod detect;
mod feed;
mod find;
mod findings;
mod formats;
mod head;
mod layout;
mod limits;
mod lines;
mod one_file;
mod open;
mod options;
mod origin;
mod pool;
mod preview;
mod records;
mod source;
mod units;

pub use find::discover;
pub use findings::{BadRecord, Findings, Skipped};
pub use lexassoc_files::{Error, Input, Monitor, Result};
pub use limits::Limits;
pub use one_file::{Content, OpenText, for_each_file};
pub use options::{Format, Paragraphs, ReadOptions, Reading};
pub use origin::{Fields, Origin};
pub use pool::read;
pub use preview::Preview;
pub use source::{Corpus, CorpusFile, Text, Texts};
pub use units::{Consumer, Problem};
