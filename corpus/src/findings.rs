use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A file or folder that was not read.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Skipped {
    /// Where it is.
    #[serde(serialize_with = "lexassoc_files::serialize_path")]
    pub path: PathBuf,
    /// What it is.
    pub reason: String,
}

impl Skipped {
    /// An input that was passed over.
    pub fn new(input: &crate::Input, reason: impl Into<String>) -> Self {
        Self { path: input.path.clone(), reason: reason.into() }
    }
}

/// What reading a corpus found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// The number of files read, by the description of their format.
    pub formats: BTreeMap<String, u64>,
    /// What was found in folders and not read.
    pub skipped: Vec<Skipped>,
    /// The number of Gigaword documents left out, by type.
    pub other_documents: BTreeMap<String, u64>,
    /// Tokens dropped for their length.
    pub overlong_tokens: u64,
    /// Invalid byte sequences read as spaces.
    pub replaced_sequences: u64,
    /// Paragraphs split or skipped for their length.
    pub long_paragraphs: u64,
}

impl Findings {
    /// Adds what another reader found.
    pub fn absorb(&mut self, other: Self) {
        for (mine, theirs) in
            [(&mut self.formats, other.formats), (&mut self.other_documents, other.other_documents)]
        {
            theirs.into_iter().for_each(|(key, count)| *mine.entry(key).or_default() += count);
        }
        self.skipped.extend(other.skipped);
        self.skipped.sort_unstable();
        self.overlong_tokens += other.overlong_tokens;
        self.replaced_sequences += other.replaced_sequences;
        self.long_paragraphs += other.long_paragraphs;
    }

    /// Why a corpus with this report gave no words, with the remedy.
    pub fn why_empty(&self) -> String {
        if !self.other_documents.is_empty() {
            let types: Vec<_> = self.other_documents.keys().map(String::as_str).collect();
            let types = types.join(",");
            format!("its documents are of type {types}. Pass `doc_types={types:?}` to read them")
        } else if self.long_paragraphs > 0 {
            "every paragraph was skipped as too long. Pass `long_paragraphs=\"split\"`".into()
        } else if let Some(Skipped { path, reason }) = self.skipped.first() {
            format!(
                "{} files were skipped, such as {} ({reason}). Choose files with `include`, or \
                 name their format with `format`",
                self.skipped.len(),
                path.display()
            )
        } else {
            "it is empty, or holds only punctuation and markup. Check the paths".into()
        }
    }
}
