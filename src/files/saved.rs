//! Files that commands write.

use std::borrow::Cow;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// A file that appears whole or not at all. A device or a pipe is written directly.
#[derive(Debug)]
pub(crate) struct Saved {
    path: PathBuf,
    pub file: BufWriter<File>,
    temporary: Option<(TempPath, PathBuf)>,
}

impl Saved {
    pub fn create(path: &Path) -> Result<Self> {
        let open = || {
            if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Ok((File::create(path)?, None));
            }
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let mut builder = tempfile::Builder::new();
            builder.prefix(".lexassoc-").permissions(Permissions::from_mode(0o666));
            let folder = target.parent().unwrap_or(&target);
            let (file, temporary) = builder
                .tempfile_in(folder)
                .map_err(|cause| io::Error::from(cause.kind()))?
                .into_parts();
            Ok((file, Some((temporary, target))))
        };
        let (file, temporary) = open().map_err(Error::io("write", path))?;
        Ok(Self { path: path.into(), file: BufWriter::with_capacity(256 << 10, file), temporary })
    }

    /// Writes a small file at once.
    pub fn whole(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut saved = Self::create(path)?;
        saved.write(bytes)?;
        saved.finish()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(Error::io("write", &self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        let finish = || {
            self.file.flush()?;
            self.temporary.map_or(Ok(()), |(temporary, target)| {
                temporary.persist(target).map_err(|e| e.error)
            })
        };
        finish().map_err(Error::io("write", &self.path))
    }
}

/// `text` as a cell of a tab-separated table that stays one cell of text in a spreadsheet. What
/// could start a formula gets an apostrophe before it.
///
/// ```
/// assert_eq!(lexassoc::files::spreadsheet_cell("=cmd"), "'=cmd");
/// assert_eq!(lexassoc::files::spreadsheet_cell("5\"\tdisk"), "\"5\"\" disk\"");
/// ```
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    let cell = as_text(text);
    if cell.contains('"') { format!("\"{}\"", cell.replace('"', "\"\"")).into() } else { cell }
}

/// The same before any quoting.
pub(crate) fn as_text(text: &str) -> Cow<'_, str> {
    let mut cell = Cow::from(text);
    if text.bytes().any(|byte| byte < b' ') {
        cell = text.replace(char::is_control, " ").into();
    }
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}").into()
    } else {
        cell
    }
}
