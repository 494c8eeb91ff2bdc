//! Where text comes from.

use std::path::PathBuf;

use lexassoc_files::Input;
use serde::{Deserialize, Serialize};

use crate::origin::Fields;

/// One item of a corpus in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Text {
    /// Split into paragraphs as plain text is.
    Document(String),
    /// One paragraph, whatever line ends it holds.
    Paragraph(String),
    /// Either of those, with the fields that an index is to keep.
    WithFields(Box<Text>, Fields),
}

impl Text {
    /// Its characters.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Document(text) | Self::Paragraph(text) => text,
            Self::WithFields(text, _) => text.as_str(),
        }
    }
}

/// A stream of texts. An error in it ends the build.
pub type Texts<'a> =
    Box<dyn Iterator<Item = Result<Text, Box<dyn std::error::Error + Send + Sync>>> + Send + 'a>;

/// A file of a corpus.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CorpusFile {
    /// The file.
    pub input: Input,
    /// Whether its folder has texts. Then it is skipped if it is a table, a page or an archive.
    pub beside_texts: bool,
}

impl From<Input> for CorpusFile {
    fn from(input: Input) -> Self {
        Self { input, beside_texts: false }
    }
}

/// Where text comes from.
pub enum Corpus<'a> {
    /// Files, folders and archives. `-` is standard input.
    Paths(Vec<PathBuf>),
    /// Files that [`discover`](crate::discover) has listed.
    Files(Vec<CorpusFile>),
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
