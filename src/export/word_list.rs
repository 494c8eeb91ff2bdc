//! The list of words beside a file that only numbers them.

use std::path::{Path, PathBuf};

use lexassoc_files::{Saved, decode};
use lexassoc_model::{Model, WordId};

use crate::Result;

/// Has the first `words` of a model saved with `file`, each with its `count`, if there is a `path` for
/// them and `file` is no stream. Returns that path.
pub(super) fn add_list(
    file: &mut Saved,
    path: Option<PathBuf>,
    model: &Model,
    words: u32,
    count: impl Fn(WordId) -> lexassoc_model::Result<Option<u64>>,
    force: bool,
) -> Result<Option<PathBuf>> {
    let Some(path) = path.filter(|_| file.staging().is_some()) else { return Ok(None) };
    let mut list = String::new();
    for id in model.ids().take(words as usize) {
        list += model.word(id)?;
        list.extend(count(id)?.map(|count| format!(" {count}")));
        list.push('\n');
    }
    check_not_shared(&path, list.as_bytes(), file.path())?;
    file.add_companion(&path, list.as_bytes(), force)?;
    Ok(Some(path))
}

/// `x.npz` and `x.mtx.gz` have `x.vocab.txt`. Any other ending is part of the name, and stays.
pub(super) fn list_path(matrix: &Path) -> PathBuf {
    if !matches!(&*decode::extension(matrix), "npz" | "mtx" | "npy") {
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
