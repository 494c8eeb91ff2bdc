//! Opening and verifying a model.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::Mmap;

use crate::format::Malformed;
use crate::format::manifest::{Manifest, Totals};
use crate::format::part::{Part, PartKind, hexadecimal};
use crate::format::rows::{RowsView, index_bytes};
use crate::text::{StopWords, Tokeniser};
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
    /// The ids of the words of each count: the rare ones, and those that only the index has.
    pub(crate) rare_classes: [OnceLock<Vec<std::ops::Range<u32>>>; 2],
    pub(crate) stop_words: OnceLock<StopWords>,
}

impl Model {
    /// Opens the model in `folder`. It stays usable if a build then replaces it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let (manifest, parts) = open_parts(folder)?;
        let mut maps: [Option<Mmap>; PartKind::ALL.len()] = Default::default();
        for OpenPart { kind, path, file } in parts {
            maps[kind as usize] = Some(map(&file).map_err(|cause| Error::Io { path, cause })?);
        }
        let (tokeniser, fst_is_whole, rare_classes, stop_words) = Default::default();
        let mut model = Self {
            path: folder.into(),
            manifest,
            tokeniser,
            maps,
            fst_is_whole,
            rare_classes,
            stop_words,
        };
        let mut settings = model.manifest.tokeniser.clone();
        if let Some(lemmas) = &mut settings.lemmas {
            let loaded = lemmas.with_table(model.bytes(PartKind::Lemmas).into());
            *lemmas = model.check(PartKind::Lemmas, loaded.ok_or(Malformed))?;
        }
        model.tokeniser = Tokeniser::new(settings);
        Ok(model)
    }

    /// Reads every byte of the model in `folder` and compares it with the manifest's checksums. If
    /// a build replaces it meanwhile, this checks the old model or the new one.
    pub fn verify(folder: impl AsRef<Path>) -> Result<Manifest> {
        let (manifest, parts) = open_parts(folder.as_ref())?;
        for OpenPart { kind, path, file } in parts {
            let found =
                Part::of(kind, &file).map_err(|cause| Error::Io { path: path.clone(), cause })?;
            let expected = &manifest.parts[&kind];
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
    pub fn files(&self) -> Vec<PathBuf> {
        self.manifest.file_names().map(|name| self.path.join(name)).collect()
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

    /// Whether it has the index of its corpus's text.
    #[inline]
    pub fn has_index(&self) -> bool {
        self.maps[PartKind::Index as usize].is_some()
    }

    /// Fails, naming `needed_for`, unless it has the counts matrix.
    pub fn require_counts(&self, needed_for: impl ToString) -> Result<()> {
        self.has_counts()
            .then_some(())
            .ok_or_else(|| Error::NoCounts { needed_for: needed_for.to_string() })
    }

    #[inline]
    pub(crate) fn bytes(&self, kind: PartKind) -> &[u8] {
        self.maps[kind as usize].as_deref().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn rows(&self, kind: PartKind) -> RowsView<'_> {
        RowsView::new(self.bytes(kind), row_count(kind, self.totals())).unwrap_or_default()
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
            None if kind == PartKind::Counts => Error::NoCounts { needed_for: "this query".into() },
            None => Error::Damaged {
                path: self.path.clone(),
                reason: "a part names a word that it lacks".into(),
            },
        }
    }
}

struct OpenPart {
    kind: PartKind,
    path: PathBuf,
    file: File,
}

/// A manifest and all its parts, which are of one model even while a build replaces it.
fn open_parts(folder: &Path) -> Result<(Manifest, Vec<OpenPart>)> {
    /// A model can be replaced and come back between two looks at its manifest.
    const ATTEMPTS: u32 = 3;
    let (mut manifest, mut attempts) = (Manifest::read(folder)?, 1);
    loop {
        let parts = manifest.parts.keys().map(|&kind| open_part(folder, &manifest, kind));
        let error = match parts.collect() {
            Ok(parts) => return Ok((manifest, parts)),
            Err(error) => error,
        };
        let latest = Manifest::read(folder)?;
        attempts = if latest == manifest { attempts + 1 } else { 1 };
        if attempts > ATTEMPTS {
            return Err(error);
        }
        manifest = latest;
    }
}

fn open_part(folder: &Path, manifest: &Manifest, kind: PartKind) -> Result<OpenPart> {
    let Part { file: name, bytes: expected, .. } = &manifest.parts[&kind];
    let path = folder.join(name);
    let damaged = |reason| Error::Damaged { path: path.clone(), reason };
    let opened = File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (found, file) = opened.map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => damaged("the file is missing".into()),
        _ => Error::Io { path: path.clone(), cause },
    })?;
    if found != *expected || found < index_bytes(row_count(kind, &manifest.totals)) {
        return Err(damaged(format!("it has {found} bytes and should have {expected}")));
    }
    Ok(OpenPart { kind, path, file })
}

#[inline]
fn row_count(kind: PartKind, totals: &Totals) -> u32 {
    match kind {
        PartKind::Words | PartKind::Counts => totals.vocabulary,
        PartKind::Pnpmi | PartKind::Strongest => totals.words,
        _ => 0,
    }
}

#[allow(unsafe_code)]
fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: a map is sound while nobody changes the file. lexassoc never changes a published
    // part: a new model gets new files, and the old ones are only unlinked.
    unsafe { Mmap::map(file) }
}
