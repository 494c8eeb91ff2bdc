//! A training run. It works in `OUTPUT.partial`, where it keeps each finished stage and a checkpoint
//! of the current one, and renames its result into place.

mod fit;

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub use fit::{Plan, Schedule};

use crate::folder::{Files, Folder, Kind, write_synced};
use crate::nn::{self, Tensors};
use crate::progress::Progress;

/// Marks the work folder as ours, is locked while we run, and holds a hash of what we were asked.
const JOB: &str = "lexassoc-story-job";

#[derive(Debug, clap::Args)]
pub struct Output {
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace what an earlier training left there, finished or not
    #[arg(long)]
    force: bool,
    /// Save a checkpoint this often. The same command resumes from it
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    checkpoint_every: u64,
}

impl Output {
    /// Fails if the result could not be put in place.
    pub fn check(&self) -> Result<()> {
        let (path, name) = (&self.output, self.output.display());
        if !path.exists() || path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(());
        }
        ensure!(Folder::is_only_ours(path), "{name} holds files of yours. Choose another output");
        ensure!(self.force, "{name} exists. Pass --force to replace it, or choose another output");
        Ok(())
    }
}

#[derive(Debug)]
pub struct Run<'a> {
    options: &'a Output,
    target: PathBuf,
    work: PathBuf,
    pub progress: Progress,
    _lock: File,
}

impl<'a> Run<'a> {
    /// Starts, or resumes if `job`, which is all that the result depends on, is as it was.
    pub fn start(options: &'a Output, job: impl Hash, progress: Progress) -> Result<Self> {
        options.check()?;
        let target =
            options.output.canonicalize().or_else(|_| std::path::absolute(&options.output))?;
        let work = target.with_added_extension("partial");
        let (name, job_file) = (work.display(), work.join(JOB));
        let unwritable = || format!("cannot write {name}");
        fs::create_dir_all(&work).with_context(unwritable)?;
        let left: Vec<_> = work.read_dir()?.flatten().map(|entry| entry.path()).collect();
        ensure!(
            left.is_empty() || job_file.exists(),
            "{name} is in the way. Choose another output"
        );
        let lock =
            File::options().append(true).create(true).open(&job_file).with_context(unwritable)?;
        if lock.try_lock().is_err() {
            bail!(
                "another training is writing {}. Wait for it, or choose another output",
                target.display()
            );
        }

        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), job).hash(&mut hasher);
        let job = hasher.finish().to_string();
        if fs::read(&job_file)? != job.as_bytes() {
            let stages: Vec<_> = left.iter().filter(|path| is_stage(path)).collect();
            ensure!(
                stages.is_empty() || options.force,
                "{name} holds an unfinished training with other stories or settings. Run that one \
                 again to finish it, or pass --force to discard it"
            );
            stages.into_iter().try_for_each(fs::remove_file).with_context(unwritable)?;
            write_synced(&job_file, job.as_bytes()).with_context(unwritable)?;
        }
        Ok(Self { options, target, work, progress, _lock: lock })
    }

    /// The result of a stage, which is computed unless an earlier run finished it.
    pub fn stage(&self, name: &str, compute: impl FnOnce() -> Result<Tensors>) -> Result<Tensors> {
        if let Some(tensors) = self.load(name)? {
            return Ok(tensors);
        }
        let tensors = compute()?;
        self.save(name, &tensors)?;
        Ok(tensors)
    }

    fn path(&self, stage: &str) -> PathBuf {
        self.work.join(format!("{stage}.safetensors"))
    }

    fn load(&self, stage: &str) -> Result<Option<Tensors>> {
        let path = self.path(stage);
        let read = || nn::decode(&fs::read(&path)?);
        let damaged = || format!("cannot resume from {}. Delete it", path.display());
        path.exists().then(read).transpose().with_context(damaged)
    }

    fn save(&self, stage: &str, tensors: &Tensors) -> Result<()> {
        let (path, temporary) = (self.path(stage), self.work.join("writing"));
        let written = write_synced(&temporary, &nn::encode(tensors)?);
        written.and_then(|()| fs::rename(&temporary, &path)).with_context(|| self.failed(&path))
    }

    fn failed(&self, path: &Path) -> String {
        format!("cannot write {}. Once that is fixed, the same command resumes", path.display())
    }

    /// Puts the result in place. Until the work folder is gone, the same command gets here again
    /// without training.
    pub fn finish(self, kind: Kind, files: &Files) -> Result<()> {
        self.options.check()?;
        let [new, old] = ["new", "old"].map(|name| self.work.join(name));
        let publish = || {
            let _ = fs::remove_dir_all(&new);
            Folder::write(&new, kind, files)?;
            if self.target.exists() {
                let _ = fs::remove_dir_all(&old);
                fs::rename(&self.target, &old)?;
            }
            fs::rename(&new, &self.target)?;
            File::open(self.work.parent().unwrap_or(&self.work))?.sync_all()?;
            fs::remove_dir_all(&self.work)
        };
        publish().with_context(|| self.failed(&self.target))
    }
}

impl Drop for Run<'_> {
    /// A run that failed before it had anything to keep leaves nothing.
    fn drop(&mut self) {
        let mut left = self.work.read_dir().into_iter().flatten().flatten();
        if !left.any(|entry| is_stage(&entry.path())) {
            let _ = fs::remove_dir_all(&self.work);
        }
    }
}

fn is_stage(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "safetensors")
}
