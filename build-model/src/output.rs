//! Makes a model appear whole or not at all.
//!
//! A build holds a lock on a hidden work folder beside its output, and stages the parts there. A
//! new model is then one rename of a folder. To replace a model, the parts move in under names
//! that the old model does not use, and one rename of the manifest switches over.

use std::fs::{self, File, TryLockError};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use lexassoc_model::format::manifest::{MANIFEST_FILE, Manifest};
use lexassoc_model::format::part::{PartKind, hexadecimal};

use crate::{Error, Result, disk};

pub(crate) const WORK_SUFFIX: &str = ".lexassoc-work";
const SCRATCH_PREFIX: &str = "lexassoc-tmp-";
/// In the work folder, the file that names the scratch folder for the next build to clean up.
const SCRATCH_NOTE: &str = "scratch-path";
const LOCK_FILE: &str = "lock";

/// The right to write one output. Dropping it removes every temporary file.
#[derive(Debug)]
pub(crate) struct Output {
    path: PathBuf,
    force: bool,
    work: PathBuf,
    scratch: PathBuf,
    /// Whether to leave the scratch folder for a later build to resume from.
    pub keep_scratch: bool,
    _lock: File,
}

impl Output {
    /// Locks the output and removes what earlier builds left. A scratch folder that was made with
    /// the same `resume_key` is kept.
    pub fn acquire(
        path: &Path,
        force: bool,
        tmp: Option<&Path>,
        resume_key: Option<&str>,
    ) -> Result<Self> {
        holds_model(path, force)?;
        let path = resolve(path)?;
        let work = work_folder(&path);
        let lock = lock(&work, &path)?;

        let key = match resume_key {
            Some(key) => key.to_owned(),
            None => format!("{:016x}", fastrand::u64(..) ^ u64::from(std::process::id())),
        };
        let name = format!(
            "{SCRATCH_PREFIX}{}-{key}",
            hexadecimal(crc32fast::hash(path.as_os_str().as_bytes()))
        );
        let parent = tmp.map_or(Ok(work.clone()), |tmp| {
            std::path::absolute(tmp).map_err(Error::io("create", tmp))
        })?;
        let output = Self {
            path,
            force,
            scratch: parent.join(name),
            work,
            keep_scratch: false,
            _lock: lock,
        };

        let note = output.work.join(SCRATCH_NOTE);
        let earlier =
            PathBuf::from(std::ffi::OsString::from_vec(fs::read(&note).unwrap_or_default()));
        let is_ours = earlier
            .file_name()
            .is_some_and(|name| name.as_bytes().starts_with(SCRATCH_PREFIX.as_bytes()));
        if is_ours && earlier != output.scratch {
            let _ = fs::remove_dir_all(earlier);
        }
        let _ = fs::remove_dir_all(output.staging());
        match Manifest::read(&output.path) {
            Ok(manifest) => output.remove_parts_not_in(Some(&manifest)),
            Err(lexassoc_model::Error::NotAModel { .. }) => output.remove_parts_not_in(None),
            Err(_) => {}
        }
        disk::Writer::create(note)?.write_at(0, output.scratch.as_os_str().as_bytes())?;
        disk::create_folder(&output.staging())?;
        Ok(output)
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// The folder that becomes the model.
    pub fn staging(&self) -> PathBuf {
        self.work.join("model")
    }

    /// Where a part is written.
    pub fn staged(&self, kind: PartKind) -> PathBuf {
        self.staging().join(kind.file_name("unsealed"))
    }

    /// Publishes the staged parts, which must be synced. On an error the output is as it was.
    pub fn publish(&self, manifest: &Manifest) -> Result<()> {
        let staging = self.staging();
        for (&kind, part) in &manifest.parts {
            disk::rename(&self.staged(kind), &staging.join(&part.file))?;
        }
        disk::write(&staging.join(MANIFEST_FILE), &manifest.to_bytes())?;
        // Hours may have passed since the first look.
        let has_model = holds_model(&self.path, self.force)?;
        if self.path.exists() {
            return self.move_in(manifest, has_model);
        }
        disk::sync(&staging)?;
        disk::rename(&staging, &self.path)?;
        disk::sync(self.path.parent().unwrap_or(&self.path))
            .or_else(|error| fs::rename(&self.path, &staging).map_or(Ok(()), |()| Err(error)))
    }

    fn move_in(&self, manifest: &Manifest, has_model: bool) -> Result<()> {
        let staging = self.staging();
        let (current, old) = (self.path.join(MANIFEST_FILE), staging.join("old-manifest"));
        if has_model {
            disk::write(&old, &fs::read(&current).map_err(Error::io("read", &current))?)?;
        }
        let mut added = Vec::new();
        let mut switch = || {
            for part in manifest.parts.values() {
                let target = self.path.join(&part.file);
                added.extend((!target.exists()).then(|| target.clone()));
                disk::rename(&staging.join(&part.file), &target)?;
            }
            disk::sync(&self.path)?;
            disk::rename(&staging.join(MANIFEST_FILE), &current)?;
            // If the switch cannot be undone either, the new model is there and that is success.
            let undo =
                || if has_model { fs::rename(&old, &current) } else { fs::remove_file(&current) };
            disk::sync(&self.path).or_else(|error| undo().map_or(Ok(()), |()| Err(error)))
        };
        let switched = switch();
        match switched {
            Ok(()) => self.remove_parts_not_in(Some(manifest)),
            Err(_) => added.iter().for_each(|path| crate::scratch::discard(path)),
        }
        switched
    }

    /// Other files in a model's folder are its user's, and stay.
    fn remove_parts_not_in(&self, manifest: Option<&Manifest>) {
        for name in names(&self.path) {
            if PartKind::of_file(&name).is_some()
                && manifest
                    .is_none_or(|manifest| manifest.parts.values().all(|part| part.file != name))
            {
                crate::scratch::discard(&self.path.join(name));
            }
        }
    }
}

impl Drop for Output {
    /// What cannot be removed now is removed by the next build.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.staging());
        if !self.keep_scratch
            && (fs::remove_dir_all(&self.scratch).is_ok() || !self.scratch.exists())
        {
            let _ = fs::remove_file(self.work.join(SCRATCH_NOTE));
            // Last, and not recursively: from here on another build may be using the folder.
            let _ = fs::remove_file(self.work.join(LOCK_FILE));
            let _ = fs::remove_dir(&self.work);
        }
    }
}

