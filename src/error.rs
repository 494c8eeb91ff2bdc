/// The result of a scorer, or of reading its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a scorer could not answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model could not be opened, or could not answer.
    #[error(transparent)]
    Model(#[from] lexassoc_model::Error),

    /// A file could not be read or written.
    #[error(transparent)]
    Files(#[from] lexassoc_files::Error),

    /// A build or a merge failed for a reason of its own.
    #[error(transparent)]
    Build(lexassoc_build::Error),

    /// What was asked for makes no sense.
    #[error("{0}")]
    Invalid(String),
}

/// A fault has one variant, whichever crate met it.
impl From<lexassoc_build::Error> for Error {
    fn from(error: lexassoc_build::Error) -> Self {
        match error {
            lexassoc_build::Error::Files(error) => Self::Files(error),
            lexassoc_build::Error::Model(error) => Self::Model(error),
            other => Self::Build(other),
        }
    }
}
