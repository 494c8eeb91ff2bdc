use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

/// The result of a build or merge.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a build or merge stopped. The output is then as it was before.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot {action} {}: {cause}{}", path.display(), remedy(cause))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    #[error("{file}{}: {problem}", place.map(|(unit, n)| format!(", {unit} {n}")).unwrap_or_default())]
    Input { file: String, place: Option<(&'static str, u64)>, problem: String },

    /// The corpus as a whole gives no model.
    #[error("{0}")]
    Corpus(String),

    #[error("{0}")]
    Settings(String),

    #[error("{} is a model already. Pass --force to replace it", .0.display())]
    OutputExists(PathBuf),

    #[error("{} exists and is not a model, so it is never replaced. Choose another output", .0.display())]
    OutputNotAModel(PathBuf),

    #[error("another build is writing to {}. Wait for it, or choose another output", .0.display())]
    OutputBusy(PathBuf),

    #[error(
        "this build needs about {} in {}, which has {} free. Make room, move --tmp or the output, \
         or pass --no-counts. --no-disk-check goes on regardless",
        ByteSize(*needed), path.display(), ByteSize(*free)
    )]
    NoRoom { path: PathBuf, needed: u64, free: u64 },

    #[error("cannot merge {}: {reason}", path.display())]
    CannotMerge { path: PathBuf, reason: String },

    #[error(transparent)]
    Model(#[from] lexassoc_model::Error),

    #[error("interrupted; the output is unchanged")]
    Cancelled,
}

impl Error {
    /// For `map_err`.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    /// A file that a build wrote does not read back as written.
    pub(crate) fn garbled(path: &Path) -> Self {
        Self::io("read", path)(io::Error::new(io::ErrorKind::InvalidData, "its bytes have changed"))
    }
}

fn remedy(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        NotFound | NotADirectory => ". Check the path",
        PermissionDenied | ReadOnlyFilesystem => ". Check its permissions",
        StorageFull | QuotaExceeded | FileTooLarge => ". Make room, or write somewhere else",
        _ => "",
    }
}
