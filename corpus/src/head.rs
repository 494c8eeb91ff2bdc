//! The first look at a file: its bytes are decoded, and their start says what it is.

use std::io::{Cursor, Read};

use lexassoc_files::decode::{Peeked, Stream, extension};
use lexassoc_files::{Error, Input, Result};

use crate::chunks::CHUNK_BYTES;
use crate::detect::{self, Foreign};
use crate::options::{Format, ReadOptions};

/// What a file is.
pub(crate) enum Kind {
    Zip(Peeked),
    Tar(Stream),
    Parquet(Peeked),
    Workbook(Peeked),
    Text(Format, Head),
    Foreign(Foreign),
}

/// The start of a text, in UTF-8, and the stream of the rest.
pub(crate) struct Head {
    pub bytes: Vec<u8>,
    pub rest: Stream,
    /// Whether the bytes are as they were stored, and still to be validated.
    pub was_utf8: bool,
}

impl Head {
    /// Whether there is no more.
    pub fn is_whole(&self) -> bool {
        self.bytes.len() < CHUNK_BYTES
    }

    /// Its whole lines. One that is cut short would mislead a guess.
    pub fn lines(&self) -> std::borrow::Cow<'_, str> {
        let end = memchr::memrchr2(b'\n', b'\r', &self.bytes).filter(|_| !self.is_whole());
        let text = encoding_rs::UTF_8
            .decode_without_bom_handling(&self.bytes[..end.unwrap_or(self.bytes.len())])
            .0;
        if text.contains('\n') || !text.contains('\r') {
            text
        } else {
            text.replace('\r', "\n").into()
        }
    }

    pub fn into_stream(self) -> Stream {
        Box::new(Cursor::new(self.bytes).chain(self.rest))
    }
}

/// Up to `bytes` from the start of a stream.
fn take(stream: &mut Stream, bytes: usize, input: &Input) -> Result<Vec<u8>> {
    // With room from the start, a small file takes one read.
    let mut head = Vec::with_capacity(bytes.min(32 << 10));
    stream
        .by_ref()
        .take(bytes as u64)
        .read_to_end(&mut head)
        .map_err(Error::io("read", &input.path))?;
    Ok(head)
}

impl Kind {
    /// `bytes` have been decompressed.
    pub fn of(mut bytes: Peeked, input: &Input, options: &ReadOptions) -> Result<Self> {
        /// A tar header. An Office file names its first part within as much.
        const BLOCK_BYTES: usize = 512;
        let block = take(&mut bytes.stream, BLOCK_BYTES, input)?;
        let names = |parts: &[&str]| {
            parts.iter().any(|part| memchr::memmem::find(&block, part.as_bytes()).is_some())
        };
        let (is_tar, is_office) = (
            detect::is_tar(&block),
            bytes.is_zip() && names(&["[Content_Types].xml", "_rels/.rels", "docProps/", "xl/"]),
        );
        bytes.stream = Box::new(Cursor::new(block).chain(bytes.stream));
        if bytes.is_zip() {
            return Ok(match &*extension(&input.path) {
                "docx" | "pptx" | "odt" | "ods" | "odp" => Self::Foreign("an Office document"),
                "xlsx" | "xlsm" => Self::Workbook(bytes),
                extension if is_office && extension != "zip" => Self::Workbook(bytes),
                _ => Self::Zip(bytes),
            });
        }
        if is_tar {
            return Ok(Self::Tar(bytes.stream));
        }
        if bytes.is_parquet() || options.format == Some(Format::Parquet) {
            return Ok(Self::Parquet(bytes));
        }
        let mut text = bytes.transcode(options.encoding.as_deref())?;
        let head = Head {
            bytes: take(&mut text.stream, CHUNK_BYTES, input)?,
            rest: text.stream,
            was_utf8: text.was_utf8,
        };
        if let Err(what) = detect::check_is_text(&head.bytes) {
            return Ok(Self::Foreign(if head.was_utf8 {
                what
            } else {
                "binary data, or text in another encoding"
            }));
        }
        let format = options.format.map_or_else(
            || detect::format(&head.lines(), &input.path, options.text_field.as_deref()),
            Ok,
        );
        Ok(format.map_or_else(Self::Foreign, |format| Self::Text(format, head)))
    }

    /// What it is, if it is of a kind that also lies beside a corpus, as its metadata, its
    /// documentation or a second copy.
    pub fn as_side_file(&self) -> Option<&'static str> {
        match self {
            Self::Zip(_) | Self::Tar(_) => Some("an archive"),
            Self::Workbook(_) | Self::Text(Format::Table, _) => Some("a table"),
            Self::Text(Format::Html, _) => Some("HTML"),
            Self::Text(Format::Tei, _) => Some("TEI"),
            Self::Text(Format::Markdown, _) => Some("Markdown"),
            Self::Text(Format::Subtitles, _) => Some("subtitles"),
            _ => None,
        }
    }
}

/// Whether a file is a text, beside which side files are skipped. One that cannot be read counts as
/// a text: reading it will say why.
pub(crate) fn is_text(
    stored: Result<Stream>,
    input: &Input,
    options: &ReadOptions,
    window_bytes: u64,
) -> bool {
    let kind = stored.and_then(|stored| {
        let stored = Peeked::new(stored).map_err(Error::io("read", &input.path))?;
        Kind::of(stored.decompress(input, window_bytes)?, input, options)
    });
    match kind {
        Ok(Kind::Foreign(_)) => false,
        Ok(Kind::Text(_, head)) if head.bytes.trim_ascii().is_empty() => false,
        Ok(kind) => kind.as_side_file().is_none(),
        Err(_) => true,
    }
}
