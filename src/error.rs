use std::path::Path;

/// The result of a scorer, or of reading its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a scorer could not answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The model could not be opened, or could not answer.
    #[error(transparent)]
    Model(#[from] lexassoc_model::Error),

    /// A file could not be read or written, or a build failed.
    #[error(transparent)]
    Build(#[from] lexassoc_build::Error),

    /// What was asked for makes no sense.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| lexassoc_build::Error::io(action, path)(cause).into()
    }
}
