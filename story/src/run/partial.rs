//! `OUTPUT.partial`, where a training keeps each finished stage and a checkpoint of the current one.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use lexassoc::files::{Saved, disk};
use serde::{Deserialize, Serialize};

use crate::nn::{self, Tensors};

const RECORD: &str = "lexassoc-story-job";

/// Nothing in the folder is read, replaced or removed unless this names it.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Record {
    /// A hash of all that the result depends on.
    job: u64,
    stages: BTreeSet<String>,
}

/// The folder exists only while it has something to keep.
#[derive(Debug)]
pub struct Partial {
    folder: PathBuf,
    record: Mutex<Record>,
}

impl Partial {
    /// Takes up what a run of the same `job` has left. Another's is discarded only by `force`.
    pub fn open(output: &Path, job: u64, force: bool) -> Result<Self> {
        let folder = output.with_added_extension("partial");
        let name = folder.display().to_string();
        ensure!(!folder.is_file(), "{name} is in the way. Choose another output");
        let stored = fs::read(folder.join(RECORD)).unwrap_or_default();
        let record: Record = serde_json::from_slice(&stored).unwrap_or_default();
        let is_stale = record.job != job && !record.stages.is_empty();
        let partial = Self { folder, record: record.into() };
        if is_stale {
            ensure!(
                force,
                "{name} holds an unfinished training with other stories or settings. Run that one \
                 again to finish it, or pass --force to discard it"
            );
            partial.clear();
        }
        partial.record().job = job;
        Ok(partial)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, stage: &str) -> PathBuf {
        self.folder.join(format!("{}.safetensors", stage.replace('/', "-")))
    }

    pub fn load(&self, stage: &str) -> Result<Option<Tensors>> {
        let path = self.path(stage);
        let read = || nn::decode(&fs::read(&path)?);
        let damaged = || format!("cannot resume from {}. Delete it", path.display());
        let is_saved = self.record().stages.contains(stage) && path.exists();
        is_saved.then(read).transpose().with_context(damaged)
    }

    pub fn save(&self, stage: &str, tensors: &Tensors) -> Result<()> {
        let (path, mut record) = (self.path(stage), self.record());
        if !record.stages.contains(stage) {
            ensure!(
                !path.exists(),
                "{} is in the way. Move it, and run this again",
                path.display()
            );
            if !self.folder.is_dir() {
                disk::create_folder(&self.folder)?;
            }
            record.stages.insert(stage.into());
            Saved::whole(&self.folder.join(RECORD), &[], &serde_json::to_vec(&*record)?)?;
        }
        Ok(Saved::whole(&path, &[], &nn::encode(tensors)?)?)
    }

    pub fn discard(&self, stage: &str) {
        if self.record().stages.contains(stage) {
            // Taking the file over first clears what a killed write of it has left.
            drop(Saved::create(&self.path(stage), &[]));
            disk::discard(&self.path(stage));
        }
    }

    /// Removes all that is ours.
    pub fn clear(&self) {
        let stages = self.record().stages.clone();
        stages.iter().for_each(|stage| self.discard(stage));
        self.record().stages.clear();
        disk::discard(&self.folder.join(RECORD));
        let _ = fs::remove_dir(&self.folder);
    }
}