fn names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// Whether there is a model to replace. Fails if what is there may not be replaced.
fn holds_model(path: &Path, force: bool) -> Result<bool> {
    use lexassoc_model::Error::{Io, NotAModel};
    match Manifest::read(path) {
        _ if path.symlink_metadata().is_err() => Ok(false),
        Err(NotAModel { .. }) => {
            // An empty folder will do. Parts without a manifest are ours only beside a work
            // folder, which shows that a build was killed while moving them in.
            let killed = resolve(path).is_ok_and(|path| work_folder(&path).exists());
            let is_ours = |name: String| {
                name == WORK_SUFFIX || (killed && PartKind::of_file(&name).is_some())
            };
            (path.is_dir() && names(path).all(is_ours))
                .then_some(false)
                .ok_or(Error::OutputNotAModel(path.into()))
        }
        Err(error @ Io { .. }) => Err(error.into()),
        _ if force => Ok(true),
        _ => Err(Error::OutputExists(path.into())),
    }
}

/// One name for the output, however it is spelt or linked to.
fn resolve(path: &Path) -> Result<PathBuf> {
    if let Ok(resolved) = path.canonicalize() {
        return Ok(resolved);
    }
    let absolute = std::path::absolute(path).map_err(Error::io("create", path))?;
    let (Some(parent), Some(name)) = (absolute.parent(), absolute.file_name()) else {
        return Err(Error::OutputNotAModel(path.into()));
    };
    fs::create_dir_all(parent).map_err(Error::io("create", path))?;
    Ok(parent.canonicalize().map_err(Error::io("create", path))?.join(name))
}

/// Beside the output; or inside it if it is a mount point, which no rename can cross.
fn work_folder(output: &Path) -> PathBuf {
    let (parent, name) =
        (output.parent().unwrap_or(output), output.file_name().unwrap_or_default());
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    // A bind mount shares its device. Linux refuses a rename across it before looking for the file.
    let absent = ".lexassoc-no-such-file";
    let is_bound = || {
        fs::rename(parent.join(absent), output.join(absent))
            .is_err_and(|cause| cause.kind() == std::io::ErrorKind::CrossesDevices)
    };
    if output.exists() && (device(output) != device(parent) || is_bound()) {
        return output.join(WORK_SUFFIX);
    }
    parent.join(format!(".{}{WORK_SUFFIX}", name.display()))
}

fn lock(work: &Path, output: &Path) -> Result<File> {
    let path = work.join(LOCK_FILE);
    loop {
        fs::create_dir_all(work).map_err(Error::io("write to", output))?;
        let file = match File::options().append(true).create(true).open(&path) {
            // A build that was just ending took the folder away.
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound && !work.exists() => {
                continue;
            }
            file => file.map_err(Error::io("create", &path))?,
        };
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(Error::OutputBusy(output.into())),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", &path)(cause)),
            Ok(()) => {}
        }
        // The holder before us may have unlinked the file that we have now locked.
        if path.metadata().ok().map(|m| m.ino()) == file.metadata().ok().map(|m| m.ino()) {
            return Ok(file);
        }
    }
}
