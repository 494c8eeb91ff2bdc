//! The files of a zip or a tar, one after another.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Component, Path, PathBuf};

use lexassoc_files::decode::Stream;
use lexassoc_files::{Error, Input, Monitor, Result};

use super::growth::Growth;

/// An archive, at its start.
pub(crate) enum Packed {
    Zip(File),
    Tar(Stream),
}

/// Is given each file's path in the archive, its size and its content.
pub(super) type Visit<'a> =
    &'a mut dyn FnMut(PathBuf, u64, &mut dyn Read) -> Result<ControlFlow<()>>;

/// The error for what the archive's library found. One of our own passes through.
pub(super) fn broken(archive: &Input, cause: io::Error) -> Error {
    match cause.downcast::<Error>() {
        Ok(ours) => ours,
        Err(cause) if cause.raw_os_error().is_some() => Error::io("read", &archive.path)(cause),
        Err(cause) => archive.error(
            None,
            format!("the archive is cut off or corrupt ({cause}). Copy or download it again"),
        ),
    }
}

fn relative(path: &Path) -> PathBuf {
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

impl Packed {
    pub(super) fn for_each(
        self,
        archive: &Input,
        growth: &Growth,
        monitor: &Monitor,
        visit: Visit,
    ) -> Result<()> {
        match self {
            Self::Zip(file) => of_zip(file, archive, growth, monitor, visit),
            Self::Tar(stream) => of_tar(growth.unpacked(stream), archive, visit),
        }
    }
}

fn of_zip(
    file: File,
    archive: &Input,
    growth: &Growth,
    monitor: &Monitor,
    visit: Visit,
) -> Result<()> {
    let unreadable = |cause| match cause {
        zip::result::ZipError::Io(cause) => broken(archive, cause),
        zip::result::ZipError::InvalidArchive(_) => broken(archive, cause.into()),
        other => archive.error(None, format!("{other}. Unpack it, and name the folder")),
    };
    let mut zip = zip::ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    for index in 0..zip.len() {
        monitor.check()?;
        let mut entry = zip.by_index(index).map_err(unreadable)?;
        monitor.advance(entry.compressed_size());
        let (path, bytes) =
            (relative(Path::new(&*String::from_utf8_lossy(entry.name_raw()))), entry.size());
        // An entry is read no further than its stated size, so that is all that needs counting.
        growth.add_unpacked(bytes)?;
        if entry.is_file()
            && visit(path, bytes, &mut (&mut entry).take(bytes.saturating_add(1)))?.is_break()
        {
            break;
        }
    }
    Ok(())
}

fn of_tar(stream: Stream, archive: &Input, visit: Visit) -> Result<()> {
    let unreadable = |cause| broken(archive, cause);
    let mut tar = tar::Archive::new(BufReader::with_capacity(64 << 10, stream));
    for entry in tar.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let (path, bytes) = (relative(&entry.path().map_err(unreadable)?), entry.size());
        if entry.header().entry_type().is_file() && visit(path, bytes, &mut entry)?.is_break() {
            return Ok(());
        }
    }
    // Two blocks of zeros end a tar, of which the library has read one. The rest is read for the
    // sake of the compression's checksum.
    match io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(unreadable)? {
        0 => Err(unreadable(io::Error::other("its end is missing"))),
        _ => Ok(()),
    }
}
