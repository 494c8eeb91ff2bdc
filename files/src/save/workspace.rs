//! The right to write one output, and the steps that put it in place.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::journal::{Arrival, Journal, Owned, WorkFolder, remove_scratch, scratch_exists};
use super::signals;
use crate::{Error, Result, disk};

/// How the name of every work folder ends.
pub const WORK_SUFFIX: &str = ".lexassoc-work";

/// The staged files that make up an output.
#[derive(Debug, Clone, Default)]
pub struct Delivery {
    /// Where each goes. Its name is the one that it has in the staging folder. The last completes
    /// the output, as a manifest does: without it the others mean nothing.
    pub files: Vec<PathBuf>,
    /// The files of the output that this one replaces. They go once it is complete.
    pub obsolete: Vec<PathBuf>,
    /// Whether a name stands for one content, as it does if it holds a checksum. Then the old output
    /// stays whole until the last file arrives. Otherwise it is absent for a moment.
    pub names_tell_content: bool,
}

/// A locked, hidden folder in which an output is made. Dropping it removes every temporary file.
#[derive(Debug)]
pub struct Workspace {
    output: PathBuf,
    work: WorkFolder,
    journal: Journal,
    /// Scratch folders stay until someone has asked for one: an earlier run may yet be resumed.
    keeps_scratch: bool,
    _lock: File,
}

impl Workspace {
    /// Locks the file or folder `output`, and settles what a killed process left there.
    pub fn acquire(output: &Path) -> Result<Self> {
        signals::start_watching();
        let resolved = resolve(output).map_err(Error::io("write", output))?;
        let work = WorkFolder(work_folder(&resolved));
        let gate = disk::pass_gate();
        let lock = lock(&work, output)?;
        signals::remember(&work);
        let left = work.read_journal();
        work.settle(&left);
        work.empty();
        drop(gate);

        let journal = Journal { scratch: left.scratch, ..Journal::default() };
        let workspace = Self { output: resolved, work, journal, keeps_scratch: true, _lock: lock };
        if !left.arrivals.is_empty() {
            workspace.work.write_journal(&workspace.journal)?;
        }
        disk::create_folder(&workspace.staging())?;
        Ok(workspace)
    }

    /// The output, with links followed.
    pub fn output(&self) -> &Path {
        &self.output
    }

    /// The folder to write the output's files in.
    pub fn staging(&self) -> PathBuf {
        self.work.staging()
    }

    /// Creates a folder for temporary files, in `parent` or else in the work folder, and removes
    /// those of earlier runs. One that was made with the same `resume_key` is kept and used again.
    pub fn scratch(&mut self, parent: Option<&Path>, resume_key: Option<&str>) -> Result<PathBuf> {
        // A forked process has its parent's random numbers.
        let random = || format!("{:016x}", fastrand::u64(..) ^ u64::from(std::process::id()));
        let key = resume_key.map_or_else(random, Into::into);
        let output = crc32fast::hash(self.output.as_os_str().as_bytes());
        let parent = parent.unwrap_or(&self.work.0);
        let parent = std::path::absolute(parent).map_err(Error::io("create", parent))?;
        let scratch = parent.join(format!("lexassoc-tmp-{output:08x}-{key}"));

        let folders = &mut self.journal.scratch;
        folders.retain(|earlier| earlier != scratch.as_os_str());
        folders.iter().for_each(|earlier| remove_scratch(earlier.as_ref()));
        folders.retain(|earlier| scratch_exists(earlier.as_ref()));
        folders.push(scratch.clone().into());
        self.keeps_scratch = resume_key.is_some();
        self.work.write_journal(&self.journal)?;
        disk::create_folder(&scratch).map(|()| scratch)
    }

    /// Moves the staged files, which must be synced, into place. On an error the output is as it was.
    pub fn publish(&mut self, delivery: &Delivery) -> Result<()> {
        let is_new_folder = !self.output.exists()
            && delivery.files.iter().all(|file| file.starts_with(&self.output));
        if is_new_folder && delivery.files.last() != Some(&self.output) {
            self.rename_folder()?;
        } else {
            let moved = self.move_files(delivery);
            let journal = Journal { scratch: self.journal.scratch.clone(), ..Journal::default() };
            let moves = std::mem::replace(&mut self.journal, journal);
            let _gate = disk::pass_gate();
            // If a failed move cannot be undone either, the new output stands and that is success.
            if !self.work.settle(&moves) {
                moved?;
            }
        }
        self.keeps_scratch = false;
        Ok(())
    }

    fn rename_folder(&self) -> Result<()> {
        let (staging, output) = (self.staging(), &self.output);
        disk::sync(&staging)?;
        disk::rename(&staging, output)?;
        disk::sync(output.parent().unwrap_or(output))
            .or_else(|error| fs::rename(output, &staging).map_or(Ok(()), |()| Err(error)))
    }

