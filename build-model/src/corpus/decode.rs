//! From a file to UTF-8: decompression, then transcoding.

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use bytesize::ByteSize;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Input;
use crate::{Error, Monitor, Result};

pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;

const BUFFER_BYTES: usize = 64 << 10;

/// What one reader may hold in memory.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The size of one record: a JSON line, a page, a document, a stretch without white space.
    pub record_bytes: usize,
    /// The size of a zstd or xz window.
    pub window_bytes: u64,
    /// How many such windows may be in use at once.
    pub windows: usize,
}

impl Limits {
    /// The largest record that any budget allows.
    pub const MAX_RECORD_BYTES: usize = 128 << 20;
}

impl Default for Limits {
    fn default() -> Self {
        Self { record_bytes: Self::MAX_RECORD_BYTES, window_bytes: 2 << 30, windows: usize::MAX }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => Some(Self::Bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // The second is a skippable frame, which pzstd puts first.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        ["gzip", "bzip2", "xz", "zstd"][self as usize]
    }

    pub fn has_large_window(self) -> bool {
        matches!(self, Self::Xz | Self::Zstd)
    }
}

/// An open file that is not yet decompressed.
pub(super) struct Raw<'a> {
    stream: Stream<'a>,
    pub compression: Option<Compression>,
    pub is_parquet: bool,
}

impl<'a> Raw<'a> {
    pub fn open(input: &Input, monitor: &'a Monitor) -> io::Result<Self> {
        let inner: Stream = match input.bytes {
            Some(_) => Box::new(File::open(&input.path)?),
            None => Box::new(Pipe::open(input, monitor)),
        };
        let (head, stream) = peek(Box::new(Metered { inner, monitor }), 6)?;
        Ok(Self {
            stream,
            compression: Compression::of(&head),
            is_parquet: matches!(head[..], [b'P', b'A', b'R', b'1', ..b' ', ..]),
        })
    }

    fn decompress(self, limits: &Limits) -> io::Result<Stream<'a>> {
        let buffered = |stream| BufReader::with_capacity(BUFFER_BYTES, stream);
        Ok(match self.compression {
            None => self.stream,
            Some(Compression::Gzip) => {
                Box::new(flate2::bufread::MultiGzDecoder::new(buffered(self.stream)))
            }
            Some(Compression::Bzip2) => {
                Box::new(bzip2::bufread::MultiBzDecoder::new(buffered(self.stream)))
            }
            Some(Compression::Xz) => {
                use liblzma::stream::{CONCATENATED, Stream};
                // The limit covers the decoder's own state too.
                let state =
                    Stream::new_stream_decoder(limits.window_bytes + (2 << 20), CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(buffered(self.stream), state))
            }
            Some(Compression::Zstd) => {
                let mut decoder = zstd::Decoder::with_buffer(buffered(self.stream))?;
                decoder.window_log_max(limits.window_bytes.ilog2().clamp(10, 31))?;
                Box::new(decoder)
            }
        })
    }

    /// The text, and whether it was transcoded. Text that was not is still to be validated.
    pub fn decode(
        self,
        encoding: Option<&'static Encoding>,
        limits: &Limits,
    ) -> io::Result<(Stream<'a>, bool)> {
        let (head, stream) = peek(self.decompress(limits)?, 3)?;
        let encoding =
            Encoding::for_bom(&head).map(|found| found.0).or(encoding).filter(|&e| e != UTF_8);
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(encoding).utf8_passthru(true).strip_bom(true);
        Ok((Box::new(builder.build(stream)), encoding.is_some()))
    }
}

pub(super) fn encoding(label: Option<&str>) -> Result<Option<&'static Encoding>> {
    let find = |label: &str| {
        // Python's spellings, such as latin-1 and utf_8, are not among the standard's labels.
        let spellings = [label.into(), label.replace('_', "-"), label.replace(['-', '_'], "")];
        let found = spellings.iter().find_map(|s| Encoding::for_label_no_replacement(s.as_bytes()));
        found.ok_or_else(|| {
            Error::Settings(format!(
                "--encoding {label} is unknown. Try windows-1252, utf-16le, koi8-r or gbk"
            ))
        })
    };
    label.map(find).transpose()
}

