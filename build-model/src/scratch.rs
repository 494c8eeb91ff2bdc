//! Temporary files, and the records that they hold.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use lexassoc_model::format::{put_varint, take_varint};

use lexassoc_files::disk::{self, Writer};
use lexassoc_files::{Error, Result};

/// A folder of temporary files. Its owner removes it.
#[derive(Debug)]
pub(crate) struct Scratch {
    folder: PathBuf,
    files: AtomicU64,
}

impl Scratch {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, files: AtomicU64::new(0) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn file(&self, purpose: &str) -> Result<Writer> {
        Writer::create(self.folder.join(format!("{purpose}-{}", self.files.fetch_add(1, Relaxed))))
    }
}

/// Appends a record: a key and some bytes.
#[inline]
pub(crate) fn put_record(out: &mut Vec<u8>, key: u64, bytes: &[u8]) {
    put_varint(out, key);
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Reads the records in a range of a file.
pub(crate) struct Records<'a> {
    path: &'a Path,
    unread: Range<u64>,
    buffer: Vec<u8>,
    buffer_bytes: usize,
    key: Option<u64>,
    /// The current record's bytes, in the buffer.
    bytes: Range<usize>,
}

impl<'a> Records<'a> {
    /// Starts at the first record.
    pub fn open(path: &'a Path, range: Range<u64>, buffer_bytes: usize) -> Result<Self> {
        let mut records =
            Self { path, unread: range, buffer: Vec::new(), buffer_bytes, key: None, bytes: 0..0 };
        records.advance()?;
        Ok(records)
    }

    /// The current record's key; `None` at the end.
    #[inline]
    pub fn key(&self) -> Option<u64> {
        self.key
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.bytes.clone()]
    }

    pub fn garbled(&self) -> Error {
        Error::garbled(self.path)
    }

    #[inline]
    pub fn advance(&mut self) -> Result<()> {
        loop {
            let mut rest = &self.buffer[self.bytes.end..];
            let mut needed = 0;
            if let (Ok(key), Ok(length)) = (take_varint(&mut rest), take_varint(&mut rest)) {
                if length <= rest.len() as u64 {
                    let start = self.buffer.len() - rest.len();
                    (self.key, self.bytes) = (Some(key), start..start + length as usize);
                    return Ok(());
                }
                needed = length;
            }
            if self.unread.is_empty() {
                self.key = None;
                return if self.bytes.end == self.buffer.len() {
                    Ok(())
                } else {
                    Err(self.garbled())
                };
            }
            self.refill(needed)?;
        }
    }

    fn refill(&mut self, needed: u64) -> Result<()> {
        self.buffer.drain(..self.bytes.end);
        self.bytes = 0..0;
        let more = needed.max(self.buffer_bytes as u64).min(self.unread.end - self.unread.start);
        let kept = self.buffer.len();
        self.buffer.reserve_exact(more as usize);
        self.buffer.resize(kept + more as usize, 0);
        disk::read_at(self.path, self.unread.start, &mut self.buffer[kept..])?;
        self.unread.start += more;
        Ok(())
    }
}

/// Many streams that each grow from a known position in one file, sharing one buffer allowance.
pub(crate) struct Scatter<'a> {
    file: &'a Writer,
    streams: Vec<Unwritten>,
    buffered: usize,
    limit: usize,
}

/// The end of a stream, and its position in the file.
struct Unwritten {
    start: u64,
    buffer: Vec<u8>,
}

impl<'a> Scatter<'a> {
    pub fn new(file: &'a Writer, starts: impl IntoIterator<Item = u64>, limit: usize) -> Self {
        Self {
            file,
            streams: starts
                .into_iter()
                .map(|start| Unwritten { start, buffer: Vec::new() })
                .collect(),
            buffered: 0,
            limit,
        }
    }

    /// Appends to a stream, and returns the position after it.
    #[inline]
    pub fn push(&mut self, stream: usize, bytes: &[u8]) -> Result<u64> {
        if self.buffered > self.limit {
            self.flush()?;
        }
        let Unwritten { start, buffer } = &mut self.streams[stream];
        buffer.extend_from_slice(bytes);
        self.buffered += bytes.len();
        Ok(*start + buffer.len() as u64)
    }

    pub fn flush(&mut self) -> Result<()> {
        for Unwritten { start, buffer } in &mut self.streams {
            self.file.write_at(*start, buffer)?;
            *start += std::mem::take(buffer).len() as u64;
        }
        self.buffered = 0;
        Ok(())
    }
}
