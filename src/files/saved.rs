//! Files that commands write.

use std::borrow::Cow;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempPath;

use crate::{Error, Result};

/// A file that appears whole or not at all. A device or a pipe is written directly.
#[derive(Debug)]
pub struct Saved {
    path: PathBuf,
    pub(crate) file: BufWriter<File>,
    temporary: Option<(TempPath, PathBuf)>,
}

impl Saved {
    /// Fails at once if the file cannot be written.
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
    pub(crate) fn whole(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut saved = Self::create(path)?;
        saved.write(bytes)?;
        saved.finish()
    }

    /// As [`Self::create`], for [`Self::table`]. The name may not promise a format that it lacks.
    pub fn create_table(path: &Path) -> Result<Self> {
        let others = ["gz", "bz2", "xz", "zst", "zip", "xlsx", "xls", "ods", "parquet"];
        if path
            .extension()
            .is_some_and(|end| others.iter().any(|other| end.eq_ignore_ascii_case(other)))
        {
            let problem = "this format is not written. End the name in .csv, .tsv or .jsonl";
            return Err(super::TextFile::from(path).error(None, problem));
        }
        Self::create(path)
    }

    /// Writes a table: as JSON Lines if the name ends in `.jsonl` or `.json`, tab-separated if in `.tsv`,
    /// and else as CSV.
    pub fn table<const N: usize>(
        mut self,
        names: [&str; N],
        mut rows: impl Iterator<Item = [Value; N]>,
    ) -> Result<()> {
        let extension = self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut write = || {
            if extension.starts_with("json") {
                return rows.try_for_each(|row| {
                    let mut json = serde_json::Serializer::new(&mut self.file);
                    serde::Serializer::collect_map(&mut json, names.iter().zip(row))?;
                    self.file.write_all(b"\n")
                });
            }
            let mut table = csv::WriterBuilder::new()
                .delimiter(if extension == "tsv" { b'\t' } else { b',' })
                .from_writer(&mut self.file);
            table.write_record(names)?;
            rows.try_for_each(|row| {
                table.write_record(row.map(|cell| match cell {
                    Value::Null => String::new(),
                    Value::String(text) => as_text(&text).into(),
                    other => other.to_string(),
                }))
            })?;
            table.flush()
        };
        write().map_err(Error::io("write", &self.path))?;
        self.finish()
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(Error::io("write", &self.path))
    }

    pub(crate) fn finish(mut self) -> Result<()> {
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
fn as_text(text: &str) -> Cow<'_, str> {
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