    fn move_files(&mut self, delivery: &Delivery) -> Result<()> {
        let Some((last, others)) = delivery.files.split_last() else { return Ok(()) };
        let staging = self.staging();
        let staged = |target: &Path| staging.join(target.file_name().unwrap_or_default());
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        for target in &delivery.files {
            let old = target.metadata().or_else(|_| last.metadata());
            old.iter().try_for_each(|old| take_permissions(&staged(target), old))?;
            let file = Owned::new(&staged(target), target).ok_or_else(|| Error::garbled(target))?;
            self.journal.arrivals.push(Arrival { file, replaces: exists(target) });
        }
        let obsolete = delivery.obsolete.iter().filter(|path| !delivery.files.contains(path));
        self.journal.obsolete = obsolete.filter_map(|path| Owned::new(path, path)).collect();
        self.work.write_journal(&self.journal)?;
        disk::create_folder(&self.work.backups())?;

        let displaces = |path: &PathBuf| !delivery.names_tell_content && exists(path);
        let (backup, replaces_last) = (self.work.backup(others.len()), exists(last));
        if replaces_last && others.iter().any(displaces) {
            disk::rename(last, &backup)?;
        } else {
            // Only to undo a failed sync, so a file system without links can do without.
            let _ = fs::hard_link(last, &backup);
        }
        for (index, target) in others.iter().enumerate() {
            if displaces(target) {
                disk::rename(target, &self.work.backup(index))?;
            }
            disk::rename(&staged(target), target)?;
        }
        let folder = last.parent().unwrap_or(last);
        if !others.is_empty() {
            disk::sync(folder)?;
        }
        disk::rename(&staged(last), last)?;
        disk::sync(folder).inspect_err(|_| {
            // Taking the last file away again has `settle` put the rest back.
            if !replaces_last || exists(&backup) {
                disk::discard(last);
            }
        })
    }
}

impl Drop for Workspace {
    /// What cannot be removed now stays in the journal, for the next command to this output.
    fn drop(&mut self) {
        let _gate = disk::pass_gate();
        if !self.keeps_scratch {
            self.journal.scratch.iter().for_each(|scratch| remove_scratch(scratch.as_ref()));
        }
        self.work.remove(&self.journal);
        signals::forget(&self.work);
    }
}

fn take_permissions(staged: &Path, old: &fs::Metadata) -> Result<()> {
    // Only the superuser may give a file away, and only a member may give it to a group.
    let _ = std::os::unix::fs::chown(staged, None, Some(old.gid()));
    let _ = std::os::unix::fs::chown(staged, Some(old.uid()), None);
    disk::attempt("write", staged, || match staged.metadata()?.permissions() {
        same if same == old.permissions() => Ok(()),
        _ => fs::set_permissions(staged, old.permissions()),
    })
}

/// One name for an output, however it is spelt or linked to. Its folder must exist.
pub(super) fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    if let Ok(resolved) = path.canonicalize() {
        return Ok(resolved);
    }
    let mut absolute = std::path::absolute(path)?;
    if let Ok(target) = absolute.read_link() {
        absolute = absolute.with_file_name("").join(target);
    }
    match (absolute.parent(), absolute.file_name()) {
        (Some(parent), Some(name)) => Ok(parent.canonicalize()?.join(name)),
        _ => Err(ErrorKind::NotFound.into()),
    }
}

/// Beside the output; or inside it if it is a mount point, which no rename can cross.
fn work_folder(output: &Path) -> PathBuf {
    /// Leaves room for the suffix within the 255 bytes of a name.
    const MAX_NAME_BYTES: usize = 230;
    let parent = output.parent().unwrap_or(output);
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    // A bind mount shares its device. Linux refuses a rename across it before looking for the file.
    let absent = ".lexassoc-no-such-file";
    let is_bound = || {
        fs::rename(parent.join(absent), output.join(absent))
            .is_err_and(|cause| cause.kind() == ErrorKind::CrossesDevices)
    };
    if output.is_dir() && (device(output) != device(parent) || is_bound()) {
        return output.join(WORK_SUFFIX);
    }
    let name = output.file_name().unwrap_or_default().as_bytes();
    let name = [b".", &name[..name.len().min(MAX_NAME_BYTES)], WORK_SUFFIX.as_bytes()].concat();
    parent.join(OsStr::from_bytes(&name))
}

fn lock(work: &WorkFolder, output: &Path) -> Result<File> {
    let path = work.lock_file();
    // What is being replaced may be private, so its successor is hidden until it is in place.
    let mode = if output.exists() { 0o700 } else { 0o777 };
    loop {
        match fs::DirBuilder::new().mode(mode).create(&work.0) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => {
                return Err(Error::io("write", output)(cause));
            }
            _ => {}
        }
        let file = match File::options().append(true).create(true).open(&path) {
            // A process that was just ending took the folder away.
            Err(cause) if cause.kind() == ErrorKind::NotFound && !work.0.is_symlink() => continue,
            file => file.map_err(Error::io("create", &path))?,
        };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(Error::Busy(output.into())),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path)(cause)),
            Ok(()) => {}
        }
        // The holder before us may have unlinked the file that we have now locked.
        if path.metadata().ok().map(|m| m.ino()) == file.metadata().ok().map(|m| m.ino()) {
            return Ok(file);
        }
    }
}
