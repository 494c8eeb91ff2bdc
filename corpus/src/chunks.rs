//! Cuts a stream where its format allows, so that threads can parse the pieces apart.

use std::io::{self, Read};

use crate::formats::reader::Reader;
use lexassoc_files::decode::Stream;

/// Small enough to stay in a core's cache between reading and tokenising. It is also how much of
/// a file decides its format.
pub(super) const CHUNK_BYTES: usize = 256 << 10;

/// A piece of a file.
#[derive(Debug, Default)]
pub(super) struct Chunk {
    pub bytes: Vec<u8>,
    /// How many lines and bytes came before it.
    pub lines_before: u64,
    pub bytes_before: u64,
    /// Whether it stops inside a unit, so that the same parser must take the next chunk.
    pub unfinished: bool,
    /// Whether it ends the file.
    pub is_last: bool,
}

impl Chunk {
    pub fn line_at(&self, offset: usize) -> u64 {
        self.lines_before + count_lines(&self.bytes[..offset.min(self.bytes.len())]) + 1
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Where a chunk ends.
pub(super) struct Cut {
    pub at: usize,
    /// Whether the same parser must take the next chunk.
    pub is_inside_unit: bool,
}

/// Where to cut `bytes`, which more will follow; `None` if they are too few.
pub(super) fn next_cut(reader: &dyn Reader, bytes: &[u8], whole_documents: bool) -> Option<Cut> {
    if reader.wants_more(bytes) {
        return None;
    }
    let cut = |at: Option<usize>, is_inside_unit| {
        Some(Cut { at: at.filter(|&at| at > 0)?, is_inside_unit })
    };
    cut(reader.boundary(bytes, whole_documents), false).or_else(|| cut(reader.pause(bytes), true))
}

pub(super) enum Next {
    Chunk,
    End,
    /// The chunk holds the start of a record that is over the limit.
    TooLarge,
}

pub(super) struct Chunker {
    stream: Stream,
    /// Read, but not yet handed out.
    carried: Vec<u8>,
    ended: bool,
    /// Whether a lone carriage return ends a line, as in files from classic Mac OS.
    mac_line_ends: bool,
    lines: u64,
    bytes: u64,
}

impl Chunker {
    /// `head` is the start of the text, and `stream` the rest of it, unless it has `ended`.
    pub fn new(mut head: Vec<u8>, stream: Stream, ended: bool) -> Self {
        let mac_line_ends = !head.contains(&b'\n') && head.contains(&b'\r');
        let chunker =
            Self { stream, carried: Vec::new(), ended, mac_line_ends, lines: 0, bytes: 0 };
        chunker.translate(&mut head);
        Self { carried: head, ..chunker }
    }

    /// Whether one chunk holds all that is left.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Leaves nothing for other threads after a failure, since it would start inside a record.
    pub fn abandon(&mut self) {
        (self.carried, self.ended) = (Vec::new(), true);
    }

    fn fill(&mut self, buffer: &mut Vec<u8>, more: usize) -> io::Result<()> {
        if !self.ended {
            let start = buffer.len();
            self.ended = self.stream.by_ref().take(more as u64).read_to_end(buffer)? < more;
            self.translate(&mut buffer[start..]);
        }
        Ok(())
    }

    fn translate(&self, bytes: &mut [u8]) {
        if self.mac_line_ends {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }

    /// Replaces `chunk` with the next one.
    pub fn next(
        &mut self,
        reader: &dyn Reader,
        whole_documents: bool,
        record_bytes: usize,
        chunk: &mut Chunk,
    ) -> io::Result<Next> {
        (chunk.lines_before, chunk.bytes_before) = (self.lines, self.bytes);
        let bytes = &mut chunk.bytes;
        bytes.clear();
        bytes.shrink_to(4 * CHUNK_BYTES);
        bytes.append(&mut self.carried);
        let mut more = CHUNK_BYTES.saturating_sub(bytes.len());
        let cut = loop {
            self.fill(bytes, more)?;
            (chunk.unfinished, chunk.is_last) = (false, self.ended);
            if self.ended {
                break bytes.len();
            }
            if let Some(Cut { at, is_inside_unit }) = next_cut(reader, bytes, whole_documents) {
                chunk.unfinished = is_inside_unit;
                break at;
            }
            // Growing by half keeps the repeated searches linear.
            more = bytes.len() / 2;
            if !reader.wants_more(bytes) {
                let Some(room) = record_bytes.checked_sub(bytes.len()) else {
                    return Ok(Next::TooLarge);
                };
                more = more.min(room + 1);
            }
        };
        self.carried = bytes.split_off(cut);
        self.lines += count_lines(bytes);
        self.bytes += cut as u64;
        Ok(if cut == 0 { Next::End } else { Next::Chunk })
    }
}
