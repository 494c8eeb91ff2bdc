//! A model's matrices in other programs' formats. Nothing holds a whole matrix in memory.

mod matrix;
mod npz;
mod parquet;
mod records;
mod symmetric;
mod vectors;
mod word_list;

use std::path::{Path, PathBuf};

use lexassoc_files::named_enum;
pub use matrix::{Matrix, MatrixKind};
use schemars::JsonSchema;
use serde::Serialize;
pub use symmetric::{Csr, Values};
pub use vectors::{VectorFormat, export_vectors};
use word_list::{add_list, list_path};

use crate::{Error, Result};
use lexassoc_files::{Saved, serialize_path};

named_enum! {
    /// A format to export to.
    #[non_exhaustive]
    pub enum ExportFormat {
        /// SciPy's CSR, with both triangles.
        Npz = "npz",
        /// Matrix Market, symmetric.
        Mtx = "mtx",
        /// A table of the two words and their value, each pair once.
        Parquet = "parquet",
        /// The same, tab-separated.
        Tsv = "tsv",
        /// A folder with GloVe's `vocab.txt` and `cooccurrence.bin`.
        Glove = "glove",
    }
}

impl ExportFormat {
    /// GloVe trains on counts. The others are wanted for PNPMI.
    pub fn default_matrix(self) -> MatrixKind {
        if self == Self::Glove { MatrixKind::Counts } else { MatrixKind::Pnpmi }
    }
}

/// What an export wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Exported {
    /// The file with the matrix.
    #[serde(serialize_with = "serialize_path")]
    pub matrix: PathBuf,
    /// The file with a word a line, in the order of the rows. Null where the matrix names its words,
    /// or goes to standard output.
    #[serde(serialize_with = "serialize_optional_path")]
    pub vocabulary: Option<PathBuf>,
    /// The rows, and the columns.
    pub words: u32,
    /// The pairs, which are unordered unless the matrix is directed.
    pub pairs: u64,
    /// For vectors, their length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<usize>,
}

fn serialize_optional_path<S: serde::Serializer>(
    path: &Option<PathBuf>,
    to: S,
) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(to)
}

/// Writes `matrix` to `path`. Formats that number their words get a `.vocab.txt` beside it. A file
/// that `path` does not name is replaced only with `force`.
pub fn export(matrix: &Matrix, format: ExportFormat, path: &Path, force: bool) -> Result<Exported> {
    let (matrix_path, list_path) = match format {
        ExportFormat::Glove => {
            if Saved::is_standard_output(path) {
                return Err(Error::Invalid("glove is two files. Name a folder for them".into()));
            }
            let matrix_path = path.join("cooccurrence.bin");
            Saved::check_vacant(&matrix_path, force)?;
            std::fs::create_dir_all(path).map_err(lexassoc_files::Error::io("create", path))?;
            (matrix_path, Some(path.join("vocab.txt")))
        }
        ExportFormat::Npz | ExportFormat::Mtx => (path.into(), Some(list_path(path))),
        ExportFormat::Parquet | ExportFormat::Tsv => (path.into(), None),
    };
    let mut file = Saved::create(&matrix_path, &matrix.model.files())?;
    let count = |id| match (format, &matrix.windows) {
        (ExportFormat::Glove, None) => matrix.model.word_count(id).map(Some),
        (ExportFormat::Glove, Some(_)) => matrix.model.token_count(id),
        _ => Ok(None),
    };
    let vocabulary = add_list(&mut file, list_path, matrix.model, matrix.words, count, force)?;
    file.flushing(|file| match format {
        ExportFormat::Npz => npz::write(matrix, file),
        ExportFormat::Parquet => parquet::write(matrix, file),
        ExportFormat::Mtx => records::mtx(matrix, file),
        ExportFormat::Tsv => records::tsv(matrix, file),
        ExportFormat::Glove => records::glove(matrix, file),
    })?;
    file.finish()?;
    Ok(Exported {
        matrix: matrix_path,
        vocabulary,
        words: matrix.words,
        pairs: matrix.pairs,
        dimensions: None,
    })
}

/// What [`Matrix::of_windows`] may name its temporary files after, if the matrix goes to `output`.
pub fn temporary_name(output: &Path) -> PathBuf {
    let is_stream = Saved::is_standard_output(output)
        || output.exists() && !output.is_file() && !output.is_dir();
    match std::path::absolute(output).ok().filter(|path| !is_stream && path.file_name().is_some()) {
        Some(path) => path.components().collect(),
        None => std::env::temp_dir().join(format!(
            "lexassoc-{}-{}",
            std::process::id(),
            fastrand::u32(..)
        )),
    }
}
