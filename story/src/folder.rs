//! The folders that training writes: some files, and a manifest with the checksum of each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lexassoc::files::{Delivery, Workspace, disk, named_enum};
use serde::{Deserialize, Serialize};

const MANIFEST: &str = "story.json";
const FORMAT_NAME: &str = "lexassoc-story";
/// Weights mean nothing apart from the code that computes their inputs, so a change to that code
/// needs a new version, and the old one kept.
const FORMAT_VERSION: u64 = 2;

/// Files by name.
pub type Files = BTreeMap<String, Vec<u8>>;

named_enum! {
    /// What a folder holds, named by the command that writes it.
    pub enum Kind {
        Scorer = "train",
        Emotions = "emotions-train",
        Commonsense = "infer-train",
        Encoder = "pretrain",
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Manifest {
    format: String,
    format_version: u64,
    written_by: Kind,
    /// CRC-32.
    files: BTreeMap<String, u32>,
}

/// A folder whose manifest has been read.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    manifest: Manifest,
}

impl Folder {
    pub fn open(path: &Path, kind: Kind) -> Result<Self> {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let folder = Self::open_any(path).with_context(|| path.display().to_string())?;
        let Some(folder) = folder else {
            bail!(
                "{} has no {MANIFEST}. `lexassoc-story {kind}` writes such a folder",
                path.display()
            );
        };
        let found = folder.manifest.written_by;
        ensure!(
            found == kind,
            "{} comes from `{found}`. Name a folder from `{kind}`",
            path.display()
        );
        Ok(folder)
    }

    fn open_any(path: &Path) -> Result<Option<Self>> {
        let manifest = path.join(MANIFEST);
        if !manifest.exists() {
            return Ok(None);
        }
        let damaged = |cause| anyhow!("{MANIFEST} is damaged ({cause}). Copy or train it again");
        let json: serde_json::Value =
            serde_json::from_slice(&fs::read(manifest)?).map_err(damaged)?;
        ensure!(json["format"] == FORMAT_NAME, "its {MANIFEST} is another program's");
        let version = json["format_version"].as_u64().unwrap_or(0);
        ensure!(
            version <= FORMAT_VERSION,
            "it has format version {version}, newer than the version {FORMAT_VERSION} that this \
             lexassoc-story reads. Upgrade it"
        );
        Ok(Some(Self {
            path: path.into(),
            manifest: Manifest::deserialize(json).map_err(damaged)?,
        }))
    }

    /// Whether `path` is one of our folders with nothing of anyone else's in it.
    pub fn is_only_ours(path: &Path) -> bool {
        let Ok(Some(Self { manifest, .. })) = Self::open_any(path) else { return false };
        let is_ours = |name: &str| name == MANIFEST || manifest.files.contains_key(name);
        path.read_dir().is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|e| e.file_name().to_str().is_some_and(is_ours)))
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.manifest.files.contains_key(name)
    }

    /// The paths of its files.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.manifest
            .files
            .keys()
            .map(|name| &**name)
            .filter(|name| !name.contains('/'))
            .chain([MANIFEST])
            .map(|n| self.path.join(n))
    }

    /// A file, checked against its checksum.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.path.join(name);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let is_whole = self.manifest.files.get(name) == Some(&crc32fast::hash(&bytes));
        ensure!(is_whole, "{} is damaged. Copy or train it again", path.display());
        Ok(bytes)
    }

    /// Writes a folder, in place of any of ours that is at the output.
    pub fn write(output: &mut Workspace, kind: Kind, files: &Files) -> Result<()> {
        let manifest = serde_json::to_vec_pretty(&Manifest {
            format: FORMAT_NAME.into(),
            format_version: FORMAT_VERSION,
            written_by: kind,
            files: files
                .iter()
                .map(|(name, bytes)| (name.clone(), crc32fast::hash(bytes)))
                .collect(),
        })?;
        let mut delivery = Delivery::default();
        for (name, bytes) in files.iter().chain([(&MANIFEST.into(), &manifest)]) {
            disk::write(&output.staging().join(name), bytes)?;
            delivery.files.push(output.output().join(name));
        }
        let old = Self::open_any(output.output())?;
        delivery.obsolete.extend(old.iter().flat_map(Self::paths));
        Ok(output.publish(&delivery)?)
    }
}