/// Says what a failed read means for the user.
pub(super) fn read_error(
    input: &Input,
    compression: Option<Compression>,
    limits: &Limits,
    cause: io::Error,
) -> Error {
    let cause = match cause.downcast::<Error>() {
        Ok(cancelled) => return cancelled,
        Err(cause) => cause,
    };
    let Some(compression) = compression.filter(|_| cause.raw_os_error().is_none()) else {
        return Error::io("read", &input.path)(cause);
    };
    let name = compression.name();
    let problem = if cause.to_string().to_lowercase().contains("memory") {
        format!(
            "its {name} window is over the {} that this budget allows. Raise --memory, or \
             decompress it into a pipe",
            ByteSize(limits.window_bytes)
        )
    } else if cause.kind() == ErrorKind::UnexpectedEof {
        format!("the {name} stream is cut off. Copy or download the file again")
    } else {
        format!("the {name} stream is corrupt ({cause}). Copy or download the file again")
    };
    Error::Input { file: input.name(), place: None, problem }
}

/// Opens a file that is no corpus, such as a word list: decompressed, and transcoded as its
/// byte-order mark or `encoding` says. The caller checks that the result is valid UTF-8.
pub fn open_text<'a>(
    input: &Input,
    encoding: Option<&str>,
    monitor: &'a Monitor,
) -> Result<impl FnMut(&mut [u8]) -> Result<usize> + use<'a>> {
    let (input, limits) = (input.clone(), Limits::default());
    let raw = Raw::open(&input, monitor).map_err(|e| read_error(&input, None, &limits, e))?;
    let compression = raw.compression;
    let explain = move |cause| read_error(&input, compression, &limits, cause);
    let mut stream = raw.decode(self::encoding(encoding)?, &limits).map_err(&explain)?.0;
    Ok(move |buffer: &mut [u8]| stream.read(buffer).map_err(&explain))
}

/// Opens a binary file, decompressed.
pub fn open_bytes<'a>(input: &Input, monitor: &'a Monitor) -> Result<impl Read + use<'a>> {
    let limits = Limits::default();
    let opened = Raw::open(input, monitor).and_then(|raw| raw.decompress(&limits));
    opened.map_err(|cause| read_error(input, None, &limits, cause))
}

/// The first bytes of a stream, and the whole stream. It stops at a line's end, because whoever
/// writes to a pipe may be waiting for the answer to that line.
fn peek(mut stream: Stream<'_>, length: usize) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let (mut head, mut filled) = (vec![0; length], 0);
    while filled < length
        && !head.contains(&b'\n')
        && let more @ 1.. = stream.read(&mut head[filled..])?
    {
        filled += more;
    }
    head.truncate(filled);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

struct Metered<'a> {
    inner: Stream<'a>,
    monitor: &'a Monitor,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&length| self.monitor.advance(length as u64))
    }
}

/// A pipe, read by a thread of its own: a silent writer must not keep Ctrl-C from working.
struct Pipe<'a> {
    pieces: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    monitor: &'a Monitor,
}

impl<'a> Pipe<'a> {
    fn open(input: &Input, monitor: &'a Monitor) -> Self {
        let (sender, pieces) = sync_channel(16);
        let path = input.path.clone();
        std::thread::spawn(move || {
            let pump = || {
                let mut pipe: Box<dyn Read> = if path.as_os_str() == "-" {
                    Box::new(io::stdin())
                } else {
                    Box::new(File::open(path)?)
                };
                let mut buffer = vec![0; BUFFER_BYTES];
                loop {
                    match pipe.read(&mut buffer) {
                        Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                        Err(cause) => return Err(cause),
                        Ok(0) => return Ok(()),
                        Ok(length) if sender.send(Ok(buffer[..length].to_vec())).is_err() => {
                            return Ok(());
                        }
                        Ok(_) => {}
                    }
                }
            };
            if let Err(cause) = pump() {
                // Nobody is left to tell if this fails too.
                let _ = sender.send(Err(cause));
            }
        });
        Self { pieces, current: Cursor::default(), monitor }
    }
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            self.monitor.check().map_err(io::Error::other)?;
            match self.pieces.recv_timeout(Duration::from_millis(50)) {
                Ok(piece) => self.current = Cursor::new(piece?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(buffer)
    }
}
