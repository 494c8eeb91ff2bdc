//! Every write goes through here, so that each names its path when it fails, and so that tests can
//! fail each in turn. Cleaning up does not, since it must go on after a failure.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

use crate::{Error, Result};

/// Held to read by whatever adds a name to a folder, and to write, for good, by a process that is
/// cleaning up after a signal.
static GATE: RwLock<()> = RwLock::new(());

pub(crate) fn pass_gate() -> RwLockReadGuard<'static, ()> {
    GATE.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn close_gate() {
    std::mem::forget(GATE.write());
}

/// In a test build, arms the fail points that `FAILPOINTS` names until the result is dropped.
pub fn failpoints_from_environment() -> impl Sized {
    fail::has_failpoints().then(fail::FailScenario::setup)
}

pub(crate) fn attempt<T>(
    action: &'static str,
    path: &Path,
    change: impl FnOnce() -> io::Result<T>,
) -> Result<T> {
    fail::fail_point!("disk", |_| Err(Error::io(action, path)(io::ErrorKind::StorageFull.into())));
    change().map_err(Error::io(action, path))
}

fn add_name<T>(
    action: &'static str,
    path: &Path,
    change: impl FnOnce() -> io::Result<T>,
) -> Result<T> {
    let _gate = pass_gate();
    attempt(action, path, change)
}

/// Creates a folder and its parents.
pub fn create_folder(path: &Path) -> Result<()> {
    add_name("create", path, || fs::create_dir_all(path))
}

/// Creates or empties a file.
pub fn create(path: &Path) -> Result<File> {
    add_name("create", path, || File::create(path))
}

/// Moves a file or a folder within its file system.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    add_name("write", to, || fs::rename(from, to))
}

/// Copies a file.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    add_name("write", to, || fs::copy(from, to).map(drop))
}

/// Saves the rest of `source`'s stream to a file that has no name, for a reader that must seek.
pub fn copy_to_unnamed(mut stream: impl io::Read, source: &Path) -> Result<File> {
    let folder = std::env::temp_dir();
    let mut copy = tempfile::tempfile_in(&folder).map_err(Error::io("write to", &folder))?;
    io::copy(&mut stream, &mut copy).map_err(Error::io("copy", source))?;
    Ok(copy)
}

/// Frees a temporary file's space early. If that fails, it goes with its folder.
pub fn discard(path: &Path) {
    let _ = fs::remove_file(path);
}

/// Gives a file a second name, unless that name is taken.
pub fn link_if_absent(from: &Path, to: &Path) -> Result<()> {
    add_name("write", to, || {
        fs::hard_link(from, to)
            .or_else(|e| if e.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(e) })
    })
}

/// Makes a file, or a folder's list of files, survive a power cut.
pub fn sync(path: &Path) -> Result<()> {
    attempt("sync", path, || {
        let file = File::open(path)?;
        let is_refusal = |cause: &io::Error| {
            matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
                || cause.raw_os_error() == Some(libc::ENOTSUP)
        };
        match file.sync_all() {
            // Some network file systems cannot sync a folder, and have no need to.
            Err(cause) if is_refusal(&cause) && path.is_dir() => Ok(()),
            // On macOS that call asks for more than an SMB share can give.
            Err(cause) if is_refusal(&cause) => Ok(rustix::fs::fsync(&file)?),
            synced => synced,
        }
    })
}

/// Writes and syncs a small file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Writer::create(path.into())?.write_at(0, bytes)?;
    sync(path)
}

/// Syncs the files in a folder.
pub fn sync_files(folder: &Path) -> Result<()> {
    let mut entries = folder.read_dir().map_err(Error::io("read", folder))?.flatten();
    // One that has been discarded meanwhile needs no sync.
    entries.try_for_each(|entry| {
        sync(&entry.path()).or_else(|error| if entry.path().exists() { Err(error) } else { Ok(()) })
    })
}

/// Runs `work`, which writes into `folder`, and keeps the disk busy meanwhile: left alone, the
/// kernel would start writing only at the final sync.
pub fn flushing<T, E: From<Error>>(
    folder: &Path,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    /// Often enough that the final sync has little left, even on a slow disk.
    const FLUSH_EVERY: Duration = Duration::from_millis(100);
    let (working, done) = mpsc::channel::<()>();
    // The kernel reports a failed write to one sync only, so an error here fails the build.
    let flush = move || {
        while done.recv_timeout(FLUSH_EVERY) == Err(RecvTimeoutError::Timeout) {
            sync_files(folder)?;
        }
        Ok(())
    };
    beside(flush, move || {
        let _working = working;
        work()
    })
}

/// Runs `work` while a thread of its own runs `writing`, and fails if either does.
pub fn beside<T, E: From<Error>>(
    writing: impl FnOnce() -> Result<()> + Send,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    std::thread::scope(|scope| {
        let writing = scope.spawn(writing);
        let result = work();
        let written = writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let value = result?;
        written?;
        Ok(value)
    })
}

/// A new file that threads write at once. It is never mapped: a full disk would be a SIGBUS.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    file: File,
    appended: AtomicU64,
}

impl Writer {
    /// Creates or empties the file.
    pub fn create(path: PathBuf) -> Result<Self> {
        let file = create(&path)?;
        Ok(Self { path, file, appended: AtomicU64::new(0) })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `bytes` from `position` on.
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

/// Appends, for libraries that want a stream. [`Error::io`] gets our errors back out of theirs.
impl io::Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes).map(|_| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Fills `buffer` from a file that is open only meanwhile, so that a merge of any number of files
/// needs one descriptor a thread.
pub fn read_at(path: &Path, position: u64, buffer: &mut [u8]) -> Result<()> {
    File::open(path)
        .and_then(|file| file.read_exact_at(buffer, position))
        .map_err(Error::io("read", path))
}

/// Replaces `buffer` with a range of a file.
pub fn read_range(path: &Path, range: &std::ops::Range<u64>, buffer: &mut Vec<u8>) -> Result<()> {
    buffer.resize((range.end - range.start) as usize, 0);
    read_at(path, range.start, buffer)
}
