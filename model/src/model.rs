//! Opening and verifying a model.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::Mmap;

use crate::format::Malformed;
use crate::format::manifest::{MANIFEST_FILE, Manifest, Totals};
use crate::format::part::{Part, PartKind, hexadecimal};
use crate::format::rows::{Rows, index_bytes};
use crate::text::Tokeniser;
use crate::{Error, Result};

/// An open model. Opening maps its files and reads next to nothing; threads can share it.
#[derive(Debug)]
pub struct Model {
    path: PathBuf,
    manifest: Manifest,
    tokeniser: Tokeniser,
    /// By [`PartKind`].
    maps: [Option<Mmap>; PartKind::ALL.len()],
    fst_is_whole: OnceLock<bool>,
}

impl Model {
    /// Opens the model in `folder`. It stays usable if a build then replaces it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let mut manifest = Manifest::read(folder)?;
        loop {
            let error = match Self::map_parts(folder, &manifest) {
                Ok(maps) => {
                    let tokeniser = Tokeniser::new(manifest.tokeniser.clone());
                    let fst_is_whole = OnceLock::new();
                    return Ok(Self {
                        path: folder.into(),
                        manifest,
                        tokeniser,
                        maps,
                        fst_is_whole,
                    });
                }
                Err(error) => error,
            };
            // A build may have replaced the model since its manifest was read.
            let latest = Manifest::read(folder)?;
            if latest == manifest {
                return Err(error);
            }
            manifest = latest;
        }
    }

    fn map_parts(folder: &Path, manifest: &Manifest) -> Result<[Option<Mmap>; 5]> {
        let mut maps: [Option<Mmap>; 5] = Default::default();
        for (&kind, part) in &manifest.parts {
            let path = folder.join(&part.file);
            let damaged = |reason| Error::Damaged { path: path.clone(), reason };
            let map = map(&path).map_err(|cause| match cause.kind() {
                ErrorKind::NotFound => damaged("the file is missing".into()),
                _ => Error::Io { path: path.clone(), cause },
            })?;
            let (found, expected) = (map.len() as u64, part.bytes);
            if found != expected || found < index_bytes(row_count(kind, &manifest.totals)) {
                return Err(damaged(format!("it has {found} bytes and should have {expected}")));
            }
            maps[kind as usize] = Some(map);
        }
        Ok(maps)
    }

    /// Reads every byte of the model in `folder` and compares it with the manifest's checksums.
    pub fn verify(folder: impl AsRef<Path>) -> Result<Manifest> {
        let Self { path: folder, manifest, .. } = Self::open(folder)?;
        for (&kind, expected) in &manifest.parts {
            let path = folder.join(&expected.file);
            let found =
                Part::of(kind, &path).map_err(|cause| Error::Io { path: path.clone(), cause })?;
            if found != *expected {
                let reason =
                    format!("its checksum is {} and should be {}", found.crc32, expected.crc32);
                return Err(Error::Damaged { path, reason });
            }
        }
        Ok(manifest)
    }

    /// The folder, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The paths of its files.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let parts = self.manifest.parts.values().map(|part| &*part.file);
        parts.chain([MANIFEST_FILE]).map(|name| self.path.join(name))
    }

    /// Its settings and figures.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Its figures.
    #[inline]
    pub fn totals(&self) -> &Totals {
        &self.manifest.totals
    }

    /// The tokeniser that its corpus went through.
    pub fn tokeniser(&self) -> &Tokeniser {
        &self.tokeniser
    }

    /// Whether it has the counts matrix.
    #[inline]
    pub fn has_counts(&self) -> bool {
        self.totals().counted_pairs.is_some()
    }

    /// Fails, naming `needed_for`, unless it has the counts matrix.
    pub fn require_counts(&self, needed_for: impl ToString) -> Result<()> {
        self.has_counts()
            .then_some(())
            .ok_or_else(|| Error::NoCounts { needed_for: needed_for.to_string() })
    }

    #[inline]
    fn bytes(&self, kind: PartKind) -> &[u8] {
        self.maps[kind as usize].as_deref().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn rows(&self, kind: PartKind) -> Rows<'_> {
        Rows::new(self.bytes(kind), row_count(kind, self.totals())).unwrap_or_default()
    }

    /// The `fst` crate can panic on damaged bytes, so this one part is checksummed on first use.
    pub(crate) fn fst(&self) -> Result<fst::Map<&[u8]>> {
        let kind = PartKind::Vocabulary;
        let whole = self.fst_is_whole.get_or_init(|| {
            hexadecimal(crc32fast::hash(self.bytes(kind))) == self.manifest.parts[&kind].crc32
        });
        let fst = whole.then(|| fst::Map::new(self.bytes(kind)).ok()).flatten();
        self.check(kind, fst.ok_or(Malformed))
    }

    /// Names the damaged file.
    #[inline(always)]
    pub(crate) fn check<T>(&self, kind: PartKind, result: Result<T, Malformed>) -> Result<T> {
        result.map_err(|Malformed| self.damaged(kind))
    }

    #[cold]
    fn damaged(&self, kind: PartKind) -> Error {
        match self.manifest.parts.get(&kind) {
            Some(part) => Error::Damaged {
                path: self.path.join(&part.file),
                reason: "it has bytes that break the format".into(),
            },
            None => Error::NoCounts { needed_for: "this query".into() },
        }
    }
}

#[inline]
fn row_count(kind: PartKind, totals: &Totals) -> u32 {
    match kind {
        PartKind::Vocabulary => 0,
        PartKind::Words | PartKind::Counts => totals.vocabulary,
        PartKind::Pnpmi | PartKind::Strongest => totals.words,
    }
}

#[allow(unsafe_code)]
fn map(path: &Path) -> std::io::Result<Mmap> {
    // SAFETY: a map is sound while nobody changes the file. lexassoc never changes a published
    // part: a new model gets new files, and the old ones are only unlinked.
    unsafe { Mmap::map(&File::open(path)?) }
}
