//! A model's matrices in other programs' formats. Nothing holds a whole matrix in memory.

mod matrix;
mod npz;
mod parquet;
mod records;
mod symmetric;

use std::path::{Path, PathBuf};

use lexassoc_files::named_enum;
pub use matrix::{Matrix, MatrixKind};
use schemars::JsonSchema;
use serde::Serialize;
pub use symmetric::{Csr, Values};

use crate::{Error, Result};
use lexassoc_files::{Saved, decode, serialize_path};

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
    /// The unordered pairs.
    pub pairs: u64,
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
    let vocabulary = list_path.filter(|_| file.staging().is_some());
    if let Some(list_path) = &vocabulary {
        let list = word_list(matrix, format == ExportFormat::Glove)?;
        check_not_shared(list_path, &list, &matrix_path)?;
        file.add_companion(list_path, &list, force)?;
    }
    file.flushing(|file| match format {
        ExportFormat::Npz => npz::write(matrix, file),
        ExportFormat::Parquet => parquet::write(matrix, file),
        ExportFormat::Mtx => records::mtx(matrix, file),
        ExportFormat::Tsv => records::tsv(matrix, file),
        ExportFormat::Glove => records::glove(matrix, file),
    })?;
    file.finish()?;
    Ok(Exported { matrix: matrix_path, vocabulary, words: matrix.words, pairs: matrix.pairs })
}

/// `x.npz` and `x.mtx.gz` have `x.vocab.txt`. Any other ending is part of the name, and stays.
fn list_path(matrix: &Path) -> PathBuf {
    if !matches!(&*decode::extension(matrix), "npz" | "mtx") {
        return matrix.with_added_extension("vocab.txt");
    }
    match decode::Compression::of_name(matrix) {
        Some(_) => matrix.with_extension("").with_extension("vocab.txt"),
        None => matrix.with_extension("vocab.txt"),
    }
}

/// Fails if writing `list` would leave another matrix beside words that are not its own.
fn check_not_shared(path: &Path, list: &[u8], matrix: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut siblings = folder.unwrap_or(Path::new(".")).read_dir().into_iter().flatten().flatten();
    let shares_list = |sibling: &std::fs::DirEntry| {
        let name = PathBuf::from(sibling.file_name());
        list_path(&name).file_name() == path.file_name()
            && name.file_name() != matrix.file_name()
            && sibling.path().is_file()
    };
    match siblings.find(shares_list) {
        Some(other) if std::fs::read(path).is_ok_and(|old| old != list) => {
            let reason = format!(
                "holds the words of {}, which are not those of this matrix. Choose another output",
                other.file_name().display()
            );
            Err(lexassoc_files::Error::Occupied { path: path.into(), reason }.into())
        }
        _ => Ok(()),
    }
}

fn word_list(matrix: &Matrix, with_counts: bool) -> Result<Vec<u8>> {
    let mut list = String::new();
    for id in matrix.model.ids().take(matrix.words as usize) {
        list += matrix.model.word(id)?;
        if with_counts {
            list += &format!(" {}", matrix.model.word_count(id)?);
        }
        list.push('\n');
    }
    Ok(list.into())
}
