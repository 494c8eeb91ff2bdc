use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of reading or writing a user's file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot {action} {}: {cause}{}", path.display(), remedy(cause))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },

    /// What is wrong with a file's content, and the remedy.
    #[error("{file}{}: {problem}", place.map(|place| format!(", {place}")).unwrap_or_default())]
    Input { file: String, place: Option<Place>, problem: String },

    /// A setting has a value that makes no sense.
    #[error("{0}")]
    Settings(String),

    /// Something is at an output, and may not be replaced.
    #[error("{} {reason}", path.display())]
    Occupied { path: PathBuf, reason: String },

    #[error("another command is writing to {}. Wait for it, or choose another output", .0.display())]
    Busy(PathBuf),

    /// The reader of a pipe has gone, as `head` does. A command then ends quietly.
    #[error("the output is closed")]
    Closed,

    #[error("interrupted; the output is unchanged")]
    Cancelled,
}

impl Error {
    /// For `map_err`. An error of ours that had to pass through `io::Error` comes out as it was.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| match cause.downcast::<Self>() {
            Ok(ours) => ours,
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Self::Closed,
            Err(cause) => Self::Io { action, path: path.into(), cause },
        }
    }

    /// A file that we wrote does not read back as written.
    pub fn garbled(path: &Path) -> Self {
        Self::io("read", path)(io::Error::new(io::ErrorKind::InvalidData, "its bytes have changed"))
    }
}

fn remedy(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        NotFound | NotADirectory | IsADirectory => ". Check the path",
        PermissionDenied | ReadOnlyFilesystem => ". Check its permissions",
        StorageFull | QuotaExceeded | FileTooLarge => ". Make room, or write somewhere else",
        _ => "",
    }
}

/// A place in an input, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of text.
    Line(u64),
    /// A row of a workbook or of a Parquet file.
    Row(u64),
    /// One of the texts that a program handed in.
    Item(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
            Self::Item(number) => write!(f, "item {number}"),
        }
    }
}

/// `text` with its control characters spelt out, so that a file cannot drive the user's terminal.
///
/// ```
/// assert_eq!(lexassoc_files::printable("a\x1b[2Jb\n"), "a\\u{1b}[2Jb\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_code = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(is_code) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_code(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// For `#[serde(serialize_with)]`. Serde's own way fails on a path that is not UTF-8.
pub fn serialize_path<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}
