//! Walks folders, and gives each file once however many names lead to it.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use lexassoc_files::{Error, Input, Monitor, Result, WORK_SUFFIX};
use walkdir::{DirEntry, WalkDir};

use super::companions::Filter;
use crate::findings::Skipped;
use crate::head;
use crate::limits::Limits;
use crate::options::ReadOptions;
use crate::source::CorpusFile;

const REPEATED: &str = "read under another name";

pub(crate) enum Found {
    File(CorpusFile),
    Skipped(Skipped),
}

/// A file's device and inode.
type Identity = (u64, u64);

fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

/// The files in `paths`. Only if they are `sorted` is a folder's whole list held in memory.
pub(crate) fn files(
    paths: &[PathBuf],
    options: &ReadOptions,
    limits: Limits,
    sorted: bool,
) -> Result<impl Iterator<Item = Result<Found>> + Send + use<>> {
    if paths.iter().filter(|path| path.as_os_str() == "-").count() > 1 {
        return Err(Error::Settings("standard input (-) can be named only once".into()));
    }
    let filter = Filter::new(&options.include)?;
    let (mut roots, mut once) = (Vec::new(), Once::default());
    for path in paths {
        if !path.is_dir() {
            let named = path.metadata().ok().as_ref().map(identity);
            once.linked.extend(named);
            once.taken.extend(named);
            roots.push(Root::File(Input::named(path)?));
            continue;
        }
        let mut has_texts = false;
        for step in Walk::new(path, &filter, false) {
            let Step::File(entry) = step? else { continue };
            if entry.path_is_symlink() {
                once.linked.extend(entry.path().metadata().iter().map(identity));
            }
            if !has_texts && !filter.picks() && options.format.is_none() {
                let input = Input::found(
                    entry.path().into(),
                    entry.metadata().map_or(0, |file| file.len()),
                );
                has_texts = head::is_text(
                    input.open(&Monitor::default()),
                    &input,
                    options,
                    limits.decoder_bytes,
                );
            }
        }
        roots.push(Root::Folder { path: path.clone(), has_texts });
    }
    let (mut roots, mut folder) = (roots.into_iter(), None::<(Walk, bool)>);
    let mut visited = HashSet::new();
    Ok(std::iter::from_fn(move || {
        loop {
            if let Some((walk, beside_texts)) = &mut folder {
                match walk.next() {
                    Some(step) => {
                        return Some(step.and_then(|step| once.of_step(step, *beside_texts)));
                    }
                    None => visited = std::mem::take(&mut walk.visited),
                }
            }
            folder = None;
            match roots.next()? {
                // A file that is named twice counts twice, which gives it more weight.
                Root::File(input) => return Some(Ok(Found::File(input.into()))),
                Root::Folder { path, has_texts } => {
                    folder = Some((
                        Walk {
                            visited: std::mem::take(&mut visited),
                            ..Walk::new(&path, &filter, sorted)
                        },
                        has_texts,
                    ));
                }
            }
        }
    }))
}

enum Root {
    File(Input),
    Folder { path: PathBuf, has_texts: bool },
}

/// A file that is named, or that a link leads to, is read there and not where it lies. So only
/// those need remembering.
#[derive(Default)]
struct Once {
    linked: HashSet<Identity>,
    taken: HashSet<Identity>,
}

impl Once {
    fn of_step(&mut self, step: Step, beside_texts: bool) -> Result<Found> {
        let entry = match step {
            Step::File(entry) => entry,
            Step::Skipped(path, reason) => {
                return Ok(Found::Skipped(Skipped::new(
                    &Input::found(path.clone(), size(&path)),
                    reason,
                )));
            }
        };
        let file = entry.path().metadata().map_err(Error::io("read", entry.path()))?;
        let is_new = if entry.path_is_symlink() {
            self.taken.insert(identity(&file))
        } else {
            !self.linked.contains(&identity(&file))
        };
        let input = Input::found(entry.into_path(), file.len());
        Ok(if is_new {
            Found::File(CorpusFile { input, beside_texts })
        } else {
            Found::Skipped(Skipped::new(&input, REPEATED))
        })
    }
}

/// That of a file, or of all the files in a folder.
fn size(path: &Path) -> u64 {
    let entries =
        WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    entries.filter(|found| found.is_file()).map(|file| file.len()).sum()
}

enum Step {
    File(DirEntry),
    Skipped(PathBuf, &'static str),
}

/// The files of one folder that its filter lets through.
struct Walk {
    root: PathBuf,
    entries: walkdir::IntoIter,
    filter: Filter,
    visited: HashSet<Identity>,
}

impl Walk {
    fn new(root: &Path, filter: &Filter, sorted: bool) -> Self {
        let entries = WalkDir::new(root).follow_links(true);
        let entries = if sorted { entries.sort_by_file_name() } else { entries }.into_iter();
        Self { root: root.into(), entries, filter: filter.clone(), visited: HashSet::new() }
    }

    fn unreadable(&self, cause: walkdir::Error) -> Result<Step> {
        let path = cause.path().unwrap_or(&self.root).to_owned();
        match std::io::Error::from(cause) {
            cause if cause.kind() == ErrorKind::PermissionDenied || !path.is_symlink() => {
                Err(Error::io("read", &path)(cause))
            }
            _ if path.exists() => Ok(Step::Skipped(path, REPEATED)),
            _ => Ok(Step::Skipped(path, "a link to nothing")),
        }
    }
}

impl Iterator for Walk {
    type Item = Result<Step>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let entry = match self.entries.next()? {
                Ok(entry) => entry,
                Err(cause) => return Some(self.unreadable(cause)),
            };
            if !entry.file_type().is_dir() {
                let is_regular = entry.file_type().is_file();
                let reason = if is_regular {
                    self.filter.file(entry.relative_path())
                } else {
                    Some("not a regular file")
                };
                return Some(Ok(match reason {
                    Some(reason) => Step::Skipped(entry.into_path(), reason),
                    None => Step::File(entry),
                }));
            }
            let reason = Some(entry.path())
                .filter(|_| entry.depth() > 0)
                .and_then(|path| self.filter.folder(path));
            let mut is_new = || {
                entry
                    .path()
                    .metadata()
                    .map_or(true, |folder| self.visited.insert(identity(&folder)))
            };
            let Some(reason) = reason.or_else(|| (!is_new()).then_some(REPEATED)) else { continue };
            self.entries.skip_current_dir();
            // The folder that a build works in is no news to its user.
            if !entry.file_name().to_string_lossy().ends_with(WORK_SUFFIX) {
                return Some(Ok(Step::Skipped(entry.into_path(), reason)));
            }
        }
    }
}
