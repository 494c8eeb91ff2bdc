use serde::{Deserialize, Serialize};

use lexassoc_files::named_enum;
use lexassoc_files::table::Column;
use lexassoc_model::Context;
use lexassoc_model::text::Tokeniser;

named_enum! {
    /// A corpus format.
    #[non_exhaustive]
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
        /// A sentence a line, each token as `word/TAG`.
        Tagged = "tagged",
        /// CSV, TSV, `.xlsx` or a JSON list, with a document in each row.
        Table = "table",
        /// A web page.
        Html = "html",
        /// The Text Encoding Initiative's XML.
        Tei = "tei",
        /// CommonMark.
        Markdown = "markdown",
        /// SRT or WebVTT.
        Subtitles = "subtitles",
    }
}

named_enum! {
    /// How plain text marks its paragraphs.
    #[non_exhaustive]
    pub enum Paragraphs {
        /// Each line is a paragraph; a blank line ends a document.
        Line = "line",
        /// Lines are wrapped; a blank line ends a paragraph.
        BlankLine = "blank-line",
        /// Lines are wrapped; an indent or a sentence that stops short ends a paragraph too.
        Wrapped = "wrapped",
    }
}

/// How to read a corpus. The default finds out for itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format of every file.
    pub format: Option<Format>,
    /// How plain text marks its paragraphs.
    pub paragraphs: Option<Paragraphs>,
    /// The Gigaword document types to read, or `all`. The default is `story`.
    pub doc_types: Vec<String>,
    /// The field or column with the text, by name or number. The default is `text`.
    pub text_field: Option<String>,
    /// The other fields or columns of a record that an index keeps.
    pub fields: Vec<String>,
    /// The CoNLL-U or vertical column: `form`, `lemma`, or a number from 1.
    pub column: Option<String>,
    /// In folders, read only the files whose name or relative path matches one of these globs.
    pub include: Vec<String>,
    /// The encoding of files without a byte-order mark. The default is UTF-8.
    pub encoding: Option<String>,
    /// The sheet of a workbook. The default is the one that has the text's column.
    pub sheet: Option<String>,
    /// Whether invalid bytes are read as spaces, and not refused.
    pub replace_invalid: bool,
    /// Whether a broken record is counted and passed over, and not refused.
    pub skip_bad_records: bool,
}

impl ReadOptions {
    /// The column as a model records it: `None` for word forms.
    pub fn recorded_column(&self) -> Option<String> {
        let column = self.column.as_deref().map(str::to_lowercase);
        column.filter(|name| !matches!(&**name, "form" | "word"))
    }

    /// Each wanted field that is among `names`, with its place there.
    pub(super) fn find_fields(&self, names: &[impl AsRef<str>]) -> Vec<(&str, usize)> {
        let find = |field: &str| Column::required(&[field]).find(names);
        self.fields.iter().filter_map(|field| Some((&**field, find(field)?))).collect()
    }

    pub(super) fn text_field(&self) -> &str {
        self.text_field.as_deref().unwrap_or("text")
    }
}

/// All that decides which units of which tokens a corpus gives.
#[derive(Debug, Clone, Copy)]
pub struct Reading<'a> {
    /// How to read the files.
    pub options: &'a ReadOptions,
    /// How text is split into words.
    pub tokeniser: &'a Tokeniser,
    /// The unit that is counted.
    pub context: Context,
}
