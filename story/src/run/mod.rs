//! A training run. It holds its output from the start, and can go on from where another stopped.

mod fit;
mod partial;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
pub use fit::{Course, Schedule};
use lexassoc::files::Workspace;

use self::partial::Partial;
use crate::folder::{Files, Folder, Kind};
use crate::nn::Tensors;
use crate::progress::Progress;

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
    workspace: Workspace,
    partial: Partial,
    pub progress: Progress,
}

impl<'a> Run<'a> {
    /// Starts, or resumes if `job`, which is all that the result depends on, is as it was.
    pub fn start(options: &'a Output, job: impl Hash, progress: Progress) -> Result<Self> {
        if let Some(parent) =
            options.output.parent().filter(|parent| !parent.as_os_str().is_empty())
        {
            std::fs::create_dir_all(parent)
                .map_err(lexassoc::files::Error::io("write", &options.output))?;
        }
        let workspace = Workspace::acquire(&options.output)?;
        options.check()?;
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), job).hash(&mut hasher);
        let partial = Partial::open(workspace.output(), hasher.finish(), options.force)?;
        Ok(Self { options, workspace, partial, progress })
    }

    /// The result of a stage, which is computed unless an earlier run finished it.
    pub fn stage(&self, name: &str, compute: impl FnOnce() -> Result<Tensors>) -> Result<Tensors> {
        if let Some(tensors) = self.partial.load(name)? {
            return Ok(tensors);
        }
        let tensors = compute()?;
        self.partial.save(name, &tensors).map_err(resumable)?;
        Ok(tensors)
    }

    /// Puts the result in place. Until it is, the same command gets here again without training.
    pub fn finish(mut self, kind: Kind, files: &Files) -> Result<()> {
        self.options.check()?;
        Folder::write(&mut self.workspace, kind, files).map_err(resumable)?;
        self.partial.clear();
        Ok(())
    }
}

fn resumable(error: anyhow::Error) -> anyhow::Error {
    anyhow!("{error}. Once that is fixed, the same command resumes")
}
