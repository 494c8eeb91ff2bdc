use std::path::PathBuf;

use bytesize::ByteSize;

/// The result of a build or merge.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a build or merge stopped. The output is then as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Files(#[from] lexassoc_files::Error),

    /// The corpus as a whole gives no model.
    #[error("{0}")]
    Corpus(String),

    #[error(
        "this build needs about {} in {}, which has {} free. Make room, move `tmp` or the output, \
         or pass `no_counts`. `no_disk_check` goes on regardless",
        ByteSize(*needed), path.display(), ByteSize(*free)
    )]
    NoRoom { path: PathBuf, needed: u64, free: u64 },

    #[error("cannot merge {}: {reason}", path.display())]
    CannotMerge { path: PathBuf, reason: String },

    #[error(transparent)]
    Model(#[from] lexassoc_model::Error),
}

impl Error {
    /// The error for a corpus that gave no words, with the likeliest cause.
    pub fn no_words(findings: &lexassoc_corpus::Findings) -> Self {
        Self::Corpus(format!("the input has no words: {}", findings.why_empty()))
    }
}
