//! `manifest.json`: what a model is, and which files make it up.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::num::NonZeroU32;
use std::path::Path;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::part::{Part, PartKind, hexadecimal};
use crate::text::TokeniserSettings;
use crate::{Error, Result};

/// The manifest's name in a model's folder.
pub const MANIFEST_FILE: &str = "manifest.json";
/// The value of the `format` field.
const FORMAT_NAME: &str = "lexassoc-model";
/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;
/// Room for a stop list of a million words.
const MAX_BYTES: u64 = 64 << 20;

/// The stretch of text within which words count as occurring together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Context {
    /// A paragraph.
    #[default]
    Paragraph,
    /// A sentence.
    Sentence,
    /// A document.
    Document,
    /// This many consecutive tokens, starting afresh at each paragraph.
    Block(NonZeroU32),
}

impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Paragraph => f.write_str("paragraph"),
            Self::Sentence => f.write_str("sentence"),
            Self::Document => f.write_str("document"),
            Self::Block(tokens) => write!(f, "block:{tokens}"),
        }
    }
}

impl FromStr for Context {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let block = text.strip_prefix("block:").and_then(|n| n.parse().ok()).map(Self::Block);
        let mut named = [Self::Paragraph, Self::Sentence, Self::Document].into_iter();
        block.or(named.find(|context| context.to_string() == text)).ok_or_else(|| {
            format!("{text:?} is not paragraph, sentence, document or block:N with N above 0")
        })
    }
}

/// Which words and pairs a model scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Thresholds {
    /// A word is known when this many paragraphs hold it.
    pub min_count: u64,
    /// A pair has a PNPMI when this many paragraphs hold it.
    pub min_pair_count: u64,
    /// The cap on the vocabulary, if one was given.
    pub max_words: Option<u32>,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { min_count: 5, min_pair_count: 2, max_words: None }
    }
}

/// A model's figures. "Paragraph" stands for its context unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Totals {
    /// Paragraphs with at least one token.
    pub paragraphs: u64,
    /// Tokens in those paragraphs, repeats included.
    pub tokens: u64,
    /// Known words: those at or above the minimum count. They have the lowest ids.
    pub words: u32,
    /// Words in the vocabulary. A model with counts keeps the rare ones too.
    pub vocabulary: u32,
    /// Unordered pairs in the PNPMI matrix.
    pub positive_pairs: u64,
    /// Unordered pairs in the counts matrix; null without one.
    pub counted_pairs: Option<u64>,
}

/// The description of a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Manifest {
    /// Always "lexassoc-model".
    pub format: String,
    /// The version of the format.
    pub format_version: u32,
    /// How text was split into words.
    pub tokeniser: TokeniserSettings,
    /// The column of annotated text that was read, such as "lemma", unless it was the word form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The unit that was counted.
    pub context: Context,
    /// The thresholds of the PNPMI matrix.
    pub thresholds: Thresholds,
    /// Whether the counts matrix has every word of the corpus, as a merge needs.
    pub complete_counts: bool,
    /// The model's figures.
    pub totals: Totals,
    /// The other files. A reader passes over a part that it does not know, which is optional.
    pub parts: BTreeMap<PartKind, Part>,
    /// From version 2: what `checksum` would be without this field and the optional parts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    identity: Option<String>,
    /// The CRC-32 of this file up to the first digit of this value.
    pub checksum: String,
    /// The files of the parts that this release does not know.
    #[serde(skip)]
    unknown_files: Vec<String>,
}

/// The checksum's digits and what follows them.
const ENDING_BYTES: usize = "01234567\"\n}\n".len();

fn checksum_of(file: &[u8]) -> String {
    hexadecimal(crc32fast::hash(&file[..file.len().saturating_sub(ENDING_BYTES)]))
}

impl Manifest {
    /// A manifest with these settings, and as yet no figures and no parts.
    #[doc(hidden)]
    pub fn new(tokeniser: TokeniserSettings, context: Context, thresholds: Thresholds) -> Self {
        Self {
            format: FORMAT_NAME.into(),
            format_version: FORMAT_VERSION,
            tokeniser,
            column: None,
            context,
            thresholds,
            complete_counts: false,
            totals: Totals::default(),
            parts: BTreeMap::new(),
            identity: None,
            checksum: String::new(),
            unknown_files: Vec::new(),
        }
    }

    /// The same without the files of parts that this release does not know, and so cannot describe.
    #[doc(hidden)]
    pub fn without_unknown_parts(self) -> Self {
        Self { unknown_files: Vec::new(), ..self }
    }

