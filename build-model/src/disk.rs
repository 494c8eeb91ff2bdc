//! Every write goes through here, so that each names its path when it fails, and so that tests can
//! fail each in turn. Cleaning up does not, since it must go on after a failure.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::{Error, Result};

fn attempt<T>(
    action: &'static str,
    path: &Path,
    change: impl FnOnce() -> io::Result<T>,
) -> Result<T> {
    fail::fail_point!("disk", |_| Err(Error::io(action, path)(io::ErrorKind::StorageFull.into())));
    change().map_err(Error::io(action, path))
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    attempt("create", path, || fs::create_dir_all(path))
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    attempt("write", to, || fs::rename(from, to))
}

pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    attempt("write", to, || fs::copy(from, to).map(drop))
}

/// Gives a file a second name, unless that name is taken.
pub(crate) fn link_if_absent(from: &Path, to: &Path) -> Result<()> {
    attempt("write", to, || {
        fs::hard_link(from, to)
            .or_else(|e| if e.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(e) })
    })
}

/// Makes a file, or a folder's list of files, survive a power cut.
pub(crate) fn sync(path: &Path) -> Result<()> {
    attempt("sync", path, || {
        let file = File::open(path)?;
        // Some network file systems cannot sync a folder, and have no need to.
        let refused = |e: &io::Error| {
            matches!(e.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
        };
        file.sync_all()
            .or_else(|cause| if refused(&cause) && path.is_dir() { Ok(()) } else { Err(cause) })
    })
}

/// Writes and syncs a small file.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Writer::create(path.into())?.write_at(0, bytes)?;
    sync(path)
}

/// Syncs the files in a folder.
pub(crate) fn sync_files(folder: &Path) -> Result<()> {
    let mut entries = folder.read_dir().map_err(Error::io("read", folder))?.flatten();
    // One that has been discarded meanwhile needs no sync.
    entries.try_for_each(|entry| {
        sync(&entry.path()).or_else(|error| if entry.path().exists() { Err(error) } else { Ok(()) })
    })
}

/// Runs `work`, which writes into `folder`, and keeps the disk busy meanwhile: left alone, the
/// kernel would start writing only at the final sync.
pub(crate) fn flushing<T>(folder: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (working, done) = mpsc::channel::<()>();
    // The kernel reports a failed write to one sync only, so an error here fails the build.
    let flush = move || {
        while done.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
            sync_files(folder)?;
        }
        Ok(())
    };
    crate::job::beside(flush, move || {
        let _working = working;
        work()
    })
}

/// A new file that threads write at once. It is never mapped: a full disk would be a SIGBUS.
#[derive(Debug)]
pub(crate) struct Writer {
    path: PathBuf,
    file: File,
    appended: AtomicU64,
}

impl Writer {
    pub fn create(path: PathBuf) -> Result<Self> {
        let file = attempt("create", &path, || File::create(&path))?;
        Ok(Self { path, file, appended: AtomicU64::new(0) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write_at(&self, position: u64, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        attempt("write", &self.path, || self.file.write_all_at(bytes, position))
    }

    /// Writes `bytes` after all that was appended before, and returns where they went.
    pub fn append(&self, bytes: &[u8]) -> Result<std::ops::Range<u64>> {
        let start = self.appended.fetch_add(bytes.len() as u64, Relaxed);
        self.write_at(start, bytes).map(|()| start..start + bytes.len() as u64)
    }

    /// How much has been appended.
    pub fn appended(&self) -> u64 {
        self.appended.load(Relaxed)
    }
}

/// Fills `buffer` from a file that is open only meanwhile, so that a merge of any number of files
/// needs one descriptor a thread.
pub(crate) fn read_at(path: &Path, position: u64, buffer: &mut [u8]) -> Result<()> {
    File::open(path)
        .and_then(|file| file.read_exact_at(buffer, position))
        .map_err(Error::io("read", path))
}

/// Replaces `buffer` with a range of a file.
pub(crate) fn read_range(
    path: &Path,
    range: &std::ops::Range<u64>,
    buffer: &mut Vec<u8>,
) -> Result<()> {
    buffer.resize((range.end - range.start) as usize, 0);
    read_at(path, range.start, buffer)
}
