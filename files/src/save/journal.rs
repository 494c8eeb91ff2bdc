//! A work folder, and its record of what is ours outside it.
//!
//! ```text
//! lock       held by the process that works here
//! journal    written before anything outside changes
//! new/       the staged files
//! old/       the files that they displace, numbered as in the journal
//! ```

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Result, disk};

/// A file, known by its inode too: whatever a user later puts under its name is another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Owned {
    /// Serde refuses a `PathBuf` that is not UTF-8.
    path: OsString,
    inode: u64,
}

impl Owned {
    /// The file that is now at `current`, once it is at `path`.
    pub fn new(current: &Path, path: &Path) -> Option<Self> {
        Some(Self { path: path.into(), inode: current.symlink_metadata().ok()?.ino() })
    }

    pub fn path(&self) -> &Path {
        self.path.as_ref()
    }

    fn is_in_place(&self) -> bool {
        self.path().symlink_metadata().is_ok_and(|found| found.ino() == self.inode)
    }

    fn remove(&self) {
        if self.is_in_place() {
            disk::discard(self.path());
        }
    }
}

/// A file on its way into place.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Arrival {
    pub file: Owned,
    /// Whether a file had its name before.
    pub replaces: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Journal {
    /// Folders of temporary files that may still exist.
    pub scratch: Vec<OsString>,
    /// The last of them completes the output.
    pub arrivals: Vec<Arrival>,
    /// The files of the output that is being replaced.
    pub obsolete: Vec<Owned>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct WorkFolder(pub PathBuf);

impl WorkFolder {
    pub fn lock_file(&self) -> PathBuf {
        self.0.join("lock")
    }

    pub fn staging(&self) -> PathBuf {
        self.0.join("new")
    }

    pub fn backups(&self) -> PathBuf {
        self.0.join("old")
    }

    pub fn backup(&self, arrival: usize) -> PathBuf {
        self.backups().join(arrival.to_string())
    }

    fn journal_file(&self) -> PathBuf {
        self.0.join("journal")
    }

    fn next_journal_file(&self) -> PathBuf {
        self.0.join("next-journal")
    }

    pub fn read_journal(&self) -> Journal {
        let bytes = fs::read(self.journal_file()).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn write_journal(&self, journal: &Journal) -> Result<()> {
        let bytes = serde_json::to_vec(journal).expect("a journal is plain data");
        disk::Writer::create(self.next_journal_file())?.write_at(0, &bytes)?;
        // A power cut that loses a list of scratch folders costs only their space.
        if !journal.arrivals.is_empty() {
            disk::sync(&self.next_journal_file())?;
        }
        disk::rename(&self.next_journal_file(), &self.journal_file())
    }

    /// Finishes a move that got as far as its last file, and undoes any other. Returns whether the
    /// new output stands.
    pub fn settle(&self, journal: &Journal) -> bool {
        let is_complete = journal.arrivals.last().is_some_and(|last| last.file.is_in_place());
        if is_complete {
            journal.obsolete.iter().for_each(Owned::remove);
            return true;
        }
        for (index, Arrival { file, replaces }) in journal.arrivals.iter().enumerate() {
            if !replaces {
                file.remove();
            } else if file.is_in_place() || file.path().symlink_metadata().is_err() {
                // Without a backup, the new file has the very bytes of the old.
                let _ = fs::rename(self.backup(index), file.path());
            }
        }
        false
    }

    /// Removes the staged and the displaced files.
    pub fn empty(&self) {
        let _ = fs::remove_dir_all(self.staging());
        let _ = fs::remove_dir_all(self.backups());
    }

    /// Removes the work folder, unless the journal lists scratch folders that are still there.
    pub fn remove(&self, journal: &Journal) {
        self.empty();
        if !journal.scratch.iter().any(|folder| scratch_exists(folder.as_ref())) {
            // Not recursively: once the lock is gone, another process may be using the folder.
            [self.next_journal_file(), self.journal_file(), self.lock_file()]
                .iter()
                .for_each(|file| disk::discard(file));
            let _ = fs::remove_dir(&self.0);
        }
    }
}

fn doomed_name(scratch: &Path) -> PathBuf {
    scratch.with_added_extension("removed")
}

pub(super) fn scratch_exists(scratch: &Path) -> bool {
    scratch.exists() || doomed_name(scratch).exists()
}

/// The folder is renamed first, so that a cluster's stray task can add no file while it is emptied.
pub(super) fn remove_scratch(scratch: &Path) {
    let doomed = doomed_name(scratch);
    let _ = fs::remove_dir_all(&doomed);
    let folder = if fs::rename(scratch, &doomed).is_ok() { &doomed } else { scratch };
    let _ = fs::remove_dir_all(folder);
}
