//! Makes a model appear whole or not at all.
//!
//! A part's name holds its checksum, so a new model's parts move in beside the old one's, and one
//! rename of the manifest switches over. Other files in a model's folder are its user's, and stay.

use std::fs::File;
use std::path::{Path, PathBuf};

use lexassoc_files::{Delivery, Error, WORK_SUFFIX, Workspace, disk};
use lexassoc_model::format::manifest::MANIFEST_FILE;
use lexassoc_model::{Manifest, Part, PartKind};

use crate::scratch::Scratch;
use crate::{Options, Result};

/// The right to write one model. Dropping it removes every temporary file.
#[derive(Debug)]
pub(crate) struct Output {
    workspace: Workspace,
    pub scratch: Scratch,
    force: bool,
}

impl Output {
    /// Locks the output and removes what earlier builds left. With a `resume_key`, the scratch
    /// folder stays until the model is published, and a build with the same key uses it again.
    pub fn acquire(path: &Path, options: &Options, resume_key: Option<&str>) -> Result<Self> {
        if let Some(parent) = path.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            std::fs::create_dir_all(parent).map_err(Error::io("create", path))?;
        }
        // Acquiring takes back the parts that a killed build had moved in, so the check comes after.
        let workspace = Workspace::acquire(path);
        old_files(path, options.force)?;
        let mut workspace = workspace?;
        let scratch = workspace.scratch(options.resources.tmp.as_deref(), resume_key)?;
        let output = Self { workspace, scratch: Scratch::new(scratch), force: options.force };
        if let Some(lemmas) = &options.tokeniser.lemmas {
            disk::write(&output.staged(PartKind::Lemmas), lemmas.table())?;
        }
        Ok(output)
    }

    /// The folder that becomes the model.
    pub fn staging(&self) -> PathBuf {
        self.workspace.staging()
    }

    /// Where a part is written.
    pub fn staged(&self, kind: PartKind) -> PathBuf {
        self.staging().join(kind.file_name("unsealed"))
    }

    /// Reads a staged part for its size and checksum.
    pub fn describe(&self, kind: PartKind) -> lexassoc_files::Result<Part> {
        let path = self.staged(kind);
        File::open(&path).and_then(|file| Part::of(kind, &file)).map_err(Error::io("read", &path))
    }

    /// Publishes the staged parts, which must be synced. On an error the output is as it was.
    pub fn publish(&mut self, manifest: &Manifest) -> Result<()> {
        self.publish_parts(manifest, &Vec::from_iter(manifest.parts.keys().copied()))
    }

    /// The same where only these parts are new, and the model at the output has the others.
    pub fn publish_parts(&mut self, manifest: &Manifest, new: &[PartKind]) -> Result<()> {
        let (staging, folder) = (self.staging(), self.workspace.output());
        for kind in new {
            disk::rename(&self.staged(*kind), &staging.join(&manifest.parts[kind].file))?;
        }
        disk::write(&staging.join(MANIFEST_FILE), &manifest.to_bytes())?;
        let names = new.iter().map(|kind| &*manifest.parts[kind].file).chain([MANIFEST_FILE]);
        // Hours may have passed since the first look.
        let mut obsolete = old_files(folder, self.force)?;
        obsolete.retain(|old| manifest.file_names().all(|name| folder.join(name) != *old));
        let delivery = Delivery {
            files: names.map(|name| folder.join(name)).collect(),
            obsolete,
            names_tell_content: true,
        };
        Ok(self.workspace.publish(&delivery)?)
    }
}

/// The files of the model at `path`, if there is one. Fails if what is there may not be replaced.
fn old_files(path: &Path, force: bool) -> Result<Vec<PathBuf>> {
    use lexassoc_model::Error::{Io, NotAModel};
    let is_empty = |mut entries: std::fs::ReadDir| {
        entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == WORK_SUFFIX))
    };
    let reason = match Manifest::read(path) {
        _ if !path.exists() || path.read_dir().is_ok_and(is_empty) => return Ok(Vec::new()),
        Err(NotAModel { .. }) => {
            "exists and is not a model, so it is never replaced. Choose another output"
        }
        Err(error @ Io { .. }) => return Err(error.into()),
        _ if !force => "is a model already. Pass `force` to replace it",
        Ok(old) => return Ok(old.file_names().map(|name| path.join(name)).collect()),
        // A damaged manifest is no record of what is ours.
        Err(_) => return Ok(Vec::new()),
    };
    Err(Error::Occupied { path: path.into(), reason: reason.into() }.into())
}
