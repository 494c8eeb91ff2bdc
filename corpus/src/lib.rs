//! Reading corpora as people hold them: from files, folders or memory to context units of tokens.
//!
//! `discover` lists the files, `decode` turns each into UTF-8, `detect` picks its reader, `chunks`
//! cuts it between records, and `pool` shares the chunks among threads. A reader in `formats`
//! hands paragraphs to `units`, which tokenises them for a [`Consumer`].

mod chunks;
#[doc(hidden)]
pub mod crew;
mod detect;
mod discover;
mod feed;
mod findings;
mod formats;
mod layout;
mod limits;
mod lines;
mod options;
mod pool;
mod preview;
mod units;

pub use discover::discover;
pub use findings::{Findings, Skipped};
pub use lexassoc_files::{Error, Input, Monitor, Result};
pub use limits::Limits;
pub use options::{Format, Paragraphs, ReadOptions, Reading};
pub use pool::read;
pub use preview::{Content, OpenText, Preview, open_file, preview, read_file};
pub use units::{Consumer, Problem};

use std::path::PathBuf;

/// One item of a corpus in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Text {
    /// Split into paragraphs as plain text is.
    Document(String),
    /// One paragraph, whatever line ends it holds.
    Paragraph(String),
}

/// A stream of texts. An error in it ends the build.
pub type Texts<'a> =
    Box<dyn Iterator<Item = Result<Text, Box<dyn std::error::Error + Send + Sync>>> + Send + 'a>;

/// Where text comes from.
pub enum Corpus<'a> {
    /// Files and folders. `-` is standard input.
    Paths(Vec<PathBuf>),
    /// Files that [`discover`] has listed.
    Files(Vec<Input>),
    /// Texts from the caller.
    Texts(Texts<'a>),
}

impl<'a> Corpus<'a> {
    /// A corpus of files and folders.
    pub fn paths(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::Paths(paths.into_iter().map(Into::into).collect())
    }

    /// A corpus with one paragraph in each string.
    pub fn paragraphs(
        texts: impl IntoIterator<Item = impl Into<String>, IntoIter: Send + 'a>,
    ) -> Self {
        Self::Texts(Box::new(texts.into_iter().map(|text| Ok(Text::Paragraph(text.into())))))
    }
}
