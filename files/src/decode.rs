//! From stored bytes to UTF-8: decompression, then transcoding.

use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;

use bytesize::ByteSize;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use crate::input::Stream;
pub use crate::unpack::Helpers;
use crate::unpack::{self, Bzip2Blocks, ZstdFrames};
use crate::{Error, Input, Monitor, Result};

const BUFFER_BYTES: usize = 64 << 10;
/// Enough for every signature here, and for a zstd frame's header.
const HEAD_BYTES: usize = 18;
/// The largest window that zstd can write.
pub const MAX_WINDOW_BYTES: u64 = 2 << 30;

/// A way to compress one stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the program of that name")]
pub enum Compression {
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

    /// The one that a file's name promises.
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "gz" => Some(Self::Gzip),
            "bz2" => Some(Self::Bzip2),
            "xz" => Some(Self::Xz),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Its name for users.
    pub fn name(self) -> &'static str {
        ["gzip", "bzip2", "xz", "zstd"][self as usize]
    }

    /// Whether the writer chooses how much memory the reader needs.
    pub fn has_large_window(self) -> bool {
        matches!(self, Self::Xz | Self::Zstd)
    }
}

/// A name's extension under any compression's, in lower case.
pub fn extension(path: &Path) -> String {
    let name = Compression::of_name(path).and(path.file_stem()).map_or(path, Path::new);
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A stream whose first bytes have been seen.
pub struct Peeked {
    /// Its first bytes.
    pub head: Vec<u8>,
    /// All of it, the head included.
    pub stream: Stream,
}

impl Peeked {
    /// It stops at a line's end, because whoever writes to a pipe may be waiting for the answer to
    /// that line.
    pub fn new(mut stream: Stream) -> io::Result<Self> {
        let (mut head, mut filled) = (vec![0; HEAD_BYTES], 0);
        while filled < HEAD_BYTES
            && !head.contains(&b'\n')
            && let more @ 1.. = stream.read(&mut head[filled..])?
        {
            filled += more;
        }
        head.truncate(filled);
        Ok(Self { stream: Box::new(Cursor::new(head.clone()).chain(stream)), head })
    }

    /// How it is compressed, if it is.
    pub fn compression(&self) -> Option<Compression> {
        Compression::of(&self.head)
    }

    /// The window that its first zstd frame asks for (RFC 8878, 3.1.1.1), rounded up to a power of
    /// two, as the decoder's limit is. It is 0 for other data.
    pub fn declared_window(&self) -> u64 {
        const SINGLE_SEGMENT: u8 = 0x20;
        let bytes = match self.head[..] {
            [0x28, 0xB5, 0x2F, 0xFD, flags, window, ..] if flags & SINGLE_SEGMENT == 0 => {
                (8 + u64::from(window & 7)) << (7 + (window >> 3))
            }
            // The window is then the content, whose size follows. One of under four bytes is small.
            [0x28, 0xB5, 0x2F, 0xFD, flags, a, b, c, d, ..] if flags >> 6 >= 2 => {
                u32::from_le_bytes([a, b, c, d]).into()
            }
            _ => return 0,
        };
        bytes.next_power_of_two()
    }

    /// Whether it is a Parquet file. Text that starts "PAR1" goes on with no control character.
    pub fn is_parquet(&self) -> bool {
        matches!(self.head[..], [b'P', b'A', b'R', b'1', ..b' ', ..])
    }

    /// Whether it is a zip archive, as a workbook is too.
    pub fn is_zip(&self) -> bool {
        self.head.starts_with(b"PK\x03\x04") || self.head.starts_with(b"PK\x05\x06")
    }

    /// Decompresses it, if it is compressed, with a window of at most `window_bytes`. The errors of
    /// later reads name `input`, and say what to do.
    pub fn decompress(self, input: &Input, window_bytes: u64) -> Result<Self> {
        self.decompress_with(Helpers::default(), input, window_bytes)
    }

    /// The same on several threads, as far as the file has parts that stand alone.
    pub fn decompress_with(
        self,
        helpers: Helpers,
        input: &Input,
        window_bytes: u64,
    ) -> Result<Self> {
        let Some(compression) = self.compression() else { return Ok(self) };
        let stored = BufReader::with_capacity(BUFFER_BYTES, self.stream);
        let open = || {
            let inner: Stream = match compression {
                Compression::Gzip => unpack::gzip(stored)?,
                Compression::Bzip2 => Box::new(Bzip2Blocks::new(Box::new(stored), helpers)),
                Compression::Xz => unpack::xz(stored, window_bytes, helpers)?,
                Compression::Zstd => ZstdFrames::open(stored, window_bytes, helpers)?,
            };
            Self::new(Box::new(Explained {
                inner,
                input: input.clone(),
                compression,
                window_bytes,
            }))
        };
        open().map_err(Error::io("read", &input.path))
    }

    /// The text, as its byte-order mark or else `encoding` says.
    pub fn transcode(self, encoding: Option<&str>) -> Result<Transcoded> {
        let given = encoding.map(find_encoding).transpose()?;
        let marked = Encoding::for_bom(&self.head).map(|(encoding, _)| encoding);
        let encoding = marked.or(given).filter(|&encoding| encoding != UTF_8);
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(encoding).utf8_passthru(true).strip_bom(true);
        let stream = match (marked, encoding) {
            // The library would wait for three bytes, which a line on a pipe need not have.
            (None, None) => self.stream,
            _ => Box::new(builder.build(self.stream)),
        };
        Ok(Transcoded { stream, was_utf8: encoding.is_none() })
    }
}

/// Text without a byte-order mark.
pub struct Transcoded {
    /// Its bytes.
    pub stream: Stream,
    /// Whether the bytes are as they were stored, and still to be validated. Otherwise invalid ones
    /// have become U+FFFD.
    pub was_utf8: bool,
}

/// Opens an input, decompressed, for a reader that has no memory budget.
pub fn open(input: &Input, monitor: &Monitor) -> Result<Peeked> {
    let stored = Peeked::new(input.open(monitor)?).map_err(Error::io("read", &input.path))?;
    stored.decompress(input, MAX_WINDOW_BYTES)
}

fn find_encoding(label: &str) -> Result<&'static Encoding> {
    // Python's spellings, such as latin-1 and utf_8, are not among the standard's labels.
    let spellings = [label.into(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    let found = spellings.iter().find_map(|s| Encoding::for_label_no_replacement(s.as_bytes()));
    found.ok_or_else(|| {
        Error::Settings(format!(
            "`encoding={label:?}` is unknown. Try windows-1252, utf-16le, koi8-r or gbk"
        ))
    })
}

/// A decoder whose failures say what they mean for the user.
struct Explained {
    inner: Stream,
    input: Input,
    compression: Compression,
    window_bytes: u64,
}

impl Read for Explained {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|cause| {
            let is_ours = cause.get_ref().is_some_and(|inner| inner.is::<Error>());
            if is_ours || cause.raw_os_error().is_some() {
                return cause;
            }
            let name = self.compression.name();
            let problem = if cause.to_string().to_lowercase().contains("memory") {
                format!(
                    "its {name} window is over the {} that this budget allows. Raise `memory`, or \
                     decompress it into a pipe",
                    ByteSize(self.window_bytes)
                )
            } else if cause.kind() == ErrorKind::UnexpectedEof {
                format!("the {name} stream is cut off. Copy or download the file again")
            } else {
                format!("the {name} stream is corrupt ({cause}). Copy or download the file again")
            };
            io::Error::other(self.input.error(None, problem))
        })
    }
}
