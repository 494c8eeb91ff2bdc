//! From the paths that a user names to the files to read. The list is made as it is used, so a
//! corpus may have any number of files.

mod companions;
mod walk;

use std::path::PathBuf;

pub(crate) use companions::Filter;
use lexassoc_files::Result;
pub(crate) use walk::{Found, files};

use crate::findings::Findings;
use crate::limits::Limits;
use crate::options::ReadOptions;
use crate::source::CorpusFile;

/// All the files in `paths`, those of each folder by name, and what was passed over in folders.
pub fn discover(paths: &[PathBuf], options: &ReadOptions) -> Result<(Vec<CorpusFile>, Findings)> {
    let (mut listed, mut findings) = (Vec::new(), Findings::default());
    for found in files(paths, options, Limits::default(), true)? {
        match found? {
            Found::File(file) => listed.push(file),
            Found::Skipped(skipped) => findings.skip(skipped),
        }
    }
    Ok((listed, findings))
}
