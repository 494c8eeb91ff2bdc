//! A file to read, and the check that it holds still meanwhile.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::pipe::Pipe;
use crate::{Error, Monitor, Place, Result};

/// Bytes on their way from an input.
pub type Stream = Box<dyn Read + Send>;

/// A file to read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// Where it is; `-` for standard input.
    pub path: PathBuf,
    /// Its size, unless it is a pipe.
    pub bytes: Option<u64>,
    /// Whether the user named it. Such a file is never skipped: it is read or refused.
    pub named: bool,
}

impl Input {
    /// A file that the user named.
    pub fn named(path: &Path) -> Result<Self> {
        let mut bytes = None;
        if !is_standard(path) {
            let metadata = path.metadata().map_err(Error::io("read", path))?;
            bytes = metadata.is_file().then_some(metadata.len());
        }
        Ok(Self { path: path.into(), bytes, named: true })
    }

    /// A file that was found in a folder.
    pub fn found(path: PathBuf, bytes: u64) -> Self {
        Self { path, bytes: Some(bytes), named: false }
    }

    /// What to call it in a message.
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// What is wrong with it, or with a place in it.
    pub fn error(&self, place: Option<Place>, problem: impl Into<String>) -> Error {
        Error::Input { file: self.name(), place, problem: problem.into() }
    }

    /// Its bytes as they are stored. Reading them advances `monitor`, and stops if that cancels.
    pub fn open(&self, monitor: &Monitor) -> Result<Stream> {
        let (path, monitor) = (self.path.clone(), monitor.clone());
        let inner: Stream = match self.bytes {
            Some(bytes) => {
                let file = File::open(&path).map_err(Error::io("read", &path))?;
                let opened = file.metadata().map_err(Error::io("read", &path))?;
                Box::new(Steady { file, opened, bytes, path })
            }
            None if is_standard(&path) => Box::new(Pipe::new(|| Ok(io::stdin()), &monitor)),
            None => Box::new(Pipe::new(|| File::open(path), &monitor)),
        };
        Ok(Box::new(Metered { inner, monitor }))
    }
}

/// Whether a path stands for standard input, or output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn name_of(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

/// A file whose end is an error if it has changed. Otherwise one that is being rewritten would pass
/// for a shorter one.
struct Steady {
    file: File,
    opened: Metadata,
    /// Its size when it was listed.
    bytes: u64,
    path: PathBuf,
}

impl Read for Steady {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        if length == 0 && !buffer.is_empty() {
            let now = self.file.metadata()?;
            if now.len() != self.bytes || now.modified().ok() != self.opened.modified().ok() {
                let problem = "it changed while it was being read. Run this again once it is whole";
                let file = name_of(&self.path);
                return Err(io::Error::other(Error::Input {
                    file,
                    place: None,
                    problem: problem.into(),
                }));
            }
        }
        Ok(length)
    }
}

struct Metered {
    inner: Stream,
    monitor: Monitor,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.monitor.check().map_err(io::Error::other)?;
        self.inner.read(buffer).inspect(|&length| self.monitor.advance(length as u64))
    }
}
