use std::path::PathBuf;

use lexassoc_model::format::manifest::{Context, Thresholds};
use lexassoc_model::text::TokeniserSettings;
use serde::{Deserialize, Serialize};

use lexassoc_corpus::ReadOptions;
use lexassoc_files::named_enum;
use lexassoc_files::{Error, Result};

/// The most distinct words in one paragraph. It has 200 million pairs already.
pub const MAX_PARAGRAPH_WORDS: usize = 20_000;

named_enum! {
    /// What to do with a paragraph of more than [`MAX_PARAGRAPH_WORDS`] distinct words.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum LongParagraphs {
        /// Stop with an error.
        #[default]
        Refuse = "refuse",
        /// Start a new paragraph at each limit.
        Split = "split",
        /// Leave it out.
        Skip = "skip",
    }
}

/// What a build may use. None of it changes the model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resources {
    /// Bytes of memory. The default is half of what is free, within the cgroup's limit.
    pub memory: Option<u64>,
    /// The default is one a core. A small budget uses fewer.
    pub threads: Option<usize>,
    /// The folder for temporary files. The default is beside the output.
    pub tmp: Option<PathBuf>,
    /// Whether to go on when the disk seems far too small.
    pub no_disk_check: bool,
}

/// Reads a size for [`Resources::memory`]. `4G` is 4 × 1024³ bytes, as it is for `sort` and Docker.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let binary = text.ends_with(['K', 'M', 'G', 'T', 'k', 'm', 'g', 't']);
    let size = format!("{text}{}", if binary { "iB" } else { "" }).parse::<bytesize::ByteSize>();
    size.map(|size| size.0).map_err(|_| "expected a size such as 512M or 4G".into())
}

/// The settings of a build.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// How text is split into words.
    pub tokeniser: TokeniserSettings,
    /// The unit that is counted.
    pub context: Context,
    /// Which words and pairs are scored.
    pub thresholds: Thresholds,
    /// Whether to leave out the counts matrix.
    pub no_counts: bool,
    /// Whether to keep the text, with its word order and the fields that `read` asks for.
    pub index: bool,
    /// What to do with a paragraph over the limit.
    pub long_paragraphs: LongParagraphs,
    /// How to read the corpus.
    pub read: ReadOptions,
    /// What the build may use.
    pub resources: Resources,
    /// Whether to replace a model that is at the output.
    pub force: bool,
}

impl Options {
    /// The settings that `model` was built with, so that a new one can be merged with it.
    pub fn like(model: &lexassoc_model::Model) -> Self {
        let (manifest, mut read) = (model.manifest(), ReadOptions::default());
        read.column.clone_from(&manifest.column);
        Self {
            tokeniser: model.tokeniser().settings().clone(),
            context: manifest.context,
            thresholds: manifest.thresholds,
            no_counts: !model.has_counts(),
            read,
            ..Self::default()
        }
    }
}

pub(crate) fn check_options(options: &Options) -> Result<()> {
    let thresholds = &options.thresholds;
    if !options.read.fields.is_empty() && !options.index {
        return Err(Error::Settings("`fields` are kept in the index. Add `index`".into()));
    }
    if thresholds.min_count == 0
        || thresholds.min_pair_count == 0
        || thresholds.max_words == Some(0)
    {
        return Err(Error::Settings(
            "`min_count`, `min_pair_count` and `max_words` must be at least 1".into(),
        ));
    }
    Ok(())
}
