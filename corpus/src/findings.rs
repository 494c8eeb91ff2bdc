//! What reading a corpus found.

use std::collections::BTreeMap;
use std::path::PathBuf;

use lexassoc_files::Input;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The lists are bounded, so that no corpus can fill the memory with them.
const LISTED_SKIPPED: usize = 10_000;
pub(crate) const LISTED_BAD_RECORDS: usize = 5;

/// A file or folder that was not read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Skipped {
    /// Where it is.
    #[serde(serialize_with = "lexassoc_files::serialize_path")]
    pub path: PathBuf,
    /// Its size; for a folder, that of its files.
    pub bytes: u64,
    /// What it is.
    pub reason: String,
}

pub(crate) const BESIDE_TEXTS: &str = "beside texts, which `include` can pick";

impl Skipped {
    /// Whether it would be read if its folder had no texts.
    pub fn is_beside_texts(&self) -> bool {
        self.reason.ends_with(BESIDE_TEXTS)
    }

    /// An input that was passed over.
    pub fn new(input: &Input, reason: impl Into<String>) -> Self {
        Self { path: input.path.clone(), bytes: input.bytes.unwrap_or(0), reason: reason.into() }
    }
}

/// A broken record that was passed over.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BadRecord {
    /// Its file.
    pub file: String,
    /// Its line, or its row in a file without lines.
    pub line: u64,
    /// What is wrong with it.
    pub problem: String,
}

impl std::fmt::Display for BadRecord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, line {}: {}", self.file, self.line, self.problem)
    }
}

/// What reading a corpus found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The number of files read, by the description of their format.
    pub formats: BTreeMap<String, u64>,
    /// The documents whose format does not mark their paragraphs.
    pub plain_documents: u64,
    /// Those of them that were read, in whole or in part, as wrapped text.
    pub wrapped_documents: u64,
    /// What was found in folders and not read: the first 10,000, by path.
    pub skipped: Vec<Skipped>,
    /// How many more there are.
    pub unlisted_skipped: u64,
    /// The broken records that were passed over.
    pub bad_records: u64,
    /// The first few of them.
    pub first_bad_records: Vec<BadRecord>,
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
        self.plain_documents += other.plain_documents;
        self.wrapped_documents += other.wrapped_documents;
        self.skipped.extend(other.skipped);
        self.unlisted_skipped += other.unlisted_skipped;
        self.trim_skipped();
        self.bad_records += other.bad_records;
        other.first_bad_records.into_iter().for_each(|record| self.list_bad_record(record));
        self.overlong_tokens += other.overlong_tokens;
        self.replaced_sequences += other.replaced_sequences;
        self.long_paragraphs += other.long_paragraphs;
    }

    /// Notes a file that is not read.
    pub fn skip(&mut self, skipped: Skipped) {
        self.skipped.push(skipped);
        if self.skipped.len() > LISTED_SKIPPED * 5 / 4 {
            self.trim_skipped();
        }
    }

    fn trim_skipped(&mut self) {
        self.skipped.sort();
        self.unlisted_skipped += self.skipped.len().saturating_sub(LISTED_SKIPPED) as u64;
        self.skipped.truncate(LISTED_SKIPPED);
    }

    pub(crate) fn list_bad_record(&mut self, record: BadRecord) {
        self.first_bad_records.push(record);
        self.first_bad_records.sort();
        self.first_bad_records.truncate(LISTED_BAD_RECORDS);
    }

    /// Why a corpus with these findings gave no words, with the remedy.
    pub fn why_empty(&self) -> String {
        if !self.other_documents.is_empty() {
            let types: Vec<_> = self.other_documents.keys().map(String::as_str).collect();
            let types = types.join(",");
            format!("its documents are of type {types}. Pass `doc_types={types:?}` to read them")
        } else if self.long_paragraphs > 0 {
            "every paragraph was skipped as too long. Pass `context=\"block:100\"`".into()
        } else if let Some(bad) = self.first_bad_records.first() {
            format!("every record is bad, as in {bad}")
        } else if let Some(Skipped { path, reason, .. }) =
            self.skipped.iter().max_by_key(|file| file.bytes)
        {
            let (path, files) = (path.display(), self.skipped.len() as u64 + self.unlisted_skipped);
            format!("{files} files were skipped, of which the largest is {path}: {reason}")
        } else {
            "it is empty, or holds only punctuation and markup. Check the paths".into()
        }
    }
}
