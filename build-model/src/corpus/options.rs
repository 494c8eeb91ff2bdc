use serde::{Deserialize, Serialize};

use crate::named::named_enum;

named_enum! {
    /// A corpus format.
    pub enum Format {
        /// Plain text, Project Gutenberg books included.
        Text = "text",
        /// The WikiText language-modelling files.
        WikiText = "wikitext",
        /// Gigaword SGML.
        Gigaword = "gigaword",
        /// One JSON object a line.
        Jsonl = "jsonl",
        /// Apache Parquet.
        Parquet = "parquet",
        /// WikiExtractor's output, in tags or JSON.
        WikiExtractor = "wikiextractor",
        /// A MediaWiki XML dump.
        MediaWiki = "mediawiki",
        /// Common Crawl's extracted text.
        Wet = "wet",
        /// Universal Dependencies' CoNLL-U.
        Conllu = "conllu",
        /// One token a line, with structure in tags.
        Vertical = "vertical",
    }
}

named_enum! {
    /// How plain text marks its paragraphs.
    pub enum Paragraphs {
        /// Each line is a paragraph; a blank line ends a document.
        Line = "line",
        /// Lines are wrapped; a blank line ends a paragraph.
        BlankLine = "blank-line",
    }
}

/// How to read a corpus. None of it is stored in a model. The default finds out for itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The format of every file.
    pub format: Option<Format>,
    /// How plain text marks its paragraphs.
    pub paragraphs: Option<Paragraphs>,
    /// The Gigaword document types to read, or `all`. The default is `story`.
    pub doc_types: Vec<String>,
    /// The JSON field or Parquet column with the text. The default is `text`.
    pub text_field: Option<String>,
    /// The CoNLL-U or vertical column: `form`, `lemma`, or a number from 1.
    pub column: Option<String>,
    /// In folders, read only the files whose name or relative path matches one of these globs.
    pub include: Vec<String>,
    /// The encoding of files without a byte-order mark. The default is UTF-8.
    pub encoding: Option<String>,
    /// Whether invalid bytes are read as spaces, and not refused.
    pub replace_invalid: bool,
}

impl ReadOptions {
    pub(super) fn text_field(&self) -> &str {
        self.text_field.as_deref().unwrap_or("text")
    }
}