    /// Sets the identity and the checksum to match the rest.
    #[doc(hidden)]
    pub fn seal(&mut self) {
        self.checksum = hexadecimal(0);
        let mut core = Self { identity: None, ..self.clone() };
        core.parts.retain(|kind, _| kind.is_core());
        self.identity = (self.format_version > 1).then(|| checksum_of(&core.to_bytes()));
        self.checksum = checksum_of(&self.to_bytes());
    }

    /// Names the model. It depends on the paragraphs and the settings alone, so optional parts can
    /// come and go without changing it.
    pub fn identity(&self) -> &str {
        self.identity.as_deref().unwrap_or(&self.checksum)
    }

    /// Whether the model knows how often each word occurs. One of format version 1 does not.
    pub fn has_token_counts(&self) -> bool {
        self.format_version > 1
    }

    /// Whether the model has an index, and so holds its corpus's text.
    pub fn has_index(&self) -> bool {
        self.parts.contains_key(&PartKind::Index)
    }

    /// The names of all the model's files, this one last.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        let known = self.parts.values().map(|part| &part.file);
        known.chain(&self.unknown_files).map(String::as_str).chain([MANIFEST_FILE])
    }

    /// The bytes of the file.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        (serde_json::to_string_pretty(self).expect("a manifest is plain data") + "\n").into_bytes()
    }

    /// Reads and checks the manifest of the model in `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST_FILE);
        let not_a_model = |reason| Error::NotAModel { path: folder.into(), reason };
        let damaged = |reason: &str| Error::Damaged { path: path.clone(), reason: reason.into() };

        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        read.map_err(|cause| match cause.kind() {
            ErrorKind::NotADirectory => not_a_model("it is a file"),
            ErrorKind::NotFound if folder.exists() => not_a_model("it has no manifest.json"),
            ErrorKind::NotFound => not_a_model("there is no such folder"),
            _ => Error::Io { path: path.clone(), cause },
        })?;

        let mut json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if json["format"] != FORMAT_NAME {
            let has_parts = folder
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .any(|entry| entry.file_name().to_str().and_then(PartKind::of_file).is_some());
            return Err(if has_parts && json.is_null() {
                damaged("it is cut off or garbled")
            } else {
                not_a_model("its manifest.json belongs to another program")
            });
        }
        if let Some(found) = json["format_version"].as_u64()
            && found > FORMAT_VERSION.into()
        {
            return Err(Error::NewerFormat {
                path: folder.into(),
                found,
                supported: FORMAT_VERSION,
            });
        }
        if !bytes.ends_with(format!("{}\"\n}}\n", checksum_of(&bytes)).as_bytes()) {
            return Err(damaged("its checksum does not match"));
        }
        let unknown_files = take_unknown_parts(&mut json);
        let newer = |setting| Error::NewerSetting { path: folder.into(), setting };
        // The checksum is right, so a name that we do not know is a later release's.
        let manifest = Self::deserialize(json).map_err(|cause| match cause.to_string() {
            cause if cause.starts_with("unknown") => {
                newer(cause.split('`').nth(1).unwrap_or("").into())
            }
            cause => damaged(&cause),
        })?;
        manifest.tokeniser.unknown_value().map_or(Ok(()), |setting| Err(newer(setting)))?;
        let manifest = Self { unknown_files, ..manifest };
        manifest.is_consistent().then_some(manifest).ok_or_else(|| damaged("it contradicts itself"))
    }

    fn is_consistent(&self) -> bool {
        let has_counts = self.totals.counted_pairs.is_some();
        self.totals.words <= self.totals.vocabulary
            && (has_counts || !self.complete_counts)
            && PartKind::ALL.into_iter().all(|kind| match self.parts.get(&kind) {
                Some(part) => PartKind::of_file(&part.file) == Some(kind),
                None => kind > PartKind::Strongest,
            })
            && self.parts.contains_key(&PartKind::Counts) == has_counts
            && self.parts.contains_key(&PartKind::Lemmas) == self.tokeniser.lemmas.is_some()
    }
}

/// Removes the parts that this release does not know, and returns their files. Those are deleted
/// with the model, so a name that leads out of its folder is not one of them.
fn take_unknown_parts(manifest: &mut serde_json::Value) -> Vec<String> {
    let mut files = Vec::new();
    let parts = manifest.get_mut("parts").and_then(serde_json::Value::as_object_mut);
    parts.into_iter().for_each(|parts| {
        parts.retain(|name, part| {
            let is_known = PartKind::deserialize(serde_json::Value::from(&**name)).is_ok();
            let file = part["file"].as_str().filter(|file| !is_known && !file.contains('/'));
            files.extend(file.map(String::from));
            is_known
        })
    });
    files
}
