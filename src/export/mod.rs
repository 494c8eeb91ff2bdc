//! A model's matrices in other programs' formats. Nothing holds a whole matrix in memory.

mod matrix;
mod npz;
mod parquet;
mod records;
mod symmetric;

use std::path::{Path, PathBuf};

use lexassoc_build::named::named_enum;
use lexassoc_model::Model;
pub use matrix::Matrix;
use schemars::JsonSchema;
use serde::Serialize;
pub use symmetric::{Csr, Values};

use crate::files::Saved;
use crate::{Error, Result};

named_enum! {
    /// A format to export to.
    pub enum Format {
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

named_enum! {
    /// One of a model's matrices.
    pub enum MatrixKind {
        /// The positive pairs.
        Pnpmi = "pnpmi",
        /// The paragraphs that each pair shares.
        Counts = "counts",
    }
}

impl Format {
    /// GloVe trains on counts. The others are wanted for PNPMI.
    pub fn default_matrix(self) -> MatrixKind {
        if self == Self::Glove { MatrixKind::Counts } else { MatrixKind::Pnpmi }
    }
}

/// What an export wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Exported {
    /// The file with the matrix.
    pub matrix: PathBuf,
    /// The file with a word a line, in the order of the rows. Null where the matrix names its words.
    pub vocabulary: Option<PathBuf>,
    /// The rows, and the columns.
    pub words: u32,
    /// The unordered pairs.
    pub pairs: u64,
}

/// Writes `matrix` to `path`. Formats that number their words get a `.vocab.txt` beside it.
pub fn export(matrix: &Matrix, format: Format, path: &Path) -> Result<Exported> {
    let (matrix_path, vocabulary) = match format {
        Format::Glove => {
            std::fs::create_dir_all(path).map_err(Error::io("create", path))?;
            (path.join("cooccurrence.bin"), Some(path.join("vocab.txt")))
        }
        Format::Npz | Format::Mtx => (path.into(), Some(path.with_extension("vocab.txt"))),
        Format::Parquet | Format::Tsv => (path.into(), None),
    };
    let mut file = Saved::create(&matrix_path)?;
    match format {
        Format::Npz => npz::write(matrix, &mut file, path)?,
        Format::Parquet => parquet::write(matrix, &mut file, path)?,
        Format::Mtx => records::mtx(matrix, &mut file)?,
        Format::Tsv => records::tsv(matrix, &mut file)?,
        Format::Glove => records::glove(matrix, &mut file)?,
    }
    if let Some(path) = &vocabulary {
        write_vocabulary(matrix.model, matrix.words, format == Format::Glove, path)?;
    }
    file.finish()?;
    Ok(Exported { matrix: matrix_path, vocabulary, words: matrix.words, pairs: matrix.pairs })
}

fn write_vocabulary(model: &Model, words: u32, with_counts: bool, path: &Path) -> Result<()> {
    let mut file = Saved::create(path)?;
    for id in 0..words {
        file.write(model.word(id)?.as_bytes())?;
        let end = if with_counts { format!(" {}\n", model.word_count(id)?) } else { "\n".into() };
        file.write(end.as_bytes())?;
    }
    file.finish()
}
