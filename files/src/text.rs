//! Text files other than corpora.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;

use crate::decode::{self, Peeked, Stream};
use crate::input::name_of;
use crate::pipe::Pipe;
use crate::{Error, Input, Monitor, Place, Result};

/// The largest file that is read whole.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
/// Large enough to share among threads, and small enough to stay in their caches.
const READ_BYTES: usize = 256 << 10;

/// A file to read, perhaps compressed. `-` is standard input.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TextFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its encoding, if it is not UTF-8 and has no byte-order mark.
    pub encoding: Option<String>,
    /// The sheet to read, if it is a workbook in which several would do.
    pub sheet: Option<String>,
    /// Is told of what the reader passes over, and can stop it.
    pub monitor: Monitor,
}

impl<P: AsRef<Path>> From<P> for TextFile {
    fn from(path: P) -> Self {
        Self {
            path: path.as_ref().into(),
            encoding: None,
            sheet: None,
            monitor: Monitor::default(),
        }
    }
}

impl TextFile {
    /// What to call it in a message.
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// An error in this file, or in one of its lines.
    pub fn error(&self, line: Option<u64>, problem: impl Into<String>) -> Error {
        Error::Input { file: self.name(), place: line.map(Place::Line), problem: problem.into() }
    }

    /// Tells the user something about this file.
    pub fn note(&self, message: impl std::fmt::Display) {
        self.monitor.note(&format!("{}: {message}", self.name()));
    }

    /// Its bytes, decompressed.
    pub fn bytes(&self) -> Result<Stream> {
        Ok(decode::open(&Input::named(&self.path)?, &self.monitor)?.stream)
    }

    /// The whole text. Every line end has become `\n`.
    pub fn read(&self) -> Result<String> {
        let bytes = decode::open(&Input::named(&self.path)?, &self.monitor)?;
        TextBuffer::new(self, bytes)?.into_string()
    }

    pub(crate) fn too_large(&self, limit: u64) -> Error {
        self.error(None, format!("it is over the limit of {}. Split it", ByteSize(limit)))
    }
}

enum Source {
    Direct(Stream),
    Watched(Pipe),
}

/// The text of a file that has arrived, and has not yet been used.
pub(crate) struct TextBuffer {
    pub file: TextFile,
    source: Source,
    text: String,
    /// Where the unused text starts.
    start: usize,
    /// Bytes that are not yet text: the start of a character, or invalid ones.
    undecoded: Vec<u8>,
    /// The line on which the unused text starts.
    pub line: u64,
    pub ended: bool,
    /// Whether reading has failed, so that nothing after this text can be had.
    pub is_stuck: bool,
}

impl TextBuffer {
    pub fn new(file: &TextFile, bytes: Peeked) -> Result<Self> {
        if bytes.head.starts_with(b"\xD0\xCF\x11\xE0") {
            let problem = "it is an old or locked Office file. Save it as .xlsx or .csv";
            return Err(file.error(None, problem));
        }
        Ok(Self::of_utf8(file, bytes.transcode(file.encoding.as_deref())?.stream))
    }

    pub fn of_utf8(file: &TextFile, stream: Stream) -> Self {
        let (file, source) = (file.clone(), Source::Direct(stream));
        let (text, undecoded) = Default::default();
        Self { file, source, text, start: 0, undecoded, line: 1, ended: false, is_stuck: false }
    }

    /// Lets [`Self::has_more_within`] tell when the writer of a pipe pauses.
    pub fn watched(mut self) -> Self {
        if let Source::Direct(stream) = self.source {
            self.source = Source::Watched(Pipe::new(|| Ok(stream), &self.file.monitor));
        }
        self
    }

    #[inline]
    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    pub fn consume(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.line += lines;
    }

    pub fn replace_rest(&mut self, text: String) {
        (self.text, self.start) = (text, 0);
    }

    pub fn has_more_within(&mut self, patience: Duration) -> bool {
        match &mut self.source {
            Source::Direct(_) => true,
            Source::Watched(pipe) => pipe.is_ready_within(patience),
        }
    }

    /// Appends what comes next, or sets `ended`. Text before an invalid byte comes first, and the
    /// error with the call after.
    pub fn read_more(&mut self) -> Result<()> {
        /// Text in UTF-16 has a zero in every other byte of its start.
        const ZEROS_IN_TEXT: usize = 4;
        self.text.drain(..std::mem::take(&mut self.start));
        let held = self.undecoded.len();
        if held < char::MAX_LEN_UTF8 {
            // Asking for as much as is held keeps repeated passes over a long row linear.
            self.undecoded.resize(held + READ_BYTES.max(self.text.len()), 0);
            let read = match &mut self.source {
                Source::Direct(stream) => stream.read(&mut self.undecoded[held..]),
                Source::Watched(pipe) => pipe.read(&mut self.undecoded[held..]),
            };
            let length = read.map_err(Error::io("read", &self.file.path))?;
            self.undecoded.truncate(held + length);
            self.ended = length == 0;
        }
        let is_first = self.line == 1 && self.text.len() < READ_BYTES;
        if is_first && memchr::memchr_iter(0, &self.undecoded).nth(ZEROS_IN_TEXT).is_some() {
            let problem = "it is not text. If it is UTF-16, pass `encoding=\"utf-16le\"`";
            return Err(self.file.error(None, problem));
        }
        let valid = match simdutf8::basic::from_utf8(&self.undecoded) {
            Ok(all) => all,
            Err(_) => self.undecoded.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        };
        let is_stuck = self.ended || self.undecoded.len() >= char::MAX_LEN_UTF8;
        if valid.is_empty() && !self.undecoded.is_empty() && is_stuck {
            let problem = "this is not valid UTF-8. Save the file as UTF-8, or name its encoding \
                           with `encoding`";
            return Err(self.file.error(Some(self.line + count_line_ends(&self.text)), problem));
        }
        self.text.push_str(valid);
        let used = valid.len();
        self.undecoded.drain(..used);
        Ok(())
    }

    /// As [`Self::read_more`], for a row that is not yet whole.
    pub fn read_more_of_row(&mut self, row_bytes: usize) -> Result<()> {
        self.grow_row(row_bytes).inspect_err(|_| self.is_stuck = true)
    }

    fn grow_row(&mut self, row_bytes: usize) -> Result<()> {
        let held = self.rest().len();
        if held > row_bytes {
            let problem = format!(
                "this row is over the limit of {}. Check its quotation marks, and that this is the \
                 right file. In a build, more `memory` raises the limit",
                ByteSize(row_bytes as u64)
            );
            return Err(self.file.error(Some(self.line), problem));
        }
        self.read_more()?;
        // Each attempt reads the row from its start, so a long one must grow by a share of itself.
        while held > READ_BYTES
            && !self.ended
            && self.rest().len() < held + held / 2
            && self.has_more_within(Duration::from_millis(20))
        {
            self.read_more()?;
        }
        Ok(())
    }

    pub fn into_string(mut self) -> Result<String> {
        while !self.ended {
            self.read_more()?;
            if self.text.len() as u64 > MAX_FILE_BYTES {
                return Err(self.file.too_large(MAX_FILE_BYTES));
            }
        }
        Ok(match self.text.contains('\r') {
            true => self.text.replace("\r\n", "\n").replace('\r', "\n"),
            false => self.text,
        })
    }
}

/// Counts `\n`, `\r\n` and a lone `\r` alike.
pub(crate) fn count_line_ends(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u64
}
